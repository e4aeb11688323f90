"""Finds the columns of a matrix that are exact copies of each other."""

import numpy as np

from harness.core.data.matrix import Matrix
from harness.typing import Floats, Ints

_FIRST_ROWS = 4
_BLOCK_CELLS = 1_000_000
_ODD = np.uint64(0x9E3779B97F4A7C15)


def find_copies(X: Matrix, rows: Ints, among: Ints | None = None) -> list[Ints]:
    """Return each set of columns that are equal in these rows, and not constant there.

    A few rows tell most columns apart, so further rows are read only for those that still tie.
    """
    columns = np.arange(X.shape[1]) if among is None else among
    keys, varies = np.zeros(len(columns), np.uint64), np.zeros(len(columns), bool)
    first = _to_bits(X[rows[0], columns])
    start, count = 0, _FIRST_ROWS
    while start < len(rows):
        block = rows[start : start + count]
        bits = _to_bits(X[np.ix_(block, columns)])
        varies |= (bits != first).any(axis=0)
        keys += _scramble(bits + _ODD * (block[:, None].astype(np.uint64) + 1)).sum(axis=0)
        ordered = np.sort(keys)
        if not len(repeated := ordered[1:][ordered[1:] == ordered[:-1]]):
            return []
        tied = repeated[repeated.searchsorted(keys).clip(max=len(repeated) - 1)] == keys
        columns, keys, varies, first = columns[tied], keys[tied], varies[tied], first[tied]
        start, count = start + count, max(1, min(8 * count, _BLOCK_CELLS // len(columns)))
    columns, keys = columns[varies], keys[varies]
    order = np.argsort(keys, kind="stable")
    sets = np.split(columns[order], np.flatnonzero(np.diff(keys[order])) + 1)
    return sorted(filter(len, sets), key=lambda each: each[0])


def _to_bits(values: Floats) -> np.ndarray:
    """Return integers that are equal for equal values, for 0 and −0, and for any two NaNs."""
    return np.where(values == values, values + 0.0, np.inf).astype(np.float64).view(np.uint64)


def _scramble(bits: np.ndarray) -> np.ndarray:
    """Spread each input bit over the whole word, so that sums of the results do not collide."""
    for _ in range(2):
        bits ^= bits >> np.uint64(32)
        bits *= _ODD
    return bits ^ (bits >> np.uint64(32))
