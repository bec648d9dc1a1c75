"""Reading JSON that came from outside. Every refusal names the place."""

import math
import re
from collections.abc import Collection, Iterator
from typing import Any, NoReturn

from aidex_cli.core.errors import BadInput, did_you_mean
from aidex_cli.graph.model import MAX_TEXT


class Fields:
    """A JSON object at `path` inside `origin`. Null is the same as missing."""

    def __init__(self, value: object, origin: str, path: str = "") -> None:
        self.origin, self.path = origin, path
        if not isinstance(value, dict):
            self.refuse("", "must be a JSON object")
        self.values: dict[str, Any] = value

    def __contains__(self, key: str) -> bool:
        return self.values.get(key) is not None

    def refuse(self, key: str, problem: str) -> NoReturn:
        place = self._place(key)
        raise BadInput(f"{self.origin}{': ' + place if place else ''} {problem}. Nothing was stored.")

    def only(self, known: Collection[str]) -> None:
        """A misspelt key would otherwise lose its content without a word."""
        for key in self.values:
            if key not in known:
                hint = did_you_mean(key, known).removesuffix("?") or f" Use {', '.join(known)}"
                self.refuse(key[:50], f"is not a field.{hint}")

    def text(self, key: str, longest: int = MAX_TEXT) -> str:
        return self.checked(key, self.values.get(key), longest)

    def required(self, key: str, longest: int = MAX_TEXT) -> str:
        """Text on one line, without spaces around it."""
        return " ".join(self.text(key, longest).split()) or self.refuse(key, "is missing or empty")

    def texts(self, key: str, longest: int = MAX_TEXT) -> list[str]:
        return [self.checked(f"{key}[{at}]", each, longest) for at, each in enumerate(self.array(key))]

    def array(self, key: str) -> list[Any]:
        return self._typed(key, list, "a list") or []

    def objects(self, key: str) -> Iterator["Fields"]:
        for at, each in enumerate(self.array(key)):
            yield self.inner(f"{key}[{at}]", each)

    def inner(self, key: str, value: object) -> "Fields":
        return Fields(value, self.origin, self._place(key))

    def flag(self, key: str) -> bool:
        return bool(self._typed(key, bool, "true or false"))

    def integer(self, key: str) -> int:
        value = int(self._typed(key, int, "a whole number") or 0)
        return value if abs(value) < 1 << 63 else self.refuse(key, "is out of range")

    def number(self, key: str) -> float:
        if type(self.values.get(key)) is int:
            return float(self.integer(key))
        value = float(self._typed(key, float, "a number") or 0)
        return value if math.isfinite(value) else self.refuse(key, "must be a finite number")

    def _typed(self, key: str, wanted: type, called: str) -> Any:
        value = self.values.get(key)
        return value if value is None or type(value) is wanted else self.refuse(key, f"must be {called}")

    def checked(self, key: str, value: object, longest: int = MAX_TEXT) -> str:
        if value is None:
            return ""
        if not isinstance(value, str):
            self.refuse(key, "must be text")
        if len(value) > longest:
            self.refuse(key, f"is longer than {longest:,} characters")
        if "\0" in value or (not value.isascii() and re.search("[\ud800-\udfff]", value)):
            self.refuse(key, "holds a NUL or half of a surrogate pair")
        return value

    def _place(self, key: str) -> str:
        return f"{self.path}.{key}" if self.path and key else self.path or key
