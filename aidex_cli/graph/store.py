"""Writing what a source says, and taking it back."""

import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import apsw

from aidex_cli.core.sqlite import transaction
from aidex_cli.graph import conflicts, sources
from aidex_cli.graph.ingest import quotes
from aidex_cli.graph.model import CONFIDENCE, Entity, Fact, Relation, confidence_of
from aidex_cli.graph.names import folded, key_of, listed
from aidex_cli.graph.predicates import label_of
from aidex_cli.graph.resolution import Mentions, Resolution, Shared, next_id
from aidex_cli.graph.settling import settle

# A claim as it is compared and stored: state, confidence, evidence, quotation, observed_at, expires_at.
_Claim = tuple[str, float, str, str, float | None, float | None]
_STRENGTH = list(CONFIDENCE)


class Written(NamedTuple):
    # By the names that were given, and in the order given. A relation of an entity to itself has no id.
    entities: dict[str, int]
    facts: list[int]
    relations: list[int | None]
    shared: list[Shared]
    # Ids from these on did not exist before.
    first_new_entity: int
    first_new_statement: int


def write(
    db: apsw.Connection,
    namespace: str,
    source: str,
    entities: Iterable[Entity] = (),
    facts: Sequence[Fact] = (),
    relations: Sequence[Relation] = (),
    *,
    replace: bool = False,
    title: str = "",
    stamp: str | None = None,
    contested: Collection[str] = (),
) -> Written:
    """Add to what `source` says; with `replace`, make this all that it says.

    Whatever it said before and still says is left alone, so that ids and curation stay. `contested` are
    the keys of aliases that several entities claim, when those are not all in this write.
    """
    named = list(entities)
    declared = {entity.name for entity in named}
    ends = (name for relation in relations for name in (relation.subject, relation.object))
    used = dict.fromkeys((*(fact.entity for fact in facts), *ends))
    named += [Entity(name) for name in used if name not in declared]
    with transaction(db):
        source_id = sources.register(db, namespace, source, title, stamp)
        resolution = Resolution(db, namespace, named, contested)
        touched = _write_entities(db, namespace, {source_id: resolution.mentions}, resolution, replace)
        batch = Statements(db, [id for id in resolution.ids.values() if id < resolution.first_new])
        claims: dict[int, _Claim] = {}
        ids = resolution.ids
        fact_ids = [_claim(claims, batch.fact(ids[fact.entity], fact.text), *fact[2:]) for fact in facts]
        relation_ids = [_relate(batch, claims, ids, relation) for relation in relations]
        batch.save()
        changed = _write_claims(db, namespace, source_id, claims, replace)
        if sources.any_exclusion(db):
            touched.update(ids.values())
        facts_said = set(fact_ids)
        settle(db, touched, [id for id in changed if id < batch.first_new or id in facts_said])
    return Written(ids, fact_ids, relation_ids, resolution.shared, resolution.first_new, batch.first_new)


def replace_entities(
    db: apsw.Connection, namespace: str, named: Mapping[int, Sequence[Entity]]
) -> dict[str, int]:
    """Half of `write`, for many sources at once: make these all the entities that each names."""
    resolution = Resolution(db, namespace, [entity for each in named.values() for entity in each])
    mentions = {source: resolution.mentions_of(entities) for source, entities in named.items()}
    touched = _write_entities(db, namespace, mentions, resolution, replace=True)
    settle(db, touched | set(resolution.ids.values() if sources.any_exclusion(db) else ()), ())
    return resolution.ids


def replace_relations(
    db: apsw.Connection, namespace: str, said: Mapping[int, Iterable[tuple[int, str, int]]]
) -> None:
    """The other half: make these, between entities that exist, all that each source asserts."""
    claim = ("asserted", CONFIDENCE["asserted"], "", "", None, None)
    edges = {source: [edge for edge in each if edge[0] != edge[2]] for source, each in said.items()}
    batch = Statements(db, (edge[0] for each in edges.values() for edge in each))
    ids = {source: [batch.relation(*edge) for edge in each] for source, each in edges.items()}
    batch.save()
    changed = [
        id
        for source in ids
        for id in _write_claims(db, namespace, source, dict.fromkeys(ids[source], claim), replace=True)
    ]
    settle(db, (), [id for id in changed if id < batch.first_new])


