"""Copying what AiDex stored. Its files are only read, and a second import adds only what is new."""

import hashlib
import json
import os
import re
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from functools import partial
from typing import Any, NamedTuple

import apsw

from aidex_cli.core import durations
from aidex_cli.core.errors import BadInput, NotFound
from aidex_cli.core.git import git
from aidex_cli.core.identity import Identity, identify, known
from aidex_cli.core.memory import existing_memory, memory
from aidex_cli.core.project import LOCAL_FOLDER, Project
from aidex_cli.core.records import Record
from aidex_cli.core.report import warn
from aidex_cli.core.sqlite import transaction
from aidex_cli.core.text import text_of
from aidex_cli.workspace import guides, notes, task_fields, task_store
from aidex_cli.workspace.backups import open_copy

Row = dict[str, Any]
Tables = dict[str, list[Row]]

_TABLES = ("metadata", "tasks", "task_log", "note_history", "guidelines", "projects")
_KINDS = ("tasks", "task_logs", "notes", "guidelines")
_HEADINGS = {
    "Purpose": "purpose",
    "Architecture": "architecture",
    "Key Concepts": "concepts",
    "Patterns": "patterns",
    "Notes": "notes",
}
_NOBODY = Identity(guides.GLOBAL, "")


class Item(NamedTuple):
    kind: str
    # Tells it from everything else that is ever imported into the same project.
    origin: str
    # Stores it, and gives the new id if it is a task.
    write: Callable[[apsw.Connection, Identity], int | None]


def import_all(project: Project, folder: str, dry_run: bool) -> Iterator[Record]:
    """The global guidelines, this project, and every project in AiDex's registry."""
    shared = os.path.join(os.path.expanduser("~"), LOCAL_FOLDER, "global.db")
    records, faults, folders = [], [], [project.root, folder]

    def take(path: str, owner: Project | None) -> None:
        try:
            tables = _read(path)
            items = list(_project_items(tables, path, owner) if owner else _global_items(tables))
            records.append({"source": path, "project": owner and owner.root, **_store(items, owner, dry_run)})
            if not owner:
                folders.extend(str(row["path"]) for row in tables["projects"])
        except (BadInput, apsw.ConstraintError, KeyError, TypeError, ValueError, AttributeError) as error:
            faults.append(f"{path} ({error})")

    if os.path.isfile(shared):
        take(shared, None)
    for each in dict.fromkeys(map(os.path.realpath, folders)):
        if os.path.isfile(path := os.path.join(each, LOCAL_FOLDER, "index.db")):
            take(path, Project.around(each))
    yield from ({**record, "dry_run": dry_run or None} for record in records)
    if faults:
        raise BadInput(f"Nothing was copied from {'; '.join(faults)}. Check that AiDex can open it.")
    if not records:
        raise NotFound(
            f"There is neither {LOCAL_FOLDER}/index.db here nor {shared}. Run this where AiDex ran."
        )


def _read(path: str) -> Tables:
    """Older versions of AiDex lack some tables and columns."""
    if os.path.basename(path) == "index.db" and any(map(_is_link, (path, path + "-wal"))):
        raise BadInput("it is a link, which a clone could point anywhere")
    tables: Tables = {name: [] for name in _TABLES}
    with tempfile.TemporaryDirectory() as folder, closing(open_copy(path, f"{folder}/copy.db")) as db:
        db.row_trace = lambda cursor, row: dict(
            zip((c[0] for c in cursor.get_description()), row, strict=True)
        )
        try:
            present = {
                row["name"] for row in db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")
            }
            if "metadata" not in present:
                raise BadInput("it is not an AiDex database")
            for name in present.intersection(_TABLES):
                tables[name] = list(db.execute(f"SELECT * FROM {name} ORDER BY rowid"))
        except (apsw.CorruptError, apsw.NotADBError, apsw.SQLError) as error:
            raise BadInput(str(error)) from None
    return tables


def _is_link(path: str) -> bool:
    return os.path.realpath(path) != path


def _store(items: list[Item], project: Project | None, dry_run: bool) -> Record:
    if dry_run or not items:
        fresh = _fresh(existing_memory(), known(project) if project else _NOBODY, items)
    else:
        identity, db = identify(project) if project else _NOBODY, memory()
        with transaction(db):
            fresh = _fresh(db, identity, items)
            for item in fresh:
                row = identity.project, item.origin, item.write(db, identity)
                db.execute("INSERT INTO imported VALUES (?, ?, ?)", row)
    counts = Counter(item.kind for item in fresh)
    return {**{kind: counts[kind] for kind in _KINDS}, "already_imported": len(items) - len(fresh)}


def _fresh(db: apsw.Connection | None, identity: Identity | None, items: list[Item]) -> list[Item]:
    if db is None or identity is None:
        return items
    rows = db.execute("SELECT origin FROM imported WHERE project_id = ?", (identity.project,))
    done = {origin for (origin,) in rows}
    return [item for item in items if item.origin not in done]


def _global_items(tables: Tables) -> Iterator[Item]:
    always = _always({row["key"]: row["value"] for row in tables["metadata"]})
    return _guidelines(tables["guidelines"], always)


