"""Captures that come from the text, where a grammar has no node. docs/languages.md has the format."""

import re
from bisect import bisect
from functools import cache
from typing import cast

from tree_sitter import Node

from aidex_cli.code.extract.recovery import BLANKS
from aidex_cli.code.extract.syntax import Captures
from aidex_cli.code.languages import query_text
from aidex_cli.code.preprocessor.draft import Span

_PART = re.compile(rb"[^.\s]+")


class _Lines:
    def __init__(self, source: bytes) -> None:
        self._starts = [0, *(match.end() for match in re.finditer(b"\n", source))]

    def node(self, start: int, end: int) -> Node:
        return cast(Node, Span(start, end, self._point(start), self._point(end)))

    def _point(self, offset: int) -> tuple[int, int]:
        row = bisect(self._starts, offset) - 1
        return row, offset - self._starts[row]


@cache
def _patterns(language: str) -> list[re.Pattern[bytes]]:
    named: dict[str, str] = {}
    patterns = []
    text = re.sub(r"\n;   +", "", query_text(language))
    for name, written in re.findall(r"^; (?:pattern|let (\w+)): ?(.*)$", text, flags=re.MULTILINE):
        pattern = re.sub(r"<<(\w+)>>", lambda use: f"(?:{named[use[1]]})", written)
        if name:
            named[name] = pattern
        else:
            patterns.append(re.compile(pattern.encode(), re.MULTILINE | re.DOTALL))
    return patterns


def add_text_captures(language: str, source: bytes, captures: Captures) -> None:
    """Adds what the language's patterns capture, and the parts of its `@dotted` names."""
    if not (patterns := _patterns(language)) and not captures["dotted"]:
        return
    lines = _Lines(source)
    _split_dotted(source, lines, captures)
    visible = source
    for pattern in patterns:
        # A digit lets one capture stand in several alternatives.
        groups = [
            (at, name.rstrip("0123456789").replace("_", ".")) for name, at in pattern.groupindex.items()
        ]
        keeps = any(capture == "keep" for _, capture in groups)
        left = bytearray(visible.translate(BLANKS) if keeps else visible)
        for match in pattern.finditer(visible):
            for at, capture in groups:
                start, end = match.span(at)
                if start == end:
                    continue
                if capture in ("keep", "hide", "comment"):
                    left[start:end] = match[at] if capture == "keep" else match[at].translate(BLANKS)
                if capture not in ("keep", "hide"):
                    captures[capture].append(lines.node(start, end))
        visible = bytes(left)


def _split_dotted(source: bytes, lines: _Lines, captures: Captures) -> None:
    """Each part of `A.B.C` is a reference. As a definition it is `C`, owned by `A.B`."""
    last_parts = {}
    for node in captures["dotted"]:
        parts = [lines.node(*part.span()) for part in _PART.finditer(source, *node.byte_range)]
        captures["ref"] += parts
        if len(parts) > 1:
            last_parts[node.byte_range] = parts[-1]
    for capture in [capture for capture in captures if capture.startswith("def.")]:
        for at, node in enumerate(captures[capture]):
            if last := last_parts.get(node.byte_range):
                captures[capture][at] = last
                captures["owner"].append(lines.node(node.start_byte, last.start_byte - 1))
