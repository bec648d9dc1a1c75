"""The viewer in headless Chromium: first paint on Django, a large graph, and a flood of logs."""

import json
import os
import random
import shutil
import statistics
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from itertools import pairwise
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.harness import Table, aidex, django, duration, run, scratch, seconds

NODES = 2000
LINES_A_SECOND = 5000
# Thirty frames a second.
SMOOTH = 1 / 30

_WATCH_FRAMES = """() => {
    const times = (window.frameTimes = []);
    const note = (time) => times === window.frameTimes && times.push(time) && requestAnimationFrame(note);
    requestAnimationFrame(note);
}"""
# Notes when the first file is listed, on the page's own clock.
_WATCH_TREE = """new MutationObserver(() => {
    if (document.querySelector(".tree a")) window.listed ??= performance.now();
}).observe(document, {childList: true, subtree: true})"""


def command(root: Path, *words: str, stdin: bytes = b"") -> Any:
    return json.loads(run(aidex(), *words, cwd=root, stdin=stdin).splitlines()[0])


@contextmanager
def viewing(browser: Browser, root: Path, tab: str) -> Iterator[tuple[Page, int]]:
    """A new viewer and its process id, in a browser profile with nothing cached."""
    started = command(root, "view", tab, "--detach", "--port=0", "--link")
    try:
        with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
            page = context.new_page()
            page.add_init_script(_WATCH_TREE)
            page.goto(started["link"])
            yield page, started["pid"]
    finally:
        command(root, "view", "--close")


def frames(table: Table, work: str, page: Page) -> None:
    times = page.evaluate("window.frameTimes")
    gaps = [(later - earlier) / 1000 for earlier, later in pairwise(times)]
    mean, slow = statistics.mean(gaps), statistics.quantiles(gaps, n=20)[-1]
    measured = f"{1 / mean:.0f} frames a second; 95% within {duration(slow)}"
    table.row(work, measured, "at least 30 a second", mean <= SMOOTH)


