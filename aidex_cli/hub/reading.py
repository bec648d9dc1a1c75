"""Querying and following the hub's log."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import lru_cache, partial
from itertools import chain
from typing import Any, NamedTuple

from aidex_cli.core import sqlite
from aidex_cli.core.durations import iso
from aidex_cli.core.records import Counted, Record
from aidex_cli.core.report import warn
from aidex_cli.core.service import Gone, Running, run_file
from aidex_cli.hub.client import ask, polls

_PAGE = 5000
_FOREVER = float("inf")
_MISSED = "Some entries were overwritten before they were read. Use a larger --buffer, or --persist."


class Filter(NamedTuple):
    since: float | None = None
    level: Sequence[str] = ()
    source: Sequence[str] = ()
    contains: str | None = None


@lru_cache(maxsize=64)
def _time(milliseconds: int) -> str | None:
    return iso(milliseconds / 1000, "milliseconds")


def entry_record(row: Sequence[Any]) -> Record:
    id, at, level, source, message, data, _ = row
    record = {"id": id, "time": _time(int(at)), "level": level, "source": source, "message": message}
    return record if data is None else {**record, "data": json.loads(data)}


def _page(hub: Running, wanted: Filter, order: str, after: int, **request: Any) -> Any:
    request = {"through": 0, "wait": 0, "limit": _PAGE, **request}
    page = ask(hub, "/aidex/query", **wanted._asdict(), order=order, after=after, **request)
    if page["problem"]:
        warn(page["problem"])
    return page


def query(hub: Running, wanted: Filter, after: int | None, order: str, wait: float, needed: int) -> Counted:
    """Up to `needed` matches as of now or, if there are none, as of the first that arrives in time."""
    start = after or 0
    for seconds in polls(wait):
        first = _page(hub, wanted, order, start, wait=seconds, limit=min(needed, _PAGE))
        if after is not None and first["missed"]:
            warn(_MISSED)
        if first["rows"]:
            break
        start = max(start, first["through"])
    if start > first["through"]:
        warn(f"The last id is {first['through']}: ids start again when the hub does. Lower --after.")

    def records() -> Iterator[Record]:
        rows, left, low, high = first["rows"], needed, start, first["through"]
        while rows:
            yield from map(entry_record, rows)
            left -= len(rows)
            low, high = (rows[-1][0], high) if order == "oldest" else (low, rows[-1][0] - 1)
            more = left > 0 and low < high
            rows = (
                _page(hub, wanted, order, low, through=high, limit=min(left, _PAGE))["rows"] if more else []
            )

    return Counted(
        records(), lambda: ask(hub, "/aidex/count", **wanted._asdict(), after=start, through=first["through"])
    )


def follow(hub: Running, wanted: Filter, after: int | None, last: int) -> Iterator[Record]:
    """Matches after an id or a time, or else the `last` ones, then each new one until the hub stops."""
    if after is None and wanted.since is None:
        recent = list(query(hub, wanted, None, "newest", 0, last + 1))
        after = recent[last]["id"] if len(recent) > last else None
    with suppress(Gone):
        for seconds in chain([0], polls(_FOREVER)):
            page = _page(hub, wanted, "oldest", after or 0, wait=seconds)
            if after is not None and page["missed"]:
                warn(_MISSED)
            yield from map(entry_record, page["rows"])
            after = page["rows"][-1][0] if page["rows"] else max(after or 0, page["through"])


def take(
    hub: Running, wanted: Filter, after: int | None, order: str, wait: float, needed: int
) -> tuple[Counted, Callable[[Sequence[int]], None]]:
    """A `query` whose matches no other consumer gets, and the function that removes those delivered.

    Consumers take turns under a lock. It goes when that function is called or dropped, or with the process,
    so a consumer that fails leaves its entries to the next one. Nobody holds it while waiting.
    """
    deadline = time.monotonic() + wait
    while True:
        with ExitStack() as stack:
            stack.enter_context(sqlite.locked(run_file(hub.name, "consume")))
            found = query(hub, wanted, after, order, 0, needed)
            if records := list(found):
                return Counted(records, found.total), partial(_remove, hub, stack.pop_all())
        left = deadline - time.monotonic()
        if left <= 0 or not list(query(hub, wanted, after, order, left, 1)):
            return Counted([], lambda: 0), lambda ids: None


def _remove(hub: Running, turn: ExitStack, ids: Sequence[int]) -> None:
    with turn:
        for at in range(0, len(ids), _PAGE):
            ask(hub, "/aidex/remove", ids=ids[at : at + _PAGE])
