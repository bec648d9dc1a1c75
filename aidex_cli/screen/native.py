"""Windows on macOS and Windows, through PyWinCtl."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psutil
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

    @contextmanager
    def in_front(self, window: Window) -> Iterator[None]:
        focus = pywinctl.getActiveWindow()
        if window.hidden:
            window.handle.restore(wait=True)
        window.handle.activate(wait=True)
        try:
            yield
        finally:
            if window.hidden:
                window.handle.minimize()
            if focus:
                focus.activate()


def _describe(window: Any, focus: object) -> Window:
    handle = window.getHandle()  # On macOS, the application's name and the title.
    id = hex(handle if isinstance(handle, int) else zlib.crc32(repr(handle).encode()))
    pid, process = window.getPID(), None
    # PyWinCtl's own name for it costs a WMI query a window, and works only in the main thread.
    with suppress(psutil.Error):
        process = psutil.Process(pid).name() if pid else None
    box = Box(*map(int, window.box))
    return Window(id, window.title, pid, process, box, handle == focus, window.isMinimized, window)
