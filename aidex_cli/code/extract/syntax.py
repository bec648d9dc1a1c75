"""Parsing a file and running its language's query."""

import re
from collections import defaultdict
from functools import cache
from typing import Any, cast

from tree_sitter import Node, Parser, Query, QueryCursor
from tree_sitter_language_pack import get_language

from aidex_cli.code.extract.recovery import BLANKS, repair
from aidex_cli.code.languages import languages, query_text
from aidex_cli.code.preprocessor import preprocess
from aidex_cli.code.source import Unread

Captures = defaultdict[str, list[Node]]

# A query's work at each node grows with the node's depth. Each `.call()` of a chain is two levels.
_DEEPEST_SYNTAX = 10_000


@cache
def _compiled(name: str) -> tuple[Parser, Query]:
    grammar_name: Any = languages()[name].grammar
    grammar = get_language(grammar_name)
    return Parser(grammar), Query(grammar, query_text(name))


def parsed_part(name: str, source: bytes) -> bytes:
    """`source` with everything that the grammar should not see blanked out."""
    language = languages()[name]
    if language.regions:
        kept = bytearray(source.translate(BLANKS))
        for region in re.finditer(language.regions.encode(), source):
            kept[region.start(1) : region.end(1)] = region[1]
        source = bytes(kept)
    if language.blank:
        source = re.sub(language.blank.encode(), _blanked, source)
    return source


def _blanked(match: re.Match[bytes]) -> bytes:
    start, end = (at - match.start() for at in match.span(match.lastindex or 0))
    return match[0][:start] + match[0][start:end].translate(BLANKS) + match[0][end:]


def captures_of(name: str, source: bytes) -> Captures:
    """The nodes that each capture name got, in no order."""
    source, hidden = preprocess(source, languages()[name])
    captures = _queried(name, source)
    for capture, spans in hidden.items():
        captures[capture] += cast("list[Node]", spans)
    return captures


def _queried(name: str, source: bytes) -> Captures:
    """One pass: walking the tree is the cost."""
    parser, query = _compiled(name)
    source = parsed_part(name, source)
    tree = parser.parse(source)
    _check_depth(tree.root_node)
    captures = defaultdict(list, QueryCursor(query).captures(tree.root_node))
    if tree.root_node.has_error and (repaired := repair(parser, source, tree)):
        tree, start, end = repaired
        merged = defaultdict(list, QueryCursor(query).captures(tree.root_node))
        for capture, nodes in captures.items():  # The lines left out keep what was made of them.
            merged[capture] += [
                node for node in nodes if start <= node.start_byte and node.end_byte <= end + 1
            ]
        return merged
    return captures


def _check_depth(root: Node) -> None:
    """Looks only into nodes that have enough others under them to reach the limit."""
    level = [root]
    for left in range(_DEEPEST_SYNTAX, 0, -1):
        level = [child for node in level if node.descendant_count > left for child in node.named_children]
        if not level:
            return
    raise Unread(f"syntax nested over {_DEEPEST_SYNTAX:,} deep")


def text(source: bytes, node: Node) -> str:
    return source[node.start_byte : node.end_byte].decode("utf-8", "replace")


def last_line(node: Node) -> int:
    """The line on which a node ends. One that takes in its line feed ends on the line before."""
    row, column = node.end_point
    return row + 1 if column or row == node.start_point[0] else row
