"""The regressors as ordinary estimators, apart so that a fast route needs no scikit-learn."""

from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from harness.typing import Floats
from harness_plugins.continuous.linear import fit_linear, predict_linear
from harness_plugins.continuous.neighbours import respond
from harness_plugins.continuous.ridge import fit_ridge


class LinearModel(BaseEstimator):
    """A model that predicts `X @ coef_ + intercept_`. Its last `n_covariates` are unpenalised.

    X is first clipped to `limits_`, the lowest and the highest value of each column.
    """

    coef_: Floats
    intercept_: float
    limits_: Floats | None = None

    def __init__(self, penalty: float | None = None, n_covariates: int = 0) -> None:
        self.penalty = penalty
        self.n_covariates = n_covariates

    def predict(self, X: Any) -> Floats:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        X = X if self.limits_ is None else X.clip(*self.limits_)
        return predict_linear(X, self.coef_, self.intercept_)


class Ridge(RegressorMixin, LinearModel):
    """The estimator of `ridge`."""

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        fit = partial(fit_ridge, y, **self.get_params())
        self.coef_, self.intercept_ = fit_linear(fit, X, np.arange(len(X)))
        return self


class NearestNeighbours(RegressorMixin, BaseEstimator):
    """The estimator of `knn`."""

    def __init__(self, k: int = 5, scale: str = "min-max") -> None:
        self.k = k
        self.scale = scale

    def fit(self, X: Any, y: Any) -> Self:
        self.X_, self.y_ = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        return self

    def predict(self, X: Any) -> Floats:
        check_is_fitted(self)
        rows = np.vstack([self.X_, validate_data(self, X, dtype=np.float64, reset=False)])
        train, test = np.split(np.arange(len(rows)), [len(self.X_)])
        return respond(rows, self.y_, train, test, **self.get_params()).predicted
