"""Finding the lines that use a name."""

import json
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from aidex_cli.code.globs import path_filter
from aidex_cli.code.index import Index
from aidex_cli.code.kinds import ROLES, Role
from aidex_cli.code.places import places
from aidex_cli.code.source import read_lines
from aidex_cli.code.store import IN_FILE
from aidex_cli.code.symbols import dotted, last_name, named, undecorated
from aidex_cli.code.terms import Term
from aidex_cli.core.errors import did_you_mean
from aidex_cli.core.records import Record

_LONGEST_TEXT = 200

# What may stand between the parts of a qualified name.
_QUALIFIES = r"(?:[?&!]?\.|::?\$?|\??->|\\)"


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
            calls = "call" in self._roles and self._qualified
            return f"{term.text} occurs, but not with those filters." + " `callers` finds its calls." * calls
        if re.search(r"[\s*|^\[]", term.text):
            return "A term is one name. Match several with the mode contains or regex, or use `search`."
        rows = self._index.rows(
            "SELECT DISTINCT name FROM symbols WHERE length(name) BETWEEN ?1 - 3 AND ?1 + 3 "
            "AND (substr(name, 1, 2) = substr(?2, 1, 2) COLLATE nocase "
            "OR substr(name, -3) = substr(?2, -3) COLLATE nocase)",
            (len(name := self._name.text), name),
        )
        same = [found for (found,) in rows if found.lower() == name.lower()]
        hint = (
            f" Did you mean {', '.join(same[:3])}?"
            if same
            else did_you_mean(name, (found for (found,) in rows))
        )
        return hint and f"No identifier is named {term.text}.{hint}"

    @cached_property
    def _name(self) -> Term:
        """The term, or the name in it if no name is spelled so: `$total`, `charge()`, `os.path`."""
        term = self.term
        name = last_name(undecorated(term.text))
        if term.mode != "exact" or name == term.text or not name.strip():
            return term
        files = self._files_with(term)
        if any(any(places(packed, each)) for *_, packed in files for each in term.names_in(packed)):
            return term
        return Term(name, "exact", ignore_case=not term.literal)

    @cached_property
    def _qualified(self) -> bool:
        return self._name.text not in (self.term.text, undecorated(self.term.text))

    def _files_with(self, term: Term) -> list[tuple[str, str, bytes]]:
        condition, values = term.files_condition()
        return self._index.rows(
            f"SELECT path, encoding, packed FROM places JOIN files USING (id) WHERE {condition}", values
        )

    @cached_property
    def _files(self) -> list[tuple[str, str, bytes]]:
        rows = self._files_with(self._name)
        return sorted(row for row in rows if self._wanted(row[0]) and self._name.names_in(row[2]))

    @cached_property
    def _definitions(self) -> list[Hit]:
        if "def" not in self._roles:
            return []
        term = self._name
        if term.literal:
            found = [
                Hit(each.path, each.line, "def", each.name, each.encoding, each.symbol, each.kind)
                for each in named(self._index, self.term.text)
                if each.name in (term.text, self.term.text)
            ]
        else:
            rows = self._index.rows(
                "SELECT path, line, 'def', name, encoding, symbol, kind FROM files JOIN symbols "
                f"ON {IN_FILE} WHERE path IN (SELECT value FROM json_each(?))",
                (json.dumps([path for path, _, _ in self._files]),),
            )
            ending = f".{dotted(undecorated(self.term.text))}".lower() if self._qualified else ""
            found = [
                Hit(*row) for row in rows if term.matches(row[3]) and f".{row[5]}".lower().endswith(ending)
            ]
        hits = (hit for hit in sorted(found) if self._wanted(hit.path))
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
            for name in self._name.names_in(packed):
                for line, role in self._spelled(path, encoding, places(packed, name)):
                    if role in roles and (
                        line not in found or ROLES.index(role) < ROLES.index(found[line][0])
                    ):
                        found[line] = role, name
            yield path, encoding, found

    def _spelled(
        self, path: str, encoding: str, uses: Iterator[tuple[int, Role]]
    ) -> Iterator[tuple[int, Role]]:
        """Of the uses of a qualified term's last name, those on lines that write out the whole term."""
        if not self._qualified:
            return uses
        parts = map(re.escape, dotted(undecorated(self.term.text)).split("."))
        whole = re.compile(
            rf"(?<!\w){_QUALIFIES.join(parts)}(?!\w)", 0 if self.term.literal else re.IGNORECASE
        )
        lines = read_lines(self._index.root, path, encoding)
        return (use for use in uses if use[0] <= len(lines) and whole.search(lines[use[0] - 1]))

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
