"""A task's fields as users type them, turned into column values."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from aidex_cli.core import durations
from aidex_cli.core.errors import BadInput
from aidex_cli.workspace import prose

_PRIORITIES = {"1": 1, "high": 1, "2": 2, "medium": 2, "normal": 2, "3": 3, "low": 3}

# Fields that a task can be without.
OPTIONAL = (
    "summary",
    "description",
    "tags",
    "source",
    "due",
    "interval",
    "instruction",
    "command",
    "timeout",
)

_SUMMARY = 2000


def priority(text: str) -> int:
    if (number := _PRIORITIES.get(text.strip().lower())) is None:
        raise BadInput(f"{text!r} is not a priority. Give 1 or high, 2 or medium, 3 or low.")
    return number


def tags(given: Sequence[str]) -> list[str]:
    pieces = (piece.strip().lower() for item in given for piece in item.replace("，", ",").split(","))
    return list(dict.fromkeys(filter(None, pieces)))


def period(text: str) -> str:
    """An interval or a timeout."""
    if durations.seconds(text) < 1:
        raise BadInput(f"{text!r} is too short to be an interval or a timeout. Give at least 1s.")
    return text.strip().lower()


_READERS: dict[str, Callable[[Any], object]] = {
    "title": lambda text: prose.filled(text.strip(), "title", prose.LINE),
    "summary": lambda text: prose.within(text, "summary", _SUMMARY),
    "description": lambda text: prose.within(text, "description"),
    "status": str,
    "priority": priority,
    "order": int,
    "tags": lambda given: prose.within(",".join(tags(given)), "list of tags", prose.LINE) or None,
    "source": lambda text: prose.within(text, "source", prose.LINE),
    "due": durations.future,
    "interval": period,
    "instruction": lambda text: prose.within(text, "instruction"),
    "auto_go": int,
    "command": lambda text: prose.filled(text, "command", _SUMMARY),
    "timeout": period,
}


def among(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a command's arguments that are fields."""
    return {name: value for name, value in arguments.items() if name in _READERS}


def columns(given: Mapping[str, Any]) -> dict[str, Any]:
    """None stands for a field that was not given, and "" for an optional one that is to be cleared."""
    return {
        name: None if value == "" and name in OPTIONAL else _READERS[name](value)
        for name, value in given.items()
        if value is not None
    }
