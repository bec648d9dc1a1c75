"""Being one of the user's local servers: the side of `service` that listens."""

import errno
import hmac
import json
import os
import secrets
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from aidex_cli.core import drafts, sqlite
from aidex_cli.core.errors import Unavailable
from aidex_cli.core.memory import private_folder
from aidex_cli.core.service import LOOPBACK, Running, find, run_file

BACKLOG = 1024
# Browsers send every local port's cookies, so this is generous.
MAX_HEAD_BYTES = 1 << 20


class Server(NamedTuple):
    """A bound port, and the token that opens it."""

    running: Running
    listener: socket.socket

    def authorises(self, header: bytes) -> bool:
        """Whether an Authorization header holds the token, compared in constant time."""
        return hmac.compare_digest(header.removeprefix(b"Bearer "), self.running.token.encode())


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
            drafts.write(state, json.dumps(running._asdict()).encode(), drafts.PRIVATE)
        yield Server(running, listener)


def _bind(host: str, port: int) -> socket.socket:
    both = ":" in host
    try:
        family = socket.AF_INET6 if both else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=BACKLOG, dualstack_ipv6=both)
    except OSError as error:
        cause = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be opened ({error.strerror})"
        raise Unavailable(f"Port {port} {cause}. Choose another with --port.") from None
