"""Limits for each feature's values, so that a few extreme ones cannot sway a model."""

from typing import Annotated, TypeAlias

import numpy as np
from annotated_types import Ge, Lt

from harness.typing import Floats

Tail: TypeAlias = Annotated[float, Ge(0), Lt(0.5)]


def find_limits(X: Floats, share: float, n_covariates: int = 0) -> Floats:
    """Return each column's quantiles at `share` and 1 − `share`, as 2 × columns.

    Covariates have no limits. Nor has a feature whose two quantiles are equal, such as a rare
    mutation, because nothing would be left of it.
    """
    limits = np.quantile(X, [share, 1 - share], axis=0)
    is_free = (limits[0] == limits[1]) | (share == 0)
    is_free[len(is_free) - n_covariates :] = True
    return np.where(is_free, [[-np.inf], [np.inf]], limits)
