"""A small and a large day's worth of everything that aidex holds. Nothing was tuned on these."""

import json
import random
from pathlib import Path
from typing import NamedTuple

from benchmarks import graph, harness
from benchmarks.harness import run
from benchmarks.transcript_files import WRITERS, use_home

# Through the product's own code, in one transaction: thousands of processes would take minutes.
_FILL = """
import json, sys
from aidex_cli.core.identity import identify
from aidex_cli.core.memory import memory
from aidex_cli.core.project import Project
from aidex_cli.core.sqlite import transaction
from aidex_cli.workspace import guides, notes, tasks
project, given = Project.around("."), json.load(sys.stdin)
identify(project)
with transaction(memory()):
    for fields in given["tasks"]:
        tasks.add(project, project.root, fields)
    for text in given["notes"]:
        notes.write(project, text)
    for number, text in enumerate(given["guides"]):
        guides.put(project, f"rule-{number}", text, False)
"""


class Size(NamedTuple):
    distribution: str
    # Memory is this many times 50 tasks, 10 notes, 50 entities with 150 facts, 2 transcripts and 500 entries.
    scale: int
    screen: str
    names: dict[str, str]


SIZES = {
    "small": Size(
        "itsdangerous==2.2.0",
        1,
        "1280x800",
        {
            "file": "src/itsdangerous/signer.py",
            "name": "get_signature",
            "part": "signat",
            "symbol": "Signer.verify_signature",
            "question": "how is an expired token detected",
        },
    ),
    "large": Size(
        "sqlalchemy==2.0.36",
        100,
        "2560x1440",
        {
            "file": "lib/sqlalchemy/orm/session.py",
            "name": "flush",
            "part": "signat",
            "symbol": "Session.flush",
            "question": "how are stale connections removed from the pool",
        },
    ),
}


def build(size: Size, root: Path, folder: Path) -> dict[str, str]:
    """Surround the project at `root` with memory, in a home in `folder`. Gives the names that cases use."""
    chance, aidex = random.Random(1), harness.aidex()

    def texts(count: int, words: int) -> list[str]:
        return [graph.sentence(chance, words).capitalize() + "." for _ in range(count)]

    use_home(folder)
    library = root.with_name("library")
    library.mkdir()
    (library / "library.py").write_text("def helper():\n    pass\n")
    for repository in (root, library):
        for words in (
            "init --quiet",
            "add --all",
            "-c user.name=b -c user.email=b@example.com commit -qm All",
        ):
            run("git", *words.split(), cwd=repository)
        run(aidex, "index", cwd=repository)

    memory = {
        "tasks": [
            {
                "title": title,
                "description": graph.sentence(chance, 60),
                "status": chance.choice(["active", "backlog", "backlog", "done", "done", "cancelled"]),
                "due": chance.choice([None] * 48 + ["2020-01-01", "1w"]),
            }
            for title in texts(50 * size.scale, 7)
        ],
        "notes": texts(10 * size.scale, 80),
        "guides": texts(10, 30),
    }
    run(harness.installed() / "python", "-P", "-c", _FILL, cwd=root, stdin=json.dumps(memory).encode())
    entities, relations = graph.knowledge(50 * size.scale)
    lines = "\n".join(map(json.dumps, (*entities, *relations)))
    run(aidex, "graph", "remember", "-", cwd=root, stdin=lines.encode())

    for number in range(2 * size.scale):
        log = WRITERS[number % len(WRITERS)](folder, root)
        for _ in range(10):
            log.say(*texts(2, 40)).write(*log.tool(graph.sentence(chance, 500)))
    run(aidex, "graph", "ingest", "transcripts", cwd=root)
    (folder / "notes").mkdir()
    for number in range(2 * size.scale):
        sections = (f"## {title}\n\n{' '.join(texts(5, 12))}\n\n" for title in texts(4, 3))
        (folder / "notes" / f"{number}.md").write_text(f"# Note {number}\n\n{''.join(sections)}")
    (folder / "entries.txt").write_text("\n".join(texts(500 * size.scale, 12)))

    phrase = next(graph.questions(entities))
    return {**size.names, "word": graph.WORDS[200], "entity": entities[0]["name"], "phrase": phrase}
