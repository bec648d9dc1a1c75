"""Finding passages of memory by their words and by their meaning."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

import apsw

from aidex_cli.core.memory import existing_memory
from aidex_cli.core.project import Project
from aidex_cli.search import passages, words
from aidex_cli.search.bm25 import WordIndex
from aidex_cli.search.passages import SHELF_MASK, Key

Mode = Literal["hybrid", "semantic", "exact"]
Names = Sequence[str] | None

_TITLE_AND_TEXT = (2.0, 1.0)
# Scoring this many rows takes about 2 ms.
_EFFORT = 1500
_EXPIRED = "SELECT id FROM passages WHERE until <= unixepoch('subsec')"


class Hit(NamedTuple):
    source: str
    key: Key
    owner: str
    title: str
    text: str
    score: float


def find(
    query: str,
    sources: Names,
    owners: Names = None,
    *,
    project: Project | None = None,
    mode: Mode = "hybrid",
    limit: int = 20,
) -> list[Hit]:
    """The best passages, with scores from 0 to 1."""
    return [
        hit._replace(score=hit.score / (hit.score + 5))
        for hit in by_words(query, sources, owners, limit=limit)
    ]


def by_words(
    query: str, sources: Names, owners: Names = None, *, limit: int = 20, effort: int = _EFFORT
) -> list[Hit]:
    """The best passages by BM25, scoring about `effort` of them at most."""
    db = existing_memory()
    if db is None or not (shelves := passages.shelves(db, sources, owners)):
        return []
    condition = f"rowid & {SHELF_MASK} IN ({','.join(map(str, shelves))}) AND +rowid NOT IN ({_EXPIRED})"
    index = WordIndex(db, "passage_words", _TITLE_AND_TEXT, condition)
    return _hits(db, shelves, index.best(words.terms(query), limit, max(effort, limit)))


def _hits(
    db: apsw.Connection, shelves: Mapping[int, tuple[str, str]], scores: Mapping[int, float]
) -> list[Hit]:
    hits = []
    for id, score in scores.items():
        if row := db.execute("SELECT key, title, text FROM passages WHERE id = ?", (id,)).get:
            source, owner = shelves[id & SHELF_MASK]
            hits.append(Hit(source, row[0], owner, row[1], row[2], score))
    return hits
