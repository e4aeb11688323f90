"""Turns a fitted estimator into coefficients, where its predictions prove that it is linear."""

from itertools import combinations
from typing import Any, get_args

import numpy as np

from harness.core.response import Responses
from harness.panel.format import Linear, count_scores
from harness.typing import Floats

_PROBES = 500


def predict_linear(model: Linear, X: Floats, classes: int) -> Responses:
    """Return values, or class codes and scores. Equal scores or votes go to the earlier class."""
    weights = np.array(model.weights)
    if model.limits:
        X = X.clip(*np.array([each or [-np.inf, np.inf] for each in model.limits]).T)
    # Not a matrix product, whose rounding depends on the other rows.
    scores = np.array([(weights * row).sum(axis=1) for row in X]) + model.intercepts
    if model.rule == "value":
        return Responses(scores[:, 0])
    if model.rule == "sign":
        return Responses((scores[:, 0] > 0).astype(np.int64), scores[:, 0])
    if model.rule == "highest":
        return Responses(scores.argmax(axis=1), scores)
    votes, margins = np.zeros((2, len(X), classes))
    for (first, second), score in zip(combinations(range(classes), 2), scores.T, strict=True):
        votes[np.arange(len(X)), np.where(score > 0, first, second)] += 1
        margins[:, first] += score
        margins[:, second] -= score
    # The votes, with their margins squeezed in between, as in `SVC.decision_function`.
    return Responses(votes.argmax(axis=1), votes + margins / (3 * (np.abs(margins) + 1)))


def class_weights(model: Linear, classes: int) -> Floats:
    """Return classes × columns of weights, of which only the differences between classes count."""
    weights = np.array(model.weights)
    if model.rule == "sign":
        return np.r_[np.zeros_like(weights), weights]
    if model.rule == "highest":
        return weights
    by_class = np.zeros((classes, weights.shape[1]))
    for (first, second), row in zip(combinations(range(classes), 2), weights, strict=True):
        by_class[first] += row / classes
        by_class[second] -= row / classes
    return by_class


def as_linear(estimator: Any, X: Floats, classes: int) -> Linear | None:
    """Return a model that predicts as `estimator` does, on the training rows and around them."""
    probes = _make_probes(X)
    if (folded := _fold_in_scaling(estimator, X, probes)) is None:
        return None
    weights, intercepts = folded
    expected = np.ravel(estimator.predict(probes.copy()))
    for rule in get_args(Linear.model_fields["rule"].annotation):
        if count_scores(rule, classes) == len(weights):
            model = Linear(rule=rule, weights=weights.tolist(), intercepts=intercepts.tolist())
            if np.array_equal(predict_linear(model, probes, classes).predicted, expected):
                return model
    return None


def as_linear_value(estimator: Any, X: Floats) -> Linear | None:
    """The same for a regressor, from its predictions along each axis. It must have `coef_`.

    If it clips its input, `limits_` must hold the lowest and the highest values, as 2 × columns.
    """
    if not hasattr(estimator[-1] if hasattr(estimator, "steps") else estimator, "coef_"):
        return None
    limits = getattr(estimator, "limits_", None)
    inside = X if limits is None else X.clip(*limits)
    centre = inside.mean(axis=0)
    stride = np.where(np.ptp(inside, axis=0) > 0, inside.max(axis=0) - centre, 1)
    origin, weights = float(np.ravel(estimator.predict(centre[None].copy()))[0]), []
    for axes in np.array_split(np.arange(len(centre)), 1 + len(centre) // _PROBES):
        points = centre + stride * (axes[:, None] == np.arange(len(centre)))
        weights += ((np.ravel(estimator.predict(points)) - origin) / stride[axes]).tolist()
    pairs = [] if limits is None else np.transpose(limits).tolist()
    stored = [each if np.isfinite(each).all() else None for each in pairs]
    model = Linear(
        rule="value",
        weights=[weights],
        intercepts=[origin - float(centre @ weights)],
        limits=stored if any(stored) else None,
    )
    expected = np.ravel(estimator.predict((probes := _make_probes(X)).copy()))
    error = np.abs(predict_linear(model, probes, 0).predicted - expected).max()
    return model if error <= 1e-6 * expected.std() + 1e-12 else None


def _make_probes(X: Floats) -> Floats:
    """Return the rows, and noisy blends of them, of which many fall near a boundary."""
    rng = np.random.default_rng(0)
    first, second = X[rng.integers(len(X), size=(2, _PROBES))]
    blends = first + (second - first) * rng.random((_PROBES, 1))
    noise = rng.normal(size=blends.shape) * X.std(axis=0) * rng.exponential(size=(_PROBES, 1))
    return np.vstack([X, blends + noise])


def _fold_in_scaling(estimator: Any, X: Floats, probes: Floats) -> tuple[Floats, Floats] | None:
    """Return the last step's coefficients on the raw scale, which hides a scaler's extremes."""
    steps = [step for _, step in getattr(estimator, "steps", [("", estimator)])]
    if not (hasattr(steps[-1], "coef_") and hasattr(steps[-1], "intercept_")):
        return None
    weights = np.atleast_2d(np.asarray(steps[-1].coef_, np.float64))
    centre, stride = X.mean(axis=0), np.where(np.ptp(X, axis=0) > 0, np.ptp(X, axis=0), 1)
    points = np.vstack([centre, centre + stride, probes])
    scaled = np.asarray(estimator[:-1].transform(points.copy())) if steps[:-1] else points
    if scaled.shape != points.shape or weights.shape[1:] != centre.shape:
        return None
    slopes = (scaled[1] - scaled[0]) / (points[1] - points[0])
    slack = 1e-4 * np.abs(scaled[1] - scaled[0])
    if not np.allclose(scaled - scaled[0], (points - centre) * slopes, rtol=1e-4, atol=slack):
        return None
    intercepts = np.ravel(steps[-1].intercept_) + weights @ (scaled[0] - slopes * centre)
    return weights * slopes, intercepts
