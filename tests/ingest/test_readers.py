import hashlib
import json

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from aidex_cli.transcripts.boilerplate import typed_text
from aidex_cli.transcripts.reading import Place, Unreadable, glance, read
from benchmarks.transcript_files import MARCH, WRITERS, Claude, CodeBuddy, Codex, Gemini

every_agent = pytest.mark.parametrize("writer", WRITERS)


def agent(log):
    return type(log).__name__.lower()


def texts(log):
    return [turn.text for turn in read(agent(log), str(log.path)).conversation.turns]


class Follower:
    """Reads only what is new, as ingest does."""

    def __init__(self, log):
        self.log, self.place, self.texts, self.restarts = log, None, [], -1

    def __call__(self):
        conversation, place, *_ = read(agent(self.log), str(self.log.path), self.place)
        self.place = Place(*json.loads(json.dumps(place)))
        if not conversation.continued:
            self.texts, self.restarts = [], self.restarts + 1
        self.texts += [turn.text for turn in conversation.turns]
        return self.texts


@every_agent
def test_only_what_was_said_is_read(home, writer):
    log = writer(home, "/srv/shop").say("Why 订单?")
    log.write(*log.tool("tool output"), {"type": "from-the-future", "payload": 3}, [1], "text", None)
    log.write(log.turn("assistant", "Because."))
    conversation = read(agent(log), str(log.path)).conversation
    assert [turn[:2] for turn in conversation.turns] == [("user", "Why 订单?"), ("assistant", "Because.")]
    assert all(MARCH < turn.time < MARCH + 60 for turn in conversation.turns)
    assert conversation.id == log.id
    assert conversation.model


@every_agent
def test_a_file_is_followed_byte_by_byte_without_starting_again(home, writer):
    log = writer(home, "/srv/shop").say("one", "two")
    log.write(*log.tool("output")).say("three", "四")
    data, follow = log.path.read_bytes(), Follower(log)
    for length in (*range(0, len(data), 37), len(data) - 1, len(data)):
        log.path.write_bytes(data[:length])
        follow()
    assert follow() == ["one", "two", "three", "四"]
    assert follow.restarts <= 1  # A first line that is cut short leaves nothing to go on from.


@every_agent
def test_a_rewritten_file_is_read_again(home, writer):
    log = writer(home, "/srv/shop").say("one", "two")
    follow = Follower(log)
    follow()
    log.path.unlink()
    writer(home, "/srv/shop", id=log.id).say("something else", "and longer", "than before")
    assert follow() == ["something else", "and longer", "than before"]


@pytest.mark.parametrize("writer", [Claude, CodeBuddy])
def test_an_edited_request_abandons_its_branch(home, writer):
    log = writer(home, "/srv/shop").say("one", "two")
    fork, follow = log.last, Follower(log)
    log.say("use floats", "floats it is")
    assert follow() == ["one", "two", "use floats", "floats it is"]
    abandoned, log.last = log.last, fork
    log.say("use cents", "cents it is")
    assert follow() == texts(log) == ["one", "two", "use cents", "cents it is"]
    log.last = abandoned
    log.say("back again")
    assert follow() == texts(log) == ["one", "two", "use floats", "floats it is", "back again"]


def test_parallel_tools_and_compaction_abandon_nothing(home):
    log = Claude(home, "/srv/shop").say("one", "two")
    fork = log.last
    log.write(log.turn("assistant", "three"))
    log.last = fork
    log.write(*log.tool("late result")).say("four")
    log.write({"type": "system", "subtype": "compact_boundary", "uuid": "b", "parentUuid": None})
    log.last = "b"
    log.write(log.turn("user", "A summary of it all", isCompactSummary=True)).say("five")
    assert texts(log) == ["one", "two", "three", "four", "five"]


