"""Where the words of a question occur in one project's spans and files."""

import json
import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from heapq import nlargest
from itertools import repeat
from operator import rshift
from typing import NamedTuple

from aidex_cli.code.index import Index
from aidex_cli.search import words
from aidex_cli.search.question import Question, Word
from aidex_cli.search.span_store import BITS, WHOLE

# How much a word counts in a span's name, in its signature and doc line, and in its body.
_COLUMNS = "3, 1.5, 1, 0, 0"
# A word in more spans than this says too little to single one out.
_RARE = 2000
# A word that occurs nowhere is tried by its starts of these lengths.
_SHORTEST_START, _LONGEST_START = 4, 6


class _Postings(NamedTuple):
    # The FTS5 query that found them.
    match: str
    spans: list[int]
    # How many spans of each file hold the word.
    held: Counter[int]
    # The spans that are named with it. A file is named by its path.
    named: list[int]


class Occurrences:
    """`condition` is SQL on `{id}` that a span must pass. Nothing else is counted or ranked."""

    def __init__(self, index: Index, question: Question, condition: str) -> None:
        self._index = index
        self._question = question
        self._condition = condition.format(id="+rowid")
        self._postings = list(map(self._find, question.words))
        [(files, spans)] = index.rows("SELECT count(*), total(spans) FROM texts")
        # Each word's share of the question: the rarer among spans or among files, the larger.
        self.weights = _shares([len(each.spans) for each in self._postings], spans)
        self.file_weights = _shares([len(each.held) for each in self._postings], files)

    def rough_files(self) -> dict[int, float]:
        """A quick score for every file that holds a word."""
        scores: dict[int, float] = {}
        score = scores.get
        for weight, found in zip(self.file_weights, self._postings, strict=True):
            for file, count in found.held.items():
                scores[file] = score(file, 0.0) + weight * count / (count + 1.5)
            for file in _files_of(found.named).keys() & found.held.keys():
                scores[file] += weight * 0.3
            for file in {id >> BITS for id in found.named if id & WHOLE == WHOLE} & scores.keys():
                scores[file] += weight * 0.7
        return scores

    def rough_spans(self, limit: int) -> dict[int, float]:
        """The spans that hold most of the rarer words."""
        scores: dict[int, float] = {}
        score = scores.get
        for weight, found in zip(self.weights, self._postings, strict=True):
            if len(found.spans) <= _RARE:
                for id in found.spans:
                    scores[id] = score(id, 0.0) + weight
            if len(found.named) <= _RARE:
                for id in scores.keys() & found.named:
                    scores[id] += weight / 2
        return {id: scores[id] for id in nlargest(limit, scores, key=scores.__getitem__)}

    def share_of(self, file: int) -> float:
        """How much of the question a file holds anywhere."""
        pairs = zip(self.file_weights, self._postings, strict=True)
        return sum(weight for weight, found in pairs if file in found.held)

    def phrases(self) -> Mapping[int, float]:
        """By file, how far it has the question's neighbouring words side by side, from 0 to 1."""
        scores: dict[int, float] = {}
        for pair in self._question.pairs:
            for file, count in _files_of(self._matching(words.phrase(" ".join(pair)))).items():
                scores[file] = scores.get(file, 0.0) + count / (count + 1) / len(self._question.pairs)
        return scores

    def strengths(self, files: Collection[int]) -> dict[int, dict[int, float]]:
        """For each span of these files, the words that it holds, by their place: BM25 from 0 to 1."""
        # Dividing by the most that a row could score takes FTS5's own weight for the word out.
        sql = (
            f"SELECT rowid, bm25(span_words, {_COLUMNS}) / bm25(span_words, 1e6, 1e6, 1e6, 1e6, 1e6) "
            f"FROM span_words(?) WHERE rowid >> {BITS} IN (SELECT value FROM json_each(?)) "
            f"AND {self._condition}"
        )
        found: dict[int, dict[int, float]] = {}
        for at, each in enumerate(self._postings):
            for id, strength in (
                self._index.rows(sql, (each.match, json.dumps([*files]))) if each.spans else ()
            ):
                found.setdefault(id, {})[at] = strength
        return found

    def _find(self, word: Word) -> _Postings:
        match, spans = word.spelled, self._matching(word.spelled)
        if not spans and word.text.isascii() and len(word.text) >= _SHORTEST_START:
            # Perhaps only the start of a longer word, or the long form of `config` or `auth`.
            ends = range(_SHORTEST_START, min(len(word.text) - 2, _LONGEST_START) + 1)
            starts = (word.text[:end] for end in ends if word.text[:end] not in words.FILLER)
            longer = [words.phrase(word.text) + "*", *map(words.phrase, starts)]
            match = f"({' OR '.join(longer)})"
            spans = self._matching(match)
        named = self._matching(f"{{name file folder}}: {match}", filtered=False) if spans else []
        return _Postings(match, spans, _files_of(spans), named)

    def _matching(self, match: str, *, filtered: bool = True) -> list[int]:
        [(found,)] = self._index.rows(
            f"SELECT json_group_array(rowid) FROM span_words(?) WHERE {self._condition if filtered else 1}",
            (match,),
        )
        ids: list[int] = json.loads(found)
        return ids


def _files_of(spans: Iterable[int]) -> Counter[int]:
    return Counter(map(rshift, spans, repeat(BITS)))


def _shares(counts: list[int], total: float) -> list[float]:
    rarities = [count and math.log(1 + (max(total - count, 0) + 0.5) / (count + 0.5)) for count in counts]
    return [rarity / (sum(rarities) or 1) for rarity in rarities]
