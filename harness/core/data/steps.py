"""Fitted steps: preparation that is learnt from training rows and then applied to any row.

A step's fields are its whole state, so that a panel can carry it to another cohort.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from harness.typing import Floats, Ints

MIN_FREEDOM = 4
"""A study's spread is used only if it has this many degrees of freedom."""


@dataclass(frozen=True, eq=False)
class Imputer:
    """Fills each missing cell with its feature's median over the training rows."""

    fill: Floats
    """One value for each feature."""

    @classmethod
    def fit(cls, X: Floats) -> Self:
        """Learn from training rows × features. A feature without any value is filled with 0."""
        ordered = np.sort(X.T, axis=1)  # NaN sorts last
        known = np.count_nonzero(~np.isnan(ordered), axis=1)
        features = np.arange(len(ordered))
        middle = ordered[features, (known - 1) // 2] + ordered[features, known // 2]
        return cls(np.nan_to_num(middle / 2))

    def transform(self, X: Floats) -> Floats:
        """Return rows × features without missing cells."""
        return np.where(np.isnan(X), self.fill, X)


@dataclass(frozen=True, eq=False)
class Adjuster:
    """Takes out of each feature what a linear model of the covariates explains."""

    centre: Floats
    """The covariates' means."""
    slopes: Floats
    """Covariates × features."""

    @classmethod
    def fit(cls, X: Floats, covariates: Floats) -> Self:
        """Learn from training rows × features and training rows × covariates, without gaps."""
        centre, spread = covariates.mean(axis=0), covariates.std(axis=0)
        scale = np.where(np.ptp(covariates, axis=0) > 0, spread, np.inf)
        inverse = np.linalg.pinv((covariates - centre) / scale, rtol=1e-10) / scale[:, None]
        # Measured from the first row, a constant feature stays exactly constant.
        return cls(centre, inverse @ (X - X[0]))

    def transform(self, X: Floats, covariates: Floats) -> Floats:
        return X - (covariates - self.centre) @ self.slopes


@dataclass(frozen=True, eq=False)
class StudyScaler:
    """Brings the training studies to one scale, feature by feature.

    Each study gets the pooled spread within classes, and the mean that its class shares call for.
    Differences between classes are measured within studies, so a batch cannot pose as one.
    """

    studies: Ints
    """The codes of the training studies, in order. The other fields are studies × features."""
    centres: Floats
    factors: Floats
    targets: Floats

    @classmethod
    def fit(cls, X: Floats, studies: Ints, classes: Ints) -> Self:
        """Learn from training rows × features, which may have gaps, and each row's codes."""
        codes, study = np.unique(studies, return_inverse=True)
        cells, cell = np.unique(classes * len(codes) + study, return_inverse=True)
        origin = np.nan_to_num(np.fmax.reduce(X, axis=0))  # keeps a constant feature constant
        values = X - origin
        centres, counts = _group_means(values, study)
        cell_means, cell_counts = _group_means(values, cell)
        residuals = values - cell_means[cell]
        squares = _group_means(np.square(residuals), study)[0] * counts
        freedom = np.zeros_like(counts)
        np.add.at(freedom, cells % len(codes), np.maximum(cell_counts - 1, 0))
        pooled = squares.sum(axis=0) / np.maximum(freedom.sum(axis=0), 1)
        rounding = counts * np.square(1e-12 * np.fmax.reduce(np.abs(values), axis=0))
        scalable = (freedom >= MIN_FREEDOM) & (squares > rounding)
        factors = np.sqrt(
            np.divide(pooled * freedom, squares, np.ones_like(squares), where=scalable)
        )
        members = np.eye(classes.max() + 1)[classes]
        shares = _group_means(members, study)[0]
        scaled = np.nan_to_num((values - centres[study]) * factors[study])
        effects = np.linalg.pinv(members - shares[study], rtol=1e-10) @ scaled
        level = (centres * counts).sum(axis=0) / np.maximum(counts.sum(axis=0), 1)
        targets = origin + level + (shares - members.mean(axis=0)) @ effects
        return cls(codes, origin + centres, factors, targets)

    def transform(self, X: Floats, studies: Ints) -> Floats:
        """Return rows × features on the common scale. The rows are of training studies."""
        study = self.studies.searchsorted(studies)
        return (X - self.centres[study]) * self.factors[study] + self.targets[study]


def _group_means(X: Floats, groups: Ints) -> tuple[Floats, Floats]:
    """Return groups × features: the mean of the known cells, or else 0, and how many they are."""
    members = (groups == np.arange(groups.max() + 1)[:, None]).astype(np.float64)
    known = ~np.isnan(X)
    counts = members @ known
    return members @ np.where(known, X, 0) / np.maximum(counts, 1), counts
