"""Indexing and exact lookups, beside ripgrep and codegraph.

python -m benchmarks.index                 Django 5.2
python -m benchmarks.index FOLDER NAME     a copy of FOLDER, looking up NAME
"""

import ast
import json
import shutil
import statistics
import sys
from itertools import count
from pathlib import Path

from aidex_cli.code.languages import language_of, languages
from benchmarks import harness
from benchmarks.harness import McpServer, Table, medians, run, seconds


def source_files(root: Path) -> list[Path]:
    """The files that define symbols, by the index's own choice of files."""
    files = (
        path for path in root.rglob("*") if path.is_file() and not path.parts[len(root.parts)].startswith(".")
    )
    skipped = {
        json.loads(line)["path"]
        for line in run(harness.aidex(), "status", "--skipped", cwd=root).splitlines()
    }
    return [path for path in files if grammar_of(path) and path.relative_to(root).as_posix() not in skipped]


def grammar_of(path: Path) -> str:
    language = language_of(path.name)
    return languages()[language].grammar if language else ""


def parse_floor(files: list[Path]) -> None:
    listed = "".join(f"{grammar_of(path)}\t{path}\n" for path in files)
    run(harness.installed() / "python", Path(__file__).with_name("parse_floor.py"), stdin=listed.encode())


def full_index(table: Table, root: Path, theirs: Path, files: list[Path]) -> None:
    aidex = harness.aidex()
    # Django's floor is its Python files alone, though the index also reads its scripts and documents.
    parsed = [path for path in files if path.suffix == ".py"] if len(sys.argv) == 1 else files
    timed = medians(
        {"floor": lambda: parse_floor(parsed), "aidex": lambda: run(aidex, "index", "--rebuild", cwd=root)}, 5
    )
    table.at_most("Full index", timed["aidex"], "the parse floor", timed["floor"], 3.5)
    table.faster("Full index", timed["aidex"], "`codegraph init`", seconds(lambda: init_codegraph(theirs)), 5)
    memory = harness.peak_megabytes(aidex, "index", "--rebuild", cwd=root)
    table.row("Memory of the largest process", f"{memory:.0f} MB", "under 300 MB", memory < 300)
    disk = harness.megabytes_in(root / ".aidex")
    table.row("Disk", f"{disk:.0f} MB", "under 60 MB", disk < 60)


def init_codegraph(root: Path) -> None:
    run(harness.codegraph(), "init", root)


def lookups(table: Table, root: Path, theirs: Path, name: str) -> None:
    aidex, codegraph = harness.aidex(), harness.codegraph()
    timed = medians(
        {
            "aidex": lambda: run(aidex, "query", name, cwd=root),
            "rg": lambda: run("rg", "-nw", name, ".", cwd=root),
            "codegraph": lambda: run(codegraph, "query", name, cwd=theirs),
        }
    )
    table.at_most(f"`query {name}`, checked", timed["aidex"], "`rg -nw`", timed["rg"], 1.2)
    table.faster(f"`query {name}`, checked", timed["aidex"], "`codegraph query`", timed["codegraph"], 5)
    definitions = run(aidex, "query", name, "--role", "def", cwd=root).splitlines()
    tokens = harness.tokens(b"\n".join(definitions).decode()) / len(definitions)
    table.row("Tokens per definition", f"{tokens:.0f}", "about 50", tokens <= 55)


def after_an_edit(table: Table, root: Path, theirs: Path, files: list[Path], name: str) -> None:
    """The file is the one at the 99th percentile of size."""
    large = sorted(files, key=lambda path: path.stat().st_size)[len(files) * 99 // 100].relative_to(root)
    edits = count()

    def edited(folder: Path, *words: str | Path) -> None:
        with open(folder / large, "a") as file:
            file.write("\n" * (next(edits) % 2 + 1))
        run(*words, cwd=folder)

    timed = medians(
        {
            "aidex": lambda: edited(root, harness.aidex(), "query", name),
            "codegraph": lambda: edited(theirs, harness.codegraph(), "sync"),
        },
        5,
    )
    size = (root / large).stat().st_size // 1000
    table.faster(
        f"A lookup after editing a {size} kB file", timed["aidex"], "`codegraph sync`", timed["codegraph"], 20
    )


def warm(table: Table, root: Path, name: str) -> None:
    with McpServer(harness.aidex(), "mcp", cwd=root) as server:

        def asked(**options: object) -> float:
            return statistics.median(
                seconds(lambda: server.call("aidex_query", term=name, **options)) for _ in range(200)
            )

        table.within("Warm MCP query, `no_refresh`", asked(no_refresh=True), 0.003)
        table.within("Warm MCP query, checked", asked(), 0.020)
        with harness.watching(root):
            table.within("Warm MCP query, checked, with `watch`", asked(), 0.006)


def agreement_with_ast(table: Table, root: Path, files: list[Path]) -> None:
    def defined(node: ast.AST, path: str, prefix: str) -> set[tuple[str, str, int, bool]]:
        found = set()
        for child in ast.iter_child_nodes(node):
            inner = prefix
            if isinstance(child, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
                found.add((path, prefix + child.name, child.lineno, isinstance(child, ast.ClassDef)))
                inner = f"{prefix}{child.name}."
            found |= defined(child, path, inner)
        return found

    expected, unparsed = set(), set()
    for file in files:
        if file.suffix == ".py":
            path = file.relative_to(root).as_posix()
            try:
                expected |= defined(ast.parse(file.read_bytes()), path, "")
            except SyntaxError:
                unparsed.add(path)
    listed = run(harness.aidex(), "sig", "*.py", "--kind", "class,function,method", cwd=root).splitlines()
    found = {
        (each["path"], each["symbol"], each["line"], each["kind"] == "class")
        for each in map(json.loads, listed)
        if each["path"] not in unparsed
    }
    measured = f"{len(found & expected):,} of {len(expected):,}, and {len(found - expected)} others"
    table.row("Classes and functions, against `ast`", measured, "all", found == expected)


def main() -> None:
    with harness.scratch() as folder:
        if len(sys.argv) == 1:
            root, name = harness.django(folder), "get_queryset"
        else:
            source, name = Path(sys.argv[1]).resolve(), sys.argv[2]
            root = shutil.copytree(
                source, folder / source.name, True, shutil.ignore_patterns(".git", ".aidex")
            )
        theirs = shutil.copytree(root, folder / "for-codegraph", symlinks=True)
        files = source_files(root)
        size = sum(path.stat().st_size for path in files) / 1e6
        table = Table(f"{root.name}: {len(files):,} source files, {size:.0f} MB")
        full_index(table, root, theirs, files)
        lookups(table, root, theirs, name)
        warm(table, root, name)
        after_an_edit(table, root, theirs, files, name)
        if len(sys.argv) == 1:
            agreement_with_ast(table, root, files)


if __name__ == "__main__":
    main()
