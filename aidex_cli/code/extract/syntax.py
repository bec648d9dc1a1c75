"""Parsing a file and running its language's query."""

import re
from collections import defaultdict
from functools import cache
from typing import Any

from tree_sitter import Node, Parser, Query, QueryCursor
from tree_sitter_language_pack import get_language

from aidex_cli.code.languages import languages, query_text

Captures = defaultdict[str, list[Node]]

# Every byte but a line feed becomes a space, so that offsets and lines stay true.
_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


@cache
def _compiled(name: str) -> tuple[Parser, Query]:
    grammar_name: Any = languages()[name].grammar
    grammar = get_language(grammar_name)
    return Parser(grammar), Query(grammar, query_text(name))


def parsed_part(name: str, source: bytes) -> bytes:
    """`source` with everything that the grammar should not see blanked out."""
    language = languages()[name]
    if language.regions:
        kept = bytearray(source.translate(_BLANKS))
        for region in re.finditer(language.regions.encode(), source):
            kept[region.start(1) : region.end(1)] = region[1]
        source = bytes(kept)
    if language.blank:
        source = re.sub(language.blank.encode(), lambda match: match[0].translate(_BLANKS), source)
    return source


def captures_of(name: str, source: bytes) -> Captures:
    """The nodes that each capture name got, in no order. One pass: walking the tree is the cost."""
    parser, query = _compiled(name)
    return defaultdict(list, QueryCursor(query).captures(parser.parse(parsed_part(name, source)).root_node))


def text(source: bytes, node: Node) -> str:
    return source[node.start_byte : node.end_byte].decode("utf-8", "replace")


def last_line(node: Node) -> int:
    """The line on which a node ends. One that takes in its line feed ends on the line before."""
    row, column = node.end_point
    return row + 1 if column or row == node.start_point[0] else row
