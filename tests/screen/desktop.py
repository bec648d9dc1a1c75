"""A private X server with a window manager, and real windows on it. The benchmark uses it too."""

import io
import os
import re
import signal
import subprocess
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress

from PIL import Image

from tests.driver import eventually


@contextmanager
def running(*words, **options):
    """A program, which is ended afterwards together with its children."""
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(list(map(str, words)), start_new_session=True, **{**quiet, **options}) as process:
        try:
            yield process
        finally:
            # sway loses a SIGTERM that comes while it is starting.
            for request in (signal.SIGTERM, signal.SIGKILL):
                with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                    os.killpg(process.pid, request)
                    process.wait(5)


class Desktop:
    def __init__(self, stack, display):
        self.stack = stack
        self.env = {"DISPLAY": display, "WAYLAND_DISPLAY": "", "LC_ALL": "C.UTF-8"}

    def run(self, *words):
        done = subprocess.run(
            list(map(str, words)), env={**os.environ, **self.env}, capture_output=True, text=True
        )
        return done.stdout.strip()

    def start(self, *words):
        return self.stack.enter_context(running(*words, env={**os.environ, **self.env}))

    def open(self, *words):
        """Start a program and wait until its window has the focus. Gives the process and the window's id."""
        before = self.active()
        process = self.start(*words)
        return process, eventually(lambda: (now := self.active()) != before and now)

    def active(self):
        return self.run("xdotool", "getactivewindow")

    def terminal(self, title, text="", geometry="40x10+50+60", background="white", foreground="black"):
        looks = ("-fa", "DejaVu Sans Mono", "-fs", 11, "-bg", background, "-fg", foreground)
        script = 'printf "\\033[?25l%s" "$0"; exec sleep 600'
        return self.open("xterm", "-T", title, "-geometry", geometry, *looks, "-e", "sh", "-c", script, text)


@contextmanager
def desktop(size="1280x800", manager=True):
    with ExitStack() as stack:
        words = ("Xvfb", "-displayfd", 1, "-screen", 0, f"{size}x24", "-nolisten", "tcp", "-noreset")
        server = stack.enter_context(running(*words, stdout=subprocess.PIPE))
        opened = Desktop(stack, f":{int(server.stdout.readline())}")
        if manager:
            # openbox can miss a window that opens while it is starting, so it says when it is ready.
            ready = ("xprop", "-root", "-f", "READY", "8s", "-set", "READY", "yes")
            opened.start("openbox", "--startup", " ".join(ready))
            eventually(lambda: "yes" in opened.run("xprop", "-root", "READY"))
        yield opened


def share_read(path, text):
    """The share of the words of `text` that tesseract finds in the image enlarged threefold."""
    with Image.open(path) as image:
        enlarged, size = io.BytesIO(), (image.width * 3, image.height * 3)
        image.convert("RGB").resize(size, Image.Resampling.BICUBIC).save(enlarged, "BMP")
    read = subprocess.run(
        ["tesseract", "-", "-", "--psm", "6"],
        input=enlarged.getvalue(),
        capture_output=True,
        check=True,
        env={**os.environ, "OMP_THREAD_LIMIT": "1"},
    )
    wanted, found = (Counter(re.findall("[a-z0-9]+", each.lower())) for each in (text, read.stdout.decode()))
    return (wanted & found).total() / wanted.total()
