"""Ranking passages by their words, their neighbours' and their whole source's, by meaning and by date.

A place is a source's id and a passage's position in it, packed into one number.
"""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import date
from functools import cache
from typing import NamedTuple

import apsw

from aidex_cli.graph.ingest import periods, questions
from aidex_cli.graph.ingest.cutting import MARKS
from aidex_cli.graph.ingest.questions import Clue
from aidex_cli.search.passages import SHELF_MASK

# What each kind of evidence counts for. Each is scaled so that its best is 1 at most.
_NEARBY, _WHOLE, _MEANING, _WHOLE_MEANING, _DATE = 1.0, 0.7, 1.0, 0.25, 0.9
# Words count for less, by this power of their coverage, where even the best passage has few of them.
_DOUBT = 0.75
# How much of a word's weight reaches a passage that is so many places away, furthest first.
_REACH = ((-2, 0.35), (2, 0.35), (-1, 0.6), (1, 0.6), (0, 1.0))
# BM25's constants, for a whole source.
_K, _B = 1.2, 0.6
# A word in more passages than this is looked up only where a rarer word is, which bounds the time.
_EFFORT = 2000
# A passage that shares no word with the question needs this cosine.
_RELATED = 0.25
# Once something answers, a passage with this much is worth a place that would stay empty.
_PLAUSIBLE = 0.15
# What is left of an assistant's passage when the user asks about their own life. Advice on the same
# subject is longer than the remark that answers, and uses more of the question's words.
_NOT_THEIRS = 0.7
_REWEIGHED = 300
# A lead over the typical cosine that is smaller than this is not stretched to 1: it may be chance.
_CLEAR_LEAD = 0.2

_BITS = 24
_PLACE = f"source << {_BITS} | position"


class Ranked(NamedTuple):
    score: float
    source: int
    position: int


class _Posting(NamedTuple):
    clue: Clue
    # How many passages hold it, and the places of those that can matter.
    holders: int
    places: list[int]


