"""Whatever the readers are given, they answer or refuse in one line. AIDEX_FUZZ sets a longer search."""

import copy
import json
import os
import shutil

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from aidex_cli.core.errors import BadInput, NotFound
from aidex_cli.graph.ingest import markdown
from aidex_cli.graph.redaction import Redactor
from aidex_cli.shell.invoke import answer, find_action
from benchmarks.transcript_files import WRITERS

_EXAMPLES = int(os.environ.get("AIDEX_FUZZ", 0))
# Examples share one store, so a failure need not repeat, and shrinking it would take minutes.
searched = settings(max_examples=_EXAMPLES or 30, derandomize=not _EXAMPLES, phases=[Phase.generate])

ODD = (
    "",
    " ",
    ".",
    "-",
    "\0",
    "\ud83d",
    "\x1e",
    "\n",
    "/",
    "²",
    "订单",
    "1e999",
    "9" * 30,
    "9999-12-31",
    "0001-01-01",
)
ODD += ("user", "99999999w", "<state_snapshot>", "<user_query>", "_global_", "*", "A", "Password?", "x" * 600)
LEAVES = st.sampled_from(ODD) | st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8)
VALUES = LEAVES | st.lists(LEAVES, max_size=2) | st.dictionaries(st.sampled_from(["text", "id"]), LEAVES)

CLAIM = {"state": "asserted", "confidence": 0.9, "evidence": ["seen"], "expires": "2w", "observed": "1d"}
LINES = [
    {"name": "A", "type": "service", "aliases": ["甲"], "facts": ["Waits 3 s", {"text": "Retries", **CLAIM}]},
    {"name": "B", "aliases": ["A"], "observations": ["Waits 4 s"], **CLAIM},
    {"from": "A", "label": "calls", "to": "C", "inferred": False, **CLAIM},
]
ASSERTION = {"text": "Waits", "state": "verified", "confidence": 1, "observedAt": 1, "validUntil": 9**13}
PACK = {
    "format": "axon.knowledge.bundle",
    "version": 1,
    "title": "shop",
    "digest": "0",
    "scrubLevel": "strict",
    "stats": {"entities": 1},
    "redactions": [{"count": 1}],
    "entities": [
        {"name": "A", "type": "", "aliases": ["B"], "observations": ["Waits"], "assertions": [ASSERTION]},
        {"name": "C", "type": "x", "observations": ["Sleeps"], "embedding": [0.5]},
    ],
    "relations": [{"from": "A", "label": "调用", "to": "C", "confidence": 0.5, "evidence": ["calls"]}],
}
MARKDOWN = (
    "---\n",
    "\n",
    "\n\n",
    "tags: ",
    "aliases:",
    "date: ",
    "title: ",
    "2029-02-30",
    "[",
    "]",
    "[[",
    "]]",
)
MARKDOWN += (
    "#",
    "# ",
    "> ",
    "- ",
    "```",
    "`",
    "(",
    ")",
    "a",
    "b.md",
    "../",
    "|",
    ": ",
    "&a ",
    "*a",
    "!!",
    "? ",
)
MARKDOWN += (
    "{",
    "}",
    '"',
    "\\ud83d",
    "\\0",
    "\\U99999999",
    "%00",
    "%",
    " ",
    "\t",
    "\r",
    "\x0c",
    "订",
    "=",
    "<a>",
)
NOTES = st.lists(st.sampled_from(MARKDOWN), max_size=25).map("".join)
PROPERTIES = st.sampled_from(["tags", "aliases", "title", "date"])


def places(value):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(inner, dict | list):
            yield from places(inner)


def damaged(data, value):
    """A copy with a few values replaced or left out."""
    value = copy.deepcopy(value)
    for _ in range(data.draw(st.integers(1, 3))):
        found = list(places(value))
        holder, key = found[data.draw(st.integers(0, len(found) - 1))]
        holder[key] = data.draw(VALUES)
    return value


@pytest.fixture
def run(project):
    def run(command, action, **arguments):
        try:
            page = answer(find_action(command, action, "mcp"), {"project": str(project), **arguments})
        except (BadInput, NotFound) as error:
            assert str(error).encode(errors="backslashreplace")
            return None
        for line in page.lines:
            json.loads(line.encode(), parse_constant=pytest.fail)
        return page.records

    return run


def read_back(run):
    assert run("graph", "recall", query="waits retries a b", namespace=["*"]) is not None
    assert run("graph", "overview", namespace=["*"]) is not None
    run("graph", "export", output="-")


@searched
@given(st.data())
def test_remembered_lines(run, data):
    run("graph", "remember", entity="\n".join(['{"name": "Z"}', *map(json.dumps, damaged(data, LINES))]))
    read_back(run)


@searched
@given(st.data())
def test_packs(run, project, data):
    content = json.dumps(damaged(data, PACK)).encode()
    (project / "pack.json").write_bytes(
        content[: data.draw(st.none() | st.none() | st.integers(0, len(content)))]
    )
    if imported := run("graph", "import", file="pack.json"):
        read_back(run)
        assert run("graph", "packs", remove=imported[0]["digest"])
    assert not run("graph", "packs")


@pytest.mark.parametrize("writer", WRITERS)
@searched
@given(st.data())
def test_transcripts(run, home, project, writer, data):
    log = writer(home, project).say("Which password?", "It waits.")
    log.write(*log.tool("output")).say("And then?", "It retries.")
    records = [json.loads(line) for line in log.path.read_text("utf-8").splitlines()]
    records += [
        {"type": "custom-title", "customTitle": "Waiting"},
        {"type": "event_msg", "payload": {"type": "thread_rolled_back", "num_turns": 1}},
        {"$set": {"summary": "Waiting", "messages": records[-2:]}},
        {"$rewindTo": log.last},
    ]
    content = "".join(json.dumps(each) + "\n" for each in damaged(data, records)).encode()
    try:
        for length in (data.draw(st.integers(0, len(content))), len(content)):
            log.path.write_bytes(content[:length])
            assert run("graph", "ingest", kind="transcripts")
        for each in run("transcript", "list", all=True):
            run("transcript", "show", id=[each["id"]])
        read_back(run)
    finally:
        log.path.unlink()


@searched
@given(st.lists(NOTES | st.builds('---\n{}: "{}"\n---\n{}'.format, PROPERTIES, NOTES, NOTES), max_size=3))
def test_notes(run, project, notes):
    shutil.rmtree(project / "vault", ignore_errors=True)
    (project / "vault").mkdir()
    for name, text in zip("ab_", notes, strict=False):
        (project / "vault" / f"{name}.md").write_text(text, "utf-8")
    assert run("graph", "ingest", kind="notes", folder="vault")
    read_back(run)


@searched
@given(NOTES)
def test_a_block_is_on_the_line_that_it_names(text):
    lines = text.replace("\r", "").split("\n")
    for block in markdown.parse("x\n\n" + "\n".join(lines)).blocks[1:]:
        assert block.text.split("\n")[0] == lines[block.line - 3]


@searched
@given(
    st.lists(
        st.sampled_from(("password", " is ", "\n", ",", "|", "maple96", '"', "=", "key ", "密码", "\ud83d"))
    )
)
def test_redaction_keeps_the_lines_around_it(words):
    after = Redactor("credentials")("Before.\n\n" + "".join(words) + "\n\nAnd after it.")
    assert after.startswith("Before.\n\n")
    assert after.endswith("\n\nAnd after it.")
