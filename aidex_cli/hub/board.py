"""The dashboard's widgets and the control values behind them. A refusal's text is a 400's `error`."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from aidex_cli.core.errors import BadInput
from aidex_cli.core.records import Record
from aidex_cli.hub.bodies import as_javascript, id_of, is_number, is_value
from aidex_cli.hub.changes import Changes
from aidex_cli.hub.widgets import CONTROLS, TYPES, Widget

MAX_WIDGETS = MAX_CONTROLS = 500
_LAST_PRESS = 1_000_000


class Board:
    def __init__(self, push: Callable[[str, Any], object]) -> None:
        self.widgets: dict[str, Widget] = {}
        self.values: dict[str, Any] = {}
        self.changes = Changes()
        # Rises with every set and press.
        self.version = 0
        # The version of the last write by an aidex command. What a program writes after it is a reply.
        self.asked = 0
        self._written: dict[str, int] = {}
        self._answered: dict[str, int] = {}
        self._push = push

    def post(self, posted: Mapping[str, Any]) -> str:
        """Create a widget, or merge into the one with that id."""
        id = _required(posted.get("id"))
        if id not in self.widgets:
            if posted.get("type") not in TYPES:
                raise BadInput(f"a new widget needs a type: {', '.join(TYPES)}")
            if len(self.widgets) >= MAX_WIDGETS:
                raise BadInput(f"the panel is full at {MAX_WIDGETS} widgets; clear some")
            self.widgets[id] = Widget(id)
        widget = self.widgets[id]
        widget.merge(posted)
        if widget.type in CONTROLS:
            if id not in self.values and len(self.values) < MAX_CONTROLS:
                seeded = widget.type != "button" and is_number(widget.value)
                self.values[id] = as_javascript(widget.value) if seeded else 0
            widget.value = self.values.get(id, widget.value)
        return id

    def clear(self, id: str) -> None:
        """Delete one widget with its control value, or with no id all of both."""
        for table in (self.widgets, self.values, self._written, self._answered):
            if id:
                table.pop(id, None)
            else:
                table.clear()

    def set(self, given: object, value: object) -> Record:
        id = _required(given)
        if not is_value(value):
            raise BadInput("value must be a finite number or a string")
        if id not in self.values and len(self.values) >= MAX_CONTROLS:
            raise BadInput(f"there are already {MAX_CONTROLS} controls; clear some")
        value = as_javascript(value)
        self.version += 1
        self.values[id], self._written[id] = value, self.version
        if id in self.widgets:
            self.widgets[id].merge({"value": value})
        self._push(id, value)
        self.changes.announce()
        return {"id": id, "value": value}

    def press(self, given: object) -> Record:
        id = _required(given)
        if id not in self.widgets or self.widgets[id].type != "button":
            raise BadInput(f"{id!r} is not a button; post a widget of type button first")
        count = self.values.get(id)
        return self.set(id, count + 1 if is_number(count) and count < _LAST_PRESS else 1)

    def dashboard(self, ids: Sequence[str], group: str | None, samples: bool) -> list[Record]:
        """Widgets in the order that they are laid out."""
        records = (widget.record(samples) for id, widget in self.widgets.items() if not ids or id in ids)
        return sorted((each for each in records if not group or each["group"] == group), key=_position)

    def controls(self, ids: Sequence[str]) -> list[Record]:
        return [
            {"id": id, "value": self.values[id], "version": self._written.get(id, 0)}
            for id in ids or self.values
            if id in self.values
        ]

    async def replies(self, ids: Sequence[str], after: int | None, wait: float) -> list[Record]:
        """The controls written since version `after`, or else those that no earlier wait has been given.

        Counting from the last request, not from now, catches a reply that came before the wait began.
        """
        start = self.asked or self.version
        since = {id: max(start, version) for id, version in self._answered.items()}
        deadline = asyncio.get_running_loop().time() + wait
        while True:
            fresh = [
                each
                for each in self.controls(ids)
                if each["version"] > (since.get(each["id"], start) if after is None else after)
            ]
            if fresh or not await self.changes.before(deadline):
                self._answered.update((each["id"], each["version"]) for each in fresh)
                return fresh


def _required(given: object) -> str:
    if id := id_of(given):
        return id
    raise BadInput("id must be a non-blank string")


def _position(record: Record) -> tuple[Any, ...]:
    group = record["group"]
    return group == "Default", group.casefold(), group, record["order"], record["label"].casefold()
