"""What Linux reports about the paths that an index was made from."""

import errno
import os
from collections.abc import Collection

from inotify_simple import INotify, flags

from aidex_cli.code.stamps import stamps
from aidex_cli.code.walk import parent_of

_LISTING = flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO
_ANYTHING = flags.ISDIR | flags.Q_OVERFLOW | flags.DELETE_SELF | flags.MOVE_SELF | flags.UNMOUNT
# A write through a memory map shows only when the file is closed.
_WANTED = _LISTING | flags.MODIFY | flags.ATTRIB | flags.CLOSE_WRITE | flags.DELETE_SELF | flags.MOVE_SELF


class Events:
    def __init__(self, root: str) -> None:
        self._root = root
        self._inotify = INotify()
        self._folders: dict[int, str] = {}
        self._paths: Collection[str] = ()
        # Paths in no watched folder, such as git's own files, with their stamps. They are few.
        self._polled: dict[str, int] = {}

    def fileno(self) -> int:
        return int(self._inotify.fileno())

    def close(self) -> None:
        self._inotify.close()

    def follow(self, paths: Collection[str]) -> bool:
        """Report on these paths. True if one was not reported on before, and may have changed unseen."""
        before, self._folders = self._folders, {}
        for path in paths:
            if path.endswith("/"):
                try:
                    folder = os.path.normpath(os.path.join(self._root, path))
                    self._folders[self._inotify.add_watch(folder, _WANTED | flags.DONT_FOLLOW)] = path
                except OSError as error:  # Otherwise it has gone or is unreadable, as its parent will say.
                    if error.errno in (errno.ENOSPC, errno.ENOMEM):
                        raise
        watched = set(self._folders.values())
        polled = [path for path in paths if parent_of(path) not in watched]
        unseen = bool(self._folders.items() - before.items() or polled - self._polled.keys())
        self._polled = {path: self._polled.get(path, stamp) for path, stamp in self._stamps(polled).items()}
        self._paths = paths
        return unseen

    def suspects(self) -> set[str] | None:
        """The paths that may have changed since the last call, or None if any may have."""
        events = self._inotify.read(timeout=0)
        before, self._polled = self._polled, self._stamps(self._polled)
        found = {path for path, stamp in self._polled.items() if stamp != before[path]}
        for event in events:
            if event.mask & _ANYTHING:
                return None
            if folder := self._folders.get(event.wd):
                path = folder.removeprefix("./") + event.name
                if event.mask & _LISTING:
                    found.update((folder, path))
                elif path in self._paths:
                    found.add(path)
        return found

    def _stamps(self, paths: Collection[str]) -> dict[str, int]:
        return dict(zip(paths, stamps(self._root, map(str.encode, paths)), strict=True))
