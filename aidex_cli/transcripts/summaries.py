"""A transcript in brief."""

import os
from typing import TYPE_CHECKING, NamedTuple

from aidex_cli.transcripts.answers import Redact, redacted

if TYPE_CHECKING:
    from aidex_cli.transcripts.conversation import Conversation

TITLE, _EXCERPT = 100, 160
# A text is redacted before it is cut, so that no credential is cut in half, but only this far.
_REDACTED = 1000
# No path or name is longer.
_FIELD = 4096


class Transcript(NamedTuple):
    agent: str
    path: str
    # Changes whenever the file does.
    version: str
    # The agent's own id, and what tells this file from others that share it.
    id: str
    part: str
    subagent: bool
    folder: str
    model: str
    branch: str
    title: str
    title_rank: int
    request: str
    last_request: str
    last_reply: str
    started: float
    updated: float
    # None unless the whole file was read.
    messages: int | None

    @property
    def size(self) -> int:
        return int(self.version.split()[0])

    @property
    def main_source(self) -> str:
        return self.id if self.agent == "claude" else f"{self.agent}:{self.id}"

    @property
    def source(self) -> str:
        """Its name in records and in the graph."""
        return f"{self.main_source}/{self.part}" if self.part else self.main_source


def summarised(
    agent: str, path: str, version: str, read: "Conversation", whole: bool, redact: Redact
) -> Transcript:
    asked = [turn for turn in read.turns if turn.role == "user"]
    requests = [redacted(turn, redact, _REDACTED) for turn in asked[:1] + asked[-1:]] or [""]
    replies = [turn.text for turn in read.turns if turn.role != "user"] or [""]
    times = [turn.time for turn in read.turns if turn.time] or [int(version.split()[1]) / 1e9]
    title = line(read.title or requests[0] or replies[0], TITLE, redact)
    first, last, reply = (line(text, _EXCERPT, redact) for text in (requests[0], requests[-1], replies[-1]))
    id, folder, model, branch = (each[:_FIELD] for each in (read.id, read.folder, read.model, read.branch))
    origin = (id, read.part, read.subagent, folder, model, branch)
    span = (min(times), max(times), len(read.turns) if whole else None)
    return Transcript(agent, path, version, *origin, title, read.title_rank, first, last, reply, *span)


def version_of(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def line(text: str, length: int, redact: Redact) -> str:
    words = " ".join(redact(text[:_REDACTED]).split())
    return words if len(words) <= length else words[: length - 1].rstrip() + "…"
