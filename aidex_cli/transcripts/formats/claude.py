"""Claude Code: `projects/<folder>/<id>.jsonl`, and `<id>/subagents/agent-*.jsonl`."""

from typing import ClassVar

from aidex_cli.transcripts.conversation import CHOSEN, GENERATED, SUMMARISED, Json, mapping, string
from aidex_cli.transcripts.formats.linked import Linked

_NOT_SAID = ("isMeta", "isCompactSummary", "isApiErrorMessage")


class Reader(Linked):
    LINKS = ("uuid", "parentUuid")
    TITLES: ClassVar = {
        "custom-title": ("customTitle", CHOSEN),
        "ai-title": ("aiTitle", GENERATED),
        "summary": ("summary", SUMMARISED),
    }

    def message(self, record: Json) -> tuple[str, object] | None:
        kind = record.get("type")
        if any(map(record.get, _NOT_SAID)) or (record.get("isSidechain") and not self.subagent):
            return None
        if kind == "attachment":
            return _typed_meanwhile(mapping(record.get("attachment")))
        if kind not in ("user", "assistant"):
            return None
        message = mapping(record.get("message"))
        if message.get("model") == "<synthetic>":
            return None
        self.model = string(message.get("model")) or self.model
        self.branch = string(record.get("gitBranch")) or self.branch
        return str(kind), message.get("content")


def _typed_meanwhile(attachment: Json) -> tuple[str, object] | None:
    """What the user types while the agent works is recorded as an attachment."""
    human = mapping(attachment.get("origin")).get("kind", "human") == "human"
    queued = (
        attachment.get("type") == "queued_command" and attachment.get("commandMode", "prompt") == "prompt"
    )
    return ("user", attachment.get("prompt")) if queued and human else None
