"""A source file from which pieces are being hidden."""

import re
from bisect import bisect
from collections import defaultdict
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from aidex_cli.code.preprocessor.keywords import KEYWORDS

_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))

_COMMENT_OR_LITERAL = re.compile(
    rb"""//(?:[^\\\n]++|\\\r?\n?)*+ | /\*.*?(?:\*/|\Z)
    | "(?<=R")([^\s()\\"]{0,16})\(.*?(?:\)\1"|\Z)
    | "(?:[^"\\\n]++|\\\r\n|\\.)*+"? | '(?:\\.[^'\n]{0,8}|[^'\\\n]{1,4})'""",
    re.DOTALL | re.VERBOSE,
)
_WORD = re.compile(rb"(?<![\w\x80-\xff])([A-Za-z_\x80-\xff][\w\x80-\xff]*+)([ \t]*\()?")
_SOLID = re.compile(rb"\S+")
_BRACKET = re.compile(rb"[(){}]")
_SPACE = re.compile(rb"\s*")
_LAST_TOKEN = re.compile(rb"\w+|\S")

# How far back a token is sought. It keeps the time linear where much has been hidden.
_LOOK_BACK = 4096


class Span(NamedTuple):
    """Hidden text, with as much of a syntax node as the readers of captures use."""

    start_byte: int
    end_byte: int
    start_point: tuple[int, int]
    end_point: tuple[int, int]

    @property
    def byte_range(self) -> tuple[int, int]:
        return self.start_byte, self.end_byte


class Draft:
    """`parsed` is for the grammar. `code` is the same with comments blank and literals all quotes."""

    def __init__(self, source: bytes) -> None:
        self.source = source
        self.parsed = bytearray(source)
        self.code = bytearray(_COMMENT_OR_LITERAL.sub(_filler, source))
        self.captures: defaultdict[str, list[Span]] = defaultdict(list)

    def capture(self, name: str, start: int, end: int) -> None:
        starts = self._line_starts
        row = bisect(starts, start) - 1
        last = row if end < starts[row + 1] else bisect(starts, end) - 1
        self.captures[name].append(Span(start, end, (row, start - starts[row]), (last, end - starts[last])))

    def hide(self, start: int, end: int) -> None:
        """Blank some code, whose names still count as calls and references."""
        for word in _WORD.finditer(self.code, start, end):
            if bytes(word[1]) not in KEYWORDS:
                self.capture("call" if word[2] else "ref", *word.span(1))
        self.blank(start, end)

    def blank(self, start: int, end: int) -> None:
        """Blank all but the comments."""
        has_comments = self.source.find(b"/", start, end) >= 0
        solid = (
            [run.span() for run in _SOLID.finditer(self.code, start, end)] if has_comments else [(start, end)]
        )
        for first, last in solid:
            self.parsed[first:last] = self.code[first:last] = self.source[first:last].translate(_BLANKS)

    def write(self, start: int, word: bytes) -> None:
        self.parsed[start : start + len(word)] = self.code[start : start + len(word)] = word

    def next(self, offset: int) -> int:
        """Where the first token from `offset` starts."""
        space = _SPACE.match(self.code, offset)
        return space.end() if space else offset

    def previous(self, offset: int) -> tuple[bytes, int]:
        """The word or mark before `offset` and its start. At the top of the file, a semicolon."""
        for reach in (80, _LOOK_BACK):
            start = max(offset - reach, 0)
            before = self.code[start:offset].rstrip()
            if (len(before) > 40 or reach == _LOOK_BACK) and (token := _LAST_TOKEN.match(before[:-80:-1])):
                return bytes(token[0][::-1]), start + len(before) - token.end()
        return b";", 0

    @cached_property
    def partners(self) -> dict[int, int]:
        """The offset of the other half of each parenthesis and brace that has one."""
        partners: dict[int, int] = {}
        parentheses: list[int] = []
        braces: list[int] = []
        for bracket in _BRACKET.finditer(self.code):
            mark, at = bracket[0], bracket.start()
            unclosed = parentheses if mark in b"()" else braces
            if mark in b"({":
                unclosed.append(at)
            elif unclosed:
                partners[at] = unclosed.pop()
                partners[partners[at]] = at
        return partners

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate([len(line) + 1 for line in self.source.split(b"\n")])]


def _filler(match: re.Match[bytes]) -> bytes:
    return (b" " if match[0].startswith(b"/") else b'"') * len(match[0])
