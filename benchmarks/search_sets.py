"""Labelled queries for search, and the rule that scores an answer to one."""

import json
import math
import random
import re
import shutil
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from aidex_cli.code.index import open_index
from aidex_cli.code.source import read_lines
from aidex_cli.core.project import Project
from benchmarks.harness import CACHE, run

DOC_QUERIES = 40


class Target(NamedTuple):
    path: str
    line: int = 1
    end_line: float = math.inf
    # For a symbol: only a hit on the line of its name counts.
    exact: bool = False

    def is_hit(self, path: str, line: int, end_line: int) -> bool:
        inside = line == self.line if self.exact else line <= self.end_line and end_line >= self.line
        return path == self.path and inside


class Query(NamedTuple):
    text: str
    targets: Sequence[Target]


class Corpus(NamedTuple):
    name: str
    root: Path
    queries: Sequence[Query]


def ndcg(query: Query, hits: Sequence[tuple[str, int, int]]) -> float:
    """NDCG@10, each target counting once, at its first hit."""
    ranks = {rank for target in query.targets if (rank := _rank(target, hits))}
    ideal = range(1, min(len(query.targets), 10) + 1)
    return sum(1 / math.log2(rank + 1) for rank in ranks) / sum(1 / math.log2(rank + 1) for rank in ideal)


def reciprocal_rank(query: Query, hits: Sequence[tuple[str, int, int]]) -> float:
    return 1 / (_rank(query.targets[0], hits) or math.inf)


def labelled(labels: Path, checkouts: Path | None, folder: Path) -> list[Corpus]:
    """Each repository of `labels/repos.json` with its queries, its indexed part copied into `folder`."""
    corpora = []
    for entry in json.loads((labels / "repos.json").read_text()):
        name, part = entry["name"], entry.get("benchmark_root") or ""
        checkout = (checkouts or CACHE / "repositories") / name
        if not checkout.exists():
            run("git", "clone", "--quiet", entry["url"], checkout)
            run("git", "checkout", "--quiet", entry["revision"], cwd=checkout)
        root = shutil.copytree(
            checkout / part, folder / name, ignore=shutil.ignore_patterns(".git", ".aidex")
        )
        (root / ".aidex").mkdir()
        corpora.append(Corpus(name, root, queries_in(labels / f"{name}.json", part)))
    return corpora


def queries_in(file: Path, part: str = "") -> list[Query]:
    def target(label: str | dict[str, str]) -> Target:
        path, *lines = (
            [label] if isinstance(label, str) else map(label.get, ("path", "start_line", "end_line"))
        )
        return Target(path.removeprefix(part + "/"), *filter(None, lines))

    return [
        Query(entry["query"], [*map(target, entry["relevant"] + entry.get("secondary", []))])
        for entry in json.loads(file.read_text())
    ]


def undocumented(corpus: Corpus, folder: Path) -> Corpus:
    """A copy without any comment or docstring. Each query is the doc line that a definition had."""
    index = open_index(Project(str(corpus.root)))
    root = shutil.copytree(corpus.root, folder / corpus.name, ignore=shutil.ignore_patterns(".aidex"))
    (root / ".aidex").mkdir()
    for path, encoding, listed in index.rows(
        "SELECT path, encoding, json FROM comments JOIN files USING (id)"
    ):
        lines = read_lines(index.root, path, encoding)
        for first, comment in json.loads(listed):
            parts = comment.split("\n")
            for row, part in enumerate(parts, first - 1):
                # A docstring may be a body's only statement.
                stand_in = "..." if row == first - 1 and re.match(r"""[a-zA-Z]{0,2}["']""", part) else ""
                lines[row] = lines[row].replace(part, stand_in, 1)
        (root / path).write_text("\n".join(lines), encoding="utf-8")
    rows = index.rows(
        "SELECT files.path, line, name, doc FROM symbols JOIN texts ON texts.id = symbols.id >> 20 "
        "JOIN files ON files.id = texts.id WHERE doc NOT NULL AND purpose = 'main' "
        "AND kind IN ('function', 'method', 'class', 'struct', 'interface') ORDER BY 1, 2"
    )
    uses = Counter(doc for *_, doc in rows)
    queries = []
    for path, line, name, doc in rows:
        # Go's convention starts with the name, which would give the answer away.
        text = re.sub(rf"^(An? )?{re.escape(name)}\b", "", doc).strip()
        if uses[doc] == 1 and len(re.findall(r"[A-Za-z]{2,}", text)) >= 5 and not text.startswith("@"):
            queries.append(Query(text, [Target(path, line, exact=True)]))
    return Corpus(corpus.name, root, random.Random(0).sample(queries, min(len(queries), DOC_QUERIES)))


def _rank(target: Target, hits: Sequence[tuple[str, int, int]]) -> int | None:
    return next((rank for rank, hit in enumerate(hits[:10], 1) if target.is_hit(*hit)), None)
