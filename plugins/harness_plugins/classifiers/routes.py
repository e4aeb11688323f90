"""The fast routes of any classifier whose scores are log probabilities, up to a constant."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from harness import Folds, Responses, Subsets
from harness.typing import Floats, Ints

Score: TypeAlias = Callable[..., Iterator[Floats]]
"""`score(X, codes, train, test, subsets, **options)` fits each subset on the `train` rows, and
yields the scores of `test` rows × classes. `codes` are the classes of `train`, with none absent."""
Decide: TypeAlias = Callable[[Floats], Floats]
"""Turns the scores of rows × classes into the `scores` of `Responses`."""


def softmax(scores: Floats) -> Floats:
    """Turn the scores of rows × classes into probabilities. scipy's is slow to import."""
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def to_probabilities(scores: Floats) -> Floats:
    """Return the probability of class 1 or, with more than two classes, that of each."""
    return softmax(scores)[:, 1] if scores.shape[1] == 2 else softmax(scores)


def to_log_odds(scores: Floats) -> Floats:
    """Return the log odds of class 1 or, with more than two classes, the scores as they are."""
    return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores


def fast_routes(score: Score, decide: Decide = to_log_odds) -> dict[str, Any]:
    """Return the traits of a classifier whose estimator answers as `score` and `decide` do."""
    return {
        "predict_subsets": partial(_cross_validate, score, None),
        "decide_subsets": partial(_cross_validate, score, decide),
        "respond": partial(_respond, score, decide),
    }


def _cross_validate(
    score: Score,
    decide: Decide | None,
    X: Floats,
    y: Ints,
    folds: Folds,
    subsets: Subsets,
    **options: Any,
) -> Any:
    """Return subsets × held-out rows of class codes or, with `decide`, of class 1's scores."""
    answers = np.zeros((len(subsets), len(folds.held_out)), np.float64 if decide else np.int64)
    for (train, test), fold in zip(folds, folds.slices(), strict=True):
        labels, codes = np.unique(y[train], return_inverse=True)
        if len(labels) == 1:
            answers[:, fold] = 0 if decide else labels[0]
            continue
        scored = score(X, codes, train, test, subsets, **options)
        for answer, scores in zip(answers, scored, strict=True):
            answer[fold] = decide(scores[:, :2]) if decide else labels[scores.argmax(axis=1)]
    return answers


def _respond(
    score: Score, decide: Decide, X: Floats, y: Ints, train: Ints, test: Ints, **options: Any
) -> Responses:
    """Fit once, and return the classes, scores and probabilities of the `test` rows."""
    everything = Subsets.of_arrays([np.arange(X.shape[1])])
    [scores] = score(X, y[train], train, test, everything, **options)
    return Responses(scores.argmax(axis=1), decide(scores), to_probabilities(scores))
