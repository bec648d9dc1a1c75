"""Listing and ingesting transcripts, and ingesting notes and code: `python -m benchmarks.ingest`."""

import os
import random
import shutil
from collections.abc import Callable
from pathlib import Path

import apsw

from benchmarks.harness import (
    McpServer,
    Table,
    aidex,
    django,
    duration,
    medians,
    peak_megabytes,
    run,
    scratch,
    seconds,
)
from benchmarks.recall import prose
from benchmarks.transcript_files import MARCH, WRITERS, Log, use_home

TRANSCRIPTS, BYTES, PROJECTS = 500, 1_000_000_000, 10
QUESTION = "Why are the cached sessions not shared between database connections?"


def transcripts(home: Path, code: Path, count: int, size: int, tools: int) -> tuple[list[Log], float]:
    """Of very unequal sizes, with `tools` calls to each exchange. Also returns the share that is said."""
    chance = random.Random(0)
    paragraphs = prose(code)
    source = "".join(path.read_text("utf-8") for path in sorted((code / "django/db").rglob("*.py")))
    weights = [chance.lognormvariate(0, 1) for _ in range(count)]
    logs, said = [], 0
    for number, weight in enumerate(weights):
        folder = home / f"project{number % PROJECTS}"
        (folder / ".git").mkdir(parents=True, exist_ok=True)
        log = WRITERS[number // PROJECTS % len(WRITERS)](home, folder, MARCH + number * 40_000)
        while not log.path.exists() or log.path.stat().st_size < size * weight / sum(weights):
            request, reply = chance.choice(paragraphs), "\n\n".join(chance.sample(paragraphs, 4))
            records = [log.turn("user", request)]
            for _ in range(tools):
                start = chance.randrange(len(source) - 8000)
                records += log.tool(source[start : start + chance.randrange(100, 5000)])
            log.write(*records, log.turn("assistant", reply))
            said += len(request) + len(reply)
        logs.append(log)
    return logs, said / sum(log.path.stat().st_size for log in logs)


def ingested(table: Table, title: str, logs: list[Log], share: float) -> None:
    peak: list[float] = []
    taken = seconds(lambda: peak.append(peak_megabytes(aidex(), "graph", "ingest", "transcripts")))
    rate = sum(log.path.stat().st_size for log in logs) / taken / 1e6
    table.row(
        f"{title}, {share:.0%} of it said",
        f"{duration(taken)}: {rate:.0f} MB/s",
        "at least 50 MB/s",
        rate >= 50,
    )
    table.row("Its largest process", f"{peak[0]:.0f} MB", "under 300 MB", peak[0] < 300)


def command(*words: str | Path, cwd: Path | None = None) -> Callable[[], object]:
    return lambda: run(aidex(), *words, cwd=cwd)


def measure_transcripts(table: Table, folder: Path, code: Path) -> None:
    use_home(folder / "agents")
    logs, share = transcripts(folder / "agents", code, TRANSCRIPTS, BYTES, tools=6)
    listing = command("transcript", "list", "--all")
    table.within(f"List {TRANSCRIPTS} transcripts of 1 GB, cold", seconds(listing), 2)
    table.within("The same, warm", medians({"": listing})[""], 0.1)
    ingested(table, "Ingest them", logs, share)
    again = command("graph", "ingest", "transcripts")
    table.row("Ingest with nothing new", duration(medians({"": again}, rounds=5)[""]))
    largest = max(logs, key=lambda log: log.path.stat().st_size)
    grown = medians({"": lambda: (largest.say("One more question", "One more answer"), again())}, rounds=5)
    table.row(
        f"Ingest after one of {largest.path.stat().st_size / 1e6:.0f} MB has grown", duration(grown[""])
    )
    here = Path(logs[0].folder)
    with McpServer(aidex(), "mcp", cwd=here) as server:
        times = medians(
            {
                "List, over MCP": lambda: server.call("aidex_transcript", action="list"),
                "Recall by words, over MCP": lambda: server.call(
                    "aidex_graph", action="recall", query=QUESTION
                ),
                "Recall by words, in the shell": command("graph", "recall", QUESTION, cwd=here),
            }
        )
    for work, taken in times.items():
        table.row(work, duration(taken))
    shutil.rmtree(folder / "agents")
    shutil.rmtree(os.environ["AIDEX_HOME"])
    ingested(
        table,
        "Ingest 30 MB with no tool calls",
        *transcripts(folder / "agents", code, 100, 30_000_000, tools=0),
    )
    floor = word_index_floor(folder)
    table.row("SQLite indexing those words, and nothing else", f"{duration(floor)}: {30 / floor:.0f} MB/s")


def word_index_floor(folder: Path) -> float:
    stored = apsw.Connection(os.path.join(os.environ["AIDEX_HOME"], "memory.db"))
    rows = stored.execute("SELECT id, text FROM passages").fetchall()
    db = apsw.Connection(str(folder / "floor.db"))
    db.execute(stored.execute("SELECT sql FROM sqlite_schema WHERE name = 'passage_words'").get)
    with db:
        return seconds(lambda: db.executemany("INSERT INTO passage_words (rowid, text) VALUES (?, ?)", rows))


def measure_code(table: Table, code: Path) -> None:
    def afresh(work: Callable[[], object], *removed: str | Path) -> float:
        for path in removed:
            shutil.rmtree(path, ignore_errors=True)
        return seconds(work)

    index, ingest = command("index", cwd=code), command("graph", "ingest", "code", cwd=code)
    home = os.environ["AIDEX_HOME"]
    rounds = [(afresh(index, code / ".aidex"), afresh(ingest, home)) for _ in range(3)]
    indexing, ingesting = (sorted(each)[1] for each in zip(*rounds, strict=True))
    table.at_most("Ingest Django's code", ingesting, "indexing it", indexing, 1)
    table.row("The same with nothing changed", duration(seconds(ingest)))
    shutil.rmtree(home)
    run(aidex(), "config", "set", "graph.test_symbols", "true", cwd=code)
    taken = seconds(ingest)
    table.row("With `graph.test_symbols`", f"{duration(taken)}: {taken / indexing:.1f} times indexing it")


def measure_notes(table: Table, folder: Path, code: Path, count: int = 2000) -> None:
    chance, paragraphs = random.Random(0), prose(code)
    (vault := folder / "vault").mkdir()
    for number in range(count):
        links = " ".join(f"[[Note {chance.randrange(count)}]]" for _ in range(5))
        text = "\n\n".join(
            (f"---\ntags: [topic{number % 50}]\n---\n# Title", *chance.sample(paragraphs, 8), links)
        )
        (vault / f"Note {number}.md").write_text(text, "utf-8")
    ingest = command("graph", "ingest", "notes", vault, "--namespace", "notes")
    table.row(f"Ingest {count:,} notes with 5 links each", duration(seconds(ingest)))
    table.row("The same with nothing changed", duration(seconds(ingest)))


def main() -> None:
    aidex()
    with scratch() as folder:
        code = django(folder)
        table = Table("Ingest")
        measure_transcripts(table, folder, code)
        measure_code(table, code)
        measure_notes(table, folder, code)


if __name__ == "__main__":
    main()
