"""What every selector needs: constant features set aside, scaling, and one rule for ties."""

from collections.abc import Callable, Generator
from functools import partial, wraps
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

import harness
from harness import Block
from harness.toolkit import LazyMatrix, codes_by_appearance, column_blocks
from harness.typing import Bools, Floats, Ints
from harness_plugins.classifiers.linear.rule import class_means

K = 20

Values: TypeAlias = Floats | LazyMatrix
"""Rows × features, as a selector with the trait `lazy` gets them."""
Criterion: TypeAlias = Generator[Floats, int, None]
"""Yields every feature's score, and is sent the feature that was chosen."""


def on_varying(select: Callable[..., Ints]) -> Callable[..., Ints]:
    """Give `select` only the features that vary, and a `k` no larger than their count.

    Constant features come last, and only if all others were chosen. Classes are numbered as they
    appear, so that their spelling cannot change the answer.
    """

    @wraps(select)
    def selector(X: Values, y: NDArray[Any], *, k: int = K, **options: Any) -> Ints:
        is_varying = varies(X, y)
        varying, constant = np.flatnonzero(is_varying), np.flatnonzero(~is_varying)
        if len(varying) > 1:
            narrowed = narrow(X, varying) if len(constant) else X
            y = codes_by_appearance(y) if is_classes(y) else y
            chosen = select(narrowed, y, k=min(k, len(varying)), **options)
            if len(chosen) < len(varying):
                return varying[chosen]
            varying = varying[chosen]
        return np.concatenate([varying, constant])[:k]

    return selector


def narrow(X: Values, features: Ints) -> Values:
    """Return some features, each with its values together. A `LazyMatrix` stays one."""
    return X.part(columns=features) if isinstance(X, LazyMatrix) else X.T[features].T


def by_blocks(score: Callable[[Floats], Floats], X: Values) -> Floats:
    """Return `score(X)`, whose last axis is the features, without making a `LazyMatrix` whole."""
    if isinstance(X, LazyMatrix):
        return np.concatenate([score(block) for block in column_blocks(X)], axis=-1)
    return score(X)


def is_classes(y: NDArray[Any]) -> bool:
    """Whether y holds classes. A quantity comes as floats, and survival as records."""
    return y.dtype.kind not in "fV"


def varies(X: Values, y: NDArray[Any]) -> Bools:
    """Tell which features are not constant. If the outcome is constant, none counts."""
    # As two classes, because many classes of one row each would be refused as a quantity.
    return by_blocks(partial(_ones, y=y != y[0]), X) > 0


def best_first(scores: Floats) -> Ints:
    """Return indices by falling score; ties go to the lower index."""
    return np.argsort(-scores, kind="stable")


def select_greedily(criterion: Criterion, k: int) -> tuple[Ints, float]:
    """Return the k features that score best in turn, and the last one's score."""
    scores = next(criterion)
    chosen = np.full(k, scores.argmax())
    for size in range(1, k):
        scores = criterion.send(chosen[size - 1]).copy()
        scores[chosen[:size]] = -np.inf
        chosen[size] = scores.argmax()
    return chosen, float(scores.max())


def rounded(scores: Floats) -> Floats:
    """Round to float32, so that equal features tie although a matrix product rounds by position."""
    return scores.astype(np.float32)


def centred(X: Floats) -> Floats:
    """Return a copy as features × rows, each feature with mean 0."""
    values = np.empty(X.shape[::-1])
    for part, source in zip(split_rows(values), split_rows(X.T), strict=True):
        np.subtract(source, source[:, :1], out=part)  # a large offset then costs no precision
        part -= (np.einsum("ij->i", part) / len(X))[:, None]
    return values


def standardised(X: Floats) -> Floats:
    """Return a copy as features × rows, each feature with mean 0 and length 1."""
    values = centred(X)
    values /= row_norms(values)[:, None]
    return values


class Residuals:
    """Features × rows of a `LazyMatrix`, less the means of their classes, and scaled by feature.

    It stands in for the array in `residuals @ vector` and `residuals[feature]`.
    """

    def __init__(self, X: LazyMatrix, y: Ints, factors: Floats) -> None:
        self._X, self._y, self._factors = X, y, factors

    def __len__(self) -> int:
        return self._X.shape[1]

    def __getitem__(self, feature: int) -> Floats:
        return class_means(self._X[:, [feature]], self._y)[2][:, 0] * self._factors[feature]

    def __matmul__(self, vectors: Floats) -> Floats:
        """Taking the means from the vectors gives the same product as taking them from X."""
        weights = class_means(vectors.reshape(len(vectors), -1), self._y)[2].T
        products = (weights @ self._X * self._factors).T
        return products.reshape(len(self), *vectors.shape[1:])


def lazily_standardised(X: Values) -> Floats | Residuals:
    """Return `standardised(X)`, or its stand-in if X is a `LazyMatrix`."""
    if not isinstance(X, LazyMatrix):
        return standardised(X)
    lengths = by_blocks(lambda block: row_norms(centred(block)), X)
    return Residuals(X, np.zeros(len(X), np.int64), 1 / lengths)


def split_rows(values: Floats) -> list[Floats]:
    """Split features × rows into views that are small enough to stay in the cache."""
    return np.array_split(values, min(len(values), 1 + values.size // 50_000))


def row_norms(vectors: Floats) -> Floats:
    """Return the Euclidean norm of each row."""
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))


def indicators(y: Ints) -> Floats:
    """Return centred class indicators, as rows × classes. Two classes need only one column."""
    classes = y.max() + 1
    members = y[:, None] == np.arange(1 if classes == 2 else classes)
    return members - members.mean(axis=0)


@harness.featurewise
def _ones(block: Block) -> Floats:
    """Score every feature 1. The host then gives 0 to those that are constant by its own rule."""
    return np.ones((len(block.members), block.features))
