from collections.abc import Iterable

from aidex_cli.core.errors import BadInput
from aidex_cli.core.records import Record
from aidex_cli.shell.call import Call


def backup(
    call: Call, file: str | None = None, *, restore: bool = False, force: bool = False
) -> Iterable[Record]:
    """Copy all memory to one file, or restore such a copy.

    The copy holds every project's notes, tasks, guidelines, settings and graph, and is consistent
    even while others write. Restoring keeps what it replaces, in the backups folder of AIDEX_HOME.

    Args:
        file: The copy, or a folder to put a dated one in. Default: the backups folder.
        restore: Make FILE the memory.
        force: Replace FILE if it exists.

    Example:
        aidex backup ~/aidex-memory.db
        aidex backup --restore ~/aidex-memory.db
    """
    from aidex_cli.workspace import backups

    if not restore:
        return [backups.save(call.path(file) if file else None, force)]
    if not file:
        raise BadInput("--restore needs the copy to restore. Give its file.")
    return [backups.restore(call.path(file))]
