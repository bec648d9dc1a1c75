"""The hub's dashboard of live widgets."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Literal

from aidex_cli.core import durations
from aidex_cli.core.records import Record
from aidex_cli.hub import client, panel
from aidex_cli.shell.call import Call
from aidex_cli.shell.markers import Between, Piped


def set_(
    call: Call,
    id: str,
    value: str | None = None,
    *,
    type: Literal["label", "progress", "gauge", "plot", "slider", "number", "toggle", "button"] | None = None,
    group: str | None = None,
    label: str | None = None,
    order: float | None = None,
    unit: str | None = None,
    min: float | None = None,
    max: float | None = None,
    step: float | None = None,
    warn: float | None = None,
    crit: float | None = None,
    color: str | None = None,
    state: str | None = None,
    scale: Literal["linear", "log"] | None = None,
    decimals: Annotated[int | None, Between(0, 20)] = None,
    auto_min: bool | None = None,
) -> Iterable[Record]:
    """Create a widget or change one. What is not given stays as it was.

    Args:
        id: The widget's name.
        value: A number or text. A plot appends a number, and a JSON list replaces its history. A control
            takes it only as its first value: change that with `aidex control set`.
        type: What it shows. A new widget is a label unless this says otherwise.
        group: The heading that it goes under.
        label: Its caption.
        order: Its place in the group.
        unit: A suffix for the value, or a toggle's two captions as ON|OFF.
        min: The bottom of its range.
        max: The top of its range.
        step: The increment of a slider or number.
        warn: Yellow from this value up.
        crit: Red from this value up.
        color: cyan, blue, green, orange, purple, yellow, red or #hex.
        state: What colours a gauge that shows text: ok, warn, error, off or a colour.
        scale: A plot's axis.
        decimals: The precision of a plot's statistics.
        auto_min: Let a plot's floor follow its lowest sample.

    Example:
        aidex panel set queue 42 --type gauge --max 200 --warn 150
    """
    numbers = {"order": order, "min": min, "max": max, "step": step, "warn": warn, "crit": crit}
    fields = {
        "type": type,
        "group": group,
        "label": label,
        "unit": unit,
        "color": color,
        "state": state,
        **{
            name: int(each) if each is not None and each.is_integer() else each
            for name, each in numbers.items()
        },
        "scale": scale,
        "decimals": decimals,
        "autoMin": auto_min,
    }
    return panel.post(client.running(), id, value, fields)


def list_(
    call: Call,
    id: Annotated[Sequence[str], Piped("{id}")] = (),
    *,
    group: str | None = None,
    samples: bool = False,
) -> Iterable[Record]:
    """List widgets in dashboard order, each with its value, colour and age in seconds.

    Args:
        id: Only these widgets.
        group: Only this group.
        samples: Include each plot's history as well as its statistics.

    Example:
        aidex panel list --fields id,value,tone,age --format text
    """
    return panel.widgets(client.running(), id, group, samples)


def clear(call: Call, id: Annotated[Sequence[str], Piped("{id}")] = ()) -> Iterable[Record]:
    """Delete widgets together with their control values.

    Args:
        id: The widgets to delete. With none, every widget and control goes.

    Example:
        aidex panel list --group Audio | aidex panel clear -
    """
    return panel.clear(client.running(), id)


def demo(
    call: Call,
    *,
    duration: str = "5m",
    stop: bool = False,
    port: Annotated[int, Between(0, 65535)] = client.DEFAULT_PORT,
) -> Iterable[Record]:
    """Animate every type of widget, starting the hub if none runs.

    The demo runs inside the hub, so this returns at once. Its controls steer it.

    Args:
        duration: How long it runs.
        stop: End it now.
        port: The port for a hub that has to be started.

    Example:
        aidex panel demo --duration 30s
    """
    seconds = 0 if stop else durations.seconds(duration)
    hub = client.running() if stop else client.started(client.Settings(port))
    return [
        {"demo": bool(seconds), "widgets": client.ask(hub, "/aidex/demo", seconds=seconds), "url": hub.url}
    ]


ACTIONS = (set_, list_, clear, demo)