def test_claude_flags_attachments_and_titles(home):
    log = Claude(home, "/srv/shop").say("one")
    synthetic = log.turn("assistant", "No response requested.")
    synthetic["message"]["model"] = "<synthetic>"
    queued = {"type": "queued_command", "prompt": "typed meanwhile", "commandMode": "prompt"}
    log.write(
        log.turn("user", "skill text", isMeta=True),
        log.turn("assistant", "a subagent", isSidechain=True),
        log.turn("assistant", [{"type": "thinking", "thinking": "hmm"}], cwd="/srv/shop/deep"),
        synthetic,
        {"type": "attachment", "attachment": queued},
        {"type": "attachment", "attachment": {**queued, "origin": {"kind": "peer"}}},
        {"type": "custom-title", "customTitle": "Mine"},
        {"type": "ai-title", "aiTitle": "Generated"},
    )
    conversation = read("claude", str(log.path)).conversation
    assert [turn.text for turn in conversation.turns] == ["one", "typed meanwhile"]
    assert (conversation.title, conversation.model, conversation.folder) == (
        "Mine",
        "claude-sonnet-4-5",
        "/srv/shop",
    )


def test_codex_echoes_ancestors_and_rollbacks(home):
    log = Codex(home, "/srv/shop").say("one", "two", "three", "four")
    follow = Follower(log)
    follow()
    log.write(
        log.line("event_msg", type="agent_message", message="four"),
        log.line("session_meta", id="an-ancestor", cwd="/srv/moved"),
        log.line("event_msg", type="thread_rolled_back", num_turns=1),
    ).say("five")
    assert follow() == ["one", "two", "five"]
    conversation = read("codex", str(log.path)).conversation
    assert (conversation.id, conversation.folder) == (log.id, "/srv/moved")


def test_a_rollout_is_not_read_again_once_it_is_compressed(home):
    log = Codex(home, "/srv/shop").say("one", "two")
    follow = Follower(log)
    follow()
    data = log.say("three").path.read_bytes()
    log.path = log.path.with_name(log.path.name + ".zst")
    log.path.write_bytes(zstandard.compress(data[:100]) + zstandard.compress(data[100:]))
    assert (follow(), follow.restarts) == (["one", "two", "three"], 0)


def test_gemini_replaces_rewinds_and_sets(home):
    log = Gemini(home, "/srv/shop").say("one", "draft")
    follow, reply = Follower(log), log.last
    follow()
    log.write(log.turn("assistant", "draft", id=reply, toolCalls=[])).say("/stats")
    assert (follow(), follow.restarts) == (["one", "draft"], 0)
    log.write(log.turn("assistant", "final", id=reply)).say(
        "see @a.py\n--- Content from referenced files ---\nx"
    )
    asked = log.last
    assert follow() == ["one", "final", "see @a.py"]
    log.write(log.turn("assistant", "seen"), {"$rewindTo": asked})
    assert follow() == ["one", "final"]
    log.write({"$set": {"messages": [log.turn("user", "only this")], "summary": "Short"}})
    assert follow() == ["one", "final", "only this"]
    assert read("gemini", str(log.path)).conversation.title == "Short"


@pytest.mark.parametrize("at_once", [True, False])
def test_gemini_compression_loses_nothing_and_repeats_nothing(home, at_once):
    log = Gemini(home, "/srv/shop").say("one", "two", "three", "four")
    follow = Follower(log)
    follow()
    kept = [
        log.turn("user", "<state_snapshot>So far</state_snapshot>"),
        log.turn("assistant", "Got it. Thanks for the additional context!"),
        log.turn("user", "three"),
        log.turn("assistant", "four"),
    ]
    log.write(*([{"$set": {"messages": kept}}] if at_once else kept)).write(kept[-1]).say("five", "two")
    assert follow() == texts(log) == ["one", "two", "three", "four", "five", "two"]
    assert follow.restarts == 0


def test_elements_in_a_code_block_are_the_users(home):
    typed = "Parse this:\n```xml\n<skill>archery</skill>\n```"
    log = Claude(home, "/srv/shop").say(f"<system-reminder>```</system-reminder>{typed}<tick>1</tick>")
    assert texts(log) == [typed]


