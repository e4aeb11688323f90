"""Sums up the Pareto fronts of score against size that a method's jobs returned."""

from bisect import bisect
from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple

import numpy as np

from harness.analysis.within import Standing, sign_of
from harness.core.resampling.splitters import Interval
from harness.store.record import MetricRecord

Front = list[tuple[int, float]]
"""Sizes in ascending order, each with a score."""


class Fronts(NamedTuple):
    """One method's fronts on one data set, one for each job."""

    own: list[Front]
    """The fronts with the search's own scores."""
    held_out: list[Front]
    """The same subsets with their scores on held-out samples, in the jobs that have those."""
    own_volume: float | None
    held_out_volume: float | None
    """The mean hypervolumes. None if the metric has no worst score to measure from."""
    largest: int
    """The size of the largest subset of any method, at which the hypervolumes end."""


def fronts_of(standing: Standing) -> dict[str, Fronts]:
    """Return the fronts of each method that has any, best method first."""
    dataset, metric = standing.dataset, standing.run.suite.metric
    by_method = {
        name: fronts
        for name, entry in standing.entries.items()
        if (fronts := [fold.front for fold in entry.result.folds if fold.front])
    }
    sizes = (len(front[-1].selected) for fronts in by_method.values() for front in fronts)
    largest = max(sizes, default=0)
    worst = metric.low if metric.higher_is_better else metric.high
    worst = dataset.chance if worst is None else worst

    def mean_volume(fronts: list[Front]) -> float | None:
        if worst is None or not fronts:
            return None
        return fmean(hypervolume(front, largest, worst, metric) for front in fronts)

    found = {}
    for name, fronts in by_method.items():
        own = [[(len(each.selected), each.search_score) for each in front] for front in fronts]
        held_out = [
            [(len(each.selected), each.score) for each in front if each.score is not None]
            for front in fronts
            # Most metrics mean nothing on the one sample of a fold.
            if front[0].score is not None and dataset.splitter.interval is not Interval.UNITS
        ]
        found[name] = Fronts(own, held_out, mean_volume(own), mean_volume(held_out), largest)
    return found


def hypervolume(front: Front, largest: int, worst: float, metric: MetricRecord) -> float:
    """Return the area between a front and the worst score, over the sizes from 1 to `largest`.

    Both axes are scaled to length 1, the score's only if the metric has two bounds. Each size
    counts with the largest subset that fits, as the search would choose. Taking the one that scores
    best would choose on the held-out samples.
    """
    sizes, scores = np.array(front).T
    heights = np.maximum(sign_of(metric) * (scores - worst), 0)
    span = 1.0 if metric.low is None or metric.high is None else metric.high - metric.low
    return float(np.diff(sizes, append=largest + 1) @ heights) / largest / span


def mean_front(fronts: list[Front], sizes: Iterable[int]) -> list[tuple[float, float]]:
    """Return the mean score at each size for which every front has a subset that small."""
    smallest = max(front[0][0] for front in fronts)
    return [
        (size, fmean(front[bisect(front, (size, np.inf)) - 1][1] for front in fronts))
        for size in sizes
        if size >= smallest
    ]
