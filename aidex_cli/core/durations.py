"""Durations and times as users type them. Inside aidex a time is seconds since the epoch."""

import re
import time

from aidex_cli.core.errors import BadInput

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_DURATION = r"([0-9]{1,12}(?:\.[0-9]+)?) ?([smhdw])"
_EXAMPLES = "30s, 30m, 2h, 3d or 1w"

# A century keeps every sum of a time and a duration inside what a calendar date can say.
_LONGEST = 36_525 * _UNITS["d"]
_YEARS = range(1970, 3000)


def _length(text: str) -> float | None:
    match = re.fullmatch(_DURATION, text.strip().lower())
    if not match:
        return None
    length = float(match[1]) * _UNITS[match[2]]
    if length > _LONGEST:
        raise BadInput(f"{text!r} is more than 100 years. Give a shorter duration.")
    return length


def seconds(text: str) -> float:
    """The length of a duration such as `30m`."""
    length = _length(text)
    if length is None:
        raise BadInput(f"{text!r} is not a duration. Write it like {_EXAMPLES}.")
    return length


def _moment(text: str, direction: int) -> float:
    from datetime import datetime

    if (length := _length(text)) is not None:
        return time.time() + direction * length
    if re.fullmatch("1[0-9]{12}", text.strip()):  # Epoch milliseconds, as JavaScript prints them.
        return int(text) / 1000
    try:
        moment = datetime.fromisoformat(text.strip().upper())
    except ValueError:
        raise BadInput(
            f"{text!r} is not a time. Write a duration like {_EXAMPLES}, or an ISO date like 2030-01-31."
        ) from None
    if moment.year not in _YEARS:
        raise BadInput(f"{text!r} is out of range. Give a year from {_YEARS[0]} to {_YEARS[-1]}.")
    return moment.timestamp()


def past(text: str) -> float:
    """The time that `text` names, reading a duration as that long ago. No offset means local time."""
    return _moment(text, -1)


def window(since: str | None, before: str | None) -> tuple[float | None, float | None]:
    """The two ends of a time filter, either of which may be open."""
    first, last = past(since) if since else None, past(before) if before else None
    if first is not None and last is not None and first >= last:
        raise BadInput(f"No time is after {since} and before {before}. Swap them.")
    return first, last


def future(text: str) -> float:
    """The time that `text` names, reading a duration as that long from now."""
    return _moment(text, 1)


def iso(moment: float | None, timespec: str = "seconds") -> str | None:
    """A time as records print it: ISO 8601 with the local offset."""
    from datetime import UTC, datetime

    if moment is None:
        return None
    return datetime.fromtimestamp(moment, UTC).astimezone().isoformat(timespec=timespec)
