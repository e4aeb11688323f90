"""Puts measures on one scale and blends them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from harness.core.measures.best import keep_best
from harness.core.measures.compute import Scores
from harness.kernels import kernel
from harness.typing import Bools, Floats, Ints

BEYOND = 1e-9
"""How far outside 0..1 an infinite score lands, so that it beats a finite one rescaled to 1."""
SHORTLIST = 8
"""A shortlist for the k best holds about this many times k of each measure's own best."""


class Shortlist(NamedTuple):
    """The features of one fold that score high under some measure."""

    features: Ints
    scaled: Floats
    """Measures × those features."""
    limits: Floats
    """For each measure, a score that no other feature exceeds."""


class Ensemble:
    """The rescaled scores of several measures on several folds. `barred` features rank last."""

    def __init__(self, scores: Sequence[Scores], barred: Bools | None = None) -> None:
        constant = scores[0].constant
        self._scaled = np.empty((len(constant), len(scores), constant.shape[1]))
        for fold, scaled in enumerate(self._scaled):
            for measure, each in enumerate(scores):
                _rescale(each.raw[fold], constant[fold], scaled[measure])
        self._constant = constant
        self._last = [
            row.nonzero()[0] for row in (constant if barred is None else constant | barred)
        ]
        self._shortlists: dict[tuple[int, int], Shortlist] = {}

    def combined(self, fold: int, weights: tuple[float, ...], bars: bool = True) -> Floats:
        """Return Σ wᵢsᵢ / Σ|wᵢ|, and minus infinity for a constant feature or a barred one."""
        combined = np.empty(self._scaled.shape[2])
        last = self._last[fold] if bars else self._constant[fold].nonzero()[0]
        _combine(self._scaled[fold], np.array(weights), last, combined)
        return combined

    def best(self, fold: int, points: Sequence[tuple[float, ...]], k: int) -> Ints:
        """Return each point's k best features as points × k, in rising order of index."""
        if (fold, k) not in self._shortlists:
            self._shortlists[fold, k] = self._shortlist(fold, k)
        kept, shortlist = np.empty((len(points), k), np.int64), self._shortlists[fold, k]
        _find_best(self._scaled[fold], self._last[fold], *shortlist, np.array(points), kept)
        return kept

    def _shortlist(self, fold: int, k: int) -> Shortlist:
        scaled, stride = self._scaled[fold], max(1, k // 8)
        sample = np.sort(scaled[:, ::stride], axis=1)
        limits = sample[:, max(0, sample.shape[1] - 1 - SHORTLIST * k // stride)].copy()
        is_listed = (scaled > limits[:, None]).any(axis=0)
        is_listed[self._last[fold]] = False
        features = is_listed.nonzero()[0]
        return Shortlist(features, scaled.take(features, axis=1), limits)


@kernel
def _find_best(
    scaled: Floats,
    last: Ints,
    listed: Ints,
    of_listed: Floats,
    limits: Floats,
    points: Floats,
    kept: Ints,
) -> None:
    """Fill points × k from the shortlist, or from all features if one outside it could be kept."""
    combined, short = np.empty(scaled.shape[1]), np.empty(len(listed))
    for point in range(len(points)):
        weights, own = points[point], kept[point]
        ceiling = total = 0.0
        for measure in range(len(weights)):
            ceiling += max(weights[measure], 0.0) * limits[measure]
            total += abs(weights[measure])
        ceiling, lowest = ceiling / total + 2 * BEYOND, -np.inf
        if len(short) >= len(own):
            _combine(of_listed, weights, last[:0], short)
            lowest = keep_best(short, own, lowest)
            if lowest > ceiling:
                for index in range(len(own)):
                    own[index] = listed[own[index]]
                continue
        _combine(scaled, weights, last, combined)
        keep_best(combined, own, lowest)


@kernel
def _rescale(raw: Floats, constant: Bools, scaled: Floats) -> None:
    """Map the finite scores of the features that vary onto 0..1. NaN ranks below them."""
    low, high = np.inf, -np.inf
    for feature in range(len(raw)):
        score = raw[feature]
        if not low <= score <= high and not constant[feature] and abs(score) < np.inf:
            low, high = min(low, score), max(high, score)
    span = high - low if high > low else 1.0
    for feature in range(len(raw)):
        score = raw[feature]
        outside = 1 + BEYOND if score > 0 else -BEYOND
        scaled[feature] = (score - low) / span if low <= score <= high else outside


@kernel
def _combine(scaled: Floats, weights: Floats, last: Ints, combined: Floats) -> None:
    """Not a BLAS product, whose rounding depends on a feature's position and so breaks ties."""
    total = 0.0
    for weight in weights:
        total += abs(weight)
    for start in range(0, len(combined), 2048):  # the running sums stay in the first-level cache
        sums = combined[start : start + 2048]
        sums[:] = 0.0
        for measure in range(len(weights)):
            share, scores = weights[measure] / total, scaled[measure, start : start + 2048]
            if share != 0:
                for feature in range(len(sums)):
                    sums[feature] += share * scores[feature]
    for feature in last:
        combined[feature] = -np.inf
