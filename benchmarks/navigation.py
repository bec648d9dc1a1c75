"""Calls, overviews and lookups across projects: their speed, and their agreement with `ast` and jedi."""

import ast
import json
import random
import sys
from collections import defaultdict
from pathlib import Path

from benchmarks import harness
from benchmarks.harness import McpServer, Table, duration, medians, run

SEED = 1
EDGES = 300
PROJECTS = 100
FILES_PER_PROJECT = 20


def records(*words: str | Path, cwd: Path) -> list[dict]:
    printed = run(harness.aidex(), *words, cwd=cwd)
    return [json.loads(line) for line in printed.splitlines()]


def call_sites(root: Path) -> dict[str, dict[tuple[str, int], list[int]]]:
    """By name, the path and line of each call that `ast` sees, with the columns at which the name ends."""
    sites: dict[str, dict[tuple[str, int], list[int]]] = defaultdict(lambda: defaultdict(list))
    for path in sorted(root.rglob("*.py")):
        try:
            tree = ast.parse(path.read_bytes())
        except SyntaxError:
            continue
        for node in ast.walk(tree):
            if isinstance(node, ast.Call) and isinstance(called := node.func, ast.Name | ast.Attribute):
                name = called.id if isinstance(called, ast.Name) else called.attr
                sites[name][path.relative_to(root).as_posix(), called.end_lineno].append(
                    called.end_col_offset
                )
    return sites


def agreement(table: Table, root: Path) -> None:
    import jedi
    from jedi.inference.gradual import typeshed

    # jedi ships stubs for Django, which would hide the very source that is being asked about.
    typeshed.DJANGO_INIT_PATH = root / "no-stubs.pyi"
    sites = call_sites(root)
    # Names are answered in turn, so a name with one known call marks where each answer ends.
    (root / "end.py").write_text("end_of_answer()\n")
    asked = [word for name in sites for word in (name, "end_of_answer")]
    answers: list[list[dict]] = [[]]
    for record in records("callers", *asked, "--fields", "path,line,certain,calls", cwd=root):
        answers.append([]) if record["path"] == "end.py" else answers[-1].append(record)
    listed, missed = [], []
    for (name, places), answer in zip(sites.items(), answers[:-1], strict=True):
        listed += [{**each, "name": name} for each in answer if (each["path"], each["line"]) in places]
        missed += places.keys() - {(each["path"], each["line"]) for each in answer}
    total = sum(map(len, sites.values()))
    for place in missed:
        print("missed", *place, file=sys.stderr)
    table.row(
        f"Call lines that `ast` sees, for all {len(sites):,} names",
        f"{len(missed)} of {total:,} missed",
        "none",
        not missed,
    )
    certain = [record for record in listed if record["certain"]]
    table.row("Calls marked certain", f"{len(certain) / len(listed):.0%}")

    defined = defaultdict(set)
    for record in records("sig", "--fields", "path,line,symbol", cwd=root):
        defined[record["path"], record["line"]].add(record["symbol"])
    project = jedi.Project(root, added_sys_path=[root / "tests"])
    agreed = silent = 0
    for edge in random.Random(SEED).sample(certain, EDGES):
        path, line = edge["path"], edge["line"]
        script = jedi.Script(path=root / path, project=project)
        text = (root / path).read_bytes().split(b"\n")[line - 1]
        found = [
            (answer.module_path, answer.line)
            for end in sites[edge["name"]][path, line]
            for answer in script.goto(line, len(text[:end].decode()) - 1, follow_imports=True)
        ]
        theirs = {
            (file.relative_to(root).as_posix(), at)
            for file, at in found
            if file and file.is_relative_to(root)
        }
        # The same definition, not only the same dotted name: its own callers must hold this call.
        ours = [f"{file}:{at}" for file, at in theirs if edge["calls"] in defined[file, at]]
        if ours and (len(homes(defined, edge["calls"])) == 1 or is_listed(root, ours, edge)):
            agreed += 1
        else:
            silent += not found
            print("differs", edge, found, file=sys.stderr)
    measured = f"{agreed / EDGES:.1%} ({silent} of the {EDGES - agreed} others have no answer from jedi)"
    table.row(
        f"{EDGES} random certain calls that jedi resolves alike",
        measured,
        "at least 95%",
        agreed >= 0.95 * EDGES,
    )


