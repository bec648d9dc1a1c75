"""Widgets."""

import time

import pytest

from aidex_cli.hub.board import Board
from aidex_cli.hub.widgets import TYPES
from tests.driver import eventually


def shown(*posts):
    board = Board(lambda id, value: None)
    for post in posts:
        board.post({"id": "w", **post})
    return board.dashboard([], None, True)[0]


def test_routes(hub, aidex):
    assert hub.post("/panel", {"id": " mic ", "type": "gauge"}) == (201, {"id": "mic"})
    for refused in ({"type": "label"}, {"id": " ", "type": "label"}, {"id": 1}, {"id": "new"}, []):
        assert hub.post("/panel", refused)[0] == 400
    batch = [{"id": "a", "type": "dial"}, None, {"id": "b", "type": "slider"}, {"id": "b", "label": "B"}]
    assert hub.post("/panels", batch) == (201, {"count": 2, "ids": ["b", "b"]})
    assert hub.post("/panels", {})[0] == 400
    assert hub.post("/panel/clear", {"id": "b"}) == (200, {"cleared": "b"})
    assert hub.post("/panel/clear", {"id": "unknown"}) == (200, {"cleared": "unknown"})
    assert hub.get("/control") == (200, {})
    assert hub.post("/panel", {"id": "b", "value": 1})[0] == 400
    assert aidex("panel").column("id") == ["mic"]
    for everything in ({}, {"id": " "}, {"id": 5}):
        hub.post("/control", {"id": "lone", "value": 1})
        assert hub.post("/panel/clear", everything) == (200, {"cleared": "all"})
        assert hub.get("/control") == (200, {})
    aidex("panel", status=1)


def test_the_501st_widget_is_refused(hub):
    assert hub.post("/panels", [{"id": f"w{n}", "type": "label"} for n in range(501)])[1]["count"] == 500
    assert hub.post("/panel", {"id": "extra", "type": "label"})[0] == 400
    assert hub.post("/panel", {"id": "w0", "value": 1})[0] == 201


def test_a_post_merges_and_wrong_types_change_nothing():
    defaults = {
        "value": 0,
        "group": "Default",
        "label": "w",
        "order": 0,
        "min": 0,
        "max": 100,
        "color": "cyan",
    }
    assert defaults.items() <= shown({"type": "progress"}).items()
    first = {"type": "gauge", "value": 5, "label": "Mic", "max": 10, "color": "#0af", "unit": "dB"}
    wrong = {"type": "dial", "value": True, "label": 3, "max": "9", "color": "red;top:0", "unit": None}
    assert first.items() <= shown(first, wrong).items()
    assert shown(first, {"type": "label"})["type"] == "label"
    assert shown({"type": "toggle"})["unit"] == "ON|OFF"
    assert shown({"type": "number"})["step"] == 1


@pytest.mark.parametrize(
    ("fields", "tone"),
    [
        ({"value": 95}, "cyan"),
        ({"value": 50, "warn": 50}, "yellow"),
        ({"value": 180, "warn": 50, "max": 200}, "red"),
        ({"value": 69, "crit": 99, "color": "blue"}, "blue"),
        ({"value": 70, "crit": 99}, "yellow"),
        ({"value": "UP"}, "green"),
        ({"value": "Fail"}, "red"),
        ({"value": "purple"}, "purple"),
        ({"value": "ok", "state": "idle"}, "grey"),
    ],
)
def test_a_gauges_colour(fields, tone):
    assert shown({"type": "gauge", **fields})["tone"] == tone


def test_plots():
    plot = {"type": "plot"}
    appended = shown(plot, *({"value": n} for n in range(250)), {"value": "ignored"})
    assert appended["samples"] == list(range(50, 250))
    statistics = {"value": 249, "low": 50, "high": 249, "mean": 149.5, "min": 50, "max": 249}
    assert statistics.items() <= appended.items()
    assert shown(plot, {"value": 9}, {"value": [1, "x", None, True, 2.5]})["samples"] == [1, 2.5]
    assert shown(plot, {"value": list(range(300))})["samples"] == list(range(100, 300))
    assert shown(plot, {"value": 9}, {"value": []})["value"] == 0
    ranged = {**plot, "min": -5, "max": 50, "value": [7, 80]}
    floors = [shown(ranged, extra)["min"] for extra in ({}, {"autoMin": True}, {"scale": "log"})]
    assert (floors, shown(ranged)["max"]) == ([-5, 7, 1], 50)


def test_silent_widgets_go_stale_except_sliders_and_numbers(monkeypatch):
    board = Board(lambda id, value: None)
    for type in TYPES:
        board.post({"id": type, "type": type})
    later = time.monotonic() + 3.5
    monkeypatch.setattr(time, "monotonic", lambda: later)
    board.post({"id": "label"})
    fresh = [each["id"] for each in board.dashboard([], None, False) if not each["stale"]]
    assert fresh == ["label", "number", "slider"]


def test_the_commands(hub, aidex):
    places = [("d", "Default", 0), ("c", "Zoo", 0), ("b", "audio", 2), ("z", "audio", 1), ("a", "audio", 2)]
    hub.post(
        "/panels", [{"id": id, "type": "label", "group": group, "order": at} for id, group, at in places]
    )
    assert aidex("panel", "list").column("id") == ["z", "a", "b", "c", "d"]
    aidex("panel", "clear", "-", stdin=aidex("panel", "list", "--group", "audio").stdout)
    aidex("panel", "clear", "-", stdin="", status=None)
    assert "blank" in aidex("panel", "clear", " ", status=2).error
    assert aidex("panel", "list").column("id") == ["c", "d"]
    assert (
        aidex("panel", "set", "q", 160, "--type", "gauge", "--max", 200, "--warn", 150).record["tone"]
        == "yellow"
    )
    aidex("panel", "set", "p", "[1,2]", "--type", "plot")
    assert aidex("panel", "set", "p", 6).record["mean"] == 3
    assert aidex("panel", "list", "p", "--samples").record["samples"] == [1, 2, 6]
    assert "A plot takes a number" in aidex("panel", "set", "p", "high", status=2).error
    assert aidex("panel", "set", "new", 1).record["type"] == "label"
    assert "--color" in aidex("panel", "set", "q", "--color", "mauve", status=2).error


def test_extreme_numbers_do_not_break_the_listing(hub, aidex):
    extremes = [{"value": [2**64 - 1]}, {"value": [1.7e308, -1.7e308, 1.7e308], "decimals": 1e300, "warn": 1}]
    hub.post("/panels", [{"id": str(n), "type": "plot", **each} for n, each in enumerate(extremes)])
    assert aidex("panel").column("id") == ["0", "1"]


def test_the_demo_animates_every_type_and_obeys_its_controls(aidex):
    aidex("panel", "demo", "--port", 0)
    assert set(aidex("panel").column("type")) == set(TYPES)
    eventually(lambda: len(set(aidex("panel", "list", "demo_wave", "--samples").record["samples"])) > 2)
    aidex("control", "set", "demo_gain", 0)
    aidex("control", "set", "demo_noise", 0)
    eventually(lambda: aidex("panel", "list", "demo_wave").record["value"] == 0)
    aidex("panel", "demo", "--stop")
    assert not aidex("log", "status").record["demo"]