def remove(db: apsw.Connection, namespace: str, source: str) -> bool:
    """Forget all that `source` said. Reviews and exclusions stay, and apply again if it returns."""
    with transaction(db):
        source_id = sources.retire(db, namespace, source)
        if source_id is None:
            return False
        entities: list[Any] = db.execute(
            "DELETE FROM mentions WHERE source = ? RETURNING entity", (source_id,)
        ).fetchall()
        said: list[Any] = db.execute(
            "DELETE FROM claims WHERE source = ? RETURNING statement", (source_id,)
        ).fetchall()
        settle(db, {id for (id,) in entities}, {id for (id,) in said})
        quotes.remove(db, source_id)
    return True


def unsay(db: apsw.Connection, namespace: str, source: int, statements: list[int]) -> None:
    """Take back some of what a source said."""
    settle(db, (), _drop_claims(db, namespace, source, statements))


class Statements:
    """Ids for statements, known or new. `save` inserts the new ones at once."""

    def __init__(self, db: apsw.Connection, known_subjects: Iterable[int]) -> None:
        self.first_new = next_id(db, "statements")
        self._db = db
        self._known_subjects = set(known_subjects)
        self._ids: dict[tuple[int, int, str], int] = {}
        self._new: list[tuple[int, int, int, str, str, int | None]] = []

    def fact(self, subject: int, text: str) -> int:
        return self._id(subject, 0, fact_key(text), text.strip())

    def relation(self, subject: int, written: str, object: int) -> int:
        label = label_of(written)
        if label.reversed:
            subject, object = object, subject
        return self._id(subject, object, label.key, label.text)

    def _id(self, subject: int, object: int, key: str, text: str) -> int:
        identity = subject, object, key
        id = self._ids.get(identity)
        if id is None and subject in self._known_subjects:
            id = self._db.execute(
                "SELECT id FROM statements WHERE subject = ? AND object = ? AND key = ?", identity
            ).get
        if id is None:
            id = self._ids[identity] = self.first_new + len(self._new)
            self._new.append((id, subject, object, key, text, None if object else conflicts.topic_of(text)))
        return id

    def save(self) -> None:
        self._db.executemany("INSERT INTO statements VALUES (?, ?, ?, ?, ?, ?)", self._new)


def fact_key(text: str) -> str:
    return folded(text).rstrip(".。")


def _write_entities(
    db: apsw.Connection, namespace: str, wanted: Mapping[int, Mentions], resolution: Resolution, replace: bool
) -> set[int]:
    """`wanted` is by source. Returns the entities whose name, type or life may have changed."""
    db.executemany(
        "INSERT INTO entities VALUES (?, ?, ?, ?, ?, ?, 1)",
        ((id, namespace, *rest) for id, *rest in resolution.created),
    )
    # One that adds to a source needs only its own entities' rows, however much the source has said.
    known = {id for id in resolution.ids.values() if id < resolution.first_new}
    column, values = ("source", set(wanted)) if replace else ("entity", known)
    before: list[Any] = db.execute(
        f"""
        SELECT m.id, m.entity, m.role, m.name, m.type, m.source, m.removed_by = 0 AND e.namespace = ?
        FROM json_each(?) j CROSS JOIN mentions m ON m.{column} = j.value
        CROSS JOIN entities e ON e.id = m.entity
        """,
        (namespace, listed(values)),
    ).fetchall()
    stale = [row for row in before if replace and row[6] and row[1:5] not in wanted[row[5]]]
    db.executemany("DELETE FROM mentions WHERE id = ?", [row[:1] for row in stale])
    said = {row[1:6] for row in before}
    fresh = [
        (source, key, *mention)
        for source, mentions in wanted.items()
        for mention, key in mentions.items()
        if (*mention, source) not in said
    ]
    db.executemany(
        "INSERT INTO mentions (source, key, entity, role, name, type) VALUES (?, ?, ?, ?, ?, ?)", fresh
    )
    # New code is complete as it was inserted, and there is a lot of it.
    complete = {id for id, _, _, kind, exact in resolution.created if exact and kind}
    return {row[2] for row in fresh if row[2] not in complete} | {row[1] for row in stale}


