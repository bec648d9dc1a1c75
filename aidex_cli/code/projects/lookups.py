"""`query` and `sig` over several projects."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import groupby

from aidex_cli.code.globs import is_glob
from aidex_cli.code.index import Index
from aidex_cli.code.outline import outline
from aidex_cli.code.projects.scope import Scope
from aidex_cli.code.projects.scope import across as across_projects
from aidex_cli.code.query import Query, hit_records
from aidex_cli.core.project import Project
from aidex_cli.core.records import Record

Across = Callable[[Callable[[Index], Iterable[Record]]], Iterator[Record]]


def over(
    project: Project, scope: Scope, names: Sequence[str], tags: Sequence[str], *, refresh: bool
) -> Across:
    return lambda lookup: across_projects(project, scope, names, tags, lookup, refresh=refresh)


def query(project: Project, across: Across, queries: Callable[[Index], list[Query]]) -> Iterator[Record]:
    """Every project's definitions, then the other hits. A line is read only when its record is wanted."""

    def hits(index: Index) -> Iterator[Record]:
        for each in queries(index):
            yield from ({"path": hit.path, "hit": hit, "term": each.term} for hit in each.hits())

    def definitions_first() -> Iterator[Record]:
        later = []
        for found in across(hits):
            if found["hit"].role == "def":
                yield found
            else:
                later.append(found)
        yield from later

    for (root, term), group in groupby(definitions_first(), lambda each: (each.get("project"), each["term"])):
        for record in hit_records(root or project.root, term, (each["hit"] for each in group)):
            yield {**record, "project": root}


def sig(
    across: Across, patterns: Sequence[str], kinds: Collection[str], name: str | None
) -> Iterator[Record]:
    """A path need not be in every project."""

    def signatures(index: Index) -> Iterable[Record]:
        there = [pattern for pattern in patterns if _may_hold(index.project, pattern)]
        wanted = [pattern for pattern in patterns if not pattern.startswith("!")]
        return outline(index, there, kinds, name) if not wanted or set(wanted).intersection(there) else ()

    return across(signatures)


def _may_hold(project: Project, pattern: str) -> bool:
    readings = project.readings(pattern.removeprefix("!"))
    return any(is_glob(pattern) or os.path.lexists(os.path.join(project.root, path)) for path in readings)
