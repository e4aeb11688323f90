"""Ridge regression, whose penalty is chosen by leave-one-out error."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from harness import Folds, Responses, Subsets
from harness.typing import Floats, Ints
from harness_plugins.continuous.linear import (
    cross_validate,
    fit_linear,
    predict_linear,
    take_features,
)

PENALTIES = np.logspace(3, -4, 29)
"""The candidates, as multiples of the number of features. Among equals the heaviest wins."""
NEGLIGIBLE = 1e-10
STACK_CELLS = 100_000


def fit_ridge(
    y: Floats,
    values: Floats,
    rows: Ints,
    subsets: Subsets,
    *,
    penalty: float | None,
    n_covariates: int = 0,
) -> tuple[Floats, float]:
    """Minimise |y − Xw|² + penalty·|w|² for each subset of features × rows.

    The last `n_covariates` features are the same in every subset, and are not penalised.
    """
    mean, weights = y[rows].mean(), np.empty(len(subsets.features))
    for positions in _stack_by_size(subsets, len(rows)):
        stack = take_features(values, subsets.features[positions.ravel()])
        stack = stack.reshape(*positions.shape, -1)
        weights[positions] = _fit_stack(stack, y[rows] - mean, penalty, n_covariates)
    return weights, mean


def _stack_by_size(subsets: Subsets, rows: int) -> Iterator[Ints]:
    """Yield where some subsets of one size lie in `subsets.features`, as subsets × size."""
    sizes = subsets.sizes
    for size in set(sizes.tolist()):
        starts, count = subsets.bounds[:-1][sizes == size], max(1, STACK_CELLS // (size * rows))
        for first in range(0, len(starts), count):
            yield starts[first : first + count, None] + np.arange(size)


def _fit_stack(values: Floats, centred: Floats, penalty: float | None, n_covariates: int) -> Floats:
    """Return the weights as models × features, for models × features × rows."""
    count, rows = values.shape[1] - n_covariates, len(centred)
    features, covariates = values[:, :count], values[0, count:]
    if not n_covariates:
        return _solve(features, centred, np.full(rows, 1 / rows), penalty)
    inverse = np.linalg.pinv(covariates, NEGLIGIBLE)
    weights = np.empty(values.shape[:2])
    if count:
        leverages = 1 / rows + (inverse * covariates.T).sum(axis=1)
        adjusted = (each - each @ inverse @ covariates for each in (features, centred))
        weights[:, :count] = _solve(next(adjusted), next(adjusted), leverages, penalty)
    weights[:, count:] = ((centred - weights[:, None, :count] @ features) @ inverse)[:, 0]
    return weights


def _solve(values: Floats, y: Floats, leverages: Floats, penalty: float | None) -> Floats:
    """Return models × features. `leverages` are those of the unpenalised part of the model."""
    squares, basis = _decompose(values)
    projections = basis @ y
    if penalty is None:
        candidates = PENALTIES * values.shape[1]
        kept = squares[:, None] / (squares[:, None] + candidates[:, None])
        residuals = y - (kept * projections[:, None]) @ basis
        residuals /= np.maximum(1 - leverages - kept @ np.square(basis), NEGLIGIBLE)
        squares = squares + candidates[np.square(residuals).sum(axis=2).argmin(axis=1), None]
    else:
        squares = squares + penalty
    return (values @ (basis.swapaxes(1, 2) @ (projections / squares)[:, :, None]))[:, :, 0]


def _decompose(values: Floats) -> tuple[Floats, Floats]:
    """Return the squared singular values, and the vectors as models × components × rows.

    It works on the smaller Gram matrix. A component without variance gets a vector of zeros.
    """
    by_row, is_wide = values.swapaxes(1, 2), values.shape[1] > values.shape[2]
    squares, vectors = np.linalg.eigh(by_row @ values if is_wide else values @ by_row)
    is_real = squares > NEGLIGIBLE * np.maximum(squares[:, -1:], 1)
    squares, basis = np.where(is_real, squares, 1), vectors.swapaxes(1, 2) * is_real[:, :, None]
    return squares, basis if is_wide else basis @ values / np.sqrt(squares)[:, :, None]


def predict_subsets(X: Floats, y: Floats, folds: Folds, subsets: Subsets, **options: Any) -> Floats:
    return cross_validate(partial(fit_ridge, y, **options), X, folds, subsets)


def respond(X: Floats, y: Floats, train: Ints, test: Ints, **options: Any) -> Responses:
    model = fit_linear(partial(fit_ridge, y, **options), X, train)
    return Responses(predict_linear(X[test], *model))
