from collections.abc import Iterable

from aidex_cli.code.index import open_index
from aidex_cli.code.status import describe, skipped_files
from aidex_cli.core.records import Record
from aidex_cli.shell.call import Call


def status(call: Call, *, skipped: bool = False, no_refresh: bool = False) -> Iterable[Record]:
    """Report the index's root, size and languages, or the files that it skipped.

    Args:
        skipped: List each skipped file with the reason.
        no_refresh: Report the index as it is, without checking the disk.

    Example:
        aidex status
        aidex status --skipped --format text
    """
    index = open_index(call.project, refresh=not no_refresh)
    return skipped_files(index) if skipped else [describe(index)]
