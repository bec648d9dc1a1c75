"""`memory.db`: everything that a user cannot recreate. It is migrated, never replaced."""

import os
import time

import apsw

from aidex_cli.core import sqlite
from aidex_cli.core.errors import StoreError

# Each is a file beside the code that owns its tables. Append only: a released one never changes.
MIGRATIONS = (
    "core/projects.sql",
    "search/passages.sql",
    "graph/schema.sql",
)  # fmt: skip


def home() -> str:
    """The folder that holds this user's memory. It may not exist yet."""
    return os.path.abspath(os.path.expanduser(os.environ.get("AIDEX_HOME") or "~/.aidex"))


def private_folder(*names: str) -> str:
    """The home folder, or a folder in it, created for its owner alone."""
    folder = home()
    for name in ("", *names):
        folder = os.path.join(folder, name)
        os.makedirs(folder, mode=0o700, exist_ok=True)
    return os.path.normpath(folder)


def store_path() -> str:
    return os.path.join(home(), "memory.db")


def memory() -> apsw.Connection:
    """This thread's connection, to a store that is created or migrated as needed."""
    return sqlite.kept_open(store_path(), _open)


def existing_memory() -> apsw.Connection | None:
    """The same for readers that should leave no trace: None while nothing has been stored."""
    return memory() if os.path.exists(store_path()) else None


def copy(db: apsw.Connection, target: str) -> None:
    """Write a consistent copy, readable by its owner alone, while others go on writing."""
    partial = _private_file(target + ".partial")
    try:
        db.execute("VACUUM INTO ?", (partial,))
    except BaseException:
        os.unlink(partial)
        raise
    os.replace(partial, target)


def pending_migrations(db: apsw.Connection, path: str) -> list[str]:
    """What `db` still lacks. Refuses a file that is damaged or was written by a newer aidex."""
    try:
        applied = {name for (name,) in db.execute("SELECT name FROM migrations")}
    except (apsw.SQLError, apsw.CorruptError, apsw.NotADBError) as error:
        raise StoreError(
            f"{path} is damaged or is not aidex memory ({error}), and was left as it is. "
            "Restore a copy with `aidex backup --restore FILE`."
        ) from None
    if not applied.issubset(MIGRATIONS):
        raise StoreError(f"{path} was written by a newer aidex, and was left as it is. Upgrade aidex.")
    return [name for name in MIGRATIONS if name not in applied]


def _open(path: str) -> apsw.Connection:
    if not os.path.exists(path):
        _create(path)
    db = _connect(path)
    if pending_migrations(db, path):
        with sqlite.locked(path + ".lock"):
            for name in pending_migrations(db, path):
                label = f"{time.strftime('%Y%m%d-%H%M%S')}-before-{name.removesuffix('.sql')}"
                copy(db, os.path.join(private_folder("backups"), label.replace("/", "-") + ".db"))
                _apply(db, name)
    # In WAL mode a lesser setting survives a crash, but can lose the last writes to a power cut.
    db.pragma("synchronous", "full")
    return db


def _connect(path: str) -> apsw.Connection:
    db = sqlite.connect(path)
    folder = os.path.dirname(path)
    if not os.access(folder, os.W_OK) and not os.path.exists(path + "-wal"):
        # A reader in a sandbox cannot create the log. With none there, the main file is complete.
        from pathlib import Path

        flags = apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI
        return apsw.Connection(Path(path).as_uri() + "?immutable=1", flags=flags)
    return db


def _create(path: str) -> None:
    """Build the store aside and move it in, so that an empty file at `path` always means damage."""
    private_folder()
    with sqlite.locked(path + ".lock"):
        if os.path.exists(path):
            return
        fresh = _private_file(path + ".new")
        db = sqlite.connect(fresh, create=True)
        with sqlite.transaction(db):
            db.execute("CREATE TABLE migrations (name TEXT PRIMARY KEY, applied_at REAL NOT NULL)")
            for name in MIGRATIONS:
                _apply(db, name)
        db.close()
        os.replace(fresh, path)


def _apply(db: apsw.Connection, name: str) -> None:
    with sqlite.transaction(db):
        db.execute(sqlite.script(name)).fetchall()
        db.execute("INSERT INTO migrations VALUES (?, ?)", (name, time.time()))


def _private_file(path: str) -> str:
    os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600))
    return path
