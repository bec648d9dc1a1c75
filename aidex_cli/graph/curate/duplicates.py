"""Entities that may be one thing. Likeness only ever suggests a merge."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import combinations

import apsw

from aidex_cli.core.project import Project
from aidex_cli.core.records import Record
from aidex_cli.graph import names
from aidex_cli.graph.indexing import FACT
from aidex_cli.graph.names import key_of
from aidex_cli.search import embeddings, retrieval, words

_ALIKE_FROM = 0.86
# A label that more entities than this share is a category.
_MOST_SHARING = 4
_ROWS_AT_ONCE = 512


def duplicates(db: apsw.Connection, project: Project, namespace: str) -> Iterator[Record]:
    rows = db.execute(
        "SELECT id, name FROM entities WHERE live AND NOT exact AND namespace = ?", (namespace,)
    )
    named: dict[int, str] = dict(rows)
    seen = set()
    for one, other, reason in (*_by_names(db, named), *_by_meaning(db, project, namespace, named)):
        if (one, other) not in seen:
            seen.add((one, other))
            yield {"type": "duplicate", "entity": named[other], "into": named[one], "reason": reason}


def _by_names(db: apsw.Connection, named: Mapping[int, str]) -> Iterator[tuple[int, int, str]]:
    aliases = names.aliases(db, named)
    groups = defaultdict(set)
    for id, name in named.items():
        # A name with humps is indexed whole and in parts. The parts are what counts here.
        parts = words.stems(
            words.spaced(name).removeprefix(name) if name.isascii() and name.isalnum() else ""
        )
        groups["The names have the same words.", *sorted(parts or words.stems(name))].add(id)
        for label in (name, *aliases[id]):
            groups["They share a name or an alias.", key_of(label)].add(id)
    for (reason, *sign), ids in groups.items():
        if sign and len(ids) <= _MOST_SHARING:
            yield from ((one, other, reason) for one, other in combinations(sorted(ids), 2))


def _by_meaning(
    db: apsw.Connection, project: Project, namespace: str, named: Mapping[int, str]
) -> Iterator[tuple[int, int, str]]:
    """An entity's vector is the mean of its facts', each of which also covers its names."""
    embedder = embeddings.for_memory(project)
    if embedder is None:
        return
    import numpy

    retrieval.catch_up([FACT], [namespace], project=project)
    rows = db.execute(
        """
        SELECT s.subject, v.vector FROM entities e JOIN statements s ON s.subject = e.id AND s.object = 0
        CROSS JOIN passages p ON p.source = ? AND p.key = +s.id
        CROSS JOIN passage_vectors v ON v.passage = p.id AND v.model = ?
        WHERE e.namespace = ?
        """,
        (FACT, embedder.id, namespace),
    )
    vectors = defaultdict(list)
    for entity, vector in rows:
        vectors[entity].append(numpy.frombuffer(vector, numpy.int8))
    ids = sorted(vectors.keys() & named.keys())
    if not ids:
        return
    means = numpy.array([numpy.mean(vectors[id], axis=0) for id in ids], numpy.float32)
    means /= numpy.linalg.norm(means, axis=1, keepdims=True).clip(1e-9)
    for start in range(1, len(ids), _ROWS_AT_ONCE):
        for at, cosines in enumerate(means[start : start + _ROWS_AT_ONCE] @ means.T, start):
            nearest = int(cosines[:at].argmax())
            if cosines[nearest] >= _ALIKE_FROM:
                yield (
                    ids[nearest],
                    ids[at],
                    f"Their facts mean much the same (cosine {cosines[nearest]:.2f}).",
                )
