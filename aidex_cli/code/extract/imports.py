"""What a file imports, for resolving names to the files that define them."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator

from tree_sitter import Node

from aidex_cli.code.extract.syntax import Captures, text

# The line, the module as written, the name taken from it ("*" for all), and what this file calls it.
Import = tuple[int, str, str | None, str | None]


# Where a part of a statement starts, whether it is a module, a name or an alias, its line and its text.
_Piece = tuple[int, str, int, str]

_DOTTED = re.compile(rb"[^\s,;{]+")
_SEPARATOR = re.compile(rb"[:.\\]*")


def imports(source: bytes, captures: Captures) -> list[Import]:
    """One row for each name taken from a module, or for a module taken whole.

    Within an `@import.statement`, a name belongs to the nearest module before it, else the first after it.
    An alias renames the name or module before it, else the one after it.
    A statement inside another is part of it.
    """
    statements: list[tuple[int, int]] = []
    for start, end in sorted((node.start_byte, -node.end_byte) for node in captures["import.statement"]):
        if not statements or statements[-1][1] <= start:
            statements.append((start, -end))
    prefixes = {node.parent.id: node for node in captures["import.prefix"] if node.parent}
    grouped: defaultdict[int, list[_Piece]] = defaultdict(list)
    for part in ("module", "name", "alias", "path", "start", "default"):
        for start, node in {node.start_byte: node for node in captures[f"import.{part}"]}.items():
            at = bisect(statements, (start, len(source))) - 1
            if at >= 0 and node.end_byte <= statements[at][1]:
                line = node.start_point[0] + 1
                grouped[at] += [
                    (start, role, line, said) for role, said in _parts(source, node, part, prefixes)
                ]
    return [row for at in sorted(grouped) for row in _rows(sorted(grouped[at], key=lambda piece: piece[0]))]


def _parts(source: bytes, node: Node, part: str, prefixes: dict[int, Node]) -> Iterator[tuple[str, str]]:
    """The modules, names and aliases that one capture stands for."""
    spelled = _spelled(source, node)
    if part == "default":
        yield from (("name", "default"), ("alias", spelled))
    elif part == "start" and (dotted := _DOTTED.match(source, node.start_byte)):
        module, dot, name = dotted[0].decode("utf-8", "replace").replace("`", "").rpartition(".")
        yield "module", module or name
        if dot and name:
            yield "name", "*" if name == "_" else name
    elif part == "path":
        path = re.fullmatch(r"(.+)(?:\.|::)(.+)", spelled)
        yield from (("module", path[1]), ("name", path[2])) if path else (("module", spelled),)
    elif part == "name" and prefixes:
        yield from (("module", _prefix(source, node, prefixes)), ("name", spelled))
    else:
        yield part, spelled


def _spelled(source: bytes, node: Node) -> str:
    return "".join(text(source, node).split()).strip("\"'`<>").strip(":")


def _prefix(source: bytes, name: Node, prefixes: dict[int, Node]) -> str:
    """The prefixes of the lists around a name, joined: `a::b` for the `c` of `a::{b::{c}}`."""
    module = ""
    around = name.parent
    while around:
        if prefix := prefixes.get(around.id):
            separator = _SEPARATOR.match(source, prefix.end_byte)
            module = _spelled(source, prefix) + (
                separator[0].decode() + module if separator and module else ""
            )
        around = around.parent
    return module


def _rows(pieces: list[_Piece]) -> list[Import]:
    module = next((spelled for _, part, _, spelled in pieces if part == "module"), "")
    takes_names = any(part == "name" for _, part, _, _ in pieces)
    rows: list[Import] = []
    waiting = None
    for _, part, line, spelled in pieces:
        if part == "module":
            module = spelled
        if part == "name" or (part == "module" and not takes_names):
            rows.append((line, module, spelled if part == "name" else None, waiting))
            waiting = None
        elif part == "alias" and rows and rows[-1][3] is None:
            rows[-1] = (*rows[-1][:3], spelled)
        elif part == "alias":
            waiting = spelled
    return [*rows, (pieces[-1][2], module, None, waiting)] if waiting and module else rows
