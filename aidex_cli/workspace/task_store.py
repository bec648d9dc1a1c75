"""Tasks as rows: reading them, writing them, and keeping their history and their search passages."""

import os
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import apsw

from aidex_cli.core.durations import iso
from aidex_cli.core.errors import NotFound
from aidex_cli.core.identity import Identity
from aidex_cli.core.records import Record

# Spelled as in the partial indexes, so that they are used.
OPEN = "stage < 2 AND deleted_at IS NULL"
DUE = f"due <= ? AND {OPEN}"
SCHEDULED = f"command NOTNULL AND due NOTNULL AND {OPEN}"
IN_ORDER = 'stage, priority, "order", id DESC'

# Of a command that runs every minute, all results would come to 2 GB a year.
RUNS_KEPT = 100

_AT_ONCE = 200
_SEARCHED = ("title", "summary", "description", "instruction", "tags")


class Task(NamedTuple):
    id: int
    project_id: str
    title: str
    summary: str | None
    description: str | None
    status: str
    priority: int
    order: int
    tags: str | None
    source: str | None
    due: float | None
    interval: str | None
    instruction: str | None
    auto_go: int
    command: str | None
    timeout: str | None
    checkout_id: str
    folder: str
    search_path: str | None
    failure: str | None
    created_at: float
    updated_at: float
    completed_at: float | None
    deleted_at: float | None
    first_due: float | None

    @property
    def open(self) -> bool:
        return self.status in ("active", "backlog") and self.deleted_at is None

    @property
    def is_due(self) -> bool:
        return self.open and self.due is not None and self.due <= time.time()


_COLUMNS = ", ".join(f'"{field}"' for field in Task._fields)


def select(db: apsw.Connection, rest: str, values: Sequence[Any] = ()) -> list[Task]:
    return list(map(Task._make, db.execute(f"SELECT {_COLUMNS} FROM tasks WHERE {rest}", values)))


def stream(db: apsw.Connection, rest: str, values: Sequence[Any] = ()) -> Iterator[Task]:
    """The same without holding all of them, or a cursor, which would keep this connection's reads stale."""
    ids = [id for (id,) in db.execute(f"SELECT id FROM tasks WHERE {rest}", values)]
    for start in range(0, len(ids), _AT_ONCE):
        some = ids[start : start + _AT_ONCE]
        found = {task.id: task for task in select(db, f"id IN ({','.join('?' * len(some))})", some)}
        yield from filter(None, map(found.get, some))


def count(db: apsw.Connection, where: str, values: Sequence[Any] = ()) -> int:
    return int(db.execute(f"SELECT count(*) FROM tasks WHERE {where}", values).get)


def load(db: apsw.Connection | None, id: int, *, deleted: bool = False) -> Task:
    """The task with this id, in whichever project."""
    found = select(db, "id = ?", (id,)) if db else []
    if not found:
        raise NotFound(f"There is no task {id}. See `aidex task list --all`.")
    if found[0].deleted_at is not None and not deleted:
        raise NotFound(f"Task {id} was deleted. Bring it back with `aidex task restore {id}`.")
    return found[0]


def insert(db: apsw.Connection, identity: Identity, values: Mapping[str, Any]) -> Task:
    now = time.time()
    row = {"created_at": now, "updated_at": now, **values}
    row.update(project_id=identity.project, checkout_id=identity.checkout)
    columns = ", ".join(f'"{column}"' for column in row)
    db.execute(f"INSERT INTO tasks ({columns}) VALUES ({', '.join('?' * len(row))})", tuple(row.values()))
    task = load(db, db.last_insert_rowid())
    _index(db, task)
    return task


def save(db: apsw.Connection, task: Task, changes: Mapping[str, Any]) -> Task:
    row = {**changes, "updated_at": time.time()}
    assignments = ", ".join(f'"{column}" = ?' for column in row)
    db.execute(f"UPDATE tasks SET {assignments} WHERE id = ?", (*row.values(), task.id))
    task = task._replace(**row)
    if not changes.keys().isdisjoint(("title", "deleted_at", "project_id")):
        _index_log(db, task)
    if not changes.keys().isdisjoint((*_SEARCHED, "deleted_at", "project_id")):
        _index(db, task)
    return task


