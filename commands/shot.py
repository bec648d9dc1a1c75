import time
from collections.abc import Iterable
from typing import Annotated, Literal

from aidex_cli.core import durations
from aidex_cli.core.errors import BadInput
from aidex_cli.core.records import Record
from aidex_cli.screen.boxes import Box
from aidex_cli.shell.call import Call
from aidex_cli.shell.markers import Between, Short

_LONGEST_DELAY = 60


def shot(
    call: Call,
    *,
    mode: Literal["fullscreen", "active_window", "window", "rect", "region"] | None = None,
    window: str | None = None,
    rect: str | None = None,
    monitor: Annotated[int | None, Between(0)] = None,
    delay: str | None = None,
    scale: Annotated[float, Between(0.1, 1)] = 1,
    colors: Literal["2", "4", "16", "256"] | None = None,
    output: Annotated[str | None, Short("-o")] = None,
    from_: str | None = None,
) -> Iterable[Record]:
    """Take a screenshot, or shrink an image.

    Args:
        mode: What to take: by default every monitor. `--window` and `--rect` need no mode (region: the user
            drags one).
        window: The window to take (part of its title), or its id or process. It is raised if covered.
        rect: The rectangle to take (X,Y,WIDTH,HEIGHT), or to cut out of `--from`.
        monitor: Only this monitor. The main one is 0, and the others follow from left to right.
        delay: Wait this many seconds first, up to 60.
        scale: Multiply the width and height by this (0.1-1).
        colors: Keep only this many colours. 2 and 4 are greys, made for reading text.
        output: A .png or .jpg file, or a folder. By default a new file that only you can read.
        from: Shrink this file instead of taking the screen (an image), or - for standard input.

    Example:
        aidex shot --window "Build log" --colors 2
        aidex shot --from mockup.png --scale 0.5 --colors 16 --output small.png
    """
    from aidex_cli.screen import capture, pictures

    box = Box.parse(rect) if rect else None
    taken = _mode(mode, window, box, monitor, from_)
    destination = call.path(output) if output else None
    if destination:
        pictures.check_destination(destination)
    time.sleep(_seconds(delay or "0"))
    if from_:
        with call.stdin() if from_ == "-" else open(call.path(from_), "rb") as file:
            picture = pictures.read(file, "Standard input" if from_ == "-" else from_)
        picture = picture.cropped(box.within(picture.box, "image")) if box else picture
    else:
        picture = capture.capture(capture.Subject(taken, window or None, box, monitor))
    return [pictures.save(picture, scale, int(colors) if colors else None, destination)]


def _mode(
    mode: str | None, window: str | None, box: Box | None, monitor: int | None, file: str | None
) -> str:
    """The mode that was given or that the options imply. Options that contradict it are refused."""
    mode = mode or ("window" if window else "rect" if box else "fullscreen")
    for needing, value in (("window", window), ("rect", box)):
        if mode == needing and not value:
            raise BadInput(f"--mode {mode} needs --{mode}. Add it.")
        if mode != needing and value:
            raise BadInput(f"--{needing} does not go with taking the {mode}. Leave one out.")
    if monitor is not None and (file or mode not in ("fullscreen", "region")):
        raise BadInput("--monitor goes only with the modes fullscreen and region. Leave it out.")
    if file and mode not in ("fullscreen", "rect"):
        raise BadInput(f"--from reads a file, so there is no {mode} to take. Leave one out.")
    return mode


def _seconds(delay: str) -> float:
    seconds = durations.seconds(delay + "s" * delay[-1].isdigit())
    if seconds > _LONGEST_DELAY:
        raise BadInput(f"--delay is at most {_LONGEST_DELAY} seconds. Give less.")
    return seconds
