"""The check behind every lookup: has anything that the index was made from changed on disk?"""

import os
import sys
import threading
import time
from array import array
from collections.abc import Iterable, Sequence
from contextlib import suppress

from aidex_cli.core.program import cores

# What a missing path is stamped with, and one whose stamp cannot be trusted yet.
MISSING, UNSETTLED = 0, 1

# A file can change again within one tick of its clock and keep its stamp. Some clocks tick in seconds.
_TICK_NS = 20_000_000
_COARSE_TICK_NS = 2_000_000_000

# A process is worth forking for this many paths.
_PATHS_PER_PROCESS = 2000
_MOST_PROCESSES = 8


def sweep(root: str, paths: Sequence[bytes]) -> "array[int]":
    """The same as `stamps`, on every core. Threads would only queue for the interpreter."""
    count = min(len(paths) // _PATHS_PER_PROCESS, cores(), _MOST_PROCESSES)
    if count < 2 or sys.platform != "linux" or threading.active_count() > 1:
        return stamps(root, paths)
    own, *shares = (paths[len(paths) * at // count : len(paths) * (at + 1) // count] for at in range(count))
    children = [_forked(root, share) for share in shares]
    found = stamps(root, own)
    for share, (child, pipe) in zip(shares, children, strict=True):
        with open(pipe, "rb") as answer:
            data = answer.read(len(share) * found.itemsize)
        found += array("q", data) if len(data) == len(share) * found.itemsize else stamps(root, share)
        if child:
            with suppress(ChildProcessError):  # Whoever started us has children reaped unasked.
                os.waitpid(child, 0)
    return found


def _forked(root: str, paths: Sequence[bytes]) -> tuple[int | None, int]:
    """A child that writes the stamps to a pipe. If there can be none, the pipe is empty."""
    reading, writing = os.pipe()
    child = None
    if sys.platform == "linux":
        with suppress(OSError):
            child = os.fork()
    if child == 0:
        try:
            os.close(reading)
            with open(writing, "wb") as answer:
                answer.write(stamps(root, paths))
        finally:
            os._exit(0)
    os.close(writing)
    return child, reading


def stamps(root: str, paths: Iterable[bytes]) -> "array[int]":
    """A number for each path that changes with its size, times or inode. This loop is the hot one."""
    found = array("q")
    append, stat, folder = found.append, os.stat, None
    if stat in os.supports_dir_fd:
        folder = os.open(root, os.O_RDONLY)
    else:
        paths = [os.path.join(os.fsencode(root), path) for path in paths]
    try:
        for path in paths:
            try:
                entry = stat(path, dir_fd=folder)
            except OSError:
                append(MISSING)
            else:
                append(hash((entry.st_size, entry.st_mtime_ns, entry.st_ctime_ns, entry.st_ino)))
    finally:
        if folder is not None:
            os.close(folder)
    return found


def settled_stamp(root: str, path: str, read_at: int) -> int:
    """The stamp to keep for a path that was read at or after `read_at`, in nanoseconds.

    One that changed since about then is kept as unsettled, so that the next lookup reads it again.
    """
    try:
        entry = os.stat(os.path.join(root, path))
    except OSError:
        return MISSING
    changed = entry.st_mtime_ns if os.name == "nt" else entry.st_ctime_ns
    tick = _TICK_NS if changed % 1_000_000_000 else _COARSE_TICK_NS
    if read_at - tick <= changed <= time.time_ns() + tick:
        return UNSETTLED
    return hash((entry.st_size, entry.st_mtime_ns, entry.st_ctime_ns, entry.st_ino))
