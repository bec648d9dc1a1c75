"""The passages that recall quotes: people's own words, from transcripts and notes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

import apsw

from aidex_cli.core.durations import iso
from aidex_cli.core.errors import Unavailable
from aidex_cli.core.memory import memory
from aidex_cli.core.project import Project
from aidex_cli.core.records import Record
from aidex_cli.graph.ingest import quotes
from aidex_cli.graph.ingest.widening import widened
from aidex_cli.graph.namespaces import Reading
from aidex_cli.search import embeddings, passage_vectors, passages, retrieval

if TYPE_CHECKING:
    from aidex_cli.graph.ingest.ranking import Evidence, Ranked

_TITLE = 60
# What is left of a passage's standing if another project matches as well, or its source has a better one.
_ELSEWHERE, _SAME_SOURCE = 0.25, 0.45
# Other projects' passages gain standing once their evidence is stronger by this much.
_CLEARLY_BETTER = 0.3
# A passage under this share of the best one's score is noise. A source's first needs less, by this factor.
_WEAK, _UNHEARD = 0.15, 0.5
_NEAREST, _SPARE = 1000, 4


def recalled(
    query: str, reading: Reading, project: Project, mode: retrieval.Mode, limit: int
) -> list[Record]:
    """The best passages, from as many different sources as match, and none of an excluded one."""
    db = memory()
    circles: defaultdict[bool, dict[int, tuple[str, str]]] = defaultdict(dict)
    for shelf, (kind, namespace) in passages.shelves(db, quotes.KINDS, reading.names).items():
        circles[reading.rank(namespace) > 1][shelf] = kind, namespace
    # This project's passages are ranked apart: which words are rare in them is no other project's business.
    weighed = {far: _weigh(db, project, shelves, query, mode) for far, shelves in circles.items()}
    shares = dict.fromkeys(weighed, 1.0)
    if len(weighed) == 2:
        lead = weighed[True].strength - weighed[False].strength
        shares[True] = _ELSEWHERE + max(0, lead - _CLEARLY_BETTER)
    chosen = [
        (each.score * shares[far], far, each)
        for far, evidence in weighed.items()
        for each in _spread(evidence.ranked(), limit)
    ]
    chosen.sort(key=lambda choice: -choice[0])
    floor = _WEAK * max((choice[0] for choice in chosen), default=0)
    # No source speaks twice while another has not spoken, unless that one is a mere bystander elsewhere.
    firsts = {each.source: each for _, far, each in reversed(chosen) if shares[far] > _ELSEWHERE}
    first = set(firsts.values())
    chosen = [choice for choice in chosen if choice[0] >= floor * (_UNHEARD if choice[2] in first else 1)]
    chosen.sort(key=lambda choice: choice[2] not in first)
    # However well other projects' passages match, half of the places go to this one's.
    own = [choice for choice in chosen if not choice[1]][: (limit + 1) // 2]
    records: dict[str, tuple[bool, Record]] = {}
    for _, far, each in dict.fromkeys((*own, *chosen)):
        if len(records) == limit:
            break
        if found := _record(db, each):
            # A forked conversation repeats the one that it came from.
            records.setdefault(found[0], (far, found[1]))
    return [record for _, record in sorted(records.values(), key=lambda pair: pair[0])]


def _weigh(
    db: apsw.Connection,
    project: Project,
    shelves: dict[int, tuple[str, str]],
    query: str,
    mode: retrieval.Mode,
) -> "Evidence":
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
    return evidence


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
    if not allowed:
        return {}
    with suppress(apsw.ReadOnlyError):
        passage_vectors.catch_up(db, embedder, allowed, embeddings.CATCH_UP_SECONDS)
    return passage_vectors.nearest(db, embedder, embedder.query(query), allowed, _NEAREST)


def _spread(ranked: "Iterable[Ranked]", limit: int) -> "Iterator[Ranked]":
    """Enough to choose `limit` from, with every passage but a source's best marked down."""
    by_source: defaultdict[int, list[int]] = defaultdict(list)
    for each in ranked:
        taken = by_source[each.source]
        if len(by_source) > _SPARE * limit:
            return
        # A neighbour is shown with the passage, and would only say the same again.
        if len(taken) < limit and all(abs(each.position - other) > 1 for other in taken):
            yield each._replace(score=each.score * _SAME_SOURCE) if taken else each
            taken.append(each.position)


def _record(db: apsw.Connection, ranked: "Ranked") -> tuple[str, Record] | None:
    """The passage's own text and its record. None if an ingest has just removed it."""
    around = quotes.load(db, ranked.source, ranked.position - 1, ranked.position + 1)
    at = min(ranked.position, 1)
    if at >= len(around):
        return None
    origin = "SELECT name, namespace, title FROM sources WHERE id = ?"
    name, namespace, title = db.execute(origin, (ranked.source,)).get
    quote = around[at]
    return quote.text, {
        "type": "passage",
        "source": name,
        "line": quote.line,
        "title": (quote.title if quote.line else title)[:_TITLE],
        "time": iso(quote.said_at),
        "text": widened([each.text for each in around], at),
        "namespace": namespace,
        "score": round(ranked.score, 3),
    }
