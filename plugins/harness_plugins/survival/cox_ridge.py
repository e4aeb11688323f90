"""The regressor `cox-ridge`, with its fast routes and its estimator."""

from typing import Any

import harness
from harness.typing import Ints
from harness_plugins.continuous.linear import Penalty
from harness_plugins.survival.cox import predict_subsets, respond
from harness_plugins.survival.winsorising import Tail


@harness.traits(outcomes=["survival"], imports=("scipy.linalg",))
@harness.traits(predict_subsets=predict_subsets, respond=respond)
def cox_ridge(
    *,
    penalty: Penalty = None,
    winsorise: Tail = 0.0,
    n_covariates: int = 0,
    row_studies: Ints | None = None,
    risk_horizon: float | None = None,
) -> Any:
    """Cox's model on standardised features. The default ridge penalty is 50 plus their number.

    `winsorise` is the share of the training values at each end of a feature that are clipped.
    """
    from harness_plugins.survival.estimator import CoxRidge

    return CoxRidge(penalty=penalty, n_covariates=n_covariates, winsorise=winsorise)
