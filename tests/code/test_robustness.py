"""Kills, damage, company and parsers that misbehave."""

import os
import pty
import random
import signal
import tempfile
import time
from contextlib import suppress

import pytest

from aidex_cli.code import workers
from aidex_cli.code.index import open_index
from aidex_cli.core import config
from aidex_cli.core.project import Project
from tests.caps import capped
from tests.driver import children, eventually, is_running, write

FILES = 900


def module(number, prefix="f"):
    return "".join(f"def {prefix}{number}_{each}(x):\n    return shared(x)\n" for each in range(10))


@pytest.fixture
def many(project):
    write(project, {f"p{number % 30}/m{number}.py": module(number) for number in range(FILES)})


def assert_whole(aidex):
    assert len(aidex("query", "shared").records) == aidex("status").record["symbols"] == 10 * FILES


def test_a_kill_at_any_moment_leaves_a_usable_index(aidex, many):
    whole = aidex("index").record["seconds"]
    chance = random.Random(1)
    for _ in range(5):
        with aidex.start("index", "--rebuild") as indexer:
            time.sleep(chance.uniform(0.1, 1.2) * whole)
            left = children(indexer.pid)
            indexer.kill()
        assert_whole(aidex)
        eventually(lambda left=left: not any(map(is_running, left)))


def test_several_at_once_all_get_the_whole_answer(aidex, many):
    indexers = [aidex.start("index", *["--rebuild"] * (number == 1)) for number in range(3)]
    lookups = [aidex.start("query", "shared") for _ in range(3)]
    for lookup in lookups:
        output, errors = lookup.communicate()
        assert (output.count(b"\n"), errors) == (10 * FILES, b"")
    for indexer in indexers:
        assert (indexer.communicate()[1], indexer.returncode) == (b"", 0)
    assert_whole(aidex)


@pytest.mark.parametrize("damage", ["emptied", "truncated", "overwritten", "holed"])
def test_a_damaged_index_is_rebuilt(aidex, project, many, damage):
    aidex("index")
    store = project / ".aidex/code.db"
    data = store.read_bytes()
    half = len(data) // 8192 * 4096
    store.write_bytes(
        {
            "emptied": b"",
            "truncated": data[:half],
            "overwritten": b"not a database" * 500,
            "holed": data[: half // 2] + b"\xff" * half + data[half // 2 + half :],
        }[damage]
    )
    assert_whole(aidex)


def test_a_slow_file_alone_is_skipped_and_named(aidex, project):
    write(
        project,
        {"a.py": module(1), "slow.py": "def f(x):\n    return g(x, [1, 2])\n" * 230_000, "z.py": module(2)},
    )
    config.put("index.timeout", 1.5)
    done = aidex("index")
    assert done.record.items() >= {"files": 2, "skipped": 1}.items()
    assert done.warnings == ["Skipped slow.py: parser timed out."]
    assert aidex("status", "--skipped").record == {"path": "slow.py", "reason": "parser timed out"}


def test_a_crash_of_the_parser_costs_one_file(project, monkeypatch):
    write(project, {"a.py": module(1), "b.py": "x = g(1)\n" * 500_000, "c.py": module(3)})
    answer, answered = workers._Worker.answer, []

    def crash_on_the_second(worker):
        answered.append(worker)
        if len(answered) == 2:
            worker.process.send_signal(signal.SIGSEGV)
        return answer(worker)

    monkeypatch.setattr(workers._Worker, "answer", crash_on_the_second)
    results = workers.extract_all(str(project), [(name, "python") for name in ("a.py", "b.py", "c.py")], 300)
    assert {path: each.skipped for path, each in results} == {
        "a.py": None,
        "b.py": "parser crashed",
        "c.py": None,
    }


def test_files_past_a_limit_are_named_and_stop_nothing_under_a_cap(aidex, project):
    write(
        project,
        {
            "deep.py": "def deep():\n    return " + "[\n" * 5000 + "]\n" * 5000,
            "chain.py": "x = (a\n" + ".b()\n" * 100_000 + ")\n",
            "classes.java": "class A {\n" * 3000 + "}\n" * 3000,
            "line.js": "var a = 1; " * 100_000,
            "long.js": "function long() {}" + "\n" * 5000 + "/*a*/ " * 100_000,
            "labels.cpp": "class Labels {\n" + "public: int a();\n" * 20_000 + "};\n",
            "huge.py": "",
        },
    )
    os.truncate(project / "huge.py", 1 << 36)

    capped(aidex, "index", status=0)
    assert aidex("sig", "--kind", "function,class").column("name") == ["deep", "Labels", "long"]
    assert {each["path"]: each["reason"] for each in aidex("status", "--skipped").records} == {
        "chain.py": "syntax nested over 10,000 deep",
        "classes.java": "definitions nested over 200 deep",
        "line.js": "minified",
        "huge.py": "larger than 8 MiB",
    }


def test_an_index_that_cannot_be_deleted_is_rebuilt_in_place(aidex, project, mcp, monkeypatch):
    write(project, {"a.py": module(1)})
    before, unlink = mcp("sig"), os.unlink

    def as_on_windows(path):
        if "code.db" in path:
            raise PermissionError(path)
        unlink(path)

    with monkeypatch.context() as patched:
        patched.setattr(os, "unlink", as_on_windows)
        assert open_index(Project(str(project))).update(rebuild=True).added == ["a.py"]
    assert mcp("sig", no_refresh=True) == aidex("sig").records == before


def test_lookups_work_when_memory_cannot_be_written(aidex, project, tmp_path):
    write(project, {"a.py": module(1)})
    write(tmp_path, {"file": ""})
    assert len(aidex("sig", env={"AIDEX_HOME": str(tmp_path / "file/home")}).records) == 10


def test_an_index_is_kept_wherever_it_can_be_written(project, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    write(project, {"a.py": module(1)})
    refused = [str(project)]
    # No permission stops root, as which tests may run.
    monkeypatch.setattr(os, "access", lambda path, _: not any(path.startswith(each) for each in refused))
    checkout = Project.around(str(project), str(project))
    assert open_index(checkout).path.startswith(os.environ["AIDEX_HOME"])
    refused.append(os.environ["AIDEX_HOME"])
    index = open_index(checkout)
    assert os.path.dirname(index.path).startswith(str(tmp_path / "aidex-"))
    assert index.rows("SELECT count(*) FROM symbols") == [(10,)]
    assert not (project / ".aidex").exists()


def test_progress_shows_only_on_a_terminal(aidex, many):
    assert aidex("index").stderr == ""
    ours, theirs = pty.openpty()
    with aidex.start("index", "--rebuild", stderr=theirs) as indexer:
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    assert indexer.returncode == 0
    assert b"Indexing" in shown
