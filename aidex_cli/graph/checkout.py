"""Finding pinned code in one checkout, wherever it has moved."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import apsw

from aidex_cli.code import store, symbols
from aidex_cli.code.index import Index, open_index
from aidex_cli.code.source import Unread, digest, read_bytes
from aidex_cli.core.errors import BadInput, NotFound
from aidex_cli.core.project import Project
from aidex_cli.core.records import Record
from aidex_cli.graph.pins import CHANGED, CURRENT, GONE, Version

# Code that has left its place is looked for in this many others at most.
_CANDIDATES = 200
# Each check of a folder visits all its files.
MAX_FOLDER_FILES = 500


class Place(NamedTuple):
    path: str
    symbol: str
    state: str
    # The root, if it is another project's.
    project: str | None = None

    def fields(self) -> Record:
        state = None if self.state == CURRENT else self.state
        return {"path": self.path or ".", "symbol": self.symbol, "code": state, "project": self.project}


class Checkout:
    def __init__(self, project: Project, index: Index | None = None, *, foreign: bool = False) -> None:
        self._project = project
        self._foreign = project.root if foreign else None
        self._digests: dict[str, bytes | None] = {}
        self._fingerprints: dict[str, dict[str, str]] = {}
        if index:
            self._index = index

    @cached_property
    def _index(self) -> Index:
        return open_index(self._project)

    def version_named(self, argument: str) -> Version:
        """The code that `--about` names, as it is now."""
        root = self._project.root
        is_folder = any(os.path.isdir(os.path.join(root, each)) for each in self._project.readings(argument))
        if is_folder and not symbols.named(self._index, argument):
            target = symbols.Target(self._project.resolve(argument))
        else:
            target = symbols.parse_target(self._index, argument)
        found = symbols.definitions_of(self._index, target) if target.symbol or target.line else []
        if target.end_line and found:  # The innermost definition that holds all of the range, if any does.
            first, last = target.line or 1, target.end_line
            found = [each for each in found if each.start_line <= first and each.end_line >= last][-1:]
        exact = [each for each in found if each.symbol == target.symbol]
        places = list(dict.fromkeys((each.path, each.symbol) for each in exact or found))
        if len(places) > 1:
            some = ", ".join(":".join(place) for place in places[:5])
            raise BadInput(f"{argument} names {len(places)} definitions. Choose one, such as {some}.")
        if not places and target.symbol:
            raise NotFound(f"{argument} is not defined in this project. `aidex query` finds names.")
        path, symbol = places[0] if places else (target.path or "", "")
        if len(self._files_in(path)) > MAX_FOLDER_FILES:
            raise BadInput(f"{argument} holds over {MAX_FOLDER_FILES} files. Pin the fact to less code.")
        version = self.version(path, symbol)
        if not version.fingerprint:
            raise NotFound(
                f"{argument} is missing, ignored or unreadable. Name code that `aidex files` lists."
            )
        return version

    def version(self, path: str, symbol: str) -> Version:
        fingerprint = self._fingerprint(path, symbol)
        if not fingerprint:
            return Version(path, symbol, "", None, "")
        if symbol:  # A name that no other file defines is the same code wherever it turns up.
            landmark = symbol if self._defining(symbol) == [path] else ""
        elif inside := self._files_in(path):
            landmark = inside[0].removeprefix(path)
        else:
            landmark = next((each.symbol for each in symbols.in_file(self._index, path)), "")
        return Version(path, symbol, fingerprint, self._digest(path), landmark)

    def find(self, versions: Sequence[Version]) -> Place:
        return Place(*self._find(versions), self._foreign)

    def _find(self, versions: Sequence[Version]) -> tuple[str, str, str]:
        for version in versions:
            if version.digest and version.digest == self._digest(version.path):
                return version.path, version.symbol, CURRENT
        known = {version.fingerprint for version in versions}
        places = dict.fromkeys(version[:2] for version in versions)
        present = {place: found for place in places if (found := self._fingerprint(*place))}
        if not present:
            for version in {version[:2]: version for version in versions if version.fingerprint}.values():
                for place, certain in self._moves(version):
                    found = self._fingerprint(*place)
                    if found in known - {""}:
                        return *place, CURRENT
                    if found and certain:
                        present[place] = found
        for place, found in present.items():
            if found in known:
                return *place, CURRENT
        if present:
            return *next(iter(present)), CHANGED
        return *versions[0][:2], CURRENT if "" in known else GONE

    def _moves(self, version: Version) -> Iterator[tuple[tuple[str, str], bool]]:
        """Where the code may be now, and whether that is the same code even if it reads differently."""
        if version.symbol:
            moved = self._defining(version.landmark) if version.landmark else []
            for each in symbols.named(self._index, symbols.last_name(version.symbol))[:_CANDIDATES]:
                yield (each.path, each.symbol), moved == [each.path] and each.symbol == version.symbol
        elif version.digest is None:
            for path in self._ending_in(version.landmark):
                yield (path.removesuffix(version.landmark), ""), False
        else:
            name = version.path.rpartition("/")[2]
            rows = self._index.rows("SELECT path FROM files WHERE digest = ?", (version.digest,))
            defining = self._defining(version.landmark) if version.landmark else []
            alike = [] if version.landmark else self._ending_in(os.path.splitext(name)[1])
            for path in dict.fromkeys((*(row[0] for row in rows), *defining, *self._ending_in(name), *alike)):
                yield (path, ""), defining == [path] and path.rpartition("/")[2] == name

    def _defining(self, symbol: str) -> list[str]:
        found = (each.path for each in symbols.named(self._index, symbol) if each.symbol == symbol)
        return list(dict.fromkeys(found))[:_CANDIDATES]

    def _ending_in(self, ending: str) -> list[str]:
        """Newest first: a file that has moved is new to the index."""
        rows = self._index.rows(
            "SELECT path FROM files WHERE substr(path, length(path) + 1 - length(?1)) = ?1 "
            f"ORDER BY id DESC LIMIT {_CANDIDATES}",
            (ending,),
        )
        return [path for (path,) in rows]

    def _files_in(self, folder: str) -> list[str]:
        rows = self._index.rows(
            "SELECT path FROM files WHERE path > ?1 AND path < ?1 || char(1114111) ORDER BY path",
            (f"{folder}/".lstrip("/"),),
        )
        return [path for (path,) in rows]

    def _digest(self, path: str) -> bytes | None:
        if path not in self._digests:
            data = self._bytes(path)
            self._digests[path] = None if data is None else digest(data)
        return self._digests[path]

    def _bytes(self, path: str) -> bytes | None:
        try:
            return read_bytes(os.path.join(self._project.root, path))
        except Unread:
            return None

    def _fingerprint(self, path: str, symbol: str) -> str:
        """Empty if there is no such code."""
        if not symbol and (inside := self._files_in(path)):
            parts = sorted(self._of_file(file).get("", "") for file in inside)
            return digest(" ".join(parts).encode()).hex()
        return self._of_file(path).get(symbol, "")

    def _of_file(self, path: str) -> dict[str, str]:
        if path not in self._fingerprints:
            self._fingerprints[path] = self._measured(path)
        return self._fingerprints[path]

    def _measured(self, path: str) -> dict[str, str]:
        """Kept in the code index, so that a file is parsed once for each of its versions."""
        rows = self._index.rows(
            "SELECT iif(skipped IS NULL, language, NULL) FROM files WHERE path = ?", (path,)
        )
        data = self._bytes(path) if rows else None
        if data is None:
            return {}
        key, version = f"fingerprints:{path}", digest(data).hex()
        kept: tuple[str, dict[str, str]] = json.loads(store.meta(self._index.db, key) or '["", {}]')
        if kept[0] == version:
            return kept[1]
        from aidex_cli.graph.fingerprints import fingerprints

        found = fingerprints(data, rows[0][0], path)
        with suppress(apsw.ReadOnlyError):
            store.set_meta(self._index.db, **{key: json.dumps([version, found])})
        return found
