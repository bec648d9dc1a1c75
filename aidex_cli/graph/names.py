"""Which entity a name means."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import apsw

# A mention's role, in the order in which it gets to name the entity.
CHOSEN, NAME, EXACT, ALIAS, HANDLE = range(5)
# CHOSEN: given by a rename. EXACT and HANDLE: the name and the aliases of an exact entity.

# Not between digits, where it keeps 1-2 from being 12, and not a minus sign or the end of `C--`.
_SEPARATOR = re.compile(r"[\s_-](?:(?<=[^\d\s_-].)[\s_-]*+(?=.)|(?<=\d.)[\s_-]*+(?=\D))")
_GAP = re.compile(r"[\s_-]+")

as_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


def folded(text: str) -> str:
    """`text` without differences of case, width or spacing."""
    if not text.isascii():
        from unicodedata import normalize

        text = normalize("NFKC", text)
    return " ".join(text.casefold().split())


def key_of(name: str) -> str:
    """What `OrderService`, `order-service` and `Order Service` have in common."""
    key = folded(name)
    if key.isalnum():
        return key
    return _GAP.sub("-", _SEPARATOR.sub("", key))


def listed(values: Iterable[object]) -> str:
    """A parameter for `IN (SELECT value FROM json_each(?))`."""
    return as_json(list(values))


class Bearer(NamedTuple):
    """An entity that goes, or went, by some name."""

    id: int
    namespace: str
    name: str
    exact: bool
    # The role of the mention; None if that is no longer live.
    role: int | None

    @property
    def is_named(self) -> bool:
        return self.role in (CHOSEN, NAME, EXACT)


def bearers(
    db: apsw.Connection, keys: Iterable[str], namespaces: Sequence[str] | None
) -> defaultdict[str, list[Bearer]]:
    """The entities under each of these keys, oldest first. One may appear in several roles."""
    found: defaultdict[str, list[Bearer]] = defaultdict(list)
    rows = db.execute(
        """
        SELECT m.key, e.id, e.namespace, e.name, e.exact,
               CASE WHEN e.live AND m.removed_by = 0 AND m.source NOT IN (SELECT id FROM excluded_sources)
               THEN m.role END
        FROM json_each(:keys) k CROSS JOIN mentions m ON m.key = k.value
        CROSS JOIN entities e ON e.id = m.entity
        UNION
        SELECT e.key, e.id, e.namespace, e.name, e.exact, NULL
        FROM json_each(:keys) k CROSS JOIN entities e ON e.key = k.value WHERE NOT e.live
        ORDER BY 2
        """,
        {"keys": listed(keys)},
    )
    for key, *bearer in rows:
        if namespaces is None or bearer[1] in namespaces:
            found[key].append(Bearer(*bearer))
    return found


def meant(name: str, among: Sequence[Bearer], *, handles: bool = False) -> list[Bearer]:
    """The live entities with the best claim to `name`: several if it is only a label that they share."""
    key = key_of(name)
    tiers = (
        [each for each in among if each.is_named and each.name == name],
        [each for each in among if each.is_named and not each.exact and key_of(each.name) == key],
        [each for each in among if (each.is_named and not each.exact) or each.role == ALIAS],
        [each for each in among if handles and each.role is not None],
    )
    return list({each.id: each for each in next(filter(None, tiers), [])}.values())


def aliases(db: apsw.Connection, entities: Iterable[int]) -> defaultdict[int, list[str]]:
    """Each entity's other names, oldest first."""
    found: defaultdict[int, list[str]] = defaultdict(list)
    rows = db.execute(
        """
        SELECT e.id, m.name
        FROM json_each(?) j CROSS JOIN entities e ON e.id = j.value CROSS JOIN mentions m ON m.entity = e.id
        WHERE m.removed_by = 0 AND m.source NOT IN (SELECT id FROM excluded_sources)
          AND m.name != e.name COLLATE NOCASE
        GROUP BY e.id, m.name COLLATE NOCASE ORDER BY min(m.id)
        """,
        (listed(entities),),
    )
    for entity, name in rows:
        found[entity].append(name)
    return found
