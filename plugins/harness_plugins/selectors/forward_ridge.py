"""Greedy forward selection for ridge regression."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import harness
from harness import Count, Positive
from harness.typing import OUTCOMES, Ints
from harness_plugins.selectors.common import K, Values, lazily_standardised, on_varying, rounded
from harness_plugins.selectors.outcomes import linear_targets


@harness.traits(outcomes=OUTCOMES, ranking=True, lazy=True)
@on_varying
def forward_ridge(
    X: Values,
    y: NDArray[Any],
    *,
    k: Count = K,
    penalty: Positive = 3.0,
    row_studies: Ints | None = None,
) -> Ints:
    """Add the feature that most lowers the penalised squared error, one at a time.

    With G = (I + Σ x xᵀ / penalty)⁻¹ over the chosen features, adding x gains
    |xᵀ G Y|² / (penalty + xᵀ G x), and takes a term u uᵀ from G.
    """
    values, targets = lazily_standardised(X), linear_targets(y, row_studies)
    fits, costs = values @ targets, np.full(len(values), 1.0 + penalty)
    chosen, terms = np.empty(k, np.int64), np.empty((k, len(y)))
    for size in range(k):
        gains = rounded(np.einsum("ij,ij->i", fits, fits) / costs)
        gains[chosen[:size]] = -np.inf
        best = chosen[size] = int(gains.argmax())
        own = values[best]
        unexplained = own - terms[:size] @ own @ terms[:size]
        terms[size] = unexplained / np.sqrt(costs[best])
        overlaps = values @ terms[size]
        fits -= np.outer(overlaps, terms[size] @ targets)
        costs = np.maximum(costs - overlaps * overlaps, penalty)
    return chosen
