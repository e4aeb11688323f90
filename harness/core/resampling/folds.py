"""Several splits of the same rows into training and held-out rows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from harness.typing import Ints


@dataclass(frozen=True, eq=False)
class Folds:
    """Cross-validation folds. Iterating gives each fold's training rows and held-out rows.

    Attributes
    ----------
    rows : int
        The number of rows that are split.
    held_out, bounds : ndarray of int
        Fold i holds out `held_out[bounds[i]:bounds[i + 1]]`.
    trains : sequence of ndarray, or None
        Each fold's training rows. None if it trains on all the rows that it does not hold out.
    """

    rows: int
    held_out: Ints
    bounds: Ints
    trains: Sequence[Ints] | None = None

    @classmethod
    def holding_out(
        cls, rows: int, tests: Iterable[Ints], trains: Sequence[Ints] | None = None
    ) -> "Folds":
        """Make folds of a list of held-out rows for each."""
        tests = list(tests)
        bounds = np.array([0, *accumulate(map(len, tests))], np.int64)
        return cls(rows, np.concatenate(tests, dtype=np.int64), bounds, trains)

    @classmethod
    def from_assignment(cls, fold_of_row: Ints) -> "Folds":
        """Make folds of a fold number for each row. Numbers that no row has are skipped."""
        bounds = np.array([0, *accumulate(filter(None, np.bincount(fold_of_row).tolist()))])
        return cls(len(fold_of_row), fold_of_row.argsort(kind="stable"), bounds)

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __iter__(self) -> Iterator[tuple[Ints, Ints]]:
        return ((self.train(fold), self.test(fold)) for fold in range(len(self)))

    def test(self, fold: int) -> Ints:
        """Return the rows that a fold holds out."""
        return self.held_out[self.bounds[fold] : self.bounds[fold + 1]]

    def train(self, fold: int) -> Ints:
        """Return the rows that a fold trains on."""
        if self.trains is not None:
            return self.trains[fold]
        kept = np.ones(self.rows, np.bool_)
        kept[self.test(fold)] = False
        return kept.nonzero()[0]

    def slices(self) -> Iterator[slice]:
        """Return where each fold's rows lie in `held_out`."""
        return map(slice, self.bounds[:-1].tolist(), self.bounds[1:].tolist())

    def part(self, folds: range) -> "Folds":
        """Return only some of the folds."""
        if len(folds) == len(self):
            return self
        if folds not in self._parts:
            trains = [self.train(folds.start)] if len(folds) == 1 else None
            if self.trains is not None:
                trains = [self.trains[fold] for fold in folds]
            self._parts[folds] = Folds.holding_out(self.rows, map(self.test, folds), trains)
        return self._parts[folds]

    @cached_property
    def _parts(self) -> dict[range, "Folds"]:
        return {}
