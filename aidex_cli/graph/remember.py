"""Storing what an agent or a user says, and telling them what became of it."""

from collections import Counter
from collections.abc import Container, Iterator
from functools import cached_property
from itertools import filterfalse, islice

import apsw

from aidex_cli.core.errors import BadInput
from aidex_cli.core.memory import memory
from aidex_cli.core.project import Project
from aidex_cli.core.records import Record
from aidex_cli.core.report import warn
from aidex_cli.core.sqlite import transaction
from aidex_cli.graph import entities, gate, names, namespaces, pins, predicates, sources, statements, store
from aidex_cli.graph.entries import BATCH, Batch, Entries
from aidex_cli.graph.model import TRUSTED_FROM
from aidex_cli.graph.names import key_of
from aidex_cli.graph.resolution import Shared, contested_aliases
from aidex_cli.graph.similar import similar_facts
from aidex_cli.graph.statements import Statement

_LABELS_WARNED_OF = 50


def remembered(
    project: Project, folder: str, named: str | None, surface: str, entries: Entries
) -> Iterator[Record]:
    """What needs the writer's attention comes first, so that no page can cut it."""
    write = _Write(project, folder, named, surface, entries)
    for batch in entries.batches():
        write.add(batch)
    if not write.entities:
        yield from write.refused
        reasons = " ".join(f"{each['text']!r}: {each['reason']}" for each in write.refused[:3])
        raise BadInput(f"Nothing was stored. {reasons or 'Give an entity with a fact, or a relation.'}")
    notices = write.join_aliases()
    write.warn_of_wording()
    yield from (*write.refused, *notices)
    yield from write.reply()


class _Write:
    """One source's word. Each batch is a transaction, so that other writers get their turns in between."""

    def __init__(
        self, project: Project, folder: str, named: str | None, surface: str, entries: Entries
    ) -> None:
        self.refused: list[Record] = []
        # Each entity that was named, and whether the reply lists it.
        self.entities: dict[int, bool] = {}
        self._project, self._folder, self._named = project, folder, named
        self._source = sources.fresh(surface)
        self._pinning = pins.Pinning(project, entries.targets)
        self._contested = contested_aliases(entries.aliased)
        self._shared: list[Shared] = []
        self._hedged: list[tuple[str, str]] = []
        self._labels: dict[str, None] = {}
        self._first_new_entity = self._first_new_statement = 0

    @cached_property
    def _namespace(self) -> str:
        return namespaces.for_writing(self._project, self._folder, self._named)

    def add(self, batch: Batch) -> None:
        declared, kept, relations = self._gated(batch)
        if not (declared or kept or relations):
            return
        db, namespace, facts = memory(), self._namespace, [fact for fact, _ in kept]
        with transaction(db):
            written = store.write(
                db, namespace, self._source, declared, facts, relations, contested=self._contested
            )
            for relation, id in zip(relations, written.relations, strict=True):
                if id is None:
                    reason = f"{relation.subject} and {relation.object} are one entity. Relate two."
                    if len(relations) == 1 and not (declared or self.entities):
                        raise BadInput(reason)
                    self.refused.append({"type": "refused", "text": " ".join(relation[:3]), "reason": reason})
            self._pinning.save(db, zip(written.facts, (about for _, about in kept), strict=True))
        self._first_new_entity = self._first_new_entity or written.first_new_entity
        self._first_new_statement = self._first_new_statement or written.first_new_statement
        for id in written.entities.values():
            self.entities.setdefault(id, id >= self._first_new_entity)
        self.entities.update((written.entities[each.name], True) for each in declared)
        self._shared += written.shared
        self._labels.update((relation.label, None) for relation in relations)
        self._hedged += [
            (fact.text[:200], word)
            for fact in facts
            if fact.state != "candidate" and (word := gate.hedge(fact.text))
        ]

    def _gated(self, batch: Batch) -> Batch:
        kept, emptied = [], set()
        for fact, about in batch.facts:
            if reason := gate.refusal(fact.text):
                self.refused.append(
                    {"type": "refused", "entity": fact.entity, "text": fact.text, "reason": reason}
                )
                emptied.add(fact.entity)
            else:
                kept.append((fact, about))
        emptied.difference_update(fact.entity for fact, _ in kept)
        declared = [each for each in batch.entities if each.aliases or each.name not in emptied]
        return Batch(declared, kept, batch.relations)

    def join_aliases(self) -> list[Record]:
        """Declaring another entity's own name as an alias merges the two, whichever was stored first."""
        db, notices = memory(), list[Record]()
        claims = Counter(key_of(shared.alias) for shared in set(self._shared))
        for shared in dict.fromkeys(self._shared):
            notices.append(shared.record())
            if claims[key_of(shared.alias)] == 1:
                with transaction(db):
                    if pair := _declared_one(db, self._namespace, shared, self.entities):
                        from aidex_cli.graph.curate.reshape import merge

                        merge(db, self._namespace, *pair)
                        notices[-1] = {"type": "merged", "entity": pair[0].name, "into": pair[1].name}
        return notices

    def warn_of_wording(self) -> None:
        if self._hedged:
            (text, word), more = self._hedged[0], len(self._hedged) - 1
            warn(
                f"Stored, but {text!r} hedges with {word!r}.{f' So do {more} more.' * bool(more)} "
                "Check it and state it plainly, or store it with --state candidate."
            )
        for label in islice(filterfalse(predicates.is_known, self._labels), _LABELS_WARNED_OF):
            warn(f"{label!r} is not in the vocabulary, so recall follows it forward only, and for one hop.")

    def reply(self) -> Iterator[Record]:
        db = memory()
        conflicts = statements.conflicts_of_source(db, self._source)
        own = (
            each for each in conflicts.values() if self._source in (*each.first.sources, *each.second.sources)
        )
        yield from statements.conflict_records(own)
        shown = iter(sorted(filter(self.entities.get, self.entities)))
        while ids := list(islice(shown, BATCH)):
            for id, record in entities.records(db, ids).items():
                yield record | {"new": id >= self._first_new_entity}
        for said in statements.pages_of_source(db, self._source, BATCH):
            similar = similar_facts(db, said, self._first_new_statement)
            code = pins.standing(db, self._project, (each.id for each in said))
            for each in said:
                if not each.believed and each.state != "candidate":
                    warn(_why_unrecalled(each))
                yield (
                    each.record(full=False)
                    | code.get(each.id, {})
                    | {
                        "new": each.id >= self._first_new_statement,
                        "hedge": None if each.object_id else gate.hedge(each.text),
                        "similar_to": None if each.id in conflicts else similar.get(each.id),
                    }
                )


def _why_unrecalled(statement: Statement) -> str:
    if statement.excluded:
        return "What is excluded stays out of recall until `aidex curate restore ID`."
    if statement.state == "rejected":
        return "What is rejected stays out of recall until `aidex curate review verify ID`."
    return f"A confidence under {TRUSTED_FROM} stays out of recall."


def _declared_one(
    db: apsw.Connection, namespace: str, shared: Shared, named: Container[int]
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
    return None if other.exact or other.id in named else (other, bearers[shared.entity])
