"""The nodes of a file's definitions, nested. Each capture belongs to the innermost `@extent` around it."""

from bisect import bisect
from collections import defaultdict
from operator import itemgetter

from tree_sitter import Node

from aidex_cli.code.extract.syntax import Captures
from aidex_cli.code.kinds import KINDS, TYPES, VALUES

# `none` overrules the patterns that take a name for a definition.
# `scope` names what holds members without defining it (an impl block, an extension).
# `member` is a field that a method sets on its own object.
# `prototype` is a function, except inside another, where the same text declares a variable.
_NAME_CAPTURES = {f"def.{kind}": kind for kind in ("none", "scope", *KINDS, "member", "prototype")}

VISIBILITIES = ("private", "protected", "internal", "public")
FLAGS = (*VISIBILITIES, "static", "async")
_PARTS = ("body", "owner", "base", "doc", "name.end", "free")


class Extent:
    """The node of one definition, with the captures that lie directly in it."""

    __slots__ = (
        *("chained", "end", "flags", "holder", "last", "names", "parent", "parts", "prefix"),
        *("start", "type_prefix"),
    )

    def __init__(self, node: Node, start: int, end: int, parent: "Extent | None") -> None:
        self.last = node
        self.start, self.end = start, end
        self.parent = parent
        # The `b = ...` of `a = b = ...`, which stands beside `a` and shares its body.
        self.chained = False
        self.names: dict[int, tuple[Node, str]] = {}
        self.parts: dict[str, list[Node]] = {}
        # What the definitions inside inherit: a dotted prefix, and the kind of thing that they are in.
        self.prefix = self.holder = self.type_prefix = ""
        self.flags: tuple[str, ...] = ()

    def holding(self) -> "Extent | None":
        """The extent around this one. In `typedef struct a {...} b`, that is not `b`."""
        extent = self
        while extent.chained and extent.parent:
            extent = extent.parent
        parent = extent.parent
        precedes = parent and "body" in extent.parts and parent.names and extent.end <= min(parent.names)
        if parent and precedes and any(captured in TYPES for _, captured in extent.names.values()):
            parent = parent.parent
        while parent and not parent.names and not parent.parts:
            parent = parent.parent
        return parent

    def is_stray(self, start: int) -> bool:
        """Whether the name at `start` lies in the body of an earlier definition, after a syntax error."""
        body_at = self.parts["body"][0].start_byte if "body" in self.parts else self.end
        return start > body_at > min(self.names) and next(iter(self.names.values()))[1] not in VALUES


class Extents:
    def __init__(self, captures: Captures) -> None:
        # Outer ones first.
        self.all: list[Extent] = []
        # The flags captured on a name itself, by its offset.
        self.name_flags: defaultdict[int, tuple[str, ...]] = defaultdict(tuple)
        self._nest(captures)
        self._starts = [extent.start for extent in self.all]
        self._assign(captures)

    def _nest(self, captures: Captures) -> None:
        nodes = {
            node.byte_range: node for node in (*captures["locals"], *captures["members"], *captures["extent"])
        }
        for node in captures["import.statement"]:  # `x = require(...)` defines nothing.
            nodes.pop(node.byte_range, None)
        holds = {node.byte_range: part for part in ("members", "locals") for node in captures[part]}
        chained = {node.byte_range for node in captures["chained"]}
        after = {last.end_byte: node for node in captures["after"] if (last := node.prev_sibling)}
        around: Extent | None = None
        # By start, and the longer first.
        for place in sorted(sorted(nodes, reverse=True), key=itemgetter(0)):
            start, end = place
            while around and around.end <= start:
                around = around.parent
            extent = Extent(nodes[place], start, end, around)
            if chained and place in chained:
                extent.chained = around is not None and around.end == end
            if after and (last := after.pop(end, None)):
                extent.last, extent.end = last, last.end_byte
            if holds and place in holds:
                extent.parts[holds[place]] = []
            self.all.append(around := extent)

    def around(self, node: Node, *, strictly: bool = False) -> Extent | None:
        start, end = node.byte_range
        at = bisect(self._starts, start)
        extent = self.all[at - 1] if at else None
        while extent and (extent.end < end or (strictly and (extent.start, extent.end) == (start, end))):
            extent = extent.parent
        return extent

    def _assign(self, captures: Captures) -> None:
        for capture, kind in _NAME_CAPTURES.items():
            for node in captures.get(capture, ()):
                if extent := self.around(node):
                    extent.names.setdefault(node.start_byte, (node, kind))
        for part in _PARTS:
            for _, node in sorted({node.start_byte: node for node in captures.get(part, ())}.items()):
                # A body that is one definition, and nothing else, belongs to the one outside it.
                if extent := self.around(node, strictly=True):
                    extent.parts.setdefault(part, []).append(node)
                    while part == "body" and extent.chained and extent.parent:
                        extent = extent.parent
                        extent.parts.setdefault(part, []).append(node)
        for flag in FLAGS:
            for node in captures.get(flag, ()):
                if extent := self.around(node):
                    if node.start_byte in extent.names:
                        self.name_flags[node.start_byte] += (flag,)
                    else:
                        extent.flags += (flag,)
