import shutil

from aidex_cli.search import retrieval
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
