import time
from datetime import datetime, timedelta

import pytest

from aidex_cli.core.memory import memory
from aidex_cli.search import retrieval
from aidex_cli.workspace.task_store import IN_ORDER
from tests.driver import repository


def ago(**length):
    return (datetime.now().astimezone() - timedelta(**length)).replace(microsecond=0)


def test_a_task_keeps_every_field_and_its_history(aidex):
    options = "--summary Short --description Long --priority High --order -2 --source review --status ACTIVE"
    id = aidex("task", "add", "Fix a, b", *options.split(), "--tags", "Bug, ui").record["id"]
    aidex("task", "log", id, "Found the cause")
    aidex("task", "update", id, "--description", "Longer", "--status", "DONE")
    task, *history = aidex("task", "get", id).records
    expected = {"title": "Fix a, b", "summary": "Short", "description": "Longer", "priority": 1, "order": -2}
    assert task.items() >= {**expected, "tags": ["bug", "ui"], "source": "review", "status": "done"}.items()
    assert "completed" in task
    assert [entry["text"] for entry in history] == [
        "description: Long -> Longer; status: active -> done",
        "Found the cause",
        "created",
    ]
    aidex("task", "update", id, "--status", "backlog", "--summary", "", "--clear", "tags")
    assert not {"completed", "summary", "tags"} & aidex("task", "get", id).records[0].keys()


def test_order_and_filters(aidex, tmp_path):
    for title, *options in (
        ("cancelled", "--status", "cancelled"),
        ("done", "--status", "done", "--tag", "ui"),
        ("low", "--priority", "3", "--tag", "build"),
        ("older",),
        ("newer",),
        ("first", "--order", "-1", "--tags", "ui,bug"),
        ("active", "--status", "active", "--priority", "low"),
    ):
        aidex("task", "add", title, *options)
    aidex("task", "add", "foreign", cwd=repository(tmp_path / "other"))

    def titles(*options):
        return " ".join(aidex("task", "list", *options).column("title"))

    assert titles() == "active first newer older low done cancelled"
    assert titles("--limit", 2, "--offset", 1) == "first newer"
    assert titles("--tag", "UI") == "first done"
    assert titles("--tag", "ui,bug") == "first"
    assert titles("--status", "done,cancelled") == "done cancelled"
    assert titles("--priority", "low") == "active low"
    assert titles("ER") == "newer older"
    assert aidex("task", "list", "foreign", "--all").record["project"] == str(tmp_path / "other")


def test_a_list_pipes_into_done_and_an_empty_one_does_nothing(aidex):
    for title, tag in (("a", "x"), ("b", "y"), ("c", "x")):
        aidex("task", "add", title, "--tag", tag)
    aidex("task", "done", "-", stdin=aidex("task", "list", "--tag", "x").stdout)
    assert aidex("task", "done", "-").records == []
    assert aidex("task", "list", "--status", "done").column("title") == ["c", "a"]


def test_a_deleted_task_comes_back_with_its_history(aidex):
    aidex("task", "add", "Keep")
    aidex("task", "log", 1, "An entry")
    aidex("task", "delete", 1)
    aidex("task", "list", status=1)
    assert "restore 1" in aidex("task", "done", 1, status=2).error
    aidex("task", "restore", "-", stdin=aidex("task", "list", "--deleted").stdout)
    assert aidex("task", "get", 1).column("text") == [None, "restored", "deleted", "An entry", "created"]


def test_bad_input_is_refused_in_one_line_and_changes_nothing(aidex):
    aidex("task", "add", "Only")
    before = aidex("task", "get", 1).stdout
    for cause, *words in (
        ("no task 7", "done", 1, 7),
        ("no task 7", "log", 7, "text"),
        ("whole number", "get", "one"),
        ("not a time", "add", "x", "--due", "2030-02-30"),
        ("not a time", "update", 1, "--title", "New", "--due", "tomorrow"),
        ("too short", "add", "x", "--interval", "0m"),
        ("not a duration", "add", "x", "--interval", "0"),
        ("not a priority", "add", "x", "--priority", "4"),
        ("limit is 500", "add", "x" * 501),
        ("limit is 100,000", "update", 1, "--description", "x" * 100_001),
        ("empty", "add", " "),
        ("nothing to change", "update", 1),
    ):
        result = aidex("task", *words, status=2)
        assert cause in result.error
        assert (result.stdout, result.stderr.count("\n")) == ("", 1)
    assert aidex("task", "get", 1).stdout == before
    assert aidex("task", "list", "--all").column("id") == [1]