def log(db: apsw.Connection, task: Task, kind: str, text: str, moment: float | None = None) -> None:
    db.execute(
        "INSERT INTO task_log (task_id, kind, text, created_at) VALUES (?, ?, ?, ?)",
        (task.id, kind, text, moment or time.time()),
    )
    if kind != "change":
        _index_log(db, task, db.last_insert_rowid())


def drop_old_runs(db: apsw.Connection, task: Task) -> None:
    """Failures are counted apart, so that a night of successes does not push out the one that matters."""
    db.execute(
        "DELETE FROM task_log WHERE id IN (SELECT id FROM ("
        "  SELECT id, row_number() OVER (PARTITION BY text LIKE 'exit status 0%' ORDER BY id DESC) AS age"
        "  FROM task_log WHERE task_id = ? AND kind = 'run'"
        ") WHERE age > ?)",
        (task.id, RUNS_KEPT),
    )


def history(db: apsw.Connection, task: Task) -> list[Record]:
    rows = db.execute(
        "SELECT created_at, kind, text FROM task_log WHERE task_id = ? ORDER BY created_at DESC, id DESC",
        (task.id,),
    )
    return [{"task": task.id, "time": iso(moment), "kind": kind, "text": text} for moment, kind, text in rows]


def root_of(db: apsw.Connection, task: Task) -> str | None:
    """Where the task's project is: the checkout that it was added in, or else another that still exists."""
    rows = db.execute(
        "SELECT root FROM checkouts WHERE project_id = ? AND root IS NOT NULL ORDER BY id != ?, created_at",
        (task.project_id, task.checkout_id),
    )
    roots: list[str] = [root for (root,) in rows]
    return next(filter(os.path.isdir, roots), roots[0] if roots else None)


def record(db: apsw.Connection, task: Task, reader: Identity | None) -> Record:
    """A task as lists print it. Only its own project is told to act on it unasked."""
    own = reader is not None and reader.project == task.project_id
    return {
        "id": task.id,
        "title": task.title,
        "status": task.status,
        "priority": task.priority,
        "tags": task.tags and task.tags.split(","),
        "order": task.order or None,
        "summary": task.summary,
        "due": iso(task.due),
        "overdue": task.is_due or None,
        "interval": task.interval,
        "auto_go": bool(own and task.auto_go) or None,
        "command": task.command,
        "failure": task.failure,
        "deleted": iso(task.deleted_at),
        "project": None if own else root_of(db, task),
    }


def full_record(db: apsw.Connection, task: Task, reader: Identity | None) -> Record:
    return {
        **record(db, task, reader),
        "description": task.description,
        "instruction": task.instruction,
        "source": task.source,
        "folder": task.command and (task.folder or "."),
        "timeout": task.timeout,
        "created": iso(task.created_at),
        "updated": iso(task.updated_at),
        "completed": iso(task.completed_at),
    }


def _index(db: apsw.Connection, task: Task) -> None:
    text = "\n".join(filter(None, (getattr(task, field) for field in _SEARCHED[1:])))
    _put(db, task, [(task.id, text)])


def _index_log(db: apsw.Connection, task: Task, first: int = 0) -> None:
    """Of a command's runs only the latest is searchable, or a frequent job would crowd out all else."""
    rows = db.execute(
        "SELECT task_id || '/' || iif(kind = 'run', kind, id), text FROM task_log "
        "WHERE task_id = ? AND id >= ? AND kind != 'change' ORDER BY id",
        (task.id, first),
    )
    _put(db, task, list(dict(rows).items()))


def _put(db: apsw.Connection, task: Task, texts: Sequence[tuple[int | str, str]]) -> None:
    from aidex_cli.search import passages

    if task.deleted_at is None:
        passages.put(db, "task", task.project_id, (passages.Passage(*each, task.title) for each in texts))
    else:
        passages.remove(db, "task", (key for key, _ in texts))
