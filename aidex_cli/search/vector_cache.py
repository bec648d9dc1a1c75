"""`vectors.db`: vectors by model and content, so that no text is embedded twice. It can be deleted."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

import apsw

from aidex_cli.core import sqlite
from aidex_cli.core.memory import home

# About 250 MB with the default model. The oldest go first.
_KEPT = 500_000


def lookup(digests: Sequence[bytes]) -> dict[bytes, bytes]:
    with _dispensable():
        marks = ",".join("?" * len(digests))
        return dict(
            _cache().execute(f"SELECT digest, vector FROM vectors WHERE digest IN ({marks})", digests)
        )
    return {}


def store(vectors: Mapping[bytes, bytes]) -> None:
    with _dispensable():
        db = _cache()
        with sqlite.transaction(db):
            db.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", vectors.items())
            db.execute("DELETE FROM vectors WHERE rowid <= (SELECT max(rowid) FROM vectors) - ?", (_KEPT,))


@contextmanager
def _dispensable() -> Iterator[None]:
    """Embedding goes on without a cache that is damaged or read-only."""
    with suppress(apsw.Error, OSError):
        try:
            yield
        except (apsw.CorruptError, apsw.NotADBError):
            sqlite.forget(_path())  # Windows deletes no file that is open.
            os.unlink(_path())


def _path() -> str:
    return os.path.join(home(), "vectors.db")


def _cache() -> apsw.Connection:
    return sqlite.kept_open(_path(), _open)


def _open(path: str) -> apsw.Connection:
    with sqlite.locked(path + ".lock"):
        db = sqlite.connect(path, create=True)
        db.execute("CREATE TABLE IF NOT EXISTS vectors (digest BLOB NOT NULL UNIQUE, vector BLOB NOT NULL)")
    db.pragma("synchronous", "normal")
    return db