def _project_items(tables: Tables, path: str, project: Project) -> Iterator[Item]:
    # A store that came with a clone is somebody else's: none of it is to be followed unasked.
    trusted = not git(project.root, "ls-files", "--", path)
    metadata = {row["key"]: row["value"] for row in tables["metadata"] if row["value"]}
    origins = {row["id"]: f"task {row['id']} {row['created_at']}" for row in tables["tasks"]}
    for row in tables["tasks"]:
        yield Item("tasks", origins[row["id"]], partial(_add_task, row, trusted))
    for row in tables["task_log"]:
        if task := origins.get(row["task_id"]):
            yield Item("task_logs", f"log {row['id']} of {task}", partial(_add_entry, row, task))
    for row in tables["note_history"]:
        yield Item("notes", f"archived {row['id']} {row['created_at']}", partial(_add_archived, row))
    if text := metadata.get("session_note"):
        written = _seconds(int(metadata.get("session_note_updated_at", 0)))
        yield Item("notes", f"note {_digest(text)}", partial(_add_note, text, written, None))
    for section, text in _description(os.path.join(os.path.dirname(path), "summary.md")).items():
        yield Item("notes", f"{section} {_digest(text)}", partial(_add_note, text, None, section))
    rows = [
        {"key": key.removeprefix("guideline:"), "value": value}
        for key, value in metadata.items()
        if key.startswith("guideline:")
    ]
    yield from _guidelines(rows, _always(metadata) if trusted else [])


def _always(metadata: Row) -> list[str]:
    with suppress(ValueError, TypeError):
        return list(json.loads(metadata.get("guidelines_always") or "[]"))
    return []


def _guidelines(rows: Iterable[Row], always: list[str]) -> Iterator[Item]:
    for row in rows:
        key, value = row["key"], row["value"]
        if key in ("llm.api_key", "llm.endpoint", "llm.model"):  # Agents can read guidelines.
            warn("AiDex's llm.* guidelines are settings and were not copied. See `aidex config list`.")
            continue
        guide = guides.Guide("", key, value, key in always, _seconds(row.get("updated_at")) or time.time())
        yield Item("guidelines", f"guideline {key} {_digest(value)}", partial(_add_guide, guide))


def _description(path: str) -> dict[str, str]:
    if not os.path.isfile(path) or _is_link(path):
        return {}
    with open(path, "rb") as file:
        pieces = re.split(rf"(?m)^## ({'|'.join(_HEADINGS)})[ \t]*$", text_of(file.read()) or "")
    sections = zip(pieces[1::2], pieces[2::2], strict=True)
    return {_HEADINGS[heading]: text.strip() for heading, text in sections if text.strip()}


def _add_task(row: Row, trusted: bool, db: apsw.Connection, identity: Identity) -> int:
    copied = ("title", "summary", "description", "status", "priority", "source")
    values = {
        **{name: row.get(name) for name in copied},
        **{name: _seconds(row.get(name)) for name in ("due", "created_at", "updated_at", "completed_at")},
        "order": row.get("sort_order"),
        "tags": ",".join(task_fields.tags([row.get("tags") or ""])),
        "instruction": row.get("action"),
        "auto_go": trusted and bool(row.get("auto_go")),
    }
    if row.get("interval") and values["due"]:
        with suppress(BadInput):
            values["interval"] = task_fields.period(row["interval"])
    task = task_store.insert(db, identity, {name: value for name, value in values.items() if value})
    unused = (
        f"; its interval {row['interval']!r} is not in use"
        if row.get("interval") and not task.interval
        else ""
    )
    task_store.log(db, task, "change", f"imported from AiDex task {row['id']}{unused}")
    return task.id


def _add_entry(row: Row, origin: str, db: apsw.Connection, identity: Identity) -> None:
    id = db.execute(
        "SELECT task_id FROM imported WHERE project_id = ? AND origin = ?", (identity.project, origin)
    ).get
    task_store.log(
        db, task_store.load(db, id, deleted=True), "note", row["note"], _seconds(row["created_at"])
    )


def _add_archived(row: Row, db: apsw.Connection, identity: Identity) -> None:
    moment = _seconds(row["created_at"]) or time.time()
    notes.insert(db, identity, row["note"], moment, moment, row.get("summary"))


def _add_note(
    text: str, written: float | None, section: str | None, db: apsw.Connection, identity: Identity
) -> None:
    """What has been written in aidex stays current."""
    now = time.time()
    if notes.current(identity, section):
        warn("A note or description of AiDex's is in `aidex note history`, as there is one here already.")
        notes.insert(db, identity, text, written or now, now, "Imported from AiDex", section)
    else:
        notes.insert(db, identity, text, written or now, section=section)


def _add_guide(guide: guides.Guide, db: apsw.Connection, identity: Identity) -> None:
    guide = guide._replace(project_id=identity.project)
    present = guides.named(guides.owned(db, identity.project), guide.key)
    if present is None:
        guides.insert(db, guide)
    elif present.value != guide.value:
        warn(f"The guideline {guide.key!r} exists, so AiDex's text is in `aidex guide get KEY --history`.")
        guides.archive(db, guide)


def _seconds(milliseconds: object) -> float | None:
    """None for a time that no calendar has."""
    with suppress(ValueError, OverflowError, OSError):
        if isinstance(milliseconds, int | float) and milliseconds > 0 and durations.iso(milliseconds / 1000):
            return milliseconds / 1000
    return None


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
