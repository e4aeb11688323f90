"""The classifier `logistic`, and its fast route."""

from collections.abc import Iterator
from typing import Any

import numpy as np

import harness
from harness import Positive, Subsets
from harness.typing import Floats, Ints
from harness_plugins.classifiers.common import class_weight, sort_by_class
from harness_plugins.classifiers.logistic.lbfgs import MAX_ITERATIONS, minimise
from harness_plugins.classifiers.logistic.loss import Problem, lay_out
from harness_plugins.classifiers.routes import fast_routes
from harness_plugins.classifiers.scaling import after_standard_scaler, standardise


def _score_classes(
    X: Floats,
    codes: Ints,
    train: Ints,
    test: Ints,
    subsets: Subsets,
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
    scaled, subsets = standardise(X, rows, trained, subsets)
    for subset in subsets:
        by_feature, by_row, held_out, workspace = lay_out(scaled, subset, trained, classes)
        problem = Problem(by_feature, by_row, starts, shares, 1 / (C * trained), tilt, workspace)
        yield held_out.dot(minimise(problem).T).dot(to_classes)


@harness.traits(**fast_routes(_score_classes))
def logistic(*, C: Positive = 1.0, balanced: bool = True) -> Any:
    """Multinomial logistic regression with a ridge penalty, on standardised features."""
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(max_iter=MAX_ITERATIONS, class_weight=class_weight(balanced))
    penalty = {"alpha": 1 / C} if hasattr(model, "alpha") else {"C": C}  # renamed in 1.10
    return after_standard_scaler(model.set_params(**penalty))
