"""Which namespace a folder writes to, and which ones a call reads."""

import os
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from typing import NamedTuple

import apsw

from aidex_cli.core.errors import BadInput, NotFound, did_you_mean
from aidex_cli.core.identity import identify, project_id, project_name
from aidex_cli.core.memory import existing_memory, memory
from aidex_cli.core.project import LOCAL_FOLDER, MANIFESTS, Project
from aidex_cli.core.sqlite import transaction
from aidex_cli.core.text import text_of

GLOBAL = "_global_"
EVERY = "*"
MARKER = ".axon-project"

SCOPE_VARIABLE = "AIDEX_GRAPH_SCOPE"
# A server's scope overrides the variable. It is kept here, where no child process can inherit it.
_server_scope: dict[str, str] = {}

MAX_NAME = 100
_MARKER_BYTES = 4096


class Reading(NamedTuple):
    current: str
    # None for all of them.
    names: list[str] | None

    def rank(self, namespace: str) -> int:
        return 0 if namespace == self.current else 1 if namespace == GLOBAL else 2

    def covers(self, namespace: str | None) -> bool:
        return self.names is None or namespace in self.names


def current(project: Project, folder: str, *, claim: bool = False) -> str:
    """The nearest marker's namespace, else the project's own. `claim` keeps the latter for this project."""
    marked = _marked_above(folder)
    return spelled(marked) if marked else _own(project, claim)


def of_folder(folder: str, *, claim: bool = False) -> str | None:
    """The namespace of a folder that something was recorded in. It may be gone, or belong to no project."""
    if marked := _marked_above(folder):
        return spelled(marked)
    if not os.path.isdir(folder):
        return _formerly_at(folder)
    project = Project.around(folder)
    if project.too_wide:
        return None
    signs = (".git", LOCAL_FOLDER, *MANIFESTS)
    if any(os.path.exists(os.path.join(project.root, sign)) for sign in signs):
        return _own(project, claim)
    with suppress(OSError):
        below = {_marker(os.path.join(folder, child)) for child in os.listdir(folder)} - {None}
        if len(below) == 1:
            return spelled(below.pop() or "")
    return None


def for_writing(project: Project, folder: str, explicit: str | None) -> str:
    """The namespace that was named, else the current one. A scope that leaves that out must name just one."""
    if explicit:
        return spelled(checked(explicit))
    narrowed = [name for name in scope() or () if name != GLOBAL] or scope()
    if not narrowed or current(project, folder) in narrowed:
        return current(project, folder, claim=True)
    if len(narrowed) > 1:
        raise BadInput(f"The scope is {', '.join(narrowed)}. Say with --namespace which one to write to.")
    return narrowed[0]


def reading(project: Project, folder: str, explicit: Sequence[str] = ()) -> Reading:
    """Those that were named, else the scope, else all. `_global_` is always among them."""
    here = current(project, folder)
    names = None if EVERY in explicit else existing(explicit, here) or scope()
    if names is None:
        return Reading(here, None)
    return Reading(here if here in names else names[0], list(dict.fromkeys((*names, GLOBAL))))


def nearby(project: Project, folder: str, explicit: Sequence[str] = ()) -> Reading:
    """The same, but by default only the current one and `_global_`."""
    found = reading(project, folder, explicit)
    if found.names is None and EVERY not in explicit:
        return Reading(found.current, list(dict.fromkeys((found.current, GLOBAL))))
    return found


def for_changing(project: Project, folder: str, explicit: str | None) -> str:
    """The one namespace that curation or an export works on. Unlike `for_writing`, it must exist."""
    if explicit:
        return existing([checked(explicit)], current(project, folder))[0]
    return reading(project, folder).current


def existing(names: Sequence[str], here: str) -> list[str]:
    """Namespaces as they are spelled in the store. A slip of the pen must not look like an empty graph."""
    if not names:
        return []
    db = existing_memory()
    stored = [name for (name,) in db.execute("SELECT name FROM namespaces")] if db else []
    known = {name.lower(): name for name in (here, GLOBAL, *stored)}
    for name in names:
        if name not in known.values() and name.lower() not in known:
            hint = did_you_mean(name, known.values()) or " `aidex graph namespaces` lists them."
            raise NotFound(f"There is no namespace {name!r}.{hint}")
    return [name if name in stored else known[name.lower()] for name in names]


