"""The backlog: adding, finding, changing and finishing tasks. A change to several is all or nothing."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import apsw

from aidex_cli.core.durations import iso, seconds
from aidex_cli.core.errors import BadInput
from aidex_cli.core.identity import Identity, identify, known
from aidex_cli.core.memory import existing_memory, memory
from aidex_cli.core.project import Project
from aidex_cli.core.records import Counted, Record
from aidex_cli.core.report import warn
from aidex_cli.core.sqlite import transaction
from aidex_cli.workspace import prose, schedules, task_fields, task_store
from aidex_cli.workspace.task_store import IN_ORDER, OPEN, Task

STAGES = ("active", "backlog", "done", "cancelled")


class Filter(NamedTuple):
    status: Sequence[str] = ()
    priority: str | None = None
    tags: Sequence[str] = ()
    text: str | None = None
    deleted: bool = False
    everywhere: bool = False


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


def listed(project: Project, wanted: Filter, limit: int | None) -> Iterable[Record]:
    """Active tasks first, then the backlog, done and cancelled; in each, by priority, order and newest."""
    conditions: list[tuple[str, Sequence[Any]]] = [
        ("deleted_at IS NOT NULL" if wanted.deleted else "deleted_at IS NULL", ()),
        *(("instr(',' || tags || ',', ?)", [f",{tag},"]) for tag in task_fields.tags(wanted.tags)),
    ]
    if wanted.status:
        conditions.append((f"stage IN ({', '.join(str(STAGES.index(each)) for each in wanted.status)})", ()))
    if wanted.priority:
        conditions.append(("priority = ?", [task_fields.priority(wanted.priority)]))
    identity, db = known(project), existing_memory()
    if db is None or not (identity or wanted.everywhere):
        return ()
    if identity and not wanted.everywhere:
        conditions.append(("project_id = ?", [identity.project]))
    where = " AND ".join(condition for condition, _ in conditions)
    values = [value for _, values in conditions for value in values]
    if wanted.text:
        text = wanted.text.casefold()
        tasks = task_store.select(db, f"{where} ORDER BY {IN_ORDER}", values)
        return (task_store.record(db, task, identity) for task in tasks if _mentions(task, text))
    tasks = task_store.select(db, f"{where} ORDER BY {IN_ORDER} LIMIT ?", [*values, limit or -1])
    return Counted(
        (task_store.record(db, task, identity) for task in tasks),
        lambda: db.execute(f"SELECT count(*) FROM tasks WHERE {where}", values).get,
    )


def get(project: Project, ids: Sequence[int]) -> Iterator[Record]:
    tasks = [task_store.load(existing_memory(), id, deleted=True) for id in ids]
    identity, db = known(project), memory()
    for task in tasks:
        yield task_store.full_record(db, task, identity)
        yield from task_store.history(db, task)


def due(project: Project, until: float) -> Iterator[Record]:
    """Open tasks of all projects whose time has come, longest overdue first."""
    identity, db = known(project), existing_memory()
    if db is not None:
        for task in due_tasks(db, until):
            yield {**task_store.record(db, task, identity), "instruction": task.instruction}


def due_tasks(db: apsw.Connection, until: float) -> list[Task]:
    return task_store.select(db, f"due <= ? AND {OPEN} ORDER BY due, id", (until,))


def failed_tasks(db: apsw.Connection) -> list[Task]:
    """Open tasks whose command did not succeed when it last ran."""
    return task_store.select(db, f"failure IS NOT NULL AND {OPEN} ORDER BY id DESC")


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


def _mentions(task: Task, text: str) -> bool:
    return any(text in (field or "").casefold() for field in (task.title, task.summary, task.description))


def _warn_if_idle(task: Task) -> None:
    if task.command and task.due is None:
        warn(f"Task {task.id} has no due time, so its command will not run. Give it --due or --interval.")
