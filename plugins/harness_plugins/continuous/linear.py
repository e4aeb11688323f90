"""What ridge and Cox ridge share: scaling, and the fast route over subsets and folds."""

from collections.abc import Callable
from typing import Annotated, TypeAlias

import numpy as np
from annotated_types import Ge

import harness
from harness import Folds, Subsets
from harness.typing import Floats, Ints

Penalty: TypeAlias = Annotated[float, Ge(0)] | None
Fit: TypeAlias = Callable[[Floats, Ints, Subsets], tuple[Floats, float]]
"""`fit(values, rows, subsets)` takes features × rows of standardised values, and which rows those
are. It returns a weight for each of `subsets.features`, and the intercept of all subsets."""

ROUNDING = 16 * np.finfo(np.float64).eps


def fit_linear(fit: Fit, X: Floats, train: Ints) -> tuple[Floats, float]:
    """Fit one model on the `train` rows. Return its coefficients and intercept on X's scale."""
    features = np.arange(X.shape[1])
    values, means, factors = standardise(X, train, features)
    weights, intercept = fit(values, train, Subsets(features, np.array([0, len(features)])))
    coefficients = weights * factors
    return coefficients, float(intercept - coefficients @ means)


def cross_validate(
    fit: Fit,
    X: Floats,
    folds: Folds,
    subsets: Subsets,
    prepare: Callable[[Floats, Ints], Floats] = lambda X, train: X,
) -> Floats:
    """Return the predictions for subsets × held-out rows. Each fold scales a feature only once.

    `prepare(X, train)` may change the values first, by what it learns from the training rows.
    """
    used, subsets = subsets.compact()
    answers, X = np.empty((len(subsets), len(folds.held_out))), X.T[used].T
    for (train, test), fold in zip(folds, folds.slices(), strict=True):
        prepared = prepare(X, train)
        values, means, factors = standardise(prepared, train, np.arange(len(used)))
        weights, intercept = fit(values, train, subsets)
        held_out = (prepared.T.take(test, axis=1) - means[:, None]) * factors[:, None]
        # Not a matrix product, which would round equal samples differently and break ties.
        terms = held_out[subsets.features] * weights[:, None]
        answers[:, fold] = np.add.reduceat(terms, subsets.bounds[:-1]) + intercept
    return answers


def take_features(values: Floats, features: Ints) -> Floats:
    """Return `values[features]`, without a copy if that is all of them in order."""
    is_whole = len(features) == len(values) and (features[1:] > features[:-1]).all()
    return values if is_whole else values[features]


def predict_linear(X: Floats, coefficients: Floats, intercept: float) -> Floats:
    """Return X·coefficients + intercept, in a way that gives equal samples equal predictions."""
    return np.multiply(X, coefficients, order="C").sum(axis=1) + intercept


def standardise(X: Floats, rows: Ints, features: Ints) -> tuple[Floats, Floats, Floats]:
    """Return features × rows with mean 0 and variance 1, the means, and the factors applied.

    A constant feature has the factor 0.
    """
    values = np.empty((len(features), len(rows)))
    means, factors = np.empty((2, len(features)))
    by_feature = np.ascontiguousarray(X.T, np.float64).view()
    by_feature.flags.writeable = False  # so that the kernel is compiled for one type
    _standardise(by_feature, rows, features, values, means, factors)
    return values, means, factors


@harness.kernel
def _standardise(
    by_feature: Floats, rows: Ints, features: Ints, values: Floats, means: Floats, factors: Floats
) -> None:
    """Deviations are taken from the first row, so that a large offset costs no precision."""
    ones = np.ones(len(rows))
    for index in range(len(features)):
        source, own = by_feature[features[index]], values[index]
        first = source[rows[0]]
        for row in range(len(rows)):
            own[row] = source[np.uint64(rows[row])] - first
        shift = np.dot(own, ones) / len(rows)
        deviation = np.sqrt(max(np.dot(own, own) / len(rows) - shift * shift, 0.0))
        factor = 1 / deviation if deviation > ROUNDING * abs(first) else 0.0
        for row in range(len(rows)):
            own[row] = (own[row] - shift) * factor
        means[index], factors[index] = first + shift, factor
