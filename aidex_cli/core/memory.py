"""`memory.db`: everything that a user cannot recreate. It is migrated, never replaced."""

import os
import time

import apsw

from aidex_cli.core import drafts, sqlite
from aidex_cli.core.errors import StoreError

# Each is a file beside the code that owns its tables. Append only: a released one never changes.
MIGRATIONS = (
    "core/projects.sql",
    "search/passages.sql",
    "graph/schema.sql",
    "workspace/workspace.sql",
    "code/projects/registry.sql",
    "graph/ingest/schema.sql",
    "workspace/schedules.sql",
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
    with drafts.replacing(target, drafts.PRIVATE) as draft:
        db.execute("VACUUM INTO ?", (draft,))


def backup_path(label: str, folder: str | None = None) -> str:
    """An unused, dated name for a copy: in `folder`, or with the other backups."""
    stem = os.path.join(folder or private_folder("backups"), f"{time.strftime('%Y%m%d-%H%M%S')}-{label}")
    path, number = f"{stem}.db", 1
    while os.path.lexists(path):
        number += 1
        path = f"{stem}-{number}.db"
    return path


def move_in(fresh: str) -> str | None:
    """Make `fresh` the store, holding its lock. Whatever was there goes to the backups, under the name given.

    That includes a log whose store has gone, which SQLite would otherwise replay into the new one.
    """
    path, kept = store_path(), None
    for suffix in ("", "-wal", "-shm"):
        if os.path.exists(path + suffix):
            kept = kept or backup_path("replaced")
            os.replace(path + suffix, kept + suffix)
    os.replace(fresh, path)
    return kept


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


def migrate(db: apsw.Connection, name: str) -> None:
    with sqlite.transaction(db):
        db.execute(sqlite.script(name)).fetchall()
        db.execute("INSERT INTO migrations VALUES (?, ?)", (name, time.time()))


def _open(path: str) -> apsw.Connection:
    if not os.path.exists(path):
        _create(path)
    db = connect(path)
    if pending_migrations(db, path):
        with sqlite.locked(path + ".lock"):
            for name in pending_migrations(db, path):
                copy(db, backup_path("before-" + name.removesuffix(".sql").replace("/", "-")))
                migrate(db, name)
    # In WAL mode a lesser setting survives a crash, but can lose the last writes to a power cut.
    db.pragma("synchronous", "full")
    return db


def connect(path: str) -> apsw.Connection:
    """The store as it is, unchecked and unmigrated."""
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
        fresh = path + ".new"
        drafts.write(fresh, b"", drafts.PRIVATE)
        db = sqlite.connect(fresh, create=True)
        with sqlite.transaction(db):
            db.execute("CREATE TABLE migrations (name TEXT PRIMARY KEY, applied_at REAL NOT NULL)")
            for name in MIGRATIONS:
                migrate(db, name)
        # Closing would do this too, but would say nothing if the disk were full.
        db.wal_checkpoint(mode=apsw.SQLITE_CHECKPOINT_TRUNCATE)
        db.close()
        move_in(fresh)
