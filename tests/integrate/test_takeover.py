from datetime import datetime

import apsw
import pytest

from aidex_cli.core.project import Project
from aidex_cli.workspace import descriptions
from tests.driver import git, repository

PROJECT = """
CREATE TABLE metadata (key, value);
INSERT INTO metadata VALUES ('session_note', 'Current 笔记'), ('guideline:main', 'Be brief'),
    ('guideline:other', 'Rarely'), ('guidelines_always', '["main"]');
CREATE TABLE tasks (id, title, description, summary, priority, status, tags, source, sort_order,
    created_at, updated_at, completed_at, due, interval, action, auto_go);
INSERT INTO tasks VALUES
    (7, 'Weekly', 'Long', 'Short', 1, 'active', 'Bug, ui', 'review', 3,
     1700000000000, 1700000001000, NULL, 1700000002000, '1w', 'touch ran', 1),
    (9, 'Odd', NULL, NULL, 2, 'done', NULL, NULL, 0,
     1700000003000, 1700000004000, 1700000004000, 1700000002000, 'weekly', NULL, 0);
CREATE TABLE task_log (id, task_id, note, created_at);
INSERT INTO task_log VALUES (1, 7, 'Started', 1700000000500);
CREATE TABLE note_history (id, note, summary, created_at);
INSERT INTO note_history VALUES (1, 'Old note', 'Its summary', 1690000000000);
"""
OLDEST = """
CREATE TABLE metadata (key, value);
CREATE TABLE tasks (id, title, description, priority, status, tags, source, sort_order,
    created_at, updated_at);
INSERT INTO tasks VALUES (1, 'From an old version', NULL, 2, 'backlog', NULL, NULL, 0, 1, 1);
"""
GLOBAL = """
CREATE TABLE metadata (key, value);
INSERT INTO metadata VALUES ('guidelines_always', '["review"]');
CREATE TABLE guidelines (key, value, created_at, updated_at);
INSERT INTO guidelines VALUES ('review', 'Read tests', 1, 1), ('llm.api_key', 'secret', 1, 1);
CREATE TABLE projects (path);
"""


def database(path, script):
    path.parent.mkdir(exist_ok=True)
    db = apsw.Connection(str(path))
    db.pragma("journal_mode", "wal")
    db.execute(script)
    return db


@pytest.fixture
def running(project):
    """AiDex has its store open, so all of it is still in the log."""
    return database(project / ".aidex/index.db", PROJECT)


def test_everything_is_copied_once_and_the_originals_are_untouched(aidex, home, project, tmp_path, running):
    other = repository(tmp_path / "other")
    database(other / ".aidex/index.db", OLDEST).close()
    database(
        home / ".aidex/global.db", GLOBAL + f"INSERT INTO projects VALUES ('{other}'), ('/gone')"
    ).close()
    (project / ".aidex/summary.md").write_bytes(b"# shop\r\n\r\n## Key Concepts\r\nCarts\r\n## Notes\r\n")

    def originals():
        return [path.read_bytes() for name in ("index", "global") for path in tmp_path.rglob(f"{name}.db*")]

    before = originals()
    assert aidex("setup", "--import-aidex", "--dry-run").column("tasks") == [0, 2, 1]
    assert not (home / ".aidex/memory.db").exists()
    assert aidex("setup", "--import-aidex").column("guidelines") == [1, 2, 0]
    assert aidex("setup", "--import-aidex").column("already_imported") == [1, 8, 1]
    assert originals() == before

    task, _, entry = aidex("task", "get", 1).records
    expected = {"summary": "Short", "description": "Long", "priority": 1, "tags": ["bug", "ui"], "order": 3}
    assert task.items() >= {**expected, "interval": "1w", "instruction": "touch ran", "auto_go": True}.items()
    assert datetime.fromisoformat(task["due"]).timestamp() == 1_700_000_002
    assert entry["text"] == "Started"
    assert "'weekly' is not in use" in aidex("task", "get", 2).records[1]["text"]
    assert aidex("task", "run").records == []
    assert aidex("task", cwd=other).record["title"] == "From an old version"
    assert aidex("note").record["text"] == "Current 笔记"
    assert aidex("note", "history").record["summary"] == "Its summary"
    assert descriptions.sections(Project(str(project))) == {"concepts": "Carts"}
    guides = {guide["key"]: guide.get("always") for guide in aidex("guide", "list").records}
    assert guides == {"review": True, "main": True, "other": None}

    running.execute("INSERT INTO task_log VALUES (2, 7, 'Later', 1800000000000)")
    assert aidex("setup", "--import-aidex").column("task_logs") == [0, 1, 0]


def test_what_is_already_here_wins_and_the_rest_is_kept_in_history(aidex, running):
    aidex("note", "write", "Mine")
    aidex("guide", "set", "MAIN", "Mine")
    assert len(aidex("setup", "--import-aidex").warnings) == 2
    assert aidex("note").record["text"] == aidex("guide", "get", "main").record["value"] == "Mine"
    assert "Current 笔记" in aidex("note", "history").column("text")
    assert aidex("guide", "get", "main", "--history").record["value"] == "Be brief"


def test_a_store_that_came_with_a_clone_instructs_nobody_unasked(aidex, project, running):
    git(project, "add", ".aidex/index.db")
    aidex("setup", "--import-aidex")
    assert "auto_go" not in aidex("task", "due").record
    assert "always" not in aidex("guide", "get", "main").record


def test_a_missing_or_damaged_store_is_one_error(aidex, project):
    assert "index.db" in aidex("setup", "--import-aidex", status=2).error
    database(project / ".aidex/index.db", PROJECT + "UPDATE tasks SET status = 'odd' WHERE id = 9").close()
    assert "Nothing was copied" in aidex("setup", "--import-aidex", status=2).error
    aidex("task", status=1)
    (project / ".aidex/index.db").write_text("not a database")
    assert "Nothing was copied" in aidex("setup", "--import-aidex", status=2).error