def test_due_only_reads_and_auto_go_stays_in_its_project(aidex, project, tmp_path):
    aidex("task", "add", "Now", "--due", ago(hours=1).isoformat(), "--instruction", "Look", "--auto-go")
    aidex("task", "add", "Later", "--due", "2h")
    for _ in range(2):
        assert aidex("task", "due").record.items() >= {"instruction": "Look", "auto_go": True}.items()
    foreign = aidex("task", "due", cwd=repository(tmp_path / "other")).record
    assert (foreign["project"], foreign.get("auto_go")) == (str(project), None)
    assert aidex("task", "due", "--within", "3h").column("title") == ["Now", "Later"]
    aidex("task", "done", 1)
    aidex("task", "due", status=1)


def test_a_recurring_task_advances_without_drift_and_missed_periods_count_once(aidex):
    start = ago(hours=5, minutes=20)
    aidex("task", "add", "Hourly", "--due", start.isoformat(), "--interval", "1h")
    first = aidex("task", "done", 1).record
    assert (datetime.fromisoformat(first["due"]), first["status"]) == (start + timedelta(hours=6), "backlog")
    again = aidex("task", "done", 1)
    assert again.record["due"] == first["due"]
    assert "not due until" in again.warnings[0]
    assert aidex("task", "update", 1, "--status", "done").record["status"] == "done"


def test_an_interval_alone_starts_one_interval_from_now(aidex):
    due = aidex("task", "add", "Weekly", "--interval", "1W").record["due"]
    assert datetime.fromisoformat(due).timestamp() == pytest.approx(time.time() + 7 * 86400, abs=120)
    assert not {"due", "interval"} & aidex("task", "update", 1, "--due", "").record.keys()


def test_what_is_written_is_in_the_passage_index_at_once(aidex):
    def found(query):
        return [(hit.source, hit.key, hit.title) for hit in retrieval.by_words(query, ["task", "note"])]

    aidex("task", "add", "Refund limit", "--description", "walrus")
    aidex("task", "log", 1, "penguin")
    aidex("note", "write", "giraffe")
    aidex("note", "write", "zebra", "--summary", "Savanna")
    aidex("task", "update", 1, "--title", "Refund cap")
    assert found("walrus") == [("task", 1, "Refund cap")]
    assert found("penguin") == [("task", "1/2", "Refund cap")]
    assert found("giraffe") + found("zebra") == [("note", 1, "Savanna"), ("note", 2, "")]
    aidex("task", "delete", 1)
    assert found("walrus penguin") == []
    aidex("task", "restore", 1)
    assert len(found("walrus penguin")) == 2


def test_search_and_context_find_tasks_logs_notes_and_history_at_once(aidex):
    aidex("task", "add", "Feed the walrus")
    aidex("task", "log", 1, "The penguin escaped")
    aidex("note", "write", "The giraffe is tall")
    aidex("note", "write", "The zebra has stripes")
    for word in ("walrus", "penguin", "giraffe", "zebra"):
        assert word in aidex("search", word).stdout
        assert word in aidex("context", word).stdout
    assert (
        "another kind" in aidex("task", "done", "-", stdin=aidex("search", "giraffe").stdout, status=2).error
    )
    assert aidex("task", "done", "-", stdin=aidex("search", "penguin").stdout).record["status"] == "done"


def test_a_page_of_tasks_reads_no_more_than_it_prints(aidex):
    aidex("task", "add", "One")
    query = f"SELECT * FROM tasks WHERE deleted_at IS NULL AND project_id = '' ORDER BY {IN_ORDER} LIMIT 20"
    [step] = [row[-1] for row in memory().execute("EXPLAIN QUERY PLAN " + query)]
    assert "tasks_in_order" in step


def test_mcp_blanks_erase_nothing_and_long_lists_are_cut(mcp):
    for number in range(52):
        mcp("task", action="add", title=f"Task {number}", tags='["a", "b"]', priority=1, summary="S")
    [task] = mcp("task", action="update", id=1, status="active", summary="", tags=[], due="", title="")
    assert (task["summary"], task["tags"], task["title"]) == ("S", ["a", "b"], "Task 0")
    assert mcp("task")[-1] == {"more": 2}
