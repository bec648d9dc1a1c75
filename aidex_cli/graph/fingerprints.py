"""What stays the same when code is reformatted: its tokens, and how they nest.

Left out are spacing, comments, doc strings, the order of imports, the spelling of quotes and numbers, and
the punctuation that formatters add or drop. Brackets that matter still show, as nesting. The names of a
grammar's nodes are not hashed, so that a new version of it rarely flags a fact.
"""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from aidex_cli.code.extract.definitions import Definition
from aidex_cli.code.extract.file import definitions_in
from aidex_cli.code.source import Unread, digest
from aidex_cli.core.text import text_of

_YAML = (".yaml", ".yml")
_OPTIONAL = {b",", b";", b"(", b")"}
# Here `()` and `a,` are values, and not just punctuation.
_TUPLES = {"tuple", "tuple_expression", "unit_expression", "tuple_pattern", "expression_list", "pattern_list"}
_CALLS = re.compile("call|invocation")
_STRING = re.compile(r"(?:\w+_)?(?<!concatenated_)string(?:_literal)?")
_QUOTED = re.compile(rb"""([A-Za-z]{0,2})("{3}|'{3}|["'`])(.*)\2""", re.DOTALL)
_DECIMAL = re.compile(rb"([0-9]*)\.([0-9]*?)0*(e.*)?")


def fingerprints(data: bytes, language: str | None, path: str = "") -> dict[str, str]:
    """One for each dotted name that a file defines, and under "" one for all of it."""
    text = text_of(data)
    if text is None:
        return {"": digest(data).hex()}
    source = text.encode(errors="replace")
    if language is None:
        return {"": digest(_yaml(source) if path.lower().endswith(_YAML) else _unspaced(source)).hex()}
    try:
        captures, defined = definitions_in(source, language)
    except Unread:  # It has been nested past a limit since it was indexed.
        return fingerprints(data, None, path)
    # What patterns and the preprocessor capture has a range, but is no part of a tree.
    root = next((node for nodes in captures.values() for node in nodes if isinstance(node, Node)), None)
    while root and root.parent:
        root = root.parent
    shapes = _Shapes(source, root)
    parts = defaultdict(list)
    # In Dart, a body stands after the node of its definition.
    ends = {last.end_byte: node.end_byte for node in captures["after"] if (last := node.prev_sibling)}
    extents = [(node.start_byte, ends.get(node.end_byte, node.end_byte)) for node in captures["extent"]]
    for symbol, start, end in _ranges(source, defined, extents):
        parts[symbol].append(shapes.between(start, end))
    at, imported = 0, []
    for start, end in sorted(node.byte_range for node in captures["import.statement"]):
        parts[""] += filter(None, [shapes.between(at, start)])
        imported += re.findall(rb"[\w.]+", source[start:end])
        at = max(at, end)
    parts[""] += shapes.between(at, len(source)), *sorted(set(imported))
    return {symbol: digest(b" ".join(each)).hex() for symbol, each in parts.items()}


