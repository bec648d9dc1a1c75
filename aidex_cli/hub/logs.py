"""Log entries in one SQLite table: in memory and trimmed to a ring, or on disk and pruned by age and size."""

import asyncio
import os
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import apsw

from aidex_cli.core import sqlite
from aidex_cli.core.errors import StoreError, explain
from aidex_cli.core.memory import private_folder
from aidex_cli.hub import finding
from aidex_cli.hub.changes import Changes
from aidex_cli.hub.client import STORE
from aidex_cli.hub.entries import LEVELS, Row, as_json, row_of
from aidex_cli.hub.finding import Wanted

_FORMAT = 1
_KEPT_SECONDS = 7 * 86400
_PRUNE_SECONDS = 3600
# A program that logs in a loop must fill neither the disk nor the memory. Past this, the oldest entries go.
MAX_BYTES = 1 << 30
_DROPPED_AT_ONCE = 100
# Entries gather this long, or to this number, and go in as one transaction.
_GATHER_SECONDS = 0.01
_GATHER_ENTRIES = 5000
_SOURCES_LISTED = 50


class Logs:
    def __init__(self, capacity: int, persist: bool) -> None:
        self.capacity = capacity
        self.path = os.path.join(private_folder(), STORE) if persist else None
        self.changes = Changes()
        # Told of every entry, even one that is overwritten or consumed at once.
        self.listener: Callable[[Sequence[Row]], object] = lambda rows: None
        self.overwritten = 0
        self.overwritten_through = 0
        self.problem = ""
        self._pending: list[Row] = []
        self._db = _open(self.path)
        self.last_id = self._stored = 0
        self._prune_at = 0.0

    def resume(self) -> None:
        """Carry on from what is stored. For when no other hub can still be writing."""
        self.last_id = self._db.execute("SELECT last_id FROM counter").get
        self._stored = self._db.execute("SELECT count(*) FROM entries").get
        self.flush()

    def __len__(self) -> int:
        count = self._stored + len(self._pending)
        return count if self.path else min(count, self.capacity)

    @property
    def usage(self) -> str:
        return f"{min(100, int(100 * len(self) / self.capacity + 0.5))}%"

    def add(self, entries: Iterable[Any]) -> range:
        """Keep those that have a usable message, and give their ids."""
        pending, now = self._pending, time.time() * 1000
        idle, first = not pending, self.last_id + 1
        for entry in entries:
            if row := row_of(entry, self.last_id + 1, now):
                pending.append(row)
                self.last_id += 1
        if len(pending) >= _GATHER_ENTRIES:
            self.flush()
        elif idle and pending:
            asyncio.get_running_loop().call_later(_GATHER_SECONDS, self.flush)
        return range(first, self.last_id + 1)

    def flush(self) -> None:
        rows, self._pending = self._pending, []
        try:
            if rows:
                self.listener(rows)
                self._insert(rows)
                self.changes.announce()
            if self.path and time.time() > self._prune_at:
                self._prune()
        except apsw.Error as error:  # A full disk must not take the senders' hub down.
            self.problem = f"Some entries were not kept. {explain(error)}"

    def _insert(self, rows: Sequence[Row]) -> None:
        with sqlite.transaction(self._db):
            self._db.executemany("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
            self._db.execute("UPDATE counter SET last_id = ?", (self.last_id,))
            if self._stored + len(rows) >= finding.STRIDE:
                finding.summarise(self._db, rows[0][0], rows[-1][0])
        self._stored += len(rows)
        if not self.path and (excess := self._stored - self.capacity) > 0:
            self._overwrite(excess)
        while self._stored and self._bytes() > MAX_BYTES:
            self._overwrite(min(_DROPPED_AT_ONCE, self._stored))

    def _overwrite(self, count: int) -> None:
        oldest = "SELECT id FROM entries ORDER BY id LIMIT 1 OFFSET ?"
        self.overwritten_through = self._db.execute(oldest, (count - 1,)).get
        self.overwritten += self._delete("id <= ?", self.overwritten_through)

    def _bytes(self) -> int:
        pragma = self._db.pragma
        return int((pragma("page_count") - pragma("freelist_count")) * pragma("page_size"))

    def _prune(self) -> None:
        self._prune_at = time.time() + _PRUNE_SECONDS
        recent = "SELECT id FROM entries WHERE arrived >= ? ORDER BY id LIMIT 1"
        first = self._db.execute(recent, ((time.time() - _KEPT_SECONDS) * 1000,)).get
        self._delete("id < ?", first or self.last_id + 1)

    def _delete(self, where: str, *values: Any) -> int:
        self._db.execute(f"DELETE FROM entries WHERE {where}", values)
        self._stored -= self._db.changes()
        return self._db.changes()

    def remove(self, ids: Sequence[int]) -> int:
        return self._delete("id IN (SELECT value FROM json_each(?))", as_json(ids))

    def clear(self) -> int:
        self.flush()
        cleared = self._delete("true")
        self._db.execute("DELETE FROM strides")
        self._db.execute("VACUUM; PRAGMA wal_checkpoint(truncate)").fetchall()  # Give the space back.
        return cleared

    def close(self) -> None:
        self._db.close()

    async def find(self, wanted: Wanted, after: int, through: int, limit: int) -> list[Row]:
        self.flush()
        return await finding.find(self._db, wanted, after, min(through, self.last_id), limit)

    async def count(self, wanted: Wanted, after: int, through: int) -> int:
        self.flush()
        filtered = any(wanted.get(name) for name in ("since", "level", "source", "contains"))
        if not filtered and after == 0 and through == self.last_id:
            return len(self)
        return await finding.count(self._db, wanted, after, min(through, self.last_id))

    def tally(self) -> dict[str, Any]:
        """The level counts and busiest sources of the newest entries: a ring's worth."""
        self.flush()
        ring = f"(SELECT level, source FROM entries ORDER BY id DESC LIMIT {self.capacity})"
        levels = dict(self._db.execute(f"SELECT level, count(*) FROM {ring} GROUP BY 1"))
        sources = f"SELECT source FROM {ring} GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT {_SOURCES_LISTED}"
        return {
            **{level: levels.get(level, 0) for level in LEVELS},
            "sources": [source for (source,) in self._db.execute(sources)],
        }


def _open(path: str | None) -> apsw.Connection:
    if path:
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
    try:
        db = sqlite.connect(path or ":memory:", create=True)
        if not db.pragma("schema_version"):
            with sqlite.transaction(db):
                db.execute(sqlite.script("hub/logs.sql")).fetchall()
    except (apsw.CorruptError, apsw.NotADBError):
        raise StoreError(f"{path} is damaged, and was left as it is. Move it away to start afresh.") from None
    if db.pragma("user_version") != _FORMAT:
        raise StoreError(f"{path} is from a newer aidex, and was left as it is. Upgrade, or move it away.")
    db.pragma("synchronous", "normal")
    return db
