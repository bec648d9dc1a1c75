"""Every lookup answers for the files as they are now, with a watcher or without."""

import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from aidex_cli.code.index import open_index
from aidex_cli.code.outline import outline
from aidex_cli.code.query import Query
from aidex_cli.code.terms import Term
from aidex_cli.code.watching import repeats
from aidex_cli.code.watching.handshake import synchronised
from aidex_cli.core.project import Project
from tests.driver import commit, eventually, git, json_lines, write


def function(name):
    return f"def {name}():\n    return shared\n"


def names(aidex, *words):
    return aidex("sig", *words, status=None).column("name")


@contextmanager
def watching(aidex):
    with aidex.start("watch") as watcher:
        try:
            eventually(lambda: synchronised(str(aidex.cwd / ".aidex")))
            yield watcher
        finally:
            watcher.kill()


@pytest.fixture(params=["swept", "watched"])
def either_way(request, aidex):
    if request.param == "swept":
        yield
    else:
        with watching(aidex) as watcher:
            yield
            assert watcher.poll() is None


def test_a_reverted_edit_is_gone(aidex, project, either_way):
    commit(project, {"a.py": function("old")})
    write(project, {"a.py": function("new")})
    assert names(aidex) == ["new"]
    git(project, "checkout", "a.py")
    assert names(aidex) == ["old"]


