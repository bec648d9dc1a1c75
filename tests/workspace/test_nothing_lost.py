"""Memory survives other writers, crashes, a full disk and whatever happens to a checkout."""

import random
import resource
import shutil
import subprocess
import sys
import time

import apsw
import pytest

from tests.driver import Result, commit, git

# The real program, without starting Python for each write. Each line printed acknowledges one.
WRITER = """
import sys
from aidex_cli.shell.main import run
name, count = sys.argv[1:]
for number in range(int(count)):
    mark = f"{name}.{number}"
    for words in (["task", "add", mark], ["note", "append", mark], ["guide", "set", mark, "text"]):
        if run(words):
            sys.exit(1)
"""


def writer(project, name, count):
    command = [sys.executable, "-P", "-c", WRITER, str(name), str(count)]
    return subprocess.Popen(command, cwd=project, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def stored(aidex, **options):
    return (
        aidex("task", "list", **options).column("title"),
        aidex("note", **options).record["text"].split(),
        aidex("guide", "list", **options).column("key"),
    )


def intact(path):
    db = apsw.Connection(str(path))
    return db.pragma("integrity_check") == "ok" and not db.pragma("foreign_key_check")


def test_eight_processes_writing_to_a_new_store_lose_nothing_and_see_no_error(aidex, project):
    writers = [writer(project, name, 15) for name in range(8)]
    assert [(each.communicate()[1], each.returncode) for each in writers] == [("", 0)] * 8
    expected = sorted(f"{name}.{number}" for name in range(8) for number in range(15))
    assert list(map(sorted, stored(aidex))) == [expected] * 3


def test_every_acknowledged_write_survives_a_kill(aidex, project, home):
    chance, acknowledged = random.Random(1), []
    for name in range(12):
        process = writer(project, name, 10_000)
        # The first rounds die while the store is being made.
        lines = [process.stdout.readline() for _ in range(3 * (name > 3))]
        time.sleep(chance.uniform(0, 0.2))
        process.kill()
        lines += process.stdout.readlines()
        assert process.communicate()[1] == ""
        acknowledged += [(count % 3, f"{name}.{count // 3}") for count in range(len(lines))]
    found = stored(aidex)
    assert [write for write in acknowledged if write[1] not in found[write[0]]] == []
    assert intact(home / ".aidex/memory.db")


def test_a_backup_made_while_others_write_is_one_moment_of_the_store(aidex, project, tmp_path):
    process = writer(project, "w", 10_000)
    try:
        for _ in range(3):
            process.stdout.readline()
        copies = [aidex("backup", tmp_path).record["path"] for _ in range(3)]
    finally:
        process.kill()
        process.communicate()
    for number, copy in enumerate(copies):
        assert intact(copy)
        elsewhere = {"AIDEX_HOME": str(tmp_path / f"home{number}")}
        aidex("backup", "--restore", copy, env=elsewhere)
        tasks, lines, guides = map(len, stored(aidex, env=elsewhere))
        assert guides + 1 >= tasks >= lines >= guides > 0


def with_room(aidex, size, *words):
    """Run aidex where no file can grow past `size`."""
    limit = resource.RLIMIT_FSIZE, (size, size)
    process = aidex.start(*words, text=True, preexec_fn=lambda: resource.setrlimit(*limit))
    output, errors = process.communicate()
    return Result(process.returncode, output, errors)


@pytest.mark.parametrize("room", [0, 40_000, 100_000])
def test_a_full_disk_gives_a_clear_error_and_an_intact_store(aidex, home, tmp_path, room):
    assert "space" in with_room(aidex, room, "note", "write", "First").error
    aidex("note", "write", "Safe")
    big = " ".join(map(str, range(18_000)))
    for words in (["note", "write", big], ["task", "add", "x", "--description", big], ["backup", tmp_path]):
        assert "space" in with_room(aidex, room, *words).error
    assert aidex("note").record["text"] == "Safe"
    aidex("note", "history", status=1)
    aidex("task", "list", status=1)
    assert intact(home / ".aidex/memory.db")
    assert not list(tmp_path.glob("*.db*"))


def test_cleaning_moving_and_a_second_worktree_keep_notes_and_tasks(aidex, project, tmp_path):
    commit(project, {"a.py": "a = 1\n"})
    aidex("index")
    aidex("note", "write", "Note")
    aidex("task", "add", "Task")

    def remembered(folder):
        return aidex("note", "--all", cwd=folder).column("text"), aidex("task", cwd=folder).column("title")

    git(project, "clean", "-xfd")
    assert not (project / ".aidex").exists()
    assert remembered(project) == (["Note"], ["Task"])
    moved = shutil.move(project, tmp_path / "moved")
    assert remembered(moved) == (["Note"], ["Task"])
    assert aidex("note", cwd=moved).record["text"] == "Note"
    git(moved, "worktree", "add", tmp_path / "second")
    assert remembered(tmp_path / "second") == (["Note"], ["Task"])
