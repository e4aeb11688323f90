"""Helpers that several classifiers share."""

import numpy as np

import harness
from harness import Folds, Subsets
from harness.typing import Floats, Ints

MIN_EXPONENT = -60.0
"""`decay` falls no further, since subnormal float32 numbers are slow."""


def as_batch(X: Floats, train: Ints, test: Ints) -> tuple[Folds, Subsets]:
    """Describe one fit on all features as a batch of one fold and one subset."""
    return Folds.holding_out(len(X), [test], [train]), Subsets.of_arrays([np.arange(X.shape[1])])


def class_weight(balanced: bool) -> str | None:
    """Return scikit-learn's `class_weight` for the option `balanced`."""
    return "balanced" if balanced else None


@harness.kernel
def sort_by_class(
    codes: Ints, train: Ints, test: Ints, balanced: bool
) -> tuple[Ints, Ints, Floats]:
    """Order a fold's rows, and weigh its classes. `codes` are the classes of `train`.

    Returns the training rows class by class and then the test rows, unsigned for quicker indexing;
    where each class starts among them, and the last one ends; and the weight of a row of each
    class. Balanced, that is rows / (classes present · the class's rows), and otherwise 1.
    """
    classes = present = filled = 0
    for code in codes:
        classes = max(classes, code + 1)
    rows = np.empty(len(train) + len(test), np.uint64)
    starts, weights = np.empty(classes + 1, np.int64), np.empty(classes)
    starts[0] = 0
    for label in range(classes):
        for index in range(len(train)):
            if codes[index] == label:
                rows[filled] = train[index]
                filled += 1
        starts[label + 1] = filled
        present += filled > starts[label]
    for index in range(len(test)):
        rows[filled + index] = test[index]
    for label in range(classes):
        size = max(starts[label + 1] - starts[label], 1)
        weights[label] = filled / (present * size) if balanced else 1.0
    return rows, starts, weights


@harness.kernel
def decay(x: float) -> float:
    """Return exp(x) for x ≤ 0, to within 1e-14, as exp(x / 64)⁶⁴ by a short series.

    A loop that calls this is vectorised, and one that calls `exp` is not.
    """
    x = min(max(x, MIN_EXPONENT), 0.0) * (1 / 64)
    square = x * x
    low = x + square * (1 / 2 + x * (1 / 6))
    high = 1 / 24 + x * (1 / 120) + square * (1 / 720 + x * (1 / 5040) + square * (1 / 40320))
    value = 1 + (low + square * square * high)
    for _ in range(6):
        value *= value
    return value
