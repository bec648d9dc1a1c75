"""Changes to entities: merging, moving and naming."""

from collections.abc import Collection, Sequence
from typing import Any

import apsw

from aidex_cli.core.errors import BadInput, NotFound
from aidex_cli.core.records import Record
from aidex_cli.graph import names
from aidex_cli.graph.curate.log import OWN, Change, changing
from aidex_cli.graph.model import MAX_NAME
from aidex_cli.graph.names import CHOSEN, NAME, Bearer, key_of
from aidex_cli.graph.store import Statements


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
        change.record["merged_into"] = relocate(change, entity, namespace)
    return change.record


def relocate(change: Change, entity: Bearer, namespace: str) -> str | None:
    """Returns the name of the entity that took it in, if one did."""
    db, key = change.db, key_of(entity.name)
    namesakes = names.meant(entity.name, names.bearers(db, [key], [namespace])[key])
    if len(namesakes) == 1:
        _absorb(change, entity.id, namesakes[0].id)
        return namesakes[0].name
    db.execute("INSERT INTO entities VALUES (NULL, ?, ?, ?, '', 0, 0)", (namespace, key, entity.name))
    _absorb(change, entity.id, db.last_insert_rowid(), keep_name=True)
    return None


def rename(db: apsw.Connection, here: str, entity: Bearer, to: str | None, kind: str) -> Record:
    """The old name stays as an alias."""
    name, kind = entity.name if to is None else " ".join(to.split()), kind.strip().lower()
    if not name or max(len(name), len(kind)) > MAX_NAME:
        raise BadInput(f"A name or a type must have 1 to {MAX_NAME} characters.")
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
        WHERE id IN ({OWN}) AND EXISTS (SELECT 1 FROM claims WHERE statement = s.id AND removed_by = 0)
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
