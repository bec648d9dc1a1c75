"""The note that one conversation leaves for the next. What is replaced is archived."""

from collections.abc import Iterable
from typing import Annotated

from aidex_cli.core.records import Record
from aidex_cli.shell.call import Call
from aidex_cli.shell.markers import Prose
from aidex_cli.workspace import notes, paging


def read(call: Call, id: int | None = None, *, all: bool = False) -> Iterable[Record]:
    """Print this checkout's note.

    Args:
        id: Print this note from the history instead.
        all: Add the notes of the project's other checkouts (other worktrees too).

    Example:
        aidex note
        aidex note read --all
    """
    return paging.paged(notes.read(call.project, id, all), call.capped)


def write(call: Call, text: Annotated[str, Prose()], *, summary: str | None = None) -> Iterable[Record]:
    """Replace the note, and archive the old one.

    Args:
        text: The new note, or `-` to read it from standard input.
        summary: One line to file with the archived note (about the outgoing note).

    Example:
        aidex note write "Retries are done; the timeout test still fails"
    """
    return [notes.write(call.project, text, summary)]


def append(call: Call, text: Annotated[str, Prose()]) -> Iterable[Record]:
    """Add a line to the note.

    Args:
        text: What to add, or `-` to read it from standard input.

    Example:
        aidex note append "Ask about the refund limit"
    """
    return [notes.append(call.project, text)]


def clear(call: Call, *, summary: str | None = None) -> Iterable[Record]:
    """Archive the note and leave none.

    Args:
        summary: One line to file with the archived note.

    Example:
        aidex note clear --summary "Retry work, finished"
    """
    return [notes.clear(call.project, summary)]


def history(call: Call, query: str = "", *, full: bool = False) -> Iterable[Record]:
    """List the project's archived notes, newest first.

    Args:
        query: Only notes whose text or summary holds this, in any case.
        full: Print whole notes instead of 200 characters of each.

    Example:
        aidex note history retry
    """
    return paging.paged(notes.history(call.project, query, full), call.capped)


ACTIONS = (read, write, append, clear, history)
