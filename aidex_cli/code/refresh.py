"""Bringing an index up to date with the disk.

The stamps are written last, so a run that is killed leaves work to redo and never a wrong answer.
"""

import os
import time
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import apsw

from aidex_cli.code import file_rows, store
from aidex_cli.code.extracted import Extracted
from aidex_cli.code.history.journal import Journal
from aidex_cli.code.languages import SCRIPT, language_of, reader_of, script_language
from aidex_cli.code.source import Unread, digest, read_bytes
from aidex_cli.code.survey import Survey
from aidex_cli.code.workers import extract_all
from aidex_cli.core.report import progress, warn
from aidex_cli.core.sqlite import transaction

# Files are stored this many to a transaction, so that none is open while a worker is waited for.
_FILES_PER_COMMIT = 400
# Or as many as hold this much text, so that large files do not fill memory.
_CHARACTERS_PER_COMMIT = 16 << 20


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
        self._seconds = seconds
        self._survey = Survey(db, root, excludes)
        # The language of each file without an ending that this run has looked into.
        self._scripts: dict[str, str | None] = {}

    def run(self, only: Collection[str] | None = None, suspects: Collection[str] | None = None) -> Changes:
        """Update everything, or `only` these files. A watcher gives `suspects`: all that may be stale."""
        found, gone = self._survey.differences(only, suspects)
        changes = Changes([], [], list(filter(self._was_source, gone)))
        results = self._read(found, changes)
        batch: list[tuple[str, Extracted]] = []
        while _fill(batch, results):
            self._journal.record(self._db, batch)
            with transaction(self._db):
                store.set_meta(self._db, stamps=None)
                for path, extracted in batch:
                    file_rows.put(self._db, path, self._language(path), extracted)
        self._survey.restamp(found, gone)
        self._journal.record(self._db, batch)
        self._journal.finish(self._db, gone, None if self._survey.complete else found)
        with transaction(self._db):
            file_rows.remove(self._db, gone)
            for path, extracted in batch:
                file_rows.put(self._db, path, self._language(path), extracted)
            self._survey.save()
            if any(changes) or not self._survey.complete:
                store.set_meta(self._db, indexed_at=time.time())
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
                yield path, Extracted(reason)
                continue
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
