"""The classifier `linear-svm`."""

from typing import Any

import harness
from harness import Positive
from harness_plugins.classifiers.common import class_weight
from harness_plugins.classifiers.svm.constants import LINEAR
from harness_plugins.classifiers.svm.routes import fast_routes


@harness.traits(**fast_routes(gamma=LINEAR))
def linear_svm(*, C: Positive = 1.0, balanced: bool = True) -> Any:
    """A linear SVM: hinge loss, a free intercept, one against one, on features scaled to 0..1."""
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import MinMaxScaler

    from harness_plugins.classifiers.svm.estimator import LinearSVM

    return make_pipeline(MinMaxScaler(), LinearSVM(C, class_weight(balanced)))
