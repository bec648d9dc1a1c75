import time
from collections.abc import Iterator, Sequence
from typing import get_args

from aidex_cli.code.history import changes as history
from aidex_cli.code.index import open_index
from aidex_cli.core.records import Record
from aidex_cli.shell.call import Call
from aidex_cli.workspace import activity, conversations

_DAY = 86400


def changes(
    call: Call, *, since: str | None = None, type: Sequence[history.Change] = (), no_refresh: bool = False
) -> Iterator[Record]:
    """List the files, signatures, comments, tasks and notes that have changed.

    Args:
        since: From when (a time or git revision; default: the last conversation), else a day ago.
        type: Only these types of record.
        no_refresh: Answer from the index as it is, without checking the disk.

    Example:
        aidex changes --since 2h --format text
        aidex changes --since main --type symbol
    """
    index = open_index(call.project, refresh=not no_refresh)
    if since:
        moment, commit = history.moment_or_commit(index, since)
    else:
        moment, commit = conversations.last(call.project) or time.time() - _DAY, None
    types = type or get_args(history.Change)
    yield from history.changes(index, moment, commit, types)
    yield from (each for each in activity.since(call.project, moment) if each["type"] in types)
