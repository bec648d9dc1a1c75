"""Adding, changing and finishing tasks. A change to several is all or nothing."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import apsw

from aidex_cli.core.durations import iso, seconds
from aidex_cli.core.errors import BadInput
from aidex_cli.core.identity import Identity, identify, known
from aidex_cli.core.memory import existing_memory, memory
from aidex_cli.core.project import Project
from aidex_cli.core.records import Record
from aidex_cli.core.report import warn
from aidex_cli.core.sqlite import transaction
from aidex_cli.workspace import prose, schedules, task_fields, task_store
from aidex_cli.workspace.task_store import Task


def add(project: Project, folder: str, given: Mapping[str, Any]) -> Record:
    values = task_fields.columns(given)
    if values.get("interval") and values.get("due") is None:
        values["due"] = time.time() + seconds(values["interval"])
    if values.get("status") == "done":
        values["completed_at"] = time.time()
    values.update(_place(project, folder, values))
    identity, db = identify(project), memory()
    with transaction(db):
        task = task_store.insert(db, identity, values)
        task_store.log(db, task, "change", "created")
    _warn_if_idle(task)
    return task_store.record(db, task, identity)


def update(
    project: Project, folder: str, ids: Sequence[int], given: Mapping[str, Any], *, terminal: bool
) -> list[Record]:
    values = task_fields.columns(given)
    if not values:
        raise BadInput("There is nothing to change. Give a field a value, or name it in clear.")
    if "due" in values and values["due"] is None:
        if values.get("interval"):
            raise BadInput("A task that repeats needs a due time. Give one, or clear the interval too.")
        values["interval"] = None
    identity = known(project)

    def revise(db: apsw.Connection, task: Task) -> Task:
        changes = dict(values)
        if changes.get("interval") and changes.get("due", task.due) is None:
            changes["due"] = time.time() + seconds(changes["interval"])
        if changes.get("command"):
            changes["search_path"] = os.environ.get("PATH")
            if identity and identity.project == task.project_id:
                changes.update(_place(project, folder, changes), checkout_id=identity.checkout)
        if "command" in changes:
            changes["failure"] = None
        task = change(db, task, changes, terminal=terminal)
        if "command" in changes:
            _warn_if_idle(task)
        return task

    return _each(identity, ids, revise)


def finish(project: Project, ids: Sequence[int], note: str | None) -> list[Record]:
    """A recurring task stays open, and moves on to its next time."""
    prose.within(note or "", "note")

    def complete(db: apsw.Connection, task: Task) -> Task:
        if note and note.strip():
            task_store.log(db, task, "note", note)
        if not (task.open and task.interval):
            return change(db, task, {"status": "done"})
        # Two agents may both report the same period, and the second must not use up the next one.
        if not task.is_due:
            warn(f"Task {task.id} repeats and is not due until {iso(task.due)}, which stays its next time.")
        task = task_store.save(
            db, task, {**schedules.advanced(task), "completed_at": time.time(), "failure": None}
        )
        task_store.log(db, task, "change", f"done; next due {iso(task.due)}")
        return task

    return _each(known(project), ids, complete)


def add_entry(project: Project, id: int, text: str) -> Record:
    prose.filled(text, "note")

    def note(db: apsw.Connection, task: Task) -> Task:
        task_store.log(db, task, "note", text)
        return task_store.save(db, task, {})

    return _each(known(project), [id], note)[0]


def delete(project: Project, ids: Sequence[int]) -> list[Record]:
    def hide(db: apsw.Connection, task: Task) -> Task:
        return change(db, task, {"deleted_at": task.deleted_at or time.time()})

    return _each(known(project), ids, hide, deleted=True)


def restore(project: Project, ids: Sequence[int], *, terminal: bool) -> list[Record]:
    def reveal(db: apsw.Connection, task: Task) -> Task:
        return change(db, task, {"deleted_at": None}, terminal=terminal)

    return _each(known(project), ids, reveal, deleted=True)


def change(db: apsw.Connection, task: Task, values: Mapping[str, Any], *, terminal: bool = False) -> Task:
    """Save what differs, with a history entry that keeps each former value."""
    changes = {name: value for name, value in values.items() if value != getattr(task, name)}
    if not changes:
        return task
    if not terminal and _could_run_command(task, task._replace(**changes)):
        raise BadInput(
            f"Task {task.id} has a shell command, so it can be reopened, restored or rescheduled "
            "only with `aidex task` in a terminal."
        )
    entry = "; ".join(filter(None, (_described(task, name, value) for name, value in changes.items())))
    if "status" in changes:
        changes["completed_at"] = time.time() if changes["status"] == "done" else None
    if "due" in changes or "interval" in changes:
        changes["first_due"] = None
    task = task_store.save(db, task, changes)
    if entry:
        task_store.log(db, task, "change", entry)
    return task


def _could_run_command(before: Task, after: Task) -> bool:
    """Whether a change could make a command run that otherwise would not, or at another time."""
    if not after.command:
        return False
    rescheduled = after.due is not None and (after.due, after.interval) != (before.due, before.interval)
    return rescheduled or after.command != before.command or (after.open and not before.open)


def _described(task: Task, name: str, value: Any) -> str | None:
    if name == "deleted_at":
        return "deleted" if value else "restored"
    if name in ("checkout_id", "search_path", "failure"):
        return None
    former, value = (iso(each) if name == "due" else each for each in (getattr(task, name), value))
    shown = "none" if value is None else prose.preview(str(value))
    return f"{name}: {'none' if former is None else former} -> {shown}"


def _each(
    reader: Identity | None,
    ids: Sequence[int],
    act: Callable[[apsw.Connection, Task], Task],
    *,
    deleted: bool = False,
) -> list[Record]:
    task_store.load(existing_memory(), ids[0], deleted=deleted)  # A refusal must not create the store.
    db = memory()
    with transaction(db):
        tasks = [act(db, task_store.load(db, id, deleted=deleted)) for id in dict.fromkeys(ids)]
    return [task_store.record(db, task, reader) for task in tasks]


def _place(project: Project, folder: str, values: Mapping[str, Any]) -> dict[str, Any]:
    path = os.environ.get("PATH") if values.get("command") else None
    return {"folder": project.relative(folder) or "", "search_path": path}


def _warn_if_idle(task: Task) -> None:
    if task.command and task.due is None:
        warn(f"Task {task.id} has no due time, so its command will not run. Give it --due or --interval.")
