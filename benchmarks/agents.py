"""Eight agents at once in one checkout, with random `kill -9`. Half use the shell, and half MCP.

python -m benchmarks.agents [SECONDS]
"""

import json
import os
import random
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from benchmarks import harness
from benchmarks.harness import McpServer, Table, run

AGENTS = 8
FILES = 400
BRANCHES = ("red", "blue")


class Killed(Exception):
    """The process that was serving a call was killed, so the call promised nothing."""


class Trial:
    def __init__(self, aidex: Path, root: Path) -> None:
        self.aidex = aidex
        self.root = root
        self.running: set[Any] = set()
        self.switching = threading.Lock()
        self.counts: Counter[str] = Counter()
        self.faults: list[str] = []
        self.written: dict[str, set[str]] = {"task": set(), "note": set(), "fact": set()}

    def prepare(self) -> None:
        git = ("git", "-c", "user.name=test", "-c", "user.email=test@example.com")
        run(*git, "init", self.root)
        for branch in BRANCHES:
            run(*git, "switch", "--create", branch, cwd=self.root)
            for number in range(FILES):
                path = self.root / f"p{number % 10}" / f"m{number}.py"
                path.parent.mkdir(exist_ok=True)
                path.write_text(f"def on_{branch}():\n    return step_{number}()\n")
            run(*git, "add", "--all", cwd=self.root)
            run(*git, "commit", "--message", branch, cwd=self.root)

    def run(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        with ThreadPoolExecutor(AGENTS) as pool:
            agents = [pool.submit(Agent(self, number).work, deadline) for number in range(AGENTS)]
            self._kill_at_random(deadline)
            for agent in agents:
                agent.result()
        self._check_what_is_left()

    def _kill_at_random(self, deadline: float) -> None:
        """A watcher comes and goes too."""
        chance, watcher = random.Random(0), None
        while time.monotonic() < deadline:
            time.sleep(chance.uniform(0.2, 2))
            if (watcher is None or watcher.poll() is not None) and chance.random() < 0.2:
                self.running.discard(watcher)
                watcher = subprocess.Popen([self.aidex, "watch"], cwd=self.root, stdout=subprocess.DEVNULL)
                self.running.add(watcher)
            if victims := [process for process in self.running.copy() if process.poll() is None]:
                chance.choice(victims).kill()
                self.counts["kills"] += 1
        if watcher:
            watcher.kill()
            watcher.wait()

    def _check_what_is_left(self) -> None:
        for store, words in (
            ("task", ("task", "list")),
            ("note", ("note", "read")),
            ("fact", ("graph", "get", *(f"Agent{number}" for number in range(AGENTS)))),
        ):
            kept = run(self.aidex, *words, "--limit", "1000000", cwd=self.root).decode()
            self.faults += [f"lost {store} {word}" for word in self.written[store] if word not in kept]
        time.sleep(3)
        ours = f"AIDEX_HOME={os.environ['AIDEX_HOME']}\0".encode()
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if ours in (process / "environ").read_bytes() and int(process.name) != os.getpid():
                    self.faults.append(f"orphan {(process / 'cmdline').read_bytes()!r}")


class Agent:
    def __init__(self, trial: Trial, number: int) -> None:
        self.trial = trial
        self.number = number
        self.chance = random.Random(number)
        self.server: McpServer | None = None

    def work(self, deadline: float) -> None:
        steps = [self.edit] * 3 + [self.write] * 3 + [self.search, self.switch]
        try:
            while time.monotonic() < deadline:
                step = self.chance.choice(steps)
                with suppress(Killed):
                    step(f"w{self.number}x{self.chance.randrange(10**9):09}")
                    self.trial.counts[step.__name__] += 1
        finally:
            if self.server:
                self.server.close()

    def edit(self, word: str) -> None:
        """Its own file is replaced by one of another name, or of the same name and size."""
        folder = self.trial.root / f"agent{self.number}"
        folder.mkdir(exist_ok=True)
        path = folder / f"{self.chance.choice('ab')}.py"
        for former in folder.iterdir():
            former.replace(path)
        path.write_text(f"def {word}():\n    pass\n")
        found = self.ask("query", term=f"w{self.number}x", mode="starts_with")
        self.expect(
            [(each["path"], each["symbol"]) for each in found], [(f"{folder.name}/{path.name}", word)]
        )

    def switch(self, _: str) -> None:
        with self.trial.switching:
            branch = self.chance.choice(BRANCHES)
            run("git", "switch", branch, cwd=self.trial.root)
            found = self.ask("query", term="on_", mode="starts_with", limit=2 * FILES)
        self.expect([each["symbol"] for each in found], [f"on_{branch}"] * FILES)

    def search(self, _: str) -> None:
        self.ask("search", query="step")
        self.ask("session")

    def write(self, word: str) -> None:
        store = self.chance.choice(list(self.trial.written))
        if store == "task":
            self.ask("task", action="add", title=word)
        elif store == "note":
            self.ask("note", action="append", text=word)
        else:
            self.ask("graph", action="remember", entity=f"Agent{self.number}", fact=f"It must keep {word}")
        self.trial.written[store].add(word)

    def expect(self, found: list[Any], wanted: list[Any]) -> None:
        if found != wanted:
            self.trial.faults.append(f"stale answer: {Counter(found)} for {Counter(wanted)}")

    def ask(self, command: str, **arguments: object) -> list[dict[str, Any]]:
        printed = (self.over_mcp if self.number % 2 else self.in_the_shell)(command, arguments)
        return [json.loads(line) for line in printed.splitlines()]

    def in_the_shell(self, command: str, arguments: dict[str, object]) -> str:
        words = [
            f"--{name}={value}" if name in ("mode", "limit") else str(value)
            for name, value in arguments.items()
        ]
        pipes: Any = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        process = subprocess.Popen([self.trial.aidex, command, *words], cwd=self.trial.root, **pipes)
        self.trial.running.add(process)
        printed, said = process.communicate()
        self.trial.running.discard(process)
        if process.returncode not in (0, 1, -9):
            self.trial.faults.append(f"error: {command}: {said}")
        if process.returncode not in (0, 1):
            raise Killed
        return str(printed)

    def over_mcp(self, command: str, arguments: dict[str, object]) -> str:
        if self.server is None:
            self.server = McpServer(self.trial.aidex, "mcp", cwd=self.trial.root)
            self.trial.running.add(self.server.process)
        try:
            return self.server.call(f"aidex_{command}", **arguments)
        except SystemExit as error:
            self.trial.faults.append(f"error: {error}")
        except (BrokenPipeError, json.JSONDecodeError):
            self.trial.running.discard(self.server.process)
            self.server.close()
            self.server = None
        raise Killed


def main() -> None:
    seconds = float(sys.argv[1]) if sys.argv[1:] else 300
    with harness.scratch() as folder:
        trial = Trial(harness.aidex(), folder / "shop")
        trial.prepare()
        trial.run(seconds)
    table = Table(f"{AGENTS} agents for {seconds:g} s")
    table.row("Steps", ", ".join(f"{count:,} {step}" for step, count in sorted(trial.counts.items())))
    for work, mark in (
        ("Errors", "error"),
        ("Stale answers", "stale"),
        ("Lost writes", "lost"),
        ("Orphans", "orphan"),
    ):
        found = [fault for fault in trial.faults if fault.startswith(mark)]
        table.row(work, str(len(found)), "none", not found)
    print(*trial.faults[:20], sep="\n")


if __name__ == "__main__":
    main()
