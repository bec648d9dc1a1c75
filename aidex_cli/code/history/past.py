"""The files that have changed since a time or a commit, each as it was then."""

import json
import os
import zlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from aidex_cli.code import store
from aidex_cli.code.checksums import line_checksums
from aidex_cli.code.history import journal
from aidex_cli.code.history.repositories import Repository, repositories
from aidex_cli.code.index import Index
from aidex_cli.code.languages import language_of
from aidex_cli.code.source import read_lines
from aidex_cli.core import config
from aidex_cli.core.text import text_of

# A symbol's dotted name, kind and signature.
Outline = list[tuple[str, str, str]]


class Version(NamedTuple):
    """A former state of a file. Only a source file has lines, and its outline or the bytes to make one."""

    checksums: bytes | None = None
    outline: bytes | None = None
    data: bytes | None = None


# By path. None is a file that was not there.
Past = dict[str, Version | None]


class History:
    def __init__(self, index: Index) -> None:
        self.index = index
        self.repositories = repositories(index)
        self._journal = journal.existing(index.path)
        # When the journal begins.
        self.start: float = (self._journal and store.meta(self._journal, "start")) or float("inf")
        self._checksums: dict[str, bytes | None] = {}

    @cached_property
    def present(self) -> dict[str, str | None]:
        """Every file, with its encoding if it is read."""
        return dict(self.index.rows("SELECT path, encoding FROM files"))

    @cached_property
    def _scripts(self) -> dict[str, str]:
        rows = self.index.rows("SELECT path, language FROM files WHERE language NOT NULL")
        return {path: language for path, language in rows if not language_of(path)}

    def _language(self, path: str) -> str | None:
        return language_of(path) or self._scripts.get(path)

    def checksums(self, path: str) -> bytes | None:
        if path not in self._checksums:
            encoding = self.present.get(path)
            text = "\n".join(read_lines(self.index.root, path, encoding)) if encoding else None
            self._checksums[path] = None if text is None else line_checksums(text.encode("utf-8", "replace"))
        return self._checksums[path]

    def in_git(self, path: str) -> bool:
        return any(path.startswith(repository.prefix) for repository in self.repositories)

    def as_seen(self, moment: float) -> Past:
        """What the checkout held: by the journal where it reaches back so far, else by git."""
        journalled = self.by_journal(moment)
        # Within the journal's reach git is needed only for files that are not source, and asking it is slow.
        if moment >= self.start and not (self.repositories and self._others_written_after(moment)):
            return journalled
        committed = self.by_git(moment, sources=moment < self.start)
        if moment < self.start:
            journalled = {path: then for path, then in journalled.items() if not self.in_git(path)}
        else:  # It knows of other files' coming and going. One that git lacked then goes by its time.
            committed = {path: then or Version() for path, then in committed.items() if path in self.present}
        return {**committed, **journalled}

    def edited_since(self, moment: float) -> set[str]:
        """The files whose text is not what it was, by git and by the journal alike."""
        journalled, committed = self.by_journal(moment), self.by_git(moment)
        unseen = {path for path in committed if moment < self.start or not self._language(path)}
        return unseen | {path for path in journalled if path in committed or not self.in_git(path)}

    def by_journal(self, moment: float) -> Past:
        if self._journal is None:
            return {}
        moment = max(moment, self.start)
        found: Past = {}
        try:
            for path, born, lines, outline in self._journal.execute(
                "SELECT path, born, lines, outline FROM versions WHERE born > ?1 AND born > 0 "
                "UNION ALL SELECT path, born, lines, outline FROM versions WHERE until > ?1",
                (moment,),
            ):
                found[path] = Version(lines, outline) if born <= moment else found.get(path)
        except store.DAMAGE:
            return {}
        if not self.in_git(""):
            for path in self._others_written_after(moment):
                if not self.in_git(path):
                    found.setdefault(path, Version())
        return self._differing(found)

    def by_git(self, moment: float, *, sources: bool = True) -> Past:
        found: Past = {}
        for repository in self.repositories:
            then = self._differing(self._at(repository, repository.commit_before(moment), sources))
            # A rename keeps a file's time, so a file that is new since may be an older one.
            renames = any(path not in self.present for path in then)
            found |= {
                path: version
                for path, version in then.items()
                if self._written_after(path, moment)
                or (renames and version is None and os.lstat(f"{self.index.root}/{path}").st_ctime > moment)
            }
        return found

    def at_commit(self, repository: Repository, commit: str | None, *, exactly: bool = False) -> Past:
        """With `exactly`, a change of indentation alone counts too."""
        found = self._at(repository, commit, sources=True)
        return found if exactly else self._differing(found)

    def outlines(self, past: Past, paths: Sequence[str]) -> Iterator[tuple[str, Outline]]:
        """The symbols that these files had, where that can be known, in no order."""
        from tempfile import TemporaryDirectory

        from aidex_cli.code.workers import extract_all

        with TemporaryDirectory(prefix="aidex-") as folder:
            files = []
            for number, path in enumerate(paths):
                version, language = past[path], self._language(path)
                if version is None:
                    yield path, []
                elif version.outline:
                    yield path, list(map(tuple, json.loads(zlib.decompress(version.outline))))
                elif version.data is not None and language:
                    files.append((str(number), language))
                    with open(os.path.join(folder, str(number)), "wb") as file:
                        file.write(version.data)
            for name, extracted in extract_all(
                folder, files, config.get("index.timeout", self.index.project)
            ):
                if extracted.encoding:
                    yield paths[int(name)], [(row[1], row[2], row[6]) for row in extracted.symbols]

    def _at(self, repository: Repository, commit: str | None, sources: bool) -> Past:
        paths = {*repository.committed_since(commit), *repository.uncommitted()}
        paths = {
            path
            for path in paths
            if (sources or not self._language(path))
            and (path in self.present or not os.path.lexists(os.path.join(self.index.root, path)))
        }
        blobs = repository.blobs(commit) if commit and paths else {}
        found: Past = {path: Version() if path in blobs else None for path in paths}
        read = [path for path in paths if path in blobs and self._language(path)]
        for path, data in zip(read, repository.read([blobs[path] for path in read]), strict=True):
            if (text := text_of(data)) is not None:
                found[path] = Version(line_checksums(text.encode("utf-8", "replace")), data=data)
        return {path: then for path, then in found.items() if then or path in self.present}

    def _differing(self, past: Past) -> Past:
        def differs(path: str, then: Version | None) -> bool:
            if path not in self.present:  # If it is on the disk, it has only come to be ignored.
                return then is not None and not os.path.lexists(os.path.join(self.index.root, path))
            return then is None or then.checksums is None or then.checksums != self.checksums(path)

        return {path: then for path, then in past.items() if differs(path, then)}

    def _others_written_after(self, moment: float) -> list[str]:
        """Among the files that are not source."""
        root, found = os.path.join(self.index.root, ""), []
        for (path,) in self.index.rows("SELECT path FROM files WHERE language IS NULL"):
            try:
                if os.lstat(root + path).st_mtime > moment:
                    found.append(path)
            except OSError:
                continue
        return found

    def _written_after(self, path: str, moment: float) -> bool:
        return journal.changed_at(self.index.root, path) > moment
