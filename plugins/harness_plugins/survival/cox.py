"""Cox's model with a ridge penalty."""

from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

import harness
from harness import Folds, Responses, Subsets
from harness.typing import Floats, Ints
from harness_plugins.continuous.linear import (
    cross_validate,
    fit_linear,
    predict_linear,
    take_features,
)
from harness_plugins.survival.risk_sets import (
    RiskSets,
    apply_curvature,
    baseline_hazard,
    find_risk_sets,
    partial_loss,
    step_value,
    survival_probability,
)
from harness_plugins.survival.winsorising import find_limits

BASE_PENALTY = 50.0
"""The default penalty is this plus the number of features. As a prior, that gives one feature a log
hazard ratio of about ±0.14 for each standard deviation, and thousands together about ±1."""
TOLERANCE, SEARCH_TOLERANCE = 1e-8, 1e-4
"""A fit ends when the gradient has fallen to this share of its first length."""
NEWTON_STEPS, INNER_STEPS, HALVINGS = 50, 200, 30


def fit_cox(
    y: NDArray[Any],
    values: Floats,
    rows: Ints,
    subsets: Subsets,
    *,
    penalty: float | None,
    n_covariates: int = 0,
    row_studies: Ints | None = None,
    tolerance: float = TOLERANCE,
) -> tuple[Floats, float]:
    """Minimise the partial loss + ½·penalty·|w|² for each subset of features × rows.

    The last `n_covariates` features of each subset are not penalised.
    """
    sets = find_risk_sets(y[rows], None if row_studies is None else row_studies[rows])
    weights = np.zeros(len(subsets.features))
    for start, stop in pairwise(subsets.bounds.tolist()):
        count, penalties = stop - start - n_covariates, np.zeros(stop - start)
        penalties[:count] = BASE_PENALTY + count if penalty is None else penalty
        own = take_features(values, subsets.features[start:stop])
        _minimise(own, sets, penalties, tolerance, weights[start:stop])
    return weights, 0.0


@harness.kernel
def _minimise(
    values: Floats, sets: RiskSets, penalties: Floats, tolerance: float, weights: Floats
) -> None:
    """Move `weights` from 0 to the optimum by Newton's method. `values` is features × rows."""
    features, rows = values.shape
    state, risks, trial = np.empty((3, rows)), np.zeros(rows), np.empty(rows)
    by_row, change = np.empty(rows), np.empty(rows)
    descent, step = np.empty(features), np.empty(features)
    loss, first = partial_loss(sets, risks, state), 0.0
    for _ in range(NEWTON_STEPS):
        for row in range(rows):
            by_row[sets.rows[row]] = sets.events[row] - state[2, row]
        np.dot(values, by_row, descent)
        for feature in range(features):
            descent[feature] -= penalties[feature] * weights[feature]
        length = np.sqrt(np.dot(descent, descent))
        first = max(first, length, 1.0)
        if length <= tolerance * first:
            return
        enough = max(length * min(0.05, length / first), 0.5 * tolerance * first)
        _find_step(values, sets, state, penalties, descent, enough, step, change)
        share = 1.0
        for _ in range(HALVINGS):
            for row in range(rows):
                trial[row] = risks[row] + share * change[row]
            lower = partial_loss(sets, trial, state)
            for feature in range(features):
                lower += penalties[feature] * (weights[feature] + share * step[feature]) ** 2 / 2
            if lower <= loss + 1e-12 * abs(loss):
                break
            share /= 2
        else:
            return
        for feature in range(features):
            weights[feature] += share * step[feature]
        loss, risks, trial = lower, trial, risks


@harness.kernel
def _find_step(
    values: Floats,
    sets: RiskSets,
    state: Floats,
    penalties: Floats,
    residual: Floats,
    enough: float,
    step: Floats,
    change: Floats,
) -> None:
    """Solve Hessian × step = `residual` by conjugate gradients, which never form the Hessian.

    It stops when `residual` is no longer than `enough`. `change` gets the effect on the risks.
    """
    features, rows = values.shape
    direction, curved = residual.copy(), np.empty(features)
    by_row, moved, bent = np.empty(rows), np.empty(rows), np.empty(rows)
    step[:], change[:] = 0.0, 0.0
    square = np.dot(residual, residual)
    for _ in range(INNER_STEPS):
        np.dot(direction, values, by_row)
        for row in range(rows):
            moved[row] = by_row[sets.rows[row]]
        apply_curvature(sets, state, moved, bent)
        for row in range(rows):
            by_row[sets.rows[row]] = bent[row]
        np.dot(values, by_row, curved)
        for feature in range(features):
            curved[feature] += penalties[feature] * direction[feature]
        curvature = np.dot(direction, curved)
        if not curvature > 0:
            return
        size = square / curvature
        for feature in range(features):
            step[feature] += size * direction[feature]
            residual[feature] -= size * curved[feature]
        for row in range(rows):
            change[row] += size * moved[row]
        previous, square = square, np.dot(residual, residual)
        if square <= enough * enough:
            return
        for feature in range(features):
            direction[feature] = residual[feature] + square / previous * direction[feature]


def predict_subsets(
    X: Floats,
    y: NDArray[Any],
    folds: Folds,
    subsets: Subsets,
    *,
    winsorise: float = 0.0,
    risk_horizon: float | None = None,
    **options: Any,
) -> Floats:
    fit = partial(fit_cox, y, tolerance=SEARCH_TOLERANCE, **options)
    prepare = partial(_winsorised, share=winsorise, n_covariates=options.get("n_covariates", 0))
    return cross_validate(fit, X, folds, subsets, prepare)


def respond(
    X: Floats,
    y: NDArray[Any],
    train: Ints,
    test: Ints,
    *,
    winsorise: float = 0.0,
    risk_horizon: float | None = None,
    **options: Any,
) -> Responses:
    X = _winsorised(X, train, winsorise, options.get("n_covariates", 0))
    risks = predict_linear(X, *fit_linear(partial(fit_cox, y, **options), X, train))
    if risk_horizon is None:
        return Responses(risks[test])
    hazard = step_value(*baseline_hazard(y[train], risks[train]), risk_horizon, 0.0)
    return Responses(risks[test], None, 1 - survival_probability(hazard, risks[test]))


def _winsorised(X: Floats, train: Ints, share: float, n_covariates: int) -> Floats:
    return X.clip(*find_limits(X[train], share, n_covariates)) if share else X
