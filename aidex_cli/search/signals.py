"""The spans that may answer a question, each with the signals that ranking weighs."""

import json
import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from heapq import nlargest
from operator import mul
from typing import NamedTuple

from aidex_cli.code.index import Index
from aidex_cli.code.kinds import CALLABLES, TYPES
from aidex_cli.search import words
from aidex_cli.search.places import Place, places_of
from aidex_cli.search.question import Question
from aidex_cli.search.span_store import BITS, WHOLE, folder_and_stem
from aidex_cli.search.span_words import Occurrences

Signals = dict[str, float]

# Before anything is scored closely, this many files are chosen whole, and this many for one of their spans.
_FILES, _SPANS = 18, 14
_SPANS_PER_FILE = 4
_DEFINITIONS_PER_NAME = 12
# While choosing those, a file counts for this much by its purpose.
_ROUGHLY = {"doc": 0.8, "side": 0.6, "test": 0.5}
# A question with one of these words is not held against files of that purpose.
_ASKING_FOR = {
    "test": {"test", "tests", "spec", "specs", "fixture", "fixtures"},
    "side": {"example", "examples", "benchmark", "benchmarks", "changelog", "vendored", "generated"},
    "doc": {"docs", "documentation", "documented", "readme", "guide", "tutorial"},
}
# A question's subject comes early: each word counts for this much of the one before.
_FADING = 0.8


class Candidate(NamedTuple):
    id: int
    place: Place
    signals: Signals
    # Which of the question's words it has, by their place.
    held: Collection[int]

    def coverage(self, question: Question) -> float:
        """The share of the question's words that it has, with its path."""
        named = question.overlap(f"{self.place.path} {self.place.symbol}").held
        return sum(max(at in self.held, likeness) for at, likeness in enumerate(named)) / max(len(named), 1)


