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
from harness.typing import Ints
from harness_plugins.continuous.linear import fit_linear
from harness_plugins.continuous.ridge import fit_ridge
from harness_plugins.measures.ranking import centred_ranks
from harness_plugins.selectors.common import K, Values, best_first, by_blocks, on_varying
from harness_plugins.selectors.forward_ridge import forward_ridge
from harness_plugins.selectors.outcomes import univariate_scores
from harness_plugins.survival.cox import SEARCH_TOLERANCE, fit_cox

CONTINUOUS_PENALTY, SURVIVAL_PENALTY = 1.0, 10.0
"""Of the forward selection. Survival is the noisier, so it gains more from averaging features."""
SCREEN_ABOVE_CELLS, SCREENED_CELLS = 40_000_000, 12_000_000
"""A matrix with more cells than the first is screened to about the second, to bound the memory."""


@harness.traits(
    outcomes=["continuous", "survival"], ranking=True, lazy=True, imports=("scipy.linalg",)
)
@harness.traits(defaults={"survival": {"regressor": {"name": "cox-ridge", "winsorise": 0.1}}})
@on_varying
def recommended(
    X: Values, y: NDArray[Any], *, k: Count = K, row_studies: Ints | None = None
) -> Ints:
    """Fit ridge on all features, then add the feature that best reproduces its predictions.

    A few extreme values can sway Cox's model. So for survival it works on ranks, and uses
    `cox-ridge` with `winsorise = 0.1`.
    """
    candidates = _screen(X, y, k, row_studies)
    X = np.asarray(X) if len(candidates) == X.shape[1] else X[:, candidates]
    if y.dtype.names:
        X, penalty = centred_ranks(X.T).T, SURVIVAL_PENALTY
        fit = partial(fit_cox, y, penalty=None, row_studies=row_studies, tolerance=SEARCH_TOLERANCE)
    else:
        fit, penalty = partial(fit_ridge, y, penalty=None), CONTINUOUS_PENALTY
    coefficients, _ = fit_linear(fit, X, np.arange(len(y)))
    return candidates[forward_ridge(X, X @ coefficients, k=k, penalty=penalty)]


def _screen(X: Values, y: NDArray[Any], k: int, row_studies: Ints | None) -> Ints:
    """Return all features or, if a copy of them would be too large, those that do best alone."""
    if X.size <= SCREEN_ABOVE_CELLS:
        return np.arange(X.shape[1])
    scores = by_blocks(partial(univariate_scores, y=y, studies=row_studies), X)
    return np.sort(best_first(scores)[: max(SCREENED_CELLS // len(X), 10 * k)])
