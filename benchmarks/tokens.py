"""The tokens that 20 navigation questions take with aidex, and with `rg` plus reading files.

python -m benchmarks.tokens [CHECKOUTS]

CHECKOUTS is a folder with clones named `scrapy` and `caddy`; without it they are cloned from GitHub.
"""

import json
import re
import shlex
import sys
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks import harness
from benchmarks.harness import Table, run

WINDOW = 40
TARGET = 0.8
WAYS = ("aidex", "aidex, as text", "rg, whole files", "rg, windows")

# A path and a line. Line 0 stands for the path alone.
Place = tuple[str, int]


def places(written: Iterable[str]) -> set[Place]:
    found = set()
    for path, _, spans in (each.partition(":") for each in written):
        for first, _, last in (span.partition("-") for span in spans.split(",")):
            found |= {(path, line) for line in range(int(first or 0), int(last or first or 0) + 1)}
    return found


def lines_of(root: Path, path: str) -> list[str]:
    return (root / path).read_text(encoding="utf-8").split("\n")


def settles(root: Path, record: dict, place: Place) -> bool:
    """Whether a record is at the line, holds its source, or names the function that starts there."""
    path, line = place
    if record.get("path") != path or not line:
        return record.get("path") == path
    text = lines_of(root, path)[line - 1]
    if "source" in record and "score" not in record:
        return record["line"] <= line <= record["end_line"] and text in record["source"]
    name = record.get("symbol", "").rpartition(".")[2]
    return record["line"] == line or ("calls" in record and f" {name}(" in text)


def with_aidex(root: Path, question: dict, fallback: str) -> tuple[str, str]:
    """The commands with what they print, as JSON and as text. A search that fails pays for `fallback` too."""
    answer, as_json, as_text, records = places(question["answer"]), "", "", []
    for command in question["aidex"]:
        words = harness.aidex(), *shlex.split(command)
        printed = run(*words, cwd=root).decode()
        records = [json.loads(line) for line in printed.splitlines()]
        as_json += f"aidex {command}\n{printed}"
        as_text += f"aidex {command} --format text\n{run(*words, '--format', 'text', cwd=root).decode()}"
        if not any(settles(root, record, place) for record in records for place in answer):
            print(f"Fell back on rg after: aidex {command}")
            as_json, as_text = as_json + fallback, as_text + fallback
    if missed := [place for place in answer if not any(settles(root, record, place) for record in records)]:
        raise SystemExit(f"aidex misses {missed}: {question['ask']}")
    return as_json, as_text


def with_rg(root: Path, question: dict) -> tuple[str, str, str]:
    """The searches with what they print; then the needed lines that they lack, in files and in windows."""
    searched, seen = "", set()
    for command in question["rg"]:
        words = shlex.split(command)
        # With no path it would search its standard input.
        paths = [] if (root / words[-1]).exists() else ["."]
        printed = re.sub(r"(?m)^\./", "", run("rg", "--sort=path", *words, *paths, cwd=root).decode())
        searched += f"rg {command}\n{printed}"
        for hit in printed.splitlines():
            path, line = re.match(r"(?:([^:]*[a-z])(?::|$))?(\d*)", hit).groups()
            seen |= {(path or words[-1], int(line or 0)), (path, 0)}
    needed = places([*question["answer"], *question.get("read", ())])
    if unnamed := {path for path, _ in needed} - {path for path, _ in seen}:
        raise SystemExit(f"rg does not lead to {unnamed}: {question['ask']}")
    unread = defaultdict(list)
    for path, line in sorted(needed - seen):
        unread[path].append(line)
    whole = (f"cat {path}\n" + "\n".join(lines_of(root, path)) for path in unread)
    parts = (part for path, lines in unread.items() for part in windows(root, path, lines))
    return searched, "".join(whole), "".join(parts)


def windows(root: Path, path: str, lines: list[int]) -> Iterator[str]:
    """The fewest windows that hold the lines, placed by a reader who already knows where those are."""
    last = 0
    for line in lines:
        if line > last:
            last = line + WINDOW - 1
            yield f"sed -n {line},{last}p {path}\n" + "\n".join(lines_of(root, path)[line - 1 : last]) + "\n"


def checkout(name: str, repository: dict, checkouts: Path | None, folder: Path) -> Path:
    source = (checkouts or harness.CACHE / "repositories") / name
    if not source.exists():
        run("git", "clone", "--quiet", repository["url"], source)
    run("git", "clone", "--quiet", "--shared", "--no-checkout", source, folder / name)
    run("git", "checkout", "--quiet", repository["revision"], cwd=folder / name)
    return folder / name


def main() -> None:
    checkouts = Path(sys.argv[1]) if sys.argv[1:] else None
    repositories = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    by_kind = defaultdict(list)
    with harness.scratch() as folder:
        for name, repository in repositories.items():
            root = checkout(name, repository, checkouts, folder)
            for question in repository["questions"]:
                searched, whole, parts = with_rg(root, question)
                texts = *with_aidex(root, question, searched), searched + whole, searched + parts
                by_kind[question["kind"]].append(texts)
    counts = {
        kind: [len(rows), *(harness.tokens("".join(way)) for way in zip(*rows, strict=True))]
        for kind, rows in by_kind.items()
    }
    counts["All"] = _, *totals = [sum(column) for column in zip(*counts.values(), strict=True)]
    print(f"\n| Question | Asked | {' | '.join(WAYS)} |\n{'| --- ' * (len(WAYS) + 2)}|")
    for kind, row in counts.items():
        print(f"| {kind} | {' | '.join(f'{count:,}' for count in row)} |")
    table = Table("Tokens saved on Scrapy and Caddy")
    for way, theirs in zip(WAYS[2:], totals[2:], strict=True):
        saved, as_text = (1 - ours / theirs for ours in totals[:2])
        table.row(way, f"{saved:.0%} fewer; as text, {as_text:.0%}", f"{TARGET:.0%} fewer", saved >= TARGET)


if __name__ == "__main__":
    main()
