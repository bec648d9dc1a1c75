"""Bringing an index up to date with the disk.

The index keeps a stamp for every path that it was made from: source files, folders, ignore rules and
git's own indexes. A stale file is read again; a stale folder is listed again; a stale rule lists everything.
The stamps are written last, so a run that is killed leaves work to redo and never a wrong answer.
"""

import json
import os
import time
from array import array
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import apsw

from aidex_cli.code import store, walk
from aidex_cli.code.extracted import Extracted
from aidex_cli.code.history.journal import Journal
from aidex_cli.code.languages import SCRIPT, language_of, reader_of, script_language
from aidex_cli.code.source import Unread, digest, read_bytes
from aidex_cli.code.stamps import MISSING, UNSETTLED, settled_stamp, stamps
from aidex_cli.code.workers import extract_all
from aidex_cli.core.report import progress, warn
from aidex_cli.core.sqlite import transaction

# Files are stored this many to a transaction, so that none is open while a worker is waited for.
_FILES_PER_COMMIT = 400
# Or as many as hold this much text, so that large files do not fill memory.
_CHARACTERS_PER_COMMIT = 16 << 20
# Past this many stale folders, one walk of everything is quicker than steering round the rest.
_MOST_FOLDERS_RELISTED = 200

_FILES_IN_FOLDER = (
    "SELECT path, skipped FROM files WHERE path >= ?1 AND path < ?1 || char(0x10FFFF) "
    "AND NOT instr(substr(path, length(?1) + 1), '/')"
)


class Changes(NamedTuple):
    """The paths of the source files that one refresh touched."""

    added: list[str]
    changed: list[str]
    removed: list[str]


