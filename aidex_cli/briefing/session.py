"""What an agent should know before it starts, most binding first. Every list is cut, and counted in full."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import apsw

from aidex_cli.code.history.changes import changes
from aidex_cli.code.index import Index, open_index
from aidex_cli.core.durations import iso
from aidex_cli.core.errors import AidexError, explain
from aidex_cli.core.identity import Identity, identify, known
from aidex_cli.core.memory import existing_memory, memory
from aidex_cli.core.project import Project
from aidex_cli.core.records import Record
from aidex_cli.core.report import warn
from aidex_cli.graph import pins
from aidex_cli.workspace import backlog, conversations, guides, notes, prose, task_store
from aidex_cli.workspace.task_store import DUE, IN_ORDER, OPEN, Task

# Together these keep a briefing to about 8,000 characters beyond the standing guidelines.
_NOTE, _SIBLING_NOTE, _INSTRUCTION = 2000, 200, 300
_SIBLINGS, _TASKS, _FACTS, _FILES, _KEYS = 3, 6, 5, 15, 20


def briefing(
    project: Project, since: float | None, *, with_index: bool = True
) -> tuple[list[Record], Callable[[], None]]:
    """The records, and what to call once they have been delivered to mark the conversation's start."""
    index = None
    if with_index and not project.too_wide:
        with _optional("The index was not refreshed."):
            index = open_index(project)
    # After the refresh, so that what it found is not news again next time.
    now, last = time.time(), conversations.last(project)
    since = since or last
    head: Record = {"type": "session", "name": project.name, "root": project.root, "since": iso(since)}
    identity = known(project)
    records = [head, *_guides(project, head), *_notes(identity, head), *_tasks(identity, head)]
    if identity:
        _mention_earlier_clone(identity)
    if index:
        with _optional("Facts were not checked against the code."):
            records += _cut("fact", pins.changed(project, index), _FACTS, head, "changed_facts")
        with _optional("Changes were not listed."):
            records += _files(index, since, head)

    def mark() -> None:
        with suppress(AidexError, OSError, apsw.Error):  # The home folder may be read-only.
            if index:
                conversations.mark(identity or identify(project), last, now)

    return records, mark


@contextmanager
def _optional(consequence: str) -> Iterator[None]:
    """Trouble with the code must not keep the note from the agent."""
    try:
        yield
    except (AidexError, OSError, apsw.Error) as error:
        warn(f"{consequence} {explain(error)}")


def _mention_earlier_clone(identity: Identity) -> None:
    """To whoever has cloned again elsewhere, an empty briefing looks like lost memory."""
    written = (
        "(EXISTS (SELECT 1 FROM tasks WHERE project_id = {0}.id AND deleted_at IS NULL) OR EXISTS "
        "(SELECT 1 FROM checkouts JOIN notes ON checkout_id = checkouts.id WHERE project_id = {0}.id))"
    )
    earlier = (
        memory()
        .execute(
            "SELECT other.id FROM projects AS own JOIN projects AS other USING (root_commit) "
            f"WHERE own.id = ? AND NOT {written.format('own')} AND {written.format('other')} "
            "ORDER BY other.created_at DESC LIMIT 1",
            (identity.project,),
        )
        .get
    )
    if earlier:
        warn(
            "Another clone of this repository has notes or tasks. "
            f"To share them, run `aidex project adopt {earlier}` here in a terminal."
        )


def _cut(type: str, records: list[Record], most: int, head: Record, total: str) -> list[Record]:
    head[total] = len(records) or None
    return [{"type": type, **record} for record in records[:most]]


def _guides(project: Project, head: Record) -> Iterator[Record]:
    visible = guides.visible(project)
    guides.warn_if_long(visible)
    head["other_guides"] = list(dict.fromkeys(guide.key for guide in reversed(visible) if not guide.always))[
        :_KEYS
    ]
    for guide in visible:
        if guide.always:
            yield {"type": "guide", **guide.record(), "always": None, "updated": None}


def _notes(identity: Identity | None, head: Record) -> Iterator[Record]:
    if identity is None:
        return
    if note := notes.current(identity):
        yield _note(note, identity, _NOTE)
    others = [_note(note, identity, _SIBLING_NOTE) for note in notes.siblings(identity) if not note.stranded]
    yield from _cut("note", others, _SIBLINGS, head, "other_notes")


def _note(note: notes.Note, reader: Identity, length: int) -> Record:
    """A long note keeps its start and its end, which is what was added last."""
    record = {"type": "note", **note.record(reader), "id": None}
    if len(note.text) > length:
        record["text"] = f"{note.text[: length // 2]}\n…\n{note.text[-length // 2 :]}"
        record["characters"] = len(note.text)
    return record


def _tasks(identity: Identity | None, head: Record) -> Iterator[Record]:
    db = existing_memory()
    if db is None:
        return
    own = identity.project if identity else ""
    counts = dict(
        db.execute(
            f"SELECT stage, count(*) FROM tasks WHERE project_id = ? AND {OPEN} GROUP BY stage", (own,)
        )
    )
    now = time.time()
    due = task_store.select(db, f"{DUE} ORDER BY project_id != ?, due LIMIT ?", (now, own, _TASKS))
    where = f"project_id = ? AND stage = 0 AND deleted_at IS NULL ORDER BY {IN_ORDER} LIMIT ?"
    active = task_store.select(db, where, (own, _TASKS))
    failed = backlog.failed_tasks(db)
    head.update(
        due_tasks=task_store.count(db, DUE, (now,)) or None,
        active_tasks=counts.get(0),
        backlog_tasks=counts.get(1),
        failed_tasks=len(failed) or None,
    )
    for task in {task.id: task for task in (*due, *failed[:_TASKS], *active)}.values():
        yield _task(db, task, identity)


def _task(db: apsw.Connection, task: Task, reader: Identity | None) -> Record:
    record = {"type": "task", **task_store.record(db, task, reader), "order": None}
    # With its command shown, a task that waits for cron is not taken for the agent's own to finish.
    record.update({field: prose.preview(record[field] or "") for field in ("title", "summary", "command")})
    if task.is_due and task.instruction:
        record["instruction"] = prose.preview(task.instruction, _INSTRUCTION)
        record["characters"] = len(task.instruction) if len(task.instruction) > _INSTRUCTION else None
    else:
        record["auto_go"] = None  # Its time has not come.
    return record


def _files(index: Index, since: float | None, head: Record) -> list[Record]:
    head["files"] = index.rows("SELECT count(encoding) FROM files")[0][0]
    changed = list(changes(index, since, types=["file"])) if since else []
    head.update(Counter(record["change"] for record in changed))
    return changed[:_FILES]
