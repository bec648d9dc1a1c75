"""What a source can say, and the states of trust."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

State = Literal["verified", "asserted", "candidate", "rejected"]

# Strongest first, each with the confidence that it has unless one is given.
CONFIDENCE = {"verified": 1.0, "asserted": 0.85, "candidate": 0.45, "rejected": 0.85}

# Below this, even an asserted statement stays out of recall.
TRUSTED_FROM = 0.65

DEFAULT_TYPE = "concept"

# In characters. Anything longer is a document, and belongs in a note.
MAX_NAME = 500
MAX_TEXT = 10_000


class Entity(NamedTuple):
    name: str
    type: str = ""
    aliases: Sequence[str] = ()
    # For code, where `_run`, `run` and `Run` differ: only this spelling is this entity,
    # and its aliases serve lookups without ever merging it.
    exact: bool = False


class Fact(NamedTuple):
    entity: str
    text: str
    state: str = "asserted"
    confidence: float | None = None
    evidence: str = ""
    # Someone's own words, which no export carries.
    quotation: str = ""
    observed_at: float | None = None
    expires_at: float | None = None


class Relation(NamedTuple):
    subject: str
    label: str
    object: str
    state: str = "asserted"
    confidence: float | None = None
    evidence: str = ""
    quotation: str = ""
    observed_at: float | None = None
    expires_at: float | None = None


def confidence_of(state: str, given: float | None) -> float:
    return min(given, 1.0) if given and given > 0 else CONFIDENCE[state]
