from collections.abc import Iterable
from typing import Annotated, Literal

from aidex_cli.core.records import Record
from aidex_cli.shell.call import Call
from aidex_cli.shell.markers import Between

Tab = Literal["code", "search", "tasks", "knowledge", "transcripts", "logs", "live", "settings"]


def view(
    call: Call,
    tab: Tab = "code",
    *,
    port: Annotated[int | None, Between(0, 65535)] = None,
    detach: bool = False,
    close: bool = False,
    no_open: bool = False,
    link: bool = False,
) -> Iterable[Record]:
    """Open the viewer in the user's browser.

    One viewer serves every project, on 127.0.0.1, and lets in only the browser that this opens. If it is
    running already, this opens it again and returns.

    Args:
        tab: The tab to start on.
        port: Where to listen: 3333 unless given, and 0 picks a free port.
        detach: Run in the background.
        close: Stop the viewer.
        no_open: Open no browser.
        link: Open no browser, and print an address that lets one in: once, within five minutes.

    Example:
        aidex view
        aidex view live --detach
        aidex view --close
    """
    from aidex_cli.viewer import launch

    if close:
        return [launch.close()]
    entry: launch.Entry = "link" if link else "none" if no_open else "browser"
    return launch.view(call.project, tab, port, entry, detach=detach)
