"""The signatures of files, folders, globs and types."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain

from aidex_cli.code.globs import is_glob, matcher
from aidex_cli.code.index import Index
from aidex_cli.code.missing import missing_path, why_unread
from aidex_cli.code.store import ITS_FILE
from aidex_cli.code.symbols import COLUMNS, Symbol, definitions_of, in_file, members, parse_target
from aidex_cli.core.records import Record
from aidex_cli.core.report import warn


def outline(
    index: Index, patterns: Sequence[str], kinds: Collection[str], name: str | None
) -> Iterator[Record]:
    """The definitions in the chosen places, or in all, that are of those kinds and have `name` in theirs."""
    wanted = (name or "").lower()
    named = {pattern: _definitions(index, pattern) for pattern in patterns}
    places = [pattern for pattern, found in named.items() if not found] if named else [index.root]
    symbols = chain(*named.values(), _in_files(index, _paths(index, places), wanted))
    for symbol in symbols:
        spelled = symbol.symbol if "." in wanted else symbol.name
        if (not kinds or symbol.kind in kinds) and wanted in spelled.lower():
            yield _record(symbol)


def _definitions(index: Index, pattern: str) -> list[Symbol]:
    """What an argument names, with its members, unless it is a path or a glob."""
    paths = (os.path.join(index.root, each) for each in index.project.readings(pattern))
    if not pattern.strip() or is_glob(pattern) or any(map(os.path.lexists, paths)):
        return []
    found = definitions_of(index, parse_target(index, pattern))
    return list(dict.fromkeys(each for holder in found for each in (holder, *members(index, holder))))


def _in_files(index: Index, paths: dict[str, int], wanted: str) -> Iterable[Symbol]:
    """At least the definitions that have `wanted` in their dotted names."""
    if not (wanted and wanted.isascii()):
        return (symbol for path in paths for symbol in in_file(index, path))
    # Most of a project's files hold no match, and need not be visited.
    rows = index.rows(
        f"SELECT {COLUMNS} FROM symbols JOIN files ON {ITS_FILE} "
        "WHERE instr(lower(symbol), ?) ORDER BY symbols.id",
        (wanted,),
    )
    return sorted((Symbol._make(row) for row in rows if row[0] in paths), key=lambda each: paths[each.path])


def _record(symbol: Symbol) -> Record:
    return {
        "path": symbol.path,
        "line": symbol.line,
        "end_line": symbol.end_line,
        "kind": symbol.kind,
        "name": symbol.name,
        "symbol": symbol.symbol,
        "signature": symbol.signature,
        "parent": symbol.parent,
        "visibility": symbol.visibility,
        "static": bool(symbol.static) or None,
        "async": bool(symbol.asynchronous) or None,
        "doc": symbol.doc,
    }


def indented(records: Iterable[Record]) -> Iterator[Record]:
    """For text, which has no `symbol`: each signature is indented under the ones that hold it."""
    around: list[Record] = []
    for record in records:
        around = [
            outer
            for outer in around
            if outer["path"] == record["path"]
            and outer["line"] <= record["line"] <= outer["end_line"]
            and record["symbol"].startswith(outer["symbol"] + ".")
        ]
        yield {**record, "signature": "  " * len(around) + record["signature"]}
        around.append(record)


def _paths(index: Index, patterns: Sequence[str]) -> dict[str, int]:
    """The indexed files that the patterns choose, each with its place in the order asked for."""
    chosen: dict[str, None] = {}
    everything: list[str] | None = None
    for pattern in patterns:
        negated = pattern.startswith("!")
        path = index.project.resolve(pattern.removeprefix("!"))
        full = os.path.join(index.root, path)
        if not negated and (os.path.isfile(full) or not (os.path.isdir(full) or is_glob(pattern))):
            if len(patterns) == 1 and not os.path.lexists(full):
                raise missing_path(index, path)
            # One of many, as from `git diff --name-only`, must not stop the rest.
            if reason := why_unread(index, path):
                warn(reason)
            chosen[path] = None
            continue
        if everything is None:
            everything = [
                each for (each,) in index.rows("SELECT path FROM files WHERE encoding NOT NULL ORDER BY path")
            ]
        fits = matcher(index.project, pattern.removeprefix("!"))
        if negated:
            chosen = {each: None for each in chosen or everything if not fits(each)}
        else:
            chosen.update(dict.fromkeys(filter(fits, everything)))
    return {path: place for place, path in enumerate(chosen)}
