"""The baselines that keep every feature, and none."""

import numpy as np

import harness
from harness.typing import OUTCOMES, Ints
from harness_plugins.selectors.common import Values


@harness.traits(outcomes=OUTCOMES, lazy=True, skip_checks=["values", "sign", "three classes"])
def no_features(X: Values, y: Ints) -> Ints:
    """Keep no feature, so that the model has only the covariates."""
    return np.empty(0, np.int64)


@harness.traits(outcomes=OUTCOMES, lazy=True, keeps_all=True)
def all_features(X: Values, y: Ints) -> Ints:
    """Keep every feature."""
    return np.arange(X.shape[1])
