"""Get the project's description, languages, entry points and most used types, or add to the description."""

from collections.abc import Iterator
from typing import Annotated

from aidex_cli.code import overview
from aidex_cli.code.index import open_index
from aidex_cli.core.records import Record
from aidex_cli.shell.call import Call
from aidex_cli.shell.markers import Prose
from aidex_cli.workspace import descriptions


def show(call: Call, *, no_refresh: bool = False) -> Iterator[Record]:
    """Print the project's size, description, languages, entry points and most referenced types.

    Args:
        no_refresh: Answer from the index as it is, without checking the disk.

    Example:
        aidex summary --format text
    """
    index = open_index(call.project, refresh=not no_refresh)
    yield overview.project_record(index)
    for section, text in descriptions.sections(call.project).items():
        yield {"type": "section", "section": section, "text": text}
    yield from overview.languages(index)
    yield from overview.entry_points(index)
    yield from overview.central_types(index)


def describe(
    call: Call, section: descriptions.Section, text: Annotated[str, Prose()], *, replace: bool = False
) -> Iterator[Record]:
    """Add to a section of the description. It is kept like a note, and all worktrees share it.

    Args:
        section: Which section.
        text: What to add.
        replace: Replace the section, or with no text clear it. The former text goes to `aidex note history`.

    Example:
        aidex summary describe purpose 'Takes orders and charges cards.'
    """
    yield descriptions.describe(call.project, section, text, replace)


ACTIONS = (show, describe)
