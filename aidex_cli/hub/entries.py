"""A posted log entry as the row that is stored."""

from collections.abc import Callable
from typing import Any

import orjson

# id, time, level, source, message, data as JSON, arrival time.
Row = tuple[int, float, str, str, str, str | None, float]

_SPELLINGS = {
    "debug": "debug trace verbose",
    "info": "info",
    "warn": "warn warning",
    "error": "error err fatal critical crit severe panic",
}
LEVELS = tuple(_SPELLINGS)
_LEVEL_OF = {word: level for level, words in _SPELLINGS.items() for word in words.split()}

# The year 3000 in epoch milliseconds. A later time is in some other unit.
_LATEST = 32_503_680_000_000
_DAY = 86_400_000


def row_of(entry: Any, id: int, now: float) -> Row | None:
    """None if it has no usable message. `now` is in epoch milliseconds."""
    if type(entry) is not dict or (message := entry.get("message")) in ("", None, 0):
        return None
    get: Callable[[str], Any] = entry.get
    level, source, data, at = get("level"), get("source"), get("data"), get("timestamp")
    return (
        id,
        _milliseconds(at, now) if type(at) in (int, float) else now,
        _LEVEL_OF.get(level.strip().lower(), "info") if type(level) is str else "info",
        (source if type(source) is str else as_json(source)) if source else "unknown",
        message if type(message) is str else as_json(message),
        None if data is None else as_json(data),
        now,
    )


def as_json(value: object) -> str:
    return orjson.dumps(value).decode()


def _milliseconds(given: float, now: float) -> float:
    """A sender's timestamp. Seconds, as `time.time()` gives, are known by coming within a day of now."""
    if abs(given * 1000 - now) < _DAY:
        return given * 1000
    return given if 0 <= given < _LATEST else now
