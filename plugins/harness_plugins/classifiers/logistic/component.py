"""The classifier `logistic`, and its fast route."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

import harness
from harness import Positive
from harness.typing import Floats, Ints
from harness_plugins.classifiers.common import class_weight, sort_by_class
from harness_plugins.classifiers.logistic.lbfgs import MAX_ITERATIONS, minimise
from harness_plugins.classifiers.logistic.loss import Problem, lay_out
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
    shares = class_weights / trained
    tilt, to_classes = 0.0, np.eye(classes)[1:]
    if classes > 2:
        tilt = 1 / (np.sqrt(classes) + 1)
        to_classes[:, 0] = -tilt
        to_classes -= (1 - tilt) / classes  # as in scikit-learn, the scores then sum to 0
    for subset in subsets:
        scaled = np.empty((len(subset), len(rows)))
        scale(X.T, rows, trained, subset, True, scaled)
        by_feature, by_row, workspace = lay_out(scaled, trained, classes)
        problem = Problem(by_feature, by_row, starts, shares, 1 / (C * trained), tilt, workspace)
        weights = minimise(problem).T @ to_classes
        yield scaled[:, trained:].T @ weights[1 : len(subset) + 1] + weights[0]


@harness.traits(**fast_routes(_score_classes))
def logistic(*, C: Positive = 1.0, balanced: bool = True) -> Any:
    """Multinomial logistic regression with a ridge penalty, on standardised features."""
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(max_iter=MAX_ITERATIONS, class_weight=class_weight(balanced))
    penalty = {"alpha": 1 / C} if hasattr(model, "alpha") else {"C": C}  # renamed in 1.10
    return after_standard_scaler(model.set_params(**penalty))