def _yaml(source: bytes) -> bytes:
    """Here indentation is meaning. A template that does not parse is compared line by line."""
    import yaml

    try:
        events = yaml.parse(source, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        shapes = [
            (type(each).__name__, getattr(each, "anchor", None), getattr(each, "value", None))
            for each in events
        ]
    except yaml.YAMLError:
        return b"\n".join(filter(None, map(bytes.rstrip, source.splitlines())))
    return ascii(shapes).encode()


def _ranges(
    source: bytes, defined: Sequence[tuple[Node, Definition]], extents: list[tuple[int, int]]
) -> Iterator[tuple[str, int, int]]:
    """A definition's whole lines, which hold its decorators, short of others that share them."""
    lines = [0, *(found.end() for found in re.finditer(b"\n", source)), len(source)]
    names = sorted(name.start_byte for name, _ in defined)
    extents.sort(key=lambda extent: (extent[0], -extent[1]))
    for name, definition in defined:
        first, last = lines[definition.start_line - 1], lines[definition.end_line]
        before = range(bisect(extents, (name.start_byte, len(source) + 1)) - 1, -1, -1)
        start, end = next((extents[at] for at in before if extents[at][1] > name.start_byte), (first, last))
        lead = source[max(first, source.rfind(b"\n", 0, start)) : start]
        is_inside = sum(map(lead.count, b"([{")) > sum(map(lead.count, b")]}"))
        shared = is_inside or bisect(names, first - 1) < bisect(names, start - 1)
        yield (
            definition.symbol,
            start if shared else first,
            end if end > lines[definition.end_line - 1] else last,
        )


class _Shapes:
    """A node's shape is its token or a digest of its children's shapes, and empty if it does not count."""

    def __init__(self, source: bytes, root: Node | None) -> None:
        self._source = source
        self._top = [root] if root else []
        self._children: dict[int, list[Node]] = {}
        self._shapes: dict[int, bytes] = {}
        # Without recursion, since code can nest too deep for that.
        nodes = [(node, "") for node in self._top]
        for node, _ in nodes:
            if not _is_string(node):
                self._children[node.id] = node.children
                nodes += [(child, node.type) for child in self._children[node.id]]
        for node, parent in reversed(nodes):
            self._shapes[node.id] = self._shape(node, parent)

    def between(self, start: int, end: int) -> bytes:
        nodes = self._top
        while len(nodes) == 1 and nodes[0].start_byte <= start < end <= nodes[0].end_byte:
            if nodes[0].byte_range == (start, end) or not self._children.get(nodes[0].id):
                break
            nodes = _overlapping(self._children[nodes[0].id], start, end)
        return _joined(self._parts(nodes, start, end))

    def _parts(self, nodes: list[Node], start: int, end: int) -> list[bytes]:
        """Text between nodes counts too: the grammar may not have been shown all of the file."""
        parts: list[bytes] = []
        at = start
        for node in _overlapping(nodes, start, end):
            first, last = node.byte_range
            parts.append(_unspaced(self._source[at:first]))
            if (start <= first and last <= end) or not self._children.get(node.id):
                parts.append(self._shapes[node.id])
            else:
                parts.append(_joined(self._parts(self._children[node.id], max(start, first), min(end, last))))
            at = last
        return [part for part in (*parts, _unspaced(self._source[at:end])) if part]

    def _shape(self, node: Node, parent: str) -> bytes:
        kind, children = node.type, self._children.get(node.id)
        if (node.is_extra and not node.is_error) or "comment" in kind:
            return b""
        if children is None:
            is_doc = parent in ("block", "module", "expression_statement")
            return b"" if is_doc and _is_doc(node, self._source) else _string(self._text(node))
        if not children:
            # A long union gains a leading bar.
            return b"" if kind == "|" and parent == "union_type" else _token(self._text(node))
        parts = self._parts(children, *node.byte_range)
        if kind in _TUPLES and (
            not parts or (len(parts) == 1 and any(each.type == "," for each in children))
        ):
            parts.append(b"()")
        elif kind == "block" and len(parts) == 3 and parts[::2] == [b"{", b"}"]:
            del parts[::2]
        elif kind == "pair" and children[0].type == "string" and parent == "object":  # A key needs no quotes.
            parts[0] = parts[0].removeprefix(b'"')
        return _joined(parts) or b"()" * bool(_CALLS.search(parent))

    def _text(self, node: Node) -> bytes:
        return self._source[node.start_byte : node.end_byte]


def _overlapping(nodes: list[Node], start: int, end: int) -> list[Node]:
    first = bisect(nodes, start, key=lambda node: node.end_byte)
    return nodes[first : bisect(nodes, end - 1, key=lambda node: node.start_byte)]


def _joined(parts: Sequence[bytes]) -> bytes:
    return digest(b"\0".join(parts)) if len(parts) > 1 else b"".join(parts)


def _unspaced(text: bytes) -> bytes:
    return b"".join(text.replace(b"\\\n", b"").split())


def _is_string(node: Node) -> bool:
    return node.is_named and "string" in node.type and bool(_STRING.fullmatch(node.type))


def _is_doc(node: Node, source: bytes) -> bool:
    """Elsewhere than in Python, a string on its own can be what a block returns."""
    return node.type == "string" and source.startswith((b'"""', b"'''", b'r"""'), node.start_byte)


def _string(text: bytes) -> bytes:
    quoted = _QUOTED.fullmatch(text)
    if not quoted:
        return text
    prefix, content = (
        bytes(sorted(quoted[1].lower().strip(b"u"))),
        re.sub(rb"""\\(["'])""", rb"\1", quoted[3]),
    )
    if b"f" in prefix or quoted[2] == b"`":  # Formatters reach into the code inside.
        content = re.sub(rb"\{[^{}]*\}", lambda code: _unspaced(code[0]).replace(b"'", b'"'), content)
    return prefix + (b"`" if quoted[2] == b"`" else b'"') + content


def _token(text: bytes) -> bytes:
    text = _unspaced(text)
    if not text.removeprefix(b".")[:1].isdigit():
        return b"" if text in _OPTIONAL else text
    decimal = _DECIMAL.fullmatch(text.lower())
    return b"%b.%b%b" % (decimal[1].lstrip(b"0"), decimal[2], decimal[3] or b"") if decimal else text.lower()
