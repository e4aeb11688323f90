"""The selector `gene-pairs`, for a classifier that asks which of two genes is higher in a sample.

The idea is that of top-scoring pairs (Geman et al. 2004). Here every pair among the selected genes
votes, and a pair counts for less if a small offset between platforms would reverse it.
"""

from typing import Annotated, NamedTuple

import numpy as np
from annotated_types import Ge

import harness
from harness.toolkit import column_blocks
from harness.typing import Floats, Ints
from harness_plugins.measures.ranking import centred_ranks
from harness_plugins.selectors.common import K, Values, best_first, on_varying

CANDIDATES = 100
"""Pairs are formed among about this many genes, since their number grows with its square."""


class Comparisons(NamedTuple):
    """How pairs of genes compare in each class."""

    pairs: Ints
    """Pairs × 2 columns."""
    means: Floats
    """Classes × pairs: 1 if the first gene is always well above the second, and -1 if below."""


@harness.traits(lazy=True, defaults={"classifier": "gene-pairs"})
@on_varying
def gene_pairs(X: Values, y: Ints, *, k: Annotated[int, Ge(2)] = K) -> Ints:
    """Choose k genes, two at a time, whose order within a sample differs between the classes."""
    pairs, means = compare_genes(X, y, max(CANDIDATES, k))
    scores = np.abs(means - means.mean(axis=0))
    chosen: list[int] = []
    for turn in range(k // 2 + k % 2):  # the classes take turns
        if not (free := np.flatnonzero(~np.isin(pairs, chosen).any(axis=1))).size:
            break
        chosen += pairs[free[scores[turn % len(scores), free].argmax()]].tolist()
    return np.r_[chosen, np.setdiff1d(pairs, chosen)].astype(np.int64)[:k]


def compare_genes(X: Values, y: Ints, genes: int) -> Comparisons:
    """Compare all pairs among the most telling genes. Every class from 0 up must occur in y.

    A comparison is tanh(difference / a typical gene's spread), a sign that is unsure near 0.
    """
    candidates = _most_telling(X, y, genes)
    values = X[:, candidates]
    spreads = (values - values[0]).std(axis=0)
    margin = np.median(spreads[spreads > 0]) if spreads.any() else 1.0
    members = y == np.arange(y.max() + 1)[:, None]
    averaging = members / members.sum(axis=1, keepdims=True)
    means = [
        averaging @ np.tanh((values[:, [first]] - values[:, first + 1 :]) / margin)
        for first in range(len(candidates))
    ]
    pairs = candidates[np.transpose(np.triu_indices(len(candidates), 1))]
    return Comparisons(pairs, np.hstack(means))


def _most_telling(X: Values, y: Ints, count: int) -> Ints:
    """Return, in column order, the genes that rank highest and lowest in each class in turn."""
    if X.shape[1] <= count:
        return np.arange(X.shape[1])
    members = y == np.arange(y.max() + 1)[:, None]
    sums = np.hstack([members @ centred_ranks(block.T).T for block in column_blocks(X)])
    turns = np.transpose([best_first(sign * each) for each in sums for sign in (1, -1)]).ravel()
    first_turns = np.sort(np.unique(turns, return_index=True)[1])
    return np.sort(turns[first_turns[:count]])
