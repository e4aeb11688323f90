"""Metrics of survival. Each scores candidates × samples at once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import harness
from harness import Positive
from harness.typing import Floats
from harness_plugins.measures.pairs import Pairs, count_pairs
from harness_plugins.measures.sorting import sort_order
from harness_plugins.metrics import of_candidates
from harness_plugins.survival.risk_sets import step_value


@harness.traits(outcomes=["survival"], bounds=(0, 1))
@of_candidates
def c_index(truth: NDArray[Any], risks: Floats) -> Floats:
    """Harrell's C: how often the earlier event of a pair has the higher risk. A mean over folds."""
    return _concordance(truth, risks, 1.0)


@harness.traits(outcomes=["survival"], bounds=(0, 1))
@of_candidates
def uno_c(truth: NDArray[Any], risks: Floats, *, before: Positive | None = None) -> Floats:
    """Uno's C, which weighs pairs against censoring, for the events `before` a time or for all."""
    weights = np.square(_censoring_weights(truth, truth["time"]))
    return _concordance(truth, risks, weights * (truth["time"] < (before or np.inf)))


@harness.traits(outcomes=["survival"], needs_probabilities=True, lower_is_better=True)
@harness.traits(bounds=(0, 1))
@of_candidates
def brier(truth: NDArray[Any], probabilities: Floats, *, risk_horizon: float) -> Floats:
    """The squared error of the chance of the event by the horizon. Lower is better."""
    has_ended = truth["time"] <= risk_horizon
    weights = _censoring_weights(truth, np.minimum(truth["time"], risk_horizon))
    weights *= truth["event"] | ~has_ended
    return (weights * np.square(probabilities - has_ended)).mean(axis=1)


def _concordance(truth: NDArray[Any], risks: Floats, weights: Floats | float) -> Floats:
    values, everyone = np.array(risks, np.float64, order="C"), np.ones((1, len(truth)), np.bool_)
    values.flags.writeable = False  # as in a block, so that the kernels are compiled once
    pairs = Pairs.from_outcomes(truth)
    leads, (total,) = count_pairs(values, sort_order(values), pairs, everyone, weights)
    return 0.5 + leads[0] / (2 * total or 1)


def _censoring_weights(truth: NDArray[Any], when: Floats) -> Floats:
    """Return 1 / (Kaplan and Meier's chance of being uncensored), and 0 where there is none.

    Events come before the censorings that share their time.
    """
    times, codes = np.unique(truth["time"], return_inverse=True)
    later = len(truth) - np.bincount(codes).cumsum()
    censored = np.bincount(codes, ~truth["event"])
    uncensored = np.cumprod(1 - censored / np.maximum(later + censored, 1))
    return step_value(times, 1 / np.where(uncensored > 0, uncensored, np.inf), when, 1.0)
