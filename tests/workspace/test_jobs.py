import os
import shutil
import signal
from pathlib import Path

import pytest

from aidex_cli.core.errors import BadInput
from aidex_cli.core.memory import memory
from aidex_cli.core.sqlite import transaction
from aidex_cli.shell.invoke import answer, find_action
from aidex_cli.workspace import task_store
from tests.driver import commit, eventually, json_lines, repository

PAST = ("--due", "2020-01-01")


def alive(pid):
    status = Path(f"/proc/{pid}/status")
    return status.exists() and "zombie" not in status.read_text()


def test_a_job_runs_where_it_was_added_and_may_call_aidex_from_cron(aidex, project, tmp_path):
    (project / "sub").mkdir()
    command = 'pwd; echo warning >&2; aidex task log "$AIDEX_TASK" inside >/dev/null; aidex task run'
    aidex("task", "add", "Job", *PAST, "--command", command, cwd=project / "sub", env={"PATH": os.defpath})
    aidex("task", "add", "For an agent", *PAST, "--instruction", "touch never", "--auto-go")
    aidex("task", "add", "Later", "--due", "1h", "--command", "touch never")
    ran = aidex("task", "run", cwd=tmp_path, env={"PATH": "/usr/bin:/bin"}).record
    assert (ran["exit_status"], ran["status"], ran["output"]) == (0, "done", f"{project}/sub\nwarning")
    assert {"inside", f"exit status 0\n{ran['output']}"} <= set(aidex("task", "get", 1).column("text"))
    assert aidex("task", "run").records == []
    assert aidex("task", "due").column("title") == ["For an agent"]
    assert not (project / "never").exists()


def test_a_failure_is_logged_with_the_end_of_its_output_and_is_not_retried(aidex):
    aidex("task", "add", "Job", *PAST, "--command", "seq 200000; exit 3")
    ran = aidex("task", "run").record
    assert (ran["exit_status"], ran["status"], ran["failure"]) == (3, "backlog", "exit status 3")
    assert ran["output"].endswith("199999\n200000")
    assert len(ran["output"]) <= 4000
    assert aidex("task", "run").records == []


def test_a_timeout_ends_the_job_and_its_children(aidex, project):
    command = "trap '' TERM; sleep 300 & echo $! > pid; wait"
    aidex("task", "add", "Job", *PAST, "--command", command, "--timeout", "2s")
    assert aidex("task", "run").record["failure"] == "timed out after 2s"
    assert eventually(lambda: not alive((project / "pid").read_text().strip()))


def test_ending_the_runner_ends_the_job_and_says_so(aidex, project):
    aidex("task", "add", "Job", *PAST, "--command", "echo $$ > p; mv p pid; exec sleep 300")
    runner = aidex.start("task", "run")
    eventually((project / "pid").exists)
    runner.send_signal(signal.SIGTERM)
    runner.communicate()
    assert not alive((project / "pid").read_text().strip())
    assert aidex("task", "list").record["failure"] == "interrupted"


def test_overlapping_runs_fire_a_task_once(aidex, project):
    aidex("task", "add", "Once", *PAST, "--command", "echo once >> fired")
    aidex("task", "add", "Weekly", *PAST, "--interval", "1w", "--command", "echo weekly >> fired")
    runners = [aidex.start("task", "run") for _ in range(6)]
    ran = [record["id"] for runner in runners for record in json_lines(runner.communicate()[0].decode())]
    assert sorted(ran) == [1, 2]
    assert sorted((project / "fired").read_text().split()) == ["once", "weekly"]


def test_a_job_that_outlasts_its_interval_does_not_overlap_itself(aidex, project):
    command = "touch started; until [ -e go ]; do sleep 0.05; done"
    aidex("task", "add", "Slow", *PAST, "--interval", "1s", "--command", command)
    runner = aidex.start("task", "run")
    try:
        eventually((project / "started").exists)
        eventually(lambda: aidex("task", "due", status=None).records)
        assert aidex("task", "run", "--timeout", "1s").records == []
    finally:
        (project / "go").touch()
        runner.communicate()


def test_a_job_follows_its_checkout_and_never_runs_in_a_stranger(aidex, project, tmp_path):
    commit(project, {"a": "a"})
    aidex("task", "add", "Job", *PAST, "--command", "pwd")
    moved = project.rename(tmp_path / "moved")
    assert aidex("task", "run", cwd=moved).record["output"] == str(moved)

    aidex("task", "add", "Job", *PAST, "--command", "touch ran", cwd=moved)
    shutil.rmtree(moved)
    repository(moved, {"b": "b"})
    assert "not run" in aidex("task", "run", cwd=tmp_path).record["failure"]
    assert not (moved / "ran").exists()


@pytest.mark.parametrize("surface", ["mcp", "viewer"])
def test_only_the_terminal_can_get_a_command_run(aidex, project, surface):
    def call(action, **arguments):
        return answer(find_action("task", action, surface), {"project": str(project), **arguments}).records

    job = ("--command", "touch ran")
    aidex("task", "add", "Cancelled", *PAST, *job, "--status", "cancelled")
    aidex("task", "add", "Deleted", *PAST, *job)
    aidex("task", "delete", 2)
    aidex("task", "add", "Future", "--due", "1w", "--interval", "1w", *job)
    aidex("task", "add", "Unscheduled", *job)
    aidex("task", "add", "Plain", *PAST)
    for action, arguments in (
        ("run", {}),
        ("add", {"title": "x", "due": "0s", "command": "touch ran"}),
        ("update", {"id": 5, "command": "touch ran"}),
        ("update", {"id": 1, "status": "active"}),
        ("restore", {"id": 2}),
        ("update", {"id": 3, "due": "0s"}),
        ("update", {"id": 3, "interval": "1s"}),
        ("update", {"id": 4, "due": "0s"}),
        ("update", {"id": 4, "interval": "1s"}),
    ):
        with pytest.raises(BadInput):
            call(action, **arguments)
    call("done", id=[1, 3])
    assert call("update", id=3, title="Renamed")[0]["title"] == "Renamed"
    assert call("update", id=3, status="cancelled")[0]["status"] == "cancelled"
    assert aidex("task", "run").records == []
    assert not (project / "ran").exists()


def test_old_results_are_dropped_but_not_a_rare_failure_or_an_entry(aidex):
    aidex("task", "add", "Job", *PAST, "--interval", "1m", "--command", "echo latest")
    db = memory()
    with transaction(db):
        task = task_store.load(db, 1)
        for kind, text in [("note", "mine"), ("run", "exit status 1"), *[("run", "exit status 0")] * 150]:
            task_store.log(db, task, kind, text)
    aidex("task", "run")
    assert aidex("task", "get", 1).column("text")[1:] == [
        "exit status 0\nlatest", *["exit status 0"] * 99, "exit status 1", "mine", "created",
    ]  # fmt: skip
