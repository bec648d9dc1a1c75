"""What has happened to a project's tasks and notes."""

from collections.abc import Iterator

from aidex_cli.core.durations import iso
from aidex_cli.core.identity import known
from aidex_cli.core.memory import memory
from aidex_cli.core.project import Project
from aidex_cli.core.records import Record
from aidex_cli.workspace import notes, prose, task_store


def since(project: Project, moment: float) -> Iterator[Record]:
    """Tasks and then notes that changed after `moment`, newest first."""
    identity = known(project)
    if identity is None:
        return
    where = "project_id = ? AND updated_at >= ? ORDER BY updated_at DESC"
    for task in task_store.stream(memory(), where, (identity.project, moment)):
        happened = {"deleted": task.deleted_at, "done": task.completed_at, "added": task.created_at}
        yield {
            "type": "task",
            "change": next((name for name, at in happened.items() if at and at >= moment), "changed"),
            "id": task.id,
            "title": task.title,
            "status": task.status,
            "time": iso(task.updated_at),
        }
    for note in notes.select(
        "project_id = ? AND coalesce(archived_at, written_at) >= ?", identity.project, moment
    ):
        yield {
            "type": "note",
            "change": "archived" if note.archived_at else "written",
            "section": note.section,
            "text": prose.preview(note.summary or note.text),
            "time": iso(note.archived_at or note.written_at),
        }
