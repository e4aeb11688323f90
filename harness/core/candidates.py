"""Which features a method may choose from, on one training set."""

from collections.abc import Callable, Hashable

import numpy as np

from harness.core.agreement import agreeing_features, fewest_candidates
from harness.core.costs import Meter
from harness.core.data.training import Training
from harness.core.measures.compute import Scores, measure_scores
from harness.core.method import Method
from harness.errors import InputError
from harness.typing import Ints


def candidate_features(training: Training, method: Method, meter: Meter) -> Training:
    """Return the training rows with only the features that the method may choose.

    The problem's filters take out those that are unfit in these rows.

    With covariates, each feature is reduced to what they do not explain. Any measure or selector
    then favours the features that add to them.
    """

    def shared(key: Hashable, narrow: Callable[[], Training]) -> Training:
        return candidates.shared(("candidates", key), narrow, meter)

    candidates, problem = training, training.problem
    if (free := training.shared("free", lambda: _find_free(training), meter)) is not None:
        adjusted = method.covariates and problem.covariates is not None
        candidates = shared(("free", adjusted), lambda: training.with_features(free, adjusted))
    if fewest := fewest_candidates(candidates, method):
        candidates = shared(
            ("agreeing", fewest),
            lambda: candidates.with_features(agreeing_features(candidates, fewest)),
        )
    if method.prefilter:
        measure, k = method.prefilter
        (scores,) = measure_scores(candidates, [measure], [None], meter)
        candidates = shared((measure.identity, k), lambda: _keep_best(candidates, scores, k))
    # Measures and selectors see copies too, and skip them afterwards. A subset search cannot.
    elif not (method.selector or method.cutoff) and (copies := candidates.copies) is not None:
        candidates = shared("distinct", lambda: candidates.with_features(np.flatnonzero(~copies)))
    return candidates


def _keep_best(training: Training, scores: Scores, k: int) -> Training:
    """Keep the k best features that are no copies. Constant ones come last."""
    losses, constant, copies = -scores.raw[0], scores.constant[0], training.copies
    among = np.arange(len(losses)) if copies is None else np.flatnonzero(~copies)
    if len(rated := among[~constant[among] & ~np.isnan(losses[among])]) > k:  # spares a long sort
        among = rated[losses[rated] <= np.partition(losses[rated], k - 1)[k - 1]]
    order = np.lexsort((losses[among], constant[among]))
    return training.with_features(np.sort(among[order[:k]]))


def _find_free(training: Training) -> Ints | None:
    """Return the features that are neither in every model nor unfit, or None if that is all."""
    problem = training.problem
    unfit = [each.find_unfit(problem.X, training.rows, training.target) for each in problem.filters]
    if not len(others := np.concatenate([problem.include, problem.covariate_columns, *unfit])):
        return None
    if not len(free := np.delete(training.features, others)):
        raise InputError("in these training rows, no feature is fit to be chosen.")
    return free