def _relate(
    batch: Statements, claims: dict[int, _Claim], ids: dict[str, int], relation: Relation
) -> int | None:
    subject, written, object, state, confidence, evidence, quotation, observed_at, expires_at = relation
    if ids[subject] == ids[object]:
        return None
    label = label_of(written)
    if label.text != written and not label.reversed and key_of(label.text) != key_of(written):
        evidence = _pooled(evidence, written)  # A synonym may say more than the label that it folds into.
    id = batch.relation(ids[subject], written, ids[object])
    return _claim(claims, id, state, confidence, evidence, quotation, observed_at, expires_at)


def _claim(
    claims: dict[int, _Claim],
    id: int,
    state: str,
    confidence: float | None,
    evidence: str,
    quotation: str,
    observed_at: float | None,
    expires_at: float | None,
) -> int:
    claim = (state, confidence_of(state, confidence), evidence, quotation, observed_at, expires_at)
    earlier = claims.setdefault(id, claim)
    if earlier != claim:
        claims[id] = _combined(earlier, claim)
    return id


def _combined(one: _Claim, other: _Claim) -> _Claim:
    """What a source says when it says the same thing twice."""
    best, rest = sorted((other, one), key=lambda claim: (_STRENGTH.index(claim[0]), -claim[1]))
    observed_at = max(one[4] or 0, other[4] or 0) or None
    return best[0], best[1], _pooled(one[2], other[2]), best[3] or rest[3], observed_at, best[5]


def _pooled(*evidence: str) -> str:
    return "\n".join(dict.fromkeys(line for each in evidence for line in each.split("\n") if line))


def _write_claims(
    db: apsw.Connection, namespace: str, source: int, claims: dict[int, _Claim], replace: bool
) -> list[int]:
    """Returns the statements whose claims changed."""
    now = time.time()
    fresh = dict(claims)
    updates: list[tuple[Any, ...]] = []
    unsaid = []
    chosen = "source = ?" if replace else "+source = ? AND statement IN (SELECT value FROM json_each(?))"
    rows = db.execute(
        "SELECT statement, made_by, state, confidence, evidence, quotation, observed_at, expires_at "
        f"FROM claims WHERE {chosen}",
        (source,) if replace else (source, listed(claims)),
    )
    for row in rows:
        id, stored = row[0], row[2:]
        if (claim := claims.get(id)) is None:
            unsaid.append(id)
            continue
        fresh.pop(id, None)
        claim = (*claim[:4], claim[4] or stored[4], claim[5])
        if claim != stored:
            updates.append((*(claim if replace else _combined(stored, claim)), id, source, row[1]))
    db.executemany(
        """
        UPDATE claims
        SET state = ?, confidence = ?, evidence = ?, quotation = ?, observed_at = ?, expires_at = ?
        WHERE statement = ? AND source = ? AND made_by = ?
        """,
        updates,
    )
    db.executemany(
        f"INSERT INTO claims VALUES (?, {source}, ?, ?, ?, ?, coalesce(?, {now}), ?, NULL, 0, 0)",
        ((id, *claim) for id, claim in fresh.items()),
    )
    dropped = _drop_claims(db, namespace, source, unsaid) if replace and unsaid else []
    return [*fresh, *(update[6] for update in updates), *dropped]


def _drop_claims(db: apsw.Connection, namespace: str, source: int, statements: list[int]) -> list[int]:
    """What curation has retired, or moved out of the source's namespace, is not the source's to drop."""
    rows = db.execute(
        """
        DELETE FROM claims
        WHERE source = ? AND removed_by = 0 AND statement IN (SELECT value FROM json_each(?)) AND NOT EXISTS (
            SELECT 1 FROM statements s JOIN entities e ON e.id IN (s.subject, s.object)
            WHERE s.id = statement AND e.namespace != ?
        )
        RETURNING statement
        """,
        (source, listed(statements), namespace),
    )
    return [id for (id,) in rows]
