"""Tasks and logs at one size and at ten times that: `python -m benchmarks.scale_live`."""

import json
import os
import random
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from benchmarks import harness
from benchmarks.harness import McpServer, duration, medians, peak_megabytes, run, seconds
from benchmarks.hub import hub
from benchmarks.memory import FILL

# What was measured, by name: the figure, its unit, and the most that it may grow.
Figures = dict[str, tuple[float, str, float | None]]

TASK_LOOKUPS = (
    "task add Another",
    "task list --limit 20",
    "task list --limit 20 --all",
    "task list --limit 20 --tag bug --status done --priority 3",
    "task list --limit 20 --tag absent",
    "task list --limit 20 absent",
    "task list --limit 20 --deleted",
    "task due --limit 20",
    "session",
)
LOG_LOOKUPS = (
    "log query",
    "log query --level error",
    "log query --source absent",
    "log query --since 2999-01-01",
    "log query --contains absent",
    "log status",
)


def timed(lookups: dict[str, Callable[[], object]]) -> Figures:
    return {name: (length, "s", None) for name, length in medians(lookups, rounds=5).items()}


def in_shell(lines: tuple[str, ...], folder: Path) -> dict[str, Callable[[], object]]:
    return {f"`{line}`": partial(run, harness.aidex(), *line.split(), cwd=folder) for line in lines}


def stored_megabytes(name: str) -> float:
    return sum(path.stat().st_size for path in Path(os.environ["AIDEX_HOME"]).glob(f"{name}*")) / 2**20


def tasks(folder: Path, count: int) -> Figures:
    os.environ["AIDEX_HOME"] = str(folder / "home")
    run("git", "init", "--quiet", folder / "project")
    project, aidex, memory = folder / "project", harness.aidex(), []
    fill = harness.installed() / "python", "-P", "-c", FILL, str(count), harness.ROOT / "docs/commands.md"
    figures: Figures = {
        "Time to write": (seconds(lambda: memory.append(peak_megabytes(*fill, cwd=project))), "s", 12),
        "Disk": (stored_megabytes("memory.db"), "MB", 12),
        "Memory to write": (memory[0], "MB", 2),
    }
    for line in ("task list", "task list absent --all", "task due", "session", "changes --since 1d"):
        # A lookup that finds nothing exits with 1.
        peak = peak_megabytes("sh", "-c", f'"$0" {line} || [ $? = 1 ]', aidex, cwd=project)
        figures[f"Memory of `{line}`"] = peak, "MB", 2
    with McpServer(aidex, "mcp", cwd=project) as server:
        calls = {
            f"`task {action}` over MCP": partial(server.call, "aidex_task", action=action)
            for action in ("list", "due")
        }
        return figures | timed(in_shell(TASK_LOOKUPS, project) | calls)


def log_lines(count: int) -> bytes:
    """One in 10,000 is an error."""
    chance = random.Random(1)
    error = json.dumps({"level": "error", "message": "The card was refused", "code": 51})
    lines = (f"GET /orders/{chance.randrange(10**6)} took {chance.randrange(900)} ms" for _ in range(count))
    return "\n".join(line if at % 10_000 else error for at, line in enumerate(lines)).encode()


def logs(folder: Path, count: int, *, persist: bool) -> Figures:
    options = ["--persist"] if persist else [f"--buffer={count}"]
    write = partial(run, harness.aidex(), "log", "write", "-", stdin=log_lines(count))
    with ExitStack() as stack:
        status = stack.enter_context(hub(folder / "home", "--quiet", *options))
        figures: Figures = {"Time to write": (seconds(write), "s", 12)}
        server = stack.enter_context(McpServer(harness.aidex(), "mcp", cwd=folder))
        call = partial(server.call, "aidex_log", action="query", level=["info"], since="1h")
        figures |= timed(in_shell(LOG_LOOKUPS, folder) | {"`log query` by level and time, over MCP": call})
        figures["The hub's memory"] = int(run("ps", "-o", "rss=", "-p", str(status["pid"]))) / 1024, "MB", 2
    return figures | ({"Disk": (stored_megabytes("logs.db"), "MB", 12)} if persist else {})


def compare(title: str, measure: Callable[[Path, int], Figures], count: int) -> None:
    results = []
    for size in (count, 10 * count):
        with harness.scratch() as folder:
            results.append(measure(folder, size))
    print(f"\n| {title} | {count:,} | {10 * count:,} | Growth | Target | Met |\n{'| --- ' * 6}|")
    for name, (small, unit, most) in results[0].items():
        large = results[1][name][0]
        sizes = (duration(each) if unit == "s" else f"{each:.0f} {unit}" for each in (small, large))
        verdict = f"at most {most} | {'yes' if large <= most * small else 'NO'}" if most else "|"
        print(f"| {name} | {' | '.join(sizes)} | {large / small:.1f} | {verdict} |", flush=True)


def main() -> None:
    compare("Tasks", tasks, 10_000)
    compare("Log entries in the buffer", partial(logs, persist=False), 10_000)
    compare("Log entries with `--persist`", partial(logs, persist=True), 100_000)


if __name__ == "__main__":
    main()
