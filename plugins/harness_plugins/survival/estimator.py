"""`cox-ridge` as an ordinary estimator, apart so that its fast route needs no scikit-learn."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import validate_data

from harness.typing import Floats, Ints
from harness_plugins.continuous.estimators import LinearModel
from harness_plugins.continuous.linear import fit_linear, predict_linear
from harness_plugins.survival.cox import fit_cox
from harness_plugins.survival.risk_sets import baseline_hazard, step_value, survival_probability
from harness_plugins.survival.winsorising import find_limits


@dataclass(frozen=True, eq=False)
class SurvivalCurve:
    """The chance of no event by each of the times `x`, named as in scikit-survival."""

    x: Floats
    y: Floats

    def __call__(self, time: Any) -> Any:
        return step_value(self.x, self.y, time, 1.0)


class CoxRidge(LinearModel):
    """The estimator of `cox-ridge`. It predicts the log hazard ratio to the mean training sample.

    Studies are strata for the coefficients. The baseline hazard is that of all of them together,
    because a new sample may belong to none.
    """

    def __init__(
        self, penalty: float | None = None, n_covariates: int = 0, winsorise: float = 0.0
    ) -> None:
        super().__init__(penalty, n_covariates)
        self.winsorise = winsorise

    def fit(self, X: Any, y: Any, row_studies: Ints | None = None) -> Self:
        X = validate_data(self, X, dtype=np.float64)
        self.limits_ = find_limits(X, self.winsorise, self.n_covariates)
        X, fit = X.clip(*self.limits_), partial(fit_cox, y, row_studies=row_studies)
        fit = partial(fit, penalty=self.penalty, n_covariates=self.n_covariates)
        self.coef_, self.intercept_ = fit_linear(fit, X, np.arange(len(X)))
        risks = predict_linear(X, self.coef_, self.intercept_)
        self.times_, self.cumulative_hazard_ = baseline_hazard(y, risks)
        return self

    def baseline_hazard(self, time: float) -> float:
        """Return H, with which the chance of the event by `time` is 1 − exp(−H·exp(risk))."""
        return float(step_value(self.times_, self.cumulative_hazard_, time, 0.0))

    def predict_survival_function(self, X: Any) -> list[SurvivalCurve]:
        curves = survival_probability(self.cumulative_hazard_, self.predict(X)[:, None])
        return [SurvivalCurve(self.times_, curve) for curve in curves]
