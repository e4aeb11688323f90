"""A linear rule, and the class means that such rules are fitted from."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from harness import Subsets
from harness.typing import Floats, Ints

CHUNK = 4096


class Rule(NamedTuple):
    """The class with the highest `X @ weights.T + intercepts` wins."""

    weights: Floats
    """Classes × features."""
    intercepts: Floats


Fit: TypeAlias = Callable[..., Rule]
"""`fit(X, y, **options)`, where every class code up to the highest occurs in y."""


def class_means(X: Floats, y: Ints) -> tuple[Floats, Floats, Floats]:
    """Return the first row, the class means measured from it, and each row less its class's mean.

    Measuring from a row keeps a large offset from costing precision.
    """
    residuals = X - X[0]
    members = y == np.arange(y.max() + 1)[:, None]
    means = members / members.sum(axis=1, keepdims=True) @ residuals
    for first in range(0, X.shape[1], CHUNK):  # at once, it would take another copy of X
        residuals[:, first : first + CHUNK] -= means[y, first : first + CHUNK]
    return X[0], means, residuals


def score_by_rule(
    fit: Fit,
    X: Floats,
    codes: Ints,
    train: Ints,
    test: Ints,
    subsets: Subsets,
    **options: Any,
) -> Iterator[Floats]:
    """Fit each subset on the `train` rows, and yield the scores of `test` rows × classes."""
    for subset in subsets:
        weights, intercepts = fit(X.T[subset[:, None], train].T, codes, **options)
        yield X[test[:, None], subset] @ weights.T + intercepts
