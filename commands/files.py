from collections import Counter
from collections.abc import Iterable, Sequence

from aidex_cli.code import listing
from aidex_cli.code.filetypes import FileType
from aidex_cli.code.index import open_index
from aidex_cli.core.durations import window
from aidex_cli.core.records import Record
from aidex_cli.shell.call import Call

from ._options import Paths


def files(
    call: Call,
    path: Paths = (),
    *,
    type: Sequence[FileType] = (),
    modified_since: str | None = None,
    modified_before: str | None = None,
    count: bool = False,
    no_refresh: bool = False,
) -> Iterable[Record]:
    """List the project's files with their types.

    Folders are listed too when there is no filter, or with `--type dir`.

    Args:
        path: Only these files or folders (globs; !glob excludes).
        type: Only these types.
        modified_since: Only files whose text changed after this time.
        modified_before: Only files whose text has not changed since this time.
        count: Print how many there are of each type instead.
        no_refresh: Answer from the index as it is, without checking the disk.

    Example:
        aidex files --type config --format text
        aidex files '*.py' --modified-since 2h
    """
    since, before = window(modified_since, modified_before)
    found = listing.files(open_index(call.project, refresh=not no_refresh), path, type, since, before)
    if count:
        return [
            {"type": name, "files": n} for name, n in Counter(each["type"] for each in found).most_common()
        ]
    return found
