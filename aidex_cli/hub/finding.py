"""Searching stored entries a stride of ids at a time.

Senders have their turn between strides. A full stride gets a summary of its levels, sources and latest times,
by which a search passes over it. That costs a writer far less than indexes would.
"""

import asyncio
from collections.abc import Iterator, Mapping
from typing import Any

import apsw

from aidex_cli.core import folding
from aidex_cli.hub.entries import Row, as_json

STRIDE = 20_000
_REPLY_CHARACTERS = 4 << 20
# A time before the year 2000 is a device's uptime, or comes from a clock that was never set.
_TIME = "iif(time < 946684800000, arrived, time)"

# `since`, `level`, `source`, `contains` and `order`, each of which may be missing.
Wanted = Mapping[str, Any]


def summarise(db: apsw.Connection, first: int, last: int) -> None:
    """Note the strides that these new ids have filled, and forget those that are gone."""
    for start in range((first - 1) // STRIDE * STRIDE, last - STRIDE + 1, STRIDE):
        db.execute("DELETE FROM strides WHERE start + ? < (SELECT min(id) FROM entries)", (STRIDE,))
        db.execute(
            f"INSERT INTO strides SELECT ?1, level, source, max({_TIME}) FROM entries "
            "WHERE id > ?1 AND id <= ?1 + ?2 GROUP BY level, source",
            (start, STRIDE),
        )


async def find(db: apsw.Connection, wanted: Wanted, after: int, through: int, limit: int) -> list[Row]:
    """Matches with ids in (after, through]: at most `limit`, and fewer if they are very long."""
    newest = wanted.get("order") != "oldest"
    where, values = _condition(db, wanted)
    select = f"SELECT * FROM entries WHERE {where} ORDER BY id {'DESC' * newest} LIMIT ?"
    found: list[Row] = []
    characters = 0
    for stride in sorted(_strides(db, wanted, after, through), reverse=newest):
        for row in db.execute(select, (*stride, *values, limit - len(found))):
            found.append(row)
            characters += len(row[3]) + len(row[4]) + len(row[5] or "")
            if len(found) == limit or characters > _REPLY_CHARACTERS:
                return found
        await asyncio.sleep(0)
    return found


async def count(db: apsw.Connection, wanted: Wanted, after: int, through: int) -> int:
    where, values = _condition(db, wanted)
    total = 0
    for stride in _strides(db, wanted, after, through):
        total += db.execute(f"SELECT count(*) FROM entries WHERE {where}", (*stride, *values)).get
        await asyncio.sleep(0)
    return total


def _strides(db: apsw.Connection, wanted: Wanted, after: int, through: int) -> Iterator[tuple[int, int]]:
    """The ranges of ids that may hold a match."""
    first = db.execute("SELECT min(id) FROM entries").get or through + 1
    lowest = max(after, first - 1) // STRIDE * STRIDE
    terms, values = _terms(wanted, "latest")
    without = (
        f"SELECT start FROM strides WHERE start >= ? GROUP BY start HAVING NOT max({' AND '.join(terms)})"
    )
    passed = {start for (start,) in db.execute(without, (lowest, *values))} if terms else ()
    for start in range(lowest, through, STRIDE):
        if start not in passed:
            yield max(start, after), min(start + STRIDE, through)


def _terms(wanted: Wanted, time: str) -> tuple[list[str], list[Any]]:
    """The conditions that a summary can answer too, and their values."""
    terms, values = [], []
    if wanted.get("since") is not None:
        terms.append(f"{time} >= ?")
        values.append(wanted["since"] * 1000)
    for column in ("level", "source"):
        if wanted.get(column):
            terms.append(f"{column} IN (SELECT value FROM json_each(?))")
            values.append(as_json(wanted[column]))
    return terms, values


def _condition(db: apsw.Connection, wanted: Wanted) -> tuple[str, list[Any]]:
    """SQL whose first two parameters are a stride's bounds, and the values of the others."""
    terms, values = _terms(wanted, _TIME)
    if text := wanted.get("contains"):
        term, texts = folding.holds(db, ("message", "data"), text)
        terms.append(term)
        values += texts
    return " AND ".join(["id > ? AND id <= ?", *terms]), values
