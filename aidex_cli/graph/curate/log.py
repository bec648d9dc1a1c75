"""The log of changes. A change adds rows and retires rows, so undoing it is the same for every kind."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import apsw

from aidex_cli.core.durations import iso
from aidex_cli.core.errors import NotFound
from aidex_cli.core.records import Record
from aidex_cli.core.sqlite import transaction
from aidex_cli.graph import sources
from aidex_cli.graph.names import key_of, listed
from aidex_cli.graph.settling import settle

# The tables whose rows a change can add and retire, with the column that says what each is about.
_TABLES = {"mentions": "entity", "claims": "statement", "reviews": "statement", "pins": "statement"}
_EVERY_TABLE = (*_TABLES, "exclusions")
OWN = "SELECT id FROM statements WHERE subject = ?1 OR (object = ?1 AND object > 0)"


class Change:
    """One entry of the log, and the rows that it makes and retires."""

    def __init__(self, db: apsw.Connection, here: str, action: str, summary: str) -> None:
        self.db = db
        self.namespaces = {here}
        db.execute("INSERT INTO curations VALUES (NULL, '[]', ?, ?, ?, NULL)", (action, summary, time.time()))
        self.id = db.last_insert_rowid()
        self.record: Record = {"change": self.id, "action": action, "summary": summary}

    def retire(self, table: str, where: str, *values: str | int) -> int:
        self.db.execute(f"UPDATE {table} SET removed_by = {self.id} WHERE removed_by = 0 AND {where}", values)
        return self.db.changes()

    def retire_statements(self, ids: Iterable[int]) -> None:
        chosen = listed(ids)
        for table in ("claims", "reviews", "pins"):
            self.retire(table, "statement IN (SELECT value FROM json_each(?))", chosen)

    def retire_entity(self, entity: int) -> None:
        self.retire_statements([id for (id,) in self.db.execute(OWN, (entity,))])
        self.retire("mentions", "entity = ?", entity)

    def mention(self, entity: int, namespace: str, role: int, name: str, kind: str = "") -> None:
        self.db.execute(
            "INSERT INTO mentions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, 0)",
            (entity, self.manual(namespace), role, key_of(name), name, kind, self.id),
        )

    def manual(self, namespace: str) -> int:
        return sources.register(self.db, namespace, sources.MANUAL)

    def copy_pins(self, old: int, new: int) -> None:
        self.db.execute(
            "INSERT INTO pins SELECT ?, project_id, anchor, path, symbol, fingerprint, digest, landmark, "
            "?, 0 FROM pins WHERE statement = ? AND removed_by = 0",
            (new, self.id, old),
        )


@contextmanager
def changing(db: apsw.Connection, here: str, action: str, summary: str) -> Iterator[Change]:
    """A transaction that is logged. `here` is the caller's namespace, from which it can be undone."""
    with transaction(db):
        change = Change(db, here, action, summary)
        yield change
        entities, statements = _touched(db, change.id)
        rows = db.execute(
            "SELECT DISTINCT namespace FROM entities WHERE id IN (SELECT value FROM json_each(?))",
            (listed(entities),),
        )
        change.namespaces.update(namespace for (namespace,) in rows)
        db.execute("UPDATE curations SET namespaces = ? WHERE id = ?", (listed(change.namespaces), change.id))
        settle(db, entities, statements)


def undo(db: apsw.Connection, namespace: str) -> Record:
    """Revert the newest change that was made in or to a namespace, and is still in force."""
    with transaction(db):
        newest = next((each for each in history(db, namespace) if not each["undone"]), None)
        if newest is None:
            raise NotFound(f"There is nothing to undo in {namespace}. Name another with --namespace.")
        id = newest["change"]
        entities, statements = _touched(db, id)
        for table in _EVERY_TABLE:
            db.execute(f"DELETE FROM {table} WHERE made_by = ? AND made_by > 0", (id,))
            db.execute(f"UPDATE {table} SET removed_by = 0 WHERE removed_by = ? AND removed_by > 0", (id,))
        now = time.time()
        db.execute("UPDATE curations SET undone_at = ? WHERE id = ?", (now, id))
        settle(db, entities, statements)
    return newest | {"undone": iso(now)}


def history(db: apsw.Connection, namespace: str) -> Iterator[Record]:
    rows = db.execute(
        "SELECT id, action, summary, made_at, undone_at FROM curations "
        "WHERE ? IN (SELECT value FROM json_each(namespaces)) ORDER BY id DESC",
        (namespace,),
    )
    for id, action, summary, made_at, undone_at in list(rows):
        yield {
            "change": id,
            "action": action,
            "summary": summary,
            "time": iso(made_at),
            "undone": iso(undone_at),
        }


def _touched(db: apsw.Connection, change: int) -> tuple[set[int], set[int]]:
    """The entities and statements that a change bears on."""
    mine = "(made_by = ?1 AND made_by > 0) OR (removed_by = ?1 AND removed_by > 0)"
    found: dict[str, set[int]] = {"entity": set(), "statement": set()}
    for table, column in _TABLES.items():
        found[column].update(
            id for (id,) in db.execute(f"SELECT {column} FROM {table} WHERE {mine}", (change,))
        )
    for table in ("mentions", "claims"):
        rows = db.execute(
            f"SELECT {_TABLES[table]} FROM {table} "
            f"WHERE source IN (SELECT source FROM exclusions WHERE {mine})",
            (change,),
        )
        found[_TABLES[table]].update(id for (id,) in rows)
    rows = db.execute(
        "SELECT subject FROM statements WHERE id IN (SELECT value FROM json_each(?))",
        (listed(found["statement"]),),
    )
    return found["entity"] | {id for (id,) in rows}, found["statement"]
