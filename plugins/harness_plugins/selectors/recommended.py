"""The selector to use when there is no reason to prefer another.

docs/methods.md tells how its settings were chosen, and benchmarks/panels.py tests them.
"""

import numpy as np

import harness
from harness import Count
from harness.typing import Bools, Floats, Ints
from harness_plugins.measures.contingency import BINS
from harness_plugins.selectors.common import Criterion, K, Values, on_varying, select_greedily
from harness_plugins.selectors.information import Information
from harness_plugins.selectors.redundancy import relevance_less_redundancy
from harness_plugins.selectors.separation import separation

UNIT_RANK = 20
"""A criterion's unit is the lead of the feature at this rank over the median feature."""


@harness.traits(ranking=True, lazy=True, defaults={"classifier": "lda"})
@on_varying
def recommended(X: Values, y: Ints, *, k: Count = K) -> Ints:
    """Add the feature that best separates the classes and that mRMR also favours. Uses `lda`.

    The first criterion sees how features work together. The second works on ranks, which outliers
    cannot sway.
    """
    criteria = separation(X, y), relevance_less_redundancy(Information(X, y, BINS))
    return select_greedily(_blend(criteria, X.shape[1]), k)[0]


def _blend(criteria: tuple[Criterion, ...], features: int) -> Criterion:
    remaining = np.ones(features, np.bool_)
    all_scores = [next(criterion) for criterion in criteria]
    while True:
        chosen = yield np.sum([scores / _unit(scores, remaining) for scores in all_scores], axis=0)
        remaining[chosen] = False
        all_scores = [criterion.send(chosen) for criterion in criteria]


def _unit(scores: Floats, remaining: Bools) -> np.float64:
    """Return the lead of the score at `UNIT_RANK` over the median score.

    Among few features the upper quartile stands in, and among heavy ties the range.
    """
    ordered = np.sort(scores[remaining])
    lead = ordered[-min(UNIT_RANK, len(ordered) // 4 + 1)] - ordered[len(ordered) // 2]
    return np.float64(lead or ordered[-1] - ordered[0] or 1)
