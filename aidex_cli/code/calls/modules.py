"""From a module's name, as an import spells it, to the project's files."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from aidex_cli.code.calls.codebase import Codebase, File
from aidex_cli.code.calls.dialects import Dialect
from aidex_cli.code.source import Unread, read_bytes


class Module(NamedTuple):
    """A file, a folder or a namespace. `path` has no ending, and a namespace's is its dotted name."""

    path: str
    file: File | None = None


class Modules:
    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self._found: dict[tuple[str, str], Module | None] = {}
        self._packages: dict[str, dict[str, list[str]]] = {}

    def named(self, importer: File, name: str) -> Module | None:
        key = importer.path if importer.dialect.anchors else importer.folder + importer.dialect.family, name
        if key not in self._found:
            found = (self.at(importer.dialect, path) for path in self._paths(importer, name))
            self._found[key] = next(filter(None, found), None)
        return self._found[key]

    def at(self, dialect: Dialect, path: str) -> Module | None:
        path = posixpath.normpath(path).removeprefix("/")
        path = "" if path == "." else path
        if dialect.unit != "folder":
            for ending in dialect.endings:
                if file := self._codebase.file((path + ending).removeprefix("/")):
                    return Module(path, file)
        return Module(path) if dialect.plain_paths and self._is_folder(path) else None

    def own(self, file: File) -> str:
        """The path of the module that a file is."""
        endings = (ending for ending in file.dialect.endings if f"/{file.path}".endswith(ending))
        return f"/{file.path}".removesuffix(max(endings, key=len, default=""))[1:]

    def _paths(self, importer: File, name: str) -> Iterator[str]:
        dialect = importer.dialect
        for pattern, replacement in dialect.to_path:
            name = re.sub(pattern, replacement, name)
        above = list(_upwards(importer.folder))
        if name.startswith("."):
            yield f"./{importer.folder}/{name}"
        elif name.startswith("%"):
            yield f"./{self.own(importer)}{name[1:]}"
        elif name.startswith("^"):
            for folder in above:
                if any(self._codebase.file(posixpath.join(folder, root)) for root in dialect.roots):
                    yield f"./{folder}{name[1:]}"
                    return
        elif name:
            if dialect.anchors:
                yield f"./{self.own(importer)}/{name}"
            for package, folders in self._named_packages(dialect).items():
                if f"{name}/".replace("-", "_").startswith(f"{package}/"):
                    yield from (f"./{folder}{name[len(package) :]}" for folder in folders)
            if dialect.unit != "folder" and (not dialect.manifest or "/" in name):
                yield from self._searched(dialect, above, name.removeprefix("/"))

    def _searched(self, dialect: Dialect, above: list[str], name: str) -> Iterator[str]:
        """Where `name` would be if a search path held a folder above the importer, or else any other."""
        yield from (f"./{folder}/{name}" for folder in above if self._can_be_searched(dialect, folder))
        others = {
            path.removesuffix(ending)
            for ending in dialect.endings
            for path in self._codebase.ending_in(name + ending)
            if self._can_be_searched(dialect, path.removesuffix(name + ending).rstrip("/"))
        }
        if len(others) == 1:
            yield others.pop()

    def _can_be_searched(self, dialect: Dialect, folder: str) -> bool:
        """A package is not on the search path: `import json` does not mean `serializers/json.py`."""
        return not (dialect.plain_paths and folder and self._codebase.file(folder + dialect.endings[1]))

    def _is_folder(self, path: str) -> bool:
        sql = "SELECT 1 FROM files WHERE path > ?1 || '/' AND path < ?1 || '0' AND encoding NOT NULL LIMIT 1"
        return not path or bool(self._codebase.index.rows(sql, (path,)))

    def _named_packages(self, dialect: Dialect) -> dict[str, list[str]]:
        """The folders of each package that the project declares, longest name first."""
        if dialect.manifest is None:
            return {}
        filename, pattern, subfolders = dialect.manifest
        if filename not in self._packages:
            found = {}
            for path in self._codebase.ending_in(filename):
                try:
                    named = re.search(pattern.encode(), read_bytes(f"{self._codebase.index.root}/{path}"))
                except Unread:
                    continue
                if named:
                    folders = [posixpath.join(posixpath.dirname(path), each) for each in subfolders]
                    found[named[1].decode("utf-8", "replace").replace("-", "_")] = folders
            self._packages[filename] = dict(sorted(found.items(), reverse=True))
        return self._packages[filename]


def _upwards(folder: str) -> Iterator[str]:
    while folder:
        yield folder
        folder = folder.rpartition("/")[0]
    yield ""
