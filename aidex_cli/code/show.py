"""The source of a symbol, a place or a file."""

import os
from collections.abc import Iterator

from aidex_cli.code.index import Index
from aidex_cli.code.missing import explain_unknown, missing_path, why_unread
from aidex_cli.code.source import Unread, read_bytes, read_lines
from aidex_cli.code.symbols import Symbol, definitions_of, parse_target
from aidex_cli.core.errors import BadInput
from aidex_cli.core.records import Record
from aidex_cli.core.report import warn
from aidex_cli.core.text import text_of

# Two pieces, once escaped as JSON, fit one page of MCP.
_PIECE_CHARACTERS = 3400
# A line that is in no definition comes with this many on each side.
_LINES_AROUND = 5


def show(index: Index, argument: str) -> Iterator[Record]:
    """The source that one argument names, in consecutive pieces."""
    target = parse_target(index, argument)
    whole = target.symbol is None and (target.line is None or target.end_line is not None)
    symbols = [] if whole else definitions_of(index, target)
    for symbol in symbols:
        yield from _source_of(index, symbol)
    if symbols:
        return
    if any(os.path.isdir(os.path.join(index.root, each)) for each in index.project.readings(argument)):
        warn(f"{argument} is a folder. `sig` lists what it defines.")
        return
    if target.symbol is not None:
        explain_unknown(index, argument, target)
        return
    assert target.path is not None
    lines = _file_lines(index, target.path)
    if target.line and target.line > len(lines):
        raise BadInput(f"{target.path} has {len(lines)} lines. Give a line up to that.")
    first, last = target.line or 1, target.end_line or len(lines)
    if not whole:
        first, last = max(1, first - _LINES_AROUND), first + _LINES_AROUND
    yield from _pieces(target.path, lines, first, last, {})


def _source_of(index: Index, symbol: Symbol) -> Iterator[Record]:
    """A definition with the decorators and doc comment above it."""
    lines = read_lines(index.root, symbol.path, symbol.encoding, symbol.end_line)
    return _pieces(
        symbol.path, lines, symbol.start_line, symbol.end_line, {"symbol": symbol.symbol, "kind": symbol.kind}
    )


def _file_lines(index: Index, path: str) -> list[str]:
    """Any text file of the project. An ignored one is not: that is where secrets are kept."""
    if not index.rows("SELECT 1 FROM files WHERE path = ?", (path,)):
        if not os.path.lexists(os.path.join(index.root, path)):
            raise missing_path(index, path)
        raise BadInput(f"{why_unread(index, path)} Name a file that `aidex files` lists.")
    try:
        text = text_of(read_bytes(os.path.join(index.root, path)))
    except Unread as reason:
        raise BadInput(f"{path} cannot be shown: {reason}.") from None
    if text is None:
        raise BadInput(f"{path} cannot be shown: it is not text.")
    return text.removesuffix("\n").split("\n")


def _pieces(path: str, lines: list[str], first: int, last: int, about: Record) -> Iterator[Record]:
    last = min(last, len(lines))
    while first <= last:
        end, size = first, len(lines[first - 1])
        while end < last and (size := size + len(lines[end]) + 2) <= _PIECE_CHARACTERS:
            end += 1
        yield {
            "path": path,
            "line": first,
            "end_line": end,
            **about,
            "source": "\n".join(lines[first - 1 : end]),
        }
        first = end + 1
