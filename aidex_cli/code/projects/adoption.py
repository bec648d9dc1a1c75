"""Attaching a new clone to the memory of an earlier checkout."""

import os
from collections.abc import Callable
from typing import Any

import apsw

from aidex_cli.code.projects.registry import folder_of
from aidex_cli.core.errors import BadInput, NotFound, did_you_mean
from aidex_cli.core.identity import Identity, attach, identify, root_commit
from aidex_cli.core.memory import memory
from aidex_cli.core.project import Project
from aidex_cli.core.records import Record
from aidex_cli.core.sqlite import transaction

# Moves what another package keeps under one identity to another, inside the caller's transaction.
Mover = Callable[[apsw.Connection, Identity, Identity], None]


def adopt(project: Project, source: str | None, cwd: str, *movers: Mover) -> Record:
    """Make this checkout one of the project that `source` names. What it has stored so far comes along."""
    if project.too_wide:
        raise BadInput(f"{project.root} is not a project. Run this in the new clone.")
    db, own, commit = memory(), identify(project), root_commit(project.root)
    wanted, name = _source(db, own, source, cwd, commit)
    # The place of a checkout that has gone is taken over, and with it that checkout's note and commands.
    # The one that was named comes first, then a main checkout, whose folder gave the project its name.
    checkouts: list[Any] = db.execute(
        "SELECT id, root FROM checkouts WHERE project_id = ? ORDER BY created_at DESC", (wanted,)
    ).fetchall()
    folder = folder_of(source or "", cwd)
    checkouts.sort(key=lambda row: (row[1] != folder, os.path.basename(row[1] or name) != name))
    gone = (checkout for checkout, root in checkouts if root is None or not os.path.isdir(root))
    adopted = Identity(wanted, next(gone, own.checkout))
    with transaction(db):
        for move in movers:
            move(db, own, adopted)
        for table in ("checkouts", "settings", "links"):
            db.execute(
                f"UPDATE OR IGNORE {table} SET project_id = ? WHERE project_id = ?", (wanted, own.project)
            )
        for table in ("listed", "links"):
            db.execute(
                f"UPDATE OR IGNORE {table} SET checkout_id = ? WHERE checkout_id = ?",
                (adopted.checkout, own.checkout),
            )
        attach(project, adopted, commit)
    return {"name": name, "root": project.root, "id": wanted, "state": "adopted"}


def _source(
    db: apsw.Connection, own: Identity, source: str | None, cwd: str, commit: str | None
) -> tuple[str, str]:
    rows: list[Any] = db.execute(
        "SELECT projects.id, name, root_commit, root FROM projects "
        "JOIN checkouts ON project_id = projects.id WHERE projects.id != ?",
        (own.project,),
    ).fetchall()
    if source is None:
        fitting = [row for row in rows if commit and row[2] == commit]
    else:
        folder = folder_of(source, cwd)
        fitting = [row for row in rows if row[3] == folder] or [row for row in rows if source in row[:2]]
    projects = {row[0]: row for row in fitting}
    if len(projects) > 1:
        choices = ", ".join(f"{id} ({root or name})" for id, name, _, root in projects.values())
        raise BadInput(f"Several projects fit. Name one by its id or folder: {choices}.")
    if not projects and source is None:
        raise NotFound("No other project has this first commit. Name the earlier checkout's folder or name.")
    if not projects:
        hint = did_you_mean(source or "", (row[1] for row in rows)) or " See `aidex project list`."
        raise NotFound(f"No other project is {source}.{hint}")
    return fitting[0][0], fitting[0][1]
