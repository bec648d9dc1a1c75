"""Calls, overviews and lookups across projects: their speed, and their agreement with `ast` and jedi."""

import ast
import json
import os
import random
import sys
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from itertools import chain
from pathlib import Path

from benchmarks import harness
from benchmarks.harness import McpServer, Table, duration, medians, run

CORES = min(os.cpu_count() or 1, 4)
SEED = 1
EDGES = 300
PROJECTS = 100
FILES_PER_PROJECT = 20


def records(*words: str | Path, cwd: Path) -> list[dict]:
    printed = run(harness.aidex(), *words, cwd=cwd)
    return [json.loads(line) for line in printed.splitlines()]


def calls_in(path: Path) -> list[tuple[str, int, int]]:
    """The name of each call that `ast` sees, with the line and column at which it ends."""
    try:
        tree = ast.parse(path.read_bytes())
    except SyntaxError:
        return []
    called = (node.func for node in ast.walk(tree) if isinstance(node, ast.Call))
    return [
        (each.id if isinstance(each, ast.Name) else each.attr, each.end_lineno, each.end_col_offset)
        for each in called
        if isinstance(each, ast.Name | ast.Attribute)
    ]


def call_sites(root: Path, pool: Executor) -> dict[str, dict[tuple[str, int], list[int]]]:
    """By name, the path and line of each call, with its columns."""
    sites: dict[str, dict[tuple[str, int], list[int]]] = defaultdict(lambda: defaultdict(list))
    paths = sorted(root.rglob("*.py"))
    for path, calls in zip(paths, pool.map(calls_in, paths, chunksize=32), strict=True):
        relative = path.relative_to(root).as_posix()
        for name, line, column in calls:
            sites[name][relative, line].append(column)
    return sites


def callers_of(root: Path, targets: list[str]) -> dict[str, list[dict]]:
    """Each target's answer, from one process for each core."""

    def ask(share: list[str]) -> Iterator[tuple[str, list[dict]]]:
        # Targets are answered in turn, so a name with one known call marks where each answer ends.
        asked = [word for target in share for word in (target, "end_of_answer")]
        answers: list[list[dict]] = [[]]
        for record in records("callers", *asked, "--fields", "path,line,certain,calls", cwd=root):
            answers.append([]) if record["path"] == "end.py" else answers[-1].append(record)
        return zip(share, answers[:-1], strict=True)

    with ThreadPoolExecutor(CORES) as threads:
        shares = threads.map(ask, filter(None, (targets[at::CORES] for at in range(CORES))))
        return dict(chain.from_iterable(shares))


def by_jedi(root: Path, path: str, line: int, ends: list[int]) -> list[tuple[Path | None, int]]:
    """Where jedi finds the definitions of the names that end at these columns."""
    import jedi
    from jedi.inference.gradual import typeshed

    # jedi ships stubs for Django, which would hide the very source that is being asked about.
    typeshed.DJANGO_INIT_PATH = root / "no-stubs.pyi"
    # Its cache on disk would serve no later run, and two processes would write it at once.
    jedi.settings.cache_directory = root.parent / f"jedi-{os.getpid()}"
    script = jedi.Script(path=root / path, project=jedi.Project(root, added_sys_path=[root / "tests"]))
    text = (root / path).read_bytes().split(b"\n")[line - 1]
    return [
        (answer.module_path, answer.line)
        for end in ends
        for answer in script.goto(line, len(text[:end].decode()) - 1, follow_imports=True)
    ]


def completeness(table: Table, root: Path, sites: dict[str, dict[tuple[str, int], list[int]]]) -> list[dict]:
    """Counts the calls that are missed, and returns those that are certain."""
    answers, listed, missed = callers_of(root, list(sites)), [], []
    for name, places in sites.items():
        listed += [{**each, "name": name} for each in answers[name] if (each["path"], each["line"]) in places]
        missed += places.keys() - {(each["path"], each["line"]) for each in answers[name]}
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
    return certain


def agreement(table: Table, root: Path) -> None:
    (root / "end.py").write_text("end_of_answer()\n")
    defined, homes = defaultdict(set), defaultdict(set)
    for record in records("sig", "--fields", "path,line,symbol", cwd=root):
        defined[record["path"], record["line"]].add(record["symbol"])
        homes[record["symbol"]].add(record["path"])
    with ProcessPoolExecutor(CORES) as pool:
        sites = call_sites(root, pool)
        del sites["end_of_answer"]
        edges = random.Random(SEED).sample(completeness(table, root, sites), EDGES)
        # Neighbours go to one process, which then parses their file and its imports once.
        edges.sort(key=lambda edge: edge["path"])
        asked = [(root, e["path"], e["line"], sites[e["name"]][e["path"], e["line"]]) for e in edges]
        found = list(pool.map(by_jedi, *zip(*asked, strict=True), chunksize=10))

    def namesakes(edge: dict, theirs: list[tuple[Path | None, int]]) -> list[str]:
        inside = ((file.relative_to(root), at) for file, at in theirs if file and file.is_relative_to(root))
        return [f"{file}:{at}" for file, at in inside if edge["calls"] in defined[file.as_posix(), at]]

    # The same definition, not only the same dotted name: its own callers must hold this call.
    doubtful = [pair for pair in zip(edges, found, strict=True) if len(homes[pair[0]["calls"]]) > 1]
    answers = callers_of(root, sorted({target for pair in doubtful for target in namesakes(*pair)}))
    agreed = silent = 0
    for edge, theirs in zip(edges, found, strict=True):
        ours = namesakes(edge, theirs)
        listed = (each for target in ours for each in answers[target] if each["certain"])
        if ours and (
            len(homes[edge["calls"]]) == 1
            or any((each["path"], each["line"]) == (edge["path"], edge["line"]) for each in listed)
        ):
            agreed += 1
        else:
            silent += not theirs
            print("differs", edge, theirs, file=sys.stderr)
    measured = f"{agreed / EDGES:.1%} ({silent} of the {EDGES - agreed} others have no answer from jedi)"
    table.row(
        f"{EDGES} random certain calls that jedi resolves alike",
        measured,
        "at least 95%",
        agreed >= 0.95 * EDGES,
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