def homes(defined: dict[tuple[str, int], set[str]], symbol: str) -> set[str]:
    return {path for (path, _), symbols in defined.items() if symbol in symbols}


def is_listed(root: Path, targets: list[str], edge: dict) -> bool:
    found = records("callers", *targets, "--no-refresh", cwd=root)
    return any(
        each["certain"] and (each["path"], each["line"]) == (edge["path"], edge["line"]) for each in found
    )


def speed(table: Table, root: Path) -> None:
    aidex, codegraph = harness.aidex(), harness.codegraph()
    # Its own copy: it writes in the project on every run, which aidex would have to look into.
    theirs = harness.django(root.parent / "theirs")
    run(codegraph, "init", cwd=theirs)
    times = medians(
        {
            "ours": lambda: run(aidex, "callers", "get_queryset", cwd=root),
            "theirs": lambda: run(codegraph, "callers", "get_queryset", cwd=theirs),
        }
    )
    table.faster("`callers get_queryset`", times["ours"], "`codegraph callers`", times["theirs"], 4)
    with McpServer(aidex, "mcp", cwd=root) as server:
        warm = medians({"warm": lambda: server.call("aidex_callers", symbol="get_queryset")})
    table.row("The same over a warm MCP connection", duration(warm["warm"]))
    commands = (
        "query get_queryset",
        "callers get --limit 10",
        "callers assertEqual --limit 10",
        "callers get",
        "callees QuerySet.get --depth 3",
        "impact slugify",
        "impact django/utils/text.py --limit 50",
        "files --count",
        "tree --depth 1",
        "summary",
        "changes --since 1h",
    )
    timed = medians(
        {each: lambda each=each: run(aidex, *each.split(), cwd=root) for each in commands}, rounds=5
    )
    for command, seconds in timed.items():
        table.row(f"`{command}`", duration(seconds))


def many_projects(table: Table, root: Path, folder: Path) -> None:
    sources = sorted((root / "django").rglob("*.py"))
    chooser = random.Random(SEED)
    for number in range(PROJECTS):
        project = folder / f"project{number}"
        project.mkdir(parents=True)
        run("git", "init", "--quiet", project)
        for at, source in enumerate(chooser.sample(sources, FILES_PER_PROJECT)):
            (project / f"module{at}.py").write_bytes(source.read_bytes())
    aidex = harness.aidex()
    run(aidex, "project", "forget", root)
    scanned = harness.seconds(lambda: run(aidex, "project", "scan", folder, "--index"))
    table.row(f"`project scan --index`, {PROJECTS} projects of {FILES_PER_PROJECT} files", duration(scanned))
    with McpServer(aidex, "mcp", cwd=folder) as server:
        times = medians(
            {
                "ours": lambda: run(aidex, "query", "get_queryset", "--scope", "all", cwd=folder),
                "rg": lambda: run("rg", "-nw", "get_queryset", folder),
                "python": lambda: run(harness.installed() / "python", "-c", "pass"),
                "one": lambda: run(aidex, "query", "get_queryset", cwd=folder / "project0"),
                "warm": lambda: server.call("aidex_query", term="get_queryset", scope="all"),
            }
        )
    table.at_most("`query --scope all` over them", times["ours"], "`rg`", times["rg"], 0.5)
    table.row("The same over a warm MCP connection", duration(times["warm"]))
    table.row(
        "Python doing nothing; `query` in one project",
        f"{duration(times['python'])}; {duration(times['one'])}",
    )


def main() -> None:
    parts = sys.argv[1:] or ["speed", "projects", "agreement"]
    with harness.scratch() as folder:
        root = harness.django(folder)
        run(harness.aidex(), "index", cwd=root)
        table = Table("Navigation on Django 5.2")
        if "speed" in parts:
            speed(table, root)
        if "projects" in parts:
            many_projects(table, root, folder / "projects")
        if "agreement" in parts:
            agreement(table, root)


if __name__ == "__main__":
    main()
