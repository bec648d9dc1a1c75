"""The passages that recall quotes: people's own words, from transcripts and notes."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

import apsw

from aidex_cli.core.durations import iso
from aidex_cli.core.errors import Unavailable
from aidex_cli.core.memory import memory
from aidex_cli.core.project import Project
from aidex_cli.core.records import Record
from aidex_cli.graph.ingest import cutting, quotes
from aidex_cli.graph.namespaces import Reading
from aidex_cli.search import embeddings, passage_vectors, passages, retrieval

if TYPE_CHECKING:
    from aidex_cli.graph.ingest.ranking import Ranked

# Bytes of JSON that a passage's text may take with its neighbours, so that five leave room for facts.
_SHOWN = 760
# What is left of the score of a passage from another project, and of each further one from one source.
_ELSEWHERE, _SAME_SOURCE = 0.65, 0.5
# A passage under this share of the best one's score is noise.
_WEAK = 0.15
_NEAREST = 1000


def recalled(
    query: str, reading: Reading, project: Project, mode: retrieval.Mode, limit: int
) -> list[Record]:
    """The best passages, from as many different sources as are worth it, and none of an excluded one."""
    db = memory()
    shelves = passages.shelves(db, quotes.KINDS, reading.names)
    if not shelves:
        return []
    from aidex_cli.graph.ingest.ranking import Evidence

    evidence = Evidence(db, shelves, _hidden(db))
    if mode != "semantic":
        evidence.add_words(query)
    if mode != "exact":
        try:
            evidence.add_meaning(_cosines(db, project, shelves, query, required=mode == "semantic"))
        except Unavailable as error:
            if mode == "semantic":
                raise
            retrieval.words_only(error)
    return list(islice(_records(db, reading, evidence.ranked(), limit), limit))


def _hidden(db: apsw.Connection) -> list[int]:
    """Excluded sources, and the transcripts of their subagents."""
    rows = db.execute(
        "SELECT id FROM excluded_sources UNION SELECT s.id FROM excluded_sources e "
        "CROSS JOIN sources s ON s.name > e.name || '/' AND s.name < e.name || '0'"
    )
    return [id for (id,) in rows]


def _cosines(
    db: apsw.Connection, project: Project, shelves: dict[int, tuple[str, str]], query: str, required: bool
) -> dict[int, float]:
    embedder = embeddings.for_memory(project)
    if embedder is None:
        if required:
            raise Unavailable(retrieval.OFF)
        return {}
    allowed = passage_vectors.embeddable(embedder, shelves)
    with suppress(apsw.ReadOnlyError):
        passage_vectors.catch_up(db, embedder, allowed, embeddings.CATCH_UP_SECONDS)
    return passage_vectors.nearest(db, embedder, embedder.query(query), allowed, _NEAREST)


def _records(db: apsw.Connection, reading: Reading, ranked: "list[Ranked]", limit: int) -> Iterator[Record]:
    by_source: defaultdict[int, list[Ranked]] = defaultdict(list)
    for each in ranked:
        taken = by_source[each.source]
        # A neighbour is shown with the passage, and would only say the same again.
        if len(taken) < limit and all(abs(each.position - other.position) > 1 for other in taken):
            taken.append(each)
    rows = db.execute(
        "SELECT s.id, name, namespace, title FROM json_each(?) CROSS JOIN sources s ON s.id = value",
        (json.dumps([*by_source]),),
    )
    origins = {row[0]: row[1:] for row in rows}
    chosen = [
        each._replace(score=each.score * (_SAME_SOURCE if order else 1) * (_ELSEWHERE if elsewhere else 1))
        for source, taken in by_source.items()
        for elsewhere in [reading.rank(origins[source][1]) > 1]
        for order, each in enumerate(taken)
    ]
    chosen.sort(key=lambda each: -each.score)
    seen = set()
    for score, source, position in chosen:
        if score < _WEAK * chosen[0].score:
            return
        around = quotes.load(db, source, position - 1, position + 1)
        at = min(position, 1)
        # A forked conversation repeats the one that it came from.
        if at >= len(around) or around[at].text in seen:
            continue
        seen.add(around[at].text)
        name, namespace, title = origins[source]
        yield {
            "type": "passage",
            "source": name,
            "line": around[at].line,
            "title": (around[at].title if around[at].line else title)[:60],
            "time": iso(around[at].said_at),
            "text": _widened([each.text for each in around], at),
            "namespace": namespace,
            "score": round(score, 3),
        }


def _widened(texts: list[str], at: int) -> str:
    """A passage with as much as fits of what came after it, and before."""
    before, text, after = "".join(texts[:at]), texts[at], "".join(texts[at + 1 :])
    room = max(0, _SHOWN - _size(cutting.spoken(text)))
    after = _fitted(after, room - min(_size(before), room // 3))
    before = _fitted(before, room - _size(after), from_end=True)
    return cutting.spoken("\n".join(filter(None, (before, text, after))))


def _fitted(text: str, room: int, *, from_end: bool = False) -> str:
    size = _size(cutting.spoken(text))
    if size <= room:
        return text
    length = len(text) * room // size
    if length < 30:
        return ""
    if not from_end:
        return text[:length].rsplit(" ", 1)[0].rstrip("\x1e\x1f\n") + "…"
    kept = text[-length:].split(" ", 1)[-1]
    speaker = [mark for mark in text[: -len(kept) or None] if mark in cutting.MARKS.values()][-1:]
    return f"{''.join(speaker)}…{kept}"


def _size(text: str) -> int:
    return len(json.dumps(text, ensure_ascii=False).encode())
