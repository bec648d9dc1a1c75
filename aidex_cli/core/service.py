"""Finding, detaching, asking and stopping one of the user's local servers. Each name runs at most once.

A server holds `run/NAME.lock` while it lives, so the port in a crashed one's `run/NAME.json` is never used.
"""

import json
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from aidex_cli.core import sqlite
from aidex_cli.core.errors import Unavailable
from aidex_cli.core.memory import home, private_folder

LOOPBACK = "127.0.0.1"
STOP_PATH = "/aidex/stop"

# How long a server may take to start, answer or stop. Only a stopped or starved process gets near it.
PATIENCE_SECONDS = 60
_POLL_SECONDS = 0.01


class Running(NamedTuple):
    name: str
    port: int
    pid: int
    # New for each run, and readable by this user alone. It belongs in no record.
    token: str

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK}:{self.port}"


class Gone(Unavailable):
    """The server ended before it answered."""


def run_file(name: str, suffix: str) -> str:
    return os.path.join(home(), "run", f"{name}.{suffix}")


def find(name: str) -> Running | None:
    """The server of this name, whatever its port. Writes nothing."""
    if not sqlite.is_locked(run_file(name, "lock")):
        return None
    try:
        with open(run_file(name, "json"), "rb") as file:
            return Running(**json.load(file))
    except FileNotFoundError:  # It is starting or stopping.
        return None


def detach(name: str, command: Sequence[str]) -> Running:
    """Start `command`, which serves `name`, so that it outlives us. Its error becomes ours."""
    import subprocess
    import threading

    folder = private_folder("run")
    with sqlite.locked(run_file(name, "detach")):
        if running := find(name):
            return running
        with open(run_file(name, "err"), "wb") as errors:
            child = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=errors,
                cwd=folder,
                env={**os.environ, "AIDEX_HOME": home()},
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),  # A hidden console of its own.
            )
        threading.Thread(target=child.wait, daemon=True).start()  # A long-lived parent leaves no zombie.
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (running := find(name)):
            if child.returncode is not None or time.monotonic() > deadline:
                child.kill()
                raise Unavailable(_last_error(name))
            time.sleep(_POLL_SECONDS)
        return running


def _last_error(name: str) -> str:
    path = run_file(name, "err")
    with open(path, "rb") as file:
        try:
            return str(json.loads(file.readlines()[-1])["message"])
        except (ValueError, LookupError, TypeError):
            return f"The {name} did not start. See {path}."


def ask(running: Running, path: str, body: Any = None) -> tuple[int, Any]:
    """POST JSON with the token. Gives the status and the JSON reply."""
    # Importing an HTTP client would double a command's time, and it might send the token to a proxy.
    import socket

    payload = json.dumps(body or {}).encode()
    head = (
        f"POST {path} HTTP/1.0\r\nHost: {LOOPBACK}:{running.port}\r\nContent-Type: application/json\r\n"
        f"Authorization: Bearer {running.token}\r\nContent-Length: {len(payload)}\r\n\r\n"
    )
    try:
        with socket.socket() as connection:
            connection.settimeout(PATIENCE_SECONDS)
            connection.connect((LOOPBACK, running.port))
            connection.sendall(head.encode() + payload)
            reply = b"".join(iter(lambda: connection.recv(1 << 18), b""))
        return int(reply[9:12]), json.loads(reply.partition(b"\r\n\r\n")[2])
    except TimeoutError:
        raise Unavailable(f"The {running.name} does not answer. End process {running.pid}.") from None
    except (ConnectionError, ValueError):
        raise Gone(f"The {running.name} has stopped. Start it again.") from None


def stop(name: str) -> Running | None:
    """Stop the server and wait until its port is free. Gives what was running, if anything."""
    running = find(name)
    if running is None:
        return None
    deadline = time.monotonic() + PATIENCE_SECONDS
    with suppress(Gone):
        ask(running, STOP_PATH)
    while sqlite.is_locked(run_file(name, "lock")) and find(name) in (running, None):
        if time.monotonic() > deadline:
            raise Unavailable(f"The {name} does not stop. End process {running.pid}.")
        time.sleep(_POLL_SECONDS)
    return running
