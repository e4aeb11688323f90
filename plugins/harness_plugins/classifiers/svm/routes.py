"""The fast routes of the SVMs."""

from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from harness import Folds, Responses, Subsets
from harness.typing import Floats, Ints
from harness_plugins.classifiers.common import as_batch
from harness_plugins.classifiers.svm.constants import BY_VARIANCE

MIN_PART = 2000
"""Held-out rows join the Gram matrix, so more than this, and than the training rows, take turns."""


def fast_routes(**fixed: Any) -> dict[str, Any]:
    """Return the traits of an SVM whose options, with the `fixed` ones, are C, gamma, balanced."""
    return {
        "predict_subsets": partial(_predict_subsets, **fixed),
        "decide_subsets": partial(_decide_subsets, **fixed),
        "respond": partial(_respond, **fixed),
        "imports": ("harness_plugins.classifiers.svm.one_vs_one",),
    }


def _predict_subsets(X: Floats, y: Ints, folds: Folds, subsets: Subsets, **options: Any) -> Ints:
    """Return the classes of subsets × held-out rows."""
    return _cross_validate(X, y, folds, subsets, 0, **options)[0]


def _decide_subsets(X: Floats, y: Ints, folds: Folds, subsets: Subsets, **options: Any) -> Floats:
    """Return the decision values of subsets × held-out rows, for two classes."""
    return _cross_validate(X, y, folds, subsets, 1, **options)[1][:, 0]


def _respond(X: Floats, y: Ints, train: Ints, test: Ints, **options: Any) -> Responses:
    """Fit once, and return the classes and decision values of the `test` rows."""
    classes = int(y[train].max()) + 1
    pairs = classes * (classes - 1) // 2
    predicted, decisions = _cross_validate(X, y, *as_batch(X, train, test), pairs, **options)
    scores = decisions[0, 0] if classes == 2 else to_one_vs_rest(decisions[0], classes)
    return Responses(predicted[0], scores)


def _cross_validate(
    X: Floats,
    y: Ints,
    folds: Folds,
    subsets: Subsets,
    pairs: int,
    *,
    C: float,
    gamma: float | None,
    balanced: bool,
) -> tuple[Ints, Floats]:
    """Return what `run_fold` does, for the held-out rows of all folds."""
    from harness_plugins.classifiers.svm.one_vs_one import run_fold

    gamma = BY_VARIANCE if gamma is None else float(gamma)
    answers = [
        run_fold(X, y, train, test, subsets, pairs, C=C, gamma=gamma, balanced=balanced)
        for train, held_out in folds
        for test in _split(held_out, max(len(train), MIN_PART))
    ]
    if len(answers) == 1:
        return answers[0]
    predicted, decisions = zip(*answers, strict=True)
    return np.concatenate(predicted, axis=-1), np.concatenate(decisions, axis=-1)


def _split(rows: Ints, size: int) -> list[Ints]:
    return [rows[first : first + size] for first in range(0, max(len(rows), 1), size)]


def to_one_vs_rest(decisions: Floats, classes: int) -> Floats:
    """Turn pairs × rows into rows × classes, as `SVC.decision_function` does.

    A class scores its votes plus s / 3(|s| + 1), where s sums the decision values in its favour.
    """
    votes, sums = np.zeros((2, decisions.shape[1], classes))
    for values, (a, b) in zip(decisions, combinations(range(classes), 2), strict=True):
        votes[:, a] += values < 0
        votes[:, b] += values >= 0
        sums[:, a] -= values
        sums[:, b] += values
    return votes + sums / (3 * (np.abs(sums) + 1))
