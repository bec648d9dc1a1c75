"""Finding the lines that use a name."""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from aidex_cli.code.globs import path_filter
from aidex_cli.code.index import Index
from aidex_cli.code.kinds import ROLES, Role
from aidex_cli.code.places import places
from aidex_cli.code.source import read_lines
from aidex_cli.code.store import IN_FILE, ITS_FILE
from aidex_cli.code.symbols import dotted, last_name
from aidex_cli.code.terms import Term
from aidex_cli.core.errors import did_you_mean
from aidex_cli.core.records import Record

_LONGEST_TEXT = 200


class Hit(NamedTuple):
    path: str
    line: int
    role: Role
    name: str
    encoding: str
    symbol: str | None = None
    kind: str | None = None


class Query:
    """The hits for one term in one index: definitions first, then the rest by path and line."""

    def __init__(
        self,
        index: Index,
        term: Term,
        roles: Collection[Role] = (),
        kinds: Collection[str] = (),
        files: Sequence[str] = (),
        lines: Callable[[str, int], bool] | None = None,
    ) -> None:
        self._index = index
        self.term = term
        self._kinds = kinds
        self._lines = lines
        self._roles = set(roles or (("def",) if kinds else ROLES[:-1]))
        self._wanted: Callable[[str], bool] = path_filter(index.project, files) or bool

    def __iter__(self) -> Iterator[Record]:
        return self.records(self.hits())

    def hits(self) -> Iterator[Hit]:
        wanted = self._lines
        return (hit for hit in self._hits() if wanted(hit.path, hit.line)) if wanted else self._hits()

    def _hits(self) -> Iterator[Hit]:
        yield from self._definitions
        defined = {(hit.path, hit.line) for hit in self._definitions}
        for path, encoding, found in self._uses():
            for line in sorted(found):
                if (path, line) not in defined:
                    yield Hit(path, line, *found[line], encoding)

    def records(self, hits: Iterator[Hit]) -> Iterator[Record]:
        return hit_records(self._index.root, self.term, hits)

    def total(self) -> int:
        return sum(1 for _ in self.hits())

    def near_names(self) -> str:
        """A sentence on what the term may have meant, or nothing."""
        term = self.term
        if next(Query(self._index, term).hits(), None):
            return f"{term.text} occurs, but not with those filters."
        rows = self._index.rows(
            "SELECT DISTINCT name FROM symbols WHERE length(name) BETWEEN ?1 - 3 AND ?1 + 3 "
            "AND (substr(name, 1, 2) = substr(?2, 1, 2) COLLATE nocase "
            "OR substr(name, -3) = substr(?2, -3) COLLATE nocase)",
            (len(name := last_name(term.text)), name),
        )
        same = [found for (found,) in rows if found.lower() == name.lower()]
        hint = (
            f" Did you mean {', '.join(same[:3])}?"
            if same
            else did_you_mean(name, (found for (found,) in rows))
        )
        return hint and f"No identifier is named {term.text}.{hint}"

    @cached_property
    def _files(self) -> list[tuple[str, str, bytes]]:
        condition, values = self.term.files_condition()
        rows = self._index.rows(
            f"SELECT path, encoding, packed FROM places JOIN files USING (id) WHERE {condition}", values
        )
        return sorted(row for row in rows if self._wanted(row[0]))

    @cached_property
    def _definitions(self) -> list[Hit]:
        if "def" not in self._roles:
            return []
        term, columns = self.term, "path, line, 'def', name, encoding, symbol, kind"
        if term.literal:
            # `Class.method` names a definition by the end of its dotted name.
            ending = "." + dotted(term.text)
            rows = self._index.rows(
                f"SELECT {columns} FROM symbols JOIN files ON {ITS_FILE} WHERE name IN (?, ?)",
                (term.text, last_name(term.text)),
            )
            rows = [row for row in rows if row[3] == term.text or ("." + row[5]).endswith(ending)]
        else:
            rows = self._index.rows(
                f"SELECT {columns} FROM files JOIN symbols ON {IN_FILE} "
                "WHERE path IN (SELECT value FROM json_each(?))",
                (json.dumps([path for path, _, packed in self._files if term.names_in(packed)]),),
            )
            rows = [row for row in rows if term.matches(row[3])]
        hits = (Hit(*row) for row in sorted(rows) if self._wanted(row[0]))
        return [hit for hit in hits if not self._kinds or hit.kind in self._kinds]

    def _uses(self) -> Iterator[tuple[str, str, dict[int, tuple[Role, str]]]]:
        """Each file's lines, with the strongest wanted role on each and the name that has it."""
        roles = self._roles - {"def"}
        if not roles:
            return
        files = (
            {path: (encoding, packed) for path, encoding, packed in self._files}
            if roles != {"comment"}
            else {}
        )
        comments = self._comments if "comment" in roles else {}
        for path in sorted(files.keys() | comments.keys()):
            encoding, found = comments.get(path) or (files[path][0], {})
            found = dict(found)
            packed = files[path][1] if path in files else b""
            for name in self.term.names_in(packed):
                for line, role in places(packed, name):
                    if role in roles and (
                        line not in found or ROLES.index(role) < ROLES.index(found[line][0])
                    ):
                        found[line] = role, name
            yield path, encoding, found

    @cached_property
    def _comments(self) -> dict[str, tuple[str, dict[int, tuple[Role, str]]]]:
        term = self.term
        # JSON leaves letters and digits as they are, so most files are ruled out without being decoded.
        plain = term.mode != "regex" and term.text.isascii() and term.text.replace("_", "a").isalnum()
        rows = self._index.rows(
            "SELECT path, encoding, json FROM comments JOIN files USING (id) WHERE instr(lower(json), ?)",
            (term.text.lower() if plain else "",),
        )
        return {
            path: (
                encoding,
                {
                    first + offset: ("comment", words[0])
                    for first, comment in json.loads(listed)
                    for offset, line in enumerate(comment.split("\n"))
                    if (words := term.words_in(line))
                },
            )
            for path, encoding, listed in rows
            if self._wanted(path)
        }


def hit_records(root: str, term: Term, hits: Iterator[Hit]) -> Iterator[Record]:
    for (path, encoding), group in groupby(hits, key=lambda hit: (hit.path, hit.encoding)):
        in_file = list(group)
        lines = read_lines(root, path, encoding, max(hit.line for hit in in_file))
        for hit in in_file:
            text = excerpt(lines[hit.line - 1], hit.name) if hit.line <= len(lines) else None
            record = {"path": path, "line": hit.line, "role": hit.role, "text": text}
            if hit.symbol:
                record.update(symbol=hit.symbol, kind=hit.kind)
            elif not term.literal:
                record["name"] = hit.name
            yield record


def excerpt(line: str, name: str) -> str:
    """A line without its indentation, cut to the part around `name` if it is long."""
    line = line.strip()
    if len(line) <= _LONGEST_TEXT:
        return line
    start = max(0, min(line.find(name) - _LONGEST_TEXT // 2, len(line) - _LONGEST_TEXT))
    end = start + _LONGEST_TEXT
    return "…" * (start > 0) + line[start:end] + "…" * (end < len(line))
