from collections.abc import Iterable
from typing import Annotated

from aidex_cli.answers.context import Context
from aidex_cli.answers.searching import Search
from aidex_cli.code.projects.scope import projects_in
from aidex_cli.core.records import Record
from aidex_cli.shell.call import Call, json_line
from aidex_cli.shell.markers import Between, Prose

from ._options import Scope


def context(
    call: Call,
    question: Annotated[str, Prose()],
    *,
    budget: Annotated[int, Between(100, 100_000)] = 3000,
    scope: Scope = "project",
) -> Iterable[Record]:
    """Get the source that answers a question, with its callers, related facts, notes and open tasks.

    A definition that is too long comes in part, marked `cut`; `aidex show` gives all of it.

    Args:
        question: What you want to understand or change.
        budget: The most that the answer may take (tokens).
        scope: Also look in the linked projects, or in all that are listed.

    Example:
        aidex context 'how are retries backed off' --budget 2000
    """

    def size(record: Record) -> int:
        return len(json_line(call.printed(record)).encode(errors="replace")) + 1

    search = Search(call.project, call.folder, others=projects_in(call.project, scope), closed_tasks=False)
    return Context(search, question, budget, size).records()
