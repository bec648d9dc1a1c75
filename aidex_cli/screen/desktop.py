"""What kind of display there is, and its windows."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from typing import Any, NamedTuple, Protocol

from aidex_cli.core.errors import BadInput, NotFound, Unavailable
from aidex_cli.core.records import Record
from aidex_cli.screen.boxes import Box

_TITLES_NAMED = 5


class Window(NamedTuple):
    id: str
    title: str
    pid: int | None
    process: str | None
    box: Box
    active: bool
    # Minimised, or on another workspace.
    hidden: bool
    handle: Any

    def record(self) -> Record:
        named = {"id": self.id, "title": self.title, "process": self.process, "pid": self.pid}
        return {**named, **self.box._asdict(), "active": self.active or None, "hidden": self.hidden or None}


class Desktop(Protocol):
    # Whether `windows` gives them in the order that they are stacked.
    stacked: bool

    def windows(self) -> list[Window]:
        """Applications' windows, the topmost first where that is known."""

    def in_front(self, window: Window) -> AbstractContextManager[None]:
        """Ask for it to be shown, raised and focused, and afterwards for things to be as they were."""

    def close(self) -> None: ...


def display_system() -> str:
    """`wayland`, `x11`, or `native` for macOS and Windows."""
    if sys.platform in ("darwin", "win32"):
        return "native"
    if os.environ.get("WAYLAND_DISPLAY"):
        return "wayland"
    if os.environ.get("DISPLAY"):
        return "x11"
    raise Unavailable(
        "There is no display. Run this in a desktop session, or set DISPLAY or WAYLAND_DISPLAY "
        "(for MCP, in the `env` of the client's aidex entry)."
    )


def unreachable() -> Unavailable:
    return Unavailable(
        f"Cannot open display {os.environ.get('DISPLAY')}. Use your desktop's DISPLAY and XAUTHORITY."
    )


@contextmanager
def connected() -> Iterator[Desktop]:
    desktop: Desktop
    match display_system():
        case "wayland":
            raise Unavailable(
                "Wayland does not show one program another's windows. Use `aidex shot` with no window, or "
                "with --mode region; or unset WAYLAND_DISPLAY to reach X11 programs."
            )
        case "x11":
            from aidex_cli.screen.x11 import X11Desktop

            desktop = X11Desktop()
        case _:
            from aidex_cli.screen.native import NativeDesktop

            desktop = NativeDesktop()
    with closing(desktop):
        yield desktop


def matching(text: str) -> list[Window]:
    """The windows with this text, in any case, in their title or their process's name."""
    with connected() as desktop:
        return [
            window
            for window in desktop.windows()
            if any(text.casefold() in name.casefold() for name in (window.title, window.process or ""))
        ]


def chosen(windows: Sequence[Window], wanted: str | None) -> Window:
    """The active window, or the one meant by an id, a whole title, a part of one or a process's name."""
    if wanted is None:
        if active := next((window for window in windows if window.active), None):
            return active
        raise NotFound("No window is active. Name one with --window; `aidex windows` lists them.")
    text = wanted.casefold()
    found = (
        [window for window in windows if text in (window.id, window.title.casefold())]
        or [window for window in windows if text in window.title.casefold()]
        or [window for window in windows if text == (window.process or "").casefold()]
    )
    if not found:
        raise NotFound(f"No window has {wanted!r} in its title. `aidex windows` lists them.")
    # A guess could hand an agent the picture of something private.
    if found[1:]:
        named = ", ".join(f"{window.title!r} ({window.id})" for window in found[:_TITLES_NAMED])
        raise BadInput(f"{len(found)} windows match {wanted!r}: {named}. Give more of the title, or the id.")
    return found[0]
