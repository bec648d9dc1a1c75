"""Transcripts in which each record names its parent, so that an edited request leaves a branch behind."""

import os
from typing import Any

from aidex_cli.transcripts.conversation import Conversation, Json, Rewound, string

# How many of the last records' ids a later reading is told. A new request hangs from one of the very last.
_REMEMBERED = 16
_START, _UNKNOWN = -1, -2


class Linked(Conversation):
    """Follows the branch that was written last.

    Only a request can abandon anything: parallel tool calls fork the links as well, and lose no turn.
    """

    # The fields that hold a record's id and its parent's.
    LINKS: tuple[str, str]

    def __init__(self, path: str, state: Any = None) -> None:
        super().__init__(path, state)
        folder = os.path.dirname(path)
        if os.path.basename(folder) == "subagents":
            self.id, self.part, self.subagent = (
                string(os.path.basename(os.path.dirname(folder))),
                self.id,
                True,
            )
        # For each record, the last turn on its branch; for each turn, the one before and the last request.
        self._tips: dict[str, int] = dict.fromkeys(state or (), _START)
        self._before: list[int] = []
        self._request = {_START: _START}

    def message(self, record: Json) -> tuple[str, object] | None:
        """The role and content of a record that is part of the conversation."""
        raise NotImplementedError

    def take(self, record: Json) -> None:
        if title := self.TITLES.get(string(record.get("type"))):
            self.name(record.get(title[0]), title[1])
            return
        # The agent files a conversation under the folder that it started in, wherever it goes from there.
        self.folder = self.folder or string(record.get("cwd"))
        own, parent = record.get(self.LINKS[0]), record.get(self.LINKS[1])
        last = len(self.turns) - 1
        tip = last
        if isinstance(parent, str):
            tip = self._tips.get(parent, _UNKNOWN if self.continued else last)
        message = self.message(record)
        if message and self.add(*message, record.get("timestamp")):
            asked = message[0] == "user"
            if asked and tip == _UNKNOWN:
                raise Rewound
            before = tip if asked and self._request[tip] != self._request[last] else last
            self._before.append(before)
            tip = last + 1
            self._request[tip] = tip if asked else self._request[before]
        if isinstance(own, str):
            self._tips[own] = tip

    def finish(self) -> Any:
        at = last = len(self.turns) - 1
        branch = []
        while at != _START:
            branch.append(self.turns[at])
            at = self._before[at]
        self.turns = branch[::-1]
        recent = list(self._tips.items())[-_REMEMBERED:]
        return [id for id, tip in recent if self._request.get(tip) == self._request[last]]
