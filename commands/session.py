from collections.abc import Iterable

from aidex_cli.briefing.session import briefing
from aidex_cli.core import durations
from aidex_cli.core.records import Record
from aidex_cli.shell.call import Call, json_line


def session(call: Call, *, since: str | None = None, hook: bool = False) -> Iterable[Record]:
    """Start a conversation: guidelines, the note, due and active tasks, and what changed since the last one.

    The index is refreshed first. The first record counts everything; the lists after it are cut short.
    Calls less than five minutes apart count as one conversation.

    Args:
        since: Report changes from this time instead.
        hook: Print the one object that Claude Code's SessionStart hook expects.

    Example:
        aidex session --format text
    """
    # A hook runs wherever an agent is started, and nobody asked for a folder of downloads to be indexed.
    with_index = not hook or call.project.marked
    records, mark = briefing(call.project, durations.past(since) if since else None, with_index=with_index)
    if call.surface != "viewer":
        call.on_delivery = mark
    if not hook:
        return records
    context = "\n".join(
        ["Briefing from aidex_session:", *(json_line(call.printed(each)) for each in records)]
    )
    return [{"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": context}}]
