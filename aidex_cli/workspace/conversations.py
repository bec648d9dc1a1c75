"""When each checkout's conversations began."""

import time

from aidex_cli.core.identity import Identity, known
from aidex_cli.core.memory import memory
from aidex_cli.core.project import Project

# Briefings closer together than this belong to one conversation: a hook's and the agent's own, say.
SAME_CONVERSATION_SECONDS = 300


def last(project: Project) -> float | None:
    """The time from which a briefing given now would report changes. None before the first briefing."""
    identity = known(project)
    if identity is None:
        return None
    rows = memory().execute(
        "SELECT since, briefed_at FROM conversations WHERE checkout_id = ?", (identity.checkout,)
    )
    for since, briefed_at in list(rows):
        return float(since if time.time() - briefed_at < SAME_CONVERSATION_SECONDS else briefed_at)
    return None


def mark(identity: Identity, since: float | None, briefed_at: float) -> None:
    memory().execute(
        "INSERT OR REPLACE INTO conversations VALUES (?, ?, ?)",
        (identity.checkout, since or briefed_at, briefed_at),
    )
