"""An imaginary engine that animates every type of widget and obeys its controls."""

import asyncio
import math
import random
from typing import Any

from aidex_cli.hub.board import Board
from aidex_cli.hub.bodies import is_number
from aidex_cli.hub.logs import Logs

_FRAMES_A_SECOND = 10
_PREFIX = "demo_"

_GROUPS: dict[str, dict[str, dict[str, Any]]] = {
    "Demo engine": {
        "load": {"type": "gauge", "label": "Load", "unit": "%", "warn": 70, "crit": 90, "color": "green"},
        "health": {"type": "gauge", "label": "Health"},
        "batch": {"type": "progress", "label": "Batch", "unit": "%", "color": "blue"},
        "uptime": {"type": "label", "label": "Uptime", "unit": "s"},
    },
    "Demo signals": {
        "wave": {"type": "plot", "label": "Signal", "min": -100, "max": 100, "decimals": 1},
        "latency": {"type": "plot", "label": "Latency", "unit": "ms", "decimals": 1, "color": "purple"},
    },
    "Demo tuning": {
        "gain": {"type": "slider", "label": "Gain", "unit": "%", "value": 80},
        "speed": {"type": "number", "label": "Speed", "unit": "x", "value": 1, "max": 10, "step": 0.5},
        "noise": {"type": "toggle", "label": "Noise", "value": 1},
        "reset": {"type": "button", "label": "Restart batch", "color": "orange"},
    },
}


def lay_out(board: Board) -> list[str]:
    return [
        board.post({"id": _PREFIX + name, "group": group, "order": order, **fields})
        for group, widgets in _GROUPS.items()
        for order, (name, fields) in enumerate(widgets.items())
    ]


async def animate(board: Board, logs: Logs, ids: list[str], seconds: float) -> None:
    """Run until the time is up or one of the widgets is cleared."""

    def control(name: str) -> float:
        value = board.values.get(_PREFIX + name)
        return min(max(value, 0), 1e6) if is_number(value) else 0

    phase = batch = 0.0
    presses = control("reset")
    for frame in range(math.ceil(seconds * _FRAMES_A_SECOND)):
        if not all(id in board.widgets for id in ids):
            return
        phase += control("speed") / _FRAMES_A_SECOND
        batch = 0 if control("reset") != presses else (batch + control("speed")) % 100
        presses = control("reset")
        noise = random.uniform(-8, 8) * bool(control("noise"))
        load = round(55 + 40 * math.sin(phase / 2) + noise / 2)
        level = "error" if load >= 90 else "warn" if load >= 70 else "info"
        values = {
            "load": load,
            "health": "ok" if level == "info" else level,
            "batch": round(batch),
            "uptime": frame // _FRAMES_A_SECOND,
            "wave": round(control("gain") * math.sin(2 * phase) + noise, 2),
            "latency": round(12 + load**2 / 200 + abs(noise), 2),
        }
        for id in ids:
            board.post({"id": id, "value": values.get(id.removeprefix(_PREFIX))})
        if frame % _FRAMES_A_SECOND == 0:
            data = {"latency_ms": values["latency"]}
            logs.add([{"level": level, "source": "demo", "message": f"Load is {load}%", "data": data}])
        await asyncio.sleep(1 / _FRAMES_A_SECOND)
