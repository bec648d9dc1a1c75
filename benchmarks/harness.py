"""What every benchmark needs: an installed wheel, peers, inputs, fair timing and a table."""

import json
import os
import platform
import shutil
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
CACHE = Path(os.environ.get("AIDEX_BENCH_CACHE") or Path.home() / ".cache" / "aidex-bench")

Words = Sequence[str | Path]


def run(*words: str | Path, cwd: Path | None = None, stdin: bytes = b"") -> bytes:
    """What a command prints. Exit status 1 is a lookup that found nothing."""
    done = subprocess.run(words, cwd=cwd, input=stdin, capture_output=True)
    if done.returncode not in (0, 1):
        raise SystemExit(f"{' '.join(map(str, words))} failed: {done.stderr.decode()[-2000:]}")
    return done.stdout


@cache
def installed() -> Path:
    """The `bin` folder of an environment holding this checkout as a byte-compiled wheel."""
    environment = ROOT / "build" / "bench"
    if not environment.exists():
        subprocess.run([sys.executable, "-m", "venv", "--upgrade-deps", environment], check=True)
        # Current Pythons have no setuptools in a new environment, and its .pth file slows every start.
        run(environment / "bin/pip", "uninstall", "--yes", "setuptools")
    shutil.rmtree(ROOT / "build" / "lib", ignore_errors=True)
    subprocess.run([environment / "bin/pip", "install", "--quiet", ROOT], check=True)
    return environment / "bin"


def aidex() -> Path:
    return installed() / "aidex"


def npm(*packages: str) -> Path:
    """The `node_modules` folder of a cached install of these packages."""
    folder = CACHE / "npm" / "+".join(packages).replace("/", "_")
    if not (folder / "node_modules").exists():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(["npm", "install", "--silent", "--prefix", folder, *packages], check=True)
    return folder / "node_modules"


def codegraph() -> Path:
    return npm("@colbymchenry/codegraph") / ".bin" / "codegraph"


def tokens(text: str) -> int:
    """How many tokens `text` is in the o200k_base vocabulary."""
    count = "console.log(require(process.argv[1]).countTokens(require('fs').readFileSync(0, 'utf8')))"
    return int(run("node", "-e", count, npm("gpt-tokenizer") / "gpt-tokenizer", stdin=text.encode()))


def unpacked(distribution: str, folder: Path) -> Path:
    """A fresh copy of the source distribution `NAME==VERSION`, with the name spelled as in its file's."""
    name, version = distribution.split("==")
    file = CACHE / f"{name}-{version}.tar.gz"
    if not file.exists():
        only_source = ("--no-deps", "--no-binary", name)
        run(installed() / "pip", "download", *only_source, "--dest", CACHE, distribution)
    with tarfile.open(file) as archive:
        archive.extractall(folder, filter="data")
        return folder / archive.getnames()[0].split("/")[0]


def django(folder: Path) -> Path:
    return unpacked("Django==5.2", folder)


@contextmanager
def scratch() -> Iterator[Path]:
    """A temporary folder with AIDEX_HOME in it, and an environment in which timings do not mislead."""
    for name in ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED"):
        os.environ.pop(name, None)
    os.environ["DO_NOT_TRACK"] = "1"
    with tempfile.TemporaryDirectory(prefix="aidex-bench-") as folder:
        os.environ["AIDEX_HOME"] = os.path.join(folder, "aidex-home")
        yield Path(folder).resolve()


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def medians(contenders: Mapping[str, Callable[[], object]], rounds: int = 21) -> dict[str, float]:
    """Median seconds of each, after one warm-up. They take turns, so that noise falls on all alike."""
    times = [{name: seconds(work) for name, work in contenders.items()} for _ in range(rounds + 1)]
    return {name: statistics.median(timed[name] for timed in times[1:]) for name in contenders}


def peak_megabytes(*words: str | Path, cwd: Path | None = None, stdin: bytes = b"") -> float:
    """The most memory that the command, or any one process that it waited for, held."""
    measure = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    return int(run(sys.executable, "-c", measure, *words, cwd=cwd, stdin=stdin)) / 1024


def megabytes_in(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.iterdir()) / 1e6


@contextmanager
def watching(root: Path) -> Iterator[None]:
    with subprocess.Popen([aidex(), "watch"], cwd=root, stdout=subprocess.DEVNULL) as watcher:
        try:
            while not (root / ".aidex/watch.sock").exists():
                time.sleep(0.05)
            yield
        finally:
            watcher.terminate()


class McpServer:
    """A bare JSON-RPC client, so that what is timed is the server and not a client library."""

    def __init__(self, *words: str | Path, cwd: Path | None = None) -> None:
        pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process: Any = subprocess.Popen(words, cwd=cwd, **pipes)
        self.requests = 0
        client = {"name": "benchmark", "version": "1"}
        self.request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self._send({"method": "notifications/initialized"})

    def __enter__(self) -> "McpServer":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with suppress(BrokenPipeError):
            self.process.stdin.close()
        self.process.terminate()
        self.process.wait()

    def request(self, method: str, **params: object) -> Any:
        self.requests += 1
        self._send({"id": self.requests, "method": method, "params": params})
        while (reply := json.loads(self.process.stdout.readline())).get("id") != self.requests:
            pass
        return reply["result"]

    def call(self, tool: str, /, **arguments: object) -> str:
        result = self.request("tools/call", name=tool, arguments=arguments)
        if result.get("isError"):
            raise SystemExit(f"{tool} failed: {result}")
        return str(result["content"][0]["text"])

    def _send(self, message: dict[str, object]) -> None:
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()


def duration(length: float) -> str:
    return f"{length:.2f} s" if length >= 1 else f"{length * 1000:.{int(length < 0.1)}f} ms"


class Table:
    """Prints Markdown rows as they are measured, ready for the docs."""

    def __init__(self, title: str) -> None:
        machine = f"{os.cpu_count()} cores, {platform.machine()} {platform.system()}"
        print(f"\n{title} ({machine}, Python {platform.python_version()})\n")
        print("| Work | Measured | Target | Met |\n| --- | --- | --- | --- |")

    def row(self, work: str, measured: str, target: str = "", met: bool | None = None) -> None:
        print(
            f"| {work} | {measured} | {target} | {'' if met is None else 'yes' if met else 'NO'} |",
            flush=True,
        )

    def at_most(self, work: str, ours: float, other: str, theirs: float, times: float) -> None:
        """A row for a target of at most `times` another's time."""
        measured = f"{duration(ours)}: {ours / theirs:.2f} times {other} ({duration(theirs)})"
        self.row(work, measured, f"at most {times:g} times", ours <= times * theirs)

    def faster(self, work: str, ours: float, peer: str, theirs: float, times: float) -> None:
        """A row for a target of at least `times` faster than a peer."""
        measured = f"{duration(ours)}: {theirs / ours:.1f} times faster than {peer} ({duration(theirs)})"
        self.row(work, measured, f"at least {times:g} times", theirs >= times * ours)

    def within(self, work: str, ours: float, limit: float) -> None:
        self.row(work, duration(ours), f"at most {duration(limit)}", ours <= limit)
