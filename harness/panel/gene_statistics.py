"""Figures on single genes, and the principal components of the samples."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh
from scipy.special import chdtrc, fdtrc

from harness.analysis.survival import cox_z_scores, fit_cox
from harness.core.data.matrix import Matrix, column_blocks
from harness.core.data.survival import Survival
from harness.core.data.target import Target
from harness.typing import Bools, Floats, Ints


class ClassMoments(NamedTuple):
    """Classes × features of counts, means and sums of squared deviations, without missing cells."""

    counts: Floats
    means: Floats
    squares: Floats

    def p_values(self) -> Floats:
        """Return each feature's p-value in a one-way analysis of variance, or 1 if it has none."""
        total, classes = self.counts.sum(axis=0), np.count_nonzero(self.counts, axis=0)
        with np.errstate(divide="ignore", invalid="ignore"):
            mean = (self.counts * self.means).sum(axis=0) / total
            between = (self.counts * (self.means - mean) ** 2).sum(axis=0) / (classes - 1)
            within = self.squares.sum(axis=0) / (total - classes)
            return np.nan_to_num(fdtrc(classes - 1, total - classes, between / within), nan=1)

    def hedges_g(self, feature: int, code: int) -> float | None:
        """Return the standardised difference of a class's mean from that of all other samples."""
        counts, means, squares = (each[:, feature] for each in self)
        others, degrees = np.arange(len(counts)) != code, counts.sum() - 2
        with np.errstate(divide="ignore", invalid="ignore"):
            rest = counts[others] @ means[others] / counts[others].sum()
            variance = (squares.sum() + counts[others] @ (means[others] - rest) ** 2) / degrees
            g = (1 - 3 / (4 * degrees - 1)) * (means[code] - rest) / np.sqrt(variance)
        return float(g) if np.isfinite(g) and counts[code] else None


def class_moments(X: Matrix, codes: Ints, groups: Ints | None) -> ClassMoments:
    """Sum up each feature by class. The samples of one group and class count as their mean."""
    classes, parts = codes.max() + 1, []
    units = np.arange(len(X)) if groups is None else groups
    order = np.lexsort((units, codes))
    starts = np.flatnonzero(np.diff(codes[order] + classes * units[order], prepend=-1))
    unit_codes = codes[order][starts] if len(starts) < len(X) else codes
    members = (unit_codes == np.arange(classes)[:, None]).astype(np.float64)
    for values, known in _centred_blocks(X):
        if len(starts) < len(X):
            counts = np.add.reduceat(known[order], starts, dtype=np.float64)
            values, known = np.add.reduceat(values[order], starts) / counts.clip(1), counts > 0
        is_whole = known.all()
        sizes = members.sum(axis=1, keepdims=True) if is_whole else members @ known
        means = members @ values / sizes.clip(1)
        values -= (means.T @ members).T
        squares = members @ np.square(values if is_whole else values * known)
        parts.append([np.broadcast_to(sizes, means.shape), means, squares])
    return ClassMoments(*np.concatenate(parts, axis=2))


class Associations(NamedTuple):
    """How each feature goes with a quantity, or with the hazard."""

    statistics: Floats
    """Pearson's r, or the z of Cox's score test."""
    p: Floats
    effect: Callable[[int], float | None]
    """Gives a feature's r, or its hazard ratio for one standard deviation."""
    trend: str
    """What a positive statistic goes with."""


def associations(X: Matrix, target: Target, groups: Ints | None) -> Associations:
    """Test each feature. A gap counts as the mean, and so do a group's samples of one outcome."""
    outcomes = np.unique(target.values, return_inverse=True)[1]
    codes = np.arange(len(X)) if groups is None else groups * len(X) + outcomes
    order = np.argsort(codes, kind="stable")
    _, starts, sizes = np.unique(codes[order], return_index=True, return_counts=True)
    units = target.take(order[starts])

    def blocks(columns: Matrix) -> Iterator[Floats]:
        for values, _ in _centred_blocks(columns):
            means = np.add.reduceat(values[order], starts) / sizes[:, None]
            yield means - means.mean(axis=0)

    if isinstance(units, Survival):

        def hazard_ratio(feature: int) -> float | None:
            values = next(blocks(X[:, [feature]]))[:, 0]
            found = fit_cox(units, values)
            return None if found is None else float(np.exp(found.value * values.std()))

        z = np.concatenate([cox_z_scores(units, values) for values in blocks(X)])
        return Associations(z, chdtrc(1, z**2), hazard_ratio, "the risk")
    y, degrees = _unit_columns(units.values[:, None])[:, 0], max(len(units) - 2, 1)
    r = np.concatenate([y @ _to_unit_length(values) for values in blocks(X)])
    p = fdtrc(1, degrees, degrees * r**2 / np.maximum(1 - r**2, 1e-15))
    return Associations(r, p, lambda feature: float(r[feature]), "the outcome")


def false_discovery_rates(p: Floats) -> Floats:
    """Adjust p-values by Benjamini and Hochberg's method."""
    order, rates = np.argsort(-p), np.empty(len(p))
    rates[order] = np.minimum.accumulate(p[order] * len(p) / np.arange(len(p), 0, -1))
    return rates


def correlations(X: Matrix, features: Ints) -> Floats:
    """Return those features × all features of Pearson's r. A missing cell counts as the mean."""
    own = _unit_columns(X[:, features])
    return np.hstack([own.T @ values / _lengths(values) for values, _ in _centred_blocks(X)])


def principal_components(X: Matrix, features: Ints) -> tuple[Floats, Floats]:
    """Return samples × 2 coordinates on standardised features, and their shares of the variance."""
    values = _unit_columns(X[:, features]) * np.sqrt(len(X))
    products, count = values.T @ values, len(features)
    variances, axes = eigh(products, subset_by_index=[count - 2, count - 1])
    axes *= np.sign(axes[np.abs(axes).argmax(axis=0), [0, 1]])  # the sign is otherwise arbitrary
    return values @ axes[:, ::-1], variances[::-1].clip(0) / products.trace()


def most_variable(X: Matrix, count: int) -> Ints:
    """Return up to so many features, those of the highest variance. None is constant."""
    squares = np.concatenate([_squares(values) for values, _ in _centred_blocks(X)])
    return np.argsort(-squares, kind="stable")[: min(count, np.count_nonzero(squares))]


def _centred_blocks(X: Matrix) -> Iterator[tuple[Floats, Bools]]:
    """Yield blocks of centred columns, with 0 for a gap, and which of their cells are known."""
    for block in column_blocks(X):
        known = block == block
        # Measured from one of its values, a constant feature becomes exactly 0.
        if known.all():
            values = np.subtract(block, block[0], dtype=np.float64)
            values -= values.mean(axis=0)
        else:
            firsts = block[known.argmax(axis=0), np.arange(block.shape[1])]
            values = np.where(known, np.subtract(block, firsts, dtype=np.float64), 0)
            values -= values.sum(axis=0) / known.sum(axis=0).clip(1)
            values *= known
        yield values, known


def _unit_columns(X: Matrix) -> Floats:
    return np.hstack([_to_unit_length(values) for values, _ in _centred_blocks(X)])


def _to_unit_length(centred: Floats) -> Floats:
    return centred / _lengths(centred)


def _lengths(centred: Floats) -> Floats:
    """Return each column's length, or 1 in place of 0."""
    squares = _squares(centred)
    return np.sqrt(np.where(squares > 0, squares, 1))


def _squares(centred: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->j", centred, centred))
