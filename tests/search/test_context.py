"""`aidex context`."""

import pytest

from tests.driver import write
from tests.search.shop import FILES

QUESTION = "how are retries backed off"


@pytest.fixture(autouse=True)
def shop(project):
    write(project, FILES)


def of_type(records, wanted):
    return [record for record in records if record["type"] == wanted]


def test_source_callers_facts_and_open_tasks_come_in_one_call(aidex, mcp):
    mcp("task", action="add", title="Cap how far retries are backed off")
    [finished] = mcp("task", action="add", title="Log when retries are backed off")
    aidex("task", "done", finished["id"])
    mcp("task", action="add", title="Paint the office")
    aidex("graph", "remember", "Gateway", "Retries must be backed off for a minute")
    aidex("graph", "remember", "Clock", "Never use the wall clock here", "--about", "sleep_with_backoff")
    records = mcp("context", question=QUESTION)
    assert records[0]["source"] == "\n".join(FILES["shop/net/retry.py"].split("\n")[5:8])
    assert of_type(records, "caller")[0] == {
        "type": "caller",
        "path": "shop/billing/cards.py",
        "line": 9,
        "symbol": "CardProcessor.charge",
        "calls": "sleep_with_backoff",
        "signature": "def charge(self, card, amount)",
    }
    assert [fact["entity"] for fact in of_type(records, "fact")] == ["Clock", "Gateway"]
    assert [task["title"] for task in of_type(records, "task")] == ["Cap how far retries are backed off"]


@pytest.mark.parametrize("budget", [150, 600, 4000])
def test_the_budget_holds_and_a_long_definition_is_cut_around_the_answer(aidex, project, budget):
    steps = "".join(f'    step({n}, "步骤")\n' for n in range(400))
    text = f"def migrate():\n{steps}    feed_walrus()\n{steps}"
    write(project, {"long.py": text})
    result = aidex("context", "feed walrus", "--budget", budget)
    assert len(result.stdout.encode()) <= 3 * budget
    assert "feed_walrus()" in result.records[-1]["source"]
    for record in result.records:
        assert record["cut"]
        assert record["source"].split("\n") == text.split("\n")[record["line"] - 1 : record["end_line"]]


def test_no_line_is_shown_twice(aidex):
    code = of_type(aidex("context", "card processor charge refund").records, "code")
    lines = [(each["path"], line) for each in code for line in range(each["line"], each["end_line"] + 1)]
    assert len(lines) == len(set(lines))
    assert {("shop/billing/cards.py", 7), ("shop/billing/cards.py", 14)} <= set(lines)


def test_nothing_found_and_a_bad_budget(aidex):
    assert aidex("context", "walrus", status=1).stdout == ""
    assert "100" in aidex("context", QUESTION, "--budget", "5", status=2).error


def test_finished_tasks_do_not_crowd_out_an_open_one(mcp):
    mcp("task", action="add", title="See to it some day that retries are backed off by the gateway too")
    for number in range(14):
        [task] = mcp("task", action="add", title=f"Retries backed off {number}")
        mcp("task", action="done", id=task["id"])
    [task] = of_type(mcp("context", question=QUESTION), "task")
    assert "some day" in task["title"]
