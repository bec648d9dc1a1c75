"""One lookup over several projects."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

import apsw

from aidex_cli.code import store
from aidex_cli.code.index import Index, open_index
from aidex_cli.code.projects import registry
from aidex_cli.core.errors import AidexError, BadInput, NotFound, explain
from aidex_cli.core.git import git_dirs
from aidex_cli.core.project import Project
from aidex_cli.core.records import Record
from aidex_cli.core.report import warn

Scope = Literal["project", "linked", "all"]


def projects_in(
    project: Project, scope: Scope, names: Sequence[str] = (), tags: Sequence[str] = ()
) -> list[Project]:
    """The projects to look in, this one first. Names and tags choose among all, or among the linked."""
    if scope == "project" and not names and not tags:
        return [project]
    listed = registry.entries()
    own = [entry for entry in listed if entry.root == project.root]
    if not own and not project.too_wide and (scope == "linked" or project.marked):
        own = [registry.Entry("", "", project.root, project.name, [])]
    others = registry.links(project) if scope == "linked" else _one_per_repository(project, listed)
    chosen = registry.selected([*own, *(each for each in others if each.root != project.root)], names, tags)
    if not chosen:
        raise NotFound(
            "No project fits. `aidex project list` shows them, and `aidex project scan` adds more."
        )
    for entry in chosen:
        if not entry.available:
            warn(f"{entry.name} was left out: {entry.root} has gone. `aidex project refresh` forgets it.")
    return [project if each.root == project.root else Project(each.root) for each in chosen if each.available]


def across(
    project: Project,
    scope: Scope,
    names: Sequence[str],
    tags: Sequence[str],
    lookup: Callable[[Index], Iterable[Record]],
    *,
    refresh: bool = True,
) -> Iterator[Record]:
    """What `lookup` finds in each project. A file that lies in two of them is reported by the first."""
    owners: dict[str, str] = {}
    for each in projects_in(project, scope, names, tags):
        if each is project:
            records = lookup(open_index(project, refresh=refresh))
        else:
            records = _from_other(each, lookup, refresh)
        for record in records:
            file = "path" in record and os.path.normpath(f"{each.root}/{record['path']}")
            if not file or owners.setdefault(file, each.root) == each.root:
                yield record


def home_of(project: Project, argument: str) -> Project:
    """The listed project that an absolute path outside this one lies in, as a piped record's may."""
    if os.path.isabs(argument) and not project.readings(argument):
        path = os.path.normpath(argument)
        roots = [each.root for each in registry.entries() if Project(each.root).relative(path)]
        if roots:
            return Project(max(roots, key=len))
    return project


@contextmanager
def tolerated(project: Project) -> Iterator[None]:
    """Name a project that cannot answer, and go on without it."""
    try:
        yield
    except (AidexError, OSError, apsw.Error) as error:
        if isinstance(error, BadInput) and not project.too_wide:
            raise
        warn(f"{project.name} ({project.root}) was left out. {explain(error)}")


def _from_other(
    project: Project, lookup: Callable[[Index], Iterable[Record]], refresh: bool
) -> Iterator[Record]:
    with tolerated(project):
        index = Index(project)
        if not index.is_current(sweep=refresh):
            if store.existing(index.path) is None:
                named = f"{project.name} ({project.root})"
                warn(f"The index of {named} was missing, damaged or old, and is rebuilt.")
            index.update()
        for record in lookup(index):
            yield {**record, "project": project.root}


def _one_per_repository(project: Project, listed: list[registry.Entry]) -> list[registry.Entry]:
    """Of a repository's worktrees, the one in use or else the main one: the rest would repeat its hits."""
    chosen: dict[str, tuple[bool, registry.Entry]] = {}
    for entry in listed:
        own, common = git_dirs(entry.root) or (entry.root, entry.root)
        if common not in chosen or (own == common and not chosen[common][0]):
            chosen[common] = own == common, entry
    if folders := git_dirs(project.root):
        chosen.pop(folders[1], None)
    return [entry for _, entry in chosen.values()]
