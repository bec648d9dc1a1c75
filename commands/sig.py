from collections.abc import Iterator, Sequence

from aidex_cli.code.index import open_index
from aidex_cli.code.kinds import Kind
from aidex_cli.code.outline import indented, outline
from aidex_cli.core.records import Record
from aidex_cli.shell.call import Call

from ._options import Paths, Scope


def sig(
    call: Call,
    path: Paths = (),
    *,
    kind: Sequence[Kind] = (),
    name: str | None = None,
    scope: Scope = "project",
    projects: Sequence[str] = (),
    tag: Sequence[str] = (),
    no_refresh: bool = False,
) -> Iterator[Record]:
    """List the types, functions and fields of a file or class with their signatures, instead of reading it.

    Args:
        path: Where to look (files, folders, globs or class names); with none, the whole project.
        kind: Only these kinds.
        name: Only names that contain this (substring, any case).
        scope: Also look in the linked projects, or in all that are listed.
        projects: Only in the projects with these names (globs).
        tag: Only in the projects with one of these tags.
        no_refresh: Answer from the index as it is, without checking the disk.

    Example:
        aidex sig OrderService
        aidex sig shop/orders.py --format text
        git diff --name-only | aidex sig - --kind class
    """
    if scope != "project" or projects or tag:
        from aidex_cli.code.projects import lookups

        across = lookups.over(call.project, scope, projects, tag, refresh=not no_refresh)
        records = lookups.sig(across, path, kind, name)
    else:
        records = outline(open_index(call.project, refresh=not no_refresh), path, kind, name)
    return indented(records) if call.format == "text" and not call.fields else records
