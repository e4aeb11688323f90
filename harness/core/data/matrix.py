"""Reads parts of a data matrix, which is an array or a `LazyMatrix`."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal, TypeAlias, TypeVar

import numpy as np

from harness.kernels import kernel
from harness.typing import Floats, Ints

Array = TypeVar("Array")
Order: TypeAlias = Literal["C", "F"]

BLOCK_CELLS = 250_000
"""A pass over a matrix reads about this many cells at a time."""


class LazyMatrix:
    """A samples × features matrix that is too large to be held as an array.

    Indexing reads the cells into an array, as in `X[:, 7]`, `X[:10]` or `X[np.ix_(rows, columns)]`.
    `weights @ X` needs no copy of the matrix. `np.asarray(X)` makes the whole array.

    Attributes
    ----------
    shape : tuple of int
    dtype : numpy.dtype
    """

    ndim = 2
    __array_priority__ = 1  # numpy then leaves `weights @ X` to us

    def __init__(self, shape: tuple[int, int], dtype: np.dtype) -> None:
        self.shape, self.dtype = shape, dtype

    def read(self, rows: Ints, columns: Ints, order: Order) -> Floats:
        """Return a float64 copy of some rows and columns. The indices are not checked."""
        raise NotImplementedError

    def part(self, rows: Ints | None = None, columns: Ints | None = None) -> "LazyMatrix":
        """Return some rows and columns, without making an array. None stands for all."""
        raise NotImplementedError

    @property
    def size(self) -> int:
        return self.shape[0] * self.shape[1]

    @property
    def T(self) -> "LazyMatrix":
        return _Transposed(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.shape[0]} × {self.shape[1]}, {self.dtype})"

    def __eq__(self, other: Any) -> Any:
        """Compare cell by cell, as an array does. Python's default would silently say False."""
        return np.asarray(self) == other

    def __ne__(self, other: Any) -> Any:
        return np.asarray(self) != other

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[Floats]:
        return (row for block in row_blocks(self) for row in block)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        whole = np.empty(self.shape, dtype or self.dtype, "F")
        for span in column_spans(self):
            whole[:, span] = self[:, span]
        return whole

    def __getitem__(self, key: Any) -> Floats:
        keys: tuple[Any, ...] = (
            (*key, slice(None))[:2] if isinstance(key, tuple) else (key, slice(None))
        )
        if np.ndim(keys[0]) == np.ndim(keys[1]) == 1:
            raise IndexError("to read some rows and some columns, use np.ix_(rows, columns).")
        rows, columns = map(_to_indices, keys, self.shape)
        values = self.read(rows, columns, "F" if len(rows) >= len(self) / 2 else "C")
        is_single = [isinstance(each, int | np.integer) for each in keys]
        kept = tuple(0 if single else slice(None) for single in is_single)
        return values.astype(self.dtype, copy=False)[kept]

    def __rmatmul__(self, weights: Floats) -> Floats:
        return np.concatenate([weights @ block for block in column_blocks(self)], axis=-1)


Matrix: TypeAlias = Floats | LazyMatrix


class _Transposed(LazyMatrix):
    def __init__(self, original: LazyMatrix) -> None:
        super().__init__(original.shape[::-1], original.dtype)
        self._original = original

    def read(self, rows: Ints, columns: Ints, order: Order) -> Floats:
        return self._original.read(columns, rows, "C" if order == "F" else "F").T

    def part(self, rows: Ints | None = None, columns: Ints | None = None) -> LazyMatrix:
        return self._original.part(columns, rows).T


def take(X: Matrix, rows: Ints, features: Ints, order: Order) -> tuple[Floats, int]:
    """Return a float64 copy of `X[rows][:, features]`, and the number of its missing cells.

    With the order "F" each feature's values lie together in memory, and with "C" each row's.
    """
    if isinstance(X, LazyMatrix):
        values = X.read(rows, features, order)
        return values, int(np.count_nonzero(np.isnan(values)))
    X = read_only(X)
    if order == "C":
        values = np.empty((len(rows), len(features)))
        return values, _copy_cells(X, rows, features, values)
    values = np.empty((len(features), len(rows)))
    return values.T, _copy_cells(X.T, features, rows, values)


def keep_columns(X: Matrix, columns: Ints) -> Matrix:
    """Return some columns of a matrix, given by their indices. A `LazyMatrix` stays one."""
    return X.part(columns=columns) if isinstance(X, LazyMatrix) else X[:, columns]


def keep_rows(X: Matrix, rows: Ints) -> Matrix:
    """Return some rows of a matrix, given by their indices. A `LazyMatrix` stays one."""
    return X.part(rows=rows) if isinstance(X, LazyMatrix) else X[rows]


def column_blocks(X: Matrix) -> Iterator[Floats]:
    """Yield an array or a `LazyMatrix` from left to right, as arrays that fit the cache."""
    return (X[:, span] for span in column_spans(X))


def column_spans(X: Matrix, blocks: int = 1) -> Iterator[slice]:
    """Divide the columns into runs of about so many times `BLOCK_CELLS`."""
    width = max(1, blocks * BLOCK_CELLS // max(1, len(X)))
    return (slice(first, first + width) for first in range(0, max(1, X.shape[1]), width))


def row_blocks(X: Matrix) -> Iterator[Floats]:
    """Yield a matrix from top to bottom, as arrays of a few rows."""
    height = max(1, 8 * BLOCK_CELLS // max(1, X.shape[1]))
    return (X[first : first + height] for first in range(0, len(X), height))


def find_ranges(X: Matrix) -> Floats:
    """Return 2 × columns: each column's least and greatest value, or NaN if it has none."""
    return np.hstack([[np.fmin.reduce(each), np.fmax.reduce(each)] for each in _whole_or_blocks(X)])


def find_gapped(X: Matrix) -> Ints:
    """Return the columns that have a missing cell."""
    if not isinstance(X, LazyMatrix) and not np.isnan(X.min(initial=0)):  # several times quicker
        return np.empty(0, np.int64)
    return np.flatnonzero(np.isnan(np.hstack([each.min(axis=0) for each in _whole_or_blocks(X)])))


def read_only(array: Array) -> Array:
    """Return a view that cannot be written to. It also gives kernels one type to compile for."""
    view = np.asarray(array).view()
    view.flags.writeable = False
    return view  # type: ignore[return-value]


def _whole_or_blocks(X: Matrix) -> Iterable[Floats]:
    return column_blocks(X) if isinstance(X, LazyMatrix) else [X]


def _to_indices(key: Any, size: int) -> Ints:
    """Return the indices that a slice, a number, a mask or a list stands for."""
    if isinstance(key, slice):
        return np.arange(*key.indices(size))
    return np.arange(size)[np.ravel(key) if np.size(key) else slice(0)]


@kernel
def _copy_cells(source: Floats, rows: Ints, columns: Ints, values: Floats) -> int:
    """Fill `values` with those rows and columns of `source`, and count the missing cells."""
    missing = gaps = 0
    for index in range(len(columns)):
        gaps += columns[index] != columns[0] + index
    for row in range(len(rows)):
        original, copy = source[rows[row]], values[row]
        if gaps:
            for index in range(len(columns)):
                copy[index] = original[np.uint64(columns[index])]
        elif len(columns):  # consecutive columns, which the compiler copies with vectors
            run = original[columns[0] :]
            for index in range(len(columns)):
                copy[index] = run[index]
        for index in range(len(columns)):
            missing += copy[index] != copy[index]
    return missing
