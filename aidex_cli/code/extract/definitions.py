"""A file's definitions. Each capture belongs to the innermost `@extent` around it."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from aidex_cli.code.extract.comments import Leading, first_doc_line
from aidex_cli.code.extract.occurrences import bare_name
from aidex_cli.code.extract.syntax import Captures, last_line, text
from aidex_cli.code.kinds import CALLABLES, KINDS, TYPES, VALUES
from aidex_cli.code.languages import Language

_LONGEST_SIGNATURE = 300
_LONGEST_VALUE_SIGNATURE = 100

# How many lines after a definition's end its next `@clause` may start.
_CLAUSE_GAP = 4

# `none` overrules the patterns that take a name for a definition.
# `scope` names what holds members without defining it (an impl block, an extension).
# `member` is a field that a method sets on its own object.
# `prototype` is a function, except inside another, where the same text declares a variable.
_NAME_CAPTURES = {f"def.{kind}": kind for kind in ("none", "scope", *KINDS, "member", "prototype")}

_NOT_SPACE = re.compile(rb"\S")

_VISIBILITIES = ("private", "protected", "internal", "public")
_FLAGS = (*_VISIBILITIES, "static", "async")
_PARTS = ("body", "owner", "base", "doc", "name.end", "free")

# Keywords before a name that mean the same in every language that has them.
_KEYWORDS = {
    **{flag.encode(): flag for flag in _FLAGS},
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


class _Extent:
    """The node of one definition, with the captures that lie directly in it."""

    def __init__(self, node: Node, parent: "_Extent | None") -> None:
        self.node = self.last = node
        self.start, self.end = node.byte_range
        self.parent = parent
        # The `b = ...` of `a = b = ...`, which stands beside `a` and shares its body.
        self.chained = False
        self.names: dict[int, tuple[Node, str]] = {}
        self.parts: dict[str, list[Node]] = {}
        # What the definitions inside inherit: a dotted prefix, and the kind of thing that they are in.
        self.prefix: str = parent.prefix if parent else ""
        self.holder: str = parent.holder if parent else ""
        self.type_prefix: str = parent.type_prefix if parent else ""


class Definitions:
    def __init__(self, source: bytes, captures: Captures, language: Language) -> None:
        self._source = source
        self._visibility, self._private = language.visibility or None, language.private
        self._leading = Leading(source, captures)
        self._extents: list[_Extent] = []
        self._starts: list[int] = []
        self._flags: defaultdict[int, set[str]] = defaultdict(set)
        self._sections: defaultdict[_Extent | None, list[tuple[int, str]]] = defaultdict(list)
        self._wrappers = {node.named_children[-1].start_byte: node for node in captures["wrapper"]}
        self._clauses = {node.start_byte for node in captures["clause"]}
        for node in captures["before"]:
            if following := _NOT_SPACE.search(source, node.end_byte):
                self._wrappers.setdefault(following.start(), node)
        self._nest(captures)
        self._assign(captures)

    def __iter__(self) -> Iterator[tuple[Node, Definition]]:
        """Each definition with the node of its name, outer ones first."""
        added: defaultdict[str, list[str]] = defaultdict(list)
        found: list[tuple[Node, Definition]] = []
        latest: dict[str, int] = {}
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
        for extent in self._extents:
            if "free" not in extent.parts and (parent := _holding(extent)):
                extent.prefix, extent.holder = parent.prefix, parent.holder
                extent.type_prefix = parent.type_prefix
            else:
                extent.prefix = extent.holder = extent.type_prefix = ""
            if "locals" in extent.parts:
                extent.holder = "function"
            elif "members" in extent.parts:
                extent.holder = "scope"
            prefix, holder = extent.prefix, extent.holder
            if owners := extent.parts.get("owner"):
                prefix, holder = prefix + "".join(self._owner(node) + "." for node in owners), "scope"
            first = True
            body_at = extent.parts["body"][0].start_byte if "body" in extent.parts else extent.end
            for start, (node, captured) in sorted(extent.names.items(), key=lambda item: item[0]):
                if start > body_at > min(extent.names) and next(iter(extent.names.values()))[1] not in VALUES:
                    break  # A stray from a syntax error in the body.
                end = extent.parts.get("name.end", (node,))[-1].end_byte
                name = bare_name(self._source[start:end].decode("utf-8", "replace"))
                kind = _kind(captured, name, holder)
                if not name or not kind or (captured == "member" and not extent.type_prefix):
                    continue
                symbol = (extent.type_prefix if captured == "member" else prefix) + name
                if kind not in VALUES and kind != "namespace":
                    extent.holder = kind
                if kind != "namespace" and first:
                    extent.prefix, first = symbol + ".", False
                if kind in TYPES or kind == "scope":
                    extent.type_prefix = extent.prefix
                if kind == "scope" and "base" in extent.parts:
                    added[symbol] += map(self._owner, extent.parts["base"])
                if kind == "scope" or (captured == "member" and symbol in values):
                    continue
                values.add(symbol)
                yield node, self._describe(extent, node, name, symbol, kind)

    def _nest(self, captures: Captures) -> None:
        nodes = {
            (node.start_byte, -node.end_byte): node
            for node in (*captures["locals"], *captures["members"], *captures["extent"])
        }
        for node in captures["import.statement"]:  # `x = require(...)` defines nothing.
            nodes.pop((node.start_byte, -node.end_byte), None)
        local = {node.byte_range for node in captures["locals"]}
        members = {node.byte_range for node in captures["members"]}
        chained = {node.byte_range for node in captures["chained"]}
        after = {last.end_byte: node for node in captures["after"] if (last := node.prev_sibling)}
        around: _Extent | None = None
        for (start, _), node in sorted(nodes.items(), key=lambda item: item[0]):
            while around and around.end <= start:
                around = around.parent
            follows = around is not None and around.end == node.end_byte and node.byte_range in chained
            around = _Extent(node, around)
            around.chained = follows
            if last := after.pop(around.end, None):
                around.last, around.end = last, last.end_byte
            if node.byte_range in local:
                around.parts["locals"] = []
            elif node.byte_range in members:
                around.parts["members"] = []
            self._extents.append(around)
            self._starts.append(start)

    def _around(self, node: Node, *, strictly: bool = False) -> _Extent | None:
        start, end = node.byte_range
        at = bisect(self._starts, start)
        extent = self._extents[at - 1] if at else None
        while extent and (extent.end < end or (strictly and (extent.start, extent.end) == (start, end))):
            extent = extent.parent
        return extent

    def _assign(self, captures: Captures) -> None:
        for capture, kind in _NAME_CAPTURES.items():
            for node in captures.get(capture, ()):
                if extent := self._around(node):
                    extent.names.setdefault(node.start_byte, (node, kind))
        for part in _PARTS:
            for _, node in sorted({node.start_byte: node for node in captures.get(part, ())}.items()):
                # A body that is one definition, and nothing else, belongs to the one outside it.
                if extent := self._around(node, strictly=True):
                    extent.parts.setdefault(part, []).append(node)
                    while part == "body" and extent.chained and extent.parent:
                        extent = extent.parent
                        extent.parts.setdefault(part, []).append(node)
        for flag in _FLAGS:
            for node in captures.get(flag, ()):
                if extent := self._around(node):
                    self._flags[node.start_byte if node.start_byte in extent.names else ~id(extent)].add(flag)
        for visibility in _VISIBILITIES:
            for node in captures.get(f"section.{visibility}", ()):
                self._sections[self._around(node)].append((node.start_byte, visibility))

    def _owner(self, node: Node) -> str:
        """`a::B<T>` as `a.B`."""
        spelled = bare_name(text(self._source, node))
        while (shorter := re.sub(r"<[^<>]*>|\[[^\[\]]*\]", "", spelled)) != spelled:
            spelled = shorter
        return re.sub(r"::|\\", ".", spelled).strip("*&?. ")

    def _describe(self, extent: _Extent, node: Node, name: str, symbol: str, kind: str) -> Definition:
        source, parts, name_at = self._source, extent.parts, node.start_byte
        whole, outer_start = extent.node, extent.start
        while (wrapper := self._wrappers.get(outer_start)) and wrapper.start_byte < outer_start:
            whole, outer_start = wrapper, wrapper.start_byte
        start = min(self._leading.skip(outer_start), name_at)
        bodies = parts.get("body")
        end = (
            next((body.start_byte for body in bodies if body.start_byte > name_at), extent.end)
            if bodies
            else extent.end
        )
        longest = _LONGEST_VALUE_SIGNATURE if kind in VALUES else _LONGEST_SIGNATURE
        end = min(end, name_at + 8 * longest)
        opening, closing = source.find(b"{", start, name_at), source.rfind(b"}", start, name_at)
        if 0 <= opening < closing and source.find(b"\n", opening, closing) >= 0:  # `struct {...} name`
            signature = f"{self._leading.code(start, opening)} {{…{self._leading.code(closing, end)}"
            words = source[start:opening].split() + source[closing:name_at].split()
        else:
            signature, words = self._leading.code(start, end), source[start:name_at].split()
        signature = signature.rstrip(" {:;=,\\")
        flags = {_KEYWORDS[word] for word in words if word in _KEYWORDS}
        flags.update(self._flags.get(name_at, ()), self._flags.get(~id(extent), ()))
        if self._private and name.startswith(self._private):
            flags.add("private")
        outer = _holding(extent)
        visibility = next((each for each in _VISIBILITIES if each in flags), None) if flags else None
        if visibility is None and kind != "namespace":
            labels = [label for label in self._sections.get(outer, ()) if label[0] < start]
            visibility = max(labels)[1] if labels else self._visibility
        start_line, comment = self._leading.above(whole.start_point[0] + 1, outer_start)
        if outer and outer.names and outer.names[min(outer.names)][0].start_point[0] == whole.start_point[0]:
            start_line, comment = whole.start_point[0] + 1, ""  # What stands above is about the outer one.
        doc = text(source, parts["doc"][0]) if "doc" in parts else comment
        return Definition(
            name,
            symbol,
            kind,
            node.start_point[0] + 1,
            start_line,
            last_line(extent.last),
            signature if len(signature) <= longest else signature[: longest - 1] + "…",
            first_doc_line(doc) if doc else None,
            visibility,
            "static" in flags,
            "async" in flags,
            ",".join(map(self._owner, parts["base"])) if "base" in parts else None,
        )


def _holding(extent: _Extent) -> _Extent | None:
    """The extent around this one. In `typedef struct a {...} b`, that is not `b`."""
    while extent.chained and extent.parent:
        extent = extent.parent
    parent = extent.parent
    precedes = parent and parent.names and "body" in extent.parts and extent.end <= min(parent.names)
    if parent and precedes and any(captured in TYPES for _, captured in extent.names.values()):
        parent = parent.parent
    while parent and not parent.names and not parent.parts:
        parent = parent.parent
    return parent


def _kind(captured: str, name: str, holder: str) -> str | None:
    """What a captured name is, given what holds it. A local variable is nothing."""
    in_type = holder in TYPES or holder == "scope"
    if captured == "none":
        return None
    if captured == "member":
        return "field"
    if captured == "prototype":
        return "method" if in_type else None if holder in CALLABLES else "function"
    if captured == "function" and in_type:
        return "method"
    if captured in VALUES and holder in CALLABLES:
        return None
    if captured == "variable":
        return "field" if in_type else "constant" if name.isupper() else "variable"
    return captured
