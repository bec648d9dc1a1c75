"""Taking the picture."""

import io
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import mss
from PIL import Image

from aidex_cli.core.errors import AidexError, BadInput, Unavailable
from aidex_cli.core.program import command_line
from aidex_cli.core.report import warn
from aidex_cli.screen import wayland
from aidex_cli.screen.boxes import Box
from aidex_cli.screen.desktop import Desktop, Window, chosen, connected, display_system, unreachable
from aidex_cli.screen.pictures import Picture

# A window that was just raised gets this long to come up, and is taken once it looks the same twice running.
_RAISE_SECONDS = 5
_REPAINT_SECONDS = 0.15
_REPAINTS = 8


class Subject(NamedTuple):
    mode: str
    window: str | None = None
    rect: Box | None = None
    monitor: int | None = None


def capture(subject: Subject) -> Picture:
    if display_system() == "wayland":
        return _on_wayland(subject)
    with _screen() as screen:
        whole = _box(screen.monitors[0])
        if subject.mode in ("window", "active_window"):
            with connected() as desktop:
                return _window(screen, desktop, subject.window)
        if subject.rect:
            return _grab(screen, subject.rect.within(whole, "screen"))
        picture = _grab(screen, whole if subject.monitor is None else _monitor(screen, subject.monitor))
    return picture.cropped(_picked(picture)) if subject.mode == "region" else picture


def _on_wayland(subject: Subject) -> Picture:
    if subject.window or subject.monitor is not None:
        raise Unavailable("Wayland lets no window or monitor be named. Use --rect, or --mode region.")
    picture = wayland.capture("fullscreen" if subject.rect else subject.mode)
    return picture.cropped(subject.rect.within(picture.box, "screen")) if subject.rect else picture


@contextmanager
def _screen() -> Iterator[mss.MSS]:
    try:
        screen = mss.MSS()
    except mss.ScreenShotError as error:
        if "connect" in str(error).lower():
            raise unreachable() from None
        raise Unavailable(f"The screen cannot be read: {str(error).rstrip('.')}.") from None
    with screen:
        try:
            yield screen
        except mss.ScreenShotError as error:
            cause = " ".join(str(error).split())
            raise Unavailable(f"The screen cannot be read ({cause}). Check that it is unlocked.") from None


def _box(monitor: dict[str, int]) -> Box:
    return Box(monitor["left"], monitor["top"], monitor["width"], monitor["height"])


def _monitor(screen: mss.MSS, number: int) -> Box:
    """The main monitor is 0, and the others follow from left to right."""
    monitors = sorted(screen.monitors[1:], key=lambda each: (not each.get("is_primary"), _box(each)))
    boxes = list(map(_box, monitors or screen.monitors))
    if number >= len(boxes):
        known = "; ".join(f"{number} is {box}" for number, box in enumerate(boxes))
        raise BadInput(f"There is no monitor {number}. Choose one of these: {known}.")
    return boxes[number]


def _grab(screen: mss.MSS, box: Box) -> Picture:
    pixels = screen.grab({"left": box.x, "top": box.y, "width": box.width, "height": box.height})
    return Picture(Image.frombytes("RGB", pixels.size, pixels.raw, "raw", "BGRX"), box)


def _window(screen: mss.MSS, desktop: Desktop, wanted: str | None) -> Picture:
    """Only what is on the screen can be read, so a covered window is raised for the moment."""
    before = desktop.windows()
    window = chosen(before, wanted)
    if not window.hidden and (window.active or (desktop.stacked and not _covering(before, window))):
        return _visible_part(screen, desktop, before, window)
    with desktop.in_front(window):
        deadline = time.monotonic() + _RAISE_SECONDS
        while (raised := chosen(desktop.windows(), window.id)).hidden or not raised.active:
            if time.monotonic() > deadline:
                raise Unavailable(f"{window.title!r} would not come to the front. Show it, and try again.")
            time.sleep(_REPAINT_SECONDS / 10)
        last = None
        for _ in range(_REPAINTS):
            time.sleep(_REPAINT_SECONDS)
            windows = desktop.windows()
            picture = _visible_part(screen, desktop, windows, chosen(windows, window.id))
            if picture.image == last:
                break
            last = picture.image
        return picture


def _covering(windows: Sequence[Window], window: Window) -> list[Window]:
    above = windows[: windows.index(window)]
    return [other for other in above if not other.hidden and other.box.overlap(window.box)]


def _visible_part(screen: mss.MSS, desktop: Desktop, windows: Sequence[Window], window: Window) -> Picture:
    box = window.box.overlap(_box(screen.monitors[0]))
    if box is None:
        raise BadInput(f"{window.title!r} is off the screen. Move it onto the screen first.")
    if box != window.box:
        warn("The window is partly off the screen, and only the rest is in the picture.")
    for other in _covering(windows, window) if desktop.stacked else ():
        warn(f"{other.title!r} stays on top of the window, and is in the picture.")
    return _grab(screen, box)._replace(title=window.title)


def _picked(picture: Picture) -> Box:
    """What the user drags out on a still of the screen. Tk gets a process, since it needs a main thread."""
    still = io.BytesIO()
    picture.image.resize((picture.box.width, picture.box.height)).save(still, "PPM")
    command = command_line(*map(str, picture.box), module="aidex_cli.screen.picker")
    try:
        done = subprocess.run(
            command, input=still.getvalue(), capture_output=True, timeout=wayland.PICKING_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise AidexError(wayland.NOT_PICKED) from None
    if done.returncode:
        raise Unavailable("Picking a region needs Python's Tk. Install it (python3-tk), or use --rect.")
    if not done.stdout:
        raise AidexError(wayland.NOT_PICKED)
    return Box.parse(done.stdout.decode().strip())
