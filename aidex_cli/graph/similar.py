"""Pointing out a new fact that nearly repeats an earlier one. Both are kept: one may correct the other."""

from collections import defaultdict
from collections.abc import Sequence

import apsw

from aidex_cli.graph.names import listed
from aidex_cli.graph.statements import Statement
from aidex_cli.search import words

# The share of their words that they have in common.
_SIMILAR_FROM = 0.8
# Only in a write of a few facts, and against an entity's newest, so that the cost is bounded.
_COMPARED = 50


def similar_facts(db: apsw.Connection, said: Sequence[Statement], first_new: int) -> dict[int, str]:
    if len(said) > _COMPARED:
        return {}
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
