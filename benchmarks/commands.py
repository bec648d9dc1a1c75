"""Every command and action, through the shell and warm MCP, on a small and a large input; worst ratio first.

python -m benchmarks.commands [PATTERN]

PATTERN keeps only the paragraphs of commands.txt that match it. docs/speed.md has the method.
"""

import json
import os
import platform
import re
import shlex
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

from aidex_cli.code.watching.handshake import synchronised
from aidex_cli.shell import quick, tools
from aidex_cli.shell.signatures import COMMON, Action, load, offered
from benchmarks import commands_inputs, harness
from benchmarks.commands_inputs import SIZES, Size
from benchmarks.harness import McpServer, run, seconds
from tests.screen.desktop import desktop

ROUNDS = 5
# A paragraph is not run again once it has taken this long for each of its lines.
PATIENCE_SECONDS = 0.8
FLOOR = "the floor"

Times = dict[str, list[float]]


class Step(NamedTuple):
    line: str
    # None for what is not timed.
    action: Action | None
    label: str

    @property
    def row(self) -> str:
        assert self.action
        if self.label.startswith("-"):
            return f"`{self.action.title} {self.label}`"
        return f"`{self.action.title}`, {self.label}".removesuffix(", ")

    @property
    def in_mcp(self) -> bool:
        action = self.action
        return bool(action and all(offered(action.command, part, "mcp") for part in ("", action.name)))


def paragraphs() -> list[list[Step]]:
    def step(written: str) -> Step:
        line, _, label = written.partition("  # ")
        return Step(line, None if line[0] in "$-" else parsed(line)[0], label)

    text = re.sub(r"(?m)^#.*\n", "", Path(__file__).with_suffix(".txt").read_text())
    return [[*map(step, each.splitlines())] for each in text.strip().split("\n\n")]


def parsed(line: str) -> quick.Parsed:
    if not (call := quick.parse(shlex.split(line))):
        raise SystemExit(f"This is no call of aidex: {line}")
    return call


class Place:
    """One input, with its hub, its screen and a warm MCP server."""

    def __init__(self, root: Path, names: dict[str, str], server: McpServer) -> None:
        self.root, self.names, self.server = root, names, server
        self.numbers = count(1)

    def measure(self, paragraph: list[Step], surface: str, times: Times) -> None:
        """Over MCP the first round only warms the server. The floor takes its turn in every round."""
        deadline = time.monotonic() + PATIENCE_SECONDS * len(paragraph)
        for turn in range(-(surface == "mcp"), ROUNDS):
            names = {**self.names, "n": str(next(self.numbers))}
            for step in paragraph:
                line = step.line.format_map(names)
                if not step.action:
                    self.prepare(line)
                    continue
                here = surface == "shell" or step.in_mcp
                call = self.mcp if surface == "mcp" and here else self.shell
                length, printed = call(line)
                if here and turn >= 0:
                    times[step.row].append(length)
                first = (record for record in map(json.loads, printed.splitlines()) if "id" in record)
                names["id"] = str(next(first, {}).get("id", names.get("id")))
            if turn == 0 or surface == "mcp":
                times[FLOOR].append(seconds(partial(self.floor, surface)))
            if turn >= 0 and time.monotonic() > deadline:
                return

    def floor(self, surface: str) -> None:
        if surface == "mcp":
            self.server.request("ping")
        else:
            run(harness.installed() / "python", "-P", "-c", "import apsw, orjson")

    def prepare(self, line: str) -> None:
        command = line[2:] if line[0] == "$" else f"{shlex.quote(str(harness.aidex()))} {line[2:]}"
        subprocess.run(command, shell=True, check=True, cwd=self.root, stdout=subprocess.DEVNULL)

    def shell(self, line: str) -> tuple[float, str]:
        words = [harness.aidex(), *shlex.split(line)]
        started = time.perf_counter()
        if line not in ("mcp", "watch", "log tail"):
            printed = run(*words, cwd=self.root)
            return time.perf_counter() - started, printed.decode()
        with self.ready(line, words):
            return time.perf_counter() - started, ""

    @contextmanager
    def ready(self, line: str, words: harness.Words) -> Iterator[None]:
        """Start what never returns, and wait for its handshake, its answer to a lookup or its first line."""
        if line == "mcp":
            with McpServer(*words, cwd=self.root):
                yield
            return
        with subprocess.Popen(words, cwd=self.root, stdout=subprocess.PIPE) as process:
            try:
                if line == "log tail":
                    assert process.stdout and process.stdout.readline()
                while line == "watch" and not synchronised(str(self.root / ".aidex")):
                    assert process.poll() is None
                    time.sleep(0.002)
                yield
            finally:
                process.terminate()

    def mcp(self, line: str) -> tuple[float, str]:
        action, given = parsed(line)
        known = {each.name for each in (*load(action.command.name, action.name, "mcp").parameters, *COMMON)}
        arguments = {name: value for name, value in given.items() if name in known}
        if action.name:
            arguments["action"] = action.name
        started = time.perf_counter()
        printed = self.server.call(tools.PREFIX + action.command.name, **arguments)
        return time.perf_counter() - started, printed


