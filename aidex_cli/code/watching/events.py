"""What Linux reports about the paths that an index was made from."""

import errno
import os
from collections import defaultdict
from collections.abc import Collection
from functools import cache

from inotify_simple import INotify, flags

from aidex_cli.code.stamps import stamps
from aidex_cli.code.walk import RULE_FILES, parent_of

_LISTING = flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO
_ANYTHING = flags.ISDIR | flags.Q_OVERFLOW | flags.DELETE_SELF | flags.MOVE_SELF | flags.UNMOUNT
# A write through a memory map shows only when the file is closed.
_OF_FILES = flags.MODIFY | flags.ATTRIB | flags.CLOSE_WRITE
_OF_FOLDERS = _OF_FILES | _LISTING | flags.DELETE_SELF | flags.MOVE_SELF | flags.DONT_FOLLOW

# Only this machine's kernel writes to these, so it knows of every change. NFS and shared folders differ.
_LOCAL_FILE_SYSTEMS = {"ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "bcachefs", "tmpfs", "overlay"}

# Editors and other agents draw on the same limit.
_SHARE_OF_WATCHES = 1 / 8


@cache
def allowance() -> int:
    """How many watches one process may take for what it could do without."""
    with open("/proc/sys/fs/inotify/max_user_watches", "rb") as limit:
        return int(int(limit.read()) * _SHARE_OF_WATCHES)


def are_reported(root: str) -> bool:
    """Whether `root` and every mount inside it is a file system whose changes all raise events."""
    with open("/proc/self/mounts", encoding="utf-8", errors="replace") as table:
        mounts = [(os.path.join(line.split()[1], ""), line.split()[2]) for line in table]
    place = os.path.join(root, "").replace(" ", r"\040")
    above = [kind for point, kind in mounts if place.startswith(point)]
    inside = [kind for point, kind in mounts if point.startswith(place)]
    return bool(above) and _LOCAL_FILE_SYSTEMS.issuperset([above[-1], *inside])


class Events:
    """Folders are watched. So are files, within the allowance: only they show a write by a hard link."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._inotify = INotify()
        self._folders: dict[int, str] = {}
        self._files: defaultdict[int, set[str]] = defaultdict(set)
        self._paths: Collection[str] = ()
        # The paths whose watch is on what they name now.
        self._watched: set[str] = set()
        # The stamps of a few paths: those in no watched folder, such as git's, and rules that may be links.
        self._polled: dict[str, int] = {}

    def fileno(self) -> int:
        return int(self._inotify.fileno())

    def close(self) -> None:
        self._inotify.close()

    def follow(self, paths: Collection[str]) -> bool:
        """Report on these paths. True if one was not reported on before, and may have changed unseen."""
        self._paths = paths
        before = dict(self._folders)
        self._folders = {watch: path for watch, path in before.items() if path in self._watched}
        for path in paths:
            if path.endswith("/") and path not in self._watched:
                self._watch(path)
        folders = set(self._folders.values())
        polled = {path for path in paths if parent_of(path) not in folders or path.endswith(RULE_FILES)}
        for path in paths:
            if path not in self._watched and path not in polled:
                self._watch(path)
        unseen = bool(self._folders.items() - before.items() or polled - self._polled.keys())
        self._polled = {path: self._polled.get(path, stamp) for path, stamp in self._stamps(polled).items()}
        return unseen

    def suspects(self) -> set[str] | None:
        """The paths that may have changed since the last call. None if any may have: then `follow` again."""
        events = self._inotify.read(timeout=0)
        before, self._polled = self._polled, self._stamps(self._polled)
        found = {path for path, stamp in self._polled.items() if stamp != before[path]}
        for event in events:
            if event.mask & _ANYTHING:
                self._watched.clear()
                return None
            if folder := self._folders.get(event.wd):
                path = folder.removeprefix("./") + event.name
                if event.mask & _LISTING:
                    found.update((folder, path))
                elif path in self._paths:
                    found.add(path)
            elif event.mask & flags.IGNORED:
                self._files.pop(event.wd, None)
            else:
                found.update(self._files.get(event.wd, ()))
        for path in found:  # Editors save by putting another file in its place.
            if not path.endswith("/"):
                self._watched.discard(path)
                if path in self._paths and path not in self._polled:
                    self._watch(path)
        return found

    def _watch(self, path: str) -> None:
        full = f"{self._root}/{path.rstrip('/')}"
        try:
            if path.endswith("/"):
                self._folders[self._inotify.add_watch(full, _OF_FOLDERS)] = path
            elif len(self._paths) <= allowance():
                # Added to any mask that is there, in case a watched folder now has this name.
                self._files[self._inotify.add_watch(full, _OF_FILES | flags.MASK_ADD)].add(path)
        except OSError as error:  # Otherwise it has gone or is unreadable, as its parent will say.
            if error.errno in (errno.ENOSPC, errno.ENOMEM):
                raise
        else:
            self._watched.add(path)

    def _stamps(self, paths: Collection[str]) -> dict[str, int]:
        return dict(zip(paths, stamps(self._root, map(str.encode, paths)), strict=True))
