"""What the source says of a variable's type."""

import re
from typing import NamedTuple

from aidex_cli.code.calls.codebase import Definition, File
from aidex_cli.code.calls.receivers import ends_statement, marked

_MADE = r"§(?:, \w+)?\s*:?= ?(?:new +|&|try )?\\?([^\W\d][\w.:\\]*)(?:<[^()=;]*>)? ?(?=[({]|;?$)"


class Clue(NamedTuple):
    """A type's name as it is written on a line, or with `called` the name of what gave the value."""

    line: int
    written: str
    called: bool


def bindings(file: File, name: str, scope: Definition | None) -> list[tuple[int, Clue | None]]:
    """The lines of a function, or of the whole file, that bind a name, each with any clue to its type."""
    dialect = file.dialect
    name = name.removeprefix("$") if "$this" in dialect.selves else name
    first, last = (scope.line, scope.end_line) if scope else (1, len(file.lines))
    lines = {at for at, role in file.places(name) if role == "ref" and first <= at <= last}
    found: list[tuple[int, Clue | None]] = []
    if scope and lines:
        header = marked(scope.signature[max(0, scope.signature.find("(")) :], name)
        if "§" in header and (
            (clue := _declared(file, first, header)) or re.search(dialect.parameter, header)
        ):
            found.append((first, clue))
    for at in sorted(lines):
        if text := _binding(file, at, name):
            clue = _declared(file, at, text) or _made(file, at, text)
            if clue or not (dialect.typed and found and text.lstrip().startswith("§ = ")):
                found.append((at, clue))
    return found


def held_by(value: Definition) -> Clue | None:
    """The same for a field or a top-level variable."""
    file = value.file
    declared = _declared(file, value.line, marked(value.signature, value.name))
    if declared is None and file.dialect.unit == "folder":
        declared = _declared(file, value.line, "var " + marked(value.signature, value.name))
    return declared or _made(file, value.line, marked(file.text(value.line), value.name))


def result_of(function: Definition) -> Clue | None:
    written = _type(function.file.dialect.returns, marked(function.signature, function.name))
    return Clue(function.line, written, called=False) if written else None


def _declared(file: File, line: int, text: str) -> Clue | None:
    written = _type(file.dialect.declares, text)
    return Clue(line, written, called=False) if written else None


def _made(file: File, line: int, text: str) -> Clue | None:
    found = re.search(_MADE, text)
    if not found:
        return None
    rest = text[found.end() :]
    if rest[:1] in ("(", "{"):
        return Clue(line, found[1], called=True) if ends_statement(file, line, rest) else None
    return Clue(line, found[1], called=True) if found[1].endswith(f".{file.dialect.maker}") else None


def _type(pattern: str, text: str) -> str | None:
    found = re.search(pattern, text) if pattern else None
    return found[1] if found else None


def _binding(file: File, line: int, name: str) -> str | None:
    """A line with `name` marked, if it binds that."""
    text = marked(file.text(line), name)
    # `a.name` is another name, and `name.a` only uses it.
    for separator in file.dialect.separators:
        text = text.replace(separator + "§", separator + name).replace("§" + separator, name + separator)
    return text if "§" in text and re.search(file.dialect.binds, text) else None
