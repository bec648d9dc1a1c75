import shutil

import apsw
import pytest

from tests.driver import commit, git


def test_restoring_keeps_what_it_replaces_and_a_running_server_sees_it(aidex, mcp, tmp_path):
    copy = tmp_path / "copy.db"
    aidex("task", "add", "Before")
    aidex("backup", copy)
    assert copy.stat().st_mode & 0o777 == 0o600
    mcp("task", action="add", title="After")

    kept = aidex("backup", "--restore", copy).record["kept"]
    assert [task["title"] for task in mcp("task")] == ["Before"]
    assert [path.name for path in tmp_path.glob("copy*")] == ["copy.db"]
    aidex("backup", "--restore", kept)
    assert aidex("task", "list").column("title") == ["After", "Before"]


def test_a_copy_restores_on_a_new_machine(aidex, tmp_path):
    aidex("note", "write", "Carry me")
    copy = aidex("backup", tmp_path).record["path"]
    new = {"AIDEX_HOME": str(tmp_path / "new")}
    assert "kept" not in aidex("backup", "--restore", copy, env=new).record
    assert aidex("note", env=new).record["text"] == "Carry me"
    assert apsw.Connection(str(tmp_path / "new/memory.db")).pragma("journal_mode") == "wal"


@pytest.mark.parametrize("wreck", [b"", b"not a database" * 500])
def test_a_damaged_store_is_replaced_and_kept(aidex, home, wreck):
    aidex("note", "write", "Safe")
    copy = aidex("backup").record["path"]
    (home / ".aidex/memory.db").write_bytes(wreck)
    assert "backup --restore" in aidex("note", status=2).error
    with open(aidex("backup", "--restore", copy).record["kept"], "rb") as kept:
        assert kept.read() == wreck
    assert aidex("note").record["text"] == "Safe"


def test_a_bad_copy_or_target_changes_nothing(aidex, home, tmp_path):
    assert "no memory" in aidex("backup", status=2).error
    aidex("note", "write", "Safe")
    good = tmp_path / "good.db"
    aidex("backup", good)
    whole = good.read_bytes()
    apsw.Connection(str(tmp_path / "foreign.db")).execute("CREATE TABLE other (x)")
    (tmp_path / "text.db").write_text("hello")
    (tmp_path / "empty.db").touch()
    (tmp_path / "cut.db").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "newer.db").write_bytes(whole)
    apsw.Connection(str(tmp_path / "newer.db")).execute("INSERT INTO migrations VALUES ('later.sql', 0)")
    for name in ("foreign", "text", "empty", "cut", "newer"):
        assert "Nothing was changed" in aidex("backup", "--restore", tmp_path / f"{name}.db", status=2).error
    assert "--force" in aidex("backup", good, status=2).error
    assert "store itself" in aidex("backup", home / ".aidex/memory.db", "--force", status=2).error
    assert aidex("note").record["text"] == "Safe"


def test_a_clone_that_was_used_before_the_restore_gets_its_memory_back(aidex, project, home, tmp_path):
    commit(project, {"a.py": ""})
    aidex("note", "write", "Old machine")
    copy = aidex("backup", tmp_path).record["path"]
    shutil.rmtree(home / ".aidex")
    git(tmp_path, "clone", project.rename(tmp_path / "origin"), project)
    aidex("note", "write", "New machine")

    kept = aidex("backup", "--restore", copy).record["kept"]
    assert aidex("note").record["text"] == "Old machine"
    aidex("backup", "--restore", kept)
    assert aidex("note").record["text"] == "New machine"


def test_a_restore_does_not_repeat_a_command_that_was_to_run_once(aidex, project):
    aidex("task", "add", "Once", "--due", "0s", "--command", "echo ran >> fired")
    copy = aidex("backup").record["path"]
    aidex("task", "run")
    assert "task update ID --due" in aidex("backup", "--restore", copy).warnings[0]
    assert aidex("task", "run").records == []
    assert (project / "fired").read_text() == "ran\n"
    assert "restored" in aidex("task").record["failure"]
