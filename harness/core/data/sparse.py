"""Sparse data, held as the cells that differ from their sample's most common value."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from harness.core.data.matrix import LazyMatrix, Matrix, Order, read_only, row_blocks
from harness.kernels import kernel
from harness.typing import Floats, Ints

DENSE_CELLS = 5_000_000
"""A sparse matrix of up to this many cells is made an array, which is faster and still small."""
_PROBED_CELLS = 101


class SparseMatrix(LazyMatrix):
    """A matrix in which most cells of a row hold one value: 0, or what a transform made of it.

    Attributes
    ----------
    stored : scipy.sparse.csc_array
        The other cells.
    background : ndarray of float64, shape (samples,)
        Each row's value in the cells that are not stored.
    """

    def __init__(self, stored: Any, background: Floats | None = None) -> None:
        from scipy.sparse import csc_array

        stored = stored.tocsc()
        if not stored.has_canonical_format:
            stored = stored.copy()  # it may be the caller's
            stored.sum_duplicates()
        index = np.int32 if max(stored.nnz, *stored.shape) < 2**31 else np.int64
        parts = (np.asarray(each, index) for each in (stored.indices, stored.indptr))
        self.stored = csc_array((_as_floats(stored.data), *parts), stored.shape)
        self.background = np.zeros(stored.shape[0]) if background is None else background
        super().__init__(self.stored.shape, self.stored.dtype)

    @property
    def nbytes(self) -> int:
        return sum(each.nbytes for each in self._arrays)

    @property
    def T(self) -> LazyMatrix:
        return super().T if self.background.any() else SparseMatrix(self.stored.T)

    def read(self, rows: Ints, columns: Ints, order: Order) -> Floats:
        values = np.empty((len(rows), len(columns)), order=order)
        if not values.size:
            return values
        values[:] = self.background[rows, None]
        positions, first = np.full(rows.max() + 1 - rows.min(), -1), rows.min()
        positions[rows - first] = np.arange(len(rows))
        steps = (len(columns), 1) if order == "C" else (1, len(rows))
        cells = values.ravel(order)
        _copy_stored(*self._arrays, first, positions, np.array(columns, np.int64), steps, cells)
        if len(repeated := np.flatnonzero(positions[rows - first] != np.arange(len(rows)))):
            values[repeated] = values[positions[rows[repeated] - first]]
        return values

    def part(self, rows: Ints | None = None, columns: Ints | None = None) -> "SparseMatrix":
        stored = self.stored if columns is None else self.stored[:, columns]
        if rows is None:
            return SparseMatrix(stored, self.background)
        return SparseMatrix(stored[rows], self.background[rows])

    def __rmatmul__(self, weights: Floats) -> Floats:
        if np.ndim(weights) == 2:
            return np.array([each @ self for each in weights])
        sums = np.full(self.shape[1], weights @ self.background)
        _add_stored(*self._arrays, read_only(self.background), np.array(weights, float), sums)
        return sums

    @property
    def _arrays(self) -> tuple[Floats, Ints, Ints]:
        stored = self.stored
        return read_only(stored.data), read_only(stored.indices), read_only(stored.indptr)


def is_sparse(X: object) -> bool:
    """Tell whether X is one of scipy's sparse matrices, without the cost of importing them."""
    return hasattr(X, "tocsc")


def as_matrix(X: Any) -> Matrix:
    """Return numbers as float32 or float64. A large sparse matrix stays sparse."""
    if isinstance(X, LazyMatrix):
        return X
    if not is_sparse(X):
        return _as_floats(np.asarray(X))
    return SparseMatrix(X) if stays_sparse(X) else _as_floats(X.toarray())


def stays_sparse(X: Any) -> bool:
    """Tell whether one of scipy's matrices is large, and at most half full."""
    return X.ndim == 2 and X.shape[0] * X.shape[1] > max(DENSE_CELLS, 2 * X.nnz)


def stack_rows(parts: Sequence[Matrix]) -> Matrix:
    """Put matrices below each other. If most of their cells are in sparse ones, so is the whole."""
    sparse_cells = sum(part.size for part in parts if isinstance(part, LazyMatrix))
    if 2 * sparse_cells <= sum(part.size for part in parts):
        return np.vstack([np.asarray(part) for part in parts])
    return compress_rows(block for part in parts for block in row_blocks(part))


def map_rows(X: Matrix, change: Callable[[Floats], Floats]) -> Matrix:
    """Return `change(X)`, which treats each row by itself. A sparse matrix stays sparse."""
    return compress_rows(map(change, row_blocks(X))) if isinstance(X, LazyMatrix) else change(X)


def count_bytes(X: Matrix) -> int:
    """Return the memory that a data matrix takes."""
    return X.nbytes if isinstance(X, SparseMatrix) else X.size * X.dtype.itemsize


def compress_rows(blocks: Iterable[Floats]) -> SparseMatrix:
    """Make a sparse matrix of blocks of rows."""
    from scipy.sparse import csr_array, vstack

    parts, backgrounds = [], []
    for block in blocks:
        # The median is the value of most cells, if there is one. Any other is right but larger.
        probed = np.sort(block[:, :: 1 + block.shape[1] // _PROBED_CELLS], axis=1)
        background = np.nan_to_num(probed[:, probed.shape[1] // 2])
        cells = np.flatnonzero(block != background[:, None])
        starts = cells.searchsorted(np.arange(len(block) + 1) * block.shape[1]).astype(np.int32)
        columns = (cells % block.shape[1]).astype(np.int32)
        parts.append(csr_array((block.take(cells), columns, starts), block.shape))
        backgrounds.append(background)
    stored = vstack(parts, format="csr")
    parts.clear()
    return SparseMatrix(stored, np.concatenate(backgrounds, dtype=np.float64))


def _as_floats(values: np.ndarray) -> Floats:
    return values if values.dtype in (np.float32, np.float64) else values.astype(np.float64)


@kernel
def _copy_stored(
    data: Floats,
    indices: Ints,
    starts: Ints,
    first: int,
    positions: Ints,
    columns: Ints,
    steps: tuple[int, int],
    cells: Floats,
) -> None:
    """Write the stored values of some columns into `cells`, a flat matrix with these `steps`.

    Row `first + i` goes to the row `positions[i]`, or nowhere if that is -1.
    """
    for index in range(len(columns)):
        start, stop = int(starts[columns[index]]), int(starts[columns[index] + 1])
        count = stop - start
        while count:  # a binary search for the first row
            if indices[start + count // 2] < first:
                start += count - count // 2
            count //= 2
        for entry in range(start, stop):
            if indices[entry] - first >= len(positions):
                break
            row = positions[indices[entry] - first]
            if row >= 0:
                cells[row * steps[0] + index * steps[1]] = data[entry]


@kernel
def _add_stored(
    data: Floats, indices: Ints, starts: Ints, background: Floats, weights: Floats, sums: Floats
) -> None:
    """Add Σ weight · (value − background) over each column's stored cells to `sums`."""
    for column in range(len(sums)):
        total = 0.0
        for entry in range(starts[column], starts[column + 1]):
            row = np.uint64(indices[entry])
            if weights[row] != 0:  # a row without weight has no say, even if its value is NaN
                total += weights[row] * (data[entry] - background[row])
        sums[column] += total
