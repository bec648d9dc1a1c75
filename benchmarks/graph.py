"""The knowledge graph against npm's reference memory server, and at ten times the size."""

import json
import os
import random
from collections.abc import Callable, Iterator
from itertools import accumulate, count, product
from pathlib import Path
from typing import Any

from benchmarks.harness import McpServer, Table, aidex, duration, medians, npm, run, scratch, seconds

PEER = "server-memory"
SMALL, LARGE = 10_000, 100_000
ROUNDS = 41
LABELS = ("calls", "depends on", "contains", "uses", "constrains")

# Invented words with the frequencies of real ones: the commonest is in half of the facts.
SYLLABLES = [one + other for one, other in product("bdfgklmnprstvz", "aeiou")]
WORDS = ["".join(parts) for parts in random.Random(0).sample(list(product(SYLLABLES, repeat=3)), 20_000)]
FREQUENCIES = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def sentence(chance: random.Random, length: int = 9) -> str:
    return " ".join(chance.choices(WORDS, cum_weights=FREQUENCIES, k=length))


def knowledge(size: int) -> tuple[list[dict[str, Any]], list[dict[str, str]]]:
    """Entities with three facts each, and as many relations."""
    chance, names = random.Random(size), set[str]()
    while len(names) < size:
        names.add("".join(word.title() for word in chance.sample(WORDS[:5000], 2)))
    listed = chance.sample(sorted(names), size)
    entities = [{"name": name, "facts": [sentence(chance) for _ in range(3)]} for name in listed]
    pairs = (chance.sample(listed, 2) for _ in listed)
    return entities, [{"from": one, "label": chance.choice(LABELS), "to": other} for one, other in pairs]


def load(folder: Path, size: int) -> tuple[list[dict[str, Any]], float]:
    """Fill a store of its own, and the peer's file, with the same knowledge."""
    folder.mkdir()
    os.environ["AIDEX_HOME"] = str(folder / "home")
    entities, relations = knowledge(size)
    theirs = [
        *(
            {"type": "entity", "name": e["name"], "entityType": "concept", "observations": e["facts"]}
            for e in entities
        ),
        *(
            {"type": "relation", "from": r["from"], "to": r["to"], "relationType": r["label"]}
            for r in relations
        ),
    ]
    (folder / "memory.jsonl").write_text("\n".join(map(json.dumps, theirs)))
    lines = "\n".join(map(json.dumps, (*entities, *relations))).encode()
    return entities, seconds(lambda: run(aidex(), "graph", "remember", "-", cwd=folder, stdin=lines))


def questions(entities: list[dict[str, Any]]) -> Iterator[str]:
    """Three words in a row from some fact, which the peer's substring search also finds."""
    chance = random.Random(1)
    while True:
        yield " ".join(chance.choice(chance.choice(entities)["facts"]).split()[3:6])


def news(entities: list[dict[str, Any]]) -> Iterator[tuple[str, str]]:
    """A new fact, for a known entity and a new one in turn."""
    chance = random.Random(2)
    for number in count():
        yield chance.choice(entities)["name"] if number % 2 else f"Fresh{number}", sentence(chance)


def recalling(server: McpServer, entities: list[dict[str, Any]]) -> Callable[[], None]:
    asked = questions(entities)

    def recall() -> None:
        assert '"fact"' in server.call("aidex_graph", action="recall", query=next(asked))

    return recall


def remembering(server: McpServer, entities: list[dict[str, Any]]) -> Callable[[], None]:
    told = news(entities)

    def remember() -> None:
        name, fact = next(told)
        server.call("aidex_graph", action="remember", entity=name, fact=[fact])

    return remember


def peer_work(server: McpServer, entities: list[dict[str, Any]]) -> dict[str, Callable[[], object]]:
    asked, told = questions(entities), news(entities)

    def remember() -> None:
        name, fact = next(told)
        if name.startswith("Fresh"):
            server.call(
                "create_entities", entities=[{"name": name, "entityType": "concept", "observations": [fact]}]
            )
        else:
            server.call("add_observations", observations=[{"entityName": name, "contents": [fact]}])

    return {"peer recall": lambda: server.call("search_nodes", query=next(asked)), "peer remember": remember}


def main() -> None:
    program = npm("@modelcontextprotocol/server-memory") / ".bin" / "mcp-server-memory"
    with scratch() as folder:
        many, long_load = load(folder / "large", LARGE)
        large = McpServer(aidex(), "mcp", cwd=folder / "large")
        here = folder / "small"
        entities, short_load = load(here, SMALL)
        os.environ["MEMORY_FILE_PATH"] = str(here / "memory.jsonl")
        table = Table("Knowledge graph")
        with large, McpServer(aidex(), "mcp", cwd=here) as small, McpServer(program) as peer:
            contenders = {
                "recall": recalling(small, entities),
                "large recall": recalling(large, many),
                "remember": remembering(small, entities),
                "large remember": remembering(large, many),
            }
            times = medians(contenders | peer_work(peer, entities), ROUNDS)
            for work, title in (("recall", "Word recall"), ("remember", "Remember")):
                table.faster(f"{title}, MCP, 10,000 entities", times[work], PEER, times[f"peer {work}"], 4)
                table.at_most(
                    f"{title}, MCP, 100,000 entities", times[f"large {work}"], "10,000", times[work], 2
                )
            shell(table, here, entities)
            table.row(
                "`remember -` of 10,000 and 100,000 entities",
                f"{duration(short_load)}, {duration(long_load)}",
            )
            run(aidex(), "index", "--embed", cwd=here)
            hybrid = medians({"recall": recalling(small, entities)}, ROUNDS)["recall"]
            table.within("Hybrid recall, MCP, 10,000 entities", hybrid, 0.05)


def shell(table: Table, here: Path, entities: list[dict[str, Any]]) -> None:
    asked, told = questions(entities), news(entities[::-1])

    def graph(*words: str) -> bytes:
        return run(aidex(), "graph", *words, cwd=here)

    quick = {
        "recall": lambda: graph("recall", next(asked)),
        "remember": lambda: graph("remember", *next(told)),
    }
    for work, length in medians(quick, 11).items():
        table.row(f"`graph {work}`, shell, 10,000 entities", duration(length))
    slow = {
        "graph map": lambda: graph("map"),
        "curate health": lambda: run(aidex(), "curate", "health", cwd=here),
        "graph export": lambda: graph("export", "--output", "pack.json"),
        "graph import --preview": lambda: graph("import", "pack.json", "--preview", "--namespace", "copy"),
    }
    for work, call in slow.items():
        table.row(f"`{work}`, shell, 10,000 entities", duration(seconds(call)))


if __name__ == "__main__":
    main()
