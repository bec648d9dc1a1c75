"""Stamps for a server, which checks a project again and again. On Linux it reads only those that changed."""

import os
import sys
import threading
import time
from array import array
from collections import Counter

from aidex_cli.code.stamps import stamps, sweep

# No single command checks a project this often.
_CHECKS_BEFORE_FOLLOWING = 3
# Fewer paths are all checked in about a millisecond.
_FEWEST_PATHS = 300
# Each takes one of the user's inotify instances, of which there are commonly 128.
_MOST_PROJECTS = 4
_IDLE_SECONDS = 600
# Everything is checked this often. No event reports a new mount, a write through a memory map that is still
# open or, in a project too large to watch each file, a write through a hard link that lies elsewhere.
SWEEP_SECONDS = 30

_lock = threading.Lock()
_checks: Counter[str] = Counter()
_followed: dict[str, "_Followed"] = {}


def current_stamps(root: str, paths: bytes) -> "array[int]":
    """What `stamps` gives for these paths, which are joined by NULs."""
    _checks[root] += 1
    if sys.platform == "linux" and _checks[root] >= _CHECKS_BEFORE_FOLLOWING:
        with _lock:
            try:
                if followed := _follower(root, paths):
                    return followed.stamps(paths)
            except OSError:  # The user's watches have run out, or the project has gone.
                _drop(root)
                _checks[root] = -sys.maxsize
    return sweep(root, paths.split(b"\0"))


def _follower(root: str, paths: bytes) -> "_Followed | None":
    followed = _followed.get(root)
    if followed and followed.paths == paths:
        return followed
    if (count := paths.count(b"\0") + 1) < _FEWEST_PATHS and not followed:
        return None
    from aidex_cli.code.watching import events

    for other in [other for other, each in _followed.items() if each.used < time.monotonic() - _IDLE_SECONDS]:
        _drop(other)
    others = [len(each.places) for other, each in _followed.items() if other != root]
    if len(others) >= _MOST_PROJECTS or count + sum(others) > events.allowance():
        _drop(root)
    elif root not in _followed and events.are_reported(root):
        _followed[root] = _Followed(root)
    return _followed.get(root)


def _drop(root: str) -> None:
    if followed := _followed.pop(root, None):
        followed.events.close()


class _Followed:
    def __init__(self, root: str) -> None:
        from aidex_cli.code.watching.events import Events

        self._root = root
        self._stamps = array("q")
        self._identity = self._root_identity()
        self.events = Events(root)
        self.paths = b""
        self.places: dict[str, int] = {}
        self.used = self._swept = time.monotonic()

    def stamps(self, paths: bytes) -> "array[int]":
        self.used = time.monotonic()
        if self._root_identity() != self._identity:  # No event tells that a folder above it was moved.
            _drop(self._root)
            return stamps(self._root, paths.split(b"\0"))
        suspects = self.events.suspects()
        if suspects is None or paths != self.paths or self.used > self._swept + SWEEP_SECONDS:
            self._swept = self.used
            self.places = {path: place for place, path in enumerate(paths.decode().split("\0"))}
            self.events.follow(self.places)
            self.paths, self._stamps = paths, stamps(self._root, paths.split(b"\0"))
        else:
            known = [path for path in suspects if path in self.places]
            for path, stamp in zip(known, stamps(self._root, map(str.encode, known)), strict=True):
                self._stamps[self.places[path]] = stamp
        return self._stamps[:]

    def _root_identity(self) -> tuple[int, int]:
        found = os.stat(self._root)
        return found.st_dev, found.st_ino
