"""The list of indexed projects, in memory.db."""

import json
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

import apsw

from aidex_cli.core.errors import AidexError, BadInput, NotFound, did_you_mean
from aidex_cli.core.identity import identify, project_id
from aidex_cli.core.memory import existing_memory, memory
from aidex_cli.core.project import Project
from aidex_cli.core.sqlite import transaction


class Entry(NamedTuple):
    checkout: str
    project: str
    root: str
    name: str
    tags: list[str]

    @property
    def available(self) -> bool:
        return os.path.isdir(self.root)


def register(project: Project, tags: Sequence[str] = ()) -> None:
    """List a project, with these tags besides any that it has. `!tag` takes one away."""
    checkout, db = identify(project).checkout, memory()
    stored = "SELECT tags FROM listed WHERE checkout_id = ?"
    if not tags and db.execute(stored, (checkout,)).get:
        return
    given = {tag.strip().lower() for tag in tags} - {""}
    with transaction(db):
        every = given.union(json.loads(db.execute(stored, (checkout,)).get or "[]"))
        kept = sorted(tag for tag in every if not tag.startswith("!") and f"!{tag}" not in given)
        db.execute("INSERT OR REPLACE INTO listed VALUES (?, ?)", (checkout, json.dumps(kept)))


def register_if_possible(project: Project) -> None:
    """Indexing goes on when the home folder is read-only."""
    with suppress(AidexError, OSError, apsw.Error):
        register(project)


def forget(entry: Entry) -> None:
    memory().execute("DELETE FROM listed WHERE checkout_id = ?", (entry.checkout,))


def entries() -> list[Entry]:
    return _entries("SELECT id, project_id, root, NULL, tags FROM listed JOIN checkouts ON id = checkout_id")


def links(project: Project) -> list[Entry]:
    """What a project is linked to, each under the link's name."""
    return _entries(
        "SELECT id, checkouts.project_id, root, name, tags FROM links "
        "JOIN checkouts ON id = links.checkout_id LEFT JOIN listed ON id = listed.checkout_id "
        "WHERE links.project_id = ?",
        project_id(project),
    )


def link(project: Project, dependency: Project, name: str | None) -> None:
    if dependency.root == project.root:
        raise BadInput(f"{project.root} cannot be linked to itself. Name another project's folder.")
    row = identify(project).project, identify(dependency).checkout, name or dependency.name
    memory().execute("INSERT OR REPLACE INTO links VALUES (?, ?, ?)", row)


def unlink(project: Project, entry: Entry) -> None:
    memory().execute(
        "DELETE FROM links WHERE project_id = ? AND checkout_id = ?", (project_id(project), entry.checkout)
    )


def selected(found: Iterable[Entry], names: Sequence[str], tags: Sequence[str]) -> list[Entry]:
    """Those with any of the tags, and whose name or folder fits any of the globs."""
    from fnmatch import fnmatch

    wanted = {tag.strip().lower() for tag in tags}

    def fits(entry: Entry, glob: str) -> bool:
        known_as = (entry.root,) if os.path.dirname(glob) else (entry.name, os.path.basename(entry.root))
        glob = os.path.expanduser(glob).lower()
        return any(each.lower() == glob or fnmatch(each.lower(), glob) for each in known_as)

    return [
        entry
        for entry in found
        if (not wanted or wanted.intersection(entry.tags))
        and (not names or any(fits(entry, glob) for glob in names))
    ]


def folder_of(argument: str, cwd: str) -> str:
    """The folder that an argument would mean, spelled as roots are."""
    return os.path.realpath(os.path.join(cwd, os.path.expanduser(argument)))


def one(found: Sequence[Entry], argument: str, cwd: str, what: str = "listed") -> Entry:
    """The entry that a folder or a name means."""
    folder = folder_of(argument, cwd)
    fitting = [entry for entry in found if entry.root == folder] or [
        entry for entry in found if argument in (entry.name, os.path.basename(entry.root))
    ]
    if len(fitting) > 1:
        roots = ", ".join(entry.root for entry in fitting)
        raise BadInput(f"Several projects are named {argument}. Give the folder: {roots}.")
    if not fitting:
        command = "links" if what == "linked" else "list"
        hint = did_you_mean(argument, (entry.name for entry in found)) or f" See `aidex project {command}`."
        raise NotFound(f"No {what} project is {argument}.{hint}")
    return fitting[0]


def named(argument: str, cwd: str) -> Project:
    """The project around a folder, listed or not, or the listed one with that name."""
    folder = folder_of(argument, cwd)
    if os.path.isdir(folder) or os.path.dirname(argument):
        return Project.around(folder)
    return Project.around(one(entries(), argument, cwd).root)


def _entries(sql: str, *values: str | None) -> list[Entry]:
    db = existing_memory()
    found = [
        Entry(checkout, project, root, name or os.path.basename(root), json.loads(tags or "[]"))
        for checkout, project, root, name, tags in (db.execute(sql, values) if db else ())
        if root
    ]
    return sorted(found, key=lambda entry: (entry.name.lower(), entry.root))
