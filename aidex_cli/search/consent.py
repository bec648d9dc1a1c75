"""Whether a text from memory may be sent to a hosted model."""

from aidex_cli.core import config
from aidex_cli.core.memory import memory


def covers(source: str, owner: str) -> bool:
    consents = config.stored("llm.send_transcripts" if source == "transcript" else "llm.send_code")
    if memory().execute("SELECT 1 FROM projects WHERE id = ?", (owner,)).get:
        return bool(consents.get(owner, consents.get("")))
    # Any project may feed a namespace, so it takes the user's consent and no project's refusal.
    return bool(consents.get("")) and all(consents.values())
