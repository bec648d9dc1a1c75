"""Finding passages of memory by their words and by their meaning."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

import apsw

from aidex_cli.core.errors import Unavailable
from aidex_cli.core.memory import existing_memory
from aidex_cli.core.project import Project
from aidex_cli.core.report import warn
from aidex_cli.search import embeddings, passage_vectors, passages, words
from aidex_cli.search.bm25 import WordIndex
from aidex_cli.search.passages import EXPIRED, SHELF_MASK, Key

Mode = Literal["hybrid", "semantic", "exact"]
Names = Sequence[str] | None

OFF = f"Embeddings are off. {embeddings.TURN_ON}"
# A text that shares no word with the query is no hit below this cosine, where unrelated texts lie.
RELATED = 0.2

_TITLE_AND_TEXT = (2.0, 1.0)
# Scoring this many rows takes about 2 ms.
_EFFORT = 1500
# Each side of a hybrid search offers at least this many, so that a hit both like can rise.
_DEPTH = 50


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
    effort: int = _EFFORT,
    without: str | None = None,
) -> list[Hit]:
    """The best passages, with scores from 0 to 1. A search by words alone scores about `effort` at most.

    `without` is SQL that selects the ids of passages to leave out before ranking.
    """
    shelves = _Shelves.of(sources, owners, without)
    if mode == "semantic":
        if not (embedder := embeddings.for_memory(project)):
            raise Unavailable(OFF)
        nearest = shelves.hits(shelves.nearest(embedder, query, limit), limit) if shelves else []
        return [hit for hit in nearest if hit.score >= RELATED]
    if not shelves:
        return []
    try:
        if mode == "hybrid" and (embedder := embeddings.for_memory(project)) and shelves.embeddable(embedder):
            return shelves.hits(_fused(shelves, embedder, query, max(limit, _DEPTH)), limit)
    except Unavailable as error:
        words_only(error)
    return shelves.hits(_shares(shelves, query, limit, effort), limit)


def by_words(
    query: str, sources: Names, owners: Names = None, *, limit: int = 20, effort: int = _EFFORT
) -> list[Hit]:
    """The best passages by BM25, scoring about `effort` of them at most."""
    shelves = _Shelves.of(sources, owners)
    return shelves.hits(shelves.bm25(words.terms(query), limit, effort), limit) if shelves else []


def catch_up(sources: Names = None, owners: Names = None, *, project: Project | None = None) -> int:
    """Embed every pending passage, if embeddings are on. Returns how many there were."""
    shelves = _Shelves.of(sources, owners)
    if not shelves or not (embedder := embeddings.for_memory(project)):
        return 0
    return passage_vectors.catch_up(shelves.db, embedder, shelves.embeddable(embedder))


def words_only(cause: Exception | str) -> None:
    warn(f"Searched by words only. {cause}")


class _Shelves(NamedTuple):
    """The part of memory that a search may see."""

    db: apsw.Connection
    labels: Mapping[int, tuple[str, str]]
    # SQL that selects the passages on them that it may not.
    hidden: str

    @classmethod
    def of(cls, sources: Names, owners: Names, without: str | None = None) -> "_Shelves | None":
        db, hidden = existing_memory(), f"{EXPIRED} UNION ALL {without}" if without else EXPIRED
        return cls(db, labels, hidden) if db and (labels := passages.shelves(db, sources, owners)) else None

    def bm25(self, terms: Sequence[str], limit: int, effort: int = _EFFORT) -> dict[int, float]:
        condition = (
            f"rowid & {SHELF_MASK} IN ({','.join(map(str, self.labels))}) AND +rowid NOT IN ({self.hidden})"
        )
        return WordIndex(self.db, "passage_words", _TITLE_AND_TEXT, condition).best(
            terms, limit, max(effort, limit)
        )

    def embeddable(self, embedder: embeddings.Embedder) -> list[int]:
        return passage_vectors.embeddable(embedder, self.labels)

    def nearest(self, embedder: embeddings.Embedder, query: str, limit: int) -> dict[int, float]:
        if not (allowed := self.embeddable(embedder)):
            return {}
        vector = embedder.query(query)
        # In a sandbox memory is read-only, and what is already embedded still answers.
        with suppress(apsw.ReadOnlyError):
            passage_vectors.catch_up(self.db, embedder, allowed, embeddings.CATCH_UP_SECONDS)
        return passage_vectors.nearest(self.db, embedder, vector, allowed, limit, self.hidden)

    def hits(self, scores: Mapping[int, float], limit: int) -> list[Hit]:
        found = []
        for id, score in sorted(scores.items(), key=lambda item: -item[1])[:limit]:
            if row := self.db.execute("SELECT key, title, text FROM passages WHERE id = ?", (id,)).get:
                source, owner = self.labels[id & SHELF_MASK]
                found.append(Hit(source, row[0], owner, row[1], row[2], score))
        return found


def _shares(shelves: _Shelves, query: str, limit: int, effort: int = _EFFORT) -> dict[int, float]:
    """BM25 has no scale of its own, so the best hit scores the share of the query's words that it has."""
    terms = words.terms(query)
    scores = shelves.bm25(terms, limit, effort)
    for best in shelves.hits(scores, 1):
        scale = words.coverage(terms, f"{best.title}\n{best.text}") / best.score
        return {id: score * scale for id, score in scores.items()}
    return {}


def _fused(shelves: _Shelves, embedder: embeddings.Embedder, query: str, depth: int) -> dict[int, float]:
    """The mean of the two scores. A passage that is not yet embedded is judged by its words."""
    shares = _shares(shelves, query, depth)
    cosines = {
        id: cosine for id, cosine in shelves.nearest(embedder, query, depth).items() if cosine >= RELATED
    }
    cosines |= passage_vectors.cosines(shelves.db, embedder, embedder.query(query), shares)
    return shares | {id: (shares.get(id, 0) + max(cosine, 0)) / 2 for id, cosine in cosines.items()}