def scope() -> list[str] | None:
    written = _server_scope.get(SCOPE_VARIABLE, os.environ.get(SCOPE_VARIABLE, ""))
    names = [name.strip() for name in written.split(",") if name.strip()]
    return [spelled(name) for name in names] if names and EVERY not in names else None


def set_scope(names: Sequence[str]) -> None:
    _server_scope[SCOPE_VARIABLE] = ",".join(names)


def checked(name: str) -> str:
    name = name.strip()
    if not name or name == EVERY or "," in name or len(name) > MAX_NAME or not name.isprintable():
        raise BadInput(
            f"{name[:MAX_NAME]!r} cannot name a namespace. Give one name of up to {MAX_NAME} characters, "
            "without commas."
        )
    return name


def usable(name: str) -> str:
    """A folder's name or a pack's title, made fit to name a namespace."""
    words = "".join(each if each.isprintable() and each not in ",*" else " " for each in name).split()
    return " ".join(words)[:MAX_NAME].strip()


def spelled(name: str) -> str:
    """Names ignore case: the first spelling stays."""
    db = existing_memory()
    stored = db and db.execute("SELECT name FROM namespaces WHERE name = ?", (name,)).get
    return str(stored or (GLOBAL if name.lower() == GLOBAL else name))


def _own(project: Project, claim: bool) -> str:
    db = memory() if claim else existing_memory()
    if db is None:
        return _base_name(project)
    if name := owned(db, project_id(project)):
        return name
    if not claim:
        return _unowned(db, project)
    owner = identify(project).project
    with transaction(db):
        name = owned(db, owner) or _unowned(db, project)
        db.execute(
            "INSERT INTO namespaces VALUES (?, ?) ON CONFLICT DO UPDATE SET project_id = excluded.project_id",
            (name, owner),
        )
    return name


def owned(db: apsw.Connection, project: str | None) -> str | None:
    name: str | None = db.execute("SELECT name FROM namespaces WHERE project_id = ?", (project,)).get
    return name


def _unowned(db: apsw.Connection, project: Project) -> str:
    """The project's name, numbered if an unrelated project has that."""
    base = _base_name(project)
    taken = "SELECT 1 FROM namespaces WHERE name = ? AND project_id IS NOT NULL"
    names = (f"{base}-{number}" if number > 1 else base for number in count(1))
    return spelled(next(name for name in names if not db.execute(taken, (name,)).get))


def _base_name(project: Project) -> str:
    return usable(project_name(project)) or "project"


def _formerly_at(folder: str) -> str | None:
    """The namespace of the innermost checkout that was registered at or above a folder that is gone."""
    db = existing_memory()
    if db is None:
        return None
    name: str | None = db.execute(
        """
        SELECT name FROM checkouts JOIN namespaces USING (project_id)
        WHERE substr(?1 || ?2, 1, length(root) + 1) = root || ?2 ORDER BY length(root) DESC LIMIT 1
        """,
        (folder, os.sep),
    ).get  # fmt: skip
    return name


def _marked_above(folder: str) -> str | None:
    while not (name := _marker(folder)) and (parent := os.path.dirname(folder)) != folder:
        folder = parent
    return name


def _marker(folder: str) -> str | None:
    path = os.path.join(folder, MARKER)
    # A link could have come with a clone, and point at any file.
    if not os.path.isfile(path) or os.path.islink(path):
        return None
    with open(path, "rb") as file:
        data = file.read(_MARKER_BYTES)
    # Nearly every marker is plain ASCII, and the detector takes longer to load than a recall takes.
    text = data.decode() if data.isascii() and b"\0" not in data else text_of(data) or ""
    return next(filter(None, map(usable, text.splitlines())), None)
