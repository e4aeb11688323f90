"""Scales features by their training rows, as `MinMaxScaler` and `StandardScaler` do."""

from typing import Any

import numpy as np

import harness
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
