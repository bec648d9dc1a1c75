"""Running the shell commands of due tasks, each once however many runners overlap."""

import os
import signal
import subprocess
import sys
import sysconfig
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import apsw

from aidex_cli.core.durations import seconds
from aidex_cli.core.identity import Identity, known
from aidex_cli.core.memory import existing_memory, home, private_folder
from aidex_cli.core.project import Project
from aidex_cli.core.records import Record
from aidex_cli.core.report import warn
from aidex_cli.core.sqlite import locked, transaction
from aidex_cli.core.text import text_of
from aidex_cli.workspace import backlog, schedules, task_store, tasks
from aidex_cli.workspace.task_store import Task

# How much of the end of the output is logged.
_TAIL_BYTES = 4000
# How long a job has to end after being asked to, and its output to arrive after it has ended.
_GRACE_SECONDS = 2

# Stands as a task's failure while its command runs, and stays if the runner dies.
_UNFINISHED = "started and has not finished"


class Outcome(NamedTuple):
    verdict: str
    exit_status: int | None = None
    output: str = ""


def run_due(project: Project, timeout: str) -> Iterator[Record]:
    """`timeout` is for tasks that have none of their own."""
    reader, db = known(project), existing_memory()
    if db is None:
        return
    # A job is in a session of its own, so a signal to the runner must unwind to where the job is ended.
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), signal.default_int_handler)
    for task in backlog.due_commands(db):
        # The lock keeps a job that outlasts its interval from overlapping itself.
        with locked(os.path.join(private_folder("locks"), f"task-{task.id}"), wait=False) as ours:
            record = _run(db, task.id, timeout, reader) if ours else None
        if record:
            yield record


def _run(db: apsw.Connection, id: int, timeout: str, reader: Identity | None) -> Record | None:
    # The schedule moves on before the command starts: after a crash it has run at most once.
    with transaction(db):
        task = task_store.load(db, id, deleted=True)
        if not (task.is_due and task.command):
            return None
        task = task_store.save(db, task, {**schedules.advanced(task), "failure": _UNFINISHED})
    root = db.execute("SELECT root FROM checkouts WHERE id = ?", (task.checkout_id,)).get
    folder = root and os.path.normpath(os.path.join(root, task.folder))
    started, outcome = time.monotonic(), Outcome("interrupted")
    try:
        if folder and os.path.isdir(folder) and _still_there(root, task):
            outcome = _execute(task, folder, task.timeout or timeout)
        else:
            outcome = Outcome(f"not run: its checkout or its folder {folder or task.folder} is gone")
    except OSError as error:
        outcome = Outcome(f"not run: {error}")
    finally:
        task = _conclude(db, id, outcome)
    if outcome.exit_status != 0:
        warn(f"Task {id} failed ({outcome.verdict}). See `aidex task get {id}`.")
    return {
        **task_store.record(db, task, reader),
        "exit_status": outcome.exit_status,
        "seconds": round(time.monotonic() - started, 2),
        "output": outcome.output,
    }


def _still_there(root: str, task: Task) -> bool:
    """An unrelated clone may have taken the path, and the command was not meant for its files."""
    present = known(Project(root))
    return present is not None and present.checkout == task.checkout_id


def _conclude(db: apsw.Connection, id: int, outcome: Outcome) -> Task:
    succeeded = outcome.exit_status == 0
    with transaction(db):
        task = task_store.load(db, id, deleted=True)  # The job itself may have changed it.
        task_store.log(db, task, "run", f"{outcome.verdict}\n{outcome.output}".rstrip())
        task_store.drop_old_runs(db, task)
        changes = (
            {"failure": None, "completed_at": time.time()} if succeeded else {"failure": outcome.verdict}
        )
        task = task_store.save(db, task, changes)
        if succeeded and task.open and task.due is None:
            task = tasks.change(db, task, {"status": "done"})
    return task


def _execute(task: Task, folder: str, timeout: str) -> Outcome:
    tail: deque[int] = deque(maxlen=_TAIL_BYTES)
    process = subprocess.Popen(
        task.command or "",
        shell=True,
        cwd=folder,
        env=_environment(task),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        bufsize=0,
        start_new_session=True,
    )

    def collect() -> None:
        while process.stdout and (chunk := process.stdout.read(1 << 16)):
            tail.extend(chunk[-_TAIL_BYTES:])

    collector = threading.Thread(target=collect, daemon=True)
    collector.start()
    try:
        status = process.wait(seconds(timeout))
    except subprocess.TimeoutExpired:
        status = None
    finally:
        if process.returncode is None:
            _end(process)
    collector.join(_GRACE_SECONDS)  # Something that the job left running may keep the pipe open.
    data = bytes(tail)
    if len(data) == _TAIL_BYTES:  # The cut may have fallen inside a character.
        data = data.lstrip(bytes(range(0x80, 0xC0)))
    output = data and (text_of(data) or "(output that is not text)").replace("\0", "").rstrip()
    verdict = f"timed out after {timeout}" if status is None else f"exit status {status}"
    return Outcome(verdict, status, output or "")


def _end(process: subprocess.Popen[bytes]) -> None:
    """End the job and everything that it started."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    else:
        for request in (signal.SIGTERM, signal.SIGKILL):
            # macOS answers PermissionError for a group whose members have all ended.
            with suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
                os.killpg(process.pid, request)
                process.wait(_GRACE_SECONDS)
    process.wait()


def _environment(task: Task) -> dict[str, str]:
    """Cron's PATH is bare, so a job gets the one that it was added under, and wherever aidex is installed."""
    installed = (
        sysconfig.get_path("scripts", sysconfig.get_preferred_scheme(at)) for at in ("prefix", "user")
    )
    path = os.pathsep.join(filter(None, (task.search_path, os.environ.get("PATH", os.defpath), *installed)))
    return {**os.environ, "PATH": path, "AIDEX_HOME": home(), "AIDEX_TASK": str(task.id)}