class Evidence:
    """All that speaks for the passages on some shelves, leaving out those of `hidden` sources."""

    def __init__(self, db: apsw.Connection, shelves: Collection[int], hidden: Collection[int]) -> None:
        self._db = db
        self._shelved = f"& {SHELF_MASK} IN ({','.join(map(str, shelves))})"
        self._shown = f"source NOT IN ({','.join(map(str, hidden))})"
        self._nearby: defaultdict[int, float] = defaultdict(float)
        self._whole: defaultdict[int, float] = defaultdict(float)
        self._told: set[int] = set()
        self._coverage = 0.0
        self._cosines: dict[int, float] = {}
        self._dated: dict[int, float] = {}
        self._personal = False

    def add_words(self, question: str) -> None:
        self._personal = questions.is_personal(question)
        period = periods.named_in(question, date.today())
        if period:
            self._add_date(period)
        postings = self._postings(questions.clues(question, period.words if period else ""))
        self._told = {place for each in postings if each.clue.telling for place in each.places}
        if not self._told:
            return
        passages = self._db.execute(f"SELECT count(*) FROM passages WHERE id {self._shelved}").get
        counts = [Counter(place >> _BITS for place in each.places) for each in postings]
        lengths = self._lengths({source for count in counts for source in count})
        usual = sum(lengths.values()) / len(lengths)
        sources = max(len(lengths), passages / usual)
        possible = 0.0
        for (clue, holders, places), count in zip(postings, counts, strict=True):
            weight = clue.weight * _rarity(holders, passages)
            possible += weight * clue.telling
            for place, share in {place + step: share for step, share in _REACH for place in places}.items():
                self._nearby[place] += weight * share
            weight = clue.weight * _rarity(len(count) * holders / max(1, len(places)), sources)
            for source, times in count.items():
                self._whole[source] += weight * times / (times + _K * (1 - _B + _B * lengths[source] / usual))
        self._coverage = min(1, max(map(self._nearby.__getitem__, self._told)) / possible)

    def add_meaning(self, cosines: Mapping[int, float]) -> None:
        """`cosines` are by passage id."""
        rows = self._db.execute(
            f"SELECT passage, {_PLACE} FROM json_each(?) CROSS JOIN quotes ON passage = value "
            f"WHERE {self._shown}",
            (json.dumps([*cosines]),),
        )
        self._cosines = {place: cosines[id] for id, place in rows}

    @property
    def strength(self) -> float:
        """How well the best passage matches, on a scale that holds for other shelves too."""
        return self._coverage + 2 * max((0, *self._cosines.values())) + bool(self._dated) / 4

    def ranked(self) -> Iterator[Ranked]:
        """Best first, with scores from 0 to 1."""
        trust = self._coverage**_DOUBT
        nearby = trust * _NEARBY / max(map(self._nearby.__getitem__, self._told), default=1)
        whole = trust * _WHOLE / max(self._whole.values(), default=1)
        meaning = self._leads()
        leading = defaultdict(list)
        for place in sorted(meaning, key=meaning.__getitem__, reverse=True):
            leading[place >> _BITS].append(meaning[place])
        shared = {
            source: whole * self._whole.get(source, 0) + _WHOLE_MEANING * sum(leading[source][:3]) / 3
            for source in {*self._whole, *leading}
        }
        full = (_NEARBY + _WHOLE) * bool(self._told) + _DATE * bool(self._dated)
        full += (_MEANING + _WHOLE_MEANING) * bool(meaning)
        places = self._told | {place for place in meaning if self._cosines[place] >= _RELATED}
        if places:
            places |= {place for place in meaning if self._cosines[place] >= _PLAUSIBLE}
        # What was said at the very time that the question names needs no word in common with it.
        places |= {place for place, closeness in self._dated.items() if closeness == 1}
        scores = {
            place: nearby * self._nearby.get(place, 0)
            + _MEANING * meaning.get(place, 0)
            + _DATE * self._dated.get(place, 0)
            + shared.get(place >> _BITS, 0)
            for place in sorted(places)
        }
        best = sorted(scores, key=scores.__getitem__, reverse=True)
        if self._personal:
            theirs = set(best[:_REWEIGHED]) - self._assistants(best[:_REWEIGHED])
            scores = {
                place: score * (1 if place in theirs else _NOT_THEIRS) for place, score in scores.items()
            }
            best.sort(key=scores.__getitem__, reverse=True)
        return (Ranked(min(1, scores[place] / full), *divmod(place, 1 << _BITS)) for place in best)

    def _assistants(self, places: Sequence[int]) -> set[int]:
        """Those in which only an assistant speaks."""
        rows = self._db.execute(
            f"""
            SELECT value FROM json_each(?) CROSS JOIN quotes q
            ON q.source = value >> {_BITS} AND position = value & {(1 << _BITS) - 1}
            CROSS JOIN passages p ON p.id = passage WHERE instr(text, ?) AND NOT instr(text, ?)
            """,
            (json.dumps(places), MARKS["assistant"], MARKS["user"]),
        )
        return {place for (place,) in rows}

    def _postings(self, clues: Sequence[Clue]) -> list[_Posting]:
        found = {clue: self._places(clue.match) for clue in clues}
        telling = [clue for clue in clues if clue.telling and found[clue]]
        rare = " OR ".join(clue.match for clue in telling if len(found[clue]) < _EFFORT)
        postings = []
        for clue, places in found.items():
            holders = len(places)
            if holders == _EFFORT and telling:
                counted = f"SELECT count(*) FROM passage_words(?) WHERE rowid {self._shelved}"
                holders = self._db.execute(counted, (clue.match,)).get
                # Only its newest passages were read. An old one that holds the other words too must count.
                others = rare or " AND ".join(each.match for each in telling)
                places = list({*self._places(f"{clue.match} AND ({others})"), *(() if rare else places)})
            postings.append(_Posting(clue, holders, places))
        return postings

    def _places(self, match: str) -> list[int]:
        rows = self._db.execute(
            f"""
            SELECT json_group_array(place) FROM (
                SELECT {_PLACE} AS place FROM passage_words(?) w CROSS JOIN quotes ON passage = w.rowid
                WHERE w.rowid {self._shelved} AND {self._shown} ORDER BY w.rowid DESC LIMIT {_EFFORT}
            )
            """,
            (match,),
        )
        return list(json.loads(rows.get))

    def _lengths(self, sources: Collection[int]) -> dict[int, int]:
        last = "SELECT max(position) FROM quotes WHERE source = value"
        sql = f"SELECT value, coalesce(({last}), 0) + 1 FROM json_each(?)"
        return dict(self._db.execute(sql, (json.dumps([*sources]),)))

    def _leads(self) -> dict[int, float]:
        """Cosines as their lead over the typical one, which differs from question to question."""
        ordered = sorted(self._cosines.values())
        if not ordered:
            return {}
        # A few passages do not show what is typical.
        typical = ordered[len(ordered) // 2] if len(ordered) > 20 else _RELATED / 2
        lead = max(ordered[-1] - typical, _CLEAR_LEAD)
        return {place: (each - typical) / lead for place, each in self._cosines.items() if each > typical}

    def _add_date(self, period: periods.Period) -> None:
        rows = self._db.execute(
            f"""
            SELECT {_PLACE}, said_at / 900 * 900 FROM json_each(?) CROSS JOIN quotes
            ON said_at BETWEEN (value ->> 0) - {7 * periods.DAY} AND (value ->> 1) + {28 * periods.DAY}
            WHERE passage {self._shelved} AND {self._shown}
            """,
            (json.dumps(period.spans),),
        )
        closeness = cache(period.closeness)
        self._dated = {place: closeness(quarter_hour) for place, quarter_hour in rows}


def _rarity(holders: float, total: float) -> float:
    return math.log(1 + (max(total - holders, 0) + 0.5) / (holders + 0.5))
