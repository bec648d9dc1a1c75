import os
import sys

import pytest

from tests.driver import commit, eventually, git, write


def indexed(aidex, name, cwd=None):
    return eventually(lambda: aidex("query", name, "--no-refresh", status=None, cwd=cwd).records)


def script(path, text):
    write(path.parent, {path.name: text})
    path.chmod(0o755)


def snapshot(folder):
    return {
        path: (path.is_symlink(), path.is_file() and path.read_bytes(), path.lstat().st_mode)
        for path in folder.parent.glob(f"{folder.name}*/**/*")
    }


@pytest.fixture(autouse=True)
def first_commit(aidex, project):
    commit(project, {"a.py": "def first(): pass\n"})
    aidex("index")


def test_each_hook_reindexes(aidex, project):
    assert set(aidex("hook", "status").column("state")) == {"missing"}
    git(project, "checkout", "--quiet", "-b", "side")
    commit(project, {"b.py": "def from_side(): pass\n"})
    git(project, "checkout", "--quiet", "-b", "other", "main")
    commit(project, {"c.py": "def from_other(): pass\n"})
    git(project, "checkout", "--quiet", "-b", "third", "main")
    commit(project, {"e.py": "def from_third(): pass\n"})
    git(project, "checkout", "--quiet", "main")
    assert aidex("hook", "install").column("state") == ["installed"] * 4
    git(project, "checkout", "--quiet", "side")
    indexed(aidex, "from_side")
    git(project, "rebase", "--quiet", "third")
    indexed(aidex, "from_third")
    git(project, "merge", "--quiet", "--no-edit", "other")
    indexed(aidex, "from_other")
    commit(project, {"d.py": "def committed(): pass\n"})
    indexed(aidex, "committed")
    assert git(project, "status", "--porcelain") == ""


@pytest.mark.parametrize("kind", ["shell", "python", "link", "disabled"])
@pytest.mark.parametrize("folder", [".git/hooks", "tools/hooks"])
def test_an_existing_hook_keeps_working_and_is_restored(aidex, project, tmp_path, kind, folder):
    hooks, log = project / folder, tmp_path / "log"
    git(project, "config", "core.hooksPath", folder)
    shell = f'#!/bin/sh -e\nbasename "$0" >>{log}\nexit 0\n'
    python = f"#!{sys.executable}\nimport sys\nprint(sys.argv[0].split('/')[-1], file=open('{log}', 'a'))\n"
    script(hooks / ("manager" if kind == "link" else "post-commit"), python if kind == "python" else shell)
    if kind == "link":
        (hooks / "post-commit").symlink_to("manager")
    if kind == "disabled":
        (hooks / "post-commit").chmod(0o644)
    before = snapshot(hooks)
    aidex("hook", "install")
    aidex("hook", "install")
    commit(project, {"b.py": "def second(): pass\n"})
    indexed(aidex, "second")
    assert (log.read_text() if log.exists() else "") == ("" if kind == "disabled" else "post-commit\n")
    assert set(aidex("hook", "uninstall").column("state")) == {"missing"}
    assert snapshot(hooks) == before


def test_a_worktree_indexes_itself(aidex, project, tmp_path):
    git(project, "worktree", "add", "--quiet", tmp_path / "tree")
    aidex("index", cwd=tmp_path / "tree")
    aidex("hook", "install", cwd=tmp_path / "tree")
    commit(tmp_path / "tree", {"b.py": "def second(): pass\n"})
    indexed(aidex, "second", cwd=tmp_path / "tree")
    aidex("query", "second", status=1)


def test_git_neither_waits_nor_fails(aidex, project, tmp_path):
    aidex("hook", "install")
    launcher, gate = project / ".git/aidex-reindex", tmp_path / "gate"
    os.mkfifo(gate)
    script(launcher, f"#!/bin/sh\nread line <{gate}\nexit 3\n")
    git(project, "checkout", "--quiet", "-b", "while-blocked")
    gate.write_text("go\n")
    script(launcher, "#!/bin/sh\nexec nice /gone/python -m aidex_cli index\n")
    git(project, "checkout", "--quiet", "main")
    assert set(aidex("hook", "status").column("state")) == {"broken"}


def test_outside_git(aidex, tmp_path):
    write(tmp_path, {"plain/setup.py": ""})
    assert "not a git repository" in aidex("hook", "install", cwd=tmp_path / "plain", status=2).error