def test_a_rewrite_at_the_same_size_and_time_is_seen(aidex, project, either_way):
    write(project, {"a.py": function("one")})
    before = (project / "a.py").stat()
    assert names(aidex) == names(aidex) == ["one"]
    write(project, {"a.py": function("two")})
    os.utime(project / "a.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert names(aidex) == ["two"]


def test_branches_and_ignore_rules_are_followed(aidex, project, either_way):
    commit(project, {"a.py": function("on_main")})
    git(project, "switch", "--create", "other")
    git(project, "rm", "a.py")
    commit(project, {"new/deep/b.py": function("on_other")})
    assert names(aidex) == ["on_other"]
    git(project, "switch", "main")
    write(project, {"c.py": function("loose")})
    assert names(aidex) == ["on_main", "loose"]
    write(project, {".git/info/exclude": "c.py\n"})
    assert names(aidex) == ["on_main"]


def test_an_excluded_folder_is_followed_once_it_is_included(aidex, project, either_way):
    write(project, {"gen/a.py": function("first")})
    aidex("index", "--exclude", "gen/")
    assert names(aidex) == []
    aidex("index", "--include", "gen/")
    write(project, {"gen/a.py": function("second")})
    assert names(aidex) == ["second"]


def answers(root):
    index = open_index(Project(str(root)))
    listed = index.rows("SELECT path, skipped FROM files ORDER BY path")
    return listed, list(outline(index, [], (), None)), list(Query(index, Term("shared", "exact", False)))


def mutate(root, chance):
    folders = ["", "a/", "a/b/", "c/", "c/d/e/"]
    folder, other = chance.choice(folders), chance.choice(folders)
    path, target = (root / f"{each}{chance.choice('xyz')}.py" for each in (folder, other))
    match chance.randrange(10):
        case 0 | 1 | 2 | 3:
            write(
                root,
                {path: "".join(function(f"f{chance.randrange(99)}") for _ in range(chance.randrange(4)))},
            )
        case 4:
            path.unlink(missing_ok=True)
        case 5 if path.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            path.replace(target)
        case 6 if folder:
            shutil.rmtree(root / folder, ignore_errors=True)
        case 7 if folder and (root / folder).exists() and not (root / other).exists():
            if not other.startswith(folder):
                (root / other).parent.mkdir(parents=True, exist_ok=True)
                (root / folder).rename(root / other)
        case 8:
            rules = chance.sample(["x.py", "b/", "/y.py", "!x.py", "d/", "e"], chance.randrange(3))
            write(root, {folder + chance.choice([".gitignore", ".aidexignore"]): "\n".join(rules)})
        case 9:
            git(root, "add", "--all", *chance.choice([[], ["--force", "--", ".", ":!.aidex"]]))


@pytest.mark.parametrize("seed", range(4))
def test_any_sequence_of_edits_answers_like_a_fresh_build(project, tmp_path, seed, either_way):
    compare_with_fresh_builds(project, tmp_path, seed)


@pytest.mark.parametrize("seed", range(4, 8))
def test_so_it_does_in_a_server_that_follows_events(project, tmp_path, seed, monkeypatch):
    monkeypatch.setattr(repeats, "_FEWEST_PATHS", 0)
    monkeypatch.setattr(repeats, "_followed", {})
    compare_with_fresh_builds(project, tmp_path, seed)
    assert list(repeats._followed) == [str(project)]
    repeats._drop(str(project))


def test_a_server_sees_what_no_folder_reports(aidex, project, tmp_path):
    root = tmp_path / "above" / "shop"
    write(root, {"a.py": function("first"), **{f"empty/{number}.py": "" for number in range(300)}})
    with aidex.mcp() as mcp:

        def defined():
            return [record["name"] for record in mcp("sig", project=str(root))]

        assert [defined() for _ in range(5)] == [["first"]] * 5
        write(root, {"new.py": function("saved")})
        (root / "new.py").replace(root / "a.py")
        assert defined() == defined() == ["saved"]
        os.link(root / "a.py", tmp_path / "link.py")
        assert defined() == defined() == ["saved"]
        write(tmp_path, {"link.py": function("linked")})
        assert defined() == ["linked"]
        (tmp_path / "above").rename(tmp_path / "aside")
        shutil.copytree(tmp_path / "aside" / "shop", root)
        assert [defined() for _ in range(3)] == [["linked"]] * 3
        write(root, {"a.py": function("copied")})
        assert defined() == ["copied"]
        write(tmp_path, {"rules": "a.py\n"})
        (root / ".aidexignore").symlink_to(tmp_path / "rules")
        assert [defined() for _ in range(3)] == [[]] * 3
        (tmp_path / "rules").rename(tmp_path / "rules~")
        write(tmp_path, {"rules": "b.py\n"})
        assert defined() == ["copied"]


def compare_with_fresh_builds(project, tmp_path, seed):
    chance = random.Random(seed)
    for step in range(40):
        for _ in range(chance.randint(1, 4)):
            mutate(project, chance)
        kept = answers(project)
        copy = shutil.copytree(project, tmp_path / f"copy{step}", ignore=shutil.ignore_patterns(".aidex"))
        assert kept == answers(copy), step


def test_no_refresh_answers_from_the_index_as_it_is(aidex, project):
    write(project, {"a.py": function("old")})
    assert names(aidex, "--no-refresh") == ["old"]
    write(project, {"a.py": function("new")})
    assert names(aidex, "--no-refresh") == ["old"]


def test_index_reports_what_changed(aidex, project):
    write(project, {name: function("f") for name in ("a.py", "b.py", "c.py")})
    assert aidex("index").record.items() >= {"files": 3, "added": 3, "symbols": 3, "skipped": 0}.items()
    write(project, {"a.py": function("g"), "b.py": function("f"), "d.py": function("h")})
    (project / "c.py").unlink()
    assert aidex("index").record.items() >= {"files": 3, "added": 1, "changed": 1, "removed": 1}.items()


def test_index_with_files_touches_only_those(aidex, project):
    write(project, {name: function("old") for name in ("a.py", "b.py", "c.py")})
    aidex("index")
    write(
        project,
        {"a.py": function("a"), "b.py": function("b"), "new/d.py": function("d"), "e.py": function("e")},
    )
    (project / "c.py").unlink()
    done = aidex("index", "a.py", "c.py", "new/d.py").record
    assert (done["added"], done["changed"], done["removed"]) == (1, 1, 1)
    assert names(aidex, "--no-refresh") == ["a", "old", "d"]
    assert names(aidex) == ["a", "b", "e", "d"]
    assert "does not exist" in aidex("index", "nowhere.py", status=2).error


def test_watch_prints_a_record_for_each_change(aidex, project):
    write(project, {"a.py": function("a"), "b.py": function("b")})
    with watching(aidex) as watcher:

        def next_change():
            [record] = json_lines(watcher.stdout.readline().decode())
            return record["path"], record["change"]

        write(project, {"a.py": function("edited")})
        assert next_change() == ("a.py", "changed")
        (project / "b.py").rename(project / "c.py")
        assert [next_change(), next_change()] == [("b.py", "removed"), ("c.py", "added")]
        assert names(aidex, "--no-refresh") == ["edited", "b"]


def test_a_watched_lookup_checks_no_files(aidex, project, monkeypatch):
    write(project, {"a.py": function("a")})
    with watching(aidex):
        monkeypatch.setattr("aidex_cli.code.index.current_stamps", None)
        monkeypatch.setattr("aidex_cli.code.watching.handshake._PATIENCE_SECONDS", 60)
        write(project, {"new/b.py": function("b")})
        assert [record["name"] for record in answers(project)[1]] == ["a", "b"]


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGSTOP])
def test_lookups_fall_back_when_the_watcher_is_dead_or_stopped(aidex, project, blow):
    with watching(aidex) as watcher:
        watcher.send_signal(blow)
        write(project, {"a.py": function("a")})
        assert names(aidex) == ["a"]


