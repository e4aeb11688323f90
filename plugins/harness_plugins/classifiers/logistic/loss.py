"""The loss that `LogisticRegression` minimises, and its gradient."""

from typing import NamedTuple

import numpy as np

import harness
from harness.typing import Floats, Ints

PADDING = 8
"""Rows and features are padded with zeros to a multiple of this, so that loops have no rest."""
MAX_PRODUCT = 1e200


class Problem(NamedTuple):
    """One fit. A point holds, class by class, an intercept and then the features' weights.

    Of two classes, only class 1 has any, and class 0 scores 0.
    """

    by_feature: Floats
    """A row of ones for the intercept, then features × rows, with the training rows first."""
    by_row: Floats
    """The transpose of its training rows."""
    starts: Ints
    """Where each class starts among the training rows, and the last one ends."""
    shares: Floats
    """The weight of a row of each class. Over all rows they sum to 1."""
    ridge: float
    scores: Floats
    """A workspace of classes × the length of `by_row`."""


@harness.kernel
def evaluate(problem: Problem, point: Floats, gradient: Floats) -> float:
    """Return Σ share · −log P(the row's class) + ½ ridge · ‖weights‖², and fill its `gradient`."""
    by_feature, by_row, starts, shares, ridge, scores = problem
    classes, width = len(shares), len(by_feature)
    weights, slopes = point.reshape(-1, width), gradient.reshape(-1, width)
    _multiply(weights, by_feature, scores, classes)
    loss, row = 0.0, np.uint64(0)
    for own in range(classes):
        share, product = shares[own], 1.0  # one logarithm of a product saves one for each row
        for _ in range(starts[own], starts[own + 1]):
            peak, total = scores[0, row], 0.0
            for label in range(1, classes):
                peak = max(peak, scores[label, row])
            loss += share * (peak - scores[own, row])
            for label in range(classes):
                score = scores[label, row]
                scores[label, row] = odds = np.exp(score - peak) if score < peak else 1.0
                total += odds
            for label in range(classes):  # the scores become the loss's derivatives by them
                scores[label, row] = scores[label, row] * (share / total) - share * (label == own)
            product, row = product * total, row + np.uint64(1)
            if product > MAX_PRODUCT:
                loss, product = loss + share * np.log(product), 1.0
        loss += share * np.log(product)
    _multiply(scores, by_row, slopes, classes)
    for index in range(len(point)):
        gradient[index] += ridge * point[index]
    loss += 0.5 * ridge * np.dot(point, point)
    for label in range(len(weights)):  # the intercepts have no penalty
        slopes[label, 0] -= ridge * weights[label, 0]
        loss -= 0.5 * ridge * weights[label, 0] ** 2
    return loss


@harness.kernel
def _multiply(left: Floats, right: Floats, product: Floats, classes: int) -> None:
    """Fill `product` with left · right, where the last rows of both are those of classes 1 and up.

    With more than two classes, weights and derivatives sum to 0 over the classes, which gives
    class 0's row. BLAS takes three times as long over a product with so few rows.
    """
    product[:] = 0
    factors, sums, columns = left[1 - classes :], product[1 - classes :], product.shape[1]
    for term in range(0, len(right), 4):
        # Unsigned indices need no test for wrapping round, which would stop the vectoriser.
        i, j, k, m = np.uint64(term), np.uint64(term + 1), np.uint64(term + 2), np.uint64(term + 3)
        for row in range(len(sums)):
            a, b, c, d = factors[row, i], factors[row, j], factors[row, k], factors[row, m]
            for column in range(columns):
                first = a * right[i, column] + b * right[j, column]
                sums[row, column] += first + (c * right[k, column] + d * right[m, column])
    if classes > 2:
        for row in range(len(sums)):
            for column in range(columns):
                product[0, column] -= sums[row, column]
