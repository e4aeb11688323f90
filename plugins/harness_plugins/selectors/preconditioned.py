"""`recommended` for a quantity and for survival: selection on a denoised outcome.

The idea is that of Paul, Bair, Hastie and Tibshirani (2008). docs/outcomes.md tells how the
settings were chosen, and benchmarks/outcomes.py tests them.
"""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

import harness
from harness import Count
from harness.typing import Floats, Ints
from harness_plugins.continuous.linear import fit_linear
from harness_plugins.continuous.ridge import fit_ridge
from harness_plugins.measures.ranking import centred_ranks
from harness_plugins.selectors.common import K, on_varying
from harness_plugins.selectors.forward_ridge import forward_ridge
from harness_plugins.survival.cox import SEARCH_TOLERANCE, fit_cox

CONTINUOUS_PENALTY, SURVIVAL_PENALTY = 1.0, 10.0
"""Of the forward selection. Survival is the noisier, so it gains more from averaging features."""


@harness.traits(outcomes=["continuous", "survival"], ranking=True, imports=("scipy.linalg",))
@harness.traits(defaults={"survival": {"regressor": {"name": "cox-ridge", "winsorise": 0.1}}})
@on_varying
def recommended(
    X: Floats, y: NDArray[Any], *, k: Count = K, row_studies: Ints | None = None
) -> Ints:
    """Fit ridge on all features, then add the feature that best reproduces its predictions.

    A few extreme values can sway Cox's model. So for survival it works on ranks, and uses
    `cox-ridge` with `winsorise = 0.1`.
    """
    if y.dtype.names:
        X, penalty = centred_ranks(X.T).T, SURVIVAL_PENALTY
        fit = partial(fit_cox, y, penalty=None, row_studies=row_studies, tolerance=SEARCH_TOLERANCE)
    else:
        fit, penalty = partial(fit_ridge, y, penalty=None), CONTINUOUS_PENALTY
    coefficients, _ = fit_linear(fit, X, np.arange(len(y)))
    return forward_ridge(X, X @ coefficients, k=k, penalty=penalty)
