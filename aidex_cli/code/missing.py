"""Why a path or a name that a user gave leads nowhere, and what may have been meant."""

import os

from aidex_cli.code.index import Index
from aidex_cli.code.query import Query
from aidex_cli.code.symbols import Target, dotted
from aidex_cli.code.terms import Term
from aidex_cli.core.errors import NotFound, did_you_mean
from aidex_cli.core.report import warn

_MOST_SUGGESTED = 3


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
    near = index.rows("SELECT path FROM files WHERE instr(path, ?) LIMIT 500", (os.path.basename(path)[:3],))
    hint = _longer_paths(index, path) or did_you_mean(path, (each for (each,) in near))
    return NotFound(f"{path} does not exist.{hint or ' Paths start at the working directory or the root.'}")


def explain_unknown(index: Index, argument: str, target: Target) -> None:
    """Warn that an argument names no definition."""
    if not target.symbol:
        warn(f"{argument} names no definition in this project.")
        return
    hint = _longer_paths(index, argument) or _near_symbols(index, dotted(target.symbol))
    warn(f"{target.symbol} is not defined in {target.path or 'this project'}.{hint}")


def _longer_paths(index: Index, tail: str) -> str:
    found = index.rows(
        "SELECT path FROM files WHERE substr(path, -length(?1)) = ?1 ORDER BY length(path), path LIMIT ?2",
        (f"/{tail}", _MOST_SUGGESTED),
    )
    return f" Did you mean {', '.join(path for (path,) in found)}?" if found else ""


def _near_symbols(index: Index, symbol: str) -> str:
    """The other members of the same owner that are spelled alike, else any such names."""
    owner, _, name = symbol.rpartition(".")
    if owner:
        members = index.rows("SELECT DISTINCT name FROM symbols WHERE symbol = ? || name", (f"{owner}.",))
        if hint := did_you_mean(name, (each for (each,) in members)):
            return hint
    _, opening, names = (
        Query(index, Term(symbol, "exact", ignore_case=False)).near_names().partition(" Did you")
    )
    return opening + names
