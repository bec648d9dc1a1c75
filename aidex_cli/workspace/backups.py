"""Copies of all memory, and putting one back."""

import os
import shutil
import tempfile
from contextlib import closing

import apsw

from aidex_cli.core import memory, sqlite
from aidex_cli.core.errors import BadInput, NotFound, StoreError
from aidex_cli.core.records import Record
from aidex_cli.core.report import warn
from aidex_cli.workspace import backlog, task_store, tasks
from aidex_cli.workspace.task_store import SCHEDULED


def save(target: str | None, force: bool) -> Record:
    db = memory.existing_memory()
    if db is None:
        raise NotFound(f"There is no memory in {memory.home()} to copy. Check AIDEX_HOME.")
    if target is None or os.path.isdir(target):
        target = memory.backup_path("memory", target)
    target = os.path.realpath(target)
    if target.startswith(os.path.realpath(memory.store_path())):
        raise BadInput(f"{target} is the store itself, or could be taken for part of it. Name another file.")
    if os.path.exists(target) and not (force and os.path.isfile(target)):
        raise BadInput(f"{target} exists. Name a new file or a folder, or replace a file with --force.")
    if not os.path.isdir(os.path.dirname(target)):
        raise BadInput(f"The folder {os.path.dirname(target)} does not exist. Create it first.")
    memory.copy(db, target)
    return {"path": target, "bytes": os.path.getsize(target)}


def restore(source: str) -> Record:
    """Make `source` the memory, and keep what it replaces."""
    if not os.path.isfile(source):
        raise NotFound(f"{source} is not a file. Name a copy that `aidex backup` wrote.")
    with tempfile.TemporaryDirectory(dir=memory.private_folder()) as folder:
        staged = os.path.join(folder, "memory.db")
        with closing(open_copy(source, staged)) as db:
            try:
                sound = damage(db) is None
                pending = memory.pending_migrations(db, source)
            except StoreError:
                sound = False
            if not sound:
                raise BadInput(
                    f"{source} is damaged, is not aidex memory or is from a newer aidex. Nothing was changed."
                )
            # Servers that have the store open would not notice that it had become an older one.
            for name in pending:
                memory.migrate(db, name)
            held = _hold_overdue_commands(db)
            db.pragma("journal_mode", "wal")
            db.wal_checkpoint(mode=apsw.SQLITE_CHECKPOINT_TRUNCATE)
            jobs = task_store.count(db, SCHEDULED)
        with sqlite.locked(memory.store_path() + ".lock"):
            kept = _replace(staged)
    if held:
        warn(
            f"The commands of task(s) {', '.join(map(str, held))} may have run since the copy was made, "
            "and will not run again. To run one, use `aidex task update ID --due 0s`."
        )
    if jobs:
        warn(f"{jobs} restored task(s) have a shell command that `aidex task run` will run when it is due.")
    return {"restored": source, "kept": kept}


def _hold_overdue_commands(db: apsw.Connection) -> list[int]:
    """A command that was to run once must not run a second time because the record of it was rolled back."""
    with sqlite.transaction(db):
        held = [task for task in backlog.due_commands(db) if not task.interval]
        for task in held:
            tasks.change(db, task, {"due": None, "failure": "not run: it was overdue in a restored copy"})
    return [task.id for task in held]


def open_copy(source: str, target: str) -> apsw.Connection:
    """Open a copy of a database and of its log. SQLite itself would leave files beside the original."""
    for suffix in ("", "-wal"):
        if os.path.isfile(source + suffix):
            shutil.copyfile(source + suffix, target + suffix)
            os.chmod(target + suffix, 0o600)
    return sqlite.connect(target)


def damage(db: apsw.Connection) -> str | None:
    """The first fault that SQLite finds in a store."""
    try:
        verdict: str = db.execute("PRAGMA integrity_check(1)").get
    except (apsw.CorruptError, apsw.NotADBError, apsw.SQLError) as error:
        return str(error)
    return None if verdict == "ok" else " ".join(verdict.split())


def _replace(staged: str) -> str | None:
    path = memory.store_path()
    if os.path.exists(path):
        with closing(sqlite.connect(path)) as live:
            if os.path.getsize(path) and damage(live) is None:
                kept = memory.backup_path("replaced")
                _overwrite(live, staged, kept)
                return kept
    return memory.move_in(staged)


def _overwrite(live: apsw.Connection, staged: str, kept: str) -> None:
    """Write through SQLite, so that every process with the store open sees the change as one commit."""
    with (
        closing(sqlite.connect(staged)) as source,
        closing(sqlite.connect(live.filename)) as reader,
        live.backup("main", source, "main") as transfer,
    ):
        transfer.step(0)  # Takes the write lock, so no write can fall between the kept copy and the change.
        memory.copy(reader, kept)
        transfer.step()
