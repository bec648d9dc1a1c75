"""CodeBuddy and WorkBuddy, which share one format: `projects/<folder>/<id>.jsonl`."""

from typing import ClassVar

from aidex_cli.transcripts.conversation import CHOSEN, GENERATED, SUMMARISED, Json, mapping, string
from aidex_cli.transcripts.formats.linked import Linked

_NOT_SAID = ("isMeta", "isCompactInternal", "skipRun", "teammateMessage")


class Reader(Linked):
    LINKS = ("id", "parentId")
    TITLES: ClassVar = {
        "custom-title": ("customTitle", CHOSEN),
        "ai-title": ("aiTitle", GENERATED),
        "topic": ("topic", SUMMARISED),
    }

    def message(self, record: Json) -> tuple[str, object] | None:
        details = mapping(record.get("providerData"))
        if record.get("type") != "message" or record.get("role") not in ("user", "assistant"):
            return None
        if any(map(details.get, _NOT_SAID)) or details.get("agent") == "compact":
            return None
        if not self.subagent:
            self.id = string(record.get("sessionId")) or self.id
        self.model = string(details.get("model") or record.get("model")) or self.model
        return record["role"], record.get("content")
