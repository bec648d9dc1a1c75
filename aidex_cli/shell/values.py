"""Arguments as a shell or a client sent them, turned into the values that a signature asks for."""

import json
import math
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from aidex_cli.core import nesting
from aidex_cli.core.errors import BadInput, did_you_mean
from aidex_cli.shell.markers import Between, Prose
from aidex_cli.shell.signatures import Parameter

# What SQLite can store as an integer, with room to add.
_ANY_NUMBER = Between(-(2**62))

# A comma inside braces belongs to a glob such as *.{js,ts}, and one after a backslash to the value.
_ITEM = r"(?:\\,|\{[^{}]*\}|[^,])++"


def bind(parameters: Iterable[Parameter], given: Mapping[str, object], *, shell: bool) -> dict[str, Any]:
    """Keyword arguments for what was given. Null means not given, as clients often send it."""
    values = {}
    for parameter in parameters:
        label = parameter.label if shell else parameter.name
        value = given.get(parameter.name)
        if value == "" and not shell and (parameter.choices or parameter.type is not str):
            value = None
        if value is not None and parameter.many:
            value = [_convert(parameter, item, label) for item in _items(parameter, value)]
        elif isinstance(value, list) and len(value) == 1:  # A group's schema may offer a list here.
            value = _convert(parameter, value[0], label)
        elif value is not None:
            value = _convert(parameter, value, label)
        if parameter.required and value in (None, []):
            raise BadInput(f"{label} is required.")
        if value is not None:
            values[parameter.keyword] = value
    return values


def _items(parameter: Parameter, value: object) -> list[object]:
    if isinstance(value, str) and value.lstrip().startswith("["):
        with suppress(ValueError):
            value = nesting.loads(value)
    listed = isinstance(value, list | tuple)
    items: list[object] = list(value) if isinstance(value, list | tuple) else [value]
    if parameter.marker(Prose) or (listed and parameter.positional):
        return items
    pieces = (
        piece for item in items for piece in (re.findall(_ITEM, item) if isinstance(item, str) else [item])
    )
    trimmed = (piece.strip().replace("\\,", ",") if isinstance(piece, str) else piece for piece in pieces)
    return [piece for piece in trimmed if piece != ""]


def _convert(parameter: Parameter, value: object, label: str) -> Any:
    # A client may send JSON for a parameter that takes it as text.
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    if parameter.choices:
        return _choice(parameter.choices, text, label)
    if parameter.type is bool:
        return _choice(("true", "false"), text, label) == "true"
    if parameter.type is not str:
        return _number(parameter, text, label)
    if not text.isascii() and re.search("[\ud800-\udfff]", text):
        raise BadInput(f"{label} is not valid Unicode text. Pass it as UTF-8.")
    if "\0" in text:
        raise BadInput(f"{label} holds a NUL character. Remove it.")
    return text


def _choice(choices: tuple[str, ...], text: str, label: str) -> str:
    spelled = text.strip().lower().replace("-", "_")
    for choice in choices:
        if choice.lower().replace("-", "_") == spelled:
            return choice
    raise BadInput(f"{label} must be one of {', '.join(choices)}, not {text!r}.{did_you_mean(text, choices)}")


def _number(parameter: Parameter, text: str, label: str) -> float:
    whole = parameter.type is int
    try:
        number = int(text.strip().removesuffix(".0")) if whole else float(text)
    except ValueError:
        raise BadInput(f"{label} must be a {'whole ' * whole}number, not {text!r}.") from None
    bounds = parameter.marker(Between) or (_ANY_NUMBER if whole else None)
    if bounds and not number >= bounds.least:
        raise BadInput(f"{label} must be at least {bounds.least}, not {text}.")
    if bounds and number > bounds.greatest:
        raise BadInput(f"{label} must be at most {bounds.greatest}, not {text}.")
    if not math.isfinite(number):
        raise BadInput(f"{label} must be a finite number, not {text}.")
    return number
