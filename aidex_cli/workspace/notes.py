"""The note that one conversation leaves for the next. Whatever is replaced is archived."""

import os
import time
from collections.abc import Iterator
from typing import NamedTuple

import apsw

from aidex_cli.core.durations import iso
from aidex_cli.core.errors import NotFound
from aidex_cli.core.identity import Identity, identify, known
from aidex_cli.core.memory import memory
from aidex_cli.core.project import Project
from aidex_cli.core.records import Record
from aidex_cli.core.sqlite import transaction
from aidex_cli.workspace import prose

# Spelled as in the partial index, so that it is used.
_CURRENT = "archived_at IS NULL AND section IS NULL"
_NEWEST_FIRST = (
    "FROM notes JOIN checkouts ON checkouts.id = checkout_id WHERE {} "
    "ORDER BY coalesce(archived_at, written_at) DESC, notes.id DESC"
)
_AT_ONCE = 50


class Note(NamedTuple):
    id: int
    text: str
    summary: str | None
    written_at: float
    archived_at: float | None
    checkout_id: str
    root: str | None
    section: str | None

    @property
    def stranded(self) -> bool:
        """Whether its checkout is gone, so that nobody can replace it any more."""
        return not self.section and (self.root is None or not os.path.isdir(self.root))

    def record(self, reader: Identity | None) -> Record:
        return {
            "id": self.id,
            "section": self.section,
            "summary": self.summary,
            "text": self.text,
            "written": iso(self.written_at),
            "archived": iso(self.archived_at),
            "checkout": None if reader and reader.checkout == self.checkout_id else self.root,
        }


def select(where: str, *values: object) -> Iterator[Note]:
    """Notes of any project, newest first."""
    rows = memory().execute(
        "SELECT notes.id, text, summary, written_at, archived_at, checkout_id, root, section "
        + _NEWEST_FIRST.format(where),
        values,
    )
    return map(Note._make, rows.fetchall())


def _stream(where: str, *values: object) -> Iterator[Note]:
    """The same, holding only a few texts at a time."""
    ids = [id for (id,) in memory().execute("SELECT notes.id " + _NEWEST_FIRST.format(where), values)]
    for start in range(0, len(ids), _AT_ONCE):
        some = ids[start : start + _AT_ONCE]
        yield from select(f"notes.id IN ({','.join('?' * len(some))})", *some)


def current(identity: Identity, section: str | None = None) -> Note | None:
    """The checkout's note, or a section of the project's description."""
    if section:
        return next(
            select("project_id = ? AND section = ? AND archived_at IS NULL", identity.project, section), None
        )
    return next(select(f"checkout_id = ? AND {_CURRENT}", identity.checkout), None)


def siblings(identity: Identity) -> Iterator[Note]:
    """The current notes of the project's other checkouts."""
    return select(f"project_id = ? AND checkout_id != ? AND {_CURRENT}", *identity)


def read(project: Project, id: int | None, everywhere: bool) -> list[Record]:
    identity = known(project)
    if id:
        found = identity and next(select("project_id = ? AND notes.id = ?", identity.project, id), None)
        if not found:
            raise NotFound(f"This project has no note {id}. See `aidex note history`.")
        return [found.record(identity)]
    if identity is None:
        return []
    notes = (current(identity), *(siblings(identity) if everywhere else ()))
    return [note.record(identity) for note in notes if note]


def write(project: Project, text: str, summary: str | None = None, section: str | None = None) -> Record:
    prose.filled(text, "note")
    prose.within(summary or "", "summary", prose.LINE)
    identity, db = identify(project), memory()
    with transaction(db):
        replaced = _archive(db, identity, summary, section)
        id = insert(db, identity, text, time.time(), section=section)
    return {"id": id, "characters": len(text), "replaced": replaced}


def append(project: Project, line: str, section: str | None = None) -> Record:
    prose.filled(line, "note")
    identity, db = identify(project), memory()
    with transaction(db):
        note = current(identity, section)
        if note is None:
            return {"id": insert(db, identity, line, time.time(), section=section), "characters": len(line)}
        text = prose.within(f"{note.text}\n{line}", "note with this addition")
        save(db, identity.project, note._replace(text=text, written_at=time.time()))
    return {"id": note.id, "characters": len(text)}


def clear(project: Project, summary: str | None = None, section: str | None = None) -> Record:
    prose.within(summary or "", "summary", prose.LINE)
    identity, db = identify(project), memory()
    with transaction(db):
        replaced = _archive(db, identity, summary, section)
    return {"cleared": replaced is not None, "replaced": replaced}


def history(project: Project, query: str, full: bool) -> Iterator[Record]:
    """The archive, with the last notes of checkouts that are gone."""
    identity = known(project)
    wanted = query.casefold()
    for note in _stream("project_id = ?", identity.project) if identity else ():
        if note.archived_at is None and not note.stranded:
            continue
        at = note.text.casefold().find(wanted)
        if at < 0 and wanted not in (note.summary or "").casefold():
            continue
        record = note.record(identity)
        if not full and len(note.text) > prose.PREVIEW:
            start = 0 if at + len(wanted) < prose.PREVIEW else max(at - prose.PREVIEW // 4, 0)
            record.update(text=prose.preview("…" * bool(start) + note.text[start:]))
            record.update(characters=len(note.text))
        yield record


def insert(
    db: apsw.Connection,
    identity: Identity,
    text: str,
    written_at: float,
    archived_at: float | None = None,
    summary: str | None = None,
    section: str | None = None,
) -> int:
    db.execute(
        "INSERT INTO notes (checkout_id, section, text, summary, written_at, archived_at) "
        "VALUES (?, ?, ?, ?, ?, ?)",
        (identity.checkout, section, text, summary, written_at, archived_at),
    )
    note = Note(
        db.last_insert_rowid(), text, summary, written_at, archived_at, identity.checkout, None, section
    )
    _index(db, identity.project, note)
    return note.id


def save(db: apsw.Connection, project_id: str, note: Note) -> None:
    db.execute(
        "UPDATE notes SET (text, summary, written_at, archived_at, checkout_id) = (?, ?, ?, ?, ?) "
        "WHERE id = ?",
        (note.text, note.summary, note.written_at, note.archived_at, note.checkout_id, note.id),
    )
    _index(db, project_id, note)


def _archive(db: apsw.Connection, identity: Identity, summary: str | None, section: str | None) -> int | None:
    note = current(identity, section)
    if note is None:
        return None
    save(db, identity.project, note._replace(summary=summary or None, archived_at=time.time()))
    return note.id


def _index(db: apsw.Connection, project_id: str, note: Note) -> None:
    from aidex_cli.search import passages

    passage = passages.Passage(note.id, note.text, note.summary or note.section or "")
    passages.put(db, "note", project_id, [passage])
