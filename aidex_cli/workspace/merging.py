"""Carrying one project's notes, tasks and guidelines into another, when a clone adopts earlier memory."""

import time

import apsw

from aidex_cli.core.identity import Identity
from aidex_cli.workspace import guides, notes, task_store


def move(db: apsw.Connection, own: Identity, adopted: Identity) -> None:
    """Call inside a transaction, before the checkouts change project.

    Where both sides have a note, a section or a guideline, the newer stays and the other is archived.
    """
    for note in notes.select("project_id = ?", own.project):
        if note.checkout_id == own.checkout:
            note = note._replace(checkout_id=adopted.checkout)
        rival = note.archived_at is None and notes.current(
            Identity(adopted.project, note.checkout_id), note.section
        )
        if rival and rival.id != note.id:
            older, note = sorted((rival, note), key=lambda each: each.written_at)
            notes.save(db, adopted.project, older._replace(archived_at=time.time()))
        notes.save(db, adopted.project, note)

    for task in task_store.stream(db, "project_id = ?", (own.project,)):
        checkout = adopted.checkout if task.checkout_id == own.checkout else task.checkout_id
        task_store.save(db, task, {"project_id": adopted.project, "checkout_id": checkout})

    for guide in guides.owned(db, own.project):
        guide = guide._replace(project_id=adopted.project)
        if other := guides.named(guides.owned(db, adopted.project), guide.key):
            former, guide = sorted((other, guide._replace(key=other.key)), key=lambda each: each.updated_at)
            guides.archive(db, former)
        guides.insert(db, guide)
    db.execute("DELETE FROM guides WHERE project_id = ?", (own.project,))
    for table in ("former_guides", "imported"):
        db.execute(
            f"UPDATE OR IGNORE {table} SET project_id = ? WHERE project_id = ?",
            (adopted.project, own.project),
        )