class Candidates:
    """`condition` is SQL on `{id}` that a span must pass."""

    def __init__(self, index: Index, question: Question, condition: str) -> None:
        self._index, self._question, self._condition = index, question, condition.format(id="+id")
        self._found = Occurrences(index, question, condition)
        said = {word.text for word in question.words}
        self._asked_for = {purpose for purpose, cues in _ASKING_FOR.items() if cues & said}
        fading = [_FADING**at for at in range(len(question.words))]
        self._leading = [weight / sum(fading) for weight in fading]

    def gather(self, limit: int, others: Collection[int] = ()) -> list[Candidate]:
        """Enough to choose `limit` from, and the `others`."""
        found = self._found
        rough = found.rough_files()
        purposes = self.by_purpose(rough)
        rough = {file: score * purposes[file] for file, score in rough.items()}
        spans = found.rough_spans(10 * max(_SPANS, limit))
        spans = {id: score * purposes[id >> BITS] + rough[id >> BITS] / 10 for id, score in spans.items()}
        defined = self._definitions(rough)
        ids = {*_best(spans, max(_SPANS, limit)), *defined}
        ids.update(self._chief(id >> BITS) if id & WHOLE == WHOLE else id for id in others)
        files = {*_best(rough, max(_FILES, limit)), *(id >> BITS for id in ids)}
        if not files:
            return []

        strengths = found.strengths(files)
        bm25 = {id: _weighed(each, found.weights) for id, each in strengths.items()}
        by_file: dict[int, list[int]] = {}
        for id in sorted(bm25, key=bm25.__getitem__, reverse=True):
            by_file.setdefault(id >> BITS, []).append(id)
        for best in by_file.values():
            ids.update(best[: max(_SPANS_PER_FILE, 3 * limit // len(by_file))])
        # A file that is found by its path alone is shown by its largest definition.
        ids.update(self._chief(file) for file, best in by_file.items() if not bm25[best[0]])

        places = places_of(self._index, ids)
        of_file = self._of_files({id >> BITS: place.path for id, place in places.items()})
        top = max(bm25.values(), default=0) or 1
        namesakes = Counter(place.name for place in places.values())
        candidates = []
        for id, place in places.items():
            signals = {
                **of_file[id >> BITS],
                **self._of_place(place, defined.get(id, 0) * self._question.is_name),
                "unique": 1 / namesakes[place.name],
                "words": bm25.get(id, 0) / top,
            }
            candidates.append(Candidate(id, place, signals, strengths.get(id, {})))
        return candidates

    def by_purpose(self, files: Iterable[int]) -> dict[int, float]:
        """What each of these files counts for."""
        factors = dict.fromkeys(files, 1.0)
        for purpose, listed in self._lesser_files.items() if factors else ():
            factors.update(dict.fromkeys(factors.keys() & listed, _ROUGHLY[purpose]))
        return factors

    @cached_property
    def _lesser_files(self) -> dict[str, list[int]]:
        sql = "SELECT json_group_array(id) FROM texts WHERE purpose = ?"
        purposes = _ROUGHLY.keys() - self._asked_for
        return {purpose: json.loads(self._index.rows(sql, (purpose,))[0][0]) for purpose in purposes}

    def _definitions(self, rough: Mapping[int, float]) -> dict[int, float]:
        """Of the names in the question: 1 where all of a dotted name fits, a half where only its end does."""
        found = {}
        for name in self._question.names:
            last = name.rpartition(".")[2]
            rows = self._index.rows(
                f"SELECT id, symbol FROM symbols WHERE name IN (?1, '$' || ?1) AND {self._condition}",
                (last,),
            )
            whole = [id for id, symbol in rows if f".{symbol.replace('$', '')}".endswith(f".{name}")]
            ids = whole or [id for id, _ in rows]
            for id in nlargest(_DEFINITIONS_PER_NAME, ids, key=lambda id: rough.get(id >> BITS, 0)):
                found[id] = 1.0 if whole else 0.5
        return found

    def _chief(self, file: int) -> int:
        rows = self._index.rows(
            f"SELECT id FROM symbols WHERE id BETWEEN ? AND ? AND kind != 'namespace' AND {self._condition} "
            "ORDER BY end_line - line DESC LIMIT 1",
            (file << BITS, file << BITS | WHOLE),
        )
        return int(rows[0][0]) if rows else file << BITS | WHOLE

    def _of_files(self, paths: Mapping[int, str]) -> dict[int, Signals]:
        question, weights, phrases = self._question, self._found.file_weights, self._found.phrases()
        [(total,)] = self._index.rows("SELECT count(*) FROM texts")
        rows = self._index.rows(
            "SELECT value, purpose, prose, ifnull(octet_length(comments.json), 0) FROM json_each(?) "
            "JOIN texts ON texts.id = value LEFT JOIN comments ON comments.id = value",
            (json.dumps([*paths]),),
        )
        found = {}
        for file, purpose, prose, comments in rows:
            folder, stem = folder_and_stem(paths[file])
            held, explained = question.overlap(stem)
            in_folder = (
                max(0.0, more - less) for more, less in zip(question.overlap(folder).held, held, strict=True)
            )
            # How many files use a name like the file's own: a class named after it, or the module itself.
            [(users,)] = self._index.rows("SELECT count(*) FROM names(?)", (words.phrase(stem.lower()),))
            found[file] = {
                "file_name": explained * math.sqrt(_dot(held, weights)),
                "file_rarest": max(map(mul, held, weights), default=0) / (max(weights, default=0) or 1),
                "file_subject": explained * sum(held[:1]),
                "folder": _dot(in_folder, weights),
                "folder_name": question.overlap(folder.rpartition("/")[2]).explained,
                "file_coverage": self._found.share_of(file),
                "phrases": phrases.get(file, 0.0),
                "file_comments": math.log1p(comments) / 8,
                "file_users": 0.0 if prose else math.log1p(users) / math.log(total + 2),
                "prose": prose,
                "test": purpose == "test" and "test" not in self._asked_for,
                "side": purpose == "side" and "side" not in self._asked_for,
                "asked_for": purpose in self._asked_for,
            }
        return found

    def _of_place(self, place: Place, exact: float) -> Signals:
        held, explained = self._question.overlap(place.name)
        around = (self._question.overlap(each).held for each in (place.path, place.symbol.rpartition(".")[0]))
        is_type = place.kind in TYPES or place.kind == "module"
        return {
            "name": explained * math.sqrt(_dot(held, self._leading)),
            "full_name": _dot(map(max, held, *around), self._found.weights),
            # A type comes before its constructor, and either before a field of that name.
            "exact": exact * (1.0 if is_type else 0.5 if place.kind == "field" else 0.8),
            "type": is_type,
            "callable": place.kind in CALLABLES,
            "size": 0.0 if place.kind == "file" else math.log1p(place.end_line - place.line) / 5,
        }


def _best(scores: Mapping[int, float], count: int) -> list[int]:
    return nlargest(count, scores, key=scores.__getitem__)


def _weighed(strengths: Mapping[int, float], weights: Sequence[float]) -> float:
    return sum(weights[at] * strength for at, strength in strengths.items())


def _dot(values: Iterable[float], weights: Iterable[float]) -> float:
    return float(sum(map(mul, values, weights)))
