"""Fitting search's weights: a softmax over each query's candidates, by Newton's method."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy

from aidex_cli.search import ranking
from aidex_cli.search.signals import Candidate
from benchmarks.search_sets import Query

# A docstring query counts for this much of a labelled one, which is more like what is really asked.
DOC_WEIGHT = 0.1
RIDGE = 0.4
# Every other signal is evidence of a match, and may not count against one.
PRIORS = {"type", "callable", "size"}
# Labelled queries mostly use the code's own words, so a fit would take this out of the other cosines again.
FIXED = {name: weight for name, weight in ranking.FIXED.items() if name != "paraphrase"}


class Case(NamedTuple):
    corpus: str
    query: Query
    candidates: Sequence[Candidate]

    @property
    def by_symbol(self) -> bool:
        return self.query.targets[0].exact


def located(candidate: Candidate) -> tuple[str, int, int]:
    place = candidate.place
    return place.path, place.line, place.line if place.kind == "file" else place.end_line


class Problem:
    """Each target competes with what is no target. Where labels name files, a file is its best span."""

    def __init__(self, cases: Sequence[Case], signals: Sequence[str]) -> None:
        self.signals = list(signals)
        rows, starts, contests = [], [], []
        for case in cases:
            groups: dict[object, list[Candidate]] = {}
            for each in case.candidates:
                target = next((one for one in case.query.targets if one.is_hit(*located(each))), None)
                groups.setdefault(target or (each.id if case.by_symbol else each.place.path), []).append(each)
            numbers = {key: len(starts) + at for at, key in enumerate(groups)}
            for group in groups.values():
                starts.append(len(rows))
                rows += [[each.signals.get(name, 0) for name in (*signals, *FIXED)] for each in group]
            rivals = [number for key, number in numbers.items() if key not in case.query.targets]
            weight = (DOC_WEIGHT if case.by_symbol else 1) / len(case.query.targets)
            contests += [
                (case.corpus, weight, [numbers[one], *rivals]) for one in case.query.targets if one in numbers
            ]
        table = numpy.array(rows, numpy.float32)
        self.values = table[:, : len(signals)]
        self.fixed = table[:, len(signals) :] @ numpy.array([*FIXED.values()], numpy.float32)
        self.starts, self.sizes = numpy.array(starts), numpy.diff([*starts, len(rows)])
        corpora, weights, entrants = zip(*contests, strict=True)
        self.corpora, self.weights = numpy.array(corpora), numpy.array(weights, numpy.float32)
        self.entrants, self.counts = numpy.concatenate(entrants), numpy.array([*map(len, entrants)])
        self.firsts = numpy.cumsum(self.counts) - self.counts

    def fit(
        self,
        without: Collection[str] = (),
        left_out: Sequence[str] = (),
        start: dict[str, float] | None = None,
    ) -> dict[str, float]:
        names = [name for name in self.signals if name not in without]
        values = self.values[:, [self.signals.index(name) for name in names]]
        free = numpy.array([name in PRIORS for name in names])
        counted = self.weights * ~numpy.isin(self.corpora, left_out)
        weights = numpy.array([start[name] for name in names]) if start else 0.5 * ~free
        for _ in range(3 if start else 8):
            slope, curve = self._derivatives(values, weights.astype(numpy.float32), counted)
            moving = free | (weights > 1e-6) | (slope < 0)
            while True:
                step = numpy.where(moving, 0, weights)
                pulled = slope[moving] - curve[numpy.ix_(moving, ~moving)] @ weights[~moving]
                step[moving] = numpy.linalg.solve(curve[numpy.ix_(moving, moving)], pulled)
                if not (negative := moving & ~free & (step > weights)).any():
                    break
                moving &= ~negative
            weights = weights - 0.8 * step
        return dict(zip(names, weights.tolist(), strict=True))

    def _derivatives(
        self, values: numpy.ndarray, weights: numpy.ndarray, counted: numpy.ndarray
    ) -> tuple[numpy.ndarray, numpy.ndarray]:
        points = values @ weights + self.fixed
        most = numpy.maximum.reduceat(points, self.starts)
        is_best = points == most.repeat(self.sizes)
        best = numpy.maximum.reduceat(numpy.arange(len(points)) * is_best, self.starts)[self.entrants]
        odds = numpy.exp(points[best] - numpy.maximum.reduceat(points[best], self.firsts).repeat(self.counts))
        shared = values[best] * (odds / numpy.add.reduceat(odds, self.firsts).repeat(self.counts))[:, None]
        means = numpy.add.reduceat(shared, self.firsts)
        slope = counted @ (means - values[best[self.firsts]])
        curve = (shared * counted.repeat(self.counts)[:, None]).T @ values[best] - (means.T * counted) @ means
        return slope + RIDGE * weights, curve + RIDGE * numpy.eye(len(weights))
