"""What the source says of a variable's type."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from aidex_cli.code.calls.codebase import Definition, File
from aidex_cli.code.calls.receivers import ends_statement, marked

_MADE = r"§(?:, \w+)?\s*:?= ?(?:new +|&|try )?\\?([^\W\d][\w.:\\]*)(?:<[^()=;]*>)? ?(?=[({]|;?$)"
# Emptying a variable says nothing of its type: nothing can be called on it then.
_EMPTIED = r"^\s*(?:let|var) §;?$|§ = (?:None|null|nil|undefined);?$"
_ASSIGNED = r"\s*(?:(?:[\w$]+(?:\.|->))|@)?§ = "
# A line that is one item of a list, and how far away that list's brackets are looked for.
_ITEM = r"\s+(?:\.\.\.|\*|\w+: )?§(?:\??: [^=]*| = .*)?,?$"
_LONGEST_LIST = 40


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


def in_block(file: File, line: int, bound: Sequence[tuple[int, Clue | None]], name: str) -> list[Clue | None]:
    """Of a file's bindings, those of the innermost block around `line` that declares the name."""
    for declared, _ in reversed(bound):
        if declared <= line and re.match(file.dialect.block_variable, text := file.text(declared)):
            end = _shallower(file, indent(text), range(declared + 1, len(file.lines) + 1)) or len(file.lines)
            if line <= end:
                inside = ((marked(file.text(at), name), clue) for at, clue in bound if declared <= at <= end)
                return [clue for text, clue in inside if clue or not re.search(_EMPTIED, text)] or [None]
    return []


def held_by(value: Definition) -> list[Clue | None]:
    """The clue in a field's or a top-level variable's declaration, or else in each of its assignments."""
    file = value.file
    declared = _declared(file, value.line, marked(value.signature, value.name))
    if declared is None and file.dialect.unit == "folder":
        declared = _declared(file, value.line, "var " + marked(value.signature, value.name))
    if declared:
        return [declared]
    texts = {value.line: marked(file.text(value.line), value.name)}
    for at, _ in () if file.dialect.typed else file.places(value.name):
        text = marked(file.text(at), value.name)
        if re.match(_ASSIGNED, text) and value.parent in ("", *(each.symbol for each in file.around(at))):
            texts[at] = text
    return [_made(file, at, text) for at, text in texts.items() if not re.search(_EMPTIED, text)]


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
    if "§" not in text:
        return None
    if re.search(file.dialect.binds, text):
        return text
    listed = _bracketed(file, line, text) if re.match(_ITEM, text) else ""
    return listed if listed and re.search(file.dialect.binds, listed) else None


def _bracketed(file: File, line: int, item: str) -> str:
    """An item of a list that takes several lines, between the lines that open and close it."""
    above, below = range(line - 1, line - _LONGEST_LIST, -1), range(line + 1, line + _LONGEST_LIST)
    opening, closing = (file.text(_shallower(file, indent(item), each)).strip() for each in (above, below))
    enclosed = opening.endswith(("(", "[", "{")) and closing.startswith((")", "]", "}"))
    return opening + item.strip() + closing if enclosed else ""


def _shallower(file: File, depth: int, lines: range) -> int:
    """The first of the lines that is indented less than `depth`, or 0."""
    return next((at for at in lines if (text := file.text(at)).strip() and indent(text) < depth), 0)


def indent(text: str) -> int:
    return len(text) - len(text.lstrip())
