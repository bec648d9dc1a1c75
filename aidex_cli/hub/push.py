"""Subscribers, to whom changed controls are posted."""

import asyncio
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import orjson

from aidex_cli.core.errors import BadInput
from aidex_cli.core.origins import address_of, is_local_host
from aidex_cli.hub.addresses import Network, Target, callback_allowed, target_of
from aidex_cli.hub.board import MAX_CONTROLS
from aidex_cli.hub.bodies import id_of, is_number

_MAX_SUBSCRIBERS = 32
_MAX_FAILURES = 3
_TIMEOUT_SECONDS = 1.5
_LINGER_SECONDS = 0.05


class _Subscriber:
    def __init__(self, target: Target) -> None:
        self.target = target
        self.ids: set[str] | None = None
        self.failures = 0
        # Changes made while a request is out. One value an id, so a slow subscriber costs no more memory.
        self.pending: dict[str, Any] = {}
        self.sending: asyncio.Task[None] | None = None


class Subscribers:
    def __init__(self, port: int, allowed: Sequence[Network], log: Callable[[str, str], object]) -> None:
        self.by_url: dict[str, _Subscriber] = {}
        self._port = port
        self._allowed = allowed
        self._log = log

    def subscribe(self, posted: Mapping[str, Any], peer: str) -> str:
        target, ids = _target(posted, peer), posted.get("ids")
        if not callback_allowed(target, peer, self._allowed):
            raise BadInput("a callback goes only to localhost or to an address in a network given to --allow")
        if target.port == self._port and is_local_host(target.authority):
            raise BadInput("that is the hub's own address; give the port that your program listens on")
        if ids is not None and not (
            isinstance(ids, list) and len(ids) <= MAX_CONTROLS and all(map(id_of, ids))
        ):
            raise BadInput(f"ids must be a list of at most {MAX_CONTROLS} non-blank strings")
        if target.url not in self.by_url:
            if len(self.by_url) >= _MAX_SUBSCRIBERS:
                raise BadInput(f"there are already {_MAX_SUBSCRIBERS} subscribers; unsubscribe one")
            self.by_url[target.url] = _Subscriber(target)
            self._log("info", f"{target.url} subscribed to controls")
        subscriber = self.by_url[target.url]
        subscriber.ids, subscriber.failures = None if ids is None else set(map(id_of, ids)), 0
        return target.url

    def unsubscribe(self, url: object) -> bool:
        if not isinstance(url, str):
            raise BadInput("url must be a string")
        with suppress(BadInput):
            url = target_of(url).url
        return self.by_url.pop(url, None) is not None

    def push(self, id: str, value: Any) -> None:
        for subscriber in self.by_url.values():
            if subscriber.ids is None or id in subscriber.ids:
                subscriber.pending[id] = value
                subscriber.sending = subscriber.sending or asyncio.create_task(self._drain(subscriber))

    async def _drain(self, subscriber: _Subscriber) -> None:
        url = subscriber.target.url
        while subscriber.pending and self.by_url.get(url) is subscriber:
            batch, subscriber.pending = subscriber.pending, {}
            delivered = await _post(subscriber.target, orjson.dumps(batch))
            subscriber.failures = 0 if delivered else subscriber.failures + 1
            if subscriber.failures >= _MAX_FAILURES and self.by_url.get(url) is subscriber:
                del self.by_url[url]
                self._log("warn", f"{url} was unsubscribed after {_MAX_FAILURES} failed deliveries")
        subscriber.sending = None


def _target(posted: Mapping[str, Any], peer: str) -> Target:
    url, port, path = posted.get("url"), posted.get("port"), posted.get("path")
    if isinstance(url, str) and url.strip():
        return target_of(url)
    if not is_number(port) or port != int(port) or not 1 <= port <= 65535:
        raise BadInput("give a url, or a port from 1 to 65535")
    path = "/" + (id_of(path) or "control").removeprefix("/")
    return target_of(Target(str(address_of(peer)), int(port), path).url)


async def _post(target: Target, body: bytes) -> bool:
    """Whether the answer was a 2xx in time. Only its status is read, and no proxy or redirect is followed."""
    head = (
        f"POST {target.path} HTTP/1.1\r\nHost: {target.authority}\r\nConnection: close\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    delivered = False
    with suppress(OSError, ValueError):  # A timeout is one of these.
        async with asyncio.timeout(_TIMEOUT_SECONDS):
            reader, writer = await asyncio.open_connection(target.host, target.port)
            try:
                writer.write(head.encode() + body)
                delivered = bool(re.match(rb"HTTP/\S+ 2\d\d", await reader.readline()))
                # Let the subscriber finish its reply, so that it does not write into a closed socket.
                await asyncio.wait_for(_skip(reader), _LINGER_SECONDS)
            finally:
                writer.transport.abort()
    return delivered


async def _skip(reader: asyncio.StreamReader) -> None:
    while await reader.read(1 << 16):
        pass
