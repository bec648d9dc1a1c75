"""Widgets and controls, from another process."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from aidex_cli.core.errors import BadInput
from aidex_cli.core.records import Record
from aidex_cli.core.service import Running
from aidex_cli.hub.client import ask, polls
from aidex_cli.hub.writing import check_size, json_or_text

# A control is a number or a text, and a program would take the text "false" for true.
_SWITCHES = {"true": 1, "false": 0}


def _value(text: str, kinds: tuple[type, ...] = (int, float)) -> Any:
    value = json_or_text(text)
    return value if type(value) in kinds else text


def widgets(
    hub: Running, ids: Sequence[str], group: str | None = None, samples: bool = False
) -> list[Record]:
    return list(ask(hub, "/aidex/widgets", ids=[id.strip() for id in ids], group=group, samples=samples))


def post(hub: Running, id: str, value: str | None, fields: Mapping[str, Any]) -> list[Record]:
    """Create or change a widget. Unlike a program on the wire, a user is told of what would be ignored."""
    check_size("The widget", id, value, *(each for each in fields.values() if isinstance(each, str)))
    kind = fields["type"] or next((each["type"] for each in widgets(hub, [id])), "label")
    parsed = value and _value(value, (int, float, list) if kind == "plot" else (int, float))
    if kind == "plot" and isinstance(parsed, str):
        raise BadInput(f"A plot takes a number, or a list like [1,2,3], not {value!r}.")
    if fields["color"]:
        from aidex_cli.hub.widgets import colour

        if not colour(fields["color"]):
            raise BadInput("--color must be cyan, blue, green, orange, purple, yellow, red or like #0af.")
    return widgets(hub, [ask(hub, "/panel", id=id, value=parsed, **{**fields, "type": kind})["id"]])


def clear(hub: Running, ids: Sequence[str]) -> list[Record]:
    if not all(id.strip() for id in ids):  # On the wire, a blank id means all.
        raise BadInput("An id is blank. Name a widget, or none at all to clear everything.")
    return [ask(hub, "/panel/clear", id=id) for id in ids or [""]]


def controls(hub: Running, ids: Sequence[str], after: int | None, wait: float | None) -> list[Record]:
    ids = [id.strip() for id in ids]
    for seconds in [None] if wait is None else polls(wait):
        found = ask(hub, "/aidex/values", ids=ids, after=after, wait=seconds)
        if found["controls"]:
            break
        after = max(after or 0, found.get("version", 0))
    return list(found["controls"])


def set_control(hub: Running, id: str, value: str, text: bool) -> Record:
    check_size("The value", id, value)
    return dict(
        ask(hub, "/aidex/request", id=id, value=value if text else _SWITCHES.get(value, _value(value)))
    )


def press(hub: Running, ids: Sequence[str]) -> Iterator[Record]:
    return (ask(hub, "/aidex/request", id=id) for id in ids)
