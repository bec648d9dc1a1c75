"""Input at and past each limit, with the memory and the processor time of the command capped."""

import json
import resource
import subprocess

import pytest
import zstandard

from aidex_cli.graph.entries import BATCH
from aidex_cli.graph.packs.format import FORMAT, MAX_ITEMS
from aidex_cli.transcripts.reading import MAX_DOCUMENT, MAX_LINE
from benchmarks.transcript_files import Claude, CodeBuddy, Codex, Gemini
from tests.driver import AIDEX, Result, eventually, write
from tests.graph.knowledge import edge, of_type, recalled, tell

MEMORY, SECONDS = 768 << 20, 20
DEEP = "[" * 200_000 + "]" * 200_000


@pytest.fixture
def capped(project):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
        resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))

    def run(*words, stdin="", status=0):
        done = subprocess.run(
            [AIDEX, *words], input=stdin.encode(), capture_output=True, cwd=project, preexec_fn=cap
        )
        result = Result(done.returncode, done.stdout.decode(), done.stderr.decode())
        assert result.status == status, result.stderr
        return result

    return run


def pack(**entity):
    return json.dumps({"format": FORMAT, "version": 1, "entities": [{"name": "A", **entity}]})


PACKS = {
    "64 MiB": lambda: pack(type=" " * (65 << 20)),
    "500,000": lambda: pack(observations=["a"] * MAX_ITEMS),
    "nesting": lambda: pack(extra="deep").replace('"deep"', DEEP),
    "number": lambda: pack(extra="long").replace('"long"', "9" * 1_000_000),
    "10,000 characters": lambda: pack(observations=["a" * 10_001]),
}
LINES = {
    "64 MiB": lambda: " " * (65 << 20),
    "nested too deeply": lambda: DEEP,
    "500 characters": lambda: json.dumps({"name": "a" * 501}),
    "facts[0] is longer": lambda: json.dumps({"name": "A", "facts": ["a" * 20_000_000]}),
    "evidence is longer": lambda: json.dumps({"name": "A", "facts": ["Waits"], "evidence": ["a"] * 6000}),
    "100 pieces": lambda: json.dumps({"name": "A", "facts": ["Waits"], "about": ["a"] * 101}),
}


@pytest.mark.parametrize("limit", PACKS)
def test_a_pack_past_a_limit_is_refused(capped, limit):
    assert limit in capped("graph", "import", "-", stdin=PACKS[limit](), status=2).error
    assert not capped("graph", "packs").records


@pytest.mark.parametrize("limit", LINES)
def test_lines_past_a_limit_are_refused(capped, limit):
    stdin = '{"name": "Fine", "facts": ["Waits"]}\n' + LINES[limit]()
    assert limit in capped("graph", "remember", "-", stdin=stdin, status=2).error
    capped("graph", "get", "Fine", status=1)


def test_the_longest_facts_pass_the_gate_quickly(capped):
    facts = [f"commit abcdef1 {number} {'-' * 9900}" for number in range(100)]
    stdin = json.dumps({"name": "A", "aliases": ["B"], "facts": facts})
    assert len(of_type(capped("graph", "remember", "-", stdin=stdin), "refused")) == 100


def test_a_note_past_a_limit_is_skipped(capped, project):
    notes = {"large.md": "word " * (2 << 20), "long.md": "- a\n" * 100_001, "fine.md": "Refunds wait."}
    write(project / "vault", notes)
    result = capped("graph", "ingest", "notes", "vault")
    assert (result.records[1]["notes"], result.records[1]["unreadable"]) == (1, 2)
    assert ["over 8 MiB or 100,000 lines" in each for each in result.warnings] == [True, True]


def test_repetitive_notes_are_no_trap(capped, project):
    notes = {f"{at}.md": unit * 20_000 for at, unit in enumerate(("> # a\nb\n", "> ", "[", "`", "- ", "<a"))}
    notes |= {f"deep{at}.md": f"---\na: {'[' * 9000}\ntags: [kept]\n---\nText" for at in range(30)}
    write(project / "vault", notes)
    assert capped("graph", "ingest", "notes", "vault").records[1]["relations"] == 30


