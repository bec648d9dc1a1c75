"""The hub against a minimal Express 4 handler, its memory in a flood, and its commands. Needs wrk, node."""

import json
import os
import re
import socket
import statistics
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from benchmarks.harness import McpServer, Table, aidex, duration, medians, npm, run, scratch, seconds
from tests.driver import eventually

ENTRY = {"level": "info", "source": "bench", "message": "Order 18342 was paid by card", "data": {"ms": 12.5}}
BATCH = 100
ROUNDS = 3
WRK = ("wrk", "--threads=1", "--connections=16", "--duration=3s")


def rate(folder: Path, port: int, path: str, body: object) -> float:
    """Requests a second, all of which succeeded."""
    script = folder / "post.lua"
    script.write_text(
        'wrk.method = "POST"\nwrk.headers["Content-Type"] = "application/json"\n'
        f"wrk.body = [==[{json.dumps(body)}]==]\n"
    )
    report = run(*WRK, "--script", script, f"http://127.0.0.1:{port}{path}").decode()
    if "Non-2xx" in report or "Socket errors" in report:
        raise SystemExit(report)
    return float(re.findall(r"Requests/sec:\s*(\S+)", report)[0])


@contextmanager
def hub(home: Path, *options: str, output: int = subprocess.DEVNULL) -> Iterator[Any]:
    """A foreground hub with a home of its own, which later commands use. Gives its status."""
    os.environ["AIDEX_HOME"] = str(home)
    words = [aidex(), "log", "serve", "--port=0", *options]
    with subprocess.Popen(words, stdout=output, stderr=subprocess.DEVNULL) as process:
        try:
            yield json.loads(eventually(lambda: run(aidex(), "log", "status")))
        finally:
            process.terminate()


@contextmanager
def express() -> Iterator[int]:
    words, modules = ["node", Path(__file__).with_name("express_hub.js")], str(npm("express@4"))
    with subprocess.Popen(words, stdout=subprocess.PIPE, env={**os.environ, "NODE_PATH": modules}) as process:
        try:
            yield int(process.stdout.readline())
        finally:
            process.terminate()


def throughput(table: Table, folder: Path) -> None:
    with ExitStack() as stack:
        ring, disk = (
            stack.enter_context(hub(folder / name, "--quiet", *options))["port"]
            for name, options in (("ring", []), ("disk", ["--persist"]))
        )
        loads = [
            (stack.enter_context(express()), "/log", ENTRY),
            (ring, "/log", ENTRY),
            (stack.enter_context(hub(folder / "printing"))["port"], "/log", ENTRY),
            (disk, "/log", ENTRY),
            (ring, "/logs", [ENTRY] * BATCH),
            (disk, "/logs", [ENTRY] * BATCH),
        ]
        rounds = [[rate(folder, *load) for load in loads] for _ in range(ROUNDS)]
    peer, single, printing, stored, batches, stored_batches = map(
        statistics.median, zip(*rounds, strict=True)
    )
    for work, ours in (("`POST /log`", single), ("The same, printing each entry", printing)):
        measured = f"{ours:,.0f} a second: {ours / peer:.1f} times Express ({peer:,.0f})"
        table.row(work, measured, "at least 2.5 times", ours >= 2.5 * peer)
    batched = batches * BATCH
    table.row(f"`POST /logs`, {BATCH} a batch", f"{batched:,.0f} entries a second", "100,000", batched >= 1e5)
    for work, ours, base in (("/log", stored, single), ("/logs", stored_batches * BATCH, batched)):
        measured = f"{ours:,.0f} entries a second: {ours / base:.0%} of the ring's"
        table.row(f"`POST {work}` with `--persist`", measured, "at least half", ours >= base / 2)


def memory(table: Table, folder: Path, *options: str) -> None:
    """A million entries and 10,000 control changes, with an unread stdout, `log tail` and subscriber."""
    with ExitStack() as stack:
        status = stack.enter_context(hub(folder / f"flood{len(options)}", *options, output=subprocess.PIPE))
        deaf = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        tail = stack.enter_context(subprocess.Popen([aidex(), "log", "tail"], stdout=subprocess.PIPE))
        stack.callback(tail.kill)
        connection, batch = HTTPConnection("127.0.0.1", status["port"]), json.dumps([ENTRY] * BATCH)
        subscription = json.dumps({"port": deaf.getsockname()[1]})
        sizes = []
        for number in range(1, 1_000_000 // BATCH + 1):
            control = json.dumps({"id": f"control{number % 100}", "value": number})
            for path, body in (("/logs", batch), ("/control/subscribe", subscription), ("/control", control)):
                connection.request("POST", path, body)
                response = connection.getresponse()
                assert response.read() and response.status < 300
            if number * BATCH % 250_000 == 0:
                sizes.append(int(run("ps", "-o", "rss=", "-p", str(status["pid"]))) / 1024)
    work = " ".join(
        ["Memory after each quarter of a million entries", *(f"with `{each}`" for each in options)]
    )
    table.row(work, ", ".join(f"{size:.0f}" for size in sizes) + " MB", "flat", sizes[-1] < sizes[0] * 1.1)


def commands(table: Table, folder: Path) -> None:
    lines = "".join(f"compiling src/module{n}.c\n" for n in range(1_000_000)).encode()
    with hub(folder / "commands", "--quiet", "--persist"), McpServer(aidex(), "mcp", cwd=folder) as server:
        table.row("`log write -`, a million lines", duration(seconds(lambda: write(lines))))
        run(aidex(), "panel", "demo")
        calls = {
            "log query": {},
            "log query --contains=absent": {"contains": "absent"},
            "panel list": {},
            "control get": {},
        }
        for line, arguments in calls.items():
            words = line.split()
            shell, mcp = medians(
                {
                    "shell": lambda words=words: run(aidex(), *words),
                    "mcp": lambda words=words, arguments=arguments: server.call(
                        f"aidex_{words[0]}", action=words[1], **arguments
                    ),
                },
                rounds=7,
            ).values()
            table.row(f"`{line}`, a million stored", f"{duration(shell)}; {duration(mcp)} over MCP")


def write(lines: bytes) -> None:
    run(aidex(), "log", "write", "-", stdin=lines)


def main() -> None:
    with scratch() as folder:
        table = Table("The hub")
        throughput(table, folder)
        memory(table, folder)
        memory(table, folder, "--persist")
        commands(table, folder)


if __name__ == "__main__":
    main()
