"""The paths under `/aidex/`, which aidex's own commands use with the token."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from aidex_cli.core.durations import iso
from aidex_cli.core.records import Record
from aidex_cli.hub import demo
from aidex_cli.hub.state import Hub

Body = dict[str, Any]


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
