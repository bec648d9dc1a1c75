"""Notes, tasks and the briefing: `python -m benchmarks.memory`."""

import subprocess
from functools import partial
from pathlib import Path

from benchmarks import harness
from benchmarks.harness import McpServer, Table, duration, medians, run, seconds

TASKS = 10_000
WRITERS, WRITES = 8, 200

# Through the product's own code, in one transaction: 10,000 processes would take minutes.
FILL = """
import random, sys
from aidex_cli.core.identity import identify
from aidex_cli.core.memory import memory
from aidex_cli.core.project import Project
from aidex_cli.core.sqlite import transaction
from aidex_cli.workspace import tasks
project, chance = Project.around("."), random.Random(1)
words = open(sys.argv[2], encoding="utf-8").read().split()
identify(project)
with transaction(memory()):
    for _ in range(int(sys.argv[1])):
        tasks.add(project, project.root, {
            "title": " ".join(chance.choices(words, k=7)),
            "description": " ".join(chance.choices(words, k=60)),
            "status": chance.choice(["active", "backlog", "backlog", "done", "done", "cancelled"]),
            "priority": chance.choice("123"),
            "tags": chance.sample(["bug", "ui", "docs", "db", "api"], 2),
            "due": chance.choice([None] * 48 + ["2020-01-01", "1w"]),
        })
"""
# The least that a durable write can cost.
COMMIT = """
import apsw, orjson, sys
db = apsw.Connection(sys.argv[1])
db.execute("PRAGMA journal_mode = wal; CREATE TABLE IF NOT EXISTS t (x); INSERT INTO t VALUES (1)").fetchall()
db.close()
"""
WRITER = """
import sys
from aidex_cli.shell.main import run
sys.exit(any(run(["task", "add", f"Task {number}"]) for number in range(int(sys.argv[1]))))
"""


def main() -> None:
    aidex, python = harness.aidex(), harness.installed() / "python"
    with harness.scratch() as folder:
        project = harness.django(folder)
        run("git", "init", "--quiet", cwd=project)
        run("git", "add", "--all", cwd=project)
        run("git", "-c", "user.name=b", "-c", "user.email=b@example.com", "commit", "-qm", "All", cwd=project)

        def shell(*words: str) -> partial[bytes]:
            return partial(run, aidex, *words, cwd=project)

        shell("index")()
        run(python, "-P", "-c", FILL, str(TASKS), "docs/ref/settings.txt", cwd=project)
        shell("note", "write", "Retries are done; the timeout test still fails")()
        shell("guide", "set", "tests", "Run the tests before every commit", "--always")()
        shell("graph", "remember", "Querysets", "Are lazy until iterated", "--about", "QuerySet.filter")()
        table = Table(f"Memory, with {TASKS:,} tasks in Django 5.2")

        work = {
            "`task add`": shell("task", "add", "Fix the retry delay", "--tags", "bug"),
            "`task list --limit 20`": shell("task", "list", "--limit", "20"),
            "`note`": shell("note"),
        }
        floors = {
            "floor": partial(run, python, "-P", "-c", "import apsw, orjson"),
            "commit": partial(run, python, "-P", "-c", COMMIT, folder / "floor.db"),
        }
        times = medians({**floors, **work}, 41)
        for name in work:
            table.at_most(name, times[name], "importing apsw and orjson", times["floor"], 1.5)
        ratio = times["commit"] / times["floor"]
        table.row("The same imports and one committed row", f"{duration(times['commit'])}: {ratio:.2f} times")
        times = medians({"session": shell("session"), "query": shell("query", "get_queryset")})
        table.at_most("`session`, nothing changed", times["session"], "`query`", times["query"], 2)

        with McpServer(aidex, "mcp", cwd=project) as server:
            calls = {
                "`task add` over MCP": partial(server.call, "aidex_task", action="add", title="Fix it"),
                "`task list` over MCP": partial(server.call, "aidex_task", action="list", limit=20),
                "`note` over MCP": partial(server.call, "aidex_note"),
                "`session` over MCP": partial(server.call, "aidex_session"),
            }
            for name, length in medians(calls).items():
                table.row(name, duration(length))
        for name in ("django/db/models/base.py", "README.rst"):
            with open(project / name, "a", encoding="utf-8") as file:
                file.write("# Edited\n")
        table.row("`session`, two files changed", duration(medians({"": shell("session")}, 5)[""]))
        table.row("`task list`, all of them", duration(medians({"": shell("task", "list")}, 5)[""]))
        table.row("`backup`", duration(medians({"": shell("backup", str(folder))}, 3)[""]))
        length = seconds(partial(_write_together, python, project))
        table.row(f"{WRITERS} processes adding tasks at once", f"{WRITERS * WRITES / length:,.0f} a second")


def _write_together(python: Path, project: Path) -> None:
    command = [str(python), "-P", "-c", WRITER, str(WRITES)]
    writers = [subprocess.Popen(command, cwd=project, stdout=subprocess.DEVNULL) for _ in range(WRITERS)]
    if any(status := [writer.wait() for writer in writers]):
        raise SystemExit(f"A writer failed: {status}")


if __name__ == "__main__":
    main()
