import json
import shutil
import signal
import time

import pytest

from aidex_cli.core.memory import memory
from aidex_cli.core.project import Project
from aidex_cli.graph.ingest import parts, transcripts
from aidex_cli.search import embeddings
from benchmarks.transcript_files import MARCH, WRITERS, Claude, Codex, Gemini
from tests.driver import eventually, repository, write

DAY = 86400
TOKEN = "gh" + "p_" + "Zq7Xw2Lp9Rt4Vb8Nc3Md6Kf1Hj5Gs0Ya2Ue7"


def ingest(aidex, *words):
    return aidex("graph", "ingest", "transcripts", *words).records


def recall(aidex, query, *words):
    return aidex("graph", "recall", query, *words, status=None).records


def stored():
    return memory().execute(
        "SELECT name, position, text FROM quotes q JOIN passages p ON p.id = passage "
        "JOIN sources s ON s.id = q.source ORDER BY 1, 2"
    ).fetchall()  # fmt: skip


@pytest.mark.parametrize("writer", WRITERS)
def test_a_conversation_becomes_passages_with_source_and_date(aidex, home, project, writer):
    log = writer(home, project).say("Why do refunds go through a queue?", "The gateway throttles bursts.")
    found, done = ingest(aidex)
    assert found == {"type": "found", "transcripts": 1, "unassigned": 0, "changed": 1, "namespaces": ["shop"]}
    assert (done["transcripts"], done["passages"]) == (1, 1)
    [passage] = recall(aidex, "what throttles?")
    assert (
        passage["text"]
        == "User: Why do refunds go through a queue?\nAssistant: The gateway throttles bursts."
    )
    assert (passage["source"], passage["namespace"], passage["time"][:7]) == (log.source, "shop", "2025-03")
    assert recall(aidex, "tabs") == []


def test_pasted_colour_codes_hide_no_word(aidex, home, project):
    Claude(home, project).say("It printed \x1b[1;31mwalrus\x1b[0m")
    ingest(aidex)
    assert recall(aidex, "walrus")[0]["text"] == "User: It printed walrus"


def test_a_dry_run_reports_and_stores_nothing(aidex, home, project):
    Claude(home, project).say("one")
    Claude(home, home).say("two")
    [found] = ingest(aidex, "--dry-run")
    assert (found["transcripts"], found["unassigned"]) == (2, 1)
    assert not (home / ".aidex/memory.db").exists()


def test_a_grown_transcript_costs_its_new_part_and_equals_a_fresh_ingest(aidex, home, project):
    log = Claude(home, project).say("one " * 300, "two " * 300, "three")
    ingest(aidex)
    assert ingest(aidex)[1] == {"type": "ingested", "transcripts": 0, "passages": 0, "bytes_read": 0}
    size = log.path.stat().st_size
    log.say("four", "five " * 300)
    assert ingest(aidex)[1]["bytes_read"] == log.path.stat().st_size - size
    grown = stored()
    shutil.rmtree(home / ".aidex")
    ingest(aidex)
    assert stored() == grown


def test_a_long_transcript_reads_the_same_in_slices_or_by_a_worker(home, project, monkeypatch):
    Codex(home, project).say(*(f"turn {number} " * 20 for number in range(30)))
    list(transcripts.ingest(Project(str(project)), None, None, dry_run=False))
    whole = stored()
    shutil.rmtree(home / ".aidex")
    monkeypatch.setattr(parts, "_SLICE", 500)
    list(transcripts.ingest(Project(str(project)), None, None, dry_run=False))
    assert stored() == whole
    shutil.rmtree(home / ".aidex")
    monkeypatch.setattr(transcripts, "_WORTH_A_WORKER", 0)
    list(transcripts.ingest(Project(str(project)), None, None, dry_run=False))
    assert stored() == whole


def test_an_abandoned_branch_goes_but_a_deleted_file_stays(aidex, home, project):
    log = Claude(home, project).say("one", "two")
    fork = log.last
    log.say("use floats " * 100, "fine")
    ingest(aidex)
    log.last = fork
    log.say("use cents")
    ingest(aidex)
    log.path.unlink()
    ingest(aidex)
    assert (len(recall(aidex, "floats")), len(recall(aidex, "cents"))) == (0, 1)
    summary, *messages = aidex("transcript", "show", log.id).records
    assert summary["deleted"]
    assert [(each["role"][0], each["text"]) for each in messages] == [
        ("u", "one"),
        ("a", "two"),
        ("u", "use cents"),
    ]


