"""Which files are indexed."""

import os

import pytest

from tests.driver import commit, git, repository, write

CODE = "def marker():\n    pass\n"


def indexed(aidex, cwd=None):
    return set(aidex("query", "marker", cwd=cwd, status=None).column("path"))


def skipped(aidex):
    return {record["path"]: record["reason"] for record in aidex("status", "--skipped").records}


def test_ignore_rules_work_as_git_decides(aidex, project, home):
    paths = [
        *("a.py", "a.gen.py", "keep.gen.py", "sub/b.py", "sub/local.py", "sub/deep/local.py", "local.py"),
        *("out/c.py", "info.py", "top.py", "sub/top.py", "mine/d.py", ".hidden/e.py"),
    ]
    write(project, dict.fromkeys(paths, CODE))
    write(project, {".gitignore": "*.gen.py\n!keep.gen.py\nout/\n", "sub/.gitignore": "/local.py\n"})
    write(project, {".git/info/exclude": "info.py\n"})
    write(home, {"rules": "/top.py\nmine/\n"})
    repository(project / "out/clone", {"f.py": CODE})

    def as_git_decides():
        listed = git(project, "ls-files", "--others", "--exclude-standard").split()
        return {path for path in listed if path.endswith(".py")}

    assert indexed(aidex) == as_git_decides() >= {"keep.gen.py", "top.py", "sub/deep/local.py"}
    git(project, "config", "core.excludesFile", "~/rules")
    assert indexed(aidex) == as_git_decides()
    assert indexed(aidex) & {"top.py", "sub/top.py", "mine/d.py"} == {"sub/top.py"}


def test_tracked_source_is_indexed_wherever_it_is(aidex, project):
    paths = {"bin/a.py", "env/b.py", "build/c.py", "node_modules/own/d.py"}
    commit(project, dict.fromkeys(paths, CODE))
    write(project, {".gitignore": "build/\n", "build/made.py": CODE, "node_modules/other/e.py": CODE})
    assert indexed(aidex) == paths
    git(project, "rm", "--cached", "build/c.py")
    assert indexed(aidex) == paths - {"build/c.py"}


def test_aidexignore_and_exclusions_leave_out_tracked_files(aidex, project):
    commit(project, dict.fromkeys(["a.py", "vendor/b.py", "gen/c.py"], CODE))
    write(project, {".aidexignore": "vendor/\n"})
    assert aidex("index", "--exclude", "gen/").record["files"] == 1
    assert aidex("index", "--rebuild").record["files"] == 1
    git(project, "clean", "-xfd", "--exclude", ".aidexignore")
    assert indexed(aidex) == {"a.py"}
    assert aidex("status").record["exclude"] == ["gen/"]
    aidex("index", "--include", "gen/")
    assert indexed(aidex) == {"a.py", "gen/c.py"}


def test_a_submodule_is_indexed(aidex, project, tmp_path):
    library = repository(tmp_path / "library", {"lib.py": CODE})
    git(project, "submodule", "add", library, "third/library")
    assert indexed(aidex) == {"third/library/lib.py"}


def test_a_worktree_is_a_project_of_its_own(aidex, project):
    commit(project, {"a.py": CODE})
    git(project, "worktree", "add", ".claude/worktrees/x")
    inner = project / ".claude/worktrees/x"
    write(inner, {"b.py": CODE})
    assert indexed(aidex) == {"a.py"}
    assert indexed(aidex, inner) == {"a.py", "b.py"}


def test_a_folder_of_clones_and_a_folder_without_git(aidex, tmp_path):
    folder = tmp_path / "work"
    repository(folder / "one", {"a.py": CODE, ".gitignore": "made.py\n"})
    repository(folder / "two", {"made.py": CODE})
    write(folder, {"one/made.py": CODE, "plain/c.py": CODE, "plain/d.py": CODE, ".gitignore": "d.py\n"})
    assert indexed(aidex, folder) == {"one/a.py", "two/made.py", "plain/c.py"}


def test_unusual_names_are_printed_unquoted(aidex, project):
    commit(project, {"源码/my file.py": CODE, "[id]/{a}*.py": CODE, "-dash.py": CODE})
    assert indexed(aidex) == {"源码/my file.py", "[id]/{a}*.py", "-dash.py"}
    assert '"源码/my file.py"' in aidex("query", "marker").stdout
    assert len(aidex("sig", "-", stdin=git(project, "ls-files")).records) == 3


def test_what_cannot_be_read_is_skipped_with_its_reason(aidex, project, tmp_path):
    write(tmp_path, {"outside/secret.py": CODE})
    write(
        project,
        {
            "good.py": CODE,
            "binary.py": bytes(range(256)) * 20,
            "minified.py": "marker=1;" * 2000,
            "huge.py": CODE + "#\n" * (5 << 20),
        },
    )
    (project / os.fsdecode(b"caf\xe9.py")).write_text(CODE)
    (project / "loop").symlink_to(project)
    (project / "out").symlink_to(tmp_path / "outside")
    (project / "link.py").symlink_to(tmp_path / "outside/secret.py")
    os.mkfifo(project / "pipe.py")
    assert aidex("index").record["skipped"] == 8
    assert indexed(aidex) == {"good.py"}
    assert skipped(aidex) == {
        "binary.py": "binary",
        "caf\ufffd.py": "name is not UTF-8",
        "huge.py": "larger than 8 MiB",
        "link.py": "symbolic link",
        "loop": "symbolic link",
        "minified.py": "minified",
        "out": "symbolic link",
        "pipe.py": "not a regular file",
    }


def test_a_folder_swapped_for_a_link_is_not_followed(aidex, project, tmp_path):
    write(project, {"src/a.py": CODE})
    assert indexed(aidex) == {"src/a.py"}
    (project / "src").rename(tmp_path / "elsewhere")
    (project / "src").symlink_to(tmp_path / "elsewhere")
    assert indexed(aidex) == set()


@pytest.mark.parametrize("place", ["home", "top"])
def test_the_home_folder_and_the_top_of_the_disk_are_refused(aidex, home, place):
    folder = home if place == "home" else home.anchor
    assert "is not a project" in aidex("query", "marker", cwd=folder, status=2).error
    assert not (home / ".aidex/code.db").exists()


def test_the_index_hides_itself_and_leaves_other_stores_alone(aidex, project):
    commit(project, {"a.py": CODE})
    write(project, {".aidex/index.db": "another program's"})
    aidex("index", "--rebuild")
    assert git(project, "status", "--porcelain") == ""
    assert (project / ".aidex/index.db").read_text() == "another program's"


def test_a_shipped_index_is_not_trusted(aidex, project, tmp_path):
    write(project, {"a.py": CODE})
    aidex("index")
    write(project, {"a.py": "def other():\n    pass\n"})
    git(project, "add", "--force", ".aidex/code.db", "a.py")
    git(project, "commit", "--message", "Ship the index")
    git(tmp_path, "clone", project, "clone")
    assert aidex("sig", "--no-refresh", cwd=tmp_path / "clone").column("name") == ["other"]


def test_shipped_links_lead_no_write_outside(aidex, project, tmp_path):
    write(tmp_path, {"victim": "precious"})
    write(project, {"a.py": CODE, ".aidex/keep": ""})
    for name in ("code.db", "code.db.lock", "code.db-wal", ".gitignore", "watch.sock"):
        (project / ".aidex" / name).symlink_to(tmp_path / "victim")
    assert indexed(aidex) == {"a.py"}
    assert (tmp_path / "victim").read_text() == "precious"
