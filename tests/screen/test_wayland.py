"""Screenshots on a real Wayland compositor: sway without a monitor, through grim."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest

from tests.driver import eventually
from tests.screen.desktop import running


@pytest.fixture
def sway(monkeypatch):
    # sway does not run as root, and another user cannot enter pytest's folders.
    user = {"user": 65534, "group": 65534} if os.getuid() == 0 else {}
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "config")
        config.write_text("xwayland disable\noutput * resolution 800x600\n")
        if user:
            shutil.chown(folder, **user)
        env = {"XDG_RUNTIME_DIR": folder, "WLR_BACKENDS": "headless", "WLR_RENDERER": "pixman"}
        with running(shutil.which("sway"), "--config", config, env=env, cwd=folder, **user):
            socket = eventually(lambda: next(Path(folder).glob("wayland-?"), None))
            monkeypatch.setenv("WAYLAND_DISPLAY", socket.name)
            monkeypatch.setenv("XDG_RUNTIME_DIR", folder)
            yield


def test_the_screen_and_a_rectangle(sway, aidex):
    eventually(lambda: aidex("shot", status=None).column("width") == [800])
    record = aidex("shot", "--rect", "10,10,200,100", "--scale", 0.5, "--colors", 2).record
    assert (record["width"], record["height"], record["original_width"]) == (100, 50, 200)
    assert "within 0,0,800,600" in aidex("shot", "--rect", "700,0,200,100", status=2).error


def test_what_wayland_does_not_allow_names_what_it_does(sway, aidex):
    for words in (["windows"], ["shot", "--window", "x"], ["shot", "--mode", "active_window"]):
        assert "--mode region" in aidex(*words, status=2).error


@pytest.mark.parametrize(
    ("desktop", "tool"), [("ubuntu:GNOME", "gnome-screenshot"), ("KDE", "spectacle"), ("sway", "grim")]
)
def test_a_missing_tool_is_named(aidex, tmp_path, desktop, tool):
    env = {"WAYLAND_DISPLAY": "none", "XDG_CURRENT_DESKTOP": desktop, "PATH": str(tmp_path)}
    assert f"with {tool}. Install it." in aidex("shot", status=2, env=env).error


def test_grim_takes_the_region_that_slurp_prints(sway, aidex, tmp_path):
    """A compositor without a pointer has nothing to drag with, so a script stands in for slurp."""
    slurp, env = tmp_path / "slurp", {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    slurp.write_text("#!/bin/sh\necho 10,20 300x200\n")
    slurp.chmod(0o755)
    eventually(lambda: aidex("shot", status=None).records)
    assert aidex("shot", "--mode", "region", env=env).record["height"] == 200
    slurp.write_text("#!/bin/sh\necho selection cancelled >&2; exit 1\n")
    assert "No region was picked" in aidex("shot", "--mode", "region", env=env, status=2).error
