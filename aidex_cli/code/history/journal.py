"""`history.db`: the versions of files that git may never see. It outlives a rebuild of `code.db`."""

import json
import os
import time
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import apsw

from aidex_cli.code import store
from aidex_cli.code.extracted import Extracted
from aidex_cli.core import sqlite

_SCHEMA = "code/history/journal.sql"
_OUTLINE = f"SELECT symbol, kind, signature FROM files JOIN symbols ON {store.IN_FILE} WHERE path = ?"

# Superseded versions are kept for this long, and at most this many. Before that, git answers.
_KEPT_SECONDS = 90 * 86400
_KEPT_VERSIONS = 10_000


def existing(index_path: str) -> apsw.Connection | None:
    return store.existing(_beside(index_path), _SCHEMA)


def _beside(index_path: str) -> str:
    return os.path.join(os.path.dirname(index_path), "history.db")


def changed_at(root: str, path: str) -> float:
    """When a file was last written, or for one that has gone, its folder."""
    full = os.path.join(root, path)
    while not os.path.lexists(full):
        full = os.path.dirname(full)
    return os.lstat(full).st_mtime


class Journal:
    """The writer, for one refresh. The caller holds the index's lock."""

    def __init__(self, index_path: str, root: str) -> None:
        self._path = _beside(index_path)
        self._root = root
        found = existing(index_path)
        self.is_new = found is None
        self._db = found or store.create(self._path, _SCHEMA)
        self._last_run: float | None = store.meta(self._db, "last_run")
        self._started = time.time()

    def record(self, code: apsw.Connection, files: Iterable[tuple[str, Extracted]]) -> None:
        """Note the new state of files, while `code` still holds their former symbols."""
        with self._writing():
            for path, extracted in files:
                current = self._db.execute(
                    "SELECT rowid, digest FROM versions WHERE path = ? AND until IS NULL", (path,)
                ).get
                if current is None or current[1] != extracted.digest:
                    born = self._time_of(path) if self._last_run else 0
                    self._supersede(code, path, born)
                    self._db.execute(
                        "INSERT INTO versions (path, born, digest, lines) VALUES (?, ?, ?, ?)",
                        (path, born, extracted.digest, extracted.checksums or None),
                    )

    def finish(
        self, code: apsw.Connection, gone: Collection[str], everything: Collection[str] | None
    ) -> None:
        """Note the files that have gone. After a listing of `everything`, so has whatever is not in it."""
        with self._writing():
            if everything is not None:
                known = self._db.execute("SELECT path FROM versions WHERE until IS NULL").fetchall()
                gone = [str(path) for (path,) in known if path not in everything]
            for path in gone:
                if os.path.lexists(os.path.join(self._root, path)):  # Only excluded: no change to tell of.
                    self._db.execute("DELETE FROM versions WHERE path = ? AND until IS NULL", (path,))
                else:
                    self._supersede(code, path, max(changed_at(self._root, path), self._last_run or 0))
            if self._last_run is None:
                store.set_meta(self._db, start=self._started)
            store.set_meta(self._db, last_run=self._started)
            self._prune()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """A damaged journal is given up, and the next refresh starts another."""
        try:
            with sqlite.transaction(self._db):
                yield
        except store.DAMAGE:
            with suppress(OSError):  # Windows deletes no open file.
                os.unlink(self._path)

    def _time_of(self, path: str) -> float:
        """A rename, or a copy that keeps times, leaves an old mtime. Then the ctime tells."""
        try:
            found = os.lstat(os.path.join(self._root, path))
        except OSError:
            return self._started
        believable = (self._last_run or 0) <= found.st_mtime <= time.time()
        return found.st_mtime if believable else found.st_ctime

    def _supersede(self, code: apsw.Connection, path: str, until: float) -> None:
        for row, digest in self._db.execute(
            "SELECT rowid, digest FROM versions WHERE path = ? AND until IS NULL", (path,)
        ).fetchall():
            outline = None
            if code.execute("SELECT 1 FROM files WHERE path = ? AND digest = ?", (path, digest)).get:
                outline = zlib.compress(json.dumps(code.execute(_OUTLINE, (path,)).fetchall()).encode(), 1)
            self._db.execute(
                "UPDATE versions SET until = max(born, ?), outline = ? WHERE rowid = ?", (until, outline, row)
            )

    def _prune(self) -> None:
        surplus: Any = self._db.execute(
            "SELECT until FROM versions WHERE until NOT NULL ORDER BY until DESC LIMIT 1 OFFSET ?",
            (_KEPT_VERSIONS,),
        ).get
        horizon = max(surplus or 0, self._started - _KEPT_SECONDS)
        self._db.execute("DELETE FROM versions WHERE until <= ?", (horizon,))
        if self._db.changes():
            self._db.execute("UPDATE meta SET value = max(value, ?) WHERE key = 'start'", (horizon,))
