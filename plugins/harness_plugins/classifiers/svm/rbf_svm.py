"""The classifier `rbf-svm`."""

from typing import Any

import harness
from harness import Positive
from harness_plugins.classifiers.common import class_weight
from harness_plugins.classifiers.scaling import after_standard_scaler
from harness_plugins.classifiers.svm.routes import fast_routes


@harness.traits(**fast_routes())
def rbf_svm(*, C: Positive = 1.0, gamma: Positive | None = None, balanced: bool = True) -> Any:
    """An SVM with a Gaussian kernel on standardised features. `gamma` defaults to 1 / features."""
    from sklearn.svm import SVC

    model = SVC(C=C, gamma=gamma or "scale", class_weight=class_weight(balanced))
    return after_standard_scaler(model)
