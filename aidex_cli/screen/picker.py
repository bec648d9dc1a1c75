"""A program that shows a PPM still from standard input at X Y WIDTH HEIGHT, and prints the box dragged on it.

It prints nothing if the user presses Escape or the right button.
"""

import sys
import tkinter
from typing import Any

from aidex_cli.screen.boxes import Box

# Anything smaller was a click, not a drag.
_LEAST_PIXELS = 3


def pick(area: Box, still: bytes) -> Box | None:
    root = tkinter.Tk(className="aidex-picker")
    root.overrideredirect(True)
    root.attributes("-topmost", True)
    root.geometry(f"{area.width}x{area.height}+{area.x}+{area.y}")
    canvas = tkinter.Canvas(root, cursor="crosshair", highlightthickness=0, borderwidth=0)
    canvas.pack(fill="both", expand=True)
    image = tkinter.PhotoImage(data=still)
    canvas.create_image(0, 0, image=image, anchor="nw")
    outline = canvas.create_rectangle(-9, -9, -9, -9, outline="#ff2d55", width=2)
    start = (0, 0)
    picked = None

    def press(event: Any) -> None:
        nonlocal start
        start = event.x, event.y

    def release(event: Any) -> None:
        nonlocal picked
        (left, right), (top, bottom) = sorted((start[0], event.x)), sorted((start[1], event.y))
        if min(right - left, bottom - top) >= _LEAST_PIXELS:
            picked = Box(area.x + left, area.y + top, right - left, bottom - top).overlap(area)
            root.destroy()

    root.bind("<ButtonPress-1>", press)
    root.bind("<B1-Motion>", lambda event: canvas.coords(outline, *start, event.x, event.y))
    root.bind("<ButtonRelease-1>", release)
    for cancel in ("<Escape>", "<ButtonPress-2>", "<ButtonPress-3>"):
        root.bind(cancel, lambda event: root.destroy())
    root.wait_visibility()
    root.grab_set_global()  # X11 gives an undecorated window no keys otherwise.
    root.focus_force()
    root.mainloop()
    return picked


if __name__ == "__main__":
    sys.stdout.write(str(pick(Box(*map(int, sys.argv[1:])), sys.stdin.buffer.read()) or ""))
