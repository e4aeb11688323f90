"""Measures of a feature's ranks."""

import numpy as np

import harness
from harness import Block
from harness.typing import Floats, Ints
from harness_plugins.measures.contingency import BINS, count_bins
from harness_plugins.measures.sorting import sort_order


@harness.featurewise
def spearman(block: Block) -> Floats:
    """The correlation ratio of the ranks: |Spearman's ρ| for two classes."""
    _, rank_sums, ties = block.shared(count_bins, BINS)
    sizes = block.counts[:, :, None].astype(np.float64)
    rows = sizes.sum(axis=1)
    excess = rank_sums - sizes * (rows[:, None] + 1) / 2
    between = (excess * excess / np.maximum(sizes, 1)).sum(axis=1)
    return np.sqrt(12 * between / (rows**3 - rows - ties))


@harness.featurewise
def auc(block: Block) -> Floats:
    """max(AUC, 1 − AUC) of the feature itself, averaged over pairs of classes."""
    scores = np.zeros((len(block.labels), block.features))
    _sum_rank_differences(
        block.values, sort_order(block.values), block.labels, block.counts, scores
    )
    present = np.count_nonzero(block.counts, axis=1)[:, None]
    return 0.5 + scores / (present * (present - 1))


@harness.kernel
def _sum_rank_differences(
    values: Floats, order: Ints, labels: Ints, sizes: Ints, scores: Floats
) -> None:
    """Add |P(a > b) − P(b > a)| for each pair of present classes to views × features.

    `values` and its sort `order` are features × rows, `labels` is views × rows, and `sizes` is
    views × classes.
    """
    views, classes = sizes.shape
    below, wins = np.empty(classes + 1, np.int64), np.empty((classes + 1, classes), np.int64)
    for feature in range(len(values)):
        column, ordered = values[feature], order[feature]
        for view in range(views):
            below[:], wins[:] = 0, 0
            counted = 0
            for row in ordered:
                while column[ordered[counted]] < column[row]:
                    below[labels[view, ordered[counted]]] += 1
                    counted += 1
                for label in range(classes):
                    wins[labels[view, row], label] += below[label]
            for a in range(classes):
                for b in range(a):
                    pairs = max(sizes[view, a] * sizes[view, b], 1)
                    scores[view, feature] += abs(wins[a, b] - wins[b, a]) / pairs