def resident_megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def cpu_seconds(pid: int) -> float:
    """With that of the children that it has waited for, such as git."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def code(table: Table, browser: Browser, root: Path) -> None:
    painted, listed = [], []
    for _ in range(5):
        with viewing(browser, root, "code") as (page, _):
            page.wait_for_selector(".overview h1")
            painted.append(
                page.evaluate("performance.getEntriesByName('first-contentful-paint')[0].startTime")
            )
            listed.append(page.evaluate("window.listed"))
    table.within("First paint on Django, with the server just started", statistics.median(painted) / 1000, 1)
    table.within("The same, until the tree is listed", statistics.median(listed) / 1000, 1)
    with viewing(browser, root, "code") as (page, pid):
        page.wait_for_selector(".overview h1")
        page.wait_for_timeout(1500)
        started = time.perf_counter()
        page.goto(f"{page.url}&path=django/db/models/query.py")
        page.locator(".source .block").first.wait_for()
        shown = time.perf_counter() - started
        page.locator(".is-keyword").first.wait_for()
        coloured = time.perf_counter() - started
        table.row("Open `query.py`", f"{duration(shown)}; coloured after {duration(coloured)}")
        page.wait_for_timeout(2000)
        before = cpu_seconds(pid)
        page.wait_for_timeout(15_000)
        table.row("The server while that stays open", f"{(cpu_seconds(pid) - before) / 15:.0%} of a core")


def graph(table: Table, browser: Browser, root: Path) -> None:
    """Each entity is related to two earlier ones, likelier to those that have many relations."""
    chance, ends, lines = random.Random(1), [0], []
    for at in range(NODES):
        kind = chance.choice(["service", "module", "concept", "decision"])
        lines.append({"name": f"Part {at}", "type": kind, "facts": [f"Handles step {at} of an order"]})
        for other in {chance.choice(ends), chance.choice(ends)} - {at}:
            lines.append({"from": f"Part {at}", "label": "calls", "to": f"Part {other}"})
            ends += at, other
    command(root, "graph", "remember", "-", stdin="\n".join(map(json.dumps, lines)).encode())
    with viewing(browser, root, "knowledge") as (page, _):
        page.wait_for_selector("canvas[aria-busy=true]")
        page.evaluate(_WATCH_FRAMES)
        page.wait_for_selector("canvas[aria-busy=false]")
        frames(table, f"Laying out {page.locator('.totals').inner_text()}", page)
        page.mouse.move(30, 300)
        page.mouse.down()
        page.evaluate(_WATCH_FRAMES)
        page.mouse.move(200, 400, steps=90)
        page.mouse.up()
        page.mouse.move(700, 550)
        for _ in range(60):
            page.mouse.wheel(0, -15)
        frames(table, "Panning and zooming it", page)


@contextmanager
def flood(port: int) -> Iterator[None]:
    """Each message starts with the time at which it was sent."""
    over = threading.Event()

    def send() -> None:
        due = time.monotonic()
        with closing(HTTPConnection("127.0.0.1", port)) as connection:
            while not over.wait(max(0, (due := due + 100 / LINES_A_SECOND) - time.monotonic())):
                entry = {"message": f"{time.time():.3f} GET /orders/17 took 12 ms", "data": {"status": 200}}
                connection.request(
                    "POST", "/logs", json.dumps([entry] * 100), {"Content-Type": "application/json"}
                )
                connection.getresponse().read()

    sender = threading.Thread(target=send)
    sender.start()
    try:
        yield
    finally:
        over.set()
        sender.join()


def logs(table: Table, browser: Browser, root: Path) -> None:
    port = command(root, "log", "serve", "--detach", "--port=0")["port"]
    with viewing(browser, root, "logs") as (page, pid), flood(port):
        tools = page.context.new_cdp_session(page)

        def memory() -> tuple[float, float]:
            tools.send("HeapProfiler.collectGarbage")
            return tools.send("Runtime.getHeapUsage")["usedSize"] / 2**20, resident_megabytes(pid)

        def behind(samples: int = 11) -> float:
            age = (
                "Date.now() / 1000 - parseFloat([...document.querySelectorAll('.message')].pop().textContent)"
            )
            return statistics.median(page.wait_for_timeout(250) or page.evaluate(age) for _ in range(samples))

        page.wait_for_timeout(5000)
        early, first = memory(), command(root, "log", "status")["last_id"]
        page.evaluate(_WATCH_FRAMES)
        taken = seconds(lambda: page.wait_for_timeout(15_000))
        rate = (command(root, "log", "status")["last_id"] - first) / taken
        frames(table, f"Logs at {round(rate, -2):,.0f} lines a second", page)
        table.row("Age of the newest line shown", duration(behind()))
        for name, before, after in zip(("Page's heap", "Server's memory"), early, memory(), strict=True):
            measured = f"{before:.1f} MB, then {after:.1f} MB"
            table.row(f"{name} after 5 s and 23 s of that", measured, "within 20%", after <= 1.2 * before)
        tools.send("Emulation.setCPUThrottlingRate", {"rate": 20})
        ages = behind(3), page.wait_for_timeout(5000) or behind(3)
        measured = f"{duration(ages[0])}, later {duration(ages[1])}"
        table.row("Age of the newest line in a browser slowed 20 times", measured, "under 2 s", max(ages) < 2)


def main() -> None:
    with scratch() as folder, sync_playwright() as playwright:
        root = django(folder)
        run("git", "init", "--quiet", cwd=root)
        run("git", "add", "--all", cwd=root)
        os.environ["GIT_COMMITTER_DATE"] = "2025-04-02T12:00:00"
        run("git", "-c", "user.name=b", "-c", "user.email=b@example.com", "commit", "-qm", "Django", cwd=root)
        command(root, "index")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        table = Table(f"The viewer, in Chromium {browser.version} without a GPU")
        try:
            for part in (code, graph, logs):
                part(table, browser, root)
        finally:
            command(root, "log", "stop")


if __name__ == "__main__":
    main()
