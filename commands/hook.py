"""Keep the index warm with git hooks that re-index in the background."""

from collections.abc import Iterator

from aidex_cli.core.records import Record
from aidex_cli.integrate import githooks
from aidex_cli.shell.call import Call


def install(call: Call) -> Iterator[Record]:
    """Re-index after each commit, checkout, merge and rebase.

    Existing hooks keep working, and git never waits for aidex or fails because of it.

    Example:
        aidex hook install
    """
    return githooks.install(call.project)


def uninstall(call: Call) -> Iterator[Record]:
    """Put the hooks back as they were.

    Example:
        aidex hook uninstall
    """
    return githooks.uninstall(call.project)


def status(call: Call) -> Iterator[Record]:
    """Say whether each hook is installed, missing or broken.

    Example:
        aidex hook status --format text
    """
    return githooks.status(call.project)


ACTIONS = (install, uninstall, status)
