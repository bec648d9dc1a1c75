"""A query's direct hits: what the search engine finds, lifted where the query names the entity."""

from collections.abc import Collection, Sequence

import apsw

from aidex_cli.core.project import Project
from aidex_cli.graph import sources, statements
from aidex_cli.graph.indexing import ENTITY, FACT
from aidex_cli.graph.mentioned import mentioned
from aidex_cli.graph.names import listed
from aidex_cli.graph.namespaces import GLOBAL, Reading
from aidex_cli.graph.statements import Statement
from aidex_cli.search import passages, retrieval, words

# What being named in the query adds to the search engine's score, which is at most 1.
_NAMED = 0.3
# A hit under this share of the best one's score is noise.
_WEAK = 0.3
_BARE_ENTITIES = 3
_SEEDS = 5
# Facts are short, so a word that more of them share than this tells little. It then only adds to scores.
_EFFORT = 600


class Matches:
    """`facts` in recall's order, with their `scores`; and `bare`, the entities that have none to show."""

    def __init__(
        self,
        db: apsw.Connection,
        project: Project,
        reading: Reading,
        query: str,
        mode: retrieval.Mode,
        most: int,
    ) -> None:
        self._named = {} if mode == "semantic" else mentioned(db, query, reading)
        # Being named can lift a fact from further down.
        depth = 2 * most if self._named else most + _BARE_ENTITIES
        # A model's descriptions of files come after what people decided, and take none of its places.
        depth += sources.count(db, sources.DESCRIPTION)
        hits = [
            hit
            for owners in _circles(db, reading)
            for hit in retrieval.find(
                query, (FACT, ENTITY), owners, project=project, mode=mode, limit=depth, effort=_EFFORT
            )
        ]
        found = {int(hit.key): hit.score for hit in hits if hit.source == FACT}
        known = statements.by_id(db, {*found, *_newest_facts(db, self._named, most)}).values()
        trusted = [fact for fact in known if fact.trusted]
        self.scores = {fact.id: self._lifted(found.get(fact.id, 0), fact.subject_id) for fact in trusted}
        trusted.sort(key=lambda fact: (-self.scores[fact.id], -fact.confidence, -fact.observed_at))
        trusted.sort(key=lambda fact: fact.sources[0].startswith(sources.DESCRIPTION))
        self._floor = _WEAK * self.scores[trusted[0].id] if trusted else 0

        self.facts = [fact for fact in _places(trusted, reading, most) if self._is_relevant(fact, query)]
        self.facts.sort(key=lambda fact: reading.rank(fact.namespace))

        bare = dict.fromkeys(self._named.keys() - {fact.subject_id for fact in trusted}, 0.0)
        bare |= {int(hit.key): hit.score for hit in hits if hit.source == ENTITY}
        bare = {id: self._lifted(score, id) for id, score in bare.items()}
        strong = [id for id in bare if bare[id] >= self._floor or id in self._named]
        self.bare = {id: bare[id] for id in sorted(strong, key=lambda id: -bare[id])[:_BARE_ENTITIES]}

    def seeds(self) -> dict[int, float]:
        """The entities to follow relations from."""
        best = {fact.subject_id: self.scores[fact.id] for fact in reversed(self.facts)}
        return dict(sorted((self.bare | best).items(), key=lambda item: -item[1])[:_SEEDS])

    def _lifted(self, score: float, entity: int) -> float:
        return (score + _NAMED * self._named.get(entity, 0)) / (1 + _NAMED)

    def _is_relevant(self, fact: Statement, query: str) -> bool:
        if self.scores[fact.id] >= self._floor or self._named.get(fact.subject_id) == 1:
            return True
        # In a small graph a word that most facts share scores next to nothing, and is still a match.
        # But half of the name OrderService is no reason to recall PaymentService.
        share = words.coverage(words.terms(query), fact.sentence)
        return share > 0.5 if self._named else share >= 0.5


def _places(ranked: Sequence[Statement], reading: Reading, most: int) -> list[Statement]:
    """The best, in order. However well other projects' facts match, half of the places go to this one's."""
    own = [fact for fact in ranked if fact.namespace in (reading.current, GLOBAL)][: (most + 1) // 2]
    chosen = set(list(dict.fromkeys(fact.id for fact in (*own, *ranked)))[:most])
    return [fact for fact in ranked if fact.id in chosen]


def _circles(db: apsw.Connection, reading: Reading) -> list[list[str]]:
    """The current namespace is searched apart from the others, which could otherwise crowd it out."""
    owners = {owner for _, owner in passages.shelves(db, (FACT, ENTITY), reading.names).values()}
    near = owners & {reading.current, GLOBAL}
    return [list(circle) for circle in (near, owners - near) if circle]


def _newest_facts(db: apsw.Connection, subjects: Collection[int], most: int) -> list[int]:
    if not subjects:
        return []
    rows = db.execute(
        """
        SELECT s.id FROM json_each(?) j CROSS JOIN statements s
        ON s.id IN (SELECT id FROM statements WHERE subject = j.value AND object = 0 ORDER BY id DESC LIMIT ?)
        """,
        (listed(subjects), most),
    )
    return [id for (id,) in rows]
