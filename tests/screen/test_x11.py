"""Screenshots of real windows, under Xvfb and openbox."""

import base64
import json
import os
import stat
import time
from contextlib import contextmanager
from pathlib import Path
from subprocess import PIPE

import pytest
from PIL import Image

from tests.driver import AIDEX, eventually
from tests.screen.desktop import desktop, running, share_read

RED, BLUE, GREEN = (255, 0, 0), (0, 0, 255), (0, 255, 0)

TEXT = """\
Compiling the payment service with twelve workers
warning: unused variable total in checkout line 48
error: connection refused while opening the ledger
Retrying the request after three seconds of silence
Finished building every target without further trouble"""


@pytest.fixture
def screen(monkeypatch):
    with desktop() as opened:
        for name, value in opened.env.items():
            monkeypatch.setenv(name, value)
        yield opened


def colour(record):
    """The commonest colour of a shot."""
    with Image.open(record["path"]) as image:
        assert image.size == (record["width"], record["height"])
        return max(image.convert("RGB").getcolors(1 << 24))[1]


def painted(screen, aidex, title, background, geometry="40x10+50+60", text=""):
    opened = screen.terminal(title, text, geometry, "#{:02x}{:02x}{:02x}".format(*background))
    eventually(lambda: colour(aidex("shot", "--mode", "active_window").record) == background)
    return opened


def test_the_full_screen_goes_to_a_private_file(screen, aidex, home):
    record = aidex("shot").record
    path = Path(record["path"])
    assert (record["width"], record["height"]) == (1280, 800)
    assert record["bytes"] == record["original_bytes"] == path.stat().st_size
    assert path.parent == home / ".aidex/shots"
    assert [stat.S_IMODE(each.stat().st_mode) for each in (path, path.parent)] == [0o600, 0o700]


def test_windows_are_listed_with_their_process_and_geometry(screen, aidex):
    aidex("windows", status=1)
    process, id = painted(screen, aidex, "Größe 订单", RED)
    painted(screen, aidex, "Other", BLUE, "20x5+700+400")
    assert [(each["title"], each.get("active")) for each in aidex("windows", "XTERM").records] == [
        ("Other", True),
        ("Größe 订单", None),
    ]
    window = aidex("windows", "GRÖSSE").record
    assert (window["pid"], window["process"], window["id"]) == (process.pid, "xterm", hex(int(id)))
    rect = "{x},{y},{width},{height}".format(**window)
    by_rect, by_title = aidex("shot", "--rect", rect).record, aidex("shot", "--window", "订单").record
    assert colour(by_rect) == RED
    assert Path(by_rect["path"]).read_bytes() == Path(by_title["path"]).read_bytes()
    assert colour(aidex("shot", "--mode", "active_window").record) == BLUE


@pytest.mark.parametrize("away", ["covered", "minimised", "on another workspace"])
def test_a_window_out_of_sight_is_taken_and_the_focus_returns(screen, aidex, away):
    _, wanted = painted(screen, aidex, "Wanted", RED)
    _, cover = painted(screen, aidex, "Cover", BLUE, "60x20+20+20")
    if away != "covered":
        move = ("windowminimize", wanted) if away == "minimised" else ("set_desktop_for_window", wanted, 1)
        screen.run("xdotool", *move)
        eventually(lambda: aidex("windows", "wanted").record.get("hidden"))
    result = aidex("shot", "--window", "wanted")
    assert (colour(result.record), result.record["title"], result.warnings) == (RED, "Wanted", [])
    eventually(lambda: screen.active() == cover)
    eventually(lambda: aidex("windows", "wanted").record.get("hidden", False) == (away != "covered"))
    if away != "minimised":
        assert screen.run("xdotool", "get_desktop") == "0"
        assert "HIDDEN" not in screen.run("xprop", "-id", wanted, "_NET_WM_STATE")


def test_a_title_must_name_one_window(screen, aidex):
    assert "No window is active" in aidex("shot", "--mode", "active_window", status=2).error
    _, id = painted(screen, aidex, "Build", RED)
    painted(screen, aidex, "Build log", BLUE, "20x5+700+400")
    assert colour(aidex("shot", "--window", "build").record) == RED
    assert colour(aidex("shot", "--window", hex(int(id))).record) == RED
    assert "2 windows match" in aidex("shot", "--window", "buil", status=2).error
    assert "`aidex windows` lists them" in aidex("shot", "--window", "absent", status=2).error


