"""BM25 over an FTS5 table, in a time that depends on the effort allowed and hardly on the table's size.

Scoring a row costs about forty times as much as passing over it. So the rarest words choose the rows
to score, and commoner words only add to those rows' scores.
"""

from collections.abc import Sequence
from typing import NamedTuple

import apsw

from aidex_cli.search.words import all_of, any_of, phrase

# FTS5 counts every row of a word to weigh it. Past this many times the effort, that is not worth its time.
_TOO_COMMON = 20


class WordIndex(NamedTuple):
    db: apsw.Connection
    table: str
    # How much a word counts in each column.
    weights: Sequence[float]
    # SQL on `rowid` that a row must pass before it is ranked.
    condition: str = "1"

    def best(self, terms: Sequence[str], limit: int, effort: int) -> dict[int, float]:
        """The scores of the best rows, best first. It is exact while at most `effort` rows match."""
        counts = {term: count for term in terms if (count := self._estimate(term, effort))}
        by_rarity = sorted(counts, key=counts.__getitem__)
        if not by_rarity:
            return {}
        taken = 1
        while taken < len(by_rarity) and sum(map(counts.__getitem__, by_rarity[: taken + 1])) <= effort:
            taken += 1
        rare, common = by_rarity[:taken], by_rarity[taken:]
        weighed = [term for term in common if counts[term] <= effort * _TOO_COMMON]
        scores = self._scores(any_of(rare), limit, effort)
        if weighed:
            scores |= self._scores(f"{any_of(rare)} AND {any_of(weighed)}", limit, effort)
        if common and counts[rare[0]] > effort:
            # No word is rare, so only recent rows were scored. An older one may hold every word.
            scores |= self._scores(all_of(by_rarity), limit, effort)
        return dict(sorted(scores.items(), key=lambda item: (-item[1], -item[0]))[:limit])

    def _estimate(self, term: str, effort: int) -> float:
        """How many rows hold `term`: counted up to `effort`, and beyond that judged by their density."""
        count, oldest = self.db.execute(
            f"SELECT count(*), min(rowid) FROM (SELECT rowid {self._newest})", (phrase(term), effort + 1)
        ).get
        if count <= effort:
            return int(count)
        rows = f"{self.table}_docsize"
        first, last = self.db.execute(
            f"SELECT (SELECT min(id) FROM {rows}), (SELECT max(id) FROM {rows})"
        ).get
        return float(count * (last - first) / (last - oldest))

    def _scores(self, match: str, limit: int, effort: int) -> dict[int, float]:
        score = f"-bm25({self.table}, {', '.join(map(str, self.weights))})"
        rows = self.db.execute(
            f"SELECT * FROM (SELECT rowid, {score} {self._newest}) ORDER BY 2 DESC, 1 DESC LIMIT ?",
            (match, effort, limit),
        )
        return dict(rows)

    @property
    def _newest(self) -> str:
        return f"FROM {self.table}(?) WHERE {self.condition} ORDER BY rowid DESC LIMIT ?"
