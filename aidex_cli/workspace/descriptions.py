"""What a project's people and agents say about it, in sections. Each is a note that all checkouts share."""

from typing import Literal, get_args

from aidex_cli.core.identity import known
from aidex_cli.core.project import Project
from aidex_cli.core.records import Record
from aidex_cli.workspace import notes

Section = Literal["purpose", "architecture", "concepts", "patterns", "notes"]


def sections(project: Project) -> dict[str, str]:
    identity = known(project)
    written = (notes.current(identity, section) for section in get_args(Section)) if identity else ()
    return {note.section: note.text for note in written if note and note.section}


def describe(project: Project, section: Section, text: str, replace: bool = False) -> Record:
    """Add a line to a section, or replace it. Replacing with nothing clears it."""
    if not replace:
        return {"section": section, **notes.append(project, text, section)}
    if text.strip():
        return {"section": section, **notes.write(project, text, section=section)}
    return {"section": section, **notes.clear(project, section=section)}