def test_a_window_partly_off_the_screen_is_cut_with_a_warning(screen, aidex):
    _, id = painted(screen, aidex, "Edge", RED)
    screen.run("xdotool", "windowmove", "--sync", id, 1180, 100)
    result = aidex("shot", "--window", "edge")
    assert result.record["width"] <= 100
    assert "partly off the screen" in result.warnings[0]


def test_a_chosen_monitor(screen, aidex):
    screen.run("xrandr", "--setmonitor", "left", "500/100x800/100+0+0", "screen")
    screen.run("xrandr", "--setmonitor", "*right", "780/100x600/100+500+0", "none")
    sizes = [aidex("shot", "--monitor", number).record for number in (0, 1)]
    assert [(each["width"], each["height"]) for each in sizes] == [(780, 600), (500, 800)]
    assert "1 is 0,0,500,800" in aidex("shot", "--monitor", 2, status=2).error


def test_a_rectangle_off_the_screen(screen, aidex):
    for rect in ("1200,0,81,10", "-1,0,10,10", "5000,5000,1,1"):
        assert "Keep it within 0,0,1280,800" in aidex("shot", f"--rect={rect}", status=2).error
    assert aidex("shot", "--rect", "1200,0,80,10").record["width"] == 80


def test_a_region_is_picked_by_hand_or_cancelled(screen, aidex):
    @contextmanager
    def picking():
        eventually(lambda: not screen.run("xdotool", "search", "--class", "aidex-picker"))
        with running(AIDEX, "shot", "--mode", "region", stdout=PIPE, stderr=PIPE) as process:
            eventually(lambda: screen.run("xdotool", "search", "--onlyvisible", "--class", "aidex-picker"))
            yield process

    painted(screen, aidex, "Target", GREEN)
    with picking() as process:
        screen.run(
            "xdotool",
            *["mousemove", "300", "200", "mousedown", "1", "mousemove", "100", "120", "mouseup", "1"],
        )
        record = json.loads(process.communicate()[0])
    assert (record["width"], record["height"], colour(record)) == (200, 80, GREEN)
    with picking() as process:
        eventually(lambda: screen.run("xdotool", "key", "Escape") or process.poll() is not None, 15)
        assert (process.returncode, b"No region was picked" in process.stderr.read()) == (2, True)


def test_delay(screen, aidex):
    started = time.monotonic()
    aidex("shot", "--delay", 1.5)
    assert time.monotonic() - started >= 1.5


@pytest.mark.parametrize("theme", [("white", "black"), ("#1e1e1e", "#6a6a6a"), ("#002b36", "#268bd2")])
def test_two_colours_stay_readable(screen, aidex, theme):
    screen.terminal("Build", TEXT, "60x6+50+60", *theme)
    eventually(lambda: share_read(aidex("shot", "--window", "Build").record["path"], TEXT) > 0.5, 15)
    record = aidex("shot", "--window", "Build", "--colors", 2).record
    with Image.open(record["path"]) as image:
        assert len(image.getcolors()) == 2
    assert record["bytes"] < record["original_bytes"] / 4
    assert share_read(record["path"], TEXT) >= 0.9


def test_mcp_also_returns_the_image(screen, aidex):
    painted(screen, aidex, "Target", GREEN)
    with aidex.mcp() as mcp:
        assert mcp("windows")[0]["title"] == "Target"
        result = mcp.raw("shot", window="target", colors=16, scale=0.5, fields="path")
        assert mcp("shot", rect=[0, 0, 30, 20])[0]["width"] == 30
    text, image = result.content[:2]
    assert result.structured_content is None
    assert image.mime_type == "image/png"
    assert base64.b64decode(image.data) == Path(json.loads(text.text)["path"]).read_bytes()


def test_an_empty_authority_file_leaves_the_output_clean(screen, aidex, home):
    (home / ".Xauthority").touch()
    result = aidex("windows", status=1, env={"XAUTHORITY": str(home / ".Xauthority")})
    assert result.stdout == result.stderr == ""


def test_no_display_and_no_window_manager(aidex):
    for command in ("shot", "windows"):
        assert "no display" in aidex(command, status=2, env={"DISPLAY": "", "WAYLAND_DISPLAY": ""}).error
        env = {"DISPLAY": "nonsense", "WAYLAND_DISPLAY": ""}
        assert "Cannot open display nonsense" in aidex(command, status=2, env=env).error
    with desktop(manager=False) as bare:
        assert "No window manager" in aidex("windows", status=2, env=bare.env).error
        assert os.path.exists(aidex("shot", env=bare.env).record["path"])
