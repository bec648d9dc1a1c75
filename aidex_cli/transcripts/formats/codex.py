"""Codex: `sessions/YYYY/MM/DD/rollout-<time>-<id>.jsonl`, compressed once it is old."""

from typing import Any

from aidex_cli.transcripts.conversation import Conversation, Json, Rewound, mapping, string

_BEFORE_ID = len("rollout-2030-01-31T00-00-00-")


class Reader(Conversation):
    def __init__(self, path: str, state: Any = None) -> None:
        super().__init__(path, state)
        # A thread that was reverted goes on in a new file, named `<thread>_<rollout>`.
        self.id, _, self.part = (self.id[_BEFORE_ID:] or self.id).partition("_")
        self._identified = self.continued

    def take(self, record: Json) -> None:
        kind, payload = record.get("type"), mapping(record.get("payload"))
        if kind == "message":  # The first versions wrote items without an envelope.
            kind, payload = "response_item", record
        if kind == "response_item":
            if payload.get("role") in ("user", "assistant"):
                self.add(payload["role"], payload.get("content"), record.get("timestamp"))
        elif kind == "event_msg":
            if payload.get("type") == "thread_rolled_back" and isinstance(payload.get("num_turns"), int):
                self._roll_back(payload["num_turns"])
        elif kind == "turn_context":
            self.model = string(payload.get("model")) or self.model
            self.folder = self.folder or string(payload.get("cwd"))
        elif kind == "session_meta":
            # Later ones name the threads that this one was forked from.
            if not self._identified:
                self.id = string(payload.get("id")) or self.id
                self.subagent = "subagent" in mapping(payload.get("source"))
                self._identified = True
            self.folder = string(payload.get("cwd")) or self.folder
            self.branch = string(mapping(payload.get("git")).get("branch")) or self.branch

    def _roll_back(self, requests: int) -> None:
        while requests > 0 and self.turns:
            requests -= self.turns.pop().role == "user"
        if requests > 0 and self.continued:
            raise Rewound
