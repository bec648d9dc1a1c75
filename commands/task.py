"""A backlog that outlives conversations, with history, due times and recurring tasks."""

import time
from collections.abc import Iterable, Sequence
from typing import Annotated, Literal

from aidex_cli.core import durations
from aidex_cli.core.errors import BadInput
from aidex_cli.core.records import Record
from aidex_cli.shell.call import Call
from aidex_cli.shell.markers import Piped, Prose, Short
from aidex_cli.workspace import backlog, paging, task_fields, tasks

Status = Literal["backlog", "active", "done", "cancelled"]
# Search finds notes beside tasks, and a note's id must not pass for a task's.
Ids = Annotated[Sequence[int], Piped("{id}", "{task}", unless="written")]
Text = Annotated[str | None, Prose()]


def add(
    call: Call,
    title: Annotated[str, Prose()],
    *,
    summary: str | None = None,
    description: Text = None,
    priority: str | None = None,
    status: Status | None = None,
    tags: Annotated[Sequence[str], Short("--tag")] = (),
    order: int | None = None,
    source: str | None = None,
    due: str | None = None,
    interval: str | None = None,
    instruction: Text = None,
    auto_go: bool = False,
    command: str | None = None,
    timeout: str | None = None,
) -> Iterable[Record]:
    """Add a task to this project.

    Args:
        title: What is to be done.
        summary: A sentence that lists show with the title.
        description: The details, or `-` to read them from standard input.
        priority: How much it matters (1 high, 2 medium, 3 low). Default: 2.
        status: Where it starts. Default: backlog.
        tags: Labels, in any case.
        order: Its place among tasks of the same priority; lower comes first.
        source: Where it came from, such as a review or a ticket.
        due: When it becomes due: a duration from now, or an ISO date or time.
        interval: Repeat it this often. Without --due it is first due one interval from now.
        instruction: Text for the agent (what to do when due).
        auto_go: Mark the instruction, for this project only (to be done unasked).
        command: A shell command that `aidex task run` runs in this folder when the task is due.
        timeout: How long the command may take.

    Example:
        aidex task add "Fix the retry delay" --priority high --tags bug,orders
        aidex task add "Nightly tests" --due 2030-01-31T02:00 --interval 1d --command "pytest -q"
    """
    given = {name: value for name, value in task_fields.among(locals()).items() if value}
    return [tasks.add(call.project, call.folder, {**given, "title": title})]


def list_(
    call: Call,
    query: str | None = None,
    *,
    status: Sequence[Status] = (),
    priority: str | None = None,
    tag: Annotated[Sequence[str], Short("--tags")] = (),
    all: bool = False,
    deleted: bool = False,
) -> Iterable[Record]:
    """List tasks: active, backlog, done, cancelled; in each, by priority, order and newest first.

    Args:
        query: Only tasks whose title, summary or description holds this, in any case.
        status: Only tasks with one of these statuses.
        priority: Only tasks of this priority.
        tag: Only tasks with all of these tags.
        all: Look beyond this project (all projects).
        deleted: List deleted tasks instead.

    Example:
        aidex task list --status active,backlog --format text
    """
    return backlog.listed(
        call.project, backlog.Filter(status, priority, tag, query, deleted, all), call.needed
    )


def get(call: Call, id: Ids) -> Iterable[Record]:
    """Print a task in full, then its history, newest first.

    Args:
        id: The tasks. An id is unique across projects.

    Example:
        aidex task get 1
    """
    return paging.paged(backlog.get(call.project, id), call.capped)


def update(
    call: Call,
    id: Ids,
    *,
    title: str | None = None,
    summary: str | None = None,
    description: Text = None,
    priority: str | None = None,
    status: Status | None = None,
    tags: Annotated[Sequence[str] | None, Short("--tag")] = None,
    order: int | None = None,
    source: str | None = None,
    due: str | None = None,
    interval: str | None = None,
    instruction: Text = None,
    auto_go: bool | None = None,
    command: str | None = None,
    timeout: str | None = None,
    clear: Sequence[str] = (),
) -> Iterable[Record]:
    """Change tasks. The history keeps each former value.

    Args:
        id: The tasks to change.
        title: A new title.
        summary: A new summary.
        description: New details, or `-` to read them from standard input.
        priority: A new priority.
        status: A new status. Here, done also ends a recurring task.
        tags: Tags that replace the present ones.
        order: A new place among tasks of the same priority.
        source: Where it came from.
        due: A new due time.
        interval: A new interval.
        instruction: New text for the agent.
        auto_go: Whether the instruction is to be followed unasked.
        command: A new shell command, to run in this folder.
        timeout: How long the command may take.
        clear: What to remove (fields to empty, such as due). In the shell an empty value does the same.

    Example:
        aidex task update 1 --status active --due 2d
        aidex task update 1 --clear due
    """
    given = task_fields.among(locals())
    if call.surface == "mcp":  # Some clients fill every property with a blank, which must not erase it.
        given = {name: value for name, value in given.items() if value not in ("", [])}
    for name in map(str.lower, clear):
        if name not in task_fields.OPTIONAL:
            raise BadInput(f"{name!r} cannot be cleared. Choose from {', '.join(task_fields.OPTIONAL)}.")
        given[name] = ""
    return tasks.update(call.project, call.folder, id, given, terminal=call.surface == "shell")


def done(call: Call, id: Ids, *, note: Text = None) -> Iterable[Record]:
    """Finish tasks. A recurring task stays open, and moves on to its next time.

    Args:
        id: The tasks to finish.
        note: Something to add to the history of each.

    Example:
        aidex task list --tag bug | aidex task done -
    """
    return tasks.finish(call.project, id, note)


def log(call: Call, id: int, note: Annotated[str, Prose()]) -> Iterable[Record]:
    """Add an entry to a task's history.

    Args:
        id: The task.
        note: The entry, or `-` to read it from standard input.

    Example:
        aidex task log 1 "The delay doubles twice per attempt"
    """
    return [tasks.add_entry(call.project, id, note)]


def delete(call: Call, id: Ids) -> Iterable[Record]:
    """Delete tasks. They can be restored, with their history.

    Args:
        id: The tasks to delete.

    Example:
        aidex task list --status cancelled | aidex task delete -
    """
    return tasks.delete(call.project, id)


def restore(call: Call, id: Ids) -> Iterable[Record]:
    """Bring back deleted tasks.

    Args:
        id: The tasks to bring back.

    Example:
        aidex task list --deleted | aidex task restore -
    """
    return tasks.restore(call.project, id, terminal=call.surface == "shell")


def due(call: Call, *, within: str | None = None) -> Iterable[Record]:
    """List the due tasks of all projects. They stay due until `task done` or `task run` deals with them.

    Args:
        within: Add those that become due in this long, or by this date.

    Example:
        aidex task due --within 1d
    """
    until = durations.future(within) if within else time.time()
    return paging.paged(backlog.due(call.project, until), call.capped)


def run(call: Call, *, timeout: str = "10m") -> Iterable[Record]:
    """Run the shell commands of due tasks, in all projects.

    The exit status and the end of the output go to the task's history. `aidex setup --cron`
    has cron call this every minute.

    Args:
        timeout: How long a command may take, unless its task says otherwise.

    Example:
        aidex task run
    """
    from aidex_cli.workspace import jobs

    return jobs.run_due(call.project, task_fields.period(timeout))


ACTIONS = (add, list_, get, update, done, log, delete, restore, due, run)
