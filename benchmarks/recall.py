"""How often `graph recall` finds what was said once: `python -m benchmarks.recall`.

The conversations and questions are model-written. The coding ones are buried in paragraphs of Django's
documentation: around what was said, and as many more conversations that answer nothing.
"""

import json
import os
import random
import re
import sqlite3
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import McpServer, Table, aidex, django, run, scratch
from benchmarks.transcript_files import Claude, use_home

CONVERSATIONS = Path(__file__).parent / "recall_conversations"
CHATS = ("everyday", "advice")
DISTRACTORS, PADDING = 120, 8
TARGET = 0.94


class Question(NamedTuple):
    text: str
    source: str
    words: str
    # Whether it shuns the conversation's own wording.
    reworded: bool


class World(NamedTuple):
    folder: Path
    turns: dict[str, list[str]]
    questions: list[Question]


def world(home: Path, name: str, paragraphs: list[str]) -> World:
    chance = random.Random(0)
    made = World(home / name, {}, [])
    made.folder.mkdir(parents=True)
    run("git", "init", "--quiet", cwd=made.folder)

    def padding(turns: int) -> list[str]:
        start = chance.randrange(len(paragraphs) - turns) if paragraphs else 0
        return paragraphs[start : start + turns]

    def hold(time: float, turns: list[str]) -> str:
        source: str = Claude(home, made.folder, time).say(*turns).source
        made.turns[source] = turns
        return source

    for section in (CONVERSATIONS / f"{name}.txt").read_text("utf-8").split("\n## ")[1:]:
        day, *lines = section.strip().split("\n")
        said = [line for line in lines if not line.startswith(("? ", "! "))]
        time = datetime.fromisoformat(f"{day}T14:00").timestamp()
        source = hold(time, [*padding(PADDING), *said, *padding(PADDING)])
        for line in lines[len(said) :]:
            text, words = line[2:].split(" | ")
            made.questions.append(Question(text, source, words, reworded=line[0] == "?"))
    for _ in range(DISTRACTORS if paragraphs else 0):
        hold(datetime(2025, 1, 1).timestamp() + chance.randrange(330 * 86400), padding(3 * PADDING))
    return made


def prose(root: Path) -> list[str]:
    texts = (path.read_text("utf-8") for path in sorted((root / "docs").glob("[th]*/**/*.txt")))
    paragraphs = (each for text in texts for each in text.split("\n\n"))
    return [" ".join(each.split()) for each in paragraphs if len(each) > 150 and each[0].isupper()]


def windows(made: World) -> Callable[[str], Iterator[tuple[str, str]]]:
    """The baseline: BM25 with stemming over four turns at a time."""
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE windows USING fts5 (source UNINDEXED, text, tokenize = porter)")
    for source, turns in made.turns.items():
        rows = [(source, "\n".join(turns[at : at + 4])) for at in range(0, len(turns), 2)]
        db.executemany("INSERT INTO windows VALUES (?, ?)", rows)

    def search(question: str) -> Iterator[tuple[str, str]]:
        match = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question))
        best: dict[str, str] = {}
        for source, text in db.execute("SELECT source, text FROM windows(?) ORDER BY rank", (match,)):
            best.setdefault(source, text)
        return iter(list(best.items())[:5])

    return search


def recall(server: McpServer, made: World) -> Callable[[str], Iterator[tuple[str, str]]]:
    def search(question: str) -> Iterator[tuple[str, str]]:
        lines = server.call("aidex_graph", action="recall", query=question, project=str(made.folder))
        return ((each["source"], each["text"]) for each in map(json.loads, lines.splitlines()))

    return search


def report(table: Table, name: str, searches: list[tuple[World, Callable]], target: bool = False) -> None:
    """Weights were chosen on every second question. Only the others are scored here."""
    for reworded, label in ((False, "plain"), (True, "reworded")):
        first = five = quoted = count = 0
        for made, search in searches:
            for question in [each for each in made.questions if each.reworded == reworded][1::2]:
                found = list(search(question.text))[:5]
                sources = [source for source, _ in found]
                first += sources[:1] == [question.source]
                five += question.source in sources
                quoted += any(source == question.source and question.words in text for source, text in found)
                count += 1
        shares = f"{five / count:.1%} in the top five, {first / count:.1%} first, {quoted / count:.1%} quoted"
        goal = (f"over {TARGET:.0%} in the top five", five / count > TARGET) if target else ()
        table.row(f"{name}, {count} {label} questions", shares, *goal)


def main() -> None:
    program = aidex()
    with scratch() as folder:
        worlds = [
            world(folder, "coding", prose(django(folder))),
            *(world(folder, name, []) for name in CHATS),
        ]
        os.environ.setdefault("HF_HOME", str(Path.home() / ".cache/huggingface"))
        use_home(folder)
        table = Table("Recall of conversations")
        report(table, "BM25 over four-turn windows", [(each, windows(each)) for each in worlds])
        for embedded in (False, True):
            if embedded:
                run(program, "index", "--embed", cwd=worlds[0].folder)
            run(program, "graph", "ingest", "transcripts", cwd=worlds[0].folder)
            with McpServer(program, "mcp") as server:
                name = "aidex with the default model" if embedded else "aidex by words alone"
                report(table, name, [(each, recall(server, each)) for each in worlds], target=embedded)


if __name__ == "__main__":
    main()
