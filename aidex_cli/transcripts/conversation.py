"""What every format is read into: the turns that the user and the agent would call the conversation."""

import os
from datetime import UTC, datetime
from typing import Any, ClassVar, NamedTuple

from aidex_cli.transcripts.boilerplate import typed_text

Json = dict[str, Any]

# Titles, by who gave them. A later one replaces an earlier one of the same rank or lower.
SUMMARISED, GENERATED, CHOSEN = 1, 2, 3

_TEXT_BLOCKS = ("text", "input_text", "output_text")
_YEAR_3000 = 32_503_680_000


class Turn(NamedTuple):
    role: str
    text: str
    time: float | None
    # Whether the agent had just asked for a credential.
    answers: bool = False


class Rewound(Exception):
    """The new part of a transcript changes what came before it, so the whole must be read again."""


class Conversation:
    """Takes a transcript's records in order. Given a `state`, it goes on where another reading stopped."""

    # Record types that hold a title: the field, and its rank.
    TITLES: ClassVar[dict[str, tuple[str, int]]] = {}

    def __init__(self, path: str, state: Any = None) -> None:
        self.path = path
        self.continued = state is not None
        self.id = string(os.path.basename(path).partition(".json")[0])
        # What tells this file from others of the same conversation, such as a subagent's.
        self.part = ""
        self.subagent = False
        self.folder = self.model = self.branch = self.title = ""
        self.title_rank = 0
        self.turns: list[Turn] = []
        self.characters = 0

    def take(self, record: Json) -> None:
        raise NotImplementedError

    def finish(self) -> Any:
        """Settle `turns`, and return the state from which the rest of the file can be read later."""
        return {}

    def add(self, role: str, content: object, time: object) -> bool:
        """Add a turn, unless it has no text that a person or the model wrote."""
        if turn := turn_of(role, content, time):
            self.turns.append(turn)
            self.characters += len(turn.text)
        return turn is not None

    def name(self, title: object, rank: int) -> None:
        if rank >= self.title_rank and string(title).strip():
            self.title, self.title_rank = string(title), rank


def turn_of(role: str, content: object, time: object) -> Turn | None:
    texts = []
    for block in content if isinstance(content, list) else [content]:
        if isinstance(block, dict) and block.get("type", "text") in _TEXT_BLOCKS and not block.get("thought"):
            block = block.get("text")
        if isinstance(block, str) and (text := typed_text(block) if role == "user" else block.strip()):
            texts.append(text)
    return Turn(role, string("\n\n".join(texts)), moment(time)) if texts else None


def string(value: object) -> str:
    """A field that should be text. Agents cut strings between the halves of a surrogate pair."""
    if not isinstance(value, str):
        return ""
    return value if value.isascii() else value.encode(errors="replace").decode()


def mapping(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def moment(value: object) -> float | None:
    """An ISO time, or seconds or milliseconds since the epoch, as seconds."""
    try:
        if isinstance(value, str) and not value.isdigit():
            parsed = datetime.fromisoformat(value)
            value = parsed.replace(tzinfo=parsed.tzinfo or UTC).timestamp()
        if not isinstance(value, str | int | float):
            return None
        seconds = float(value) / (1000 if float(value) > _YEAR_3000 else 1)
    except (ValueError, OverflowError):
        return None
    return seconds if 0 < seconds < _YEAR_3000 else None
