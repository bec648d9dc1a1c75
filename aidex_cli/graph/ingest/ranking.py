"""Ranking passages by their words, their neighbours' and their whole source's, by meaning and by date."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from functools import cache
from typing import NamedTuple

import apsw

from aidex_cli.graph.ingest import periods, questions
from aidex_cli.graph.ingest.periods import Period
from aidex_cli.graph.ingest.questions import Clue
from aidex_cli.search.passages import SHELF_MASK

# What each kind of evidence counts for. Each is scaled so that its best is about 1.
_NEARBY, _WHOLE, _MEANING, _WHOLE_MEANING, _DATE = 1.0, 0.8, 0.8, 0.3, 0.9
# How much of a word's weight reaches a passage that is one or two places away.
_REACH = ((0, 1.0), (-1, 0.55), (1, 0.55), (-2, 0.3), (2, 0.3))
# BM25's usual constants, for a whole source.
_K, _B = 1.2, 0.6
# A word in more passages than this is looked up only where a rarer word is, which bounds the time.
_EFFORT = 2000
# A passage that shares no word with the question needs this cosine.
_RELATED = 0.28
# A lead over the typical cosine that is smaller than this is not stretched to 1: it may be chance.
_CLEAR_LEAD = 0.2

_PLACE_BITS = 24


class Ranked(NamedTuple):
    score: float
    source: int
    position: int


class Evidence:
    """All that speaks for the passages on some shelves. A place is a source's id and a position, packed."""

    def __init__(self, db: apsw.Connection, shelves: Collection[int], hidden: Collection[int]) -> None:
        self._db = db
        self._shelves = f"& {SHELF_MASK} IN ({','.join(map(str, shelves))})"
        self._shown = f"source NOT IN ({','.join(map(str, hidden))})"
        self._place = f"source << {_PLACE_BITS} | position"
        self._nearby: defaultdict[int, float] = defaultdict(float)
        self._whole: defaultdict[int, float] = defaultdict(float)
        self._cosines: dict[int, float] = {}
        self._told: set[int] = set()
        self._period: Period | None = None

    def add_words(self, question: str) -> None:
        self._period = periods.named_in(question, date.today())
        clues = questions.clues(question, self._period.words if self._period else "")
        postings = self._postings(clues)
        if not postings:
            return
        passages = self._db.execute(f"SELECT count(*) FROM passages WHERE id {self._shelves}").get
        counts = [Counter(place >> _PLACE_BITS for place in places) for _, _, places in postings]
        lengths = self._lengths({source for count in counts for source in count})
        usual = sum(lengths.values()) / max(1, len(lengths))
        sources = max(len(lengths), passages / max(1, usual))
        for (clue, found, places), count in zip(postings, counts, strict=True):
            weight = clue.weight * _rarity(found, passages)
            reached = {place + step: share for step, share in _REACH[::-1] for place in places}
            for place, share in reached.items():
                self._nearby[place] += weight * share
            if clue.telling:
                self._told.update(places)
            holders = min(sources, len(count) * found / max(1, len(places)))
            weight = clue.weight * _rarity(holders, sources)
            for source, times in count.items():
                damping = _K * (1 - _B + _B * lengths[source] / usual)
                self._whole[source] += weight * times / (times + damping)

    def add_meaning(self, cosines: Mapping[int, float]) -> None:
        """`cosines` are by passage id."""
        rows = self._db.execute(
            f"SELECT passage, {self._place} FROM json_each(?) CROSS JOIN quotes ON passage = value "
            f"WHERE {self._shown}",
            (json.dumps([*cosines]),),
        )
        self._cosines = {place: cosines[id] for id, place in rows}

    def ranked(self) -> list[Ranked]:
        """Best first, with scores from 0 to 1."""
        top = max(map(self._nearby.__getitem__, self._told), default=math.inf)
        whole, meaning = _scaled(self._whole) if self._told else {}, self._meaning()
        leading = defaultdict(list)
        for place, value in sorted(meaning.items(), key=lambda item: -item[1]):
            leading[place >> _PLACE_BITS].append(value)
        related = {place for place, cosine in self._cosines.items() if cosine >= _RELATED}
        dated = self._dated()

        def score(place: int) -> float:
            source = place >> _PLACE_BITS
            return (
                _NEARBY * self._nearby.get(place, 0) / top
                + _WHOLE * whole.get(source, 0)
                + _MEANING * meaning.get(place, 0)
                + _WHOLE_MEANING * sum(leading.get(source, ())[:3]) / 3
                + _DATE * dated.get(place, 0)
            )

        # A question that is nothing but a date is answered by all that was said then.
        timely = {place for place, value in dated.items() if value == 1 and not self._told}
        full = (
            (_NEARBY + _WHOLE) * bool(whole)
            + (_MEANING + _WHOLE_MEANING) * bool(meaning)
            + _DATE * bool(dated)
        )
        scores = sorted((-score(place) / (full or 1), place) for place in self._told | related | timely)
        return [Ranked(min(1, -value), *divmod(place, 1 << _PLACE_BITS)) for value, place in scores]

    def _postings(self, clues: Sequence[Clue]) -> list[tuple[Clue, float, list[int]]]:
        """For each clue that occurs: about how many passages hold it, and the places of those that matter."""
        found = {clue: places for clue in clues if (places := self._places(clue.match))}
        rare = " OR ".join(clue.match for clue in found if clue.telling and len(found[clue]) < _EFFORT)
        every = " AND ".join(clue.match for clue in found if clue.telling)
        postings = []
        for clue, places in found.items():
            count = len(places)
            if count == _EFFORT:
                count = self._db.execute(
                    f"SELECT count(*) FROM passage_words(?) WHERE rowid {self._shelves}", (clue.match,)
                ).get
                # Only the newest were read. An old passage that holds every word must still be found.
                places = [
                    *{
                        *self._places(f"{clue.match} AND ({rare or every or clue.match})"),
                        *(() if rare else places),
                    }
                ]
            postings.append((clue, float(count), places))
        return postings

    def _places(self, match: str) -> list[int]:
        rows = self._db.execute(
            f"""
            SELECT json_group_array(place) FROM (
                SELECT {self._place} AS place FROM passage_words(?) w CROSS JOIN quotes ON passage = w.rowid
                WHERE w.rowid {self._shelves} AND {self._shown} ORDER BY w.rowid DESC LIMIT {_EFFORT}
            )
            """,
            (match,),
        )
        return list(json.loads(rows.get))

    def _lengths(self, sources: Collection[int]) -> dict[int, int]:
        sql = "SELECT value, (SELECT max(position) + 1 FROM quotes WHERE source = value) FROM json_each(?)"
        return dict(self._db.execute(sql, (json.dumps([*sources]),)))

    def _meaning(self) -> dict[int, float]:
        """Cosines as their lead over the typical one, which differs from question to question."""
        ordered = sorted(self._cosines.values())
        if not ordered:
            return {}
        typical = (
            min(ordered[len(ordered) // 2], _RELATED) if len(ordered) < 20 else ordered[len(ordered) // 2]
        )
        lead = max(ordered[-1] - typical, _CLEAR_LEAD)
        return {
            place: (cosine - typical) / lead for place, cosine in self._cosines.items() if cosine > typical
        }

    def _dated(self) -> dict[int, float]:
        if not (period := self._period):
            return {}
        rows = self._db.execute(
            f"""
            SELECT {self._place}, said_at FROM json_each(?) CROSS JOIN quotes
            ON said_at BETWEEN (value ->> 0) - {7 * periods.DAY} AND (value ->> 1) + {28 * periods.DAY}
            WHERE passage {self._shelves} AND {self._shown}
            """,
            (json.dumps(period.spans),),
        )
        closeness = cache(period.closeness)
        return {place: closeness(moment // 900 * 900) for place, moment in rows}


def _rarity(holders: float, total: float) -> float:
    return math.log(1 + (max(total - holders, 0) + 0.5) / (holders + 0.5))


def _scaled(values: Mapping[int, float]) -> dict[int, float]:
    top = max(values.values(), default=1)
    return {key: value / top for key, value in values.items()}
