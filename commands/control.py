"""Values and buttons that steer a running program through the hub."""

from collections.abc import Iterable, Sequence
from typing import Annotated

from aidex_cli.core import durations
from aidex_cli.core.records import Record
from aidex_cli.hub import client, panel
from aidex_cli.shell.call import Call
from aidex_cli.shell.markers import Between, Piped, Prose


def get(
    call: Call,
    id: Annotated[Sequence[str], Piped("{id}")] = (),
    *,
    wait: str | None = None,
    after: Annotated[int | None, Between(0)] = None,
) -> Iterable[Record]:
    """Read control values, or wait for a program's reply.

    `--wait` gives the controls written since the last `control set` or `press`, so a reply that came
    quickly is not missed and an old one is not mistaken for it. Each write ends only one later wait.

    Args:
        id: Only these controls.
        wait: Wait this long for a new value (e.g. 10s: block for a reply to the last set).
        after: Only controls written after this point (a version).

    Example:
        aidex control set job_cmd reload && aidex control get job_result --wait 10s
    """
    return panel.controls(client.running(), id, after, durations.seconds(wait) if wait else None)


def set_(call: Call, id: str, value: Annotated[str, Prose()], *, text: bool = False) -> Iterable[Record]:
    """Set a control, and push it to its subscribers. It needs no widget.

    Args:
        id: The control's name.
        value: A number if it reads as one, 1 or 0 for true or false, else text.
        text: Send it as a string (even if numeric).

    Example:
        aidex control set gain 42
    """
    return [panel.set_control(client.running(), id, value, text)]


def press(call: Call, id: Annotated[Sequence[str], Piped("{id}")]) -> Iterable[Record]:
    """Press a button, which adds one to its count.

    Args:
        id: The buttons to press.

    Example:
        aidex control press reset
    """
    return panel.press(client.running(), id)


ACTIONS = (get, set_, press)