def test_gemini_older_files_and_hashed_folders(home, aidex, project):
    chats = home / ".gemini/tmp" / hashlib.sha256(str(project).encode()).hexdigest() / "chats"
    chats.mkdir(parents=True)
    messages = [{"id": "1", "type": "user", "content": "one"}, {"id": "2", "type": "info", "content": "x"}]
    (chats / "session-1.json").write_text(json.dumps({"sessionId": "old", "messages": messages}, indent=2))
    log = Gemini(home, "/srv/listed").say("two")
    (log.path.parents[1] / ".project_root").unlink()
    (home / ".gemini/projects.json").write_text(json.dumps({"projects": {"/srv/listed": "listed"}}))
    listed = aidex("transcript", "list", "--all").records
    assert {each["title"]: each["folder"] for each in listed} == {"one": str(project), "two": "/srv/listed"}


@every_agent
@pytest.mark.parametrize("compressed", [False, True])
def test_a_glance_finds_both_ends_of_a_large_file(home, writer, compressed):
    log = writer(home, "/srv/shop")
    log.write(*log.tool("x" * 200_000)).say("first", "reply")
    log.write(*(record for _ in range(20) for record in log.tool("x" * 100_000))).say("last", "done")
    if compressed:
        data = log.path.read_bytes()
        log.path = log.path.with_name(log.path.name + ".zst")
        log.path.write_bytes(zstandard.compress(data))
    else:
        log.write(*log.tool("x" * 300_000))
    conversation, whole = glance(agent(log), str(log.path))
    assert [turn.text for turn in conversation.turns] == ["first", "", "last", "done"]
    assert not whole


def test_damage_costs_only_its_own_line(home):
    log = Claude(home, "/srv/shop").say("one")
    cut = json.dumps(log.turn("assistant", "half \ud83d")).encode()
    latin = json.dumps(log.turn("user", "café"), ensure_ascii=False).encode("latin-1")
    log.path.write_bytes(
        b"\xef\xbb\xbf" + b"\r\n".join((log.path.read_bytes(), b"[" * 9999, b"\0\xff", cut, latin))
    )
    assert texts(log) == ["one", "half ?", "caf\ufffd"]


@pytest.mark.parametrize("name", ["a.jsonl", "a.jsonl.zst", "a.json"])
def test_a_file_with_no_record_is_named(tmp_path, name):
    (tmp_path / name).write_bytes(b"\x89PNG\n\x00\x01\n")
    with pytest.raises(Unreadable, match=name):
        read("gemini", str(tmp_path / name))


FIELDS = """type message content text role
id payload uuid parentUuid parentId timestamp cwd model $set messages
$rewindTo sessionId attachment providerData num_turns source"""
WORDS = "user assistant gemini message text response_item event_msg thread_rolled_back session_meta"
VALUES = st.recursive(
    st.none() | st.integers() | st.floats(allow_nan=False) | st.sampled_from(WORDS.split()),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(FIELDS.split()), inner),
)


@given(st.lists(st.dictionaries(st.sampled_from(FIELDS.split()), VALUES, min_size=1), max_size=4))
def test_no_shape_of_record_breaks_a_reader(tmp_path, records):
    path = tmp_path / "odd.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    for name in ("claude", "codex", "gemini", "codebuddy"):
        assert all(turn.text for turn in read(name, str(path)).conversation.turns)


@pytest.mark.parametrize(
    ("text", "typed"),
    [
        ("<system-reminder>a</system-reminder>Fix it<system-reminder>\nb\n</system-reminder>", "Fix it"),
        ("<ide_opened_file>a.py</ide_opened_file>", ""),
        ("<command-name>/clear</command-name>\n<command-args></command-args>", ""),
        ("<command-name>/fix</command-name><command-args>it</command-args>", "/fix it"),
        ("<local-command-stdout>ok</local-command-stdout>", ""),
        ("[Request interrupted by user for tool use]", ""),
        ("# Context from my IDE setup:\n\n- a.py\n## My request for Codex:\nFix it", "Fix it"),
        ("Why is <b>this</b> bold, and a < b?", None),
        ("Strip `<system-reminder>` up to `</system-reminder>`", None),
    ],
)  # fmt: skip
def test_boilerplate_goes_and_the_users_words_stay(text, typed):
    assert typed_text(text) == (text if typed is None else typed)
