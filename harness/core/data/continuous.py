"""A target that is a quantity."""

from dataclasses import dataclass

import numpy as np

from harness.core.data.target import Target
from harness.core.response import Response, Responses
from harness.typing import Floats, Ints

STRATA = 4
MIN_STRATUM = 10


def doubled_midpoints(values: Floats) -> Ints:
    """Return twice the number of values below each one, plus the number equal to it."""
    ordered = np.sort(values)
    return ordered.searchsorted(values) + ordered.searchsorted(values, "right")


@dataclass(frozen=True, eq=False)
class Continuous(Target):
    """A number for each sample. `values` is float64, and NaN in a cohort's sample without one."""

    kind = "continuous"
    response = Response.VALUE

    @property
    def strata(self) -> Ints:
        """The quartile of each value, or coarser where there are few samples."""
        count = int(np.clip(len(self) // MIN_STRATUM, 2, STRATA))
        # By the middle of a run of equal values, so that a long run leaves the rest a stratum.
        return doubled_midpoints(self.values) * count // (2 * len(self))

    @property
    def is_constant(self) -> bool:
        return not np.ptp(self.values)

    def baseline(self, samples: int) -> Responses:
        """Predict the mean."""
        return Responses(np.full(samples, self.values.mean()))
