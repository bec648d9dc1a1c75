"""Bringing all that is derived up to date, after mentions, claims or reviews have changed."""

from collections.abc import Collection
from itertools import groupby
from operator import itemgetter

import apsw

from aidex_cli.graph import indexing, sources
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
    emptied = _emptied(db, entities) if sources.any_exclusion(db) else ()
    for entity, group in groupby(rows, itemgetter(0)):
        mentions = list(group)
        if entity in emptied or all(mention[4] == CHOSEN for mention in mentions):
            continue
        kind = next((mention[3] for mention in mentions if mention[3]), "")
        exact = any(mention[4] == EXACT for mention in mentions)
        named[entity] = (*mentions[0][1:3], kind, exact and mentions[0][4] != NAME, entity)
    db.executemany(
        "UPDATE entities SET key = ?1, name = ?2, type = ?3, exact = ?4, live = 1 "
        "WHERE id = ?5 AND (name, type, exact, live) != (?2, ?3, ?4, 1)",
        named.values(),
    )
    db.executemany("UPDATE entities SET live = 0 WHERE id = ?", [(id,) for id in entities if id not in named])


def _emptied(db: apsw.Connection, entities: Collection[int]) -> set[int]:
    """Those whose facts are all excluded. They go with their relations, unless one was stated since."""
    rows = db.execute(
        """
        WITH said (entity, excluded_at) AS (
            SELECT e.id, coalesce(
                (SELECT reviewed_at FROM reviews
                 WHERE statement = s.id AND verdict = 'excluded' AND removed_by = 0),
                (SELECT made_at FROM exclusions JOIN curations ON curations.id = exclusions.made_by
                 WHERE exclusions.source = c.source AND exclusions.removed_by = 0))
            FROM json_each(?) j CROSS JOIN entities e ON e.id = j.value AND NOT e.exact
            CROSS JOIN statements s ON s.subject = e.id AND s.object = 0
            CROSS JOIN claims c ON c.statement = s.id AND c.removed_by = 0
        ), emptied (entity, since) AS (
            SELECT entity, max(excluded_at) FROM said GROUP BY entity HAVING count(excluded_at) = count(*)
        )
        SELECT entity FROM emptied WHERE NOT EXISTS (
            SELECT 1 FROM statements s JOIN claims c ON c.statement = s.id
            WHERE (s.subject = entity OR s.object = entity) AND s.object > 0 AND c.observed_at > since
              AND c.removed_by = 0 AND c.source NOT IN (SELECT id FROM excluded_sources)
        )
        """,
        (listed(entities),),
    )
    return {id for (id,) in rows}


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
