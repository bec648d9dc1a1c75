import shutil

import pytest

from aidex_cli.core.errors import BadInput
from aidex_cli.search import retrieval
from aidex_cli.shell.invoke import find_action
from tests.driver import commit, git


def test_a_clone_that_adopts_earlier_memory_loses_nothing_of_either(aidex, project, tmp_path):
    commit(project, {"a.py": ""})
    clone = tmp_path / "clone"
    git(tmp_path, "clone", project, clone)
    for folder, age in ((project, "old"), (clone, "new")):
        aidex("note", "write", f"{age} note", cwd=folder)
        aidex("task", "add", f"{age} task", cwd=folder)
        aidex("guide", "set", "style", f"{age} style", cwd=folder)
    shutil.rmtree(project)
    aidex.cwd = clone
    aidex("project", "adopt")
    assert aidex("task").column("title") == ["new task", "old task"]
    assert (aidex("note").record["text"], aidex("note", "history").record["text"]) == ("new note", "old note")
    assert aidex("guide", "list").record["value"] == "new style"
    assert aidex("guide", "get", "style", "--history").record["value"] == "old style"
    hits = retrieval.by_words("old new", ["task", "note"])
    assert (len(hits), len({hit.owner for hit in hits})) == (4, 1)


def test_a_copy_of_the_clone_follows_it_into_the_adopted_memory(aidex, project, tmp_path):
    commit(project, {"a.py": ""})
    aidex("task", "add", "old task")
    clone, copy = tmp_path / "clone", tmp_path / "copy"
    git(tmp_path, "clone", project, clone)
    aidex("task", "add", "new task", cwd=clone)
    shutil.copytree(clone, copy)
    aidex("note", "write", "the copy's", cwd=copy)
    aidex("project", "adopt", cwd=clone)
    assert aidex("task", cwd=copy).column("title") == ["new task", "old task"]
    assert aidex("note", cwd=copy).record["text"] == "the copy's"


def test_a_new_clone_is_told_to_adopt_and_takes_the_main_checkouts_place(aidex, project, tmp_path):
    commit(project, {"a.py": ""})
    clone, side = tmp_path / "clone", tmp_path / "side"
    git(tmp_path, "clone", project, clone)
    git(project, "worktree", "add", side)
    for folder, text in ((project, "main"), (side, "side")):
        aidex("note", "write", text, cwd=folder)
    shutil.rmtree(side)
    shutil.rmtree(project)
    aidex.cwd = clone
    [advice] = aidex("session").warnings
    aidex(*advice.split("`")[1].split()[1:])
    assert aidex("note").record["text"] == "main"
    assert aidex("session").warnings == []


@pytest.mark.parametrize("surface", ["mcp", "viewer"])
def test_only_the_terminal_adopts_since_commands_come_along(surface):
    with pytest.raises(BadInput):
        find_action("project", "adopt", surface)
