"""Following trusted relations outwards from what a query found."""

import heapq
from collections.abc import Iterator, Mapping
from itertools import count
from typing import NamedTuple

import apsw

from aidex_cli.core.records import Record
from aidex_cli.graph import statements
from aidex_cli.graph.namespaces import Reading
from aidex_cli.graph.predicates import Predicate, label_of
from aidex_cli.graph.statements import Statement

# What a hop leaves of a score, and what each further edge of one entity does: a hub must not fill the page.
_HOP = 0.6
_NEXT_EDGE = 0.93
# A change of predicate is a weaker link than a chain such as A calls B calls C.
_TURN = 0.6
_EDGES_EACH_WAY = 40

# What people stated comes before what was read from code.
_EDGES = """
    s.id IN (
        SELECT * FROM (
            SELECT out.id FROM statements out CROSS JOIN entities e ON e.id = out.object
            WHERE out.subject = ?1 AND out.object > 0 ORDER BY e.exact, out.id DESC LIMIT ?2
        ) UNION ALL SELECT * FROM (
            SELECT back.id FROM statements back CROSS JOIN entities e ON e.id = back.subject
            WHERE back.object = ?1 AND back.object > 0 ORDER BY e.exact, back.id DESC LIMIT ?2
        )
    )
"""


class _Walk(NamedTuple):
    """A way from a hit to `entity`, whose last step was `edge`, read as `sense`."""

    entity: int
    via: str = ""
    hops: int = 0
    edge: Statement | None = None
    sense: str = ""
    opposite: str = ""


def expand(db: apsw.Connection, seeds: Mapping[int, float], reading: Reading, most: int) -> Iterator[Record]:
    """Relations, best first. An entity's edges are read only once one of them could be next."""
    order = count()
    queue = [(-score * _HOP, next(order), False, _Walk(entity)) for entity, score in seeds.items()]
    heapq.heapify(queue)
    shown: set[int] = set()
    while queue and len(shown) < most:
        cost, _, arrived, walk = heapq.heappop(queue)
        if not arrived:
            for share, step in _steps(db, walk, reading, max(most, _EDGES_EACH_WAY)):
                heapq.heappush(queue, (cost * share, next(order), True, step))
            continue
        assert walk.edge
        if walk.hops == 1:
            heapq.heappush(queue, (cost * _HOP, next(order), False, walk))
        if walk.edge.id not in shown:
            shown.add(walk.edge.id)
            record = walk.edge.record(full=False)
            del record["age_days"], record["source"]
            yield record | {"via": walk.via, "hops": walk.hops, "score": round(-cost, 3)}


def _steps(db: apsw.Connection, walk: _Walk, reading: Reading, most: int) -> Iterator[tuple[float, _Walk]]:
    edges = [
        edge
        for edge in statements.load(db, _EDGES, walk.entity, most)
        if edge.trusted and reading.covers(edge.namespace) and reading.covers(edge.object_namespace)
    ]
    edges.sort(key=lambda edge: (edge.mechanical, edge.subject_id != walk.entity, -edge.confidence))
    share = 1.0
    for edge in edges:
        label = label_of(edge.text)
        if edge.subject_id == walk.entity:
            here, word, there, entity = edge.subject, edge.text, edge.object, edge.object_id
        else:
            here, word, there, entity = str(edge.object), label.inverse, edge.subject, edge.subject_id
        sense, opposite = _senses(label.predicate, forward=edge.subject_id == walk.entity)
        # Up and down again reaches only siblings, of which nothing follows.
        if not word or (walk.edge and (not label.predicate.transitive or sense == walk.opposite)):
            continue
        if walk.edge and entity in (walk.edge.subject_id, walk.edge.object_id):
            continue
        via = f"{walk.via or here} -{word}-> {there}"
        turn = _TURN if walk.edge and sense != walk.sense else 1
        yield share * turn, _Walk(entity, via, walk.hops + 1, edge, sense, opposite)
        share *= _NEXT_EDGE


def _senses(predicate: Predicate, *, forward: bool) -> tuple[str, str]:
    pair = predicate.english, predicate.inverse_english
    return pair if forward else (pair[1], pair[0])
