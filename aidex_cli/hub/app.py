"""The hub's front door: who may ask, how much they may send, and which route answers."""

from collections.abc import Awaitable, Callable, Coroutine
from functools import lru_cache
from typing import Any

from aidex_cli.core.errors import BadInput, explain
from aidex_cli.core.origins import is_local_origin
from aidex_cli.hub import bodies
from aidex_cli.hub.addresses import host_allowed, peer_allowed
from aidex_cli.hub.connection import Headers, Reply, Request
from aidex_cli.hub.private_routes import PRIVATE
from aidex_cli.hub.routes import OPEN
from aidex_cli.hub.state import Hub

MAX_BODY_BYTES = 65_536
_MAX_PRIVATE_BYTES = 64 << 20

_PREFLIGHT = (
    b"Access-Control-Allow-Methods: POST, GET, OPTIONS\r\n"
    b"Access-Control-Allow-Headers: Content-Type\r\n"
    b"Access-Control-Max-Age: 600\r\n"
)


class Door:
    def __init__(self, hub: Hub, authorises: Callable[[bytes], bool]) -> None:
        self._hub = hub
        self._authorises = authorises
        self._refusal = lru_cache(maxsize=256)(self._judge)

    def _judge(self, peer: str, host: bytes | None, origin: bytes | None) -> str:
        if not peer_allowed(peer, self._hub.allowed):
            return f"{peer} is outside the networks given to `aidex log serve --allow`"
        if host and not host_allowed(host.decode("latin-1"), self._hub.allowed):
            return "that Host is not this machine; use localhost or its IP address"
        if origin is not None and not is_local_origin(origin.decode("latin-1")):
            return "only pages on localhost may use the hub"
        return ""

    def _authorised(self, headers: Headers) -> bool:
        given = headers.get(b"authorization")
        return given is not None and self._authorises(given)

    def limit(self, headers: Headers) -> int:
        return _MAX_PRIVATE_BYTES if self._authorised(headers) else MAX_BODY_BYTES

    def answer(self, request: Request) -> Reply | Coroutine[None, None, Reply]:
        method, url, headers, data, peer = request
        origin = headers.get(b"origin")
        if refused := self._refusal(peer, headers.get(b"host"), origin):
            return 403, {"error": refused}, b""
        cors = b"Access-Control-Allow-Origin: %s\r\nVary: Origin\r\n" % origin if origin else b""
        if method == b"OPTIONS":
            return 204, None, cors + _PREFLIGHT
        path = url.partition(b"?")[0].decode("latin-1").lower().removesuffix("/")
        route = OPEN.get(("GET" if method == b"HEAD" else method.decode(), path))
        if route is None and path not in PRIVATE:
            return 404, {"error": "no such route"}, cors
        if route is None and not (self._authorised(headers) and peer_allowed(peer, ())):
            return 401, {"error": "this route needs the hub's token; use the aidex commands"}, cors
        try:
            if data and b"content-encoding" in headers:
                data = bodies.inflated(data, headers[b"content-encoding"], self.limit(headers))
            if data is None:
                return 413, {"error": f"the body is over {self.limit(headers)} bytes"}, cors
            body: Any = bodies.parse(data, headers.get(b"content-type", b"")) if data else {}
            if route:
                return route[0], route[1](self._hub, body, peer), cors
        except Exception as error:
            return _failure(error, cors)
        return self._private(PRIVATE[path], body)

    async def _private(self, handler: Callable[[Hub, Any], Awaitable[Any]], body: Any) -> Reply:
        try:
            return 200, await handler(self._hub, body), b""
        except Exception as error:
            return _failure(error, b"")


def _failure(error: Exception, cors: bytes) -> Reply:
    return 400 if isinstance(error, BadInput) else 500, {"error": str(explain(error))}, cors
