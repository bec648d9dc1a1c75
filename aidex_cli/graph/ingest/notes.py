"""`graph ingest notes`: a folder of Markdown becomes passages, and its links and tags become relations."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

import rignore

from aidex_cli.core.errors import BadInput
from aidex_cli.core.memory import existing_memory, memory
from aidex_cli.core.project import Project
from aidex_cli.core.records import Record
from aidex_cli.core.report import progress, warn
from aidex_cli.core.sqlite import transaction
from aidex_cli.core.text import text_of
from aidex_cli.graph import sources, store
from aidex_cli.graph.ingest import cutting, markdown, moves, quotes, runs
from aidex_cli.graph.ingest.links import Names, name_of
from aidex_cli.graph.ingest.quotes import DOCUMENT, Quote
from aidex_cli.graph.model import Entity
from aidex_cli.graph.names import folded
from aidex_cli.graph.redaction import Redactor
from aidex_cli.transcripts.summaries import version_of

PREFIX = "note:"
MAX_BYTES, MAX_LINES = 8 << 20, 100_000
_BATCH = 250
_PACKAGES = ("node_modules", "site-packages")


class _Stamp(NamedTuple):
    """Enough of a note to resolve its links again without reading it, when other notes come and go."""

    version: str
    aliases: list[str]
    tags: list[str]
    links: list[str]
    digest: str
    # The entity's name, its aliases and the names that it links to, as they were last written.
    written: list[object] | None = None


def ingest(project: Project, folder: str, namespace: str, dry_run: bool) -> Iterator[Record]:
    if Project(folder).too_wide:
        raise BadInput(f"aidex will not read all of {folder}. Name the folder that holds the notes.")
    yield _Vault(folder, namespace).survey()
    if not dry_run:
        with runs.alone("notes"):
            vault = _Vault(folder, namespace)
            moved = vault.follow_moves()
            counts = {**(_Vault(folder, namespace) if moved else vault).ingest(), "moved": moved or None}
        yield {"type": "ingested", **counts, "embedded": runs.embed(project, [DOCUMENT], [namespace])}


class _Vault:
    """Notes are known by their paths below the folder."""

    def __init__(self, folder: str, namespace: str) -> None:
        self._folder, self._namespace = folder, namespace
        self._prefix = PREFIX + os.path.join(folder, "").replace(os.sep, "/")
        self._redact = Redactor("credentials")
        self._versions = dict(self._walk())
        self._stamps = _stamps(namespace, self._prefix)
        excluded = sources.excluded(existing_memory(), namespace)
        self._excluded = {path for path in self._versions if self._prefix + path in excluded}
        self._changed = [
            path
            for path, version in self._versions.items()
            if path not in self._excluded
            and (path not in self._stamps or self._stamps[path].version != version)
        ]
        self._gone = [path for path in self._stamps if path not in self._versions and self._can_tell(path)]

    def survey(self) -> Record:
        return {
            "type": "found",
            "notes": len(self._versions),
            "changed": len(self._changed),
            "removed": len(self._gone),
            "excluded": len(self._excluded) or None,
            "namespace": self._namespace,
        }

    def follow_moves(self) -> int:
        """Rename the sources of notes that have moved here, or within here. Returns how many."""
        db, arrived = memory(), [path for path in self._changed if path not in self._stamps]
        known = _stamps(self._namespace, PREFIX) if arrived else {}
        folder = self._prefix.removeprefix(PREFIX)
        digests = {folder + path: self._digest(path) for path in arrived} if known else {}
        found = moves.matched(folder, digests, {path: stamp.digest for path, stamp in known.items()})
        with transaction(db):
            for old, new in found.items():
                # It is read again, since its passages bear its name.
                stamp = json.dumps(known[old]._replace(version=""))
                sources.register(db, self._namespace, PREFIX + old, stamp=stamp)
                moves.rename(db, self._namespace, PREFIX + old, PREFIX + new)
        return len(found)

    def ingest(self) -> Record:
        db = memory()
        counts = Counter(notes=0, removed=len(self._gone), passages=0, relations=0)
        with transaction(db):
            for path in self._gone:
                store.remove(db, self._namespace, self._prefix + path)
                del self._stamps[path]
        # An excluded note must still be recognised when it moves.
        for path in self._excluded & self._stamps.keys():
            if (digest := self._digest(path)) != self._stamps[path].digest:
                self._stamps[path] = self._stamps[path]._replace(digest=digest)
                sources.register(
                    db, self._namespace, self._prefix + path, stamp=json.dumps(self._stamps[path])
                )
        for start in range(0, len(self._changed), _BATCH):
            progress("Ingesting notes", start, len(self._changed))
            batch = self._changed[start : start + _BATCH]
            read = {path: said for path in batch if (said := self._read(path)) is not None}
            with transaction(db):
                for path, said in read.items():
                    stamp = json.dumps(self._stamps[path])
                    source = sources.register(db, self._namespace, self._prefix + path, name_of(path), stamp)
                    quotes.put(db, DOCUMENT, self._namespace, source, said)
            counts.update(
                notes=len(read), passages=sum(map(len, read.values())), unreadable=len(batch) - len(read)
            )
        counts["relations"] = self._link()
        return {**counts, "unreadable": counts["unreadable"] or None}

    def _walk(self) -> Iterator[tuple[str, str]]:
        """Hidden and ignored files are passed over, and links are not followed."""
        walker = rignore.walk(
            Path(self._folder),
            read_parents_ignores=False,
            require_git=False,
            should_exclude_entry=lambda path: path.name in _PACKAGES,
        )
        while True:
            try:
                path = next(walker)
            except StopIteration:
                return
            except OSError as error:
                warn(f"Skipped {error}.")
                continue
            if path and path.suffix.lower() in markdown.SUFFIXES and not path.is_symlink() and path.is_file():
                relative = path.relative_to(self._folder).as_posix()
                if relative.encode(errors="replace").decode() != relative:
                    warn(f"Skipped {path}: its name is not UTF-8.")
                    continue
                with suppress(FileNotFoundError):
                    yield relative, version_of(path.stat())

    def _can_tell(self, path: str) -> bool:
        """A note in a folder that cannot be read just now has not been deleted."""
        folders = path.split("/")[:-1]
        above = (os.path.join(self._folder, *folders[:depth]) for depth in range(len(folders) + 1))
        return all(os.access(each, os.R_OK | os.X_OK) or not os.path.exists(each) for each in above)

    def _digest(self, path: str) -> str:
        try:
            with open(os.path.join(self._folder, path), "rb") as file:
                return _digest(file.read(MAX_BYTES + 1))
        except OSError:
            return ""

    def _read(self, path: str) -> list[Quote] | None:
        full = os.path.join(self._folder, path)
        try:
            with open(full, "rb") as file:
                data, modified = file.read(MAX_BYTES + 1), os.fstat(file.fileno()).st_mtime
        except OSError as error:
            warn(f"Skipped {full}: {error.strerror}.")
            return None
        text = None if len(data) > MAX_BYTES else text_of(data) if data else ""
        if len(data) > MAX_BYTES or (text and text.count("\n") > MAX_LINES):
            warn(f"Skipped {full}: it is over {MAX_BYTES >> 20} MiB or {MAX_LINES:,} lines. Split it.")
            return None
        if text is None:
            warn(f"Skipped {full}: it is not text.")
            return None
        note = markdown.parse(self._redact(cutting.unmarked(markdown.without_pictures(text))))
        if note.fault:
            warn(f"{full}: {note.fault}, so some of its properties were not read.")
        self._stamps[path] = _Stamp(self._versions[path], note.aliases, note.tags, note.links, _digest(data))
        time = _dated(note.date) or _dated(name_of(path)) or int(modified)
        return cutting.packed(_parts(name_of(path), note.blocks, time))

    def _link(self) -> int:
        """Write each note whose own name, or whose links' meaning, has changed. Returns the relations."""
        db, names = memory(), Names({path: stamp.aliases for path, stamp in self._stamps.items()})
        due = []
        for path, stamp in self._stamps.items():
            targets = list(dict.fromkeys(names.target(path, link) for link in stamp.links))
            written: list[object] = [names.of[path], names.aliases(path), targets]
            if written != stamp.written and path not in self._excluded:
                due.append((path, targets, stamp._replace(written=written)))
        count = 0
        for start in range(0, len(due), _BATCH):
            progress("Linking notes", start, len(due))
            named, said = {}, {}
            with transaction(db):
                for path, targets, stamp in due[start : start + _BATCH]:
                    source = sources.register(
                        db, self._namespace, self._prefix + path, stamp=json.dumps(stamp)
                    )
                    name, tags = names.of[path], [f"#{tag}" for tag in stamp.tags]
                    named[source] = [
                        Entity(name, "note", names.aliases(path)),
                        *(Entity(target) for target in targets if target != name),
                        *(Entity(tag, "tag") for tag in tags),
                    ]
                    said[source] = [(name, "links to", target) for target in targets if target != name]
                    said[source] += [(name, "tagged", tag) for tag in tags]
                ids = store.replace_entities(db, self._namespace, named)
                edges = {each: [(ids[a], label, ids[b]) for a, label, b in said[each]] for each in said}
                store.replace_relations(db, self._namespace, edges)
            count += sum(map(len, said.values()))
        return count


def _stamps(namespace: str, prefix: str) -> dict[str, _Stamp]:
    stamps = sources.stamps(existing_memory(), namespace, prefix)
    return {path: _Stamp(*json.loads(stamp)) for path, stamp in stamps.items()}


def _digest(data: bytes) -> str:
    """Empty for an empty note, which nothing tells from another."""
    return blake2b(data, digest_size=12).hexdigest() if data else ""


def _parts(name: str, blocks: list[markdown.Block], time: int) -> Iterator[Quote]:
    for heading, line, text in blocks:
        title = name if folded(heading) in ("", folded(name)) else f"{name} > {heading[:100]}"
        counted = 0
        for piece in cutting.pieces(text):
            start = text.index(piece, counted)
            line, counted = line + text.count("\n", counted, start), start
            yield Quote(piece, time, title, line)


def _dated(text: str) -> int | None:
    """The date in a daily note's name, or in a `date` property."""
    if found := re.search(r"\b((?:19[7-9]|2\d\d)\d)-(\d\d)-(\d\d)", text):
        with suppress(ValueError, OSError):  # Windows has no local time for the first day of 1970.
            return int(datetime(int(found[1]), int(found[2]), int(found[3]), 12).timestamp())
    return None
