"""Screenshots on Wayland, where only the desktop's own tool may read the screen."""

import os
import shutil
import subprocess
import tempfile

from aidex_cli.core.errors import AidexError, Unavailable
from aidex_cli.screen import pictures
from aidex_cli.screen.pictures import Picture

PICKING_SECONDS = 120
NOT_PICKED = "No region was picked. Drag across the screen within two minutes, or use --rect."

# By desktop: the tool, and its options for each mode. The file's name goes last.
_TOOLS: dict[str, tuple[str, dict[str, list[str]]]] = {
    "gnome": (
        "gnome-screenshot",
        {"fullscreen": ["--file"], "active_window": ["--window", "--file"], "region": ["--area", "--file"]},
    ),
    "kde": (
        "spectacle",
        {
            mode: ["--background", "--nonotify", flag, "--output"]
            for mode, flag in (
                ("fullscreen", "--fullscreen"),
                ("active_window", "--activewindow"),
                ("region", "--region"),
            )
        },
    ),
    # Sway, Hyprland and the others that speak wlroots' protocols. grim reads slurp's region from its input.
    "": ("grim", {"fullscreen": [], "region": ["-g", "-"]}),
}


def capture(mode: str) -> Picture:
    desktop = os.environ.get("XDG_CURRENT_DESKTOP", "").lower()
    tool, modes = next(row for name, row in _TOOLS.items() if name in desktop)
    if mode not in modes:
        raise Unavailable(
            f"{tool}, this desktop's tool, cannot take one window. Use --mode region or --rect."
        )
    region = _run(["slurp"], picking=True) if (tool, mode) == ("grim", "region") else b""
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "shot.png")
        _run([tool, *modes[mode], path], region, picking=mode == "region" and not region)
        if not os.path.exists(path):
            raise AidexError(NOT_PICKED if mode == "region" else f"{tool} saved nothing. Try it by itself.")
        with open(path, "rb") as file:
            return pictures.read(file, f"{tool}'s picture")._replace(original=None)


def _run(command: list[str], given: bytes = b"", *, picking: bool) -> bytes:
    if not shutil.which(command[0]):
        raise Unavailable(f"This Wayland desktop takes screenshots with {command[0]}. Install it.")
    try:
        done = subprocess.run(command, input=given, capture_output=True, timeout=PICKING_SECONDS)
    except subprocess.TimeoutExpired:
        raise AidexError(
            NOT_PICKED if picking else f"{command[0]} did not finish. Try it by itself."
        ) from None
    said = " ".join(done.stderr.decode(errors="replace").split())[-200:]
    if done.returncode and picking and "cancel" in said:
        raise AidexError(NOT_PICKED)
    if done.returncode:
        raise Unavailable(f"{command[0]} failed ({said}). Check WAYLAND_DISPLAY and XDG_RUNTIME_DIR.")
    return done.stdout