def test_namespaces_follow_folders_markers_and_the_user(aidex, home, project, tmp_path):
    loose, gone = tmp_path / "loose", repository(tmp_path / "gone")
    loose.mkdir()
    for folder, word in ((project, "apple"), (loose, "pear"), (gone, "plum"), ("/srv/elsewhere", "fig")):
        Claude(home, folder).say(f"fruit {word}")

    def homes():
        return {each["text"].split()[-1]: each["namespace"] for each in recall(aidex, "fruit")}

    assert ingest(aidex, "--namespace", "gone")[1]["transcripts"] == 1
    ingest(aidex)
    assert homes() == {"apple": "shop", "pear": "_unassigned_", "plum": "gone", "fig": "_unassigned_"}
    assert recall(aidex, "fruit")[0]["namespace"] == "shop"
    assert len(recall(aidex, "fruit", "--namespace", "gone")) == 1
    write(loose, {".axon-project": "orchard\n"})
    shutil.rmtree(gone)
    ingest(aidex, "/srv/elsewhere", "--namespace", "shop")
    ingest(aidex)
    assert homes() == {"apple": "shop", "pear": "orchard", "plum": "gone", "fig": "shop"}


def test_credentials_are_never_stored(aidex, home, project):
    Claude(home, project).say(f"{'filler ' * 62}{TOKEN} and DB_PASSWORD=Walnut#4821 for staging")
    ingest(aidex)
    assert "DB_PASSWORD=<redacted>" in recall(aidex, "staging")[0]["text"]
    for path in filter(lambda path: path.is_file(), (home / ".aidex").rglob("*")):
        assert TOKEN[4:14].lower().encode() not in (data := path.read_bytes().lower())
        assert b"walnut" not in data


def test_a_credential_that_answers_a_question_is_never_stored(aidex, home, project):
    log = Claude(home, project).say("Deploy it", "What is the deploy user's password?")
    ingest(aidex)
    log.say(
        "Walnut4821!x", "Now I need the API key.", "sure, f3a9c1d27be04588a1c6e9d0b7f24c35", "请告诉我密码"
    )
    log.say("是qwer7788", "Which key should I sort by?", "created_at, in orders.py", "And the passphrase?")
    log.say("swordfish").write({"type": "last-prompt", "lastPrompt": "swordfish"})
    ingest(aidex)
    shown = str(aidex("transcript", "show", log.id).records)
    kept = shown.encode() + b"".join(path.read_bytes() for path in (home / ".aidex").glob("*.*"))
    assert not [each for each in (b"Walnut", b"f3a9c1d2", b"qwer77", b"swordfish") if each in kept]
    assert "created_at, in orders.py" in shown


def test_a_gemini_session_that_goes_on_in_a_new_file_keeps_the_old(aidex, home, project):
    log = Gemini(home, project).say("A walrus")
    ingest(aidex)
    log.path = log.path.with_name(log.path.name.replace("T09", "T11"))
    log.write({"sessionId": log.id}).say("A heron")
    ingest(aidex)
    assert [text[1:] for *_, text in stored()] == ["A walrus", "A heron"]
    aidex("curate", "exclude", log.source)
    assert recall(aidex, "walrus heron") == []


def test_five_passages_come_from_five_conversations(aidex, home, project):
    filler = "Some other matter entirely, at length. " * 20
    Claude(home, project).say(*["The walrus swam to the harbour.", filler] * 6)
    for number in range(4):
        Claude(home, project).say(f"A walrus, {number}.", filler)
    ingest(aidex)
    assert len({each["source"] for each in recall(aidex, "walrus harbour")}) == 5


def test_the_users_own_remark_outranks_advice_on_the_subject(aidex, home, project):
    advice = "Check each car before you drive it: a car that is hard to drive is a poor bargain."
    asked = "Tell me what a beginner should look for at a dealer, in a few plain words."
    advised = Claude(home, project).say(asked, advice)
    own = Claude(home, project).say("The car is a Corolla, and it is a long drive to the office in winter.")
    ingest(aidex)
    assert recall(aidex, "What car do I drive?")[0]["source"] == own.source
    assert recall(aidex, "What did you tell me about a car to drive?")[0]["source"] == advised.source


def test_a_killed_run_resumes_and_overlapping_runs_agree(aidex, home, project):
    for number in range(12):
        Claude(home, project, MARCH + number).say(
            *(f"talk {number} turn {turn} " * 40 for turn in range(500))
        )
    with aidex.start("graph", "ingest", "transcripts") as first:
        eventually(
            lambda: (
                (home / ".aidex/memory.db").exists() and memory().execute("SELECT 1 FROM quotes LIMIT 1").get
            )
        )
        first.send_signal(signal.SIGKILL)
    runs = [aidex.start("graph", "ingest", "transcripts") for _ in range(2)]
    done = [json.loads(run.communicate()[0].splitlines()[-1])["transcripts"] for run in runs]
    assert min(done) == 0 and max(done) < 12
    resumed = stored()
    shutil.rmtree(home / ".aidex")
    ingest(aidex)
    assert stored() == resumed


