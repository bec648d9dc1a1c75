"""The searchable text of memory. Its owners write it here, inside their own transactions."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import apsw

from aidex_cli.search.words import spaced

Key = int | str

SHELF_BITS = 20
SHELF_MASK = (1 << SHELF_BITS) - 1

EXPIRED = "SELECT id FROM passages WHERE until <= unixepoch('subsec')"
_BY_KEYS = "source = ? AND key IN (SELECT value FROM json_each(?))"


class Passage(NamedTuple):
    key: Key
    text: str
    title: str = ""
    # When it stops being found.
    until: float | None = None


def put(db: apsw.Connection, source: str, owner: str, passages: Iterable[Passage]) -> None:
    """Add passages, or replace those that have the same source and key."""
    fresh = {passage.key: passage for passage in passages}
    if not fresh:
        return
    shelf = _shelf(db, source, owner)
    stored = db.execute(
        f"SELECT id, key, text, title, until FROM passages WHERE {_BY_KEYS}", (source, json.dumps([*fresh]))
    )
    outdated = []
    for id, key, *content in stored:
        if id & SHELF_MASK == shelf and (key, *content) == fresh[key]:
            del fresh[key]
        else:
            outdated.append((id,))
    _delete(db, sorted(outdated))
    last = db.execute("SELECT seq FROM sqlite_sequence WHERE name = 'passages'").get or 0
    numbered = [
        (number << SHELF_BITS | shelf, passage)
        for number, passage in enumerate(fresh.values(), (last >> SHELF_BITS) + 1)
    ]
    db.executemany(
        "INSERT INTO passages (id, source, key, text, title, until) VALUES (?, ?, ?, ?, ?, ?)",
        ((id, source, *passage) for id, passage in numbered),
    )
    db.executemany(
        "INSERT INTO passage_words (rowid, title, text) VALUES (?, ?, ?)",
        ((id, spaced(passage.title), spaced(passage.text)) for id, passage in numbered),
    )


def get(db: apsw.Connection, source: str, keys: Iterable[Key]) -> dict[Key, Passage]:
    rows = db.execute(
        f"SELECT key, text, title, until FROM passages WHERE {_BY_KEYS}", (source, json.dumps([*keys]))
    )
    return {row[0]: Passage(*row) for row in rows}


def remove(db: apsw.Connection, source: str, keys: Iterable[Key]) -> None:
    _remove_where(db, _BY_KEYS, source, json.dumps([*keys]))


def clear(db: apsw.Connection, source: str, owner: str) -> None:
    for shelf in shelves(db, [source], [owner]):
        _remove_where(db, f"id & {SHELF_MASK} = ?", shelf)


def shelves(
    db: apsw.Connection, sources: Sequence[str] | None, owners: Sequence[str] | None
) -> dict[int, tuple[str, str]]:
    """The source and owner of each shelf that passes the filter. None lets all pass."""
    return {
        id: (source, owner)
        for id, source, owner in db.execute("SELECT id, source, owner FROM shelves")
        if (sources is None or source in sources) and (owners is None or owner in owners)
    }


def _shelf(db: apsw.Connection, source: str, owner: str) -> int:
    shelf: int | None = db.execute(
        "SELECT id FROM shelves WHERE source = ? AND owner = ?", (source, owner)
    ).get
    if shelf is None:
        db.execute("INSERT INTO shelves (source, owner) VALUES (?, ?)", (source, owner))
        return db.last_insert_rowid()
    return shelf


def _remove_where(db: apsw.Connection, condition: str, *values: Key) -> None:
    _delete(db, list(db.execute(f"SELECT id FROM passages WHERE {condition} ORDER BY id", values)))


def _delete(db: apsw.Connection, ids: Sequence[Sequence[int]]) -> None:
    if ids:
        db.executemany("DELETE FROM passages WHERE id = ?", ids)
        db.executemany("DELETE FROM passage_words WHERE rowid = ?", ids)
