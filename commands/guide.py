"""Named guidelines, for this project or global."""

from collections.abc import Iterable
from typing import Annotated

from aidex_cli.core.records import Record
from aidex_cli.shell.call import Call
from aidex_cli.shell.markers import Prose
from aidex_cli.workspace import guides, paging


def set_(
    call: Call,
    key: str,
    value: Annotated[str | None, Prose()] = None,
    *,
    always: bool | None = None,
    global_: bool = False,
) -> Iterable[Record]:
    """Add or replace a guideline.

    Args:
        key: Its name, in any case.
        value: Its text, or `-` to read it from standard input. Leave it out to change only --always.
        always: Whether to put it in the briefing (shown in every session). Unchanged if not given.
        global: Set it for all projects.

    Example:
        aidex guide set tests "Run pytest before every commit" --always
        aidex guide set review --global - < checklist.md
    """
    return [guides.put(None if global_ else call.project, key, value, always)]


def get(call: Call, key: str, *, global_: bool = False, history: bool = False) -> Iterable[Record]:
    """Print a guideline: the project's own, else an enclosing project's, else the global one.

    Args:
        key: Its name.
        global: Look only among the global guidelines.
        history: Print the texts that were replaced or deleted instead, newest first.

    Example:
        aidex guide get review --format text
    """
    found = (guides.history if history else guides.get)(None if global_ else call.project, key)
    return paging.paged(found, call.capped)


def list_(call: Call, key: str = "", *, global_: bool = False) -> Iterable[Record]:
    """List the guidelines that apply here, with the first line of each.

    Args:
        key: Only keys that hold this.
        global: Only the global guidelines.

    Example:
        aidex guide list
    """
    return guides.listed(None if global_ else call.project, key)


def delete(call: Call, key: str, *, global_: bool = False) -> Iterable[Record]:
    """Delete a guideline. `guide get --history` still has its text.

    Args:
        key: Its name.
        global: Delete the global guideline of that name.

    Example:
        aidex guide delete review --global
    """
    return [guides.delete(None if global_ else call.project, key)]


ACTIONS = (set_, get, list_, delete)
