"""What stands before a name in the source: the `a.b()` of `a.b().name`."""

import re
from typing import NamedTuple

from aidex_cli.code.calls.codebase import File

# A receiver or a call that is longer than this is left unresolved.
_MOST_LINES = 12
_MOST_CHARACTERS = 600

_WORD = re.compile(r"\w")
_NAME = re.compile(r"[\w$#]+")


class Step(NamedTuple):
    name: str
    called: bool = False


def columns(text: str, name: str) -> list[int]:
    """Where `name` stands in `text` as a whole word."""
    found, end = [], 0
    while (at := text.find(name, end)) >= 0:
        end = at + len(name)
        if not _WORD.search(text[at - 1 : at] + text[end : end + 1]):
            found.append(at)
    return found


def marked(text: str, name: str) -> str:
    """`text` with `§` for each `name`, as the dialects' patterns expect."""
    text = text[:_MOST_CHARACTERS]
    for at in reversed(columns(text, name)):
        text = f"{text[:at]}§{text[at + len(name) :]}"
    return text


def receiver(file: File, line: int, column: int) -> list[Step] | None:
    """The names that lead to the one at `column`: none if it is bare, None if they are more than names."""
    dialect, steps = file.dialect, list[Step]()
    before = file.text(line)[max(0, column - _MOST_CHARACTERS) : column]
    first = line - _MOST_LINES

    def with_line_above() -> str | None:
        nonlocal line
        line -= 1
        above = file.text(line)
        return None if line < first or dialect.comment in above or len(above) > _MOST_CHARACTERS else above

    while True:
        before = before.rstrip() or (with_line_above() or "").rstrip()
        if not before.endswith(dialect.separators) or before.endswith("..."):
            return steps
        separator = next(filter(before.endswith, dialect.separators))
        before = before[: -len(separator)]
        if separator in ("::", "\\") and not (_WORD.match(before[-1:]) or before.endswith((">", ")"))):
            return steps
        before = before.rstrip(" \t?!") or (with_line_above() or "").rstrip()
        if called := before.endswith(")"):
            while (opening := _opening(before)) < 0:
                if (above := with_line_above()) is None:
                    return None
                before = above + before
            before = before[:opening]
        backwards = _NAME.match(before[::-1])
        if backwards is None:
            return None
        start = len(before) - backwards.end()
        steps.insert(0, Step(before[start:], called))
        before = before[:start]


def ends_statement(file: File, line: int, text: str) -> bool:
    """Whether nothing follows the brackets that `text`, the end of a line, starts with."""
    depth = 0
    for number in range(line, line + _MOST_LINES):
        text = text if number == line else file.text(number)
        for at, character in enumerate(text):
            depth += (character in "({") - (character in ")}")
            if not depth:
                rest = text[at + 1 :].partition(file.dialect.comment)[0].strip(" ;")
                return not rest and not file.text(number + 1).lstrip().startswith(file.dialect.separators)
    return False


def _opening(text: str) -> int:
    depth = 0
    for at in range(len(text) - 1, -1, -1):
        depth += (text[at] == ")") - (text[at] == "(")
        if not depth:
            return at
    return -1
