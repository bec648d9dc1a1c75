"""Windows as an X11 window manager publishes them (EWMH)."""

import io
from collections.abc import Sequence
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Any

from Xlib import X, Xutil, display, error
from Xlib.protocol.event import ClientMessage

from aidex_cli.core.errors import Unavailable
from aidex_cli.screen.boxes import Box
from aidex_cli.screen.desktop import Window, unreachable

# A request that comes from a pager stands for the user's wish, so focus-stealing prevention lets it through.
_FROM_PAGER = 2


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

    def activate(self, window: Window) -> None:
        self._request(window, "_NET_ACTIVE_WINDOW", _FROM_PAGER)

    def minimise(self, window: Window) -> None:
        self._request(window, "WM_CHANGE_STATE", Xutil.IconicState)

    def _describe(self, window: Any, active: bool) -> Window:
        size, corner = window.get_geometry(), self._root.translate_coords(window, 0, 0)
        title = bytes(self._property(window, "_NET_WM_NAME")).decode("utf-8", "replace")
        title = title or bytes(self._property(window, "WM_NAME")).decode("latin-1")
        pid = next(iter(self._property(window, "_NET_WM_PID")), None)
        process = (window.get_wm_class() or [None])[0]
        with suppress(OSError):
            process = Path(f"/proc/{pid}/comm").read_text(errors="replace").strip()
        minimised = self._display.get_atom("_NET_WM_STATE_HIDDEN") in self._property(window, "_NET_WM_STATE")
        hidden = minimised or window.get_attributes().map_state != X.IsViewable
        box = Box(corner.x, corner.y, size.width, size.height)
        return Window(hex(window.id), title, pid, process, box, active, hidden, window)

    def _property(self, window: Any, name: str) -> Sequence[int]:
        found = window.get_full_property(self._display.get_atom(name), X.AnyPropertyType)
        return found.value if found else ()

    def _request(self, window: Window, name: str, value: int) -> None:
        kind = self._display.get_atom(name)
        message = ClientMessage(window=window.handle, client_type=kind, data=(32, [value, 0, 0, 0, 0]))
        self._root.send_event(message, X.SubstructureRedirectMask | X.SubstructureNotifyMask)
        self._display.sync()
