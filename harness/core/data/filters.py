"""Feature filters: each finds, from training rows alone, features that are unfit to be chosen.

A filter holds what one pass over the data set found, so that a training set reads only suspects.
"""

from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray

from harness.core.data.matrix import (
    LazyMatrix,
    Matrix,
    column_spans,
    find_gapped,
)
from harness.core.data.target import Target
from harness.typing import Floats, Ints

MIN_COUNT, MIN_TOTAL, LARGE_CLASS, MIN_SHARE = 10, 15, 10, 0.7
"""The defaults of edgeR's filterByExpr."""
SHALLOW = 0.8
"""A class with less than this share of the median depth sets the depth that the filter uses."""


class FeatureFilter(Protocol):
    def find_unfit(self, X: Matrix, rows: Ints, target: Target) -> Ints:
        """Return the unfit columns of `X`. `target` is that of the training `rows`."""


@dataclass(frozen=True, eq=False)
class Barred:
    """Features that are unfit in every training set."""

    features: Ints

    def find_unfit(self, X: Matrix, rows: Ints, target: Target) -> Ints:
        return self.features


@dataclass(frozen=True, eq=False)
class MostlyMissing:
    """Features that lack a value in more than half of the rows."""

    gaps: Ints
    """Each feature's number of missing cells in the whole data set."""

    def find_unfit(self, X: Matrix, rows: Ints, target: Target) -> Ints:
        suspects = np.flatnonzero(2 * self.gaps > len(rows))
        return suspects[2 * count_gaps(X, rows, suspects) > len(rows)]


@dataclass(frozen=True, eq=False)
class FewReads:
    """Genes with too few reads, by the rule of edgeR's filterByExpr.

    A gene must reach the share of a sample's reads that 10 reads have at the median depth, in as
    many samples as the smallest class has (beyond 10 samples, 70% of the rest), and 15 reads in
    all. Unlike in edgeR, a class that was sequenced less deeply sets that depth: otherwise its
    genes would still be near zero, where the logarithm shows the depth.
    """

    depths: Floats
    """Each sample's total."""
    empty: Ints
    """The genes that fail in any training set."""
    suspects: Ints
    counts: NDArray[np.unsignedinteger] | LazyMatrix
    """Samples × suspects: sparse, or else capped where more reads make no difference."""

    @classmethod
    def from_counts(cls, X: Matrix) -> Self:
        depths = np.array([np.nansum(row, dtype=np.float64) for row in X])
        most = np.maximum(np.ceil(MIN_COUNT * depths / depths.min()), MIN_TOTAL)
        least = np.floor(MIN_COUNT * depths / depths.max())
        always, ever = np.ones(X.shape[1], bool), np.zeros(X.shape[1], bool)
        for row, low, high in zip(X, least, most, strict=True):
            always &= row >= high
            ever |= row >= max(low, 1)
        suspects = np.flatnonzero(ever & ~always)
        if isinstance(X, LazyMatrix):
            return cls(depths, np.flatnonzero(~ever), suspects, X.part(columns=suspects))
        cap = int(most.max())
        counts = np.empty((len(X), len(suspects)), np.min_scalar_type(cap))
        for index, row in enumerate(X):
            counts[index] = np.fmin(np.fmax(row[suspects], 0), cap)
        return cls(depths, np.flatnonzero(~ever), suspects, counts)

    def find_unfit(self, X: Matrix, rows: Ints, target: Target) -> Ints:
        known = rows < len(self.depths)  # the rows of a second file, the test set, have no say
        rows, strata = rows[known], target.strata[known]
        depths = self.depths[rows]
        codes, sizes = np.unique(strata, return_counts=True)
        depth = np.median(depths)
        shallowest = min(np.median(depths[strata == code]) for code in codes)
        if shallowest < SHALLOW * depth:
            depth = shallowest
        needed = min(sizes.min(), LARGE_CLASS + MIN_SHARE * (sizes.min() - LARGE_CLASS))
        cutoffs = np.ceil(MIN_COUNT * depths / depth - 1e-9).astype(self.counts.dtype)
        is_unfit = np.empty(len(self.suspects), bool)
        for span in column_spans(self.counts, blocks=4):  # type: ignore[arg-type]
            counts = self.counts[rows, span]
            is_unfit[span] = np.count_nonzero(counts >= cutoffs[:, None], axis=0) < needed - 1e-9
            fit = np.flatnonzero(~is_unfit[span])
            totals = np.floor(np.fmax(counts[:, fit], 0)).sum(axis=0, dtype=np.float64)
            is_unfit[span.start + fit] = totals < MIN_TOTAL
        return np.r_[self.empty, self.suspects[is_unfit]]


def count_gaps(X: Matrix, rows: Ints, features: Ints) -> Ints:
    """Count each feature's missing cells in some rows, without copying much of the matrix."""
    gaps = np.zeros(len(features), np.int64)
    if len(features):
        for block in np.array_split(rows, 1 + len(rows) * len(features) // 1_000_000):
            gaps += np.isnan(X[np.ix_(block, features)]).sum(axis=0)
    return gaps


def make_filters(X: Matrix) -> tuple[FeatureFilter, ...]:
    """Return the filters that the values alone call for: one for gaps, if there are any."""
    gapped = find_gapped(X)
    if not len(gapped):
        return ()
    gaps = np.zeros(X.shape[1], np.int64)
    gaps[gapped] = count_gaps(X, np.arange(len(X)), gapped)
    return (MostlyMissing(gaps),)
