"""Being one of the user's local servers: the side of `service` that listens."""

import errno
import hmac
import json
import os
import secrets
import socket
from collections.abc import Awaitable, Callable, Iterator, MutableMapping
from contextlib import ExitStack, contextmanager
from typing import Any

from aidex_cli.core import sqlite
from aidex_cli.core.errors import Unavailable
from aidex_cli.core.memory import private_folder
from aidex_cli.core.service import LOOPBACK, STOP_PATH, Running, find, run_file

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
App = Callable[[Message, Receive, Send], Awaitable[None]]

BACKLOG = 1024
# Browsers send every local port's cookies, so this is generous.
MAX_HEAD_BYTES = 1 << 20
# Requests still open when the server is told to stop get this long.
_GRACE_SECONDS = 1


class Server:
    """A bound port, and the token that opens it."""

    def __init__(self, running: Running, listener: socket.socket) -> None:
        self.running = running
        self.listener = listener
        self._uvicorn: Any = None
        self._stopping = False

    def accepts(self, token: str | bytes) -> bool:
        """Whether this is the token, compared in constant time."""
        given = token.encode("utf-8", "replace") if isinstance(token, str) else token
        return hmac.compare_digest(given, self.running.token.encode())

    def authorised(self, scope: Message) -> bool:
        """Whether a request carries the token as `service.ask` sends it."""
        return self.accepts(dict(scope["headers"]).get(b"authorization", b"").removeprefix(b"Bearer "))

    def run(self, app: App) -> None:
        """Serve an ASGI application until `stop`, `service.stop` or, in the main thread, a signal."""
        import uvicorn

        async def stoppable(scope: Message, receive: Receive, send: Send) -> None:
            if scope["path"] != STOP_PATH or not self.authorised(scope):
                return await app(scope, receive, send)
            self.stop()
            await send({"type": "http.response.start", "status": 200})
            return await send({"type": "http.response.body", "body": b"{}"})

        config = uvicorn.Config(
            stoppable,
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
        self._uvicorn = uvicorn.Server(config)
        if not self._stopping:
            self._uvicorn.run([self.listener])

    def stop(self) -> None:
        """Make `run` return. Any thread may call this."""
        self._stopping = True
        if self._uvicorn:
            self._uvicorn.should_exit = True


@contextmanager
def listening(name: str, port: int, host: str = LOOPBACK) -> Iterator[Server]:
    """Become the server `name`, which `service.find` reports from here on. Port 0 picks a free one."""
    private_folder("run")
    lock, state = run_file(name, "lock"), run_file(name, "json")
    with ExitStack() as stack:
        with sqlite.locked(run_file(name, "start")):
            if sqlite.is_locked(lock):
                where = f" on port {other.port}" if (other := find(name)) else ""
                raise Unavailable(f"The {name} is already running{where}. Use that one, or stop it first.")
            if os.path.exists(state):
                os.unlink(state)
            stack.enter_context(sqlite.locked(lock))
            listener = stack.enter_context(_bind(host, port))
            running = Running(name, listener.getsockname()[1], os.getpid(), secrets.token_urlsafe(32))
            with open(os.open(state + ".new", os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
                json.dump(running._asdict(), file)
            os.replace(state + ".new", state)
        yield Server(running, listener)


def _bind(host: str, port: int) -> socket.socket:
    both = ":" in host
    try:
        family = socket.AF_INET6 if both else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=BACKLOG, dualstack_ipv6=both)
    except OSError as error:
        cause = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be opened ({error.strerror})"
        raise Unavailable(f"Port {port} {cause}. Choose another with --port.") from None
