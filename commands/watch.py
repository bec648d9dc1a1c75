from collections.abc import Iterator

from aidex_cli.code.index import Index
from aidex_cli.code.watching import watcher
from aidex_cli.core.records import Record
from aidex_cli.shell.call import Call


def watch(call: Call) -> Iterator[Record]:
    """Keep the index current, and print a record for each source file that changes.

    On Linux, lookups then ask this process instead of checking every file. They are never stale either way.

    Example:
        aidex watch --format text
        aidex watch --limit 1 | aidex sig -
    """
    return watcher.watch(Index(call.project))
