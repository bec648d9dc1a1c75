"""A project at a glance: its languages, where it starts, and the types that it leans on."""

from collections import Counter
from collections.abc import Iterator

from aidex_cli.code.calls.codebase import Codebase
from aidex_cli.code.calls.dialects import dialect_for
from aidex_cli.code.calls.resolver import Resolver
from aidex_cli.code.index import Index
from aidex_cli.code.status import counts
from aidex_cli.code.store import IN_FILE, ITS_FILE, LANGUAGE
from aidex_cli.code.terms import Term
from aidex_cli.core.records import Record

_MOST_ENTRY_POINTS = 10
_MOST_TYPES = 10
_SAMPLED_FILES = 12
# So many of them that agree settle it.
_ENOUGH_VOTES = 4

# A type's path, line, dotted name and kind.
_Row = tuple[str, int, str, str]

# Where a program starts at a function `main`, a file's name says nothing.
_SCRIPTS = "py js mjs cjs jsx ts mts tsx rb php lua sh ex exs swift vue svelte"
_STEMS = "main __main__ index app application server cli manage"
_ENTRY_FILES = (
    "/program.cs",
    "/src/lib.rs",
    *(f"/{stem}.{ending}" for stem in _STEMS.split() for ending in _SCRIPTS.split()),
)
_FEW_FILES = 5
_COMMON_NAMES = (
    "CREATE VIRTUAL TABLE IF NOT EXISTS temp.name_counts USING fts5vocab(main, names, row);"
    f"SELECT term, doc FROM name_counts WHERE doc > {_FEW_FILES}"
)
_TYPE = "kind IN ('class', 'struct', 'interface', 'enum', 'type')"


def project_record(index: Index) -> Record:
    totals = counts(index)
    del totals["skipped"]
    return {"type": "project", "name": index.project.name, "root": index.root, **totals}


def languages(index: Index) -> Iterator[Record]:
    for name, files, lines in index.rows(
        f"SELECT {LANGUAGE}, count(*), sum(lines) FROM files WHERE encoding NOT NULL "
        "GROUP BY 1 ORDER BY 3 DESC, 1"
    ):
        yield {"type": "language", "name": name, "files": files, "lines": lines}


def entry_points(index: Index) -> Iterator[Record]:
    """Files that are named like one or define `main`, nearest the root first."""
    mains = dict(
        index.rows(
            f"SELECT path, line FROM symbols JOIN files ON {ITS_FILE} WHERE name IN ('main', 'Main') "
            "AND (kind = 'function' AND symbol = name OR kind = 'method' AND static)"
        )
    )
    paths = index.rows("SELECT path FROM texts JOIN files USING (id) WHERE purpose = 'main'")
    found = [path for (path,) in paths if path in mains or f"/{path.lower()}".endswith(_ENTRY_FILES)]
    found.sort(key=lambda path: (path.count("/"), path not in mains, path))
    for path in found[:_MOST_ENTRY_POINTS]:
        # A deep `index` or `app` file is one of many.
        if path in mains or path.count("/") <= 2:
            yield {"type": "entry_point", "path": path, "line": mains.get(path)}


def central_types(index: Index) -> Iterator[Record]:
    """The types whose names occur in the most files. A name that many definitions share is no one's."""
    defined: dict[str, list[_Row]] = {}
    for name, *row in index.rows(
        "SELECT name, path, line, symbol, kind FROM texts CROSS JOIN files USING (id) "
        f"CROSS JOIN symbols ON {IN_FILE} WHERE purpose != 'test' AND {_TYPE}"
    ):
        defined.setdefault(name, []).append(tuple(row))
    codebase = Codebase(index)
    # These counts ignore case, so they are upper bounds. Only the leaders are counted again.
    common = dict(index.rows(_COMMON_NAMES))
    bounds = {name: common.get(name.lower(), _FEW_FILES) for name in defined if len(defined[name]) <= 2}
    best: list[tuple[int, str]] = []
    for name in sorted(bounds, key=lambda name: (-bounds[name], name)):
        if len(best) == _MOST_TYPES and bounds[name] <= -best[-1][0]:
            break
        files = _files_with(codebase, name, defined[name])
        best = sorted([*best, (-files, name)])[:_MOST_TYPES]
    resolver = Resolver(codebase)
    for files, name in best:
        path, line, symbol, kind = _usual(resolver, name, defined[name])
        yield {"type": "type", "path": path, "line": line, "symbol": symbol, "kind": kind, "files": -files}


def _files_with(codebase: Codebase, name: str, rivals: list[_Row]) -> int:
    """A table's name among Python's variables is no use of it, so only the type's own languages count."""
    families = {file.dialect.family for row in rivals if (file := codebase.file(row[0]))}
    condition, values = Term(name, "exact", ignore_case=False).files_condition()
    counted = codebase.index.rows(
        f"SELECT language, count(*) FROM places JOIN files USING (id) WHERE {condition} AND instr(packed, ?) "
        "GROUP BY language",
        (*values, f"\n{name}\t".encode()),
    )
    return sum(files for language, files in counted if dialect_for(language).family in families)


def _usual(resolver: Resolver, name: str, rivals: list[_Row]) -> _Row:
    """The definition that a sample of the name's uses mostly means."""
    votes = Counter[str]()
    using = resolver.codebase.using(name) if rivals[1:] else []
    for file in using[:: len(using) // _SAMPLED_FILES + 1]:
        for line, _ in file.places(name)[-1:]:
            meant = resolver.meanings(file, line, name, called=False)[0]
            if isinstance(meant, list):
                votes.update(each.file.path for each in meant)
        if len(votes) == 1 and votes.total() >= _ENOUGH_VOTES:
            break
    return min(rivals, key=lambda row: (-votes[row[0]], row))
