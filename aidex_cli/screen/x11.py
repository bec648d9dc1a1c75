"""Windows as an X11 window manager publishes them (EWMH)."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path
from typing import Any

from Xlib import X, Xutil, display, error
from Xlib.protocol.event import ClientMessage

from aidex_cli.core.errors import Unavailable
from aidex_cli.screen.boxes import Box
from aidex_cli.screen.desktop import Window, unreachable

# A request that comes from a pager stands for the user's wish, so focus-stealing prevention lets it through.
_FROM_PAGER = 2
_EVERY_WORKSPACE = 0xFFFFFFFF


class X11Desktop:
    stacked = True

    def __init__(self) -> None:
        try:
            with redirect_stdout(io.StringIO()):  # Xlib prints its warnings about .Xauthority.
                self._display = display.Display()
        except (error.DisplayError, error.ConnectionClosedError, error.XauthError, OSError, OverflowError):
            raise unreachable() from None
        self._root = self._display.screen().root

    def close(self) -> None:
        self._display.close()

    def windows(self) -> list[Window]:
        if not self._property(self._root, "_NET_SUPPORTED"):
            raise Unavailable("No window manager runs on this display. Start one, or use `shot --rect`.")
        stack = self._property(self._root, "_NET_CLIENT_LIST_STACKING")
        active = self._property(self._root, "_NET_ACTIVE_WINDOW")[:1]
        found = []
        for id in reversed(stack or self._property(self._root, "_NET_CLIENT_LIST")):
            with suppress(error.XError):  # It has just closed.
                found.append(self._describe(self._display.create_resource_object("window", id), id in active))
        return found

    @contextmanager
    def in_front(self, window: Window) -> Iterator[None]:
        workspace = self._property(self._root, "_NET_CURRENT_DESKTOP")[:1]
        focus = self._property(self._root, "_NET_ACTIVE_WINDOW")[:1]
        minimised = self._minimised(window.handle)
        for its_own in self._property(window.handle, "_NET_WM_DESKTOP"):
            if its_own != _EVERY_WORKSPACE:
                self._request(self._root, "_NET_CURRENT_DESKTOP", its_own)
        self._request(window.handle, "_NET_ACTIVE_WINDOW", _FROM_PAGER)
        try:
            yield
        finally:
            if minimised:
                self._request(window.handle, "WM_CHANGE_STATE", Xutil.IconicState)
            for number in workspace:
                self._request(self._root, "_NET_CURRENT_DESKTOP", number)
            for id in filter(None, focus):
                self._request(id, "_NET_ACTIVE_WINDOW", _FROM_PAGER)

    def _minimised(self, window: Any) -> bool:
        return self._display.get_atom("_NET_WM_STATE_HIDDEN") in self._property(window, "_NET_WM_STATE")

    def _describe(self, window: Any, active: bool) -> Window:
        size, corner = window.get_geometry(), self._root.translate_coords(window, 0, 0)
        # The window manager's copy is in UTF-8 even when an old program's own is in compound text.
        name = self._property(window, "_NET_WM_NAME") or self._property(window, "_NET_WM_VISIBLE_NAME")
        title = bytes(name).decode("utf-8", "replace") or bytes(self._property(window, "WM_NAME")).decode(
            "latin-1"
        )
        pid = next(iter(self._property(window, "_NET_WM_PID")), None)
        process = (window.get_wm_class() or [None])[0]
        with suppress(OSError):
            process = Path(f"/proc/{pid}/comm").read_text(errors="replace").strip()
        hidden = self._minimised(window) or window.get_attributes().map_state != X.IsViewable
        box = Box(corner.x, corner.y, size.width, size.height)
        return Window(hex(window.id), title, pid, process, box, active, hidden, window)

    def _property(self, window: Any, name: str) -> Sequence[int]:
        found = window.get_full_property(self._display.get_atom(name), X.AnyPropertyType)
        return found.value if found else ()

    def _request(self, window: Any, name: str, value: int) -> None:
        kind = self._display.get_atom(name)
        message = ClientMessage(window=window, client_type=kind, data=(32, [value, 0, 0, 0, 0]))
        self._root.send_event(message, X.SubstructureRedirectMask | X.SubstructureNotifyMask)
        self._display.sync()
