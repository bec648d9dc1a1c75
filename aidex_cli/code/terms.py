"""What a query's term matches, in each mode."""

import re
from collections.abc import Callable
from typing import Literal

from aidex_cli.code import places
from aidex_cli.core.errors import BadInput

Mode = Literal["exact", "starts_with", "contains", "regex"]

_SECONDS_PER_NAME = 1.0
_PATTERNS = {"exact": r"^%s\Z", "starts_with": "^%s", "contains": "%s"}


class Term:
    def __init__(self, text: str, mode: Mode, ignore_case: bool) -> None:
        if not text.strip():
            raise BadInput("The term is empty. Give a name, or part of one with --mode contains.")
        self.text = text
        self.mode = mode
        self.literal = mode == "exact" and not ignore_case
        self._flags = re.IGNORECASE if ignore_case else 0
        self._tried: set[str] = set()
        self._matching: set[str] = set()
        self._search: Callable[[str], object] = text.__eq__
        if mode == "regex":
            self._search = _bounded_search(text, ignore_case)
        elif not self.literal:
            self._search = re.compile(_PATTERNS[mode] % re.escape(text), self._flags).search

    def matches(self, name: str) -> bool:
        return bool(self._among([name]))

    def _among(self, names: list[str]) -> list[str]:
        """Most names recur in many files, and each is tried once."""
        if untried := set(names) - self._tried:
            self._matching.update(filter(self._search, untried))
            self._tried |= untried
        return list(filter(self._matching.__contains__, names))

    def files_condition(self) -> tuple[str, tuple[str | bytes, ...]]:
        """SQL on `places` that holds for at least every file with a matching name."""
        if self.mode in ("exact", "starts_with"):
            phrase = '"' + self.text.lower().replace('"', '""') + '"' + "*" * (self.mode == "starts_with")
            if self.text.isprintable():
                return "places.id IN (SELECT rowid FROM names WHERE names MATCH ?)", (phrase,)
        if self.mode != "regex" and not self._flags:
            return "instr(packed, ?)", (self.text.encode(),)
        if self.mode != "regex" and self.text.isascii():
            return "instr(lower(packed), ?)", (self.text.lower(),)
        return "1", ()

    def names_in(self, packed: bytes) -> list[str]:
        return [self.text] if self.literal else self._among(places.names(packed))

    def words_in(self, comment: str) -> list[str]:
        """The matching words of one line of a comment. A term of several words is matched as a phrase."""
        if self.mode == "regex" or (self.text.isascii() and self.text.replace("_", "a").isalnum()):
            return self._among(re.findall(r"\w+", comment))
        return re.findall(re.escape(self.text), comment, self._flags)


def _bounded_search(pattern: str, ignore_case: bool) -> Callable[[str], object]:
    import regex

    try:
        compiled = regex.compile(pattern, regex.IGNORECASE if ignore_case else 0)
    except (regex.error, RecursionError, OverflowError) as error:
        raise BadInput(
            f"{pattern!r} is not a valid regular expression: {error}. Fix it, or use --mode contains."
        ) from None

    def search(name: str) -> object:
        try:
            return compiled.search(name, timeout=_SECONDS_PER_NAME)
        except TimeoutError:
            raise BadInput(f"{pattern!r} backtracks without end on {name}. Simplify its repeats.") from None

    return search
