"""The fit criterion."""

import numpy as np

import harness
from harness import Block
from harness.typing import Floats, Ints
from harness_plugins.measures.moments import FourRows, find_rows, four_rows, moments, total_variance

VARIANCE_FLOOR = 1e-12
TIE = 1 - 1e-12
"""A later class wins only below this share of the best distance, so rounding breaks no tie."""
TINY = 1e-300
"""Lets the earlier class win where both distances are 0."""


@harness.featurewise
def fit_criterion(block: Block) -> Floats:
    """The share of rows whose own class minimises |x − μ| / σ²."""
    of_classes = block.shared(moments)
    floor = VARIANCE_FLOOR * total_variance(block, of_classes)
    weights = 1 / np.maximum(of_classes.variances, floor[:, None])
    hits = np.zeros(floor.shape, np.int64)
    _count_hits(
        block.by_row, block.labels, block.counts, of_classes.origin, of_classes.means, weights, hits
    )
    return hits / block.counts.sum(axis=1, keepdims=True)


@harness.kernel
def _count_hits(
    by_row: Floats,
    labels: Ints,
    sizes: Ints,
    origin: Floats,
    means: Floats,
    weights: Floats,
    hits: Ints,
) -> None:
    """Count, in views × features, the rows that no other class fits better than their own.

    A class fits by |x − mean| · weight. `by_row` is rows × features, `labels` views × rows, and
    `means` and `weights` are views × classes × features.
    """
    views, classes, features = means.shape
    unbeaten, rows = np.empty(features, np.int64), np.empty(len(by_row), np.int64)
    for view in range(views):
        zero, counted = origin[view], hits[view]
        for own in range(classes):
            size = find_rows(labels[view], own, rows)
            for start in range(0, size, 4):
                unbeaten[:] = (1 << min(4, size - start)) - 1
                for rival in range(classes):
                    if rival != own and sizes[view, rival]:
                        four = four_rows(by_row, rows[:size], start)
                        _drop_beaten(four, zero, means[view], weights[view], own, rival, unbeaten)
                for feature in range(features):
                    bits = unbeaten[feature]
                    counted[feature] += (bits & 1) + (bits >> 1 & 1) + (bits >> 2 & 1) + (bits >> 3)


@harness.kernel
def _drop_beaten(
    four: FourRows, zero: Floats, means: Floats, weights: Floats, own: int, rival: int, bits: Ints
) -> None:
    """Clear the bit of each of four rows that the class `rival` fits better than its `own`."""
    (a, b, c, d), own_mean, own_weight = four, means[own], weights[own]
    mean, weight = means[rival], weights[rival]
    margin, slack = (TIE, 0.0) if rival < own else (1 / TIE, TINY)
    for feature in range(len(bits)):
        pair = own_mean[feature], own_weight[feature], mean[feature], weight[feature] * margin
        bits[feature] &= (
            _wins(a[feature] - zero[feature], pair, slack)
            | _wins(b[feature] - zero[feature], pair, slack) << 1
            | _wins(c[feature] - zero[feature], pair, slack) << 2
            | _wins(d[feature] - zero[feature], pair, slack) << 3
        )


@harness.kernel
def _wins(value: float, pair: tuple[float, float, float, float], slack: float) -> int:
    """Return 1 if the first mean and weight of the `pair` fit the value better than the second."""
    own_mean, own_weight, mean, weight = pair
    return int(abs(value - own_mean) * own_weight < abs(value - mean) * weight + slack)
