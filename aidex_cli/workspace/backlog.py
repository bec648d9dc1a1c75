"""Finding tasks."""

import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import apsw

from aidex_cli.core import folding
from aidex_cli.core.identity import known
from aidex_cli.core.memory import existing_memory, memory
from aidex_cli.core.project import Project
from aidex_cli.core.records import Counted, Record
from aidex_cli.workspace import task_fields, task_store
from aidex_cli.workspace.task_store import DUE, IN_ORDER, OPEN, Task

STAGES = ("active", "backlog", "done", "cancelled")


class Filter(NamedTuple):
    status: Sequence[str] = ()
    priority: str | None = None
    tags: Sequence[str] = ()
    text: str | None = None
    deleted: bool = False
    everywhere: bool = False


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
    if wanted.text:
        conditions.append(folding.holds(db, ("title", "summary", "description"), wanted.text))
    where = " AND ".join(condition for condition, _ in conditions)
    values = [value for _, values in conditions for value in values]
    tasks = task_store.stream(db, f"{where} ORDER BY {IN_ORDER} LIMIT ?", [*values, limit or -1])
    return Counted(
        (task_store.record(db, task, identity) for task in tasks), lambda: task_store.count(db, where, values)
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
        for task in task_store.stream(db, f"{DUE} ORDER BY due, id", (until,)):
            yield {**task_store.record(db, task, identity), "instruction": task.instruction}


def due_commands(db: apsw.Connection) -> list[Task]:
    return task_store.select(db, f"{DUE} AND command NOTNULL ORDER BY due, id", (time.time(),))


def failed_tasks(db: apsw.Connection) -> list[Task]:
    """Open tasks whose command did not succeed when it last ran."""
    return task_store.select(db, f"failure IS NOT NULL AND {OPEN} ORDER BY id DESC")
