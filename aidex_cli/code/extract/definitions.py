"""A file's definitions: each one's dotted name, kind, lines, signature and doc."""

import re
from bisect import bisect, insort
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from aidex_cli.code.extract.comments import Leading, first_doc_line
from aidex_cli.code.extract.extents import FLAGS, VISIBILITIES, Extent, Extents
from aidex_cli.code.extract.occurrences import bare_name
from aidex_cli.code.extract.syntax import Captures, last_line, text
from aidex_cli.code.kinds import CALLABLES, TYPES, VALUES
from aidex_cli.code.languages import Language
from aidex_cli.code.source import Unread

_LONGEST_SIGNATURE = 300
_LONGEST_VALUE_SIGNATURE = 100

# Each definition's dotted name repeats those around it.
_DEEPEST = 200

# How many lines after a definition's end its next `@clause` may start.
_CLAUSE_GAP = 4

_NOT_SPACE = re.compile(rb"\S")
_BRACES = re.compile(rb"\{[^\n]*\n.*\}", re.DOTALL)

# Keywords before a name that mean the same in every language that has them.
_KEYWORDS = {
    **{flag.encode(): flag for flag in FLAGS},
    b"pub": "public",
    b"export": "public",
    b"fileprivate": "private",
    b"suspend": "async",
}


class Definition(NamedTuple):
    """A row of `symbols`."""

    name: str
    symbol: str
    kind: str
    line: int
    start_line: int
    end_line: int
    signature: str
    doc: str | None
    visibility: str | None
    static: bool
    asynchronous: bool
    bases: str | None


