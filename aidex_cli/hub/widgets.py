"""One dashboard widget: what a post may change, and how it should look."""

import re
import time
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any

from aidex_cli.core.records import Record
from aidex_cli.hub.bodies import is_number, is_value

CONTROLS = ("slider", "number", "toggle", "button")
TYPES = ("label", "progress", "gauge", "plot", *CONTROLS)

_SAMPLES = 200
_STALE_SECONDS = 3
_NEVER_STALE = ("slider", "number")
_MOST_DECIMALS = 20

# Nothing else is ever given out as a colour, so a page may put one straight into a style.
_COLOUR = re.compile("cyan|blue|green|orange|purple|yellow|red|#([0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})")
_STATES = {"green": "ok good up", "yellow": "warn warning", "red": "error crit fail", "grey": "off idle"}
_LIGHTS = {word: light for light, words in _STATES.items() for word in (light, *words.split())}


def colour(value: object) -> str | None:
    text = value.strip().lower() if isinstance(value, str) else ""
    return text if _COLOUR.fullmatch(text) else None


_FIELDS: dict[str, Callable[[Any], object]] = {
    **dict.fromkeys(("group", "label", "unit", "state"), lambda value: isinstance(value, str)),
    **dict.fromkeys(("order", "min", "max", "step", "warn", "crit", "decimals"), is_number),
    "type": lambda value: value in TYPES,
    "scale": lambda value: value in ("linear", "log"),
    "autoMin": lambda value: isinstance(value, bool),
    "color": colour,
}


class Widget:
    def __init__(self, id: str) -> None:
        self.id = id
        # Only what was sent, so that a plot can tell a range that was left out.
        self.fields: dict[str, Any] = {}
        self.value: Any = 0
        self._samples: deque[float] = deque(maxlen=_SAMPLES)
        self._heard = 0.0

    @property
    def type(self) -> str:
        return str(self.fields["type"])

    def merge(self, posted: Mapping[str, Any]) -> None:
        """Take the fields that are well typed, and keep the rest as they were."""
        self._heard = time.monotonic()
        self.fields.update(
            (name, new) for name, new in posted.items() if name in _FIELDS and _FIELDS[name](new)
        )
        value = posted.get("value")
        if self.type != "plot":
            self._samples.clear()
            self.value = value if is_value(value) else self.value
            return
        if isinstance(value, list):
            self._samples = deque(filter(is_number, value), _SAMPLES)
        elif is_number(value):
            self._samples.append(value)
        self.value = self._samples[-1] if self._samples else 0

    def record(self, samples: bool) -> Record:
        get, age = self.fields.get, time.monotonic() - self._heard
        record = {
            "id": self.id,
            "type": self.type,
            "group": get("group", "").strip() or "Default",
            "label": get("label") or self.id,
            "order": get("order", 0),
            "value": self.value,
            "unit": get("unit") or ("ON|OFF" if self.type == "toggle" else None),
            "state": get("state"),
            "color": colour(get("color")) or "cyan",
        }
        if self.type not in ("label", "toggle", "button"):
            record |= {"min": get("min", 0), "max": get("max", 100)}
        if self.type in ("slider", "number"):
            record["step"] = get("step", 1)
        if self.type == "plot":
            record |= self._plot(samples)
        if "warn" in self.fields or "crit" in self.fields:
            top = get("max", 100)
            record |= {"warn": get("warn", top * 0.7), "crit": get("crit", top * 0.9)}
        stale = age > _STALE_SECONDS and self.type not in _NEVER_STALE
        return record | {"tone": self._tone(record), "age": round(age, 2), "stale": stale}

    def _plot(self, samples: bool) -> Record:
        get, history = self.fields.get, self._samples
        low, high = (min(history), max(history)) if history else (0, 100)
        floor = low if get("autoMin") and history else get("min", low)
        ceiling = get("max", high)
        if get("scale") == "log":
            floor, ceiling = max(floor, 1), max(ceiling, 1)
        record = {
            "min": floor,
            "max": ceiling if ceiling > floor else floor + 1.0,
            "scale": get("scale", "linear"),
        }
        if "decimals" in self.fields:
            record["decimals"] = min(max(int(get("decimals", 0)), 0), _MOST_DECIMALS)
        if history:
            mean = float(f"{sum(sample / len(history) for sample in history):.12g}")
            record |= {"low": low, "high": high, "mean": mean, "count": len(history)}
        return record | {"samples": list(history) if samples else None}

    def _tone(self, record: Record) -> Any:
        """The colour to draw now: an LED's, a threshold's, or else the widget's own."""
        if self.type == "gauge" and isinstance(self.value, str):
            word = (record["state"] or self.value).strip().lower()
            return _LIGHTS.get(word) or colour(word) or record["color"]
        if "warn" in record and is_number(self.value):
            if self.value >= record["crit"]:
                return "red"
            if self.value >= record["warn"]:
                return "yellow"
        return record["color"]
