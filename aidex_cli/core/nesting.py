"""JSON from outside, with one limit on its depth. Python's own differs between versions and call stacks."""

import json
from collections.abc import Callable
from typing import Any

MAX_DEPTH = 100


class TooDeep(ValueError):
    def __init__(self) -> None:
        super().__init__(f"it is nested more than {MAX_DEPTH} deep")


def loads(text: str, parse: Callable[[str], Any] = json.loads) -> Any:
    """Raises ValueError for what is not JSON, and TooDeep, which is one, past the limit."""
    try:
        value = parse(text)
    except RecursionError:
        raise TooDeep from None
    if _nests(value) and text.count("{") + text.count("[") > MAX_DEPTH:
        level = [value]
        for _ in range(MAX_DEPTH):
            members = (each.values() if isinstance(each, dict) else each for each in level)
            level = [each for some in members for each in some if _nests(each)]
        if level:
            raise TooDeep
    return value


def _nests(value: Any) -> bool:
    return isinstance(value, dict | list)
