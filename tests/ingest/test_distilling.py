import re

import pytest

from aidex_cli.core import config
from aidex_cli.core.project import Project
from benchmarks.transcript_files import Claude
from tests.driver import repository
from tests.llm_server import llm_server

TOKEN = "gh" + "p_" + "Zq7Xw2Lp9Rt4Vb8Nc3Md6Kf1Hj5Gs0Ya2Ue7"


def rules(system, prompt):
    """A model that keeps each sentence that begins with `Rule`."""
    facts = [{"text": f"Kept {said}", "quote": said} for said in re.findall(r"Rule [^.]+", prompt)]
    return {"entities": [{"name": "Billing", "type": "service", "facts": facts}], "relations": []}


@pytest.fixture
def model():
    with llm_server(rules) as server:
        config.put("llm.model", "small")
        config.put("llm.endpoint", server.url)
        config.put("llm.send_transcripts", True)
        yield server


def ingest(aidex):
    return aidex("graph", "ingest", "transcripts")


def knowledge(aidex, log):
    return [
        each for each in aidex("transcript", "show", log.id).records if each["type"] in ("fact", "relation")
    ]


def test_nothing_is_sent_without_consent(aidex, home, project, tmp_path, model):
    private = repository(tmp_path / "private")
    Claude(home, project).say("Rule one is open.")
    Claude(home, private).say("Rule two is closed.")
    config.unset("llm.send_transcripts")
    assert "llm.send_transcripts" in ingest(aidex).warnings[0]
    assert model.received == b""
    config.put("llm.send_transcripts", True)
    config.put("llm.send_transcripts", False, Project(str(private)))
    assert ingest(aidex).records[1]["facts"] == 1
    assert b"Rule two" not in model.received


def test_an_exclusion_takes_what_subagents_taught(aidex, home, project, model):
    log = Claude(home, project).say("Look around")
    helper = Claude(home, project, id=log.id)
    helper.path = log.path.parent / log.id / "subagents/agent-a1.jsonl"
    helper.say("Rule one is about walruses.")
    ingest(aidex)
    for action, facts in (("exclude", 0), ("restore", 1)):
        aidex("curate", action, log.id)
        assert len(aidex("graph", "recall", "walruses", "--only", "fact", status=None).records) == facts


def test_only_a_true_quotation_makes_a_fact(aidex, home, project, model):
    log = Claude(home, project).say(
        f"With {TOKEN}, Billing keeps **amounts** in cents.", "And it calls Ledger."
    )
    facts = [
        {"text": "Amounts are integer cents", "quote": "billing keeps amounts in cents"},
        {"text": "Amounts are in euros", "quote": "Billing keeps amounts in euros"},
        "Amounts are taxed",
        {"text": "Pipeline #123456 succeeded", "quote": "And it calls Ledger"},
    ]
    model.answer = lambda *_: {
        "entities": [{"name": "Billing", "aliases": ["Invented"], "facts": facts}, {"name": "Nowhere"}, 7],
        "relations": [{"from": "Billing", "label": "calls", "to": "Ledger", "quote": "it calls Ledger"}],
    }
    ingest(aidex)
    assert TOKEN.encode() not in model.received
    assert [(each.get("text"), each["state"], each.get("quotation")) for each in knowledge(aidex, log)] == [
        ("Amounts are integer cents", "asserted", "billing keeps amounts in cents"),
        ("Amounts are in euros", "candidate", None),
        ("Amounts are taxed", "candidate", None),
        (None, "asserted", "it calls Ledger"),
    ]
    [fact] = aidex("graph", "recall", "amounts", "--only", "fact").records
    assert (fact["source"], fact["old"]) == (log.id, True)
    assert aidex("graph", "get", "Invented", status=None).status != 0


def test_the_whole_conversation_is_sent_once_and_then_only_its_new_part(aidex, home, project, model):
    log = Claude(home, project).say(*(f"Rule number {at} holds. {'Chatter. ' * 200}" for at in range(12)))
    ingest(aidex)
    assert len(knowledge(aidex, log)) == 12
    assert len(model.requests) > 2
    model.requests.clear()
    ingest(aidex)
    log.say("Rule of the day.")
    ingest(aidex)
    [request] = model.requests
    assert "<conversation>\nUser: Rule of the day.\n</conversation>" in request["messages"][-1]["content"]


@pytest.mark.parametrize("failure", [500, "I cannot help", {}, {"entities": [{"nom": "x"}]}])
def test_a_failed_reply_is_retried_and_holds_nothing_up(aidex, home, project, model, failure):
    log = Claude(home, project).say(*(f"Rule number {at} holds. {'Chatter. ' * 900}" for at in range(3)))
    model.answer = lambda system, prompt: failure if "number 1" in prompt else rules(system, prompt)
    failed = ingest(aidex)
    assert failed.records[1]["failed"] == 1 and log.id in failed.warnings[0]
    assert len(knowledge(aidex, log)) == 2
    model.answer, model.requests = rules, []
    ingest(aidex)
    assert (len(knowledge(aidex, log)), len(model.requests)) == (3, 1)


def test_a_model_that_keeps_failing_is_left_alone(aidex, home, project, model):
    for at in range(9):
        Claude(home, project).say(f"Rule number {at} holds.")
    model.answer = lambda *_: 503
    assert ingest(aidex).records[1]["passages"] == 9
    assert len(model.requests) == 5
    model.answer = rules
    assert ingest(aidex).records[1]["facts"] == 9


def test_what_an_abandoned_branch_taught_goes_with_it(aidex, home, project, model):
    log = Claude(home, project).say("Rule of thumb.", "Fine.")
    fork = log.last
    log.say("Rule of floats.", "Fine.")
    ingest(aidex)
    log.last = fork
    log.say("Rule of cents.")
    ingest(aidex)
    assert [each["text"] for each in knowledge(aidex, log)] == ["Kept Rule of thumb", "Kept Rule of cents"]


def test_reviews_outlast_ingest_and_no_export_quotes(aidex, home, project, model):
    log = Claude(home, project).say("Rule of thumb. Rule of law. We said so in private.")
    fact = {"text": "It was agreed", "quote": "said so in private"}
    relation = {"from": "Billing", "label": "uses", "to": "Ledger", "quote": "said so in private"}
    model.answer = lambda *_: {
        "entities": [{"name": "Billing", "facts": [fact, {"text": "Law rules", "quote": "Rule of law"}]}],
        "facts": [{"entity": "Ledger", **fact}],
        "relations": [relation],
    }
    ingest(aidex)
    [law] = [each["id"] for each in knowledge(aidex, log) if each.get("text") == "Law rules"]
    aidex("curate", "review", "reject", law)
    log.say("And so on.")
    ingest(aidex)
    assert aidex("graph", "recall", "law", "--only", "fact", status=1).records == []
    pack = aidex("graph", "export", "--output", "-").record["content"]
    assert "It was agreed" in pack and "Ledger" in pack
    assert "private" not in pack and log.id not in pack
