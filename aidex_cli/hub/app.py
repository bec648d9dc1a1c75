"""The hub as an ASGI application: who may ask, how much they may send, and the JSON that comes back."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import orjson

from aidex_cli.core.errors import BadInput, explain
from aidex_cli.core.origins import is_local_origin
from aidex_cli.core.serving import App, Headers, Message, Receive, Send, reply
from aidex_cli.hub import bodies
from aidex_cli.hub.addresses import host_allowed, peer_allowed
from aidex_cli.hub.routes import OPEN, PRIVATE, Hub

MAX_BODY_BYTES = 65_536
_MAX_PRIVATE_BYTES = 16 << 20

_PREFLIGHT = (
    (b"access-control-allow-methods", b"POST, GET, OPTIONS"),
    (b"access-control-allow-headers", b"Content-Type"),
    (b"access-control-max-age", b"600"),
)


def application(hub: Hub, authorised: Callable[[Message], bool]) -> App:
    @lru_cache(maxsize=256)
    def refusal(peer: str, host: bytes | None, origin: bytes | None) -> str:
        if not peer_allowed(peer, hub.allowed):
            return f"{peer} is outside the networks given to `aidex log serve --allow`"
        if host and not host_allowed(host.decode("latin-1"), hub.allowed):
            return "that Host is not this machine; use localhost or its IP address"
        if origin is not None and not is_local_origin(origin.decode("latin-1")):
            return "only pages on localhost may use the hub"
        return ""

    async def answer(scope: Message, receive: Receive, headers: dict[bytes, bytes]) -> tuple[int, Any]:
        path, peer = scope["path"].lower().removesuffix("/"), scope["client"][0]
        route = OPEN.get(("GET" if scope["method"] == "HEAD" else scope["method"], path))
        if route is None and path not in PRIVATE:
            return 404, {"error": "no such route"}
        if route is None and not (authorised(scope) and peer_allowed(peer, ())):
            return 401, {"error": "this route needs the hub's token; use the aidex commands"}
        limit = MAX_BODY_BYTES if route else _MAX_PRIVATE_BYTES
        data = await _body(receive, limit) if int(headers.get(b"content-length", 0)) <= limit else None
        if data and b"content-encoding" in headers:
            data = bodies.inflated(data, headers[b"content-encoding"], limit)
        if data is None:
            return 413, {"error": f"the body is over {limit} bytes"}
        body: Any = bodies.parse(data, headers.get(b"content-type", b"")) if data else {}
        if route:
            return route[0], route[1](hub, body, peer)
        return 200, await PRIVATE[path](hub, body)

    async def app(scope: Message, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not scope["client"]:
            return None
        headers = dict(scope["headers"])
        origin = headers.get(b"origin")
        if refused := refusal(scope["client"][0], headers.get(b"host"), origin):
            return await reply(send, 403, orjson.dumps({"error": refused}))
        cors: Headers = ((b"access-control-allow-origin", origin), (b"vary", b"Origin")) if origin else ()
        if scope["method"] == "OPTIONS":
            return await reply(send, 204, b"", (*cors, *_PREFLIGHT))
        try:
            status, result = await answer(scope, receive, headers)
        except Exception as error:
            status, result = 400 if isinstance(error, BadInput) else 500, {"error": str(explain(error))}
        return await reply(send, status, orjson.dumps(result), cors)

    return app


async def _body(receive: Receive, limit: int) -> bytes | None:
    """The whole body, or None as soon as it passes the limit."""
    chunks, size = [], 0
    while True:
        message = await receive()
        if "body" not in message:
            raise BadInput("the sender left before the body was complete")
        chunks.append(message["body"])
        size += len(chunks[-1])
        if size > limit:
            return None
        if not message.get("more_body"):
            return b"".join(chunks)
