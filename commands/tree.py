from collections.abc import Iterator
from typing import Annotated

from aidex_cli.code import listing
from aidex_cli.code.index import open_index
from aidex_cli.core.durations import past
from aidex_cli.core.records import Record
from aidex_cli.shell.call import Call
from aidex_cli.shell.markers import Between


def tree(
    call: Call,
    folder: str | None = None,
    *,
    depth: Annotated[int | None, Between(1)] = None,
    all: bool = False,
    git: bool = False,
    since: str | None = None,
    no_refresh: bool = False,
) -> Iterator[Record]:
    """Show the folders, code and docs, with counts of files, symbols and lines.

    Args:
        folder: Start here instead of at the root.
        depth: How many levels to show. Counts still cover all that lies below.
        all: Every file (not only code and docs).
        git: Add each one's state: untracked, modified, or where there is a remote, committed or pushed.
        since: Mark what has changed after this time.
        no_refresh: Answer from the index as it is, without checking the disk.

    Example:
        aidex tree --depth 2 --format text
        aidex tree shop --all --git --since 1d
    """
    moment = past(since) if since else None
    index = open_index(call.project, refresh=not no_refresh)
    return listing.tree(index, folder or index.root, depth, everything=all, git=git, since=moment)
