"""The loop of `aidex watch`."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import closing

from aidex_cli.code import store
from aidex_cli.code.index import Index, open_index
from aidex_cli.code.watching.repeats import SWEEP_SECONDS
from aidex_cli.core.durations import iso
from aidex_cli.core.errors import NotFound
from aidex_cli.core.records import Record
from aidex_cli.core.report import warn

# An editor saves in several steps. They are waited for this long, unless a lookup is waiting.
_SETTLING_SECONDS = 0.05
# How often paths in no watched folder are checked, and without events, all paths.
_POLL_SECONDS = 1.0


def watch(index: Index) -> Iterator[Record]:
    """A record for each source file that is added, changed or removed from now on, once it is indexed."""
    digests = None
    for current in _updates(index):
        rows = current.rows("SELECT path, digest FROM files WHERE language NOT NULL")
        before, digests = digests, dict(rows)
        if before is not None:
            for path in sorted({path for path, _ in before.items() ^ digests.items()}):
                change = "added" if path not in before else "changed" if path in digests else "removed"
                yield {"time": iso(time.time()), "path": path, "change": change}


def _updates(index: Index) -> Iterator[Index]:
    """The index at the start, and whenever it may have changed."""
    if sys.platform == "linux":
        from aidex_cli.code.watching.events import are_reported

        try:
            if are_reported(index.root):
                yield from _on_events(index)
        except OSError as error:
            _check_root(index)
            warn(f"Changes are not reported ({error.strerror}), so files are checked every second instead.")
    while True:
        _check_root(index)
        yield open_index(index.project)
        time.sleep(_POLL_SECONDS)


def _on_events(index: Index) -> Iterator[Index]:
    from select import select

    from aidex_cli.code.watching.events import Events
    from aidex_cli.code.watching.handshake import Listener

    followed = None

    def catch_up(suspects: set[str] | None) -> None:
        nonlocal followed
        _check_root(index)
        index.update(suspects=suspects)
        while (paths := store.meta(index.db, "paths")) != followed or suspects is None:
            followed, suspects = paths, set()
            if events.follow(set(paths.decode().split("\0"))):
                index.update()

    with closing(Events(index.root)) as events:
        version, swept = _version(index), time.monotonic()
        catch_up(None)
        with closing(Listener(os.path.dirname(index.path))) as lookups:
            yield index
            while True:
                if select([events.fileno(), lookups.fileno()], [], [], _POLL_SECONDS)[0] == [events.fileno()]:
                    select([lookups], [], [], _SETTLING_SECONDS)
                with lookups.answering() as asked:
                    suspects = events.suspects()
                    # Another process may have written the index, and added folders to it.
                    before, version = version, _version(index)
                    if version != before or (not asked and time.monotonic() > swept + SWEEP_SECONDS):
                        suspects, swept = None, time.monotonic()
                    if changed := suspects != set():
                        catch_up(suspects)
                lookups.renew()
                if changed:
                    yield index


def _version(index: Index) -> object:
    """What changes when another connection writes to the index or replaces it."""
    db = store.existing(index.path)
    return db and (db, db.pragma("data_version"))


def _check_root(index: Index) -> None:
    if not os.path.isdir(index.root):
        raise NotFound(f"{index.root} has been moved or deleted. Run `aidex watch` where it is now.")
