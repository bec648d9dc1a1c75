"""Starting, stopping and asking the hub from another process."""

import os
import time
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from aidex_cli.core import service
from aidex_cli.core.errors import AidexError, BadInput, Unavailable
from aidex_cli.core.memory import home
from aidex_cli.core.program import command_line
from aidex_cli.core.records import Record
from aidex_cli.core.report import warn
from aidex_cli.core.service import Running

NAME = "hub"
DEFAULT_PORT = 3335
DEFAULT_BUFFER = 10_000
STORE = "logs.db"

# A long wait is made of requests no longer than this, so that the hub soon forgets a caller who left.
_POLL_SECONDS = 20


class Settings(NamedTuple):
    port: int = DEFAULT_PORT
    buffer: int = DEFAULT_BUFFER
    persist: bool = False
    allow: Sequence[str] = ()


def running() -> Running:
    if hub := service.find(NAME):
        return hub
    raise Unavailable(_not_running())


def _not_running() -> str:
    if os.path.exists(os.path.join(home(), STORE)):
        return (
            "No hub is running. Start one with `aidex log serve --detach`; add --persist for stored entries."
        )
    return "No hub is running. Start one with `aidex log serve --detach`."


def ask(hub: Running, path: str, /, **body: Any) -> Any:
    status, reply = service.ask(hub, path, body)
    if status == 401:  # Another hub has taken its port.
        raise service.Gone("The hub was restarted. Try again.")
    if status >= 400:
        text = reply["error"].rstrip(".")
        raise (BadInput if status < 500 else AidexError)(f"The hub refused: {text}.")
    return reply


def polls(seconds: float) -> Iterator[float]:
    """How long each request of a wait may take. There is at least one."""
    deadline = time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > _POLL_SECONDS:
        yield _POLL_SECONDS
    yield max(left, 0)


def started(settings: Settings) -> Running:
    """The running hub, or else a new one in the background."""
    options = [f"--port={settings.port}", f"--buffer={settings.buffer}", *["--persist"] * settings.persist]
    options += (f"--allow={network}" for network in settings.allow)
    return service.find(NAME) or service.detach(NAME, command_line("log", "serve", "--quiet", *options))


def detach(settings: Settings) -> Record:
    """Start the hub unless it runs, and give its status."""
    before = service.find(NAME)
    found: Record = ask(before or started(settings), "/aidex/status")
    asked = {name: value for name, value in settings._asdict().items() if value != getattr(Settings(), name)}
    if before and (
        ignored := [f"--{name}" for name, value in asked.items() if value and value != found[name]]
    ):
        warn(
            f"The hub was already running, so {', '.join(ignored)} had no effect. Run `aidex log stop` first."
        )
    return found


def status() -> list[Record]:
    if hub := service.find(NAME):
        return [ask(hub, "/aidex/status")]
    warn(_not_running())
    return []


def stop() -> Record:
    hub = service.stop(NAME)
    return {"stopped": hub is not None, "port": hub and hub.port}