class Definitions:
    def __init__(self, source: bytes, captures: Captures, language: Language) -> None:
        self._source = source
        self._visibility, self._private = language.visibility or None, language.private
        self._leading = Leading(source, captures)
        self._extents = Extents(captures)
        self._sections: defaultdict[Extent | None, list[tuple[int, str]]] = defaultdict(list)
        self._set_apart: dict[tuple[Extent | None, str], str] = {}
        self._wrappers = {node.named_children[-1].start_byte: node for node in captures["wrapper"]}
        self._clauses = {node.start_byte for node in captures["clause"]}
        self._has_scopes = bool(captures["def.scope"])
        for node in captures["before"]:
            if following := _NOT_SPACE.search(source, node.end_byte):
                self._wrappers.setdefault(following.start(), node)
        for visibility in VISIBILITIES:
            for node in captures.get(f"section.{visibility}", ()):
                insort(self._sections[self._extents.around(node)], (node.start_byte, visibility))
            for node in captures.get(f"sets.{visibility}", ()):
                self._set_apart[self._extents.around(node), bare_name(text(self._source, node))] = visibility

    def __iter__(self) -> Iterator[tuple[Node, Definition]]:
        """Each definition with the node of its name, outer ones first."""
        added: defaultdict[str, list[str]] = defaultdict(list)
        found: list[tuple[Node, Definition]] = []
        latest: dict[str, int] = {}
        if not self._clauses and not self._has_scopes:
            yield from self._found(added)
            return
        for node, definition in self._found(added):
            at = latest.get(definition.symbol) if node.start_byte in self._clauses else None
            if at is not None and found[at][1].end_line >= definition.start_line - _CLAUSE_GAP:
                found[at] = found[at][0], found[at][1]._replace(end_line=definition.end_line)
            else:
                latest[definition.symbol] = len(found)
                found.append((node, definition))
        for node, definition in found:
            if definition.kind in TYPES and definition.symbol in added:
                bases = [*filter(None, (definition.bases or "").split(",")), *added[definition.symbol]]
                definition = definition._replace(bases=",".join(dict.fromkeys(bases)))
            yield node, definition

    def _found(self, added: defaultdict[str, list[str]]) -> Iterator[tuple[Node, Definition]]:
        """The same, leaving in `added` the supertypes that a scope gives its type."""
        values: set[str] = set()
        for extent in self._extents.all:
            parts, names, outer = extent.parts, extent.names, extent.holding()
            if outer and "free" not in parts:
                extent.prefix, extent.holder, extent.type_prefix = (
                    outer.prefix,
                    outer.holder,
                    outer.type_prefix,
                )
            if "locals" in parts:
                extent.holder = "function"
            elif "members" in parts:
                extent.holder = "scope"
            prefix, holder = extent.prefix, extent.holder
            if "owner" in parts:
                prefix += "".join(self._owner(node) + "." for node in parts["owner"])
                holder = "scope"
            first = True
            for start in sorted(names):
                node, captured = names[start]
                if captured in VALUES and holder in CALLABLES:
                    continue  # A local variable.
                if len(names) > 1 and extent.is_stray(start):
                    break
                end = (parts["name.end"][-1] if "name.end" in parts else node).end_byte
                name = bare_name(self._source[start:end].decode("utf-8", "replace"))
                kind = _kind(captured, name, holder)
                if not name or not kind or (captured == "member" and not extent.type_prefix):
                    continue
                symbol = (extent.type_prefix if captured == "member" else prefix) + name
                if kind not in VALUES and kind != "namespace":
                    extent.holder = kind
                if kind != "namespace" and first:
                    extent.prefix, first = symbol + ".", False
                    if prefix.count(".") >= _DEEPEST:
                        raise Unread(f"definitions nested over {_DEEPEST} deep")
                if kind in TYPES or kind == "scope":
                    extent.type_prefix = extent.prefix
                if kind == "scope" and "base" in extent.parts:
                    added[symbol] += map(self._owner, extent.parts["base"])
                if kind == "scope" or (captured == "member" and symbol in values):
                    continue
                values.add(symbol)
                yield node, self._describe(extent, outer, node, name, symbol, kind)

    def _owner(self, node: Node) -> str:
        """`a::B<T>` as `a.B`."""
        spelled = bare_name(text(self._source, node))
        if spelled.replace(".", "_").isidentifier():
            return spelled.strip(".")
        while (shorter := re.sub(r"<[^<>]*>|\[[^\[\]]*\]", "", spelled)) != spelled:
            spelled = shorter
        return re.sub(r"::|\\", ".", spelled).strip("*&?. ")

    def _describe(
        self, extent: Extent, outer: Extent | None, node: Node, name: str, symbol: str, kind: str
    ) -> Definition:
        source, parts, name_at = self._source, extent.parts, node.start_byte
        outer_start = extent.start
        while (wrapper := self._wrappers.get(outer_start)) and wrapper.start_byte < outer_start:
            outer_start = wrapper.start_byte
        start = min(self._leading.skip(outer_start), name_at)
        end = extent.end
        for body in parts.get("body", ()):
            if body.start_byte > name_at:
                end = body.start_byte
                break
        longest = _LONGEST_VALUE_SIGNATURE if kind in VALUES else _LONGEST_SIGNATURE
        signature, flags = self._signature(start, name_at, min(end, name_at + 8 * longest))
        flags += extent.flags + self._extents.name_flags.get(name_at, ())
        if self._private and name.startswith(self._private):
            flags += ("private",)
        visibility = next(filter(flags.__contains__, VISIBILITIES), None) if flags else None
        if self._set_apart:
            visibility = self._set_apart.get((outer, name), visibility)
        if visibility is None and kind != "namespace":
            labels = self._sections.get(outer)
            visibility = (
                labels[at - 1][1] if labels and (at := bisect(labels, (start,))) else self._visibility
            )
        line = node.start_point[0] + 1
        first_line = line - source.count(b"\n", outer_start, name_at)
        start_line, comment = self._leading.above(first_line, outer_start)
        if start_line != first_line and outer and outer.names:
            outer_name, captured = outer.names[min(outer.names)]
            if outer_name.start_point[0] + 1 == first_line and captured != "none":
                start_line, comment = first_line, ""  # What stands above is about the outer one.
        if not comment and kind in VALUES:
            comment = self._leading.beside(name_at, extent.end)
        doc = text(source, parts["doc"][0]) if "doc" in parts else comment
        return Definition(
            name,
            symbol,
            kind,
            line,
            start_line,
            last_line(extent.last),
            signature if len(signature) <= longest else signature[: longest - 1] + "…",
            first_doc_line(doc) if doc else None,
            visibility,
            "static" in flags,
            "async" in flags,
            ",".join(map(self._owner, parts["base"])) if "base" in parts else None,
        )

    def _signature(self, start: int, name_at: int, end: int) -> tuple[str, tuple[str, ...]]:
        """The text between two offsets on one line, and the flags that the words before the name set."""
        code, before = self._leading.code, self._source[start:name_at]
        if b"}" in before and (braces := _BRACES.search(before)):  # `struct {...} name`
            signature = f"{code(start, start + braces.start())} {{…{code(start + braces.end() - 1, end)}"
            before = before[: braces.start()] + b" " + before[braces.end() - 1 :]
        else:
            signature = code(start, end)
        return signature.rstrip(" {:;=,\\"), _flags_in(before)


@lru_cache(1024)
def _flags_in(words: bytes) -> tuple[str, ...]:
    return tuple(_KEYWORDS[word] for word in words.split() if word in _KEYWORDS)


def _kind(captured: str, name: str, holder: str) -> str | None:
    """What a captured name is, given what holds it."""
    in_type = holder in TYPES or holder == "scope"
    if captured == "none":
        return None
    if captured == "member":
        return "field"
    if captured == "prototype":
        return "method" if in_type else None if holder in CALLABLES else "function"
    if captured == "function" and in_type:
        return "method"
    if captured == "variable":
        return "field" if in_type else "constant" if name.isupper() else "variable"
    return captured
