import os
import shutil
import time
from datetime import datetime

import pytest

from tests.driver import Aidex, commit, git, write

OLD = "def pay(card):\n    log(1)\n    log(2)\n\ndef gone():\n    log(3)\n    return None\n"


def now():
    """A time that is clear of the file system's clock tick on both sides."""
    time.sleep(0.03)
    moment = datetime.now().astimezone().isoformat()
    time.sleep(0.03)
    return moment


@pytest.fixture
def commit_at(project, monkeypatch):
    def dated(days_ago, files):
        with monkeypatch.context() as patch:
            for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
                patch.setenv(name, f"@{int(time.time() - days_ago * 86400)} +0000")
            commit(project, files)

    return dated


@pytest.fixture(params=["git", "plain"])
def old(request, aidex, project, commit_at):
    """An indexed project whose text is all older than the time returned."""
    files = {"a.py": OLD, "b.py": "log(4)\n", "setup.py": "", "notes.md": "one\n"}
    if request.param == "git":
        commit_at(30, files)
    else:
        shutil.rmtree(project / ".git")
        write(project, files)
    aidex("index")
    return now()


def texts(aidex, *options):
    return aidex("query", "log", *options, status=None).column("text")


def changed(aidex, since, type):
    found = aidex("changes", "--since", since, "--type", type, status=None)
    assert found.status < 2, found.stderr
    return [
        (each["change"], each.get("symbol") or each.get("text") or each["path"]) for each in found.records
    ]


def test_only_changed_text_is_new(aidex, project, old):
    assert texts(aidex, "--modified-since", "1d") == []
    write(project, {"a.py": "# Moved down.\n" + OLD.replace("log(2)", "log(20)")})
    os.utime(project / "b.py")
    assert texts(aidex, "--modified-since", old) == ["log(20)"]
    assert texts(aidex, "--modified-before", old) == ["log(1)", "log(3)", "log(4)"]
    later = now()
    os.utime(project / "a.py")
    aidex("index", "--rebuild")
    assert texts(aidex, "--modified-since", later) == []
    write(project, {"b.py": "log(4)\nlog(5)\n"})
    aidex("index", "--rebuild")
    assert texts(aidex, "--modified-since", later) == ["log(5)"]
    assert texts(aidex, "--modified-since", old, "--modified-before", later) == ["log(20)"]
    assert aidex("files", "--modified-since", later).column("path") == ["b.py"]
    assert "b.py" not in aidex("files", "--modified-before", later).column("path")


def test_moved_lines_are_not_new(aidex, project, old):
    (project / "b.py").rename(project / "c.py")
    moved = "def pay(card):\n    log(2)\n    if card:\n        log(1)\n"
    write(project, {"a.py": moved, "d.py": "def gone():\n    log(3)\n    return None\nlog(9)\n"})
    assert texts(aidex, "--modified-since", old) == ["log(9)"]


def test_a_second_copy_of_a_line_is_the_new_one(aidex, project, old):
    write(project, {"a.py": "log(2)\nx = 1\n" + OLD})
    assert aidex("query", "log", "--modified-since", old).column("line") == [1]


def test_a_revert_is_no_change(aidex, project, old):
    write(project, {"b.py": "log(40)\n"})
    aidex("index")
    write(project, {"b.py": "log(4)\n"})
    assert texts(aidex, "--modified-since", old) == []
    assert changed(aidex, old, "file") == []


@pytest.mark.parametrize("shallow", [False, True])
def test_a_fresh_clone_has_the_times_of_its_commits(project, commit_at, tmp_path, shallow):
    commit_at(30, {"a.py": OLD})
    commit_at(5, {"a.py": OLD.replace("log(2)", "log(20)")})
    git(tmp_path, "clone", "--quiet", *["--depth=1"] * shallow, project.as_uri(), "clone")
    aidex = Aidex(tmp_path / "clone")
    assert texts(aidex, "--modified-since", "1d") == []
    assert changed(aidex, "1d", "file") == []
    assert texts(aidex, "--modified-since", "1w") == ([] if shallow else ["log(20)"])
    assert len(texts(aidex, "--modified-before", "1w")) == (3 if shallow else 2)


def test_a_checkout_or_a_late_commit_brings_no_new_lines(aidex, project, commit_at):
    commit_at(30, {"a.py": OLD})
    git(project, "checkout", "--quiet", "-b", "side")
    commit_at(20, {"b.py": "log(4)\n"})
    git(project, "checkout", "--quiet", "main")
    write(project, {"c.py": "log(5)\n"})
    aidex("index")
    since = now()
    git(project, "checkout", "--quiet", "side")
    commit(project)
    assert texts(aidex, "--modified-since", since) == []
    assert texts(aidex, "--modified-since", "1d") == ["log(5)"]
    assert changed(aidex, since, "file") == [("added", "b.py")]


def edit(project):
    new = "def pay(card, amount):\n    log(1)\n    # Why.\n    log(2)\n\n"
    new += "class Receipt:\n    # TODO: print\n    pass\n"
    write(project, {"a.py": new, "notes.md": "two\n", "n.py": "def fresh(): pass\n"})
    (project / "b.py").rename(project / "c.py")
    (project / "setup.py").unlink()


def check_edit(aidex, since):
    assert changed(aidex, since, "file") == [
        *(("changed", "a.py"), ("renamed", "c.py"), ("added", "n.py")),
        *(("changed", "notes.md"), ("removed", "setup.py")),
    ]
    assert changed(aidex, since, "symbol") == [
        *(("changed", "pay"), ("added", "Receipt"), ("removed", "gone"), ("added", "fresh")),
    ]
    assert changed(aidex, since, "comment") == [("added", "# TODO: print"), ("added", "# Why.")]
    altered = aidex("changes", "--since", since, "--type", "symbol").records[0]
    assert (altered["was"], altered["signature"]) == ("def pay(card)", "def pay(card, amount)")


def test_changes_from_the_journal(aidex, project, old):
    edit(project)
    check_edit(aidex, old)
    aidex("task", "add", "Ship it")
    assert aidex("changes", "--since", old).records[-1]["title"] == "Ship it"
    assert "a.py:1:changed def pay" in aidex("changes", "--since", old, "--format", "text").stdout


def test_changes_from_git(aidex, project, commit_at):
    commit_at(30, {"a.py": OLD, "b.py": "log(4)\n", "setup.py": "", "notes.md": "one\n"})
    edit(project)
    check_edit(aidex, "1d")
    commit(project)
    check_edit(aidex, "HEAD~1")
    assert changed(aidex, "HEAD", "file") == []


def test_a_damaged_journal_is_replaced(aidex, project, old):
    (project / ".aidex/history.db").write_bytes(b"nonsense" * 999)
    assert texts(aidex, "--modified-since", old) == []
    aidex("index")
    since = now()
    write(project, {"b.py": "log(40)\n"})
    assert texts(aidex, "--modified-since", since) == ["log(40)"]


def test_bad_times(aidex, project):
    commit(project, {"a.py": OLD})
    assert "not a time" in aidex("query", "log", "--modified-since", "soon", status=2).error
    assert "Swap" in aidex("files", "--modified-since", "1h", "--modified-before", "1d", status=2).error
    assert "git revision" in aidex("changes", "--since=--output=x", status=2).error
