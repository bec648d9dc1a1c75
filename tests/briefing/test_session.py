import json
import os
import subprocess
import time

from aidex_cli.briefing.session import briefing
from aidex_cli.core.project import Project
from aidex_cli.workspace import conversations
from tests.driver import commit, git, json_lines, repository, write

PAST = ("--due", "2020-01-01")


def of_type(result, type, field):
    return [record[field] for record in result.records if record["type"] == type]


def test_a_briefing_has_each_kind_of_memory_and_changes_no_task(aidex, project, tmp_path):
    commit(project, {"a.py": "def pay():\n    return 1\n"})
    other = repository(tmp_path / "other")
    git(project, "worktree", "add", tmp_path / "side")
    aidex("guide", "set", "own", "Project rule", "--always")
    aidex("guide", "set", "shared", "Global rule", "--always", "--global")
    aidex("guide", "set", "release", "Rarely needed")
    aidex("note", "write", "Here")
    aidex("note", "write", "There", cwd=tmp_path / "side")
    aidex("task", "add", "Waiting")
    aidex(
        "task", "add", "Active", "--status", "active", "--due", "1w", "--instruction", "Not yet", "--auto-go"
    )
    aidex("task", "add", "Foreign", *PAST, "--instruction", "Deploy", "--auto-go", cwd=other)
    aidex("task", "add", "Due", *PAST, "--interval", "1d", "--instruction", "Check", "--auto-go")
    aidex("task", "add", "Broken", *PAST, "--command", "false")
    aidex("task", "run")
    aidex("graph", "remember", "Payments", "pay returns the number of charges", "--about", "pay")
    write(project, {"a.py": "def pay():\n    return 2\n"})
    before = aidex("task", "list", "--all").stdout

    result = aidex("session")
    counts = {"due_tasks": 2, "active_tasks": 1, "backlog_tasks": 3, "changed_facts": 1, "files": 1}
    assert result.records[0].items() >= {**counts, "other_guides": ["release"]}.items()
    assert of_type(result, "guide", "value") == ["Global rule", "Project rule"]
    assert of_type(result, "note", "text") == ["Here", "There"]
    assert of_type(result, "fact", "code") == ["changed"]
    tasks = [record for record in result.records if record["type"] == "task"]
    assert [(task["title"], task.get("instruction"), task.get("auto_go")) for task in tasks] == [
        ("Due", "Check", True),
        ("Foreign", "Deploy", None),
        ("Broken", None, None),
        ("Active", None, None),
    ]
    assert aidex("task", "list", "--all").stdout == before
    text = aidex("session", "--format", "text").stdout
    assert all(part in text for part in ("Guideline own: Project rule", ": Here", "Foreign", "code changed"))


def test_changes_are_those_since_the_last_conversation_in_this_checkout(aidex, project, monkeypatch):
    def changed():
        result = aidex("session")
        return dict(zip(of_type(result, "file", "path"), of_type(result, "file", "change"), strict=True))

    commit(project, {"a.py": "a = 1\n", "gone.py": "gone = 1\n", "same.py": "", "LICENSE": "Old\n"})
    assert changed() == {}
    write(project, {"a.py": "a = 2\n", "new.py": "def fresh(): pass\n"})
    (project / "gone.py").unlink()
    aidex("index")
    expected = {"a.py": "changed", "gone.py": "removed", "new.py": "added"}
    assert changed() == changed() == expected

    # The next conversation begins.
    monkeypatch.setattr(conversations, "SAME_CONVERSATION_SECONDS", 0)
    checkout = Project(str(project))
    records, mark = briefing(checkout, None)
    assert [record["type"] for record in records] == ["session"]
    mark()
    time.sleep(0.05)  # The clock that dates files can lag by a tick.
    write(project, {"LICENSE": "New\n", **{f"many/{number}.py": f"n = {number}\n" for number in range(40)}})
    result = aidex("session")
    assert result.records[0].items() >= {"added": 40, "changed": 1}.items()
    assert len(result.records) == 16


def test_a_briefing_stays_short_whatever_is_stored(aidex, mcp):
    aidex("note", "write", "first " + "x" * 90_000 + " last")
    for number in range(30):
        due = {"due": "0s", "instruction": "y" * 5000} if number % 2 else {}
        mcp("task", action="add", title=f"Task {number}", status="active", description="z" * 5000, **due)
    head, note, *_ = records = mcp("session")
    assert (head["active_tasks"], head["due_tasks"]) == (30, 15)
    assert (note["text"][:5], note["text"][-4:]) == ("first", "last")
    assert len(json.dumps(records)) < 8000


def test_the_home_folder_gets_a_briefing_and_no_index(aidex, home):
    aidex("task", "add", "Due", *PAST)
    assert of_type(aidex("session", cwd=home), "task", "title") == ["Due"]
    assert not (home / ".aidex/code.db").exists()


def test_the_installed_hook_prints_one_object_and_indexes_only_projects(aidex, home, project, tmp_path):
    aidex("note", "write", "Read me")
    aidex("setup", "--hook")
    [group] = json.loads((home / ".claude/settings.json").read_text())["hooks"]["SessionStart"]

    def started_in(folder):
        bare = {"HOME": str(home), "PATH": os.defpath}
        output = subprocess.check_output(group["hooks"][0]["command"], shell=True, cwd=folder, env=bare)
        return json.loads(output)["hookSpecificOutput"]

    reply = started_in(project)
    assert reply["hookEventName"] == "SessionStart"
    assert json_lines(reply["additionalContext"].partition("\n")[2])[1]["text"] == "Read me"
    write(tmp_path, {"downloads/a.py": ""})
    started_in(tmp_path / "downloads")
    assert os.listdir(tmp_path / "downloads") == ["a.py"]


def test_an_edit_to_a_file_that_is_neither_source_nor_committed_is_a_change(aidex, project):
    write(project, {"a.py": "a = 1\n", "edited.yaml": "a: 1\n", "same.yaml": "a: 1\n"})
    aidex("session")
    time.sleep(0.05)
    write(project, {"edited.yaml": "a: 2\n", "new.yaml": "a: 1\n"})
    result = aidex("session")
    changes = dict(zip(of_type(result, "file", "path"), of_type(result, "file", "change"), strict=True))
    assert changes == {"edited.yaml": "changed", "new.yaml": "added"}
