"""How a lookup asks a watcher to catch up: it connects, and gets one byte when the index is current.

The kernel queues an event before the write that causes it returns. So a watcher that empties its queue
after a lookup has connected has seen every edit made before that lookup.
"""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from socket import socket

_NAME = "watch.sock"
_CURRENT = b"y"

# A watcher that is stopped, or busy with many files, is not waited for: the lookup checks the disk itself.
_PATIENCE_SECONDS = 0.3


def synchronised(folder: str) -> bool:
    """Whether a watcher has just brought the index in `folder` up to date."""
    try:
        if not stat.S_ISSOCK(os.lstat(os.path.join(folder, _NAME)).st_mode):
            return False
        with _socket() as asking, _address(folder) as address:
            asking.settimeout(_PATIENCE_SECONDS)
            asking.connect(address)
            return asking.recv(1) == _CURRENT
    except OSError:
        return False


class Listener:
    """The watcher's end. Of several watchers the newest answers, and another takes over when it goes."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._path = os.path.join(folder, _NAME)
        self._bind()

    def fileno(self) -> int:
        return self._socket.fileno()

    @contextmanager
    def answering(self) -> Iterator[bool]:
        """Yields whether any lookup is waiting. Those that were are answered if the block succeeds."""
        waiting = []
        with suppress(BlockingIOError):
            while True:
                waiting.append(self._socket.accept()[0])
        try:
            yield bool(waiting)
            for lookup in waiting:
                with suppress(OSError):  # It gave up.
                    lookup.send(_CURRENT)
        finally:
            for lookup in waiting:
                lookup.close()

    def renew(self) -> None:
        """Listen again if the socket was deleted, as `git clean` does."""
        if not os.path.lexists(self._path):
            with suppress(FileNotFoundError):  # Its folder comes back with the next update.
                former = self._socket
                self._bind()
                former.close()

    def close(self) -> None:
        with suppress(OSError):
            if os.lstat(self._path).st_ino == self._inode:
                os.unlink(self._path)
        self._socket.close()

    def _bind(self) -> None:
        with suppress(FileNotFoundError):
            os.unlink(self._path)
        bound = _socket()
        with _address(self._folder) as address:
            bound.bind(address)
        bound.listen()
        bound.setblocking(False)
        self._socket, self._inode = bound, os.lstat(self._path).st_ino


def _socket() -> "socket":
    import socket

    if sys.platform == "linux":
        return socket.socket(socket.AF_UNIX)
    raise OSError("Only on Linux does a watcher know of every change.")


@contextmanager
def _address(folder: str) -> Iterator[str]:
    """The socket's path by way of an open folder, since an address holds only 108 bytes."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield f"/proc/self/fd/{descriptor}/{_NAME}"
    finally:
        os.close(descriptor)
