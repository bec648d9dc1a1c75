"""The signatures of files, folders and globs."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence

from aidex_cli.code.globs import is_glob, matcher
from aidex_cli.code.index import Index
from aidex_cli.code.store import ITS_FILE
from aidex_cli.code.symbols import COLUMNS, Symbol, in_file
from aidex_cli.core.errors import NotFound, did_you_mean
from aidex_cli.core.records import Record
from aidex_cli.core.report import warn


def outline(
    index: Index, patterns: Sequence[str], kinds: Collection[str], name: str | None
) -> Iterator[Record]:
    """The definitions in the chosen files, or in all, that are of those kinds and have `name` in theirs."""
    wanted = (name or "").lower()
    paths = _paths(index, patterns or [index.root])
    if wanted.isascii() and wanted:  # Most of a project's files hold no match, and need not be visited.
        rows = index.rows(
            f"SELECT {COLUMNS} FROM symbols JOIN files ON {ITS_FILE} "
            "WHERE instr(lower(symbol), ?) ORDER BY symbols.id",
            (wanted,),
        )
        found = sorted(
            (Symbol._make(row) for row in rows if row[0] in paths), key=lambda each: paths[each.path]
        )
        symbols = iter(found)
    else:
        symbols = (symbol for path in paths for symbol in in_file(index, path))
    for symbol in symbols:
        if (not kinds or symbol.kind in kinds) and wanted in (
            symbol.symbol if "." in wanted else symbol.name
        ).lower():
            yield signature_record(symbol)


def signature_record(symbol: Symbol) -> Record:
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
    """For text, which has no `parent`: each signature is indented under the ones that hold it."""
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


def why_unread(index: Index, path: str) -> str | None:
    """Why the index has no symbols for a path, or None if it was read."""
    rows = index.rows("SELECT language, skipped FROM files WHERE path = ?", (path,))
    if not rows:
        there = os.path.lexists(os.path.join(index.root, path))
        return f"{path} is ignored or excluded." if there else f"{path} does not exist."
    [(language, skipped)] = rows
    if skipped:
        return f"{path} was skipped: {skipped}."
    return None if language else f"{path} is not in a language that aidex reads."


def missing_path(index: Index, path: str) -> NotFound:
    name = os.path.basename(path)
    near = index.rows("SELECT path FROM files WHERE instr(path, ?) LIMIT 500", (name[:3],))
    hint = (
        did_you_mean(path, (each for (each,) in near)) or " Paths start at the working directory or the root."
    )
    return NotFound(f"{path} does not exist.{hint}")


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
