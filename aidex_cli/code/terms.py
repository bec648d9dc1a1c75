"""What a query's term matches, in each mode."""

import re
from typing import Literal

from aidex_cli.code import places
from aidex_cli.core.errors import BadInput

Mode = Literal["exact", "starts_with", "contains", "regex"]


class Term:
    def __init__(self, text: str, mode: Mode, ignore_case: bool) -> None:
        if not text.strip():
            raise BadInput("The term is empty. Give a name, or part of one with --mode contains.")
        self.text = text
        self.mode = mode
        self.literal = mode == "exact" and not ignore_case
        self._flags = re.IGNORECASE if ignore_case else 0
        self._verdicts: dict[str, bool] = {}
        escaped = re.escape(text)
        self._source = {"exact": rf"^{escaped}\Z", "starts_with": f"^{escaped}", "contains": escaped}.get(
            mode, text
        )
        if mode == "regex":
            try:
                re.compile(text)
            except (re.error, RecursionError, OverflowError) as error:
                raise BadInput(
                    f"{text!r} is not a valid regular expression: {error}. Fix it, or use --mode contains."
                ) from None

    def matches(self, name: str) -> bool:
        if name not in self._verdicts:
            self._verdicts[name] = re.search(self._source, name, self._flags) is not None
        return self._verdicts[name]

    def files_condition(self) -> tuple[str, tuple[str | bytes, ...]]:
        """SQL on `places` that holds for at least every file with a matching name."""
        if self.mode in ("exact", "starts_with"):
            phrase = '"' + self.text.lower().replace('"', '""') + '"' + "*" * (self.mode == "starts_with")
            if self.text.isprintable():
                return "places.id IN (SELECT rowid FROM names WHERE names MATCH ?)", (phrase,)
        if self.mode != "regex" and not self._flags:
            return "instr(packed, ?)", (self.text.encode(),)
        return "1", ()

    def names_in(self, packed: bytes) -> list[str]:
        return [self.text] if self.literal else list(filter(self.matches, places.names(packed)))

    def words_in(self, comment: str) -> list[str]:
        """The matching words of one line of a comment. A term of several words is matched as a phrase."""
        if self.mode == "regex" or (self.text.isascii() and self.text.replace("_", "a").isalnum()):
            return list(filter(self.matches, re.findall(r"\w+", comment)))
        return re.findall(re.escape(self.text), comment, self._flags)
