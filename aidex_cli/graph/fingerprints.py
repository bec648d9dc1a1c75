"""What stays the same when code is reformatted: its tokens, and how they nest.

Left out are spacing, comments, doc strings, the kind of quotes, and the commas, semicolons and round
brackets that formatters add or drop. Brackets that matter still show, as nesting. The names of a grammar's
nodes play no part, so that a new version of it flags no fact.
"""

import re
from collections import defaultdict

from tree_sitter import Node

from aidex_cli.code.extract.definitions import Definitions
from aidex_cli.code.extract.syntax import captures_of
from aidex_cli.code.languages import languages
from aidex_cli.code.source import digest
from aidex_cli.core.text import text_of

_OPTIONAL = {b",", b";", b"(", b")"}
# Here `()` and `(a,)` are values, and not just brackets.
_TUPLES = {"tuple", "tuple_expression", "unit_expression", "expression_list", "pattern_list"}
_CALLS = re.compile("call|invocation")
_STRING = re.compile(r"(?:\w+_)?(?<!concatenated_)string(?:_literal)?")
_QUOTED = re.compile(rb"""([A-Za-z]{0,2})("{3}|'{3}|["'])(.*)\2""", re.DOTALL)


def fingerprints(data: bytes, language: str | None) -> dict[str, str]:
    """One for each dotted name that a file defines, and under "" one for all of it."""
    text = text_of(data)
    if text is None:
        return {"": digest(data).hex()}
    source = text.encode(errors="replace")
    if language is None:
        return {"": _words(source)}
    captures = captures_of(language, source)
    # What the preprocessor hid from the grammar has no node, and counts by its text.
    hidden = sorted({span.byte_range for spans in captures.values() for span in spans if _is_hidden(span)})
    root = next((nodes[0] for nodes in captures.values() if nodes and not _is_hidden(nodes[0])), None)
    while root and root.parent:
        root = root.parent
    if root is None:
        return {"": _words(source)}
    shapes = _shapes(source, root)
    extents = {node.id for node in captures["extent"] if not _is_hidden(node)}
    bodies = {node.id for node in captures["after"]}
    lines = source.split(b"\n")
    parts = defaultdict(list)
    for name, definition in Definitions(source, captures, languages()[language]):
        if _is_hidden(name):
            written = b"".join(lines[definition.line - 1 : definition.end_line])
            parts[definition.symbol].append(_words(written).encode())
            continue
        node = name
        while node.id not in extents and node.parent:
            node = node.parent
        parts[definition.symbol].append(shapes.get(_decorated(node).id, b""))
        if bodies and node.next_sibling and node.next_sibling.id in bodies:
            parts[definition.symbol].append(shapes[node.next_sibling.id])
    # A component's markup lies outside what its grammar sees.
    shape = b"".join([shapes[root.id], *(b"".join(source[start:end].split()) for start, end in hidden)])
    whole = _words(source) if languages()[language].regions else digest(shape).hex()
    return {"": whole} | {symbol: digest(b" ".join(each)).hex() for symbol, each in parts.items()}


def _is_hidden(node: object) -> bool:
    return not isinstance(node, Node)


def _words(source: bytes) -> str:
    return digest(b"".join(source.split())).hex()


def _decorated(node: Node) -> Node:
    return node.parent if node.parent and node.parent.type == "decorated_definition" else node


def _shapes(source: bytes, root: Node) -> dict[int, bytes]:
    """Each node's shape by its id; empty for one that does not count. Code can nest too deep to recurse."""
    nodes, children = [(root, "")], {}
    for node, _ in nodes:
        if not _is_string(node):
            children[node.id] = node.children
            nodes += [(child, node.type) for child in children[node.id]]
    shapes: dict[int, bytes] = {}
    for node, parent in reversed(nodes):
        inside = children.get(node.id)
        if (node.is_extra and not node.is_error) or "comment" in node.type:
            shapes[node.id] = b""
        elif inside:
            shapes[node.id] = _joined(source, node, parent, inside, shapes)
        else:
            shapes[node.id] = _token(source[node.start_byte : node.end_byte], is_string=inside is None)
    return shapes


def _is_string(node: Node) -> bool:
    return node.is_named and "string" in node.type and bool(_STRING.fullmatch(node.type))


def _joined(source: bytes, node: Node, parent: str, children: list[Node], shapes: dict[int, bytes]) -> bytes:
    if node.type == "expression_statement" and len(children) == 1 and _is_string(children[0]):
        return b""
    parts: list[bytes] = []
    at = node.start_byte
    for child in children:
        is_doc = node.type in ("block", "module") and _is_string(child)
        # Some grammars leave text between a node's children.
        parts += (
            source[at : child.start_byte].replace(b"\\\n", b"").strip(),
            b"" if is_doc else shapes[child.id],
        )
        at = child.end_byte
    parts = [part for part in (*parts, source[at : node.end_byte].strip()) if part]
    if node.type in _TUPLES and len(parts) < 2:
        parts.append(b"()")
    if not parts:
        return b"()" if _CALLS.search(parent) else b""
    return parts[0] if len(parts) == 1 else digest(b"\0".join(parts))


def _token(text: bytes, *, is_string: bool) -> bytes:
    if is_string:
        if quoted := _QUOTED.fullmatch(text):
            return quoted[1].lower().strip(b"u") + b'"' + re.sub(rb"""\\(["'])""", rb"\1", quoted[3])
        return text
    text = b" ".join(text.split())
    return b"" if text in _OPTIONAL else text.lower() if text[:1].isdigit() else text