def test_a_watcher_outlives_git_clean_and_a_lookup_that_gave_up(aidex, project, monkeypatch):
    commit(project, {"a.py": function("a")})
    with watching(aidex):
        monkeypatch.chdir(project / ".aidex")
        with socket.socket(socket.AF_UNIX) as impatient:
            impatient.connect("watch.sock")
        monkeypatch.chdir(project)
        for step in range(10):  # Some of these come while it is writing.
            write(project, {"a.py": function(f"b{step}")})
            time.sleep(0.045 + step / 500)
            shutil.rmtree(project / ".aidex", ignore_errors=True)
            eventually(lambda: synchronised(str(project / ".aidex")))
            assert answers(project)[1][0]["name"] == f"b{step}"


def test_a_watcher_ends_with_its_project(aidex, project, tmp_path):
    with watching(aidex) as watcher:
        project.rename(tmp_path / "moved")
        assert watcher.wait() == 2
        assert b"moved or deleted" in watcher.stderr.read()


def test_a_file_that_came_and_went_starts_no_parser(project, monkeypatch):
    write(project, {"a.py": function("one"), "data/tool.db": ""})
    eventually(lambda: open_index(Project(str(project))).is_current())
    write(project, {"data/tool.db-wal": ""})
    (project / "data/tool.db-wal").unlink()
    monkeypatch.delattr("aidex_cli.code.workers.prepare")
    monkeypatch.delattr("aidex_cli.code.survey.Survey._reachable")
    eventually(lambda: open_index(Project(str(project))).is_current())


@pytest.mark.parametrize("forks", [True, False])
def test_a_sweep_on_several_cores_gives_the_same_stamps(tmp_path, forks):
    write(tmp_path, {f"{number}.py": "x" * number for number in range(50)})
    paths = [f"{number}.py".encode() for number in range(53)]
    program = f"""
import os
from aidex_cli.code import stamps
stamps._PATHS_PER_PROCESS, stamps.cores, fork, forked = 10, lambda: 3, os.fork, []
def counted():
    forked.append(1)
    return fork() if {forks} else os.stat("no process is left")
os.fork = counted
assert stamps.sweep(".", {paths}) == stamps.stamps(".", {paths}) and len(forked) == 2
"""
    assert subprocess.run([sys.executable, "-c", program], cwd=tmp_path).returncode == 0
