"""Facts and transcripts at ten times the amount: `python -m benchmarks.scale_knowledge`."""

import json
import os
import shutil
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks import graph, ingest
from benchmarks.harness import (
    McpServer,
    Table,
    aidex,
    django,
    duration,
    medians,
    megabytes_in,
    peak_megabytes,
    scratch,
    seconds,
)
from benchmarks.transcript_files import use_home

ENTITIES = 10_000
TRANSCRIPTS, BYTES = 100, 100_000_000
TIMES, MOST_TIME, MOST_MEMORY = 10, 12, 2
QUICK = 0.1


class Cost(NamedTuple):
    seconds: float
    memory: float
    disk: float
    lookups: dict[str, float]


def written(*words: str, cwd: Path, stdin: bytes = b"") -> tuple[float, float, float]:
    """The seconds, the largest process and the disk that a command takes, both in megabytes."""
    peak: list[float] = []
    taken = seconds(lambda: peak.append(peak_megabytes(aidex(), *words, cwd=cwd, stdin=stdin)))
    return taken, peak[0], megabytes_in(Path(os.environ["AIDEX_HOME"]))


def lines_of(*parts: Sequence[object]) -> bytes:
    return "\n".join(json.dumps(each) for part in parts for each in part).encode()


def facts(folder: Path, size: int) -> Cost:
    folder.mkdir()
    os.environ["AIDEX_HOME"] = str(folder / "home")
    entities, relations = graph.knowledge(size)
    cost = written("graph", "remember", "-", cwd=folder, stdin=lines_of(entities, relations))
    with McpServer(aidex(), "mcp", cwd=folder) as server:
        lookups: dict[str, Callable[[], object]] = {
            "Recall by words": graph.recalling(server, entities),
            "Remember one": graph.remembering(server, entities),
            "`graph get`": lambda: server.call("aidex_graph", action="get", entity=entities[0]["name"]),
        }
        return Cost(*cost, medians(lookups))


def transcripts(folder: Path, code: Path, times: int) -> Cost:
    use_home(folder)
    os.environ["AIDEX_HOME"] = str(folder / "home")
    logs, _ = ingest.transcripts(folder, code, TRANSCRIPTS * times, BYTES * times, tools=6)
    here = Path(logs[0].folder)
    cost = written("graph", "ingest", "transcripts", cwd=here)
    with McpServer(aidex(), "mcp", cwd=here) as server:

        def recall(query: str) -> Callable[[], object]:
            return lambda: server.call("aidex_graph", action="recall", query=query)

        lookups = {
            "Recall by common words": recall(ingest.QUESTION),
            "Recall by a rare word": recall("What is a rainbow table?"),
            "`transcript list`": lambda: server.call("aidex_transcript", action="list"),
        }
        found = Cost(*cost, medians(lookups, rounds=11))
    shutil.rmtree(folder)
    return found


def longest_wait(folder: Path) -> float:
    """Of one agent's writes, while another stores a great deal. A lock error would end the benchmark."""
    folder.mkdir()
    os.environ["AIDEX_HOME"] = str(folder / "home")
    (folder / "lines").write_bytes(lines_of(*graph.knowledge(ENTITIES)))
    waits = []
    with McpServer(aidex(), "mcp", cwd=folder) as server, (folder / "lines").open("rb") as lines:
        write = graph.remembering(server, [{"name": "Bystander"}])
        write()
        words: Sequence[str | Path] = (aidex(), "graph", "remember", "-")
        with subprocess.Popen(words, cwd=folder, stdin=lines, stdout=subprocess.DEVNULL) as bulk:
            while bulk.poll() is None:
                waits.append(seconds(write))
    return max(waits)


def compare(table: Table, work: str, small: Cost, large: Cost) -> None:
    table.at_most(work, large.seconds, "a tenth of them", small.seconds, MOST_TIME)
    for what, most in (("disk", MOST_TIME), ("memory", MOST_MEMORY)):
        more, less = getattr(large, what), getattr(small, what)
        measured = f"{more:.0f} MB: {more / less:.2f} times ({less:.0f} MB)"
        table.row(f"Its {what}", measured, f"at most {most} times", more <= most * less)
    for lookup, taken in large.lookups.items():
        measured = f"{duration(taken)} ({duration(small.lookups[lookup])} with a tenth)"
        table.row(f"{lookup}, over MCP", measured, f"at most {duration(QUICK)}", taken <= QUICK)


def main() -> None:
    aidex()
    with scratch() as folder:
        code = django(folder)
        table = Table("Facts and transcripts at ten times the amount")
        small, large = (facts(folder / f"facts{times}", ENTITIES * times) for times in (1, TIMES))
        compare(table, "`remember -` of 100,000 entities, 300,000 facts and 100,000 relations", small, large)
        table.row(
            "Another agent's slowest write during a bulk `remember -`",
            duration(longest_wait(folder / "both")),
        )
        small, large = (transcripts(folder / f"agents{times}", code, times) for times in (1, TIMES))
        compare(table, "Ingest 1,000 transcripts of 1 GB", small, large)


if __name__ == "__main__":
    main()
