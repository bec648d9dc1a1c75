"""Finding the lines of a half-edited file without which the rest parses.

The parser recovers from most errors in place. An open bracket or a broken header can instead swallow
what follows, or move it into the wrong class. Indentation still shows what the writer meant.
"""

import re
from collections.abc import Iterator
from itertools import accumulate, islice

from tree_sitter import Node, Parser, Tree

# Every byte but a line feed becomes a space, so that offsets and lines stay true.
BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))

# Each try is a parse. This many lines of each kind of suspect are tried.
_SUSPECTS = 4

_BRACKET = re.compile(rb"""([][(){}])|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|(?:^|\s)(?://|#|/?\*\s).*""")
# Without this line the rest of a PHP file is text, which always parses.
_OPENING_TAG = b"<?php"
_CLOSING = re.compile(rb"\s*(?:[])}]|end\b)")


def repair(parser: Parser, source: bytes, broken: Tree) -> tuple[Tree, int, int] | None:
    """A tree with no error, and the offsets between which `source` was left out to get it."""
    lines = source.split(b"\n")
    offsets = [0, *accumulate(len(line) + 1 for line in lines)]
    suspects = {*islice(_unbalanced(lines), _SUSPECTS), *_error_rows(broken.root_node)[:_SUSPECTS]}
    blocks = [(row, _block_end(lines, row)) for row in sorted(suspects) if _OPENING_TAG not in lines[row]]
    for first, last in sorted(blocks, key=lambda block: block[1] - block[0]):
        start, end = offsets[first], offsets[last + 1] - 1
        edited = broken.copy()
        edited.edit(start, end, end, (first, 0), *[(last, len(lines[last]))] * 2)
        tree = parser.parse(source[:start] + source[start:end].translate(BLANKS) + source[end:], edited)
        if not tree.root_node.has_error:
            return tree, start, end
    return None


def _indent(line: bytes) -> int:
    return len(line) - len(line.lstrip())


def _unbalanced(lines: list[bytes]) -> Iterator[int]:
    """Rows that, by the indentation, leave a bracket open or should have opened one."""
    opened: list[int] = []
    last_at: dict[int, int] = {}
    for row, line in enumerate(lines):
        if not line.strip():
            continue
        indent, closing = _indent(line), bool(_CLOSING.match(line))
        while opened and _indent(lines[opened[-1]]) >= indent + closing:
            yield opened.pop()
        if (
            line[indent] in b")]}"
            and indent in last_at
            and (not opened or _indent(lines[opened[-1]]) < indent)
        ):
            opened.append(last_at[indent])
            yield last_at[indent]
        last_at[indent] = row
        for bracket in filter(None, _BRACKET.findall(line)):
            if bracket in b"([{":
                opened.append(row)
            elif opened:
                opened.pop()
    yield from reversed(opened)


def _error_rows(root: Node) -> list[int]:
    """Rows at which the parser skipped or made up something, the likeliest first."""
    errors = []
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if node.is_error or node.is_missing:
            errors.append(node)
        waiting += [child for child in node.children if child.has_error or child.is_error]
    errors.sort(key=lambda node: node.end_byte)
    rows = []
    for node in errors[:_SUSPECTS]:
        stray = [child.start_point[0] for child in node.children if not child.is_named]
        before = (node.prev_sibling or node).end_point[0]
        rows += [node.start_point[0], *stray[-1:], before, *stray[-2::-1]]
    return list(dict.fromkeys(rows))


def _block_end(lines: list[bytes], first: int) -> int:
    """The last row that belongs to the one at `first`: those indented under it, and what closes them."""
    indent, last = _indent(lines[first]), first
    for row in range(first + 1, len(lines)):
        line = lines[row]
        if not line.strip():
            continue
        joined = _CLOSING.match(line) or line.strip() == b"{"
        if _indent(line) < indent + (not joined):
            break
        last = row
    return last
