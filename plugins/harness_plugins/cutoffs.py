"""Cutoffs: from combined scores to a subset. Ties go to the lower index."""

import math
from typing import Annotated

import numpy as np
from annotated_types import Gt, Le

import harness
from harness import Count, Share
from harness.toolkit import best_features
from harness.typing import Floats, Ints


def _count_share(features: int, *, p: float) -> int:
    return max(1, math.ceil(round(p * features / 100, 9)))


@harness.traits(keeps_best=lambda features, *, k: k)
def top_k(scores: Floats, *, k: Count = 100) -> Ints:
    """The k best features, or all of them if there are fewer."""
    return best_features(scores, k)


@harness.traits(keeps_best=_count_share)
def percentile(scores: Floats, *, p: Annotated[float, Gt(0), Le(100)] = 10) -> Ints:
    """The best p per cent of the features, rounded up."""
    return best_features(scores, _count_share(len(scores), p=p))


def threshold(scores: Floats, *, value: Share = 0.5) -> Ints:
    """The features whose score, rescaled to 0..1, is at least `value`."""
    varying = np.flatnonzero(scores > -np.inf)
    if not len(varying):
        return varying
    above_lowest = scores[varying] - scores[varying].min()
    return varying[above_lowest >= value * above_lowest.max()]


@harness.hookimpl
def harness_cutoffs() -> dict[str, object]:
    return {"top-k": top_k, "percentile": percentile, "threshold": threshold}
