"""Finds the features with the highest scores, without sorting. Ties go to the lower index."""

import numpy as np

from harness.kernels import kernel
from harness.typing import Floats, Ints

HALVINGS = 10


def best_features(scores: Floats, k: int) -> Ints:
    """Return the indices of the k highest scores, in rising order. Ties go to the lower index.

    Parameters
    ----------
    scores : ndarray of float, shape (features,)
        Without NaN.
    k : int
        At least 1. With fewer scores than that, all are kept.

    Returns
    -------
    ndarray of int, shape (min(k, features),)

    Examples
    --------
    >>> best_features(np.array([0.2, 0.9, 0.2, 0.5]), 3)
    array([0, 1, 3])
    """
    if k >= len(scores):
        return np.arange(len(scores))
    kept = np.empty(k, np.int64)
    keep_best(np.array(scores, np.float64), kept, -np.inf)
    return kept


@kernel
def keep_best(scores: Floats, kept: Ints, minimum: float) -> float:
    """Fill `kept` with the indices of the highest scores, in rising order. Return the lowest.

    Only the scores that reach `minimum` are partitioned, and at least `len(kept)` must reach it.
    Pass minus infinity if no such score is known.
    """
    k, indices = len(kept), np.empty(len(scores) + 1, np.int64)
    minimum = minimum if minimum > -np.inf else _find_minimum(scores, k)
    count = _find_at_least(scores, minimum, indices)
    values = np.empty(count)
    for index in range(count):
        values[index] = scores[np.uint64(indices[index])]
    boundary = _kth_highest(values, k)
    ties = k
    for index in range(count):
        ties -= int(values[index] > boundary)
    filled = 0
    for feature in indices[:count]:
        tied = scores[np.uint64(feature)] == boundary and ties > 0
        if scores[np.uint64(feature)] > boundary or tied:
            kept[filled] = feature
            filled += 1
            ties -= tied
    return boundary


@kernel
def _find_minimum(scores: Floats, k: int) -> float:
    """Return a score that at least k reach, and seldom many more, by halving the range 0 to 1.

    Combined scores that are kept mostly lie in that range. Outside it the answer is still true.
    """
    minimum, middle, step = -np.inf, 0.5, 0.25
    for _ in range(HALVINGS):
        count = 0
        for index in range(len(scores)):
            count += scores[index] >= middle
        if count >= k:
            minimum = middle
            if count <= k + k // 8 + 4:
                break
        middle, step = middle + (step if count >= k else -step), step / 2
    return minimum


@kernel
def _find_at_least(scores: Floats, minimum: float, indices: Ints) -> int:
    """Fill `indices` with those of the scores that reach `minimum`, and return their count."""
    count = 0
    whole = len(scores) // 64 * 64
    for start in range(0, whole, 64):
        run, marks = scores[start : start + 64], np.uint64(0)
        for index in range(len(run)):  # one bit per score, so that the loop vectorises
            marks |= np.uint64(run[index] >= minimum) << np.uint64(index)
        while marks:
            lowest = marks & (~marks + np.uint64(1))
            indices[count] = start + (np.float64(lowest).view(np.int64) >> 52) - 1023
            count += 1
            marks ^= lowest
    for feature in range(whole, len(scores)):
        indices[count] = feature
        count += scores[feature] >= minimum
    return count


@kernel
def _kth_highest(values: Floats, k: int) -> float:
    """Return the k-th highest value, by quickselect without inner branches. Reorders `values`."""
    start, stop = 0, len(values)
    while True:
        a, b, c = values[start], values[(start + stop) // 2], values[stop - 1]
        pivot = max(min(a, b), min(max(a, b), c))
        higher = start
        for index in range(start, stop):
            value = values[np.uint64(index)]
            values[np.uint64(index)] = values[np.uint64(higher)]
            values[np.uint64(higher)] = value
            higher += value > pivot
        if higher >= k:
            stop = higher
            continue
        start = higher
        for index in range(higher, stop):
            value = values[np.uint64(index)]
            values[np.uint64(index)] = values[np.uint64(start)]
            values[np.uint64(start)] = value
            start += not value < pivot
        if start >= k:
            return pivot
