"""Many feature subsets in two flat arrays, which kernels can take."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise

import numpy as np

from harness.typing import Ints


@dataclass(frozen=True, eq=False, slots=True)
class Subsets:
    """Many subsets of features. Iterating gives each as an array of indices.

    Attributes
    ----------
    features, bounds : ndarray of int64
        Subset i is `features[bounds[i]:bounds[i + 1]]`.
    """

    features: Ints
    bounds: Ints

    @classmethod
    def of_arrays(cls, subsets: Sequence[Ints]) -> "Subsets":
        return cls(np.concatenate(subsets, dtype=np.int64), _bounds(subsets))

    @classmethod
    def of_tuples(cls, subsets: Sequence[tuple[int, ...]]) -> "Subsets":
        bounds = _bounds(subsets)
        return cls(np.fromiter(chain.from_iterable(subsets), np.int64, int(bounds[-1])), bounds)

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __iter__(self) -> Iterator[Ints]:
        return (self.features[start:stop] for start, stop in pairwise(self.bounds.tolist()))

    @property
    def sizes(self) -> Ints:
        return self.bounds[1:] - self.bounds[:-1]

    def compact(self) -> tuple[Ints, "Subsets"]:
        """Return the features that occur, in rising order, and the subsets as indices into them."""
        is_used = np.zeros(self.features.max(initial=0) + 1, np.bool_)
        is_used[self.features] = True
        used = is_used.nonzero()[0]
        return used, Subsets(used.searchsorted(self.features), self.bounds)

    def part(self, subsets: range) -> "Subsets":
        bounds = self.bounds[subsets.start : subsets.stop + 1]
        return Subsets(self.features[bounds[0] : bounds[-1]], bounds - bounds[0])


def _bounds(subsets: Sequence[Ints] | Sequence[tuple[int, ...]]) -> Ints:
    return np.array([0, *accumulate(map(len, subsets))], np.int64)
