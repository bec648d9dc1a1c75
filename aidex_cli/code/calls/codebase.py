"""The index as objects that load what is asked of them, once. They serve one lookup."""

import json
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache, cached_property

from aidex_cli.code import places
from aidex_cli.code.calls.dialects import dialect_for
from aidex_cli.code.index import Index
from aidex_cli.code.kinds import CALLABLES, VALUES, Role
from aidex_cli.code.source import read_lines
from aidex_cli.code.store import SYMBOL_BITS
from aidex_cli.code.terms import Term

_COLUMNS = "id, name, symbol, kind, line, start_line, end_line, signature, visibility, static, bases"
_BY_ID = f"SELECT {_COLUMNS} FROM symbols WHERE id = ?"
_FILES = "SELECT files.id, path, language, encoding FROM files"

# The definitions near a line are picked out once for this many lines.
_PAGE_LINES = 256

_dialect = cache(dialect_for)


class Definition:
    """There is one object for each row, so they compare by identity."""

    def __init__(
        self, file: "File", row: tuple[int, str, str, str, int, int, int, str, str, int, str]
    ) -> None:
        self.file = file
        self.id, self.name, self.symbol, self.kind, self.line, self.start_line, self.end_line = row[:7]
        self.signature, self.visibility, self.static, self.bases = row[7:]

    @property
    def parent(self) -> str:
        return self.symbol[: -len(self.name) - 1]


class File:
    def __init__(self, codebase: "Codebase", id: int, path: str, language: str, encoding: str) -> None:
        self._codebase = codebase
        self._rows = codebase.index.rows
        self._ids = id << SYMBOL_BITS, (id + 1 << SYMBOL_BITS) - 1
        self._encoding = encoding
        self._named: dict[str, list[Definition]] = {}
        self._places: dict[str, list[tuple[int, Role]]] = {}
        self._around: dict[int, list[Definition]] = {}
        self._pages: dict[int, list[tuple[int, int, int]]] = {}
        self.id = id
        self.path = path
        self.folder = path.rpartition("/")[0]
        self.dialect = _dialect(language)

    @cached_property
    def lines(self) -> list[str]:
        return read_lines(self._codebase.index.root, self.path, self._encoding)

    def text(self, line: int) -> str:
        return self.lines[line - 1] if 0 < line <= len(self.lines) else ""

    @cached_property
    def packed(self) -> bytes:
        return b"".join(row[0] for row in self._rows("SELECT packed FROM places WHERE id = ?", (self.id,)))

    def places(self, name: str) -> list[tuple[int, Role]]:
        if name not in self._places:
            self._places[name] = sorted(places.places(self.packed, name))
        return self._places[name]

    def is_call(self, line: int, name: str) -> bool:
        found = self.places(name)
        at = bisect_left(found, (line, "call"))
        return found[at : at + 1] == [(line, "call")]

    @cached_property
    def calls(self) -> list[tuple[int, str]]:
        """Each line that calls, with the name called, in order."""
        return sorted({(line, name) for name, line, role in places.everything(self.packed) if role == "call"})

    @cached_property
    def imports(self) -> list[tuple[int, str, str | None, str | None]]:
        listed = self._rows("SELECT json FROM imports WHERE id = ?", (self.id,))
        return json.loads(listed[0][0]) if listed else []

    @cached_property
    def namespaces(self) -> set[str]:
        found = self.select("kind = 'namespace'")
        return {each.name.replace("::", ".").replace("\\", ".") for each in found}

    def select(self, condition: str, *values: object) -> list[Definition]:
        sql = f"SELECT {_COLUMNS} FROM symbols WHERE id BETWEEN ? AND ? AND {condition}"
        return [self._codebase.definition(row) for row in self._rows(sql, (*self._ids, *values))]

    def defined(self, symbol: str, name: str) -> list[Definition]:
        """The definitions with this dotted name, whose last part is `name`."""
        if name not in self._named:
            self._named[name] = self.select("name = ?", name)
        return [each for each in self._named[name] if each.symbol == symbol and each.kind != "namespace"]

    def has_function(self, start: str) -> bool:
        """Whether the name of a function or method here starts so."""
        return any(each.kind in CALLABLES for each in self.select("name GLOB ?", start + "*"))

    def around(self, line: int) -> list[Definition]:
        """The definitions that hold a line, innermost first. A field that a method sets holds nothing."""
        if line in self._around:
            return self._around[line]
        top = line - line % _PAGE_LINES
        if top not in self._pages:
            self._pages[top] = [
                each for each in self._extents if each[1] >= top and each[0] < top + _PAGE_LINES
            ]
        ids = [id for start, end, id in self._pages[top] if start <= line <= end]
        found = self._around[line] = []
        for each in map(self._codebase.by_id, ids):
            if each.kind not in VALUES or not found or found[0].kind not in CALLABLES:
                found.insert(0, each)
        return found

    @cached_property
    def _extents(self) -> list[tuple[int, int, int]]:
        return self._rows(
            "SELECT start_line, end_line, id FROM symbols WHERE id BETWEEN ? AND ? AND kind != 'namespace'",
            self._ids,
        )


