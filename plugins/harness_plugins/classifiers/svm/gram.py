"""The matrix of kernel values between a fold's rows, over subsets of its features."""

import numpy as np

import harness
from harness.typing import Floats, Ints
from harness_plugins.classifiers._simd import LANES
from harness_plugins.classifiers._simd.products import CHUNK, TILE, add_tile
from harness_plugins.classifiers.common import decay
from harness_plugins.classifiers.svm.constants import BY_VARIANCE

ROUNDING = 1e-6
"""Rows are equal if their squared distance is below this share of their squared lengths."""


@harness.kernel
def fill_gram(scaled: Floats, subset: Ints, rows: int, trained: int, gram: Floats) -> None:
    """Fill gram[s, t] = Σ scaled[f, s] · scaled[f, t] over f in `subset`, for s < `trained`.

    `scaled` is features × rows, and `gram` is `trained` × rows, with `SPARE` more of each.
    """
    for column in range(0, rows, LANES):
        end = min(column + LANES, trained)
        for start in range(0, len(subset), CHUNK):
            chunk = subset[start : start + CHUNK]
            for row in range(0, end, TILE):
                add_tile(scaled, scaled, chunk, row, column, start > 0, gram)
        if column < trained:  # what lies below the diagonal is copied, while it is in the cache
            for row in range(column):
                for offset in range(LANES):
                    above, below = np.uint64(row), np.uint64(column + offset)
                    gram[below, above] = gram[above, below]


@harness.kernel
def measure_rows(scaled: Floats, subset: Ints, trained: int, gamma: float) -> tuple[Floats, float]:
    """Return each row's squared length over `subset`, and the value that `gamma` stands for."""
    lengths = np.zeros(scaled.shape[1])
    for feature in subset:
        for row in range(len(lengths)):
            lengths[row] += np.float64(scaled[feature, row]) ** 2
    if gamma == BY_VARIANCE:  # of standardised features, it is 1 / those that are not constant
        total = 0.0
        for row in range(trained):
            total += lengths[row]
        gamma = 1 / max(np.rint(total / trained), 1.0)
    return lengths, gamma


@harness.kernel
def apply_gaussian(products: Floats, left: Floats, right: Floats, gamma: float) -> None:
    """Turn inner products into exp(−gamma · distance²), given their rows' squared lengths."""
    for row in range(len(left)):
        own, cells = left[row], products[row]
        for column in range(len(right)):
            both = own + right[column]
            distance = both - 2.0 * cells[column]
            cells[column] = decay(-gamma * distance if distance > ROUNDING * both else 0.0)