@contextmanager
def opened(size: Size) -> Iterator[Place]:
    aidex, environment = harness.aidex(), dict(os.environ)
    with harness.scratch() as folder, ExitStack() as stack:
        stack.callback(os.environ.update, environment)
        root = harness.unpacked(size.distribution, folder / "code")
        for name in [name for name in os.environ if name.startswith(("XDG_", "GIT_"))]:
            del os.environ[name]
        names = commands_inputs.build(size, root, folder)
        screen = stack.enter_context(desktop(size.screen))
        screen.terminal("Source", (root / names["file"]).read_text()[:4000], "110x40+0+0")
        os.environ.update(screen.env, BROWSER="true")
        for ending in (("log", "stop"), ("view", "--close")):
            stack.callback(subprocess.run, [aidex, *ending], capture_output=True)
        run(aidex, "log", "serve", "--detach", "--port", "0", "--buffer", "50000")
        run(aidex, "log", "write", "-", stdin=(folder / "entries.txt").read_bytes())
        yield Place(root, names, stack.enter_context(McpServer(aidex, "mcp", cwd=root)))


def print_table(columns: dict[tuple[str, str], Times]) -> None:
    """Rows go by the worst ratio through the shell."""
    medians = {
        key: {row: statistics.median(each) for row, each in times.items()} for key, times in columns.items()
    }
    order = sorted(medians, key=lambda key: key[0] == "mcp")
    floors = {key: medians[key].pop(FLOOR, 0.0) for key in order}

    def cell(key: tuple[str, str], row: str) -> str:
        if (length := medians[key].get(row)) is None:
            return ""
        ratio = length / floors[key]
        return f"{length * 1000:,.{int(length < 0.01)}f} ({ratio:,.{int(ratio < 10)}f})"

    def worst(row: str) -> float:
        return max(medians[key][row] / floors[key] for key in order if key[0] == "shell")

    print(f"\nMilliseconds, and times the floor ({os.cpu_count()} cores, {platform.platform()})\n")
    titles = (f"{'MCP' if surface == 'mcp' else 'Shell'}, {size}" for surface, size in order)
    print(f"| Call | {' | '.join(titles)} |\n| --- |{' ---: |' * len(order)}")
    print(f"| The floor | {' | '.join(f'{floors[key] * 1000:.2f}' for key in order)} |")
    for row in sorted(medians[order[0]], key=worst, reverse=True):
        print(f"| {row} | {' | '.join(cell(key, row) for key in order)} |")


def main() -> None:
    pattern = re.compile("".join(sys.argv[1:2]))
    chosen = [each for each in paragraphs() if any(pattern.search(step.line) for step in each)]
    columns: dict[tuple[str, str], Times] = defaultdict(lambda: defaultdict(list))
    for name, size in SIZES.items():
        with opened(size) as place:
            for paragraph in chosen:
                print(f"{name}: {paragraph[-1].line}", file=sys.stderr)
                place.measure(paragraph, "shell", columns["shell", name])
                if any(step.in_mcp for step in paragraph):
                    place.measure(paragraph, "mcp", columns["mcp", name])
    print_table(columns)


if __name__ == "__main__":
    main()
