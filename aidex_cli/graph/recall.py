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
from aidex_cli.graph.indexing import ENTITY, FACT
from aidex_cli.graph.mentioned import mentioned
from aidex_cli.graph.names import as_json, listed
from aidex_cli.graph.namespaces import GLOBAL, Reading
from aidex_cli.graph.statements import Statement
from aidex_cli.search import passages, retrieval, words

Part = Literal["fact", "relation", "passage"]

# A default answer, which fits one page of MCP. Facts get this share of the room that passages leave.
_FACTS, _RELATIONS, _PASSAGES, _BARE_ENTITIES = 12, 10, 5, 3
_CHARACTERS = 7800
_FACTS_SHARE = 0.7

# What being named in the query adds to the search engine's score, which is at most 1.
_NAMED = 0.3
# A hit under this share of the best one's score is noise.
_WEAK = 0.3
_SEEDS = 5
# Facts are short, so a word that more of them share than this tells little. It then only adds to scores.
_EFFORT = 600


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
    found = _Found(db, project, reading, query, mode, limit or _FACTS)
    facts = found.records() if "fact" in parts else []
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


class _Found:
    """The direct hits: facts, and entities that have none to show."""

    def __init__(
        self,
        db: apsw.Connection,
        project: Project,
        reading: Reading,
        query: str,
        mode: retrieval.Mode,
        most: int,
    ) -> None:
        self._db, self._project = db, project
        hits = [
            hit
            for owners in _circles(db, reading)
            for hit in retrieval.find(
                query, (FACT, ENTITY), owners, project=project, mode=mode, limit=2 * most, effort=_EFFORT
            )
        ]
        named = {} if mode == "semantic" else mentioned(db, query, reading)
        matches = {int(hit.key): hit.score for hit in hits if hit.source == FACT}
        known = statements.by_id(db, {*matches, *_newest_facts(db, named, most)}).values()
        trusted = [fact for fact in known if fact.trusted]
        self._scores = {
            fact.id: (matches.get(fact.id, 0) + _NAMED * named.get(fact.subject_id, 0)) / (1 + _NAMED)
            for fact in trusted
        }
        bare = dict.fromkeys(named.keys() - {fact.subject_id for fact in trusted}, 0.0)
        bare |= {int(hit.key): hit.score for hit in hits if hit.source == ENTITY}
        bare = {id: (score + _NAMED * named.get(id, 0)) / (1 + _NAMED) for id, score in bare.items()}

        trusted.sort(key=lambda fact: (-self._scores[fact.id], -fact.confidence, -fact.observed_at))
        # However well other projects' facts match, half of the places go to this one's.
        own = [fact for fact in trusted if reading.rank(fact.namespace) < 2][: (most + 1) // 2]
        chosen = set(list(dict.fromkeys(fact.id for fact in (*own, *trusted)))[:most])
        floor, terms = _WEAK * max(self._scores.values(), default=0), words.terms(query)
        # Half of the name OrderService is no reason to recall PaymentService.
        enough = 0.51 if named else 0.5

        def relevant(fact: Statement) -> bool:
            # In a small graph a word that most facts share scores next to nothing, and is still a match.
            return (
                self._scores[fact.id] >= floor
                or named.get(fact.subject_id) == 1
                or (
                    len(hits) < 2 * most
                    and fact.id in matches
                    and words.coverage(terms, fact.sentence) >= enough
                )
            )

        self._facts = [fact for fact in trusted if fact.id in chosen and relevant(fact)]
        self._facts.sort(key=lambda fact: reading.rank(fact.namespace))
        best = sorted((id for id in bare if bare[id] >= floor or id in named), key=lambda id: -bare[id])
        self._bare = {id: bare[id] for id in best[:_BARE_ENTITIES]}

    def records(self) -> list[Record]:
        bare = entities.records(self._db, self._bare) if self._bare else {}
        return [
            *_judged(self._db, self._project, self._facts, self._scores),
            *(bare[id] | {"score": round(score, 3)} for id, score in self._bare.items() if id in bare),
        ]

    def seeds(self) -> dict[int, float]:
        """The entities to follow relations from."""
        best = {fact.subject_id: self._scores[fact.id] for fact in reversed(self._facts)}
        return dict(sorted((self._bare | best).items(), key=lambda item: -item[1])[:_SEEDS])


def _circles(db: apsw.Connection, reading: Reading) -> list[list[str]]:
    """The current namespace is searched apart from the others, which could otherwise crowd it out."""
    owners = {owner for _, owner in passages.shelves(db, (FACT, ENTITY), reading.names).values()}
    near = owners & {reading.current, GLOBAL}
    return [list(circle) for circle in (near, owners - near) if circle]


def _newest_facts(db: apsw.Connection, subjects: Iterable[int], most: int) -> list[int]:
    rows = db.execute(
        """
        SELECT s.id FROM json_each(?) j CROSS JOIN statements s
        ON s.id IN (SELECT id FROM statements WHERE subject = j.value AND object = 0 ORDER BY id DESC LIMIT ?)
        """,
        (listed(subjects), most),
    )
    return [id for (id,) in rows]


def _fitting(records: Iterable[Record], room: float) -> Iterator[Record]:
    for record in records:
        if (room := room - _size(record)) < 0:
            return
        yield record


def _size(record: Record) -> int:
    printed = {field: value for field, value in record.items() if value is not None}
    return len(as_json(printed)) + 1
