"""How far a graph can be trusted, and what to put right."""

from collections.abc import Iterator, Sequence
from math import ceil
from typing import NamedTuple

import apsw

from aidex_cli.core.memory import existing_memory
from aidex_cli.core.project import Project
from aidex_cli.core.records import Record
from aidex_cli.graph import pins, predicates, statements
from aidex_cli.graph.names import listed
from aidex_cli.graph.namespaces import Reading
from aidex_cli.graph.statements import Statement

# A label outside the vocabulary that is longer than this is a sentence, which no other relation will share.
_LABEL_WORDS, _LABEL_CHARACTERS = 3, 6


class Problem(NamedTuple):
    name: str
    severity: str
    # The penalty if all that could be affected were.
    weight: int
    fix: str


CONFLICTING = Problem("conflicting", "error", 30, "Reject, edit or delete the wrong one.")
CODE_CHANGED = Problem("code_changed", "warning", 25, "If it still holds, use `curate review confirm`.")
EXPIRED = Problem("expired", "warning", 20, "Delete it, or renew it with `curate edit --expires`.")
CANDIDATE = Problem("candidate_relation", "warning", 15, "Verify or reject it.")
LONG_LABEL = Problem("long_label", "warning", 10, "Edit it to a short predicate.")
ISOLATED = Problem("isolated", "info", 10, "Relate it to another entity.")


def conflicts(reading: Reading) -> Iterator[Record]:
    db = existing_memory()
    if db is None:
        return
    shared = "(s.subject, s.topic) IN (SELECT subject, topic FROM statements WHERE topic IS NOT NULL "
    shared += "GROUP BY 1, 2 HAVING count(*) > 1)"
    found = statements.conflicts_among(statements.in_namespaces(db, reading.names, shared))
    yield from statements.conflict_records(found.values())


def health(project: Project, reading: Reading) -> Iterator[Record]:
    """Code and notes that were ingested in bulk are not judged: they would drown every problem."""
    db = existing_memory()
    stated = statements.in_namespaces(db, reading.names, "NOT (a.exact AND b.exact IS 1)") if db else []
    said = [each for each in stated if not each.hidden]
    facts = [each for each in said if not each.object_id]
    relations = [each for each in said if each.object_id]
    entities = _entities(db, reading) if db else []
    clashes = statements.conflicts_among(facts)
    code = pins.standing(db, project, (fact.id for fact in facts if fact.trusted)) if db else {}
    affected = {
        CONFLICTING: _issues([fact for fact in facts if fact.id in clashes]),
        CODE_CHANGED: [
            _issues([fact])[0] | code[fact.id] for fact in facts if code.get(fact.id, {}).get("code")
        ],
        EXPIRED: _issues([fact for fact in facts if fact.expired]),
        CANDIDATE: _issues([each for each in relations if each.state == "candidate"]),
        LONG_LABEL: _issues([each for each in relations if _is_long(each.text)]),
        ISOLATED: [{"id": f"entity:{id}", "entity": name} for id, name, related in entities if not related],
    }
    totals = {CANDIDATE: len(relations), LONG_LABEL: len(relations), ISOLATED: len(entities)}
    penalty = sum(
        ceil(problem.weight * len(issues) / totals.get(problem, len(facts)))
        for problem, issues in affected.items()
        if issues
    )
    yield {
        "type": "health",
        "namespace": reading.current,
        "score": max(0, 100 - penalty) if entities or said else 0,
        "entities": len(entities),
        "facts": len(facts),
        "relations": len(relations),
        "trusted_facts": sum(fact.trusted and fact.id not in clashes for fact in facts),
        "candidate_facts": sum(fact.state == "candidate" for fact in facts),
        "trusted_relations": sum(each.trusted for each in relations),
        **{problem.name: len(issues) for problem, issues in affected.items()},
    }
    for problem, issues in affected.items():
        for issue in issues:
            yield {
                "type": "issue",
                "severity": problem.severity,
                "problem": problem.name,
                **issue,
                "fix": problem.fix,
            }


def _issues(said: Sequence[Statement]) -> list[Record]:
    return [
        {"id": each.ref, "entity": each.subject, "text": f"{each.text} {each.object or ''}".rstrip()}
        for each in said
    ]


def _is_long(label: str) -> bool:
    long = len(label.split()) > _LABEL_WORDS if label.isascii() else len(label) > _LABEL_CHARACTERS
    return long and not predicates.is_known(label)


def _entities(db: apsw.Connection, reading: Reading) -> list[tuple[int, str, bool]]:
    rows = db.execute(
        f"""
        SELECT id, name, EXISTS (
            SELECT 1 FROM statements s
            WHERE ((subject = e.id AND +object > 0) OR (object = e.id AND object > 0))
              AND {statements.VISIBLE}
        )
        FROM entities e WHERE live AND NOT exact AND (? OR namespace IN (SELECT value FROM json_each(?)))
        """,
        (reading.names is None, listed(reading.names or ())),
    )
    return list(rows)
