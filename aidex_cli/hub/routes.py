"""What each path of the hub does: the open ones for programs, and `/aidex/` for aidex's own commands."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any

from aidex_cli.core.durations import iso
from aidex_cli.core.errors import BadInput
from aidex_cli.core.records import Record
from aidex_cli.core.service import Running
from aidex_cli.hub import demo
from aidex_cli.hub.addresses import Network
from aidex_cli.hub.board import Board
from aidex_cli.hub.bodies import id_of
from aidex_cli.hub.logs import Logs
from aidex_cli.hub.push import Subscribers

Body = dict[str, Any]


class Hub:
    def __init__(self, running: Running, logs: Logs, allowed: Sequence[Network]) -> None:
        self.running = running
        self.logs = logs
        self.allowed = allowed
        self.subscribers = Subscribers(running.port, allowed, self._say)
        self.board = Board(self.subscribers.push)
        self.started = time.time()
        self.stopping = asyncio.Event()
        self.demo: asyncio.Task[None] | None = None

    def _say(self, level: str, message: str) -> None:
        self.logs.add([{"level": level, "source": "loghub", "message": message}])


def _object(body: Any) -> Body:
    return body if isinstance(body, dict) else {}


def _array(body: Any) -> list[Any]:
    if not isinstance(body, list):
        raise BadInput("the body must be a JSON array")
    return body


def _log(hub: Hub, body: Any, peer: str) -> Record:
    if ids := hub.logs.add((body,)):
        return {"id": ids[0]}
    raise BadInput("message is required")


def _logs(hub: Hub, body: Any, peer: str) -> Record:
    ids = hub.logs.add(_array(body))
    return {"count": len(ids), "ids": list(ids)}


def _health(hub: Hub, body: Any, peer: str) -> Record:
    return {"status": "ok", "entries": len(hub.logs), "bufferUsage": hub.logs.usage}


def _panel(hub: Hub, body: Any, peer: str) -> Record:
    return {"id": hub.board.post(_object(body))}


def _panels(hub: Hub, body: Any, peer: str) -> Record:
    ids = []
    for widget in _array(body):
        with suppress(BadInput):
            ids.append(hub.board.post(_object(widget)))
    return {"count": len(ids), "ids": ids}


def _panel_clear(hub: Hub, body: Any, peer: str) -> Record:
    id = id_of(_object(body).get("id"))
    hub.board.clear(id)
    return {"cleared": id or "all"}


def _controls(hub: Hub, body: Any, peer: str) -> Record:
    return hub.board.values


def _control(hub: Hub, body: Any, peer: str) -> Record:
    return hub.board.set(_object(body).get("id"), _object(body).get("value"))


def _press(hub: Hub, body: Any, peer: str) -> Record:
    return hub.board.press(_object(body).get("id"))


def _subscribe(hub: Hub, body: Any, peer: str) -> Record:
    return {"url": hub.subscribers.subscribe(_object(body), peer)}


def _unsubscribe(hub: Hub, body: Any, peer: str) -> Record:
    return {"removed": hub.subscribers.unsubscribe(_object(body).get("url"))}


# By method and path: the status of success, and the handler.
OPEN: dict[tuple[str, str], tuple[int, Callable[[Hub, Any, str], Record]]] = {
    ("POST", "/log"): (201, _log),
    ("POST", "/logs"): (201, _logs),
    ("GET", "/health"): (200, _health),
    ("POST", "/panel"): (201, _panel),
    ("POST", "/panels"): (201, _panels),
    ("POST", "/panel/clear"): (200, _panel_clear),
    ("GET", "/control"): (200, _controls),
    ("POST", "/control"): (200, _control),
    ("POST", "/control/press"): (200, _press),
    ("POST", "/control/subscribe"): (200, _subscribe),
    ("POST", "/control/unsubscribe"): (200, _unsubscribe),
}


async def _status(hub: Hub, body: Body) -> Record:
    logs = hub.logs
    tally = logs.tally()
    return {
        "url": hub.running.url,
        "port": hub.running.port,
        "pid": hub.running.pid,
        "started": iso(hub.started, "milliseconds"),
        "allow": list(map(str, hub.allowed)),
        "persist": bool(logs.path),
        "buffer": logs.capacity,
        "entries": len(logs),
        "usage": logs.usage,
        "overwritten": logs.overwritten,
        "last_id": logs.last_id,
        **tally,
        "widgets": len(hub.board.widgets),
        "controls": len(hub.board.values),
        "subscribers": list(hub.subscribers.by_url),
        "demo": bool(hub.demo and not hub.demo.done()),
        "problem": logs.problem,
    }


async def _query(hub: Hub, body: Body) -> Record:
    """A page of matches. `through` is the last id that was searched, where the next wait starts."""
    logs, after = hub.logs, body["after"]
    deadline = asyncio.get_running_loop().time() + body["wait"]
    missed = False
    while True:
        logs.flush()
        missed = missed or logs.overwritten_through > after
        through = body["through"] or logs.last_id
        rows = await logs.find(body, after, through, body["limit"])
        # Entries that came during the search are searched at once; only then is there anything to wait for.
        again = logs.last_id > through and asyncio.get_running_loop().time() < deadline
        if rows or not (again or await logs.changes.before(deadline)):
            return {"rows": rows, "through": through, "missed": missed, "problem": logs.problem}
        after = max(after, through)


async def _count(hub: Hub, body: Body) -> int:
    return await hub.logs.count(body, body["after"], body["through"])


async def _write(hub: Hub, body: Body) -> Record:
    ids = hub.logs.add(body["entries"])
    hub.logs.flush()
    return {"count": len(ids), "id": ids[-1] if ids else None, "problem": hub.logs.problem}


async def _remove(hub: Hub, body: Body) -> int:
    return hub.logs.remove(body["ids"])


async def _clear(hub: Hub, body: Body) -> int:
    return hub.logs.clear()


async def _widgets(hub: Hub, body: Body) -> list[Record]:
    return hub.board.dashboard(body["ids"], body["group"], body["samples"])


async def _values(hub: Hub, body: Body) -> Record:
    board = hub.board
    if body["wait"] is None and body["after"] is None:
        return {"controls": board.controls(body["ids"])}
    found = await board.replies(body["ids"], body["after"], body["wait"] or 0)
    return {"controls": found, "version": board.version}


async def _request(hub: Hub, body: Body) -> Record:
    board = hub.board
    written = board.set(body["id"], body["value"]) if "value" in body else board.press(body["id"])
    board.asked = board.version
    return {**written, "version": board.version}


async def _demo(hub: Hub, body: Body) -> list[str]:
    if hub.demo:
        hub.demo.cancel()
        hub.demo = None
    if not body["seconds"]:
        return []
    ids = demo.lay_out(hub.board)
    hub.demo = asyncio.create_task(demo.animate(hub.board, hub.logs, ids, body["seconds"]))
    return ids


async def _stop(hub: Hub, body: Body) -> None:
    hub.stopping.set()


PRIVATE: dict[str, Callable[[Hub, Body], Awaitable[Any]]] = {
    f"/aidex/{handler.__name__[1:]}": handler
    for handler in (
        _status,
        _query,
        _count,
        _write,
        _remove,
        _clear,
        _widgets,
        _values,
        _request,
        _demo,
        _stop,
    )
}
