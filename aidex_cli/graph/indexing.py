"""Keeping the search engine's passages in step with the graph.

Each fact that passes the trust gate is a passage, titled with its entity's names. An entity with no such
fact is a passage of its own, unless it is exact: code is found by name, and has an index elsewhere.
"""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

import apsw

from aidex_cli.graph import names, statements
from aidex_cli.graph.names import listed
from aidex_cli.search import passages
from aidex_cli.search.passages import Passage

FACT, ENTITY = "fact", "entity"

# More names than this would drown a fact's own words.
_ALIASES_IN_TITLE = 6

# The plus keeps SQLite from converting the keys, which would rule out their index.
_INDEXED_TITLE = f"""
    SELECT p.title FROM statements s CROSS JOIN passages p ON p.source = '{FACT}' AND p.key = +s.id
    WHERE s.subject = e.id AND s.object = 0 LIMIT 1
"""


def update(db: apsw.Connection, entities: Collection[int], changed: Collection[int]) -> None:
    """Call it before anything is collected, while the rows of what has gone can still be read."""
    facts: dict[int, int] = dict(
        db.execute(
            "SELECT id, subject FROM statements WHERE id IN (SELECT value FROM json_each(?)) AND object = 0",
            (listed(changed),),
        )
    )
    rows: list[Any] = db.execute(
        f"SELECT id, name, live, ({_INDEXED_TITLE}) FROM entities e "
        "WHERE id IN (SELECT value FROM json_each(?))",
        (listed({*entities, *facts.values()}),),
    ).fetchall()
    aliases = names.aliases(db, (row[0] for row in rows))
    titles = {id: ", ".join((name, *aliases[id][:_ALIASES_IN_TITLE])) for id, name, _, _ in rows}
    retitled = [id for id, _, live, title in rows if not live or title != titles[id]]
    every_fact = (
        "SELECT id, subject FROM statements WHERE subject IN (SELECT value FROM json_each(?)) AND object = 0"
    )
    facts.update(db.execute(every_fact, (listed(retitled),)))

    shelves = defaultdict(list)
    for fact in statements.by_id(db, facts).values():
        if fact.believed:
            shelves[fact.namespace].append(
                Passage(fact.id, fact.text, titles[fact.subject_id], fact.expires_at)
            )
    _replace(db, FACT, facts, shelves)

    shelves = defaultdict(list)
    for id, namespace, kind in db.execute(
        f"""
        SELECT id, namespace, type FROM entities e
        WHERE id IN (SELECT value FROM json_each(?)) AND live AND NOT exact AND NOT EXISTS ({_INDEXED_TITLE})
        """,
        (listed(titles),),
    ):
        shelves[namespace].append(Passage(id, kind, titles[id]))
    _replace(db, ENTITY, titles, shelves)


def _replace(
    db: apsw.Connection, source: str, keys: Collection[int], shelves: dict[str, list[Passage]]
) -> None:
    kept = {passage.key for shelf in shelves.values() for passage in shelf}
    if gone := [key for key in keys if key not in kept]:
        passages.remove(db, source, gone)
    for namespace, shelf in shelves.items():
        passages.put(db, source, namespace, shelf)
