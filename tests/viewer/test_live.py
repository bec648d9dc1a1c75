import re
import subprocess
import sys

from playwright.sync_api import expect

from tests.driver import eventually
from tests.viewer.controls import click

# A program that polls its controls, and shows what it read on a widget.
PROGRAM = """
import json, sys, time, urllib.request
ask = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
while True:
    gain = json.load(ask(sys.argv[1] + "/control"))["gain"]
    body = json.dumps({"id": "heard", "type": "label", "value": f"gain is {gain}"}).encode()
    ask(urllib.request.Request(sys.argv[1] + "/panel", body, {"Content-Type": "application/json"}))
    time.sleep(0.05)
"""


def widget(page, id):
    return page.locator(f".widget[data-id={id}]")


def test_controls_drive_a_polling_program(view, hub):
    controls = {"gain": "slider", "speed": "number", "mute": "toggle", "reset": "button"}
    hub.post(
        "/panels",
        [{"id": id, "type": type, "unit": "Yes|No" * (id == "mute")} for id, type in controls.items()],
    )
    with subprocess.Popen([sys.executable, "-c", PROGRAM, f"http://127.0.0.1:{hub.port}"]) as program:
        try:
            page = view("live")
            expect(widget(page, "heard")).to_contain_text("gain is 0")
            box = page.get_by_role("slider").bounding_box()
            page.mouse.move(box["x"] + 8, box["y"] + box["height"] / 2)
            page.mouse.down()
            page.mouse.move(box["x"] + box["width"] + 20, box["y"], steps=10)
            page.mouse.up()
            expect(widget(page, "heard")).to_contain_text("gain is 100")
            page.keyboard.press("ArrowLeft")
            expect(widget(page, "heard")).to_contain_text("gain is 99")
        finally:
            program.kill()
    page.get_by_role("spinbutton").fill("7")
    page.keyboard.press("Enter")
    page.get_by_role("switch").click()
    expect(page.get_by_role("switch")).to_have_text("Yes")
    widget(page, "reset").get_by_role("button").dblclick()
    eventually(lambda: hub.get("/control")[1] == {"gain": 99, "speed": 7, "mute": 1, "reset": 2})
    hub.post("/control", {"id": "gain", "value": 12})
    expect(page.get_by_role("slider")).to_have_value("12")


def test_thresholds_staleness_and_fixed_slots(view, hub):
    hub.post("/panel", {"id": "heat", "type": "gauge", "value": 10, "warn": 50, "crit": 80})
    hub.post("/panel", {"id": "state", "type": "label", "value": "short", "color": "#102030"})
    page = view("live")
    expect(widget(page, "state").locator("output")).to_have_css("color", "rgb(16, 32, 48)")
    slots = [widget(page, id).bounding_box() for id in ("heat", "state")]
    for value, tone in ((60, "yellow"), (90, "red")):
        hub.post("/panel", {"id": "heat", "value": value})
        expect(widget(page, "heat")).to_have_attribute("style", re.compile(tone))
    hub.post("/panel", {"id": "state", "value": "long " * 200})
    expect(widget(page, "state")).to_contain_text("long long")
    assert [widget(page, id).bounding_box() for id in ("heat", "state")] == slots
    expect(widget(page, "heat")).to_have_css("opacity", "0.45")


def test_the_demo_shows_all_eight_widgets(view, hub):
    page = view("live")
    click(page, "Start demo")
    for type in ("label", "progress", "gauge", "plot", "slider", "number", "toggle", "button"):
        expect(page.locator(f".widget.{type}").first).to_be_visible()
    expect(page.locator("polyline").first).to_have_attribute("points", re.compile(r"(\S+ ){5}"))
    click(page, "Stop demo")
    click(page, "Clear")
    expect(page.locator("main")).to_contain_text("No widgets yet")
