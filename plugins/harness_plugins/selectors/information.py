"""Mutual information between every binned feature, the class and one other feature."""

import numpy as np

import harness
from harness.toolkit import column_blocks
from harness.typing import Floats, Ints
from harness_plugins.measures.binned import n_log_n_table
from harness_plugins.selectors.common import Values

CHUNK = 1024
FIELDS, FIELD_BITS = 5, 6
FIELD_MAX = 2**FIELD_BITS - 1
"""One 32-bit sum counts five bins at once, for up to 63 rows."""


class Information:
    """Entropies and mutual information of each feature f, on the same bins as the measures.

    They are in nats times the number of rows. That keeps sums exact, so equal tables tie.
    """

    def __init__(self, X: Values, y: Ints, bins: int) -> None:
        self._y, self._bins, self._features = y, bins, X.shape[1]
        self._n_log_n = n_log_n_table(len(y))
        self._codes = _binned(X, bins)
        self.entropy = self._joint_entropy(np.zeros_like(y))
        """H(f)."""
        self.class_entropy = self._entropy_of(y)
        self.relevance = self._shared_with(y)
        """I(f; class)."""

    def redundancy(self, other: int) -> Floats:
        """I(f; other)."""
        return self._shared_with(self._column(other))

    def conditional(self, other: int) -> Floats:
        """I(f; class | other) = I(f; class, other) − I(f; other)."""
        column = self._column(other)
        return self._shared_with(self._y * self._bins + column) - self._shared_with(column)

    def _column(self, feature: int) -> Ints:
        return self._codes[feature // CHUNK, :, feature % CHUNK].astype(np.int64)

    def _shared_with(self, labels: Ints) -> Floats:
        return self.entropy - self._joint_entropy(labels) + self._entropy_of(labels)

    def _entropy_of(self, labels: Ints) -> float:
        return float(self._n_log_n[-1] - self._n_log_n[np.bincount(labels)].sum())

    def _joint_entropy(self, labels: Ints) -> Floats:
        sums = np.zeros(self._codes.shape[::2])
        ends = np.bincount(labels).cumsum()
        _sum_cells(self._codes, labels.argsort(), ends, self._bins, self._n_log_n, sums)
        return self._n_log_n[-1] - sums.ravel()[: self._features]


def bin_codes(values: Floats, bins: int) -> Ints:
    """Return the equal-frequency bin of each value in one column."""
    return _binned(values, bins).ravel().astype(np.int64)


def _binned(X: Values, bins: int) -> Ints:
    """Return each value's bin, as chunks × rows × `CHUNK` features."""
    codes = np.zeros((-(-X.shape[1] // CHUNK), len(X), min(CHUNK, X.shape[1])), np.uint8)
    first = 0
    for block in column_blocks(X):
        values = np.array(block.T, np.float64, order="C")
        _write_bins(values, np.sort(values, axis=1), bins, first, codes)
        first += len(values)
    return codes


@harness.kernel
def _write_bins(values: Floats, ordered: Floats, bins: int, first: int, codes: Ints) -> None:
    """Write the bins of features × n `values` into `codes`, from the feature `first` on.

    `ordered` holds the same values, sorted. A value of average rank r is in ⌊bins·(2r − 1) / 2n⌋.
    """
    features, rows = values.shape
    found = np.zeros((features, rows), np.uint8)
    for feature in range(features):
        own, rising, own_bins = values[feature], ordered[feature], found[feature]
        for edge in range(1, bins):
            # Only the run of equal values that holds this index can lie across the edge.
            value, start, stop = rising[rows * edge // bins], 0, 0
            for row in range(rows):
                start += own[row] < value
                stop += own[row] <= value
            index = start if bins * (start + stop) >= 2 * rows * edge else stop
            lowest = rising[index] if index < rows else np.inf
            for row in range(rows):
                own_bins[row] += own[row] >= lowest
    for row in range(rows):
        for feature in range(features):
            column = np.uint64(first + feature)
            codes[column // np.uint64(CHUNK), row, column % np.uint64(CHUNK)] = found[feature, row]


@harness.kernel
def _sum_cells(
    codes: Ints, order: Ints, ends: Ints, bins: int, n_log_n: Floats, sums: Floats
) -> None:
    """Add n·ln n over each feature's table of bins against labels to chunks × features.

    `order` lists the rows label by label, and `ends` is where each label's rows end in it.
    """
    counts = np.empty((FIELDS, sums.shape[1]), np.uint32)
    for chunk in range(len(codes)):
        total, start = sums[chunk], 0
        for end in ends:
            for lowest in range(0, bins if end > start + 1 else 0, FIELDS):
                _count(codes[chunk], order[start:end], lowest, counts)
                for feature in range(len(total)):
                    terms = 0.0
                    for field in range(FIELDS):
                        terms += n_log_n[counts[field, feature]]
                    total[feature] += terms
            start = end


@harness.kernel
def _count(codes: Ints, rows: Ints, lowest: int, counts: Ints) -> None:
    """Fill `FIELDS` × features with how many of `rows` fall in each bin from `lowest` on."""
    packed = np.empty(codes.shape[1], np.uint32)
    counts[:] = 0
    for first in range(0, len(rows), FIELD_MAX):
        packed[:] = 0
        for row in rows[first : first + FIELD_MAX]:
            of_row = codes[row]
            for feature in range(len(of_row)):
                index = np.uint8((np.int64(of_row[feature]) - lowest) & 255)
                packed[feature] += np.uint32(index < FIELDS) << np.uint32(
                    np.int64(index) * FIELD_BITS & 31
                )
        for field in range(FIELDS):
            of_field = counts[field]
            for feature in range(len(packed)):
                of_field[feature] += packed[feature] >> (field * FIELD_BITS) & FIELD_MAX
