"""The classifier `naive-bayes`, and its fast route."""

from collections.abc import Iterator
from typing import Any

import numpy as np

import harness
from harness import Subsets
from harness.typing import Floats, Ints
from harness_plugins.classifiers.common import sort_by_class
from harness_plugins.classifiers.routes import fast_routes, to_probabilities
from harness_plugins.classifiers.scaling import after_standard_scaler, standardise

VARIANCE_FLOOR = 1e-9
"""What `GaussianNB` adds to every variance, when the features are standardised."""


def _score_classes(
    X: Floats, codes: Ints, train: Ints, test: Ints, subsets: Subsets, *, balanced: bool
) -> Iterator[Floats]:
    """Yield each subset's log of prior × likelihood, up to a constant, as `test` rows × classes."""
    rows, starts, _ = sort_by_class(codes, train, test, balanced)
    log_priors = 0.0 if balanced else np.log(np.diff(starts))
    scaled, subsets = standardise(X, rows, len(train), subsets)
    for subset in subsets:
        yield _log_likelihoods(scaled, subset, starts).T + log_priors


@harness.kernel
def _log_likelihoods(scaled: Floats, subset: Ints, starts: Ints) -> Floats:
    """Return −½ Σ (log variance + (x − mean)² / variance) over `subset`, as classes × test rows.

    `scaled` is features × rows: the training rows class by class, then the test rows.
    """
    classes, trained = len(starts) - 1, starts[-1]
    totals = np.zeros((classes, scaled.shape[1] - trained))
    for feature in subset:
        held_out = scaled[feature, trained:]
        for label in range(classes):
            members, total, squares = scaled[feature, starts[label] : starts[label + 1]], 0.0, 0.0
            for value in members:
                total += value
            mean = total / len(members)
            for value in members:
                squares += (value - mean) * (value - mean)
            variance = squares / len(members) + VARIANCE_FLOOR
            offset, precision = np.log(variance), 1 / variance
            for row in range(len(held_out)):
                gap = held_out[row] - mean
                totals[label, row] -= 0.5 * (offset + gap * gap * precision)
    return totals


@harness.traits(**fast_routes(_score_classes, decide=to_probabilities))
def naive_bayes(*, balanced: bool = True) -> Any:
    """Gaussian naive Bayes. The priors are equal, or else the classes' shares."""
    from sklearn.naive_bayes import GaussianNB

    from harness_plugins.classifiers.naive_bayes.estimator import BalancedGaussianNB

    # Its variance floor follows the widest feature, which would drown those in smaller units.
    return after_standard_scaler(BalancedGaussianNB() if balanced else GaussianNB())
