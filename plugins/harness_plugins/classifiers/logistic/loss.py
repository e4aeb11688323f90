"""The loss that `LogisticRegression` minimises, and its gradient.

Of two classes, only class 1 has weights. With K > 2 each class has its own, but they sum to 0 at
every step. So K − 1 rows z of weights are kept, in an orthonormal basis that leaves every step the
same. With S = Σ z, class 0 has the weights −S / √K, and class j has zⱼ + S · (tilt − 1 / √K), where
tilt = 1 / (√K + 1). Scores may all be shifted alike, so class j can score by zⱼ alone, and class 0
by −tilt · S.
"""

from typing import NamedTuple

import numpy as np

import harness
from harness.typing import Floats, Ints
from harness_plugins.classifiers.common import decay

PADDING = 4
"""Rows and features are padded with zeros to a multiple of this, so that loops have no rest."""
MAX_PRODUCT = 1e200


class Problem(NamedTuple):
    """One fit. A point holds, for each class but 0, an intercept and then the features' weights."""

    by_feature: Floats
    """A row of ones for the intercept, and then features × training rows."""
    by_row: Floats
    """Its transpose."""
    starts: Ints
    """Where each class starts among the training rows, and the last one ends."""
    shares: Floats
    """The weight of a row of each class. Over all rows they sum to 1."""
    ridge: float
    tilt: float
    """0 for two classes."""
    scores: Floats
    """A workspace of (classes + 2) × rows."""


@harness.kernel
def lay_out(
    scaled: Floats, subset: Ints, trained: int, classes: int
) -> tuple[Floats, Floats, Floats, Floats]:
    """Return `by_feature`, `by_row`, the held-out rows in the form of `by_row`, and `scores`.

    `scaled` is features × rows, of which the first `trained` are training rows. The arrays are
    made here because numba aligns them to whole vectors, and numpy does not.
    """
    width, rows = -(-(1 + len(subset)) // PADDING) * PADDING, -(-trained // PADDING) * PADDING
    by_feature, by_row = np.zeros((width, rows)), np.zeros((rows, width))
    held_out = np.zeros((scaled.shape[1] - trained, width))
    for row in range(trained):
        by_feature[0, row] = by_row[row, 0] = 1
    for row in range(len(held_out)):
        held_out[row, 0] = 1
    for index in range(len(subset)):
        source, target = np.uint64(subset[index]), np.uint64(index + 1)
        for row in range(trained):
            by_feature[target, row] = by_row[row, target] = scaled[source, row]
        for row in range(len(held_out)):
            held_out[row, target] = scaled[source, np.uint64(trained + row)]
    return by_feature, by_row, held_out, np.zeros((classes + 2, rows))


@harness.kernel
def evaluate(problem: Problem, point: Floats, gradient: Floats) -> float:
    """Return Σ share · −log P(the row's class) + ½ ridge · ‖weights‖², and fill its `gradient`."""
    by_feature, by_row, starts, shares, ridge, tilt, scores = problem
    classes, width = len(shares), len(by_feature)
    weights, slopes = point.reshape(classes - 1, width), gradient.reshape(classes - 1, width)
    scores[:] = 0
    others, peaks, totals = scores[1:classes], scores[classes], scores[classes + 1]
    _add_product(weights, by_feature, others)
    for label in range(classes - 1):
        for row in range(len(peaks)):
            scores[0, row] -= tilt * others[label, row]
            peaks[row] = max(peaks[row], others[label, row])
    for row in range(len(peaks)):  # the scores differ in sign, so starting at 0 changes no peak
        peaks[row] = max(peaks[row], scores[0, row])
    loss = 0.0
    for label in range(classes):
        shortfall = 0.0
        for row in range(np.uint64(starts[label]), np.uint64(starts[label + 1])):
            shortfall += peaks[row] - scores[label, row]
        loss += shares[label] * shortfall
        for row in range(len(peaks)):
            scores[label, row] = odds = decay(scores[label, row] - peaks[row])
            totals[row] += odds
    for label in range(classes):
        product = 1.0  # one logarithm of a product saves one for each row
        for row in range(np.uint64(starts[label]), np.uint64(starts[label + 1])):
            scores[label, row] -= totals[row]
            product *= totals[row]
            totals[row] = shares[label] / totals[row]
            if product > MAX_PRODUCT:
                loss, product = loss + shares[label] * np.log(product), 1.0
        loss += shares[label] * np.log(product)
    for label in range(classes - 1):  # the scores become the loss's derivatives by them
        for row in range(len(peaks)):
            others[label, row] = totals[row] * (others[label, row] - tilt * scores[0, row])
    for index in range(len(point)):
        gradient[index] = ridge * point[index]
    for label in range(classes - 1):  # the intercepts have no penalty
        slopes[label, 0] = 0
    loss += 0.5 * np.dot(point, gradient)
    _add_product(others, by_row, slopes)
    return loss


@harness.kernel
def is_flat(problem: Problem, gradient: Floats, tolerance: float) -> bool:
    """Whether every derivative by a class's own weight or intercept is within the `tolerance`."""
    width, classes = len(problem.by_feature), len(problem.shares)
    of_first = 1 / np.sqrt(classes) if problem.tilt else 0.0
    for feature in range(width):
        total = 0.0
        for index in range(feature, len(gradient), width):
            total += gradient[index]
        steepest = abs(of_first * total)
        for index in range(feature, len(gradient), width):
            steepest = max(steepest, abs(gradient[index] + total * (problem.tilt - of_first)))
        if steepest > tolerance:
            return False
    return True


@harness.kernel
def _add_product(left: Floats, right: Floats, sums: Floats) -> None:
    """Add left · right to `sums`. With so few rows, BLAS takes three times as long."""
    for term in range(0, len(right), PADDING):
        # Unsigned indices need no test for wrapping round, which would stop the vectoriser.
        i, j, k, m = np.uint64(term), np.uint64(term + 1), np.uint64(term + 2), np.uint64(term + 3)
        for row in range(len(sums)):
            a, b, c, d = left[row, i], left[row, j], left[row, k], left[row, m]
            for column in range(sums.shape[1]):
                first = a * right[i, column] + b * right[j, column]
                sums[row, column] += first + (c * right[k, column] + d * right[m, column])
