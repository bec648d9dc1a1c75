"""Bringing all that is derived up to date, after mentions, claims or reviews have changed."""

from collections.abc import Collection
from itertools import groupby
from operator import itemgetter

import apsw

from aidex_cli.graph import indexing
from aidex_cli.graph.names import CHOSEN, EXACT, HANDLE, NAME, listed


def settle(db: apsw.Connection, entities: Collection[int], statements: Collection[int]) -> None:
    _name(db, entities)
    indexing.update(db, entities, statements)
    _collect(db, entities, statements)


def _name(db: apsw.Connection, entities: Collection[int]) -> None:
    """An entity has the name and the type that were last chosen for it, else the first that it was given."""
    rows = db.execute(
        f"""
        SELECT entity, key, name, type, role FROM mentions
        WHERE entity IN (SELECT value FROM json_each(?)) AND removed_by = 0 AND role != {HANDLE}
          AND source NOT IN (SELECT id FROM excluded_sources)
        ORDER BY entity, role > {EXACT}, CASE role WHEN {CHOSEN} THEN -id ELSE id END
        """,
        (listed(entities),),
    ).fetchall()
    named = {}
    for entity, group in groupby(rows, itemgetter(0)):
        mentions = list(group)
        kind = next((mention[3] for mention in mentions if mention[3]), "")
        exact = any(mention[4] == EXACT for mention in mentions)
        named[entity] = (*mentions[0][1:3], kind, exact and mentions[0][4] != NAME, entity)
    db.executemany(
        "UPDATE entities SET key = ?1, name = ?2, type = ?3, exact = ?4, live = 1 "
        "WHERE id = ?5 AND (name, type, exact, live) != (?2, ?3, ?4, 1)",
        named.values(),
    )
    db.executemany("UPDATE entities SET live = 0 WHERE id = ?", [(id,) for id in entities if id not in named])


def _collect(db: apsw.Connection, entities: Collection[int], statements: Collection[int]) -> None:
    """Delete what nothing refers to any more."""
    ends = db.execute(
        """
        DELETE FROM statements WHERE id IN (SELECT value FROM json_each(?))
          AND NOT EXISTS (SELECT 1 FROM claims WHERE statement = statements.id)
          AND NOT EXISTS (SELECT 1 FROM reviews WHERE statement = statements.id)
          AND NOT EXISTS (SELECT 1 FROM pins WHERE statement = statements.id)
        RETURNING subject, object
        """,
        (listed(statements),),
    ).fetchall()
    db.execute(
        """
        DELETE FROM entities WHERE id IN (SELECT value FROM json_each(?)) AND NOT live
          AND NOT EXISTS (SELECT 1 FROM mentions WHERE entity = entities.id)
          AND NOT EXISTS (SELECT 1 FROM statements WHERE subject = entities.id)
          AND NOT EXISTS (SELECT 1 FROM statements WHERE object = entities.id AND object > 0)
        """,
        (listed({*entities, *(id for pair in ends for id in pair)}),),
    )