def test_neighbouring_turns_and_the_whole_conversation_count(aidex, home, project):
    filler = "Some other matter entirely, at length. " * 11
    apart = Claude(home, project).say(
        "Let us look at the invoice job.", *[filler] * 8, "Its timeout is 45 s."
    )
    close = Claude(home, project).say(
        filler, filler[:300] + "The invoice job, then.", "Its timeout is 90 s." + filler[:300]
    )
    alone = Claude(home, project).say("The login timeout is 5 s.", *[filler] * 8)
    ingest(aidex)
    found = recall(aidex, "invoice timeout")
    assert list(dict.fromkeys(each["source"] for each in found)) == [close.source, apart.source, alone.source]
    assert "invoice job" in found[0]["text"] and "90 s" in found[0]["text"]


@pytest.mark.parametrize(
    ("when", "month"),
    [
        ("in May 2025", 2),
        ("on 10 March, 2025", 0),
        ("2025年6月", 3),
        ("in April", 1),
        ("last summer", 3),
        ("yesterday", 4),
    ],
)
def test_a_date_in_the_question_chooses_among_equals(aidex, home, project, when, month):
    times = [*(MARCH + 31 * DAY * number for number in range(4)), time.time() - DAY]
    logs = [
        Claude(home, project, moment).say(f"We upgraded the driver, take {at}")
        for at, moment in enumerate(times)
    ]
    ingest(aidex)
    assert recall(aidex, f"Which driver did we upgrade {when}?")[0]["source"] == logs[month].source
    if when.isascii():
        assert recall(aidex, f"What did we discuss {when}?")[0]["source"] == logs[month].source


def test_an_old_passage_of_common_words_is_found(aidex, home, project):
    old = Claude(home, project).say("The walrus likes the harbour.")
    padding = " and so on" * 40
    for word in ("walrus", "harbour"):
        Claude(home, project, MARCH + DAY).say(*(f"{word} {number}{padding}" for number in range(2100)))
    ingest(aidex)
    assert recall(aidex, "walrus harbour")[0]["source"] == old.source


def test_five_passages_and_facts_fit_one_page_of_mcp(aidex, mcp, home, project):
    for number in range(8):
        Claude(home, project).say(*(f'refund {number} "{turn}"\n\t' * 60 for turn in range(6)))
        aidex("graph", "remember", f"Refund{number}", f"A refund rule, number {number}, " + "at length " * 30)
    assert mcp("graph", action="ingest", kind="transcripts")[1]["transcripts"] == 8
    found = mcp("graph", action="recall", query="refund")
    assert len({each["source"] for each in found if each.get("type") == "passage"}) == 5
    assert found[0]["type"] == "fact" and "more" not in found[-1]


def test_ingest_returns_with_its_embeddings_done(aidex, home, project):
    embeddings.turn_on(Project(str(project)))
    log = Claude(home, project).say("My dog chewed through the laptop charger.")
    Claude(home, project).say("The build needs a newer compiler.")
    assert ingest(aidex)[1]["embedded"] == 2
    assert memory().execute("SELECT count(*) FROM passage_vectors").get == 2
    assert [each["source"] for each in recall(aidex, "puppy destroyed a power cable")] == [log.source]


def test_an_excluded_transcript_is_neither_read_nor_recalled(aidex, home, project):
    early, late = (Claude(home, project).say(f"A walrus, {word}") for word in ("early", "late"))
    helper = Claude(home, project, id=late.id)
    helper.path = late.path.parent / late.id / "subagents/agent-a1.jsonl"
    helper.say("Look for the walrus")
    aidex("curate", "exclude", early.id)
    assert ingest(aidex)[0]["excluded"] == 1
    assert {name for name, *_ in stored()} == {late.id, f"{late.id}/agent-a1"}
    aidex("curate", "exclude", late.id)
    late.say("More of the walrus")
    assert ingest(aidex)[1]["transcripts"] == 0
    assert recall(aidex, "walrus") == []
    assert aidex("transcript", "list").column("excluded") == [True, True]
    aidex("curate", "restore", early.id, late.id)
    ingest(aidex)
    assert len(recall(aidex, "walrus")) == 3


def test_damage_is_named_and_the_rest_goes_on(aidex, home, project):
    log = Claude(home, project).say("A walrus")
    log.path.write_bytes(log.path.read_bytes() + b'{"cut\n')
    log.say("A heron")
    write(home, {".codex/sessions/rollout-bad.jsonl.zst": b"not compressed"})
    result = aidex("graph", "ingest", "transcripts")
    assert "rollout-bad" in result.warnings[0] and f"1 of the lines of {log.path}" in result.warnings[1]
    assert (result.records[0]["unreadable"], len(recall(aidex, "heron"))) == (1, 1)
