"""One HTTP connection to the hub, parsed by httptools.

An ASGI server would do, but for two things. It drops the requests still queued when a sender hangs up without
reading its replies, and a task for each request halves the rate. Here a request is handled as it is parsed.

Such a sender's system discards what it has not yet sent as soon as a reply reaches the closed socket. So the
replies to a burst of requests wait until it is over, and a broken connection is still read to its end.
"""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from http import HTTPStatus
from typing import Any, NamedTuple, Protocol, cast

import httptools
import orjson

from aidex_cli.core.serving import MAX_HEAD_BYTES

# A sender that asks for this much without reading any is cut off.
_MAX_UNREAD_BYTES = 64 << 20
# A device that loses power never closes its connection, so one that is silent this long is closed for it.
_IDLE_SECONDS = 300
# A read this large, of several requests, is part of a burst. Silence for this long ends it.
_BURST_BYTES = 8192
_BURST_SECONDS = 0.05

_STATUS_LINES = {int(each): f"HTTP/1.1 {each.value} {each.phrase}\r\n".encode() for each in HTTPStatus}
_JSON = b"Content-Type: application/json; charset=utf-8\r\nX-Content-Type-Options: nosniff\r\n"

# By lower-case name.
Headers = dict[bytes, bytes]
# The status, the value to send as JSON, and any more header lines.
Reply = tuple[int, Any, bytes]


class Request(NamedTuple):
    method: bytes
    url: bytes
    headers: Headers
    # None if it is over the limit.
    body: bytes | None
    peer: str


class Application(Protocol):
    def limit(self, headers: Headers) -> int:
        """The most bytes that this request's body may have."""

    def answer(self, request: Request) -> Reply | Coroutine[None, None, Reply]:
        """A reply that has to be awaited is the connection's last."""


class Connection(asyncio.Protocol):
    def __init__(self, application: Application, connections: set["Connection"]) -> None:
        self._application = application
        self._connections = connections
        self._awaited: asyncio.Task[None] | None = None
        self._heard = True
        self._replies = bytearray()
        self._answered = 0
        self._burst_end: asyncio.TimerHandle | None = None
        # Whether we hung up. What follows is then no request of ours.
        self._over = False
        self._restart()

    def _restart(self) -> None:
        self._parser = httptools.HttpRequestParser(self)
        # Read since the last byte of a body or the end of a request.
        self._head_bytes = 0
        self.on_message_begin()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self._peer: str = (transport.get_extra_info("peername") or [""])[0]
        self._connections.add(self)
        self._close_if_idle()

    def connection_lost(self, exc: Exception | None) -> None:
        if exc:
            self._read_the_rest()
        self._connections.discard(self)
        self._idle_check.cancel()
        del self._parser  # It refers back to us, and the cycle would keep its buffers until a collection.
        if self._awaited:
            self._awaited.cancel()

    def _read_the_rest(self) -> None:
        with suppress(OSError), self.transport.get_extra_info("socket").dup() as broken:
            broken.setblocking(False)
            while not self._over and (data := broken.recv(1 << 18)):
                self.data_received(data)

    def _close_if_idle(self) -> None:
        self._idle_check = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._close_if_idle)
        if not self._heard:
            self.transport.abort()
        self._heard = False

    def eof_received(self) -> None:
        self._flush()

    def data_received(self, data: bytes) -> None:
        self._heard = True
        if self._awaited:
            return
        self._head_bytes += len(data)
        if self._head_bytes > MAX_HEAD_BYTES:  # httptools would keep headers and trailers of any size.
            self._hang_up(431, "the headers are too large")
            return
        large, self._answered = len(data) >= _BURST_BYTES, 0
        try:
            while data:
                data = self._feed(data)
        except httptools.HttpParserError:
            self._hang_up(400, "that is not a valid HTTP request")
        if self._burst_end:
            self._burst_end.cancel()
        if large and self._answered > 1:
            self._burst_end = asyncio.get_running_loop().call_later(_BURST_SECONDS, self._flush)
        else:
            self._flush()

    def _hang_up(self, status: int, error: str) -> None:
        if not self._awaited:
            if self._body is not None:  # Else this request has had its answer.
                self._send((status, {"error": error}, b""), last=True)
            self._close()

    def _feed(self, data: bytes) -> bytes:
        """Parse `data`, and give what has to be parsed again."""
        try:
            self._parser.feed_data(data)
        except httptools.HttpParserUpgrade as offer:
            # The parser stops before the body of a request that offers HTTP/2, as Java's HttpClient does.
            if self._headers.pop(b"upgrade", None) is None:
                raise httptools.HttpParserError from None
            lines = [b"%s %s HTTP/1.1" % (self._parser.get_method(), self._url)]
            lines += (b"%s: %s" % header for header in self._headers.items())
            self._restart()
            return b"\r\n".join([*lines, b"", data[offer.args[0] :]])
        return b""

    # The parser calls these.

    def on_message_begin(self) -> None:
        self._url = b""
        self._headers: Headers = {}
        self._body: bytearray | None = bytearray()

    def on_url(self, url: bytes) -> None:
        self._url += url

    def on_header(self, name: bytes, value: bytes) -> None:
        self._headers[name.lower()] = value.rstrip()

    def on_headers_complete(self) -> None:
        self._limit = self._application.limit(self._headers)
        if self._parser.should_upgrade():
            return
        if int(self._headers.get(b"content-length", 0)) > self._limit:
            self._refuse_body()
        elif b"expect" in self._headers:
            self._write(_STATUS_LINES[100] + b"\r\n")

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        if self._body is not None:
            self._body += body
            if len(self._body) > self._limit:
                self._refuse_body()

    def on_message_complete(self) -> None:
        self._head_bytes = 0
        if self._body is None:
            self._close()
        elif not self._parser.should_upgrade():
            self._answer(bytes(self._body), last=not self._parser.should_keep_alive())

    def _refuse_body(self) -> None:
        """Answer at once, but read the body to its end: a sender that is cut off never sees the answer."""
        self._body = None
        self._answer(None, last=True)

    def _answer(self, body: bytes | None, *, last: bool) -> None:
        if self._awaited or self._over:
            return
        self._answered += 1
        method = self._parser.get_method()
        reply = self._application.answer(Request(method, self._url, self._headers, body, self._peer))
        if isinstance(reply, tuple):
            self._send(reply, last=last, bare=method == b"HEAD")
        else:
            self._awaited = asyncio.create_task(self._send_later(reply))

    async def _send_later(self, reply: Coroutine[None, None, Reply]) -> None:
        self._send(await reply, last=True)

    def _send(self, reply: Reply, *, last: bool, bare: bool = False) -> None:
        status, value, headers = reply
        body = b"" if status == 204 else orjson.dumps(value)
        if body:
            headers += b"%sContent-Length: %d\r\n" % (_JSON, len(body))
        headers += b"Connection: close\r\n\r\n" if last else b"Connection: keep-alive\r\n\r\n"
        self._write(_STATUS_LINES[status] + headers + (b"" if bare else body))
        if last and self._body is not None:
            self._close()

    def _write(self, data: bytes) -> None:
        if self.transport.is_closing():
            return
        if len(self._replies) + self.transport.get_write_buffer_size() > _MAX_UNREAD_BYTES:
            self._over = True
            self.transport.abort()
        else:
            self._replies += data

    def _flush(self) -> None:
        if self._replies and not self.transport.is_closing():
            self.transport.write(bytes(self._replies))
        self._replies.clear()

    def _close(self) -> None:
        self._over = True
        self._flush()
        self.transport.close()
