"""A source's passages, stored in order: the text in the search engine, its place and date in `quotes`."""

from collections.abc import Sequence
from typing import NamedTuple

import apsw

from aidex_cli.graph.names import listed
from aidex_cli.search import passages
from aidex_cli.search.passages import Passage

# The search engine's sources. Its consent to upload a transcript goes by that name.
KINDS = TRANSCRIPT, DOCUMENT = "transcript", "document"

_ALL = 1 << 62


class Quote(NamedTuple):
    text: str
    said_at: int
    title: str = ""
    line: int | None = None


def put(
    db: apsw.Connection, kind: str, namespace: str, source: int, quotes: Sequence[Quote], first: int = 0
) -> None:
    """Make these the source's passages from position `first` on. Unchanged ones keep their vectors."""
    keyed = [Passage(_key(source, at), each.text, each.title) for at, each in enumerate(quotes, first)]
    remove(db, source, first + len(quotes))
    passages.put(db, kind, namespace, keyed)
    db.execute(
        """
        INSERT OR REPLACE INTO quotes SELECT p.id, ?1, ?2 + j.key, value ->> 0, value ->> 1
        FROM json_each(?3) j CROSS JOIN passages p ON p.source = ?4 AND p.key = ?1 || '#' || (?2 + j.key)
        """,
        (source, first, listed((quote.said_at, quote.line) for quote in quotes), kind),
    )


def remove(db: apsw.Connection, source: int, first: int = 0) -> None:
    keys = [_key(source, at) for at in range(first, count(db, source))]
    for kind in KINDS if keys else ():
        passages.remove(db, kind, keys)
    if not first:
        db.execute("DELETE FROM distilled WHERE source = ?", (source,))


def count(db: apsw.Connection, source: int) -> int:
    return int(db.execute("SELECT max(position) + 1 FROM quotes WHERE source = ?", (source,)).get or 0)


def load(db: apsw.Connection, source: int, first: int = 0, last: int = _ALL) -> list[Quote]:
    rows = db.execute(
        "SELECT text, said_at, title, line FROM quotes q CROSS JOIN passages ON id = passage "
        "WHERE q.source = ? AND position BETWEEN ? AND ? ORDER BY position",
        (source, first, last),
    )
    return list(map(Quote._make, rows))


def joined(quotes: Sequence[Quote]) -> str:
    """A source's whole text. It is the same however that was packed into passages."""
    return "\n".join(quote.text for quote in quotes)


def _key(source: int, position: int) -> str:
    return f"{source}#{position}"
