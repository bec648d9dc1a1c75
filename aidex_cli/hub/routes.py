"""The hub's protocol: the paths that are open to programs."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from aidex_cli.core.errors import BadInput
from aidex_cli.core.records import Record
from aidex_cli.hub.bodies import id_of
from aidex_cli.hub.state import Hub


def _object(body: Any) -> dict[str, Any]:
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
