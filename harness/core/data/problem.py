"""A data set reduced to the numbers that a worker needs."""

from dataclasses import dataclass, field

import numpy as np

from harness.core.data.filters import FeatureFilter
from harness.core.data.matrix import Matrix
from harness.core.data.target import Target
from harness.core.resampling.splitters import Splitter
from harness.typing import Floats, Ints


def no_indices() -> Ints:
    return np.empty(0, np.int64)


@dataclass(frozen=True, eq=False)
class Problem:
    X: Matrix
    """Samples × features, float32 or float64, sparse or in any layout. NaN marks a missing cell."""
    target: Target
    groups: Ints | None = None
    """A code for each sample. Samples with the same code stay on one side of every split."""
    include: Ints = field(default_factory=no_indices)
    """Features that join every subset, on top of those selected."""
    covariates: Floats | None = None
    """Samples × encoded covariates, which join every model. They are numbered after X's columns."""
    studies: Ints | None = None
    """A code for each sample's study."""
    splitter: Splitter | None = None
    """The outer splits, where the data set has its own in place of the protocol's."""
    filters: tuple[FeatureFilter, ...] = ()
    """They find the features that no method may choose from a training set."""
    skips_copies: bool = False
    """Whether, of features with identical training values, only the first may be chosen."""

    @property
    def units(self) -> int:
        """How many independent samples it has: groups, if there are any."""
        return len(self.target) if self.groups is None else len(np.unique(self.groups))

    @property
    def covariate_columns(self) -> Ints:
        count = 0 if self.covariates is None else self.covariates.shape[1]
        return self.X.shape[1] + np.arange(count)
