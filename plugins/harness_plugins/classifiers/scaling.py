"""Scales features by their training rows, as `MinMaxScaler` and `StandardScaler` do."""

from typing import Any

import numpy as np

import harness
from harness import Subsets
from harness.typing import Floats, Ints

EPSILON = np.finfo(np.float64).eps
MIN_RANGE = 10 * EPSILON
"""`MinMaxScaler` leaves a feature with a smaller range unscaled."""
MAX_SCALED = 1e12
"""A held-out value is kept within this size, so that no float32 product overflows."""


def after_standard_scaler(estimator: Any) -> Any:
    """Return a pipeline that standardises the features for a scikit-learn estimator."""
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    return make_pipeline(StandardScaler(), estimator)


def standardise(X: Floats, rows: Ints, trained: int, subsets: Subsets) -> tuple[Floats, Subsets]:
    """Standardise each distinct feature of a batch once, by the first `trained` of `rows`.

    Returns those features × `rows`, and the subsets as indices among them.
    """
    indices, distinct = renumber(subsets.features)
    scaled = np.empty((len(distinct), len(rows)))
    scale(X.T, rows, trained, distinct, True, scaled)
    return scaled, Subsets(indices, subsets.bounds)


@harness.kernel
def scale(
    values: Floats, rows: Ints, trained: int, features: Ints, standard: bool, scaled: Floats
) -> None:
    """Centre each feature on the first `trained` of `rows`, and divide it by its spread there.

    The spread is the standard deviation if `standard`, and else the range. `values` is all
    features × all rows. `scaled` is `features` × `rows`, and any further columns are set to 0.

    Where a model has an intercept the origin is arbitrary, and centring keeps float32 accurate.
    """
    raw = np.empty(len(rows))
    for index in range(len(features)):
        column = values[features[index]]
        low, high, total = np.inf, -np.inf, 0.0
        for row in range(trained):
            raw[row] = value = column[rows[row]]
            low, high, total = min(low, value), max(high, value), total + value
        for row in range(trained, len(rows)):
            raw[np.uint64(row)] = column[rows[np.uint64(row)]]
        centre = total / trained if high > low else low
        spread, least = high - low, MIN_RANGE
        if standard:
            squares = 0.0
            for row in range(trained):
                squares += (raw[row] - centre) * (raw[row] - centre)
            # `StandardScaler` takes a deviation within the mean's rounding error for none.
            spread, least = np.sqrt(squares / trained), trained * EPSILON * abs(centre)
        factor = 1 / spread if spread > least else 1.0
        for row in range(len(rows)):
            scaled[index, row] = max(-MAX_SCALED, min((raw[row] - centre) * factor, MAX_SCALED))
        for row in range(len(rows), scaled.shape[1]):
            scaled[index, np.uint64(row)] = 0


@harness.kernel
def renumber(features: Ints) -> tuple[Ints, Ints]:
    """Return each feature's index among the distinct features, and those, by a hash table."""
    size = 2
    while size < 2 * len(features):
        size *= 2
    table = np.zeros(size, np.int64)
    indices, distinct, count = (
        np.empty(len(features), np.int64),
        np.empty(len(features), np.int64),
        0,
    )
    for entry in range(len(features)):
        slot = (features[entry] * 2654435761 >> 8) & (size - 1)
        while table[slot] and distinct[table[slot] - 1] != features[entry]:
            slot = (slot + 1) & (size - 1)
        if not table[slot]:
            distinct[count] = features[entry]
            count += 1
            table[slot] = count
        indices[entry] = table[slot] - 1
    return indices, distinct[:count]
