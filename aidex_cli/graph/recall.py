"""Answering a question from the graph: facts, the relations around them, and passages."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal

import apsw

from aidex_cli.core.errors import BadInput
from aidex_cli.core.memory import existing_memory
from aidex_cli.core.project import Project
from aidex_cli.core.records import Record
from aidex_cli.graph import entities, pins, quoted, statements
from aidex_cli.graph.expansion import expand
from aidex_cli.graph.matches import Matches
from aidex_cli.graph.names import as_json
from aidex_cli.graph.namespaces import Reading
from aidex_cli.graph.statements import Statement
from aidex_cli.search import retrieval

Part = Literal["fact", "relation", "passage"]

# A default answer, which fits one page of MCP. Facts get this share of the room that passages leave.
_FACTS, _RELATIONS, _PASSAGES = 12, 10, 5
_CHARACTERS = 7800
_FACTS_SHARE = 0.7


def recall(
    project: Project,
    reading: Reading,
    query: str,
    mode: retrieval.Mode = "hybrid",
    parts: Sequence[Part] = (),
    limit: int | None = None,
) -> list[Record]:
    """Without a limit, as much as is worth an agent's context; with one, up to that many of each part."""
    if not query.strip():
        raise BadInput("The query is empty. Say what to recall, or use `aidex graph overview`.")
    db = existing_memory()
    if db is None:
        return []
    parts = parts or ("fact", "relation", "passage")
    quotes = quoted.recalled(query, reading, project, mode, limit or _PASSAGES) if "passage" in parts else []
    if "fact" not in parts and "relation" not in parts:
        return quotes
    found = Matches(db, project, reading, query, mode, limit or _FACTS)
    facts = _direct(db, project, found) if "fact" in parts else []
    relations = expand(db, found.seeds(), reading, limit or _RELATIONS) if "relation" in parts else iter(())
    if limit:
        return [*facts, *relations, *quotes]
    room = _CHARACTERS - sum(map(_size, quotes))
    facts = list(_fitting(facts, room * _FACTS_SHARE)) or facts[:1]
    return [*facts, *_fitting(relations, room - sum(map(_size, facts))), *quotes]


def standing(project: Project, scores: Mapping[int, float]) -> list[Record]:
    """Facts that the search engine found, by id, as recall would print them and in the same order."""
    db = existing_memory()
    if db is None or not scores:
        return []
    known = statements.by_id(db, scores)
    return _judged(db, project, [known[id] for id in scores if id in known and known[id].trusted], scores)


def _direct(db: apsw.Connection, project: Project, found: Matches) -> list[Record]:
    bare = entities.records(db, found.bare) if found.bare else {}
    return [
        *_judged(db, project, found.facts, found.scores),
        *(bare[id] | {"score": round(score, 3)} for id, score in found.bare.items() if id in bare),
    ]


def _judged(
    db: apsw.Connection, project: Project, facts: Sequence[Statement], scores: Mapping[int, float]
) -> list[Record]:
    """A fact that another contradicts appears only as that conflict."""
    conflicts = statements.conflicts_of(db, facts)
    code = pins.standing(db, project, (fact.id for fact in facts))
    records: dict[object, Record] = {}
    for fact in facts:
        score = {"score": round(scores[fact.id], 3)}
        if conflict := conflicts.get(fact.id):
            records.setdefault((conflict.first.id, conflict.second.id), conflict.record() | score)
        else:
            records[fact.id] = fact.record(full=False) | code.get(fact.id, {}) | score
    return list(records.values())


def _fitting(records: Iterable[Record], room: float) -> Iterator[Record]:
    for record in records:
        if (room := room - _size(record)) < 0:
            return
        yield record


def _size(record: Record) -> int:
    printed = {field: value for field, value in record.items() if value is not None}
    return len(as_json(printed)) + 1