def test_a_transcript_goes_on_after_a_line_past_a_limit(capped, aidex, home, project):
    log = Claude(home, project).say("Why do refunds wait?")
    log.write(log.turn("assistant", "word " * (MAX_LINE // 4)))
    with log.path.open("a") as file:
        file.write(DEEP + "\n")
    log.write(log.turn("assistant", "The gateway settles nightly."))
    [warning] = capped("graph", "ingest", "transcripts").warnings
    assert "Skipped 2 of the lines" in warning
    assert capped("transcript", "show", log.id).warnings == [warning]
    assert "settles nightly" in aidex("graph", "recall", "refunds").record["text"]


def test_a_compressed_transcript_is_never_held_whole(capped, home, project):
    log = Codex(home, project).say("Why do refunds wait?")
    with zstandard.open(f"{log.path}.zst", "wb") as file:
        file.write(log.path.read_bytes())
        for _ in range((MEMORY >> 20) + 1):
            file.write(b"a" * (1 << 20))
        file.write(b"\n")
    log.path.unlink()
    assert capped("graph", "ingest", "transcripts").records[1]["passages"] == 1


def test_a_transcript_in_one_object_past_its_limit_is_skipped(capped, home, project):
    with Gemini(home, project).say("Fine").path.with_name("session-old.json").open("wb") as file:
        file.truncate(MAX_DOCUMENT + 1)
    result = capped("graph", "ingest", "transcripts")
    assert "over 128 MiB" in result.warnings[0]
    assert result.records[1]["transcripts"] == 1


def test_repetitive_turns_are_no_trap(capped, home, project):
    unclosed = "".join(f"<a{number}_instructions>" for number in range(100_000))
    command = "<command-name>/a</command-name>" + "<command-args>" * 100_000
    Claude(home, project).say(command, "Yes", unclosed)
    CodeBuddy(home, project).write({"cwd": "/a" * 1_000_000}).say("Why?")
    nested = Gemini(home, project).say("Why?")
    with nested.path.open("a") as file:
        file.write('{"type": "user", "content": ' + "[" * 1010 + "]" * 1010 + "}\n")
    assert capped("graph", "ingest", "transcripts").records[1]["transcripts"] == 3


def filler(count):
    return [{"name": f"Filler{number}", "facts": [f"Holds part {number}"]} for number in range(count)]


def test_batches_add_up_to_one_write(aidex):
    tell(aidex, {"name": "Ledger", "facts": ["Is append only"]})
    result = tell(
        aidex,
        edge("发件箱", "uses", "Books"),
        {"name": "Books", "aliases": ["Ledger"], "facts": ["The timeout is 30 s"]},
        *filler(BATCH),
        {"name": "Audit", "aliases": ["Ledger"]},
        {"name": "Outbox", "aliases": ["发件箱"]},
        {"name": "Books", "facts": ["The timeout is 60 s", "The build succeeded"]},
    )
    types = list(dict.fromkeys(result.column("type")))
    assert types == ["refused", "unmerged", "conflict", "entity", "fact", "relation"]
    assert len(of_type(result, "fact")) == BATCH + 2
    assert [(each["from"], each["to"]) for each in of_type(result, "relation")] == [("Outbox", "Books")]
    assert len({*of_type(result, "fact", "source"), *of_type(result, "relation", "source")}) == 1


def test_a_bad_line_after_many_batches_stores_nothing(aidex):
    assert f"Line {BATCH + 1} " in tell(aidex, *filler(BATCH), {"name": 3}, status=2).error
    aidex("graph", "get", "Filler0", status=1)


def test_sending_it_all_again_completes_an_input_that_was_cut_short(aidex):
    lines = [*filler(BATCH)]
    tell(aidex, *lines[: BATCH // 2])
    tell(aidex, *lines)
    counts = aidex("graph", "overview").records[0]
    assert (counts["entities"], counts["facts"]) == (BATCH, BATCH)


def test_others_write_between_the_batches(aidex, mcp, tmp_path):
    mcp("graph", action="remember", entity="Bystander", fact=["Was here first"])
    (tmp_path / "lines").write_text("\n".join(map(json.dumps, filler(4 * BATCH))))
    with (tmp_path / "lines").open() as lines:
        bulk = aidex.start("graph", "remember", "-", stdin=lines, stdout=subprocess.DEVNULL, stderr=None)
    with bulk:
        eventually(lambda: mcp("graph", action="get", entity=["Filler0"]))
        *_, between = mcp("graph", action="remember", entity="Bystander", fact=["Got a turn"])
    assert bulk.returncode == 0
    [last] = of_type(aidex("graph", "get", f"Filler{4 * BATCH - 1}"), "fact", "id")
    assert int(between["id"].removeprefix("fact:")) < int(last.removeprefix("fact:"))
    assert "Got a turn" in recalled(aidex, "Bystander")
