"""Starting and stopping the viewer, and opening a browser on it."""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from typing import Literal
from urllib.parse import urlencode

from aidex_cli.code.projects.registry import register
from aidex_cli.core import service
from aidex_cli.core.program import command_line
from aidex_cli.core.project import Project
from aidex_cli.core.records import Record
from aidex_cli.core.report import warn
from aidex_cli.viewer import tickets

NAME = "viewer"
DEFAULT_PORT = 3333

Entry = Literal["browser", "link", "none"]

_OPEN = "import sys, webbrowser; sys.exit(not webbrowser.open(sys.argv[1]))"
# A browser that has not failed by then is taken to be open: some stay until their window is closed.
_OPENING_SECONDS = 1.5


def view(project: Project, tab: str, port: int | None, entry: Entry, *, detach: bool) -> Iterator[Record]:
    """One record, which never holds the token. Then it serves, unless another process does."""
    if not project.too_wide:
        register(project)
    wanted = DEFAULT_PORT if port is None else port
    running = service.find(NAME)
    if running and port and port != running.port:
        warn(f"The viewer is already on port {running.port}. Run `aidex view --close` to move it.")
    if detach and not running:
        options = ("--no-open", f"--port={wanted}", f"--project={os.path.expanduser('~')}")
        running = service.detach(NAME, command_line("view", *options))
    if running:
        yield _enter(running, project, tab, entry)
        return
    from aidex_cli.core.serving import listening
    from aidex_cli.viewer.server import serve

    with listening(NAME, wanted) as server:
        yield _enter(server.running, project, tab, entry)
        os.chdir(os.path.expanduser("~"))  # Calls name their project, and ours may be deleted.
        serve(server)


def close() -> Record:
    stopped = service.stop(NAME)
    return {"stopped": stopped is not None, "port": stopped and stopped.port}


def _enter(running: service.Running, project: Project, tab: str, entry: Entry) -> Record:
    place = {} if project.too_wide else {"project": project.root}
    url = f"{running.url}/#/{tab}?{urlencode(place, safe='/')}"
    record = {"url": url.rstrip("?"), "port": running.port, "pid": running.pid}
    if entry == "none":
        return record
    ticket = tickets.issue(running.token, url)
    if entry == "link":
        return {**record, "link": ticket.link}
    opened = _open(ticket.file_url)
    if not opened:
        warn("No browser could be opened. In a terminal, `aidex view --link` prints an address to paste.")
    return {**record, "opened": opened}


def _open(url: str) -> bool:
    """In another process, since a browser may print or read, and our streams may carry MCP."""
    # Without TERM, no text browser is chosen.
    environment = {name: value for name, value in os.environ.items() if name != "TERM"}
    child = subprocess.Popen(
        [sys.executable, "-P", "-c", _OPEN, url],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=environment,
        start_new_session=True,
    )
    waiting = threading.Thread(target=child.wait, daemon=True)
    waiting.start()
    waiting.join(_OPENING_SECONDS)
    return not child.returncode
