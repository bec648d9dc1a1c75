"""Windows on macOS and Windows, through PyWinCtl."""

import zlib
from typing import Any

import pywinctl

from aidex_cli.core.errors import Unavailable
from aidex_cli.screen.boxes import Box
from aidex_cli.screen.desktop import Window


class NativeDesktop:
    stacked = False

    def __init__(self) -> None:
        if not pywinctl.checkPermissions():
            raise Unavailable("macOS hides windows from this program. Allow it under Privacy, Accessibility.")

    def close(self) -> None:
        pass

    def windows(self) -> list[Window]:
        active = pywinctl.getActiveWindow()
        focus = active and active.getHandle()
        return [_describe(window, focus) for window in pywinctl.getAllWindows() if window.title]

    def activate(self, window: Window) -> None:
        if window.hidden:
            window.handle.restore(wait=True)
        window.handle.activate(wait=True)

    def minimise(self, window: Window) -> None:
        window.handle.minimize()


def _describe(window: Any, focus: object) -> Window:
    handle = window.getHandle()  # On macOS, the application's name and the title.
    id = hex(handle if isinstance(handle, int) else zlib.crc32(repr(handle).encode()))
    box, process = Box(*map(int, window.box)), window.getAppName()
    return Window(id, window.title, window.getPID(), process, box, handle == focus, window.isMinimized, window)
