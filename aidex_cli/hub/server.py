"""Running the hub in this process."""

import asyncio
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, suppress

import orjson

from aidex_cli.core.records import Record
from aidex_cli.core.report import warn
from aidex_cli.core.service import LOOPBACK
from aidex_cli.core.serving import BACKLOG, Server, listening
from aidex_cli.hub.addresses import network_of
from aidex_cli.hub.app import Door
from aidex_cli.hub.client import NAME, Settings
from aidex_cli.hub.connection import Connection
from aidex_cli.hub.entries import Row
from aidex_cli.hub.logs import Logs
from aidex_cli.hub.reading import entry_record
from aidex_cli.hub.state import Hub

if sys.platform == "win32":
    from asyncio import new_event_loop
else:
    from uvloop import new_event_loop

# What waits to be printed. Past this, the oldest is skipped.
_BACKLOG_BYTES = 16 << 20
# How long a reader that has stalled may keep the process alive after the hub has stopped.
_LAST_WORDS_SECONDS = 5
# When the hub stops, replies that are under way get this long.
_GRACE_SECONDS = 0.05
# On Windows, Ctrl-C does not interrupt a wait.
_SIGNAL_SECONDS = 0.5


class _Backlog:
    """Entries on their way from the hub's thread to the one that prints. Adding never waits for that one."""

    def __init__(self) -> None:
        self._batches: deque[bytes] = deque()
        self._bytes = 0
        self._open = True
        self._changed = threading.Condition()

    def add(self, rows: Sequence[Row]) -> None:
        batch = bytes(memoryview(orjson.dumps(rows)))  # A copy, without the room that orjson leaves spare.
        with self._changed:
            self._batches.append(batch)
            self._bytes += len(batch)
            while self._bytes > _BACKLOG_BYTES and len(self._batches) > 1:
                self._bytes -= len(self._batches.popleft())
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._open = False
            self._changed.notify()

    def __iter__(self) -> Iterator[Row]:
        while True:
            with self._changed:
                while self._open and not self._batches:
                    self._changed.wait(_SIGNAL_SECONDS)
                if not self._batches:
                    return
                batch = self._batches.popleft()
                self._bytes -= len(batch)
            yield from orjson.loads(batch)


async def _answer(server: Server, hub: Hub) -> None:
    door = Door(hub, server.authorises)
    connections: set[Connection] = set()
    accepting = await asyncio.get_running_loop().create_server(
        lambda: Connection(door, connections), sock=server.listener, backlog=BACKLOG
    )
    await hub.stopping.wait()
    await asyncio.sleep(_GRACE_SECONDS)
    accepting.close()
    for connection in list(connections):
        connection.transport.abort()
    await asyncio.sleep(0)
    hub.logs.flush()


def serve(settings: Settings, quiet: bool) -> Iterator[Record]:
    """Serve until stopped, yielding each entry. The hub has its own thread, which no slow taker stalls."""
    allowed = [network_of(each) for each in settings.allow]
    host = "::" if any(each.version == 6 for each in allowed) else "0.0.0.0" if allowed else LOOPBACK
    backlog = _Backlog()
    with ExitStack() as opening:
        # Logs first: once the port is announced, a detaching parent takes the start for a success.
        logs = opening.enter_context(closing(Logs(settings.buffer, settings.persist)))
        server = opening.enter_context(listening(NAME, settings.port, host))
        opening.callback(logs.close)  # Before the lock goes, so that a stopped hub has left its store.
        logs.resume()
        opened = opening.pop_all()
    hub = Hub(server.running, logs, allowed)
    if not quiet:
        logs.listener = backlog.add
    stopped = threading.Event()

    loop = new_event_loop()

    def stop(*_: object) -> None:
        with suppress(RuntimeError):  # It has stopped already.
            loop.call_soon_threadsafe(hub.stopping.set)

    def run() -> None:
        try:
            with opened, asyncio.Runner(loop_factory=lambda: loop) as runner:
                runner.run(_answer(server, hub))
        finally:
            backlog.close()
            stopped.set()
        time.sleep(_LAST_WORDS_SECONDS)
        os._exit(0)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    expected = logs.last_id + 1
    threading.Thread(target=run, daemon=True).start()
    try:
        for row in backlog:
            if row[0] != expected:
                warn("The reader fell behind, so entries were skipped here; the gaps in `id` show which.")
            expected = row[0] + 1
            yield entry_record(row)
    finally:
        stop()
        stopped.wait()
