"""The viewer over HTTP: who may ask, and what is served."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import uvicorn
from anyio import to_thread
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from aidex_cli.core import nesting
from aidex_cli.core.origins import is_own_page
from aidex_cli.core.service import STOP_PATH
from aidex_cli.core.serving import MAX_HEAD_BYTES, Server
from aidex_cli.shell.call import MAX_STDIN_BYTES, json_line
from aidex_cli.viewer import calls, markup, tickets

PAGE = Path(__file__).with_name("page")

_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_TICKET_BYTES = 1024
# Requests still open when the server is told to stop get this long.
_GRACE_SECONDS = 1

_HEADERS = {
    # Trusted Types with no policy: the page cannot turn a string into markup even by mistake.
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}


class _Refused(Exception):
    def __init__(self, status: int, message: str) -> None:
        self.response = _json({"error": "refused", "message": message}, status)


def serve(server: Server) -> None:
    """Until `service.stop` or a signal."""

    def stop() -> None:
        serving.should_exit = True

    config = uvicorn.Config(
        _application(server, stop),
        lifespan="off",
        http="h11",  # With httptools, uvicorn keeps headers of any size.
        h11_max_incomplete_event_size=MAX_HEAD_BYTES,
        log_config=None,
        log_level="critical",
        access_log=False,
        proxy_headers=False,  # Or a header could pass for the peer's address.
        server_header=False,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    serving = uvicorn.Server(config)
    serving.run([server.listener])


def _application(server: Server, stop: Callable[[], None]) -> ASGIApp:
    """The page's own files are open to this machine. Everything else needs the token."""
    files = {
        f"/{path.relative_to(PAGE).as_posix()}": path for path in PAGE.rglob("*") if path.suffix in _TYPES
    }
    files["/"] = files["/index.html"]

    async def respond(request: Request) -> Response:
        if not is_own_page(request.headers.get("host", ""), request.headers.get("origin")):
            raise _Refused(403, "Only the viewer's own page may ask.")
        path = request.scope["path"]
        if request.method == "GET" and (file := files.get(path)):
            return Response(file.read_bytes(), media_type=_TYPES[file.suffix])
        if request.method != "POST":
            raise _Refused(404, "There is no such page.")
        if path == "/api/enter":
            body = await _body(request, _TICKET_BYTES)
            entered = tickets.redeem(server.running.token, _field(body, "ticket", str))
            return _json({"token": server.running.token} if entered else {})
        if not server.authorises(request.headers.get("authorization", "").encode()):
            raise _Refused(401, "Run `aidex view` to open the viewer.")
        if path == STOP_PATH:
            stop()
            return _json({})
        return await _api(path, await _body(request, MAX_STDIN_BYTES))

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":  # The page only ever pulls, so there is no socket to open.
            return await send({"type": "websocket.close"})
        try:
            response = await respond(Request(scope, receive))
        except _Refused as refusal:
            response = refusal.response
        except ClientDisconnect:
            return None
        response.headers.update(_HEADERS)
        return await response(scope, receive, send)

    return app


async def _api(path: str, body: Any) -> Response:
    if path == "/api/call":
        lines = calls.reply(_field(body, "command", str), _field(body, "arguments", dict))
        return StreamingResponse(lines, media_type="application/x-ndjson")
    if path == "/api/colour":
        source = _field(body, "path", str), _field(body, "text", str)
        return _json({"lines": await to_thread.run_sync(markup.coloured, *source)})
    if path == "/api/markdown":
        texts = map(str, _field(body, "texts", list))
        return _json({"trees": await to_thread.run_sync(lambda: list(map(markup.markdown, texts)))})
    raise _Refused(404, "There is no such route.")


async def _body(request: Request, most: int) -> Any:
    data = bytearray()
    announced = int(request.headers.get("content-length", 0))
    async for chunk in request.stream():
        data += chunk
        if max(announced, len(data)) > most:
            raise _Refused(413, f"The request is over {most:,} bytes. Send less.")
    try:
        return nesting.loads(data.decode())
    except nesting.TooDeep as error:
        raise _Refused(400, f"The request is refused: {error}.") from None
    except ValueError:
        raise _Refused(400, "The request is not JSON.") from None


def _field(body: Any, name: str, kind: type) -> Any:
    if not isinstance(body, dict) or not isinstance(body.get(name), kind):
        raise _Refused(400, f"The request needs {name}, as a {kind.__name__}.")
    return body[name]


def _json(value: object, status: int = 200) -> Response:
    return Response(calls.encoded(json_line(value)), status, media_type="application/json")
