"""Facts pinned to code.

A pin lists the versions of some code that its fact is known to hold for. Nothing is stored about whether
it still does: each checkout is compared with those versions when it asks. Code is read only if there are
pins, and this module loads nothing heavy until then.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import apsw

from aidex_cli.core.identity import identify, project_id
from aidex_cli.core.memory import existing_memory
from aidex_cli.core.project import Project
from aidex_cli.core.records import Record

if TYPE_CHECKING:
    from aidex_cli.code.index import Index
    from aidex_cli.graph.checkout import Checkout, Place

CURRENT, CHANGED, GONE = "current", "changed", "gone"


class Version(NamedTuple):
    path: str
    # Empty for a whole file or folder.
    symbol: str
    # Empty if the fact was confirmed while the code was gone.
    fingerprint: str
    # Of the file's bytes. While they are the same, nothing needs parsing.
    digest: bytes | None
    # What to find the code by if it moves.
    landmark: str

    @property
    def last_seen(self) -> str:
        """A file that is there for as long as the pinned file or folder has not moved."""
        return self.path if self.digest else self.path + self.landmark


class Pin(NamedTuple):
    statement: int
    project_id: str
    anchor: str
    # Newest first.
    versions: list[Version]


class Pinning:
    """Reads the code that targets name, which must happen before a transaction starts."""

    def __init__(self, project: Project, targets: Collection[str]) -> None:
        if targets:
            from aidex_cli.graph.checkout import Checkout

            checkout = Checkout(project)
            self._versions = {target: checkout.version_named(target) for target in targets}
            self._project_id = identify(project).project

    def save(self, db: apsw.Connection, facts: Iterable[tuple[int, Sequence[str]]]) -> None:
        """Pinning a fact again to the same code confirms it."""
        for fact, targets in facts:
            for version in (self._versions[target] for target in targets):
                known = load(db, "statement = ? AND project_id = ?", fact, self._project_id)
                same = (pin for pin in known if any(_same_code(version, each) for each in pin.versions))
                fresh = Pin(fact, self._project_id, f"{version.path}:{version.symbol}", [])
                add(db, next(same, fresh), version)


def _same_code(one: Version, other: Version) -> bool:
    return one[:2] == other[:2] or (
        one.landmark != "" and one.landmark == other.landmark and one[1] == other[1]
    )


def add(db: apsw.Connection, pin: Pin, version: Version, made_by: int = 0) -> None:
    if version not in pin.versions:
        db.execute("INSERT INTO pins VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 0)", (*pin[:3], *version, made_by))


def load(db: apsw.Connection, where: str, *values: str | int) -> list[Pin]:
    versions = defaultdict(list)
    for row in db.execute(
        f"SELECT statement, project_id, anchor, {', '.join(Version._fields)} FROM pins "
        f"WHERE {where} AND removed_by = 0 ORDER BY rowid DESC",
        values,
    ):
        versions[row[:3]].append(Version(*row[3:]))
    return [Pin._make((*pin, each)) for pin, each in reversed(versions.items())]


def of_facts(db: apsw.Connection, facts: Iterable[int]) -> list[Pin]:
    return load(db, "statement IN (SELECT value FROM json_each(?))", str(list(facts)))


def standing(db: apsw.Connection, project: Project, facts: Iterable[int]) -> dict[int, Record]:
    """For each pinned fact, the fields that say where its code is and whether that has changed."""
    return _worst(_locate(db, project, of_facts(db, facts)))


def changed(project: Project, index: "Index | None" = None) -> list[Record]:
    """The facts whose code has changed or gone in this checkout, and that nobody has confirmed since."""
    return _of_project(project, index, lambda pin: True, lambda place: place.state != CURRENT)


def about(index: "Index", shown: Collection[tuple[str, str | None]]) -> list[Record]:
    """The facts pinned to these (path, symbol) pairs, to what they hold and to what holds them."""
    from aidex_cli.code.symbols import in_file

    paths = {path for path, _ in shown}
    names = {name for _, symbol in shown for name in (symbol or "").split(".")}
    for path in {path for path, symbol in shown if not symbol}:
        names.update(each.name for each in in_file(index, path))

    def holds_any(folder: str) -> bool:
        return any(f"{path}/".startswith(f"{folder}/".lstrip("/")) for path in paths)

    def may_be_here(version: Version) -> bool:
        if version.symbol:
            return version.path in paths or not names.isdisjoint(version.symbol.split("."))
        return holds_any(version.path) or not os.path.isfile(os.path.join(index.root, version.last_seen))

    def possible(pin: Pin) -> bool:
        return any(map(may_be_here, pin.versions))

    def touches(place: "Place") -> bool:
        if not place.symbol:
            return holds_any(place.path)
        return any(path == place.path and _nested(symbol, place.symbol) for path, symbol in shown)

    return _of_project(index.project, index, possible, touches) if shown else []


def versions_now(db: apsw.Connection, project: Project, pins: Sequence[Pin]) -> list[tuple[Pin, Version]]:
    """What confirming each pin would add to it."""
    return [
        (pin, checkout.version(*checkout.find(pin.versions)[:2]))
        for pin, checkout in _with_checkouts(db, project, pins)
    ]


def _locate(
    db: apsw.Connection, project: Project, pins: Sequence[Pin], index: "Index | None" = None
) -> "list[tuple[Pin, Place]]":
    return [(pin, checkout.find(pin.versions)) for pin, checkout in _with_checkouts(db, project, pins, index)]


def _with_checkouts(
    db: apsw.Connection, project: Project, pins: Sequence[Pin], index: "Index | None" = None
) -> "list[tuple[Pin, Checkout]]":
    """This checkout, or for another project's pin its oldest one that is still on disk."""
    if not pins:
        return []
    from aidex_cli.graph.checkout import Checkout

    checkouts = {project_id(project): Checkout(project, index)}
    for other in {pin.project_id for pin in pins} - checkouts.keys():
        roots = db.execute("SELECT root FROM checkouts WHERE project_id = ? ORDER BY created_at", (other,))
        if root := next((root for (root,) in list(roots) if root and os.path.isdir(root)), None):
            checkouts[other] = Checkout(Project(root), foreign=True)
    return [(pin, checkouts[pin.project_id]) for pin in pins if pin.project_id in checkouts]


def _nested(one: str | None, other: str) -> bool:
    return not one or f"{one}.".startswith(f"{other}.") or other.startswith(f"{one}.")


def _worst(located: "Iterable[tuple[Pin, Place]]") -> dict[int, Record]:
    ranked = sorted(located, key=lambda pair: (CURRENT, CHANGED, GONE).index(pair[1].state))
    return {pin.statement: place.fields() for pin, place in ranked}


def _of_project(
    project: Project,
    index: "Index | None",
    possible: Callable[[Pin], bool],
    wanted: "Callable[[Place], bool]",
) -> list[Record]:
    db = existing_memory()
    if db is None or not db.execute("SELECT 1 FROM pins LIMIT 1").get:
        return []
    pins = [pin for pin in load(db, "project_id = ?", project_id(project) or "") if possible(pin)]
    code = _worst(pair for pair in _locate(db, project, pins, index) if wanted(pair[1]))
    if not code:
        return []
    from aidex_cli.graph import statements

    facts = [fact for fact in statements.by_id(db, code).values() if fact.trusted]
    conflicts = statements.conflicts_of(db, facts)
    return [
        (conflicts[fact.id].record() if fact.id in conflicts else fact.record(full=False)) | code[fact.id]
        for fact in facts
    ]
