"""Finds the features whose link to the outcome agrees between the training studies."""

import numpy as np

from harness.core.data.matrix import BLOCK_CELLS
from harness.core.data.survival import Survival
from harness.core.data.target import Classes, Target
from harness.core.data.training import Training
from harness.core.method import Method
from harness.typing import Floats, Ints

MIN_AGREEMENT = 1.5
"""Of features that work in one study alone, or in none, under a tenth reach it."""
USUAL_SIZE = 20


def fewest_candidates(training: Training, method: Method) -> int | None:
    """Return how many features must be left to a method, or None if agreement does not apply."""
    if training.studies is None or (method.selector and method.selector.trait("keeps_all")):
        return None
    chooser = method.selector or method.cutoff
    size = method.largest_k or (chooser and chooser.spec.get("k"))
    return 2 * (size if isinstance(size, int) else USUAL_SIZE)


def agreeing_features(training: Training, fewest: int) -> Ints:
    """Return the features that agree between studies, filled up to `fewest` by the next best."""
    scores = agreement(training)
    if not scores.any():
        return np.arange(len(scores))
    count = max(fewest, int(np.count_nonzero(scores >= MIN_AGREEMENT)))
    return np.sort(np.argsort(-scores, kind="stable")[:count])


def agreement(training: Training) -> Floats:
    """Return each feature's z-score in a meta-analysis of its correlations with the outcome.

    Of several classes the best counts, each against the rest. All scores are 0 unless the outcome
    varies within at least two studies.
    """
    assert training.studies is not None
    studies = [np.flatnonzero(training.studies == code) for code in np.unique(training.studies)]
    outcomes = [_unit_rows(_outcome_rows(training.target.take(rows))) for rows in studies]
    sizes = np.array([each.any(axis=1) * each.shape[1] for each in outcomes])[:, :, None]
    scores = np.zeros(len(training.features))
    if np.count_nonzero(sizes, axis=0).max() < 2:
        return scores
    step = max(1, BLOCK_CELLS // len(training.rows))
    for first in range(0, len(scores), step):
        values = training.on_any_scale(slice(first, first + step))
        pairs = zip(outcomes, studies, strict=True)
        correlations = np.array([each @ _unit_rows(values[:, rows]).T for each, rows in pairs])
        scores[first : first + step] = _z_scores(correlations, sizes).max(axis=0)
    return scores


def _z_scores(correlations: Floats, sizes: Ints) -> Floats:
    """Pool studies × outcomes × features of correlations, weighted by the studies' sizes.

    The lesser of two z-scores counts. In one, the standard error grows by the root of Cochran's Q
    over its degrees of freedom. The other leaves out the study that gives the most support.
    """
    counts, totals = np.count_nonzero(sizes, axis=0), np.maximum(sizes.sum(axis=0), 1)
    mean = (sizes * correlations).sum(axis=0) / totals
    excess = (sizes * np.square(correlations - mean)).sum(axis=0) / np.maximum(counts - 1, 1)
    pooled = np.abs(mean) * np.sqrt(totals / excess.clip(1))
    support = sizes * correlations * np.sign(mean)
    others = (support.sum(axis=0) - support) / np.sqrt(np.maximum(totals - sizes, 1))
    return np.where(counts > 1, np.minimum(pooled, others.min(axis=0)), pooled)


def _outcome_rows(target: Target) -> Floats:
    """Return class indicators, the quantity, or log-rank scores, as outcomes × samples."""
    if isinstance(target, Classes):
        return (target.values == np.arange(len(target.labels))[:, None]).astype(np.float64)
    if isinstance(target, Survival):
        ordered, deaths = np.sort(target.times), np.sort(target.times[target.events])
        hazard = np.r_[0, np.cumsum(1 / (len(ordered) - ordered.searchsorted(deaths)))]
        return (target.events - hazard[deaths.searchsorted(target.times, "right")])[None]
    return target.values[None]


def _unit_rows(values: Floats) -> Floats:
    """Centre each row and scale it to length 1. A constant row becomes 0."""
    centred = values - values[:, :1]
    centred -= centred.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(centred, axis=1, keepdims=True)
    return centred / np.where(lengths > 0, lengths, np.inf)
