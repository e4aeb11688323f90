"""Limits for each feature's values, so that a few extreme ones cannot sway a model."""

from typing import Annotated, TypeAlias

import numpy as np
from annotated_types import Ge, Lt

from harness.typing import Floats

Tail: TypeAlias = Annotated[float, Ge(0), Lt(0.5)]


def find_limits(X: Floats, share: float, n_covariates: int = 0) -> Floats:
    """Return the limits that clip `share` of the rows at each end of a column, as 2 × columns.

    A limit lies halfway between two values, so that a panel holds no patient's own. Covariates have
    no limits. Nor has a feature whose two limits are equal, such as a rare mutation, because
    nothing would be left of it.
    """
    ordered, count = np.sort(X, axis=0), int(share * len(X) + 1e-9)
    limits = (ordered[[count - 1, -count]] + ordered[[count, -count - 1]]) / 2
    is_free = (limits[0] == limits[1]) | (count == 0)
    is_free[len(is_free) - n_covariates :] = True
    return np.where(is_free, [[-np.inf], [np.inf]], limits)
