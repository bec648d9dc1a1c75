"""When a recurring task is next due."""

import time

from aidex_cli.core.durations import seconds
from aidex_cli.workspace.task_store import Task

_DAY = 86400


def advanced(task: Task) -> dict[str, float | None]:
    """The columns of a task whose time has been dealt with. One that is not due yet keeps its time."""
    if task.due is None or task.interval is None:
        return {"due": None, "first_due": None}
    first = task.first_due or task.due
    return {
        "due": following(first, task.interval, time.time()) if task.is_due else task.due,
        "first_due": first,
    }


def following(first: float, interval: str, now: float) -> float:
    """The first time after `now` that is a whole number of intervals after `first`.

    Whole days and weeks are counted on the local clock, so that daylight saving does not move them.
    """
    from datetime import datetime, timedelta

    step = seconds(interval)
    periods = (now - first) // step
    if not interval.endswith(("d", "w")) or step % _DAY:
        return first + step * (periods + 1)
    clock = datetime.fromtimestamp(first).replace(fold=0)
    near = ((clock + timedelta(seconds=step * (periods + more))).timestamp() for more in range(4))
    # The clock drops what is finer than a microsecond, which must not make `first` pass for a later time.
    return next(moment for moment in near if moment > max(now, first + 1))
