"""Changing the graph by hand. Each change is logged, overwrites nothing, and can be undone."""

import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import apsw

from aidex_cli.core.durations import iso
from aidex_cli.core.errors import BadInput, NotFound
from aidex_cli.core.records import Record
from aidex_cli.core.sqlite import transaction
from aidex_cli.graph import names, sources
from aidex_cli.graph.names import CHOSEN, NAME, Bearer, key_of, listed
from aidex_cli.graph.settling import settle
from aidex_cli.graph.store import Statements

# The tables whose rows a change can add and retire, with the column that says what each is about.
_TABLES = {"mentions": "entity", "claims": "statement", "reviews": "statement", "pins": "statement"}
_EVERY_TABLE = (*_TABLES, "exclusions")
_OWN = "SELECT id FROM statements WHERE subject = ?1 OR (object = ?1 AND object > 0)"


class Change:
    """One entry of the log, and the rows that it makes and retires."""

    def __init__(self, db: apsw.Connection, here: str, action: str, summary: str) -> None:
        self.db = db
        self.namespaces = {here}
        self.record: Record = {"action": action, "summary": summary}
        db.execute("INSERT INTO curations VALUES (NULL, '[]', ?, ?, ?, NULL)", (action, summary, time.time()))
        self.id = db.last_insert_rowid()

    def retire(self, table: str, where: str, *values: str | int) -> int:
        self.db.execute(f"UPDATE {table} SET removed_by = {self.id} WHERE removed_by = 0 AND {where}", values)
        return self.db.changes()

    def retire_statements(self, ids: Iterable[int]) -> None:
        chosen = listed(ids)
        for table in ("claims", "reviews", "pins"):
            self.retire(table, "statement IN (SELECT value FROM json_each(?))", chosen)

    def retire_entity(self, entity: int) -> None:
        self.retire_statements([id for (id,) in self.db.execute(_OWN, (entity,))])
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


def merge(db: apsw.Connection, here: str, entity: Bearer, into: Bearer) -> Record:
    if entity.id == into.id:
        raise BadInput(f"Both names already mean {into.name}. Name two entities.")
    with changing(db, here, "merge", f"{entity.name} into {into.name}") as change:
        _absorb(change, entity.id, into.id)
    return change.record


def move(db: apsw.Connection, here: str, entity: Bearer, namespace: str) -> Record:
    """It takes every fact and relation along, and joins an entity of its name if there is one."""
    if entity.namespace == namespace:
        raise BadInput(f"{entity.name} is already in {namespace}. Name another namespace.")
    with changing(db, here, "move", f"{entity.name} from {entity.namespace} to {namespace}") as change:
        db.execute("INSERT OR IGNORE INTO namespaces (name) VALUES (?)", (namespace,))
        key = key_of(entity.name)
        namesakes = names.meant(entity.name, names.bearers(db, [key], [namespace])[key])
        if len(namesakes) == 1:
            _absorb(change, entity.id, namesakes[0].id)
            change.record["merged_into"] = namesakes[0].name
        else:
            db.execute("INSERT INTO entities VALUES (NULL, ?, ?, ?, '', 0, 0)", (namespace, key, entity.name))
            _absorb(change, entity.id, db.last_insert_rowid(), keep_name=True)
    return change.record


def rename(db: apsw.Connection, here: str, entity: Bearer, name: str, kind: str) -> Record:
    """The old name stays as an alias."""
    key = key_of(name)
    among = names.bearers(db, [key], [entity.namespace])[key]
    if taken := [each for each in names.meant(name, among) if each.id != entity.id and each.is_named]:
        raise BadInput(f"{taken[0].name} already exists. Use `aidex curate merge` to make them one.")
    summary = f"{entity.name} to {name}" + f" ({kind})" * bool(kind)
    with changing(db, here, "rename", summary) as change:
        change.mention(entity.id, entity.namespace, CHOSEN, name, kind)
    return change.record


def drop_aliases(db: apsw.Connection, here: str, entity: Bearer, aliases: Sequence[str]) -> Record:
    known = names.aliases(db, [entity.id])[entity.id]
    with changing(db, here, "delete", f"{', '.join(aliases)} as a name of {entity.name}") as change:
        for alias in aliases:
            if alias.lower() not in map(str.lower, known):
                raise NotFound(f"{alias!r} is not an alias of {entity.name}. `aidex graph get` lists them.")
            # A source may have known the entity by this name alone, and still speaks of it.
            db.execute(
                f"""
                INSERT INTO mentions SELECT NULL, entity, source, role, ?3, ?4, type, {change.id}, 0
                FROM mentions
                WHERE entity = ?1 AND name = ?2 COLLATE NOCASE AND role = {NAME} AND removed_by = 0
                """,
                (entity.id, alias, key_of(entity.name), entity.name),
            )
            change.retire("mentions", "entity = ? AND name = ? COLLATE NOCASE", entity.id, alias)
    return change.record


def _absorb(change: Change, old: int, new: int, *, keep_name: bool = False) -> None:
    """Say of `new` all that was said of `old`, by the same sources, and retire `old`."""
    db = change.db
    role = "role" if keep_name else f"iif(role = {CHOSEN}, {NAME}, role)"
    db.execute(
        f"INSERT INTO mentions SELECT NULL, ?, source, {role}, key, name, type, ?, 0 FROM mentions "
        "WHERE entity = ? AND removed_by = 0 ORDER BY id",
        (new, change.id, old),
    )
    rows: list[Any] = db.execute(
        f"""
        SELECT id, iif(subject = ?1, ?2, subject), iif(object = ?1, ?2, object), text FROM statements s
        WHERE id IN ({_OWN}) AND EXISTS (SELECT 1 FROM claims WHERE statement = s.id AND removed_by = 0)
        """,
        (old, new),
    ).fetchall()
    batch = Statements(db, [row[1] for row in rows])
    copies = {
        id: batch.relation(subject, text, object) if object else batch.fact(subject, text)
        for id, subject, object, text in rows
        if subject != object
    }
    batch.save()
    _copy(change, copies.items())
    change.retire_entity(old)


def _copy(change: Change, pairs: Collection[tuple[int, int]]) -> None:
    """A statement that has a review of its own keeps that."""
    change.db.executemany(
        f"""
        INSERT OR IGNORE INTO claims
        SELECT ?2, source, state, confidence, evidence, quotation, observed_at, expires_at, wording,
            {change.id}, 0
        FROM claims WHERE statement = ?1 AND removed_by = 0
        """,
        pairs,
    )
    change.db.executemany(
        f"""
        INSERT INTO reviews SELECT ?2, verdict, reviewed_at, {change.id}, 0 FROM reviews old
        WHERE statement = ?1 AND removed_by = 0 AND NOT EXISTS (
            SELECT 1 FROM reviews WHERE statement = ?2 AND removed_by = 0
              AND (verdict = 'excluded') = (old.verdict = 'excluded')
        )
        """,
        pairs,
    )
    for old, new in pairs:
        change.copy_pins(old, new)
