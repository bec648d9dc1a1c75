"""Making a pack: what may travel, redacted. Nothing is written to the graph."""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import apsw

from aidex_cli.core.errors import NotFound
from aidex_cli.core.memory import existing_memory
from aidex_cli.core.records import Record
from aidex_cli.graph import entities, statements
from aidex_cli.graph.indexing import ENTITY, FACT
from aidex_cli.graph.names import listed
from aidex_cli.graph.packs.format import FORMAT, VERSION, Json, compact, digest_of, number
from aidex_cli.graph.packs.format import text as text_of
from aidex_cli.graph.predicates import label_of
from aidex_cli.graph.redaction import Level, Redactor
from aidex_cli.graph.statements import Statement
from aidex_cli.search.passages import SHELF_MASK

_NOTES = (
    "Entities, facts and relations only: no passages, quotations, vectors, source ids or review history.",
    "Words in angle brackets, such as <redacted> and <ID>, stand for details that were removed.",
)
_WORD = re.compile("[A-Za-z0-9]+")
_PLACEHOLDER = re.compile("<[^<>]{1,20}>")


def exported(namespace: str, level: Level, terms: Sequence[str], title: str | None) -> "Export":
    """A credential that one text gives away is also removed from those that do not say what it is."""
    export = Export(namespace, level, terms, title)
    repeated = export.surviving_credentials()
    return Export(namespace, level, [*terms, *repeated], title) if repeated else export


