"""Gemini CLI: `tmp/<project>/chats/session-*.jsonl`, or in older versions one JSON object."""

import re
import zlib
from typing import Any

from aidex_cli.transcripts.conversation import (
    GENERATED,
    Conversation,
    Json,
    Rewound,
    Turn,
    mapping,
    string,
    turn_of,
)

_ROLES = {"user": "user", "gemini": "assistant"}
_COMMAND = re.compile(r"/[a-z-]+(?: [\w-]+){0,2}|\?")
_ATTACHED = "--- Content from referenced "


class Reader(Conversation):
    def __init__(self, path: str, state: Any = None) -> None:
        super().__init__(path, state)
        # Checksums of the turns read earlier: a message is written again whenever a tool call is added to it.
        self._earlier: dict[str, int] = state or {}
        self._messages: dict[str, Turn | None] = {}

    def take(self, record: Json) -> None:
        if "$rewindTo" in record:
            self._rewind(string(record["$rewindTo"]))
        elif "$set" in record or "sessionId" in record:
            self._update(mapping(record.get("$set", record)))
        else:
            self._message(record)

    def finish(self) -> Any:
        said = {id: turn for id, turn in self._messages.items() if turn}
        self.turns = list(said.values())
        return self._earlier | {id: _checksum(turn) for id, turn in said.items()}

    def _update(self, fields: Json) -> None:
        self.id = string(fields.get("sessionId")) or self.id
        self.subagent = self.subagent or fields.get("kind") == "subagent"
        self.name(fields.get("summary"), GENERATED)
        if isinstance(messages := fields.get("messages"), list):
            if self.continued:
                raise Rewound
            self._messages.clear()
            for message in messages:
                self._message(mapping(message))

    def _message(self, record: Json) -> None:
        id = string(record.get("id")) or f"#{len(self._earlier) + len(self._messages)}"
        role = _ROLES.get(string(record.get("type")))
        content = record.get("displayContent") or record.get("content")
        turn = turn_of(role, content, record.get("timestamp")) if role else None
        if turn and role == "user":
            typed = turn.text.partition(_ATTACHED)[0].strip()
            turn = turn._replace(text=typed) if typed and not _COMMAND.fullmatch(typed) else None
        self.model = string(record.get("model")) or self.model
        if id not in self._earlier:
            self._messages[id] = turn
            self.characters += len(turn.text) if turn else 0
        elif turn is None or _checksum(turn) != self._earlier[id]:
            raise Rewound

    def _rewind(self, id: str) -> None:
        if id not in self._messages and self.continued:
            raise Rewound
        while self._messages and self._messages.popitem()[0] != id:
            pass


def _checksum(turn: Turn) -> int:
    return zlib.crc32(turn.text.encode())
