"""What has changed since a time or a commit: files, then symbols, then comments."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Literal

from aidex_cli.code.history.lines import NewLines, numbers
from aidex_cli.code.history.past import History, Outline, Past
from aidex_cli.code.index import Index
from aidex_cli.code.query import excerpt
from aidex_cli.code.symbols import Symbol, in_file
from aidex_cli.core import durations
from aidex_cli.core.errors import BadInput
from aidex_cli.core.records import Record
from aidex_cli.core.report import warn

Change = Literal["file", "symbol", "comment", "task", "note"]

_MARKED = r"\b(TODO|FIXME|HACK|XXX)\b"
# Files are compared this many at a time, so that a limit spares the parsing of the rest.
_FILES_AT_ONCE = 96
# With more pairs of gone and new files than this, only an exact copy counts as a rename.
_MOST_PAIRS = 10_000


def moment_or_commit(index: Index, since: str) -> tuple[float, str | None]:
    """The time that a user's words mean, and the commit if they name one."""
    try:
        return durations.past(since), None
    except BadInput as error:
        repository = next(iter(History(index).repositories), None)
        commit = repository.commit(since) if repository and not repository.prefix else None
        if not repository or not commit:
            raise BadInput(f"{error} A git revision, such as main or HEAD~3, will do too.") from None
        commit = repository.ask("merge-base", commit, "HEAD").strip() or commit
        return float(
            repository.ask("show", "--no-patch", "--no-show-signature", "--format=%ct", commit)
        ), commit


def changes(
    index: Index, since: float, commit: str | None = None, types: Collection[Change] = ("file", "symbol")
) -> Iterator[Record]:
    history = History(index)
    past = history.at_commit(history.repositories[0], commit) if commit else history.as_seen(since)
    if since < history.start < float("inf") and not history.repositories:
        warn(f"Without git, changes are known from {durations.iso(history.start)} on.")
    renamed = _renames(history, past)
    if "file" in types:
        for path in sorted(past.keys() - renamed.values()):
            change = "renamed" if path in renamed else file_change(history, past, path)
            yield {"type": "file", "change": change, "path": path, "was": renamed.get(path)}
    for path, former in renamed.items():
        past[path] = past.pop(former)
    if "symbol" in types:
        yield from symbol_changes(history, past)
    if "comment" in types:
        yield from _comments(history, past)


def file_change(history: History, past: Past, path: str) -> str:
    return "added" if past[path] is None else "changed" if path in history.present else "removed"


def symbol_changes(history: History, past: Past) -> Iterator[Record]:
    paths = sorted(path for path in past if history.present.get(path) or path not in history.present)
    for start in range(0, len(paths), _FILES_AT_ONCE):
        for path, then in sorted(history.outlines(past, paths[start : start + _FILES_AT_ONCE])):
            for record in _compared(then, in_file(history.index, path)):
                if record["kind"] != "namespace":
                    yield {"type": "symbol", "change": None, "path": path, **record}


def _compared(then: Outline, now: list[Symbol]) -> Iterator[Record]:
    """Overloads share a name: those that are the same are set aside, and the rest pair off in order."""
    same = set(then).intersection((each.symbol, each.kind, each.signature) for each in now)
    former: dict[str, list[tuple[str, str]]] = {}
    for symbol, kind, signature in then:
        if (symbol, kind, signature) not in same:
            former.setdefault(symbol, []).append((kind, signature))
    for each in now:
        if (each.symbol, each.kind, each.signature) not in same:
            was = former[each.symbol].pop(0)[1] if former.get(each.symbol) else None
            about = {"line": each.line, "symbol": each.symbol, "kind": each.kind, "signature": each.signature}
            yield {"change": "added" if was is None else "changed", **about, "was": was}
    for symbol, left in former.items():
        for kind, signature in left:
            yield {"change": "removed", "symbol": symbol, "kind": kind, "signature": signature}


def _renames(history: History, past: Past) -> dict[str, str]:
    """New source files that have most of the lines of one that has gone, each with that one's path."""
    gone = {path: then.checksums for path, then in past.items() if then and path not in history.present}
    new = {path: history.checksums(path) for path, then in past.items() if then is None and gone}
    exact = {checksums: path for path, checksums in gone.items() if checksums and any(numbers(checksums))}
    found = {
        path: exact.pop(checksums) for path, checksums in new.items() if checksums and checksums in exact
    }
    if len(exact) * (len(new) - len(found)) <= _MOST_PAIRS:
        left = {path: set(numbers(checksums)) - {0} for checksums, path in exact.items()}
        for path in sorted(new.keys() - found.keys()):
            lines = set(numbers(new[path])) - {0}
            shares = ((len(lines & then) / len(lines | then), former) for former, then in left.items())
            share, former = max(shares, default=(0, ""))
            if share >= 0.5:
                found[path] = former
                del left[former]
    return found


def _comments(history: History, past: Past) -> Iterator[Record]:
    """The first new line of each comment that has one. Those that mark unfinished work come first."""
    new, found = NewLines(history, past), []
    for path in sorted(past):
        sql = "SELECT json FROM comments JOIN files USING (id) WHERE path = ?"
        for (listed,) in history.index.rows(sql, (path,)):
            for first, comment in json.loads(listed):
                lines = [
                    (not re.search(_MARKED, text), path, line, text)
                    for line, text in enumerate(comment.split("\n"), first)
                    if line in new.of(path) and re.search(r"\w", text)
                ]
                found += [min(lines)] if lines else []
    for _, path, line, text in sorted(found):
        yield {"type": "comment", "change": "added", "path": path, "line": line, "text": excerpt(text, "")}
