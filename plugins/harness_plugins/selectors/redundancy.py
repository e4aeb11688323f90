"""Selectors that weigh a feature's relevance against what the chosen ones already tell."""

from itertools import count
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

import harness
from harness import Count, Share
from harness.typing import OUTCOMES, Floats, Ints
from harness_plugins.measures.contingency import BINS, Bins
from harness_plugins.selectors.common import (
    Criterion,
    K,
    Values,
    best_first,
    by_blocks,
    is_classes,
    lazily_standardised,
    narrow,
    on_varying,
    rounded,
    select_greedily,
)
from harness_plugins.selectors.information import Information, bin_codes
from harness_plugins.selectors.outcomes import linear_targets, univariate_scores

MIN_CORRELATION = 0.001
"""Keeps the quotient finite for a feature that is uncorrelated by chance."""


@harness.traits(outcomes=OUTCOMES, ranking=True, lazy=True)
@on_varying
def mrmr(
    X: Values,
    y: NDArray[Any],
    *,
    k: Count = K,
    form: Literal["mutual-information", "f-correlation"] = "mutual-information",
    bins: Bins = BINS,
    row_studies: Ints | None = None,
) -> Ints:
    """Maximum relevance, minimum redundancy (Ding and Peng 2005)."""
    if form == "f-correlation":
        relevance = by_blocks(lambda block: univariate_scores(block, y, row_studies), X)
        return select_greedily(_f_over_correlation(X, relevance), k)[0]
    if not is_classes(y):
        y = bin_codes(linear_targets(y, row_studies), bins)
    return select_greedily(relevance_less_redundancy(Information(X, y, bins)), k)[0]


@harness.traits(ranking=True, lazy=True)
@on_varying
def jmi(X: Values, y: Ints, *, k: Count = K, bins: Bins = BINS) -> Ints:
    """Joint mutual information (Yang and Moody 1999): the largest Σ I(f, chosen; class)."""
    return select_greedily(_summed_conditional(Information(X, y, bins)), k)[0]


@harness.traits(ranking=True, lazy=True)
@on_varying
def cmim(X: Values, y: Ints, *, k: Count = K, bins: Bins = BINS) -> Ints:
    """Conditional mutual information (Fleuret 2004): the largest least I(f; class | chosen)."""
    relevance = Information(X, y, bins).relevance
    order, size = best_first(relevance), 5 * k
    # A score never exceeds the relevance, so the most relevant features usually settle it.
    while True:
        pool = np.sort(order[:size])
        information = Information(narrow(X, pool), y, bins)
        chosen, score = select_greedily(_least_conditional(information), k)
        if size >= len(order) or score > relevance[order[size]]:
            return pool[chosen]
        size = max(2 * size, int(np.count_nonzero(relevance >= score)))


@harness.traits(ranking=True, lazy=True)
@on_varying
def fcbf(X: Values, y: Ints, *, k: Count = K, threshold: Share = 0.0, bins: Bins = BINS) -> Ints:
    """The fast correlation-based filter (Yu and Liu 2003). It may keep fewer than k."""
    information = Information(X, y, bins)
    entropy = information.entropy
    relevance = 2 * information.relevance / (entropy + information.class_entropy)
    remaining = best_first(relevance)[: np.count_nonzero(relevance > threshold + 1e-10)]
    chosen: list[int] = []
    while len(remaining) and len(chosen) < k:
        best, remaining = remaining[0], remaining[1:]
        chosen.append(best)
        overlap = 2 * information.redundancy(best) / (entropy + entropy[best])
        remaining = remaining[overlap[remaining] < relevance[remaining]]
    return np.array(chosen, np.int64)


def relevance_less_redundancy(information: Information) -> Criterion:
    """Score each feature f by I(f; class) − mean I(f; chosen)."""
    redundancy = np.zeros_like(information.relevance)
    chosen = yield information.relevance
    for size in count(1):
        redundancy += information.redundancy(chosen)
        chosen = yield information.relevance - redundancy / size


def _f_over_correlation(X: Values, relevance: Floats) -> Criterion:
    values = lazily_standardised(X)
    redundancy = np.zeros_like(relevance)
    chosen = yield relevance
    while True:
        redundancy += np.maximum(np.abs(rounded(values @ values[chosen])), MIN_CORRELATION)
        chosen = yield relevance / redundancy


def _summed_conditional(information: Information) -> Criterion:
    """Score each f by Σ I(f; class | chosen): Σ I(f, chosen; class) less a constant."""
    total = np.zeros_like(information.relevance)
    chosen = yield information.relevance
    while True:
        total += information.conditional(chosen)
        chosen = yield total


def _least_conditional(information: Information) -> Criterion:
    least = information.relevance
    while True:
        chosen = yield least
        least = np.minimum(least, information.conditional(chosen))
