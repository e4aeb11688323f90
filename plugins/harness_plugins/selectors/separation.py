"""How much a feature would add to the distances between the classes, under shrinkage LDA."""

import numpy as np

from harness.toolkit import LazyMatrix, column_blocks
from harness.typing import Floats, Ints
from harness_plugins.classifiers.linear.rule import class_means
from harness_plugins.selectors.common import Criterion, Residuals, Values, rounded, row_norms

SHRINKAGE = 0.7
"""The covariance within the classes is moved this far towards a diagonal."""
PADDING = 0.5
"""That diagonal adds this share of the median variance to each variance, but at most doubles it.
A variance that is small among thousands is partly luck."""
SCALE = 12.0
"""Two classes at squared Mahalanobis distance d² count as exp(−d² / SCALE) of an error."""
VARIANCE_FLOOR = 1e-12
CHUNK_CELLS = 100_000


def separation(X: Values, y: Ints) -> Criterion:
    """Score adding each feature by −ln Σ exp(−d² / SCALE) over pairs of classes, less a constant.

    `means` and `variances` are those of what the chosen features leave unexplained, so a feature
    adds (μa − μb)² / variance to the squared distance between classes a and b. Each choice updates
    them by one step of a Cholesky factorisation, whose rows are `residuals @ term`.
    """
    means, residuals, variances = _shrunken_model(X, y)
    first, second = np.triu_indices(len(means), 1)
    distances, terms = np.zeros(len(first)), np.empty((0, len(y)))
    floor = VARIANCE_FLOOR * variances
    while True:
        chosen = yield -rounded(_errors(means, variances, distances, first, second))
        deviation, own = np.sqrt(variances[chosen]), residuals[chosen]
        shifts = means[:, chosen] / deviation
        distances += np.square(shifts[first] - shifts[second])
        terms = np.vstack([terms, (own - terms @ own @ terms) / deviation])
        overlaps = residuals @ terms[-1]
        means -= np.outer(shifts, overlaps)
        variances = np.maximum(variances - overlaps * overlaps, floor)


def _shrunken_model(X: Values, y: Ints) -> tuple[Floats, Floats | Residuals, Floats]:
    """Return class means, and a covariance: `residuals @ residuals.T` with diagonal `variances`."""
    freedom, parts = max(len(y) - y.max() - 1, 1), []
    for block in column_blocks(X) if isinstance(X, LazyMatrix) else [X]:
        _, means, deviations = class_means(block, y)
        parts.append((means, row_norms(deviations.T) ** 2 / freedom))
    means, variances = (np.concatenate(each, axis=-1) for each in zip(*parts, strict=True))
    variances = np.maximum(variances, VARIANCE_FLOOR * means.var(axis=0))
    factor = np.sqrt((1 - SHRINKAGE) / freedom)
    residuals = (
        Residuals(X, y, np.full(len(variances), factor))
        if isinstance(X, LazyMatrix)
        else np.multiply(deviations, factor, out=deviations).T
    )
    padding = np.minimum(PADDING * np.median(variances), variances)
    return means, residuals, variances + SHRINKAGE * padding


def _errors(
    means: Floats, variances: Floats, distances: Floats, first: Ints, second: Ints
) -> Floats:
    """Return each feature's ln Σ exp(−d² / SCALE), shifted so that nothing underflows."""
    errors, offsets = np.empty(len(variances)), (distances.min() - distances)[:, None] / SCALE
    width = max(1, CHUNK_CELLS // len(first))
    for start in range(0, len(errors), width):
        span = slice(start, start + width)
        gains = np.square(means[first, span] - means[second, span]) / (SCALE * variances[span])
        exponents = offsets - gains
        errors[span] = worst = exponents.max(axis=0)
        if len(first) > 1:
            errors[span] += np.log(np.exp(exponents - worst).sum(axis=0))
    return errors