class Codebase:
    def __init__(self, index: Index) -> None:
        self.index = index
        self._files: dict[int, File] = {}
        self._by_path: dict[str, File | None] = {}
        self._definitions: dict[int, Definition] = {}
        self._named: dict[str, list[Definition]] = {}

    def files(self, condition: str, *values: object) -> list[File]:
        rows = self.index.rows(f"{_FILES} WHERE encoding NOT NULL AND {condition} ORDER BY path", values)
        return [self._files.get(row[0]) or self._files.setdefault(row[0], File(self, *row)) for row in rows]

    def file(self, path: str) -> File | None:
        if path not in self._by_path:
            self._by_path[path] = next(iter(self.files("path = ?", path)), None)
        return self._by_path[path]

    def using(self, name: str) -> list[File]:
        """At least every file in which `name` occurs."""
        condition, values = Term(name, "exact", ignore_case=False).files_condition()
        return self.files(f"id IN (SELECT id FROM places WHERE {condition})", *values)

    def spread(self, name: str) -> int:
        """How many files `using` would give."""
        condition, values = Term(name, "exact", ignore_case=False).files_condition()
        return int(self.index.rows(f"SELECT count(*) FROM places WHERE {condition}", values)[0][0])

    def importing(self, text: str) -> list[File]:
        """The files with `text` in the JSON of their imports."""
        return self.files("id IN (SELECT id FROM imports WHERE instr(json, ?))", text)

    def named(self, name: str) -> list[Definition]:
        if name not in self._named:
            rows = self.index.rows(f"SELECT {_COLUMNS} FROM symbols WHERE name = ?", (name,))
            if unseen := {row[0] >> SYMBOL_BITS for row in rows} - self._files.keys():
                self.files("id IN (SELECT value FROM json_each(?))", json.dumps(list(unseen)))
            found = (self.definition(row) for row in rows if row[0] >> SYMBOL_BITS in self._files)
            self._named[name] = sorted(found, key=lambda each: (each.file.path, each.line))
        return self._named[name]

    def definition(self, row: tuple[int, str, str, str, int, int, int, str, str, int, str]) -> Definition:
        if row[0] not in self._definitions:
            self._definitions[row[0]] = Definition(self._files[row[0] >> SYMBOL_BITS], row)
        return self._definitions[row[0]]

    def by_id(self, id: int) -> Definition:
        return self._definitions.get(id) or self.definition(self.index.rows(_BY_ID, (id,))[0])

    @cached_property
    def paths(self) -> list[str]:
        return [path for (path,) in self.index.rows("SELECT path FROM files ORDER BY path")]

    def ending_in(self, tail: str) -> Iterator[str]:
        """The paths whose last parts are `tail`."""
        return (
            path for path in self._by_name.get(tail.rpartition("/")[2], ()) if f"/{path}".endswith(f"/{tail}")
        )

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self.paths:
            found.setdefault(path[path.rfind("/") + 1 :], []).append(path)
        return found
