"""Browse past conversations with coding agents."""

from collections.abc import Iterator, Sequence
from typing import Annotated

from aidex_cli.core.durations import past
from aidex_cli.core.errors import BadInput
from aidex_cli.core.records import Record
from aidex_cli.graph import namespaces
from aidex_cli.graph.ingest import browsing
from aidex_cli.graph.ingest.filing import UNASSIGNED, Filing
from aidex_cli.shell.call import Call
from aidex_cli.shell.markers import Between, Piped
from aidex_cli.transcripts.agents import Name

Ids = Annotated[Sequence[str], Piped("{id}", "{source}")]


def list_(
    call: Call,
    query: Sequence[str] = (),
    *,
    namespace: Sequence[str] = (),
    unassigned: bool = False,
    all: bool = False,
    agent: Sequence[Name] = (),
    since: str | None = None,
    subagents: bool = False,
) -> Iterator[Record]:
    """List this project's transcripts, last active first. Outside a project, list them all.

    To search all that was said in them, run `aidex graph ingest transcripts` and then `aidex graph recall`.

    Args:
        query: Words that must all occur in the title, folder, model, first request or last exchange.
        namespace: Those of these namespaces instead.
        unassigned: Those held in no project instead.
        all: Those of every project and of none.
        agent: Only these agents'.
        since: Only those active since this time.
        subagents: Also those of the subagents that a conversation started.

    Example:
        aidex transcript list --since 1w --format text
        aidex transcript list refund --all --agent codex
    """
    names: list[str] | None = [*namespace, *[UNASSIGNED] * unassigned]
    if all or namespaces.EVERY in namespace:
        names = None
    elif not names:
        here = namespaces.of_folder(call.folder)
        names = namespaces.scope() or ([here] if here else None)
    return browsing.listing(query, names, agent, past(since) if since else 0, subagents)


def show(call: Call, id: Ids, *, last: Annotated[int | None, Between(0)] = None) -> Iterator[Record]:
    """Print a transcript's summary and last exchange, the knowledge it produced, and its messages.

    Credentials are redacted. Tool calls, and what the agent's harness injected, are left out.

    Args:
        id: The transcript's id, or the start of it.
        last: Only this many messages, from the end.

    Example:
        aidex transcript show 3f2a9c --last 4 --format text
        aidex transcript list refund --limit 1 | aidex transcript show -
    """
    return browsing.showing(id, last)


def resume(call: Call, id: Ids, *, print: bool = False, tmux: bool = False) -> Iterator[Record]:
    """Take a conversation up again: run its agent, in its folder.

    Args:
        id: The transcript's id, or the start of it.
        print: Only show the command.
        tmux: Open each in a new window: in this tmux session, or outside tmux in one called aidex.

    Example:
        aidex transcript resume 3f2a9c
        aidex transcript list --since 1d | aidex transcript resume - --tmux
    """
    from aidex_cli.transcripts import resume

    catalog = Filing().catalog
    transcripts = [catalog.find(each) for each in id]
    if not print:
        if len(transcripts) > 1 and not tmux:
            raise BadInput("A terminal runs one agent at a time. Name one transcript, or add --tmux.")
        for each in transcripts:
            resume.arguments(each)
        if not tmux:
            resume.here(transcripts[0])
    for each in transcripts:
        if (command := resume.command(each)) is None:
            raise BadInput(f"No command for {each.source!r} can be written safely. Resume it from its agent.")
        window = None if print else resume.in_tmux(each)
        yield {
            "id": each.source,
            "agent": each.agent,
            "folder": each.folder,
            "command": command,
            "window": window,
        }


ACTIONS = (list_, show, resume)
