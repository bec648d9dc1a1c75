"""Facts and relations as they stand: their live claims combined, and reviews laid over them."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import apsw

from aidex_cli.core.durations import iso
from aidex_cli.core.records import Record
from aidex_cli.graph import conflicts
from aidex_cli.graph.model import CONFIDENCE, TRUSTED_FROM
from aidex_cli.graph.names import listed
from aidex_cli.graph.sources import IMPORT

EXCLUDED = "excluded"

# For counting without loading: SQL for a live statement `s` that is not `hidden`.
VISIBLE = """
    EXISTS (
        SELECT 1 FROM claims WHERE statement = s.id AND removed_by = 0
          AND source NOT IN (SELECT id FROM excluded_sources)
          AND (state != 'rejected' OR s.id IN (SELECT statement FROM reviews WHERE removed_by = 0))
    )
    AND s.id NOT IN (SELECT statement FROM reviews
                     WHERE removed_by = 0 AND verdict IN ('rejected', 'excluded'))
    AND s.subject NOT IN (SELECT id FROM entities WHERE NOT live)
    AND s.object NOT IN (SELECT id FROM entities WHERE NOT live)
"""

# For a source whose name is in one namespace only.
_SAID_BY = (
    "SELECT statement FROM claims WHERE source = (SELECT id FROM sources WHERE name = ?) AND removed_by = 0"
)

# Older facts are flagged: the code has probably moved on.
_OLD_DAYS = 90
# Demoting lowers any confidence above this to a candidate's.
_CANDIDATE_AT_MOST = 0.6
_SOURCES_SHOWN = 5
_BELIEVED = ("verified", "asserted")
_STRENGTH = {state: rank for rank, state in enumerate(CONFIDENCE)}


class Statement(NamedTuple):
    id: int
    namespace: str
    subject_id: int
    subject: str
    # A fact's text, or a relation's label.
    text: str
    # 0 and None for a fact.
    object_id: int
    object: str | None
    object_namespace: str | None
    topic: int | None
    # Whether both ends are code or notes, which are related in bulk.
    ingested: bool
    state: str
    confidence: float
    # The one that counts most comes first.
    sources: list[str]
    evidence: list[str]
    quotation: str
    observed_at: float
    expires_at: float | None
    reviewed: bool
    excluded: bool

    @property
    def kind(self) -> str:
        return "relation" if self.object_id else "fact"

    @property
    def ref(self) -> str:
        """How records and commands name it."""
        return f"{self.kind}:{self.id}"

    @property
    def expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= time.time()

    @property
    def believed(self) -> bool:
        """Whether it passes the trust gate, leaving time aside."""
        return self.state in _BELIEVED and self.confidence >= TRUSTED_FROM and not self.excluded

    @property
    def trusted(self) -> bool:
        return self.believed and not self.expired

    @property
    def hidden(self) -> bool:
        return self.excluded or self.state == "rejected"

    @property
    def sentence(self) -> str:
        return (
            f"{self.subject} {self.text} {self.object}" if self.object_id else f"{self.subject}: {self.text}"
        )

    def record(self, *, full: bool = True) -> Record:
        """Without `full`, only what a reader needs in order to weigh it."""
        record: Record = {"type": self.kind, "id": self.ref}
        if self.object_id:
            record |= {"from": self.subject, "label": self.text, "to": self.object}
        else:
            record |= {"entity": self.subject, "text": self.text}
        days = max(0, int((time.time() - self.observed_at) // 86400))
        record |= {
            "state": self.state,
            "confidence": self.confidence,
            "source": self.sources[0],
            "namespace": self.namespace,
            "to_namespace": self.object_namespace if self.object_namespace != self.namespace else None,
            "age_days": days,
            "old": (days > _OLD_DAYS and not self.object_id) or None,
            "expires": iso(self.expires_at),
            "expired": self.expired or None,
            "excluded": self.excluded or None,
        }
        if full:
            record |= {
                "other_sources": self.sources[1:_SOURCES_SHOWN],
                "evidence": self.evidence,
                "quotation": self.quotation,
                "observed": iso(self.observed_at),
            }
        return record


def load(db: apsw.Connection, where: str, *values: Any, dormant: bool = False) -> list[Statement]:
    """The live statements, oldest first, that meet a condition on `s`, its subject `a` and its object `b`.

    `dormant` adds those of entities that went when their last fact was excluded.
    """
    rows = db.execute(
        f"""
        SELECT s.id, a.namespace, s.subject, a.name, s.text, s.object, b.name, b.namespace, s.topic,
               c.state, c.confidence, o.name, c.evidence, c.quotation, c.observed_at, c.expires_at,
               r.verdict, r.reviewed_at, c.wording, a.exact AND b.exact IS 1
        FROM statements s
        CROSS JOIN entities a ON a.id = s.subject
        LEFT JOIN entities b ON b.id = s.object
        CROSS JOIN claims c ON c.statement = s.id
        CROSS JOIN sources o ON o.id = c.source
        LEFT JOIN reviews r ON r.statement = s.id AND r.removed_by = 0
        WHERE ({where}) AND ({dormant} OR a.live AND (s.object = 0 OR b.live))
          AND c.removed_by = 0 AND c.source NOT IN (SELECT id FROM excluded_sources)
        ORDER BY s.id
        """,
        values,
    )
    return [_combined(list(group)) for _, group in groupby(rows, itemgetter(0))]


def _combined(rows: list[Any]) -> Statement:
    """The strongest state and its highest confidence. Expiry is the newest claim's, a pack's last."""
    if len(rows) > 1:
        rows.sort(key=lambda row: (_STRENGTH[row[9]], row[11].startswith(IMPORT), -row[14]))
    first = rows[0]
    state, confidence, source, evidence, quotation, observed_at, expires_at, verdict = first[9:17]
    sources, lines = [source], evidence.split("\n") if evidence else []
    excluded = reviewed = False
    if len(rows) > 1 or verdict:
        peers = [row for row in rows if row[9] == state or row[9] in _BELIEVED]
        confidence = max(row[10] for row in peers)
        expires_at = max(peers, key=lambda row: (not row[11].startswith(IMPORT), row[14]))[15]
        observed_at = max(row[14] for row in rows)
        sources = list(dict.fromkeys(row[11] for row in rows))
        lines = list(dict.fromkeys(line for row in rows for line in row[12].split("\n") if line))
        quotation = next((row[13] for row in rows if row[13]), "")
        verdicts = {row[16]: row[17] for row in rows if row[16]}
        excluded = verdicts.pop(EXCLUDED, None) is not None
        for verdict, reviewed_at in verdicts.items():
            state, reviewed = verdict, True
            if verdict == "verified":
                confidence, observed_at = 1.0, max(observed_at, reviewed_at)
            elif verdict == "asserted":
                confidence = max(confidence, CONFIDENCE[verdict])
            elif verdict == "candidate" and confidence > _CANDIDATE_AT_MOST:
                confidence = CONFIDENCE[verdict]
    standing = state, confidence, sources, lines, quotation, observed_at, expires_at, reviewed, excluded
    statement = Statement._make((*first[:9], first[19], *standing))
    wording = next((row[18] for row in rows if row[18]), None)
    return statement._replace(text=wording) if wording else statement


def by_id(db: apsw.Connection, ids: Iterable[int]) -> dict[int, Statement]:
    return {each.id: each for each in load(db, "s.id IN (SELECT value FROM json_each(?))", listed(ids))}


def facts_of(db: apsw.Connection, entities: Iterable[int]) -> list[Statement]:
    return load(db, "s.subject IN (SELECT value FROM json_each(?)) AND s.object = 0", listed(entities))


def around(db: apsw.Connection, entity: int) -> list[Statement]:
    """An entity's facts, and its relations in both directions."""
    return load(db, "s.subject = ?1 OR (s.object = ?1 AND s.object > 0)", entity)


