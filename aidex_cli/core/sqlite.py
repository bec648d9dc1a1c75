"""SQLite as every store uses it: WAL mode, writers that queue, and a connection per thread."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import apsw

# A writer waits this long for its turn. Transactions are short, so only a stopped process gets near it.
_PATIENCE_SECONDS = 600
_RETRY_SECONDS = 0.002

# A long-lived process keeps this many stores open per thread; each holds three file descriptors.
_KEPT_OPEN = 32

_PACKAGE = os.path.dirname(os.path.dirname(__file__))
_thread = threading.local()


def _wait_for_turn(tries: int) -> bool:
    # Sleeping in Python, unlike in SQLite's own handler, lets Ctrl-C through.
    time.sleep(_RETRY_SECONDS)
    return tries < _PATIENCE_SECONDS / _RETRY_SECONDS


def connect(path: str, *, create: bool = False, page_bytes: int = 4096) -> apsw.Connection:
    """Open a store. Creating one sets WAL mode, which does not queue: hold `locked` for that."""
    flags = apsw.SQLITE_OPEN_READWRITE | (apsw.SQLITE_OPEN_CREATE if create else 0)
    db = apsw.Connection(path, flags=flags)
    db.set_busy_handler(_wait_for_turn)
    db.config(apsw.SQLITE_DBCONFIG_ENABLE_FKEY, 1)
    if create:
        db.pragma("page_size", page_bytes)
        db.pragma("journal_mode", "wal")
    return db


def kept_open(path: str, open_store: Callable[[str], apsw.Connection]) -> apsw.Connection:
    """This thread's connection to `path`, opened anew if the file has been replaced or deleted."""
    kept: dict[str, tuple[int, apsw.Connection]] = _thread.__dict__
    inode, db = kept.pop(path, (0, None))
    if db is None or inode != _inode(path):
        db = open_store(path)
        inode = _inode(path)
    kept[path] = inode, db
    if len(kept) > _KEPT_OPEN:
        del kept[next(iter(kept))]
    return db


def forget(path: str) -> None:
    """Make this thread's next `kept_open` open `path` again."""
    _thread.__dict__.pop(path, None)


def close_all() -> bool:
    """Close every store, which folds its log back in. False, doing nothing, while other threads run."""
    if threading.active_count() > 1:
        return False
    for db in apsw.connections():
        db.close(force=True)
    return True


def _inode(path: str) -> int:
    try:
        return os.stat(path).st_ino
    except OSError:
        return -1


@contextmanager
def transaction(db: apsw.Connection) -> Iterator[None]:
    """All or nothing, after waiting for other writers. Inside another transaction it is a savepoint.

    Never hold one across standard input, a child process, the network, a model or a `yield`.
    """
    if db.in_transaction:
        with db:
            yield
        return
    db.execute("BEGIN IMMEDIATE")
    try:
        yield
        db.execute("COMMIT")
    finally:
        if db.in_transaction:
            db.execute("ROLLBACK")


@contextmanager
def snapshot(db: apsw.Connection) -> Iterator[None]:
    """Reads that all see the store as it was at the first of them, whoever is writing."""
    with db:
        yield


@contextmanager
def locked(path: str, *, wait: bool = True) -> Iterator[bool]:
    """Exclude other threads and processes; yields False if `wait` is off and one holds the lock.

    The lock is SQLite's own on an empty file, so it is portable and dies with its holder.
    """
    db = apsw.Connection(path)
    try:
        if wait:
            db.set_busy_handler(_wait_for_turn)
        try:
            db.execute("PRAGMA journal_mode = off; BEGIN EXCLUSIVE").fetchall()
        except apsw.BusyError:
            if wait:
                raise
        yield db.in_transaction
    finally:
        db.close()


def is_locked(path: str) -> bool:
    """Whether somebody holds `locked(path)`. Askers never see each other, and need no write access."""
    try:
        apsw.Connection(path, flags=apsw.SQLITE_OPEN_READONLY).pragma("schema_version")
    except (apsw.BusyError, apsw.CantOpenError) as error:
        return isinstance(error, apsw.BusyError)
    return False


def script(name: str) -> str:
    """The text of a `.sql` file, named by its path inside the package."""
    with open(os.path.join(_PACKAGE, name), encoding="utf-8") as file:
        return file.read()
