"""Recursive feature elimination by a linear SVM's weights (Guyon et al. 2002)."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np

import harness
from harness import Count, Positive
from harness.typing import Floats, Ints
from harness_plugins.classifiers.svm.constants import GRAM_ROWS
from harness_plugins.selectors.common import K, centred, on_varying, rounded

CHUNK = 512


def _check_step(*, step: float, **_: Any) -> None:
    if step >= 1 and step % 1:
        raise harness.InputError(f'"step" must be a share below 1 or a whole number, not {step}.')


@harness.traits(ranking=True, check=_check_step, imports=("harness_plugins.classifiers.svm.smo",))
@on_varying
def svm_rfe(X: Floats, y: Ints, *, k: Count = K, step: Positive = 0.1, C: Positive = 1.0) -> Ints:
    """Refit an unweighted linear SVM, and drop the `step` features of least weight each time."""
    values = centred(X)  # keeps the solver's float32 accurate
    values /= np.ptp(values, axis=1, keepdims=True)
    dropped = int(step if step >= 1 else max(1, step * len(values)))
    kept = order = np.arange(len(values))
    gram: Floats | None = values.T @ values if len(y) <= GRAM_ROWS else None
    for size in range(len(values), 1, -dropped):
        kept, leaving = kept[:size], kept[size:]
        if gram is None:
            weights = _libsvm_weights(values[kept], y, C)
        else:
            gram = _gram(values, kept) if size <= len(leaving) else gram - _gram(values, leaving)
            weights = _weights(values, kept, _duals(gram, y, C))
        kept[:] = kept[np.lexsort((kept, -rounded(weights)))]
    return order[:k]


def _gram(values: Floats, features: Ints) -> Floats:
    gram = np.zeros((values.shape[1],) * 2)
    for chunk in _chunks(values, features):
        gram += chunk.T @ chunk
    return gram


def _chunks(values: Floats, features: Ints) -> Iterator[Floats]:
    """Yield `values[features]` piece by piece, so that the whole is never copied."""
    size = max(CHUNK, values.shape[1])
    return (values[features[first : first + size]] for first in range(0, len(features), size))


def _duals(gram: Floats, y: Ints, C: float) -> Floats:
    """Return each one-against-one SVM's signed dual coefficients, as rows × pairs of classes."""
    from harness_plugins.classifiers.svm.smo import solve

    pairs = list(combinations([np.flatnonzero(y == label) for label in range(y.max() + 1)], 2))
    duals = np.zeros((len(y), len(pairs)))
    for index, (first, second) in enumerate(pairs):
        rows = np.concatenate([first, second])
        pair = gram.take(rows, axis=0).take(rows, axis=1)
        duals[rows, index] = _refine(pair, solve(pair, len(first), float(C)), C)
    return duals


def _refine(gram: Floats, signed: Floats, C: float) -> Floats:
    """Put the free support vectors exactly on the margin, if they stay within their bounds.

    The solver's tolerance is enough to swap two features, and that changes every later round.
    """
    free = np.flatnonzero((signed != 0) & (np.abs(signed) < C))
    free_rows, sides = gram[free], np.sign(signed[free])
    system = np.ones((len(free) + 1, len(free) + 1))
    system[:-1, :-1], system[-1, -1] = free_rows[:, free], 0
    try:
        moves = np.linalg.solve(system, np.append(sides - free_rows @ signed, 0))[:-1]
    except np.linalg.LinAlgError:  # no free rows, or repeated ones
        return signed
    sizes = sides * (signed[free] + moves)
    if ((sizes >= 0) & (sizes <= C)).all():
        signed[free] += moves
    return signed


def _weights(values: Floats, kept: Ints, duals: Floats) -> Floats:
    """Return the kept features' squared weights, summed over the SVMs."""
    return np.concatenate([np.square(chunk @ duals).sum(axis=1) for chunk in _chunks(values, kept)])


def _libsvm_weights(values: Floats, y: Ints, C: float) -> Floats:
    from sklearn.svm import SVC

    return np.square(SVC(kernel="linear", C=C).fit(values.T, y).coef_).sum(axis=0)
