"""How small `aidex shot` makes real windows of text, how much tesseract still reads, and the time it takes.

Needs Xvfb, openbox, xdotool, xterm, chromium, scrot and tesseract.
"""

import html
import inspect
import json
import os
import textwrap
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path
from typing import Any

from benchmarks.harness import McpServer, Table, aidex, duration, medians, run, scratch
from tests.screen.desktop import Desktop, desktop, share_read

SETTINGS = [(1, None), (1, 256), (1, 16), (1, 4), (1, 2), (0.7, 4), (0.7, 2), (0.5, 4), (0.5, 2)]

# A background and the colours that lines take in turn, the last as dim as an editor's comments.
LIGHT = ("#ffffff", ["#1f2328", "#0550ae", "#cf222e", "#8c959f"])
DARK = ("#1e1e1e", ["#d4d4d4", "#569cd6", "#ce9178", "#6a6a6a"])

CODE = [line for line in inspect.getsource(textwrap.TextWrapper).splitlines() if line.strip()][:32]
PROSE = textwrap.wrap(" ".join(str(json.JSONDecoder.__init__.__doc__).split() * 2), 110)[:24]


def page(title: str, font: str, lines: list[str], themes: list[tuple[str, list[str]]]) -> str:
    """The lines, shared out between the themes from top to bottom."""
    rows = []
    for number, line in enumerate(lines):
        background, colours = themes[number * len(themes) // len(lines)]
        style = f"background:{background};color:{colours[number % len(colours)]};padding:0 12px"
        rows.append(f'<div style="{style}">{html.escape(line)}</div>')
    style = f"margin:0;white-space:pre;font:{font};background:{themes[-1][0]}"
    return f'<title>{title}</title><body style="{style}">{"".join(rows)}'


def windows(screen: Desktop, folder: Path) -> Iterator[tuple[str, str]]:
    """Open each window in turn. Gives its name and its text."""
    for name, background, foreground in (("light", "white", "black"), ("dark", "black", "gray90")):
        coloured = (f"\033[{colour}m{line}" for colour, line in zip(cycle((0, 31, 0, 35)), CODE))
        screen.terminal(name, "\n".join(coloured), "84x33+0+0", background, foreground)
        yield f"xterm, {name}", "\n".join(CODE)
    pages = {
        "prose, light": ("16px/24px DejaVu Sans", PROSE, [LIGHT]),
        "code, dark": ("14px/19px DejaVu Sans Mono", CODE, [DARK]),
        "code, half of each": ("14px/19px DejaVu Sans Mono", CODE, [LIGHT, DARK]),
    }
    for number, (name, (font, lines, themes)) in enumerate(pages.items()):
        path = folder / f"{number}.html"
        path.write_text(page(name, font, lines, themes))
        alone = ("--no-sandbox", "--test-type", "--no-first-run", "--disable-background-networking")
        profile = f"--user-data-dir={folder / str(number)}"
        screen.open("chromium", *alone, profile, "--window-size=1000,660", f"--app={path.as_uri()}")
        yield f"Chromium, {name}", "\n".join(lines)


def shot(*options: object) -> Any:
    return json.loads(run(aidex(), "shot", *map(str, options)))


def main() -> None:
    with scratch() as folder, desktop("1920x1080") as screen, ThreadPoolExecutor(2) as pool:
        aidex()
        os.environ.update(screen.env)
        names = [f"scale {scale}, {colors or 'all'} colours" for scale, colors in SETTINGS]
        print("\nBytes as a share of the original's / words read\n")
        print(f"| Window | Original | {' | '.join(names)} |\n{'| --- ' * (len(names) + 2)}|")
        for name, text in windows(screen, folder):
            time.sleep(3)  # For the first paint.
            shots = [
                shot("--mode", "active_window", "--scale", scale, *(["--colors", colors] if colors else []))
                for scale, colors in SETTINGS
            ]
            shares = pool.map(share_read, [each["path"] for each in shots], [text] * len(shots))
            cells = (
                f"{each['bytes'] / each['original_bytes']:.1%} / {share:.0%}"
                for each, share in zip(shots, shares, strict=True)
            )
            print(f"| {name} | {shots[0]['bytes'] // 1000} kB | {' | '.join(cells)} |", flush=True)

        table = Table("Time for a 1920 x 1080 screen")
        with McpServer(aidex(), "mcp", cwd=folder) as server:
            times = medians(
                {
                    "`scrot`": lambda: run("scrot", "--overwrite", folder / "scrot.png"),
                    "`aidex shot`": shot,
                    "`aidex shot --colors 2`": lambda: shot("--colors", 2),
                    "`aidex windows`": lambda: run(aidex(), "windows"),
                    "`shot` over MCP": lambda: server.call("aidex_shot"),
                    "`shot` with 2 colours over MCP": lambda: server.call("aidex_shot", colors="2"),
                    "`windows` over MCP": lambda: server.call("aidex_windows"),
                },
                rounds=9,
            )
        for name, taken in times.items():
            table.row(name, duration(taken))


if __name__ == "__main__":
    main()
