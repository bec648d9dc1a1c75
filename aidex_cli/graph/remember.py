"""Storing what an agent or a user says, and telling them what became of it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import apsw

from aidex_cli.core.errors import BadInput
from aidex_cli.core.memory import memory
from aidex_cli.core.project import Project
from aidex_cli.core.records import Record
from aidex_cli.core.report import warn
from aidex_cli.core.sqlite import transaction
from aidex_cli.graph import entities, gate, names, namespaces, pins, predicates, sources, statements, store
from aidex_cli.graph.entries import Entries
from aidex_cli.graph.model import TRUSTED_FROM, Fact
from aidex_cli.graph.names import key_of, listed
from aidex_cli.graph.resolution import Shared
from aidex_cli.graph.statements import Statement
from aidex_cli.search import words

# Facts that share this much of their words are pointed out. Both are kept: one may correct the other.
_SIMILAR_FROM = 0.8
# Only in a write of a few facts, and against an entity's newest, so that the cost is bounded.
_COMPARED = 50


def remembered(
    project: Project, folder: str, named: str | None, surface: str, entries: Entries
) -> Iterator[Record]:
    """What needs the writer's attention comes first, so that no page can cut it."""
    kept, refused = [], []
    for fact, about in entries.facts:
        if reason := gate.refusal(fact.text):
            refused.append({"type": "refused", "entity": fact.entity, "text": fact.text, "reason": reason})
        else:
            kept.append((fact, about))
    facts = [fact for fact, _ in kept]
    emptied = {each["entity"] for each in refused} - {fact.entity for fact in facts}
    declared = [each for each in entries.entities if each.aliases or each.name not in emptied]
    if not (declared or entries.relations):
        yield from refused
        reasons = " ".join(f"{each['text']!r}: {each['reason']}" for each in refused[:3])
        raise BadInput(f"Nothing was stored. {reasons or 'Give an entity with a fact, or a relation.'}")
    pinning = pins.Pinning(project, {target for _, about in kept for target in about})

    db, namespace, source = memory(), namespaces.for_writing(project, folder, named), sources.fresh(surface)
    with transaction(db):
        written = store.write(db, namespace, source, declared, facts, entries.relations)
        for relation, id in zip(entries.relations, written.relations, strict=True):
            if id is None:
                reason = f"{relation.subject} and {relation.object} are one entity. Relate two."
                if len(entries.relations) == 1 and not declared:
                    raise BadInput(reason)
                refused.append({"type": "refused", "text": " ".join(relation[:3]), "reason": reason})
        pinning.save(db, zip(written.facts, (about for _, about in kept), strict=True))
        notices = list(_aliases(db, namespace, written))
    said = statements.of_source(db, source, dormant=True)
    reply = _records(db, project, said, {written.entities[each.name] for each in declared}, written)
    _warn_of_hedges(facts)
    for label in dict.fromkeys(relation.label for relation in entries.relations[:_COMPARED]):
        if not predicates.is_known(label):
            warn(f"{label!r} is not in the vocabulary, so recall follows it forward only, and for one hop.")
    yield from (*refused, *notices, *reply)


def _records(
    db: apsw.Connection,
    project: Project,
    said: Sequence[Statement],
    declared: set[int],
    written: store.Written,
) -> list[Record]:
    conflicts = statements.conflicts_of(db, said)
    clashes = {(c.first.id, c.second.id): c.record() for each in said if (c := conflicts.get(each.id))}
    new = {id for id in written.entities.values() if id >= written.first_new_entity}
    named = entities.records(db, declared | new)
    similar = _similar(db, said, written.first_new_statement) if len(said) <= _COMPARED else {}
    records = [*clashes.values(), *({**record, "new": id in new} for id, record in named.items())]
    code = pins.standing(db, project, written.facts)
    for each in said:
        record = each.record(full=False) | code.get(each.id, {})
        record["new"] = each.id >= written.first_new_statement
        record["hedge"] = None if each.object_id else gate.hedge(each.text)
        record["similar_to"] = None if each.id in conflicts else similar.get(each.id)
        records.append(record)
        if not each.believed and each.state != "candidate":
            warn(_why_unrecalled(each))
    return records


def _why_unrecalled(statement: Statement) -> str:
    if statement.excluded:
        return "What is excluded stays out of recall until `aidex curate restore ID`."
    if statement.state == "rejected":
        return "What is rejected stays out of recall until `aidex curate review verify ID`."
    return f"A confidence under {TRUSTED_FROM} stays out of recall."


def _similar(db: apsw.Connection, said: Sequence[Statement], first_new: int) -> dict[int, str]:
    fresh = [each for each in said if not each.object_id and each.id >= first_new]
    rows = db.execute(
        f"""
        SELECT s.subject, s.id, s.text FROM json_each(?) j CROSS JOIN statements s ON s.id IN (
            SELECT id FROM statements WHERE subject = j.value AND object = 0 AND id < ?
              AND EXISTS (SELECT 1 FROM claims WHERE statement = id AND removed_by = 0)
            ORDER BY id DESC LIMIT {_COMPARED}
        )
        """,
        (listed({each.subject_id for each in fresh}), first_new),
    )
    known = defaultdict(list)
    for subject, id, text in rows:
        known[subject].append((id, _wording(text)))
    found = {}
    for each in fresh:
        own = _wording(each.text)
        for id, other in known[each.subject_id]:
            if own and len(own & other) >= _SIMILAR_FROM * len(own | other):
                found[each.id] = f"fact:{id}"
    return found


def _wording(text: str) -> set[str]:
    return {word.strip(".,;:") for word in words.spaced(text).lower().split()}


def _aliases(db: apsw.Connection, namespace: str, written: store.Written) -> Iterator[Record]:
    """Declaring another entity's own name as an alias merges the two, whichever was stored first."""
    claims = Counter(key_of(shared.alias) for shared in set(written.shared))
    for shared in dict.fromkeys(written.shared):
        if claims[key_of(shared.alias)] == 1 and (pair := _declared_one(db, namespace, shared, written)):
            from aidex_cli.graph.curate.reshape import merge

            merge(db, namespace, *pair)
            yield {"type": "merged", "entity": pair[0].name, "into": pair[1].name}
        else:
            yield shared.record()


def _declared_one(
    db: apsw.Connection, namespace: str, shared: Shared, written: store.Written
) -> tuple[names.Bearer, names.Bearer] | None:
    """The entity that is named by the alias and the one that declared it, if no third uses that label."""
    key = key_of(shared.alias)
    among = [each for each in names.bearers(db, [key], [namespace])[key] if each.role is not None]
    bearers = {each.name: each for each in among}
    if bearers.keys() != {shared.entity, shared.other} or len(bearers) != 2 or key_of(shared.other) != key:
        return None
    other = bearers[shared.other]
    if any(each.id == other.id and not each.is_named for each in among):
        return None  # It took in a third that used the label.
    # One that this very write names on its own is meant as a thing of its own.
    return None if other.exact or other.id in written.entities.values() else (other, bearers[shared.entity])


def _warn_of_hedges(facts: Sequence[Fact]) -> None:
    hedged = [(fact, word) for fact in facts if fact.state != "candidate" and (word := gate.hedge(fact.text))]
    if hedged:
        (fact, word), more = hedged[0], f" So do {len(hedged) - 1} more." * (len(hedged) > 1)
        warn(
            f"Stored, but {fact.text[:200]!r} hedges with {word!r}.{more} "
            "Check it and state it plainly, or store it with --state candidate."
        )
