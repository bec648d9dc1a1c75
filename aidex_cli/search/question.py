"""A query, and the ways in which code may spell what it says."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from aidex_cli.search import words

# A longer query is cut here. No model reads further, and only its first words are matched.
MAX_CHARACTERS = 2000

# What a word counts for when only its start is there, or it is only a part of what is there.
_LOOSELY = 0.6
_SHORTEST_PART = 3
_LONGEST_COMPOUND = 24

_NAME = r"[^\W\d]\w*(?:(?:\.|::|#|->)[^\W\d]\w*)*[?!]?"


class Word(NamedTuple):
    text: str
    stem: str
    # An FTS5 query for it, however it is joined to its neighbour or split.
    spelled: str

    @property
    def start(self) -> str:
        """What all its forms begin with. A stem may end in a letter of its own: `retri` for `retry`."""
        return self.stem if self.text.startswith(self.stem) else self.stem[:-1]


class Overlap(NamedTuple):
    """Between the question and a name, from 0 to 1."""

    # How well the name holds each word of the question.
    held: Sequence[float]
    # How much of the name the question accounts for.
    explained: float


class Question:
    def __init__(self, text: str) -> None:
        self.text = text = text[:MAX_CHARACTERS]
        sequence = words.split(text)
        wanted = [term for term in words.terms(text) if term in sequence]
        neighbours = (pair for pair in dict.fromkeys(pairwise(sequence)) if {*pair} <= {*wanted})
        self.pairs = [*neighbours][: words.MAX_TERMS]
        self.words = list({word.stem: word for word in map(self._word, wanted)}.values())
        alone = re.fullmatch(rf"[ `$]*({_NAME})[ `()]*", text)
        # What it names in the manner of code, with dots between the parts.
        self.names = [
            re.sub("::|#|->", ".", found[0])
            for found in re.finditer(_NAME if alone else _NAME.removesuffix("[?!]?"), text)
            if alone or _looks_like_code(found)
        ][: words.MAX_TERMS]
        # Whether it is nothing but a name, and one that could not be a plain word.
        self.is_name = bool(alone) and not (text.isalpha() and text.islower())
        self.overlap = lru_cache(None)(self._overlap)
        self._likeness = lru_cache(None)(self._like)

    def _word(self, term: str) -> Word:
        spellings, stem = [term], "".join(words.stemmed(term))
        if term.isascii() and len(term) <= _LONGEST_COMPOUND:
            cuts = range(_SHORTEST_PART, len(term) - _SHORTEST_PART + 1)
            spellings += [f"{term[:cut]} {term[cut:]}" for cut in cuts]
            for first, second in (pair for pair in self.pairs if term in pair):
                # `backed off` may be `backoff`.
                spellings += dict.fromkeys(start + second for start in (first, *words.stemmed(first)))
        return Word(term, stem, words.any_of(spellings))

    def _overlap(self, name: str) -> Overlap:
        split, stems = _words_of(name)
        parts = list(map(self._likeness, split, stems))
        if not parts:
            return Overlap([0.0] * len(self.words), 0.0)
        each_held, each_explained = zip(*parts, strict=True)
        held = list(map(max, zip(*each_held, strict=True)))
        explained = sum(each_explained) / len(parts)
        joined = "".join(split)
        for at, word in enumerate(self.words):
            # `websocket` in `WebSocketServer`.
            if (
                held[at] < 1
                and len(parts) > 1
                and len(word.stem) >= 2 * _SHORTEST_PART
                and word.stem in joined
            ):
                held[at], explained = 1.0, max(explained, min(1.0, len(word.text) / len(joined)))
        return Overlap(held, explained)

    def _like(self, part: str, stem: str) -> Overlap:
        """The same for one word of a name."""
        held, explained = [], 0.0
        for word in self.words:
            if stem == word.stem:
                likeness = share = 1.0
            elif len(part) >= _SHORTEST_PART and word.text.startswith((part, stem)):
                likeness = share = _LOOSELY
            elif len(word.stem) >= _SHORTEST_PART and (
                part.startswith(word.stem) or part.endswith((word.stem, word.text))
            ):
                likeness, share = _LOOSELY, len(word.text) / len(part)
            else:
                likeness = share = 0.0
            held.append(likeness)
            explained += share
        if explained >= 1 and 1.0 not in held:  # `thread pool` is all of `threadpool`.
            held = [float(likeness > 0) for likeness in held]
        return Overlap(held, min(explained, 1.0))


@lru_cache(1 << 14)
def _words_of(name: str) -> tuple[Sequence[str], Sequence[str]]:
    """A server meets the same names and folders in one search after another."""
    return words.split(name), words.stemmed(name)


def _looks_like_code(found: re.Match[str]) -> bool:
    name, start, end = found[0], found.start(), found.end()
    if found.string[start - 1 : start] in ("`", ".") or found.string[end : end + 1] == "(":
        return True
    return not (name.isalpha() and (name.islower() or name.isupper() or (name.istitle() and not start)))
