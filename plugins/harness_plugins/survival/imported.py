"""Any scikit-survival-compatible model, named by import path."""

import warnings
from typing import Any

import numpy as np

import harness
from harness_plugins.importing import checked_estimator, make_estimator, modules_of


def _check(*, path: Any, **parameters: Any) -> None:
    """Try the model on a small set, since nothing public tells whether it predicts risks."""
    from sklearn.base import ClassifierMixin, RegressorMixin

    estimator = checked_estimator(path, parameters)
    not_survival = harness.InputError(f'"{path}" is not a model of survival.')
    if not hasattr(estimator, "predict") or isinstance(estimator, ClassifierMixin):
        raise not_survival
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(60, 2)), np.empty(60, [("event", bool), ("time", float)])
    # Every time is above 1, since some models of times refuse a negative logarithm.
    y["event"], y["time"] = np.arange(60) % 6 > 0, np.exp(rng.normal(5 - X[:, 0], 0.3))
    try:
        with warnings.catch_warnings(action="ignore"):
            estimator.fit(X, y)
            agreement = np.corrcoef(np.ravel(estimator.predict(X)), X[:, 0])[0, 1]
    except Exception:  # a fair model may need more than this set offers
        if isinstance(estimator, RegressorMixin):
            raise not_survival from None
        return
    if agreement < -0.5:
        raise harness.InputError(
            f'"{path}" predicts times with these parameters. A model of survival must predict '
            "risks, which are higher for an earlier event."
        )


@harness.traits(example={"path": "harness_plugins.survival.estimator.CoxRidge"})
@harness.traits(outcomes=["survival"], imports=modules_of, check=_check)
def regressor(*, path: Any, **parameters: Any) -> Any:
    """Any scikit-survival-compatible model that predicts risks. Other options are passed to it."""
    return make_estimator(path, parameters)