def in_namespaces(db: apsw.Connection, namespaces: Sequence[str] | None, where: str = "1") -> list[Statement]:
    if namespaces is None:
        return load(db, where)
    return load(db, f"a.namespace IN (SELECT value FROM json_each(?)) AND ({where})", listed(namespaces))


def of_source(db: apsw.Connection, source: str) -> list[Statement]:
    said = "SELECT statement FROM sources JOIN claims ON source = id WHERE name = ? AND removed_by = 0"
    return load(db, f"s.id IN ({said})", source)


def pages_of_source(db: apsw.Connection, source: str, size: int) -> Iterator[list[Statement]]:
    """The same with the dormant ones, for a source that may have said more than memory should hold."""
    page, last = f"s.id IN ({_SAID_BY} AND statement > ? ORDER BY statement LIMIT {size})", 0
    while said := load(db, page, source, last, dormant=True):
        yield said
        last = said[-1].id


class Conflict(NamedTuple):
    first: Statement
    second: Statement
    reason: str

    def record(self) -> Record:
        return {
            "type": "conflict",
            "entity": self.first.subject,
            "reason": self.reason,
            "ids": [self.first.ref, self.second.ref],
            "texts": [self.first.text, self.second.text],
            "sources": [self.first.sources[0], self.second.sources[0]],
            "namespace": self.first.namespace,
        }


def conflict_records(found: Iterable[Conflict]) -> list[Record]:
    """One for each pair, although both of its facts lead to it."""
    return list({(each.first.id, each.second.id): each.record() for each in found}.values())


def conflicts_among(facts: Iterable[Statement]) -> dict[int, Conflict]:
    """For each trusted fact that another of these contradicts, its conflict with the first that does."""
    topics: defaultdict[tuple[int, int | None], list[Statement]] = defaultdict(list)
    for fact in facts:
        if not fact.object_id and fact.trusted:
            topics[fact.subject_id, fact.topic].append(fact)
    found = {}
    for group in topics.values():
        if len(group) > 1:
            # Two values can both be true, and verifying each is how a user says so.
            vouched = all(fact.reviewed and fact.state == "verified" for fact in group)
            for one, (other, reason) in conflicts.opponents([fact.text for fact in group]).items():
                if vouched and reason == "value":
                    continue
                found[group[one].id] = Conflict(group[min(one, other)], group[max(one, other)], reason)
    return found


def conflicts_of(db: apsw.Connection, facts: Iterable[Statement]) -> dict[int, Conflict]:
    """The same against everything else that is known of their entities."""
    topics = {(fact.subject_id, fact.topic) for fact in facts if not fact.object_id}
    return (
        _conflicts(db, "SELECT value ->> 0, value ->> 1 FROM json_each(?)", listed(topics)) if topics else {}
    )


def conflicts_of_source(db: apsw.Connection, source: str) -> dict[int, Conflict]:
    """The same for all the facts of a source."""
    return _conflicts(db, f"SELECT DISTINCT subject, topic FROM statements WHERE id IN ({_SAID_BY})", source)


def _conflicts(db: apsw.Connection, topics: str, value: str) -> dict[int, Conflict]:
    rivals = f"""
        WITH wanted (subject, topic) AS ({topics})
        SELECT rival.id FROM wanted CROSS JOIN statements rival
        ON rival.subject = wanted.subject AND rival.topic = wanted.topic
        WHERE EXISTS (
            SELECT 1 FROM statements WHERE subject = rival.subject AND topic = rival.topic AND id != rival.id
        )
    """
    return conflicts_among(load(db, f"s.id IN ({rivals})", value))
