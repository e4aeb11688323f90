"""The classifier `logistic`, and its fast route."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

import harness
from harness import Positive
from harness.typing import Floats, Ints
from harness_plugins.classifiers.common import class_weight, sort_by_class
from harness_plugins.classifiers.logistic.lbfgs import MAX_ITERATIONS, minimise
from harness_plugins.classifiers.logistic.loss import PADDING, Problem
from harness_plugins.classifiers.routes import fast_routes
from harness_plugins.classifiers.scaling import after_standard_scaler, scale


def _score_classes(
    X: Floats,
    codes: Ints,
    train: Ints,
    test: Ints,
    subsets: Iterable[Ints],
    *,
    C: float,
    balanced: bool,
) -> Iterator[Floats]:
    """Fit each subset on the `train` rows, and yield the scores of `test` rows × classes."""
    rows, starts, class_weights = sort_by_class(codes, train, test, balanced)
    trained, classes = len(train), len(class_weights)
    shares, workspace = class_weights / trained, np.zeros((classes, _pad(trained)))
    for subset in subsets:
        design = np.zeros((_pad(1 + len(subset)), _pad(len(rows))))
        design[0] = 1
        scale(X.T, rows, trained, subset, True, design[1:])
        by_row = np.zeros((_pad(trained), len(design)))
        by_row[:trained] = design[:, :trained].T
        problem = Problem(design, by_row, starts, shares, 1 / (C * trained), workspace)
        weights = minimise(problem, (classes if classes > 2 else 1) * len(design))
        weights = weights.reshape(-1, len(design))
        scores = np.zeros((classes, len(test)))
        scores[-len(weights) :] = weights @ design[:, trained : len(rows)]
        yield scores.T


def _pad(length: int) -> int:
    return -(-length // PADDING) * PADDING


@harness.traits(**fast_routes(_score_classes))
def logistic(*, C: Positive = 1.0, balanced: bool = True) -> Any:
    """Multinomial logistic regression with a ridge penalty, on standardised features."""
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(max_iter=MAX_ITERATIONS, class_weight=class_weight(balanced))
    penalty = {"alpha": 1 / C} if hasattr(model, "alpha") else {"C": C}  # renamed in 1.10
    return after_standard_scaler(model.set_params(**penalty))
