"""Which files an index must read again, and which have gone.

The index keeps a stamp for every path that it was made from: source files, folders, ignore rules and
git's own indexes. A stale file is read again; a stale folder is listed again; a stale rule lists everything.
"""

import json
import os
import time
from array import array
from collections.abc import Collection, Sequence

import apsw

from aidex_cli.code import store, walk
from aidex_cli.code.languages import reader_of
from aidex_cli.code.stamps import MISSING, UNSETTLED, settled_stamp, stamps

# Past this many stale folders, one walk of everything is quicker than steering round the rest.
_MOST_FOLDERS_RELISTED = 200

_FILES_IN_FOLDER = (
    "SELECT path, skipped FROM files WHERE path >= ?1 AND path < ?1 || char(0x10FFFF) "
    "AND NOT instr(substr(path, length(?1) + 1), '/')"
)


class Survey:
    """One comparison of an index with the disk. The caller holds the index's lock."""

    def __init__(self, db: apsw.Connection, root: str, excludes: Sequence[str]) -> None:
        self._db = db
        self._root = root
        self._excludes = list(excludes)
        self._started = time.time_ns()
        self._paths: list[bytes] = (store.meta(db, "paths") or b"").split(b"\0")
        self._stamps = array("q", store.meta(db, "stamps") or b"")
        self._watched = dict(zip(b"\0".join(self._paths).decode().split("\0"), self._stamps, strict=False))
        layout = json.loads(store.meta(db, "layout") or "{}")
        # By folder: the rules found in it, and for a repository its index and what it tracks though ignored.
        self._rules: dict[str, list[str]] = layout.get("rules", {})
        self._repositories: dict[str, tuple[str, list[str]]] = layout.get("repositories", {})
        # Whether a run has finished before, with the same exclusions.
        self.complete = bool(self._watched) and json.loads(store.meta(db, "excludes")) == self._excludes
        # What this run has read or listed, and must stamp again.
        self._seen: set[str] = set()

    def differences(
        self, only: Collection[str] | None, suspects: Collection[str] | None
    ) -> tuple[dict[str, str | None], set[str]]:
        """The files to look at, each with any reason not to read it, and the files that have gone."""
        if not self.complete:
            only = None
        stale = self._stale(suspects) if only is None else {*only, *map(self._nearest_folder, only)}
        structural = {path for path in stale if path.endswith("/")} | stale & self._rule_paths()
        found: dict[str, str | None] = dict.fromkeys(path for path in stale - structural if reader_of(path))
        gone: set[str] = set()
        if structural or not self.complete or not all(map(self._is_file, found)):
            before = dict(self._watched), dict(self._rules), dict(self._repositories)
            found, gone = self._relist(stale)
            if only is not None:
                self._watched, self._rules, self._repositories = before
                self._seen.clear()
                found, gone = {path: found[path] for path in only if path in found}, gone.intersection(only)
        return found, gone

    def restamp(self, found: dict[str, str | None], gone: set[str]) -> None:
        """Take new stamps, once the files that `differences` found have been read."""
        for path, reason in found.items():
            if reason or not reader_of(path):
                self._watched.pop(path, None)
            else:
                self._seen.add(path)
        for path in gone - self._tracked():
            self._watched.pop(path, None)
        for path in self._seen:
            stamp = settled_stamp(self._root, path, self._started)
            # What vanished after it was listed must be looked at again.
            vanished = stamp == MISSING and (path in found or path.endswith("/"))
            self._watched[path] = UNSETTLED if vanished else stamp

    def save(self) -> None:
        paths = "\0".join(self._watched).encode()
        if paths != b"\0".join(self._paths):
            store.set_meta(self._db, paths=paths)
        store.set_meta(
            self._db,
            stamps=array("q", self._watched.values()).tobytes(),
            layout=json.dumps({"rules": self._rules, "repositories": self._repositories}),
            excludes=json.dumps(self._excludes),
        )

    def _stale(self, suspects: Collection[str] | None) -> set[str]:
        if suspects is None:
            paths, now = list(self._watched), stamps(self._root, self._paths)
        else:
            paths = [path for path, stamp in self._watched.items() if path in suspects or stamp == UNSETTLED]
            now = stamps(self._root, [path.encode() for path in paths])
        return {path for path, stamp in zip(paths, now, strict=False) if stamp != self._watched[path]}

    def _rule_paths(self) -> set[str]:
        indexes = (index for index, _ in self._repositories.values())
        return {path for rules in self._rules.values() for path in rules}.union(indexes)

    def _nearest_folder(self, path: str) -> str:
        while path != "./" and not (path.endswith("/") and path in self._watched):
            path = walk.parent_of(path)
        return path

    def _is_file(self, path: str) -> bool:
        """Whether a regular file is there, with no link on the way to it."""
        full = os.path.normpath(os.path.join(self._root, path))
        return os.path.isfile(full) and os.path.realpath(full) == full

    def _relist(self, stale: set[str]) -> tuple[dict[str, str | None], set[str]]:
        known = {path for path in self._watched if path.endswith("/")}
        listed, everything = self._list(stale, known)
        same = (self._is_as_stored(path, folder, known) for path, folder in listed.items())
        if not everything and stale == listed.keys() and all(same):
            self._seen.update(listed)
            return {}, set()
        stored = dict[str, str | None](self._db.execute("SELECT path, skipped FROM files"))
        folders = self._reachable(listed, known)
        for folder in listed.keys() - folders:
            del listed[folder]
        were_tracked = self._tracked()
        self._note_layout(listed, folders, stale, everything)
        tracked = self._tracked()
        present = {
            path: reason
            for path, reason in stored.items()
            if (parent := walk.parent_of(path)) in folders
            and parent not in listed
            and path not in were_tracked
        }
        fresh = {path: reason for folder in listed.values() for path, reason in folder.files.items()}
        fresh.update(dict.fromkeys(filter(self._is_file, tracked)))
        present.update(fresh)
        found = {
            path: reason
            for path, reason in fresh.items()
            if not self.complete or path not in stored or self._differs(path, reason, stored[path])
        }
        found.update({path: fresh.get(path) for path in stale if path in present and reader_of(path)})
        keep = {*folders, *self._rule_paths(), *tracked, *present}
        self._watched = {path: stamp for path, stamp in self._watched.items() if path in keep}
        self._seen.update(listed, stale & keep, (self._rule_paths() | tracked) - self._watched.keys())
        return found, stored.keys() - present.keys()

    def _is_as_stored(self, path: str, folder: walk.Folder, known: set[str]) -> bool:
        """A folder's stamp also changes for files that are ignored, or that came and went."""
        prefix = path.removeprefix("./")
        stored = dict[str, str | None](self._db.execute(_FILES_IN_FOLDER, (prefix,)))
        below = (each for each in known if each.startswith(prefix) and each != path)
        return (
            folder.files.keys() == stored.keys()
            and not any(self._differs(each, reason, stored[each]) for each, reason in folder.files.items())
            and folder.is_repository == (path in self._repositories)
            and set(folder.folders)
            == {each for each in below if each.find("/", len(prefix)) == len(each) - 1}
        )

    def _differs(self, path: str, reason: str | None, stored: str | None) -> bool:
        """Whether a listed file is now to be read, or skipped, when before it was not."""
        return path not in self._watched if reader_of(path) and not reason else reason != stored

    def _list(self, stale: set[str], known: set[str]) -> tuple[dict[str, walk.Folder], bool]:
        """The stale folders, or all of them if what is ignored may have changed."""
        wanted = stale & known
        rules_hold = self.complete and not any(stale.intersection(rules) for rules in self._rules.values())
        if rules_hold and len(wanted) <= _MOST_FOLDERS_RELISTED:
            listed = walk.list_folders(self._root, self._excludes, wanted, known) if wanted else {}
            if all(listed[path].rules == self._rules.get(path, []) for path in wanted & listed.keys()):
                return listed, False
        return walk.list_folders(self._root, self._excludes), True

    @staticmethod
    def _reachable(listed: dict[str, walk.Folder], known: set[str]) -> set[str]:
        children = {path: folder.folders for path, folder in listed.items()}
        for path in known - {"./"}:
            if (parent := walk.parent_of(path)) not in listed:
                children.setdefault(parent, []).append(path)
        reached = ["./"]
        for path in reached:
            reached += children.get(path, ())
        return set(reached)

    def _note_layout(
        self, listed: dict[str, walk.Folder], folders: set[str], stale: set[str], everything: bool
    ) -> None:
        rules = {**self._rules, **{path: folder.rules for path, folder in listed.items()}}
        self._rules = {path: found for path, found in rules.items() if found and path in folders}
        former, self._repositories = self._repositories, {}
        repositories = (former.keys() & folders) - listed.keys()
        repositories.update(path for path, folder in listed.items() if folder.is_repository)
        for path in sorted(repositories):
            if path in former and not everything and former[path][0] not in stale:
                self._repositories[path] = former[path]
            elif index := walk.repository_index(self._root, path):
                self._repositories[path] = index, walk.tracked_but_ignored(self._root, path, self._excludes)

    def _tracked(self) -> set[str]:
        return {path for _, paths in self._repositories.values() for path in paths}
