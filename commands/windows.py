from collections.abc import Iterable

from aidex_cli.core.records import Record
from aidex_cli.screen import desktop
from aidex_cli.shell.call import Call


def windows(call: Call, filter: str = "") -> Iterable[Record]:
    """List open windows with their process and geometry.

    Args:
        filter: Only those with this text, in any case, in their title or their process's name.

    Example:
        aidex windows firefox --format text
    """
    return [window.record() for window in desktop.matching(filter)]