class Export:
    """A namespace as a pack, with an account of what was changed and what was left behind."""

    def __init__(self, namespace: str, level: Level, terms: Sequence[str], title: str | None) -> None:
        db = existing_memory()
        rows = db and db.execute("SELECT id, exact FROM entities WHERE live AND namespace = ?", (namespace,))
        self._exact: dict[int, bool] = dict(rows or ())
        if db is None or not self._exact:
            raise NotFound(f"The namespace {namespace} is empty. `aidex graph namespaces` lists the others.")
        self._redact = Redactor(level, terms)
        self._redacted: list[Record] = []
        self._lost: list[Record] = []
        self._dropped: Counter[str] = Counter()
        # By redacted name, since entities whose names come out alike merge; and by id.
        self._entities: dict[str, Json] = {}
        self._names: dict[int, str] = {}
        self._said: set[tuple[str, str]] = set()
        title = self._clean(title or namespace, "title")

        facts = self._visible(statements.in_namespaces(db, [namespace], "s.object = 0"))
        edges = self._travelling_relations(db, namespace, {fact.subject_id for fact in facts})
        ends = (id for edge in edges for id in (edge.subject_id, edge.object_id))
        labels = defaultdict(set)
        for edge in edges:
            labels[edge.object_id].add(edge.text)
        for id, record in sorted(entities.records(db, {*(fact.subject_id for fact in facts), *ends}).items()):
            self._add_entity(id, record, sorted(labels[id]))
        for fact in facts:
            self._add_fact(fact)
        relations = self._relations(edges)
        packed = [compact(entity) for entity in self._entities.values()]
        self._account_for_entities(db)
        stats = {
            "entities": len(packed),
            "relations": len(relations),
            "observations": len(self._said),
            "consideredEntities": len(self._exact),
            "omittedChunks": _passages(db, namespace),
            "omittedProvenance": sum(len(each.sources) for each in (*facts, *edges)),
            **{key: self._dropped[key] for key in ("droppedRelations", "droppedAssertions")},
            "droppedEntities": len(self._exact) - len(self._names),
            "mergedAfterScrub": len(self._names) - len(packed),
        }
        self.pack = compact(
            {
                "format": FORMAT,
                "version": VERSION,
                "title": title,
                "exportedAt": _milliseconds(time.time()),
                "scrubLevel": level,
                "stats": compact(stats),
                "redactions": self._redact.summary(),
                "entities": packed,
                "relations": relations,
                "notes": _NOTES,
                "digest": digest_of(packed, relations),
            }
        )

    def summary(self) -> Record:
        stats = self.pack["stats"]
        return {
            "type": "pack",
            "title": self.pack["title"],
            "level": self.pack["scrubLevel"],
            "digest": self.pack["digest"],
            "entities": stats["entities"],
            "facts": stats["observations"],
            "relations": stats["relations"],
            "redactions": self._redact.counts.total(),
            "lost_entities": stats.get("droppedEntities"),
            "lost_facts": stats.get("droppedAssertions"),
            "lost_relations": stats.get("droppedRelations"),
            "merged_entities": stats.get("mergedAfterScrub"),
            "omitted_passages": stats.get("omittedChunks"),
        }

    def preview(self) -> Iterator[Record]:
        yield self.summary()
        yield from ({"type": "rule", **rule} for rule in self._redact.summary())
        yield from (*self._redacted, *self._lost)

    def surviving_credentials(self) -> list[str]:
        content = text_of(self.pack)
        words = set(_WORD.findall(content))
        return sorted(
            each
            for each in self._redact.credentials
            if words.issuperset(_WORD.findall(each)) and each in content
        )

    def _clean(self, text: str, field: str, entity: str = "", headings: Sequence[str] = ()) -> str:
        after = self._redact.under(headings, text)
        if after != text:
            self._redacted.append(
                {"type": "redacted", "entity": entity, "field": field, "before": text, "after": after}
            )
        return after

    def _meaningful(self, text: str, field: str, entity: str, headings: Sequence[str] = ()) -> str:
        """Empty if nothing but placeholders is left."""
        after = self._clean(text, field, entity, headings)
        return after if after == text or re.search(r"\w", _PLACEHOLDER.sub("", after)) else ""

    def _lose(self, statement: Statement, reason: str) -> None:
        self._dropped["droppedRelations" if statement.object_id else "droppedAssertions"] += 1
        self._lost.append(
            {"type": "lost", "what": statement.kind, "text": statement.sentence, "reason": reason}
        )

    def _visible(self, said: Sequence[Statement]) -> list[Statement]:
        for each in said:
            if each.hidden:
                self._lose(each, "It is excluded." if each.excluded else "It was rejected.")
        return [each for each in said if not each.hidden]

    def _travelling_relations(
        self, db: apsw.Connection, namespace: str, with_facts: set[int]
    ) -> list[Statement]:
        """Code and notes travel only if they have a fact, and so their names stay at home."""
        allowed = [id for id, exact in self._exact.items() if id in with_facts or not exact]
        touching = (
            "s.subject IN (SELECT value FROM json_each(?1)) OR s.object IN (SELECT value FROM json_each(?1))"
        )
        edges = self._visible(statements.load(db, f"s.object > 0 AND ({touching})", listed(allowed)))
        kept, inside = [], set(allowed)
        for edge in edges:
            if {edge.namespace, edge.object_namespace} != {namespace}:
                self._lose(edge, "One end is in another namespace.")
            elif not inside.issuperset((edge.subject_id, edge.object_id)):
                if edge.ingested:  # A hub has thousands, and one line of the preview covers them all.
                    self._dropped["droppedRelations"] += 1
                else:
                    self._lose(edge, "One end is code or a note, with no fact.")
            elif edge.expired:
                self._lose(edge, "It has expired, which a pack cannot say of a relation.")
            else:
                kept.append(edge)
        return kept

    def _add_entity(self, id: int, record: Record, labels: Sequence[str]) -> None:
        own = record["name"]
        name, kind = self._clean(own, "name", own, labels), self._clean(record["kind"], "type", own)
        fresh = {"name": name, "type": kind, "observations": [], "aliases": [], "assertions": []}
        entity = self._entities.setdefault(name.lower(), fresh)
        if entity is not fresh:
            reason = f"Its name becomes {name}, so it merges with another."
            self._lost.append({"type": "lost", "what": "name", "text": own, "reason": reason})
        self._names[id] = entity["name"]
        aliases = (self._meaningful(alias, "alias", own) for alias in record["aliases"])
        entity["aliases"] = [
            each for each in dict.fromkeys((*entity["aliases"], *aliases)) if each and each != name
        ]

    def _add_fact(self, fact: Statement) -> None:
        name = self._names[fact.subject_id]
        entity = self._entities[name.lower()]
        text = self._meaningful(fact.text, "fact", fact.subject, [name, *entity["aliases"]])
        if not text or (name, text.lower()) in self._said:
            self._lose(fact, "Redacted, it repeats another." if text else "Redaction leaves nothing of it.")
            return
        self._said.add((name, text.lower()))
        entity["observations"].append(text)
        assertion = {"text": text, "state": fact.state, "confidence": number(fact.confidence)}
        times = {"observedAt": _milliseconds(fact.observed_at), "validUntil": _milliseconds(fact.expires_at)}
        entity["assertions"].append(compact(assertion | times))

    def _relations(self, edges: Sequence[Statement]) -> list[Json]:
        packed: dict[tuple[str, str, str], Json] = {}
        for edge in edges:
            # Axon-x follows only Chinese labels. The English one goes where it keeps a folded synonym.
            chinese = label_of(edge.text).predicate.chinese
            triple = (
                self._names[edge.subject_id],
                self._names[edge.object_id],
                self._clean(chinese, "label", edge.subject),
            )
            if triple[0] == triple[1] or triple in packed:
                self._lose(edge, "Redacted, it is a loop or repeats another.")
                continue
            lines = [*edge.evidence, edge.text] if chinese != edge.text else edge.evidence
            # As one text, or a key that runs over several lines would go unseen.
            evidence = self._meaningful("\n".join(lines), "evidence", edge.subject)
            standing = {"inferred": edge.state == "candidate", "confidence": number(edge.confidence)}
            packed[triple] = compact(
                dict(zip(("from", "to", "label"), triple, strict=True))
                | standing
                | {"state": edge.state, "evidence": evidence.split("\n") if evidence else None}
            )
        return list(packed.values())

    def _account_for_entities(self, db: apsw.Connection) -> None:
        left = [id for id in self._exact if id not in self._names]
        for record in entities.records(db, (id for id in left if not self._exact[id])).values():
            reason = "It has no fact and no relation that travels."
            self._lost.append({"type": "lost", "what": "entity", "text": record["name"], "reason": reason})
        if ingested := sum(self._exact[id] for id in left):
            reason = "Code and notes with no fact stay behind, with the relations among them."
            self._lost.append({"type": "lost", "what": "entity", "count": ingested, "reason": reason})


def _passages(db: apsw.Connection, namespace: str) -> int:
    count: int = db.execute(
        f"SELECT count(*) FROM shelves JOIN passages ON passages.id & {SHELF_MASK} = +shelves.id "
        "WHERE owner = ? AND shelves.source NOT IN (?, ?)",
        (namespace, FACT, ENTITY),
    ).get
    return count


def _milliseconds(moment: float | None) -> int:
    return round((moment or 0) * 1000)
