"""Following trusted relations outwards from what a query found."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import apsw

from aidex_cli.core.records import Record
from aidex_cli.graph import statements
from aidex_cli.graph.names import listed
from aidex_cli.graph.namespaces import Reading
from aidex_cli.graph.predicates import label_of
from aidex_cli.graph.statements import Statement

# What a hop leaves of a score, and what each further edge of one entity does: a hub must not fill the page.
_HOP = 0.6
_NEXT_EDGE = 0.93
# A change of predicate is a weaker link than a chain such as A calls B calls C.
_TURN = 0.6
# Of a hub's edges, this many times the number wanted are read. Some will not be trusted.
_SPARE = 4


class _Walk(NamedTuple):
    """A way from a hit to `entity`, whose last step was `edge`."""

    entity: int
    score: float
    via: str = ""
    hops: int = 0
    edge: Statement | None = None
    # The predicate as that step read it, and its inverse.
    senses: tuple[str, ...] = ()


def expand(db: apsw.Connection, seeds: Mapping[int, float], reading: Reading, most: int) -> Iterator[Record]:
    """Relations within two hops, best first."""
    first = _best(_steps(db, [_Walk(*seed) for seed in seeds.items()], reading, most), most)
    to_beat = first[-1].score if len(first) == most else 0
    promising = [walk for walk in first if walk.score * _HOP > to_beat]
    for walk in _best([*first, *_steps(db, promising, reading, most)], most):
        assert walk.edge
        record = walk.edge.record(full=False)
        del record["age_days"], record["source"]
        yield record | {"via": walk.via, "hops": walk.hops, "score": round(walk.score, 3)}


def _best(walks: Sequence[_Walk], most: int) -> list[_Walk]:
    """One for each edge."""
    found: dict[int, _Walk] = {}
    for walk in sorted(walks, key=lambda walk: -walk.score):
        assert walk.edge
        found.setdefault(walk.edge.id, walk)
    return list(found.values())[:most]


def _steps(db: apsw.Connection, walks: Sequence[_Walk], reading: Reading, most: int) -> list[_Walk]:
    edges = _edges(db, {walk.entity for walk in walks}, reading, most * _SPARE) if walks else {}
    found = []
    for walk in walks:
        steps = filter(None, (_step(walk, edge) for edge in edges[walk.entity]))
        found += [step._replace(score=step.score * _NEXT_EDGE**rank) for rank, step in enumerate(steps)]
    return found


def _step(walk: _Walk, edge: Statement) -> _Walk | None:
    """Forward always, backward by a declared inverse, and a second time only on a transitive predicate."""
    label = label_of(edge.text)
    senses: tuple[str, ...] = label.predicate.english, label.predicate.inverse_english
    here, word, there, entity = edge.subject, edge.text, str(edge.object), edge.object_id
    if edge.subject_id != walk.entity:
        here, word, there, entity, senses = there, label.inverse, here, edge.subject_id, senses[::-1]
    if not word:
        return None
    score = walk.score * _HOP
    if walk.edge:
        # Up and down again reaches only siblings, of which nothing follows.
        returns = senses[0] == walk.senses[1] or entity in (walk.edge.subject_id, walk.edge.object_id)
        if returns or not label.predicate.transitive:
            return None
        score *= 1 if senses == walk.senses else _TURN
    return _Walk(entity, score, f"{walk.via or here} -{word}-> {there}", walk.hops + 1, edge, senses)


def _edges(
    db: apsw.Connection, entities: Collection[int], reading: Reading, most: int
) -> dict[int, list[Statement]]:
    """Each entity's trusted edges: stated before ingested, outgoing before incoming, newest first."""
    rows = db.execute(
        """
        SELECT j.value, e.exact, 0, -s.id FROM json_each(?1) j
        CROSS JOIN statements s ON s.subject = j.value AND s.object > 0
        CROSS JOIN entities e ON e.id = s.object
        UNION ALL
        SELECT j.value, e.exact, 1, -s.id FROM json_each(?1) j
        CROSS JOIN statements s ON s.object = j.value AND s.object > 0
        CROSS JOIN entities e ON e.id = s.subject
        """,
        (listed(entities),),
    )
    chosen: defaultdict[int, list[int]] = defaultdict(list)
    for entity, _, _, negated_id in sorted(rows):
        if len(chosen[entity]) < most:
            chosen[entity].append(-negated_id)
    usable = {
        id: edge
        for id, edge in statements.by_id(db, {id for ids in chosen.values() for id in ids}).items()
        if edge.trusted and reading.covers(edge.namespace) and reading.covers(edge.object_namespace)
    }
    return {entity: [usable[id] for id in chosen[entity] if id in usable] for entity in entities}
