"""Gemini CLI: `tmp/<project>/chats/session-*.jsonl`, or in older versions one JSON object."""

import re
import zlib
from collections.abc import Container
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
# Compression writes a summary, this reply to it, and the last turns once more, under new ids.
_SUMMARY, _ACKNOWLEDGED = "<state_snapshot>", "Got it. Thanks for the additional context!"


class Reader(Conversation):
    def __init__(self, path: str, state: Any = None) -> None:
        super().__init__(path, state)
        # Checksums of the turns read earlier: a message is written again whenever a tool call is added to it.
        self._earlier: dict[str, int] = state or {}
        self._messages: dict[str, Turn | None] = {}
        self._heard: set[int] = set()
        self._repeats: dict[str, int] = {}
        self._replaying = False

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
        return self._earlier | self._repeats | {id: _checksum(turn) for id, turn in said.items()}

    def _update(self, fields: Json) -> None:
        self.id = string(fields.get("sessionId")) or self.id
        self.subagent = self.subagent or fields.get("kind") == "subagent"
        self.name(fields.get("summary"), GENERATED)
        if isinstance(messages := fields.get("messages"), list):
            # This is what the model still sees. What has dropped out of it was said all the same.
            heard = self._heard | set(self._earlier.values())
            for message in map(mapping, messages):
                id = string(message.get("id"))
                if id not in self._earlier and not self._messages.get(id):
                    self._message(message, heard)
            self._replaying = False

    def _message(self, record: Json, heard: Container[int] = ()) -> None:
        """A message whose checksum is in `heard` only repeats one."""
        id = string(record.get("id")) or f"#{len(self._earlier) + len(self._messages)}"
        role = _ROLES.get(string(record.get("type")))
        content = record.get("displayContent") or record.get("content")
        turn = turn_of(role, content, record.get("timestamp")) if role else None
        if turn and role == "user":
            typed = turn.text.partition(_ATTACHED)[0].strip()
            turn = turn._replace(text=typed) if typed and not _COMMAND.fullmatch(typed) else None
        self.model = string(record.get("model")) or self.model
        checksum = _checksum(turn) if turn else None
        if id in self._earlier:
            if checksum != self._earlier[id]:
                raise Rewound
        elif turn is None or checksum is None:
            self._messages[id] = None
            if role == "user" and _is_summary(content):
                self._replaying = True
                self._heard.update(self._earlier.values())
        elif id not in self._repeats:
            new = not self._messages.get(id)
            if new and (
                turn.text == _ACKNOWLEDGED or checksum in (self._heard if self._replaying else heard)
            ):
                self._messages[id], self._repeats[id] = None, checksum
                return
            self._messages[id], self._replaying = turn, False
            self._heard.add(checksum)
            self.characters += len(turn.text)

    def _rewind(self, id: str) -> None:
        if id not in self._messages and self.continued:
            raise Rewound
        while self._messages and self._messages.popitem()[0] != id:
            pass
        self._heard = {_checksum(turn) for turn in self._messages.values() if turn}


def _is_summary(content: object) -> bool:
    said = turn_of("assistant", content, None)  # As it stands: from a user's turn the element is dropped.
    return said is not None and _SUMMARY in said.text[:200]


def _checksum(turn: Turn) -> int:
    return zlib.crc32(turn.text.encode())
