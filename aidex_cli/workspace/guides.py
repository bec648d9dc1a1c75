"""Guidelines: named instructions, for one project or for all."""

import os
import time
from collections.abc import Iterator
from typing import NamedTuple

import apsw

from aidex_cli.core.durations import iso
from aidex_cli.core.errors import BadInput, NotFound, did_you_mean
from aidex_cli.core.identity import identify, known, project_id
from aidex_cli.core.memory import existing_memory, memory
from aidex_cli.core.project import Project
from aidex_cli.core.records import Record
from aidex_cli.core.report import warn
from aidex_cli.core.sqlite import transaction
from aidex_cli.workspace import prose

GLOBAL = ""

# Every conversation pays for the standing guidelines, so more characters than this earn a warning.
STANDING_BUDGET = 6000
SHORTEN = "Shorten some, or use `aidex guide set KEY --no-always`."

_KEY = 200


class Guide(NamedTuple):
    project_id: str
    key: str
    value: str
    always: int
    updated_at: float
    # The enclosing project that it is inherited from.
    root: str | None = None

    def record(self) -> Record:
        return {
            "key": self.key,
            "scope": "global" if self.project_id == GLOBAL else "project",
            "always": bool(self.always) or None,
            "value": self.value,
            "updated": iso(self.updated_at),
            "project": self.root,
        }

    def brief(self) -> Record:
        """One line of it."""
        line = prose.preview(self.value.strip().partition("\n")[0])
        return {**self.record(), "value": line, "characters": len(self.value) if line != self.value else None}


def visible(project: Project | None) -> list[Guide]:
    """The global guidelines, those of enclosing projects from the outermost inward, then the project's."""
    db = existing_memory()
    if db is None:
        return []
    owners: dict[str, str | None] = {GLOBAL: None}
    if project:
        enclosing = list(
            db.execute(
                "SELECT root FROM checkouts WHERE instr(?, root || ?) = 1 ORDER BY length(root)",
                (project.root, os.sep),
            )
        )
        owners.update({owner: root for (root,) in enclosing if (owner := project_id(Project(root)))})
        if identity := known(project):
            owners[identity.project] = None
    return [guide._replace(root=root) for owner, root in owners.items() for guide in owned(db, owner)]


def owned(db: apsw.Connection, owner: str) -> list[Guide]:
    return [
        Guide(*row) for row in db.execute("SELECT * FROM guides WHERE project_id = ? ORDER BY key", (owner,))
    ]


def insert(db: apsw.Connection, guide: Guide) -> None:
    db.execute("INSERT OR REPLACE INTO guides VALUES (?, ?, ?, ?, ?)", guide[:-1])


def put(project: Project | None, key: str, value: str | None, always: bool | None) -> Record:
    """Set a project's guideline, or with no project a global one. None leaves a part as it is."""
    key = prose.filled(key.strip(), "key", _KEY)
    if value is not None:
        prose.filled(value, "guideline")
    elif always is None:
        raise BadInput("Give the guideline's text, or change whether it is always shown.")
    else:
        _own(project, key)
    owner, db = identify(project).project if project else GLOBAL, memory()
    with transaction(db):
        former = named(owned(db, owner), key) or Guide(owner, key, "", False, 0)
        guide = former._replace(
            value=value or former.value,
            always=former.always if always is None else always,
            updated_at=time.time(),
        )
        if former.value not in ("", guide.value):
            archive(db, former)
        insert(db, guide)
    if guide.always:
        warn_if_long(visible(project))
    return guide.brief()


def get(project: Project | None, key: str) -> list[Record]:
    """The nearest guideline with this key."""
    guide = named(visible(project), key)
    return [guide.record()] if guide else []


def history(project: Project | None, key: str) -> list[Record]:
    """The texts that this key had before, in the project or globally, newest first."""
    identity, db = project and known(project), existing_memory()
    if db is None:
        return []
    rows = db.execute(
        "SELECT * FROM former_guides WHERE project_id IN (?, ?) ORDER BY rowid DESC",
        (GLOBAL, identity.project if identity else GLOBAL),
    )
    return [guide.record() for guide in _all_named([Guide(*row) for row in rows], key)]


def listed(project: Project | None, part: str) -> Iterator[Record]:
    return (guide.brief() for guide in visible(project) if part.casefold() in guide.key.casefold())


def delete(project: Project | None, key: str) -> Record:
    guide = _own(project, key)
    db = memory()
    with transaction(db):
        archive(db, named(owned(db, guide.project_id), key) or guide)
        db.execute("DELETE FROM guides WHERE project_id = ? AND key = ?", (guide.project_id, guide.key))
    return {**guide.brief(), "deleted": True}


def overrun(guides: list[Guide]) -> str | None:
    """What to say if the standing guidelines are too long."""
    length = sum(len(guide.value) for guide in guides if guide.always)
    if length <= STANDING_BUDGET:
        return None
    return f"Guidelines shown in every briefing come to {length:,} characters, over {STANDING_BUDGET:,}."


def warn_if_long(guides: list[Guide]) -> None:
    if message := overrun(guides):
        warn(f"{message} {SHORTEN}")


def archive(db: apsw.Connection, guide: Guide) -> None:
    db.execute("INSERT INTO former_guides VALUES (?, ?, ?, ?, ?)", guide[:-1])


def _all_named(guides: list[Guide], key: str) -> list[Guide]:
    return [guide for guide in guides if guide.key.casefold() == key.strip().casefold()]


def named(guides: list[Guide], key: str) -> Guide | None:
    """The last with this key, in any case."""
    return next(reversed(_all_named(guides, key)), None)


def _own(project: Project | None, key: str) -> Guide:
    """A guideline of exactly this scope: one that is merely inherited is not to be changed from here."""
    guides = visible(project)
    guide = named(guides, key)
    if guide is None:
        hint = did_you_mean(key, {each.key for each in guides}) or " See `aidex guide list`."
        raise NotFound(f"There is no guideline {key!r}.{hint}")
    if project and (guide.root or guide.project_id == GLOBAL):
        option = f"--project {guide.root}" if guide.root else "--global"
        raise NotFound(f"The guideline {key!r} is not this project's own. Add {option}.")
    return guide
