"""Erasing what curation only hid, for the day that a secret was remembered by mistake."""

import os
from typing import Any

import apsw

from aidex_cli.core.memory import home
from aidex_cli.core.records import Record
from aidex_cli.core.report import warn
from aidex_cli.core.sqlite import transaction
from aidex_cli.graph import sources
from aidex_cli.graph.settling import settle

# What a pack or an ingested file said stays retired: erased, it would return with the next ingest.
_SAID_ONCE = "source IN (SELECT id FROM sources WHERE name = '{}' OR {})".format(
    sources.MANUAL, " OR ".join(f"name GLOB '{surface}:*'" for surface in ("shell", "mcp", "viewer"))
)


def purge(db: apsw.Connection) -> Record:
    """In every namespace, since an edit or a move may have left a copy in any of them."""
    with transaction(db):
        entities = _erase(db, "mentions", "entity", _SAID_ONCE)
        said = _erase(db, "claims", "statement", _SAID_ONCE)
        judged = _erase(db, "reviews", "statement") | _erase(db, "pins", "statement")
        # The rows stay, as what is still in force refers to them. With no namespace, none can be undone.
        db.execute("UPDATE curations SET summary = '', namespaces = '[]' WHERE namespaces != '[]'")
        changes = db.changes()
        before = _statements(db)
        settle(db, entities, said | judged)
        erased = before - _statements(db)
        kept = db.execute("SELECT count(DISTINCT statement) FROM claims WHERE removed_by > 0").get
        # The word index only marks its deleted rows, until it is merged.
        db.execute("INSERT INTO passage_words (passage_words) VALUES ('optimize')")
    db.execute("VACUUM")
    db.wal_checkpoint(mode=apsw.SQLITE_CHECKPOINT_TRUNCATE)
    if kept:
        warn(f"{kept} came from a pack or from ingest and stay hidden. Remove the source to erase those.")
    backups = os.path.join(home(), "backups")
    if os.path.isdir(backups) and os.listdir(backups):
        warn(f"The backups in {backups} still hold what was erased. Delete them, then run `aidex backup`.")
    return {"action": "purge", "erased": erased, "changes": changes}


def _erase(db: apsw.Connection, table: str, column: str, condition: str = "1") -> set[int]:
    rows: list[Any] = db.execute(
        f"DELETE FROM {table} WHERE removed_by > 0 AND {condition} RETURNING {column}"
    ).fetchall()
    return {id for (id,) in rows}


def _statements(db: apsw.Connection) -> int:
    return int(db.execute("SELECT count(*) FROM statements").get)
