"""Taking a pack in as one source, and taking it out again."""

from collections.abc import Iterator
from contextlib import suppress

from aidex_cli.core.errors import BadInput, NotFound, Unavailable
from aidex_cli.core.memory import existing_memory, memory
from aidex_cli.core.project import Project
from aidex_cli.core.records import Record
from aidex_cli.core.report import warn
from aidex_cli.core.sqlite import transaction
from aidex_cli.graph import browse, statements, store
from aidex_cli.graph.fields import Fields
from aidex_cli.graph.indexing import ENTITY, FACT
from aidex_cli.graph.model import CONFIDENCE, Entity, Fact, Relation
from aidex_cli.graph.namespaces import Reading
from aidex_cli.graph.packs import format
from aidex_cli.graph.packs.format import Json
from aidex_cli.graph.predicates import label_of
from aidex_cli.graph.redaction import Level, Redactor
from aidex_cli.graph.sources import IMPORT
from aidex_cli.search import retrieval

_UNLABELLED = "related to"


class _Previewed(Exception):
    """Rolls a trial import back."""


class Incoming:
    """A pack's content, checked and redacted again at its own level: the sender's rules may be weaker."""

    def __init__(self, pack: Fields) -> None:
        entities, relations = format.entities_of(pack), format.relations_of(pack)
        self.digest = format.digest_of(entities, relations)
        self._stated_digest = pack.text("digest")
        self._level: Level = "strict" if pack.text("scrubLevel") == "strict" else "standard"
        self._redact = Redactor(self._level)
        self.title = self._line(pack.text("title"))
        self._entities = [self._entity(each) for each in entities or ()]
        self._facts = [
            fact
            for entity, packed in zip(self._entities, entities or (), strict=True)
            for fact in self._facts_of(entity.name, packed)
        ]
        self._relations = [self._relation(each) for each in relations or ()]
        if not self._entities and not self._relations:
            pack.refuse("", "holds no entity and no relation")

    def add(self, project: Project, namespace: str, *, preview: bool) -> list[Record]:
        """A preview does all the same work, and takes it back."""
        intact = self._stated_digest == self.digest if self._stated_digest else None
        if intact is False:
            warn(
                f"The pack says that its digest is {self._stated_digest[:64]}, but its content gives "
                f"{self.digest}: it was changed after it was exported. Check where it came from."
            )
        db, source = memory(), IMPORT + self.digest
        with suppress(_Previewed), transaction(db):
            again = bool(list(_listed(Reading(namespace, [namespace]), source)))
            content = self._entities, self._facts, self._relations
            written = store.write(db, namespace, source, *content, title=self.title)
            said = statements.by_id(db, written.facts).values()
            conflicts = statements.conflicts_of(db, said).values()
            if preview:
                raise _Previewed
        ids = {"entities": set(written.entities.values()), "facts": set(written.facts)}
        ids["relations"] = set(filter(None, written.relations))
        firsts = {"entities": written.first_new_entity}
        summary = {
            "type": "pack",
            "source": source,
            "digest": self.digest,
            "digest_matches": intact,
            "title": self.title,
            "namespace": namespace,
            "level": self._level,
            **{what: len(each) for what, each in ids.items()},
            **{
                f"new_{what}": sum(id >= firsts.get(what, written.first_new_statement) for id in each)
                for what, each in ids.items()
            },
            "redactions": self._redact.counts.total(),
            "already_imported": again or None,
            "preview": preview or None,
        }
        clashes = statements.conflict_records(conflicts)
        if preview:
            # A preview's ids will mean other facts tomorrow.
            return [summary, *(each | {"ids": None} for each in clashes), *self._listing()]
        try:
            retrieval.catch_up([FACT, ENTITY], [namespace], project=project)
        except Unavailable as error:
            warn(f"Imported, but not embedded. {error}")
        return [summary, *clashes, *(each.record() for each in dict.fromkeys(written.shared))]

    def _listing(self) -> Iterator[Record]:
        for fact in self._facts:
            yield {"type": "fact", "entity": fact.entity, "text": fact.text, "state": fact.state}
        for each in self._relations:
            yield {
                "type": "relation",
                "from": each.subject,
                "label": each.label,
                "to": each.object,
                "state": each.state,
            }

    def _line(self, text: str) -> str:
        return " ".join(self._redact(text).split())

    def _entity(self, packed: Json) -> Entity:
        aliases = [line for alias in packed.get("aliases", ()) if (line := self._line(alias))]
        return Entity(self._line(packed["name"]), self._line(packed["type"]).lower(), aliases)

    def _facts_of(self, name: str, packed: Json) -> Iterator[Fact]:
        assertions = packed.get("assertions", [])
        asserted = {store.fact_key(each["text"]) for each in assertions}
        bare = [
            {"text": text} for text in packed["observations"] or () if store.fact_key(text) not in asserted
        ]
        for each in (*assertions, *bare):
            if text := self._redact(each["text"]).strip():
                observed_at, expires_at = (
                    each.get(key, 0) / 1000 or None for key in ("observedAt", "validUntil")
                )
                yield Fact(name, text, *_standing(each), observed_at=observed_at, expires_at=expires_at)

    def _relation(self, packed: Json) -> Relation:
        label = label_as_written(packed)
        evidence = self._redact("\n".join(line for line in packed.get("evidence", ()) if line != label))
        triple = self._line(packed["from"]), self._line(label) or _UNLABELLED, self._line(packed["to"])
        return Relation(*triple, *_standing(packed), evidence)


def label_as_written(relation: Json) -> str:
    """An export from English leaves the English label among the evidence."""
    label: str = relation["label"]
    meaning = label_of(label)
    english = meaning.predicate.english
    return english if not meaning.reversed and english in relation.get("evidence", ()) else label


def _standing(packed: Json) -> tuple[str, float]:
    state = packed.get("state", "").strip().lower()
    if state not in CONFIDENCE:
        state = "candidate" if packed.get("inferred") else "asserted"
    return state, float(packed.get("confidence", 0))


def packs(reading: Reading) -> Iterator[Record]:
    return _listed(reading, IMPORT)


def remove(reading: Reading, digest: str) -> list[Record]:
    """From the current namespace if the pack is there, else from the one that has it."""
    source = IMPORT + digest.strip().removeprefix(IMPORT)
    db, found = existing_memory(), [each for each in packs(reading) if each["source"] == source]
    found = [each for each in found if each["namespace"] == reading.current] or found
    if db is None or not found:
        raise NotFound(f"No pack {digest[:64]} is imported. `aidex graph packs` lists those that are.")
    if len(found) > 1:
        raise BadInput(f"It is in {', '.join(each['namespace'] for each in found)}. Give --namespace.")
    store.remove(db, found[0]["namespace"], source)
    return [found[0] | {"removed": True}]


def _listed(reading: Reading, prefix: str) -> Iterator[Record]:
    for record in browse.sources(reading, prefix):
        yield record | {"type": "pack", "digest": record["source"].removeprefix(IMPORT)}
