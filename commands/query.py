import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated

from aidex_cli.code.index import Index, open_index
from aidex_cli.code.kinds import Kind, Role
from aidex_cli.code.query import Query
from aidex_cli.code.terms import Mode, Term
from aidex_cli.core.records import Counted, Record
from aidex_cli.core.report import warn
from aidex_cli.shell.call import Call
from aidex_cli.shell.markers import Piped, Prose, Short

from ._options import Scope


def query(
    call: Call,
    term: Annotated[Sequence[str], Piped("{name}", "{symbol}"), Prose()],
    *,
    mode: Mode = "exact",
    role: Sequence[Role] = (),
    kind: Sequence[Kind] = (),
    file: Sequence[str] = (),
    ignore_case: Annotated[bool, Short("-i")] = False,
    modified_since: str | None = None,
    modified_before: str | None = None,
    scope: Scope = "project",
    projects: Sequence[str] = (),
    tag: Sequence[str] = (),
    no_refresh: bool = False,
) -> Iterable[Record]:
    """Find where an identifier is defined, called, imported or used, instead of grep; definitions first.

    Names come from the syntax tree, so `log` matches neither `catalog` nor a word in a string.

    Args:
        term: The name (words in strings need `search`).
            `Class.method` or `os.path` finds that definition and the lines that write it so.
        mode: How a name must match the term.
        role: Only these roles (default: all but comment).
        kind: Only definitions of these kinds.
        file: Only in these files or folders (globs; !glob excludes).
        ignore_case: Match upper and lower case alike.
        modified_since: Only lines whose text changed after this time.
        modified_before: Only lines whose text has not changed since this time.
        scope: Also look in the linked projects, or in all that are listed.
        projects: Only in the projects with these names (globs).
        tag: Only in the projects with one of these tags.
        no_refresh: Answer from the index as it is, without checking the disk.

    Example:
        aidex query OrderService --role def
        aidex query retry --mode contains --file '*.py' --format text
    """
    if mode != "regex" and "comment" not in role:  # Only there can a comma be part of a term.
        term = [name for text in term for name in re.split(r"(?<=\w), ?(?=[\w$@])", text)]
    terms = [Term(text, mode, ignore_case) for text in term]

    def queries_in(index: Index) -> list[Query]:
        lines = None
        if modified_since or modified_before:
            from aidex_cli.code.history.lines import modified_lines
            from aidex_cli.core.durations import window

            lines = modified_lines(index, *window(modified_since, modified_before))
        return [Query(index, each, role, kind, file, lines) for each in terms]

    if scope != "project" or projects or tag:
        from aidex_cli.code.projects import lookups

        across = lookups.over(call.project, scope, projects, tag, refresh=not no_refresh)
        return lookups.query(call.project, across, queries_in)
    queries = queries_in(open_index(call.project, refresh=not no_refresh))

    def records() -> Iterator[Record]:
        for each in queries:
            found = False
            for record in each:
                found = True
                yield record
            if not found and mode == "exact" and (hint := each.near_names()):
                warn(hint)

    return Counted(records(), lambda: sum(each.total() for each in queries))
