"""A question as the words worth looking for in what people said, each with a weight."""

import re
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from aidex_cli.graph import vocabularies
from aidex_cli.search import words

# Two of the question's words side by side, a word that only frames it, and a word of its date.
_PAIR, _FRAME, _DATE = 0.3, 0.15, 0.2
_MOST_PAIRS = 8


class Clue(NamedTuple):
    # FTS5 syntax.
    match: str
    weight: float
    # Whether it is enough to make a passage worth ranking.
    telling: bool


def clues(question: str, date_words: str) -> list[Clue]:
    terms = words.terms(question)
    frames, forms = _vocabulary()
    dated = set(words.terms(date_words))
    weights = {term: _DATE if term in dated else _FRAME if term in frames else 1.0 for term in terms}
    telling = [term for term in terms if weights[term] == 1]
    found = [
        Clue(words.any_of(forms.get(term, [term])), weight, weight == 1 or not (telling or dated))
        for term, weight in weights.items()
    ]
    pairs = [pair for pair in pairwise(telling) if "".join(pair).isascii()][:_MOST_PAIRS]
    return found + [Clue(words.phrase(" ".join(pair)), _PAIR, telling=False) for pair in pairs]


def is_personal(question: str) -> bool:
    """Whether the user asks about their own affairs, and not how to do a thing or what they were told."""
    own = re.search(r"(?ai)\b(?:i|my|mine)\b|我(?!们)", question)
    told = r"(?ai)\b(?:your?|assistant|agent|how (?:do|can|should) i)\b|你|怎么|如何"
    return bool(own) and not re.search(told, question)


@cache
def _vocabulary() -> tuple[set[str], dict[str, list[str]]]:
    entries = vocabularies.words("ingest/questions.txt")
    groups = [entry.split("/") for entry in entries if "/" in entry]
    return {entry for entry in entries if "/" not in entry}, {
        form: group for group in groups for form in group
    }
