"""Fits a panel's classifier. A worker imports this module, so it needs little else."""

from typing import Any

import numpy as np

from harness.core.data.target import Target
from harness.core.evaluation.predictor import Predictor
from harness.panel.format import Linear, Pairs
from harness.panel.linear import as_linear, predict_linear
from harness.panel.pairs import as_pairs
from harness.plugins.registry import Registry
from harness.typing import Floats


def fit_model(
    registry: Registry, spec: dict[str, Any], X: Floats, covariates: int, target: Target, seed: int
) -> tuple[Linear | Pairs | None, bool]:
    """Return the classifier's coefficients or pairs, if any, and whether they give scores."""
    predictor = Predictor(registry.get("classifier", spec).supplied(n_covariates=covariates), seed)
    estimator, classes = predictor.fit(X.copy(), target.values.copy()), target.values.max() + 1
    if pairs := as_pairs(estimator, X):
        return pairs, True
    if (linear := as_linear(estimator, X, int(classes))) is None:
        return None, False
    own = predictor.responses_of(estimator, X.copy(), target).scores
    scores = np.asarray(predict_linear(linear, X, classes).scores)
    return linear, own is not None and np.allclose(own, scores, atol=1e-3 * scores.std())
