"""Definitions as the index holds them, and finding the ones that a user names."""

import os
import re
from typing import NamedTuple

from aidex_cli.code.index import Index
from aidex_cli.code.store import IN_FILE, ITS_FILE
from aidex_cli.core.errors import BadInput


class Symbol(NamedTuple):
    path: str
    encoding: str
    name: str
    symbol: str
    kind: str
    line: int
    start_line: int
    end_line: int
    signature: str
    doc: str | None
    visibility: str | None
    static: int
    asynchronous: int
    bases: str | None

    @property
    def parent(self) -> str:
        """The dotted name of what holds it, or nothing."""
        return self.symbol[: -len(self.name) - 1]


COLUMNS = ", ".join(Symbol._fields)


class Target(NamedTuple):
    """What an argument names: `SYMBOL`, `PATH`, `PATH:SYMBOL`, `PATH:LINE` or `PATH:LINE-LINE`."""

    path: str | None = None
    symbol: str | None = None
    line: int | None = None
    end_line: int | None = None


def dotted(name: str) -> str:
    """`A::b`, `A#b`, `A->b` and `A\\b` as `A.b`."""
    marked = any(mark in name for mark in ":#>\\")
    return re.sub(r"(?<=\w)(::\$?|[#\\](?=\w)|->)(?=.)", ".", name) if marked else name


def last_name(name: str) -> str:
    return dotted(name).rpartition(".")[2] or name


def undecorated(name: str) -> str:
    """`$total`, `@total`, `:total` and `total()` as `total`."""
    return re.sub(r"^(?:\$|@@?|::?|\\)(?=\w)|(?<=[\w?!])\(\)$", "", name)


def in_file(index: Index, path: str) -> list[Symbol]:
    """A file's definitions in source order, outer ones first."""
    rows = index.rows(
        f"SELECT {COLUMNS} FROM files JOIN symbols ON {IN_FILE} WHERE path = ? ORDER BY symbols.id", (path,)
    )
    return list(map(Symbol._make, rows))


def named(index: Index, name: str) -> list[Symbol]:
    """The definitions whose dotted name is `name` or ends in it, whole matches first.

    Failing those, `name` may have a sigil, or start with a definition's package, module or namespace.
    """
    rows = index.rows(
        f"SELECT {COLUMNS} FROM symbols JOIN files ON {ITS_FILE} WHERE name IN (?, ?)",
        (name, last_name(name)),
    )
    wanted, candidates = dotted(name), list(map(Symbol._make, rows))
    found = [each for each in candidates if each.name == name or f".{each.symbol}".endswith(f".{wanted}")]
    if not found and (plain := undecorated(name)) != name:
        return named(index, plain)
    found = found or [each for each in candidates if _is_qualified(index, each, wanted)]
    return sorted(found, key=lambda each: (each.symbol != wanted, each.path, each.line))


def _is_qualified(index: Index, symbol: Symbol, wanted: str) -> bool:
    """Whether `wanted` is the symbol's dotted name after parts of its path or of its file's namespaces."""
    if not wanted.endswith(f".{symbol.symbol}"):
        return False
    namespaces = index.rows(
        f"SELECT name FROM files JOIN symbols ON {IN_FILE} WHERE path = ? AND kind = 'namespace'",
        (symbol.path,),
    )
    places = [
        "crate",
        index.project.name,
        os.path.splitext(symbol.path)[0],
        *(each for (each,) in namespaces),
    ]
    known = re.findall(r"\w+", " ".join(places).replace("-", "_"))
    return set(wanted.removesuffix(f".{symbol.symbol}").split(".")).issubset(known)


def members(index: Index, holder: Symbol) -> list[Symbol]:
    """What a definition holds, and the methods that files beside it add to it, as in Go."""
    folder = holder.path[: holder.path.rfind("/") + 1]
    rows = index.rows(
        f"SELECT {COLUMNS} FROM files JOIN symbols ON {IN_FILE} "
        "WHERE substr(path, 1, length(?1)) = ?1 AND NOT instr(substr(path, length(?1) + 1), '/') "
        "AND substr(symbol || '.', 1, length(?2)) = ?2 ORDER BY path != ?3, path, symbols.id",
        (folder, f"{holder.symbol}.", holder.path),
    )
    found = list(map(Symbol._make, rows))
    rivals = {each.path for each in found if each.symbol == holder.symbol} - {holder.path}
    return [each for each in found if each.symbol != holder.symbol and each.path not in rivals]


def at_line(index: Index, path: str, line: int) -> Symbol | None:
    """The definition that is named on a line, else the innermost one around it."""
    around = [each for each in in_file(index, path) if each.start_line <= line <= each.end_line]
    return next((each for each in around if each.line == line), around[-1] if around else None)


def parse_target(index: Index, argument: str) -> Target:
    project = index.project

    def is_file(path: str) -> bool:
        return any(os.path.isfile(os.path.join(project.root, each)) for each in project.readings(path))

    if not argument.strip():
        raise BadInput("A name is empty. Give a symbol, a path or PATH:LINE.")
    if is_file(argument) and (any(mark in argument for mark in "./") or not named(index, argument)):
        return Target(project.resolve(argument))
    if located := re.fullmatch(r"(.+?):([0-9]{1,9})(?:-([0-9]{1,9})|:.*)?", argument):
        path, line, end_line = project.resolve(located[1]), int(located[2]), located[3]
        if line < 1 or (end_line and int(end_line) < line):
            raise BadInput(f"{argument} names no lines. They count from 1, and a range runs upwards.")
        return Target(path, line=line, end_line=int(end_line) if end_line else None)
    for colon in re.finditer(":+", argument):
        if is_file(argument[: colon.start()]):
            return Target(project.resolve(argument[: colon.start()]), argument[colon.end() :])
    if re.search(r"\w[/\\]\w", argument) and not named(index, argument):
        return Target(project.resolve(argument))
    return Target(symbol=argument)


def definitions_of(index: Index, target: Target) -> list[Symbol]:
    """The definitions that a target names: for a whole file or a range, all that it holds."""
    if target.symbol is not None:
        return [each for each in named(index, target.symbol) if target.path in (None, each.path)]
    assert target.path is not None
    if target.line and not target.end_line:
        found = at_line(index, target.path, target.line)
        return [found] if found else []
    first, last = target.line or 1, target.end_line or float("inf")
    return [
        each for each in in_file(index, target.path) if each.start_line <= last and each.end_line >= first
    ]