class Refresh:
    """One run. The caller holds the index's lock."""

    def __init__(
        self, db: apsw.Connection, root: str, excludes: Sequence[str], seconds: float, journal: Journal
    ) -> None:
        self._db = db
        self._journal = journal
        self._root = root
        self._excludes = list(excludes)
        self._seconds = seconds
        self._started = time.time_ns()
        self._paths: list[bytes] = (store.meta(db, "paths") or b"").split(b"\0")
        self._stamps = array("q", store.meta(db, "stamps") or b"")
        self._watched = dict(zip(b"\0".join(self._paths).decode().split("\0"), self._stamps, strict=False))
        layout = json.loads(store.meta(db, "layout") or "{}")
        # By folder: the rules found in it, and for a repository its index and what it tracks though ignored.
        self._rules: dict[str, list[str]] = layout.get("rules", {})
        self._repositories: dict[str, tuple[str, list[str]]] = layout.get("repositories", {})
        self._complete = bool(self._watched) and json.loads(store.meta(db, "excludes")) == self._excludes
        # What this run has read or listed, and must stamp again.
        self._seen: set[str] = set()
        # The language of each file without an ending that this run has looked into.
        self._scripts: dict[str, str | None] = {}

    def run(self, only: Collection[str] | None = None, suspects: Collection[str] | None = None) -> Changes:
        """Update everything, or `only` these files. A watcher gives `suspects`: all that may be stale."""
        if not self._complete:
            only = None
        stale = self._stale(suspects) if only is None else {*only, *map(self._nearest_folder, only)}
        structural = {path for path in stale if path.endswith("/")} | stale & self._rule_paths()
        found: dict[str, str | None] = dict.fromkeys(path for path in stale - structural if reader_of(path))
        gone: set[str] = set()
        if structural or not self._complete or not all(map(self._is_file, found)):
            before = dict(self._watched), dict(self._rules), dict(self._repositories)
            found, gone = self._relist(stale)
            if only is not None:
                self._watched, self._rules, self._repositories = before
                self._seen.clear()
                found, gone = {path: found[path] for path in only if path in found}, gone.intersection(only)
        return self._apply(found, gone)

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
        """The files to look at, each with any reason not to read it, and the files that have gone."""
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
            if not self._complete or path not in stored or self._differs(path, reason, stored[path])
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
        rules_hold = self._complete and not any(stale.intersection(rules) for rules in self._rules.values())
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

    def _apply(self, found: dict[str, str | None], gone: set[str]) -> Changes:
        changes = Changes([], [], list(filter(self._was_source, gone)))
        results = self._read(found, changes)
        batch: list[tuple[str, Extracted]] = []
        while _fill(batch, results):
            self._journal.record(self._db, batch)
            with transaction(self._db):
                store.set_meta(self._db, stamps=None)
                for path, extracted in batch:
                    store.put(self._db, path, self._language(path), extracted)
        for path in gone - self._tracked():
            self._watched.pop(path, None)
        self._restamp(found)
        self._journal.record(self._db, batch)
        self._journal.finish(self._db, gone, None if self._complete else found)
        with transaction(self._db):
            store.remove(self._db, gone)
            for path, extracted in batch:
                store.put(self._db, path, self._language(path), extracted)
            self._save(touched=any(changes) or not self._complete)
        changes.added.sort()
        changes.changed.sort()
        changes.removed.sort()
        return changes

    def _read(self, found: dict[str, str | None], changes: Changes) -> Iterator[tuple[str, Extracted]]:
        """What is new about each file. One whose bytes are what the index has is not parsed again."""
        wanted = []
        for path, reason in sorted(found.items()):
            language = reader_of(path)
            if language is None or reason:
                self._watched.pop(path, None)
                yield path, Extracted(reason)
                continue
            self._seen.add(path)
            if language == SCRIPT:
                language = self._scripts[path] = script_language(os.path.join(self._root, path))
            if language is None:
                if self._was_source(path):
                    changes.removed.append(path)
                yield path, Extracted()
                continue
            former = self._db.execute("SELECT id, digest FROM files WHERE path = ?", (path,)).get
            if former is None or former[1] is None or former[1] != self._digest(path):
                if self._language(path):
                    (changes.changed if former and self._was_source(path) else changes.added).append(path)
                wanted.append((path, language))
        for done, (path, extracted) in enumerate(extract_all(self._root, wanted, self._seconds), 1):
            progress("Indexing", done, len(wanted))
            if extracted.skipped and extracted.skipped.startswith(("parser", "failed")):
                warn(f"Skipped {path}: {extracted.skipped}.")
            yield path, extracted

    def _language(self, path: str) -> str | None:
        return self._scripts.get(path) or language_of(path)

    def _was_source(self, path: str) -> bool:
        return bool(self._db.execute("SELECT language FROM files WHERE path = ?", (path,)).get)

    def _digest(self, path: str) -> bytes | None:
        try:
            return digest(read_bytes(os.path.join(self._root, path)))
        except Unread:
            return None

    def _restamp(self, found: Collection[str]) -> None:
        for path in self._seen:
            stamp = settled_stamp(self._root, path, self._started)
            # What vanished after it was listed must be looked at again.
            vanished = stamp == MISSING and (path in found or path.endswith("/"))
            self._watched[path] = UNSETTLED if vanished else stamp

    def _save(self, *, touched: bool) -> None:
        paths = "\0".join(self._watched).encode()
        if paths != b"\0".join(self._paths):
            store.set_meta(self._db, paths=paths)
        store.set_meta(
            self._db,
            stamps=array("q", self._watched.values()).tobytes(),
            layout=json.dumps({"rules": self._rules, "repositories": self._repositories}),
            excludes=json.dumps(self._excludes),
        )
        if touched:
            store.set_meta(self._db, indexed_at=time.time())


def _fill(batch: list[tuple[str, Extracted]], results: Iterator[tuple[str, Extracted]]) -> bool:
    """Replace the batch with the next results. False if they ran out first."""
    batch.clear()
    characters = 0
    for result in results:
        batch.append(result)
        characters += sum(len(body) for _, _, _, body, _ in result[1].spans)
        if len(batch) == _FILES_PER_COMMIT or characters > _CHARACTERS_PER_COMMIT:
            return True
    return False
