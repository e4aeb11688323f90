"""Each class's mean and variance for every view."""

from typing import NamedTuple, TypeAlias

import numpy as np

import harness
from harness import Block
from harness.typing import Floats, Ints

FourRows: TypeAlias = tuple[Floats, Floats, Floats, Floats]


class Moments(NamedTuple):
    """Class means and variances, as views × classes × features. An absent class has 0."""

    means: Floats
    """Measured from `origin`, so that a large offset costs no precision."""
    variances: Floats
    """Population variances: exactly 0 where a class does not vary."""
    origin: Floats
    """Views × features: the values of each view's first row."""


def moments(block: Block) -> Moments:
    """Compute each class's mean and variance. Call it as `block.shared(moments)`."""
    shape = len(block.labels), block.classes, block.features
    origin = block.by_row[(block.labels < block.classes).argmax(axis=1)]
    result = Moments(np.zeros(shape), np.zeros(shape), origin)
    _moments(block.by_row, block.labels, *result)
    return result


def total_variance(block: Block, of_classes: Moments) -> Floats:
    """Return the population variance over all classes, as views × features."""
    shares = (block.counts / block.counts.sum(axis=1, keepdims=True))[:, :, None]
    apart = of_classes.means - (shares * of_classes.means).sum(axis=1, keepdims=True)
    return (shares * (of_classes.variances + apart * apart)).sum(axis=1)


@harness.kernel
def _moments(
    by_row: Floats, labels: Ints, means: Floats, variances: Floats, origin: Floats
) -> None:
    """Fill views × classes × features from `by_row` (rows × features) and `labels` (views × rows).

    It sums deviations from each class's first row, which keeps a single pass accurate.
    """
    views, classes, features = means.shape
    rows = np.empty(len(by_row), np.int64)
    for view in range(views):
        for label in range(classes):
            size = find_rows(labels[view], label, rows)
            if not size:
                continue
            sums, squares, first = means[view, label], variances[view, label], by_row[rows[0]]
            for start in range(0, size, 4):
                a, b, c, d = four_rows(by_row, rows[:size], start)
                for feature in range(features):
                    zero, total, square = first[feature], sums[feature], squares[feature]
                    p, q = a[feature] - zero, b[feature] - zero
                    r, s = c[feature] - zero, d[feature] - zero
                    sums[feature] = total + p + q + r + s
                    squares[feature] = square + p * p + q * q + r * r + s * s
            for feature in range(features):
                shift = sums[feature] / size
                squares[feature] = max(squares[feature] / size - shift * shift, 0.0)
                sums[feature] = first[feature] - origin[view, feature] + shift


@harness.kernel
def find_rows(labels: Ints, label: int, rows: Ints) -> int:
    """Fill the start of `rows` with those that have the label, and return their number."""
    size = 0
    for row in range(len(labels)):
        if labels[row] == label:
            rows[size] = row
            size += 1
    return size


@harness.kernel
def four_rows(by_row: Floats, rows: Ints, start: int) -> FourRows:
    """Return four of `rows` from `start` on. Beyond their end, the first of all stands in.

    A loop over features is bound by memory, and with four rows it reads its totals less often.
    """
    size = len(rows)
    return (
        by_row[rows[start]],
        by_row[rows[start + 1 if start + 1 < size else 0]],
        by_row[rows[start + 2 if start + 2 < size else 0]],
        by_row[rows[start + 3 if start + 3 < size else 0]],
    )
