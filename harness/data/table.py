"""A table of named columns, before it is known whether its rows or its columns are the samples."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from harness.core.data.matrix import LazyMatrix, Matrix
from harness.data.cells import as_text
from harness.data.ids import unique_keys
from harness.errors import InputError, unknown_name

EDGE = 40
"""People put annotations within this many columns of a table's ends."""


@dataclass(frozen=True, eq=False)
class Table:
    """The cells of a table, with numbers and text apart.

    Attributes
    ----------
    header : list of str
        A name for every column, or "" where there is none.
    X : ndarray, shape (rows, numeric columns)
    numeric : list of int
        The index in `header` of each column of `X`.
    texts : mapping of int to list of str
        The columns of text, by index.
    text_rows : mapping of str to list of str
        Rows of words that are not among the rows of `X`, by their location in the file.
    faults : mapping of int to str
        For a column in `texts` that mixes numbers and words, why it cannot be a measurement.
    typed : callable, optional
        Given a numeric column's index, returns its cells if they say more than their numbers do,
        as 01 and 1.10 do, and otherwise None.
    """

    header: list[str]
    X: Matrix
    numeric: list[int]
    texts: Mapping[int, list[str]]
    text_rows: Mapping[str, list[str]] = field(default_factory=dict)
    faults: Mapping[int, str] = field(default_factory=dict)
    typed: Callable[[int], list[str] | None] | None = None

    @property
    def first(self) -> int:
        """The index of the first column that is not blank."""
        return min([*self.numeric[:1], *self.texts])

    @property
    def last(self) -> int:
        """The index of the last column that is not blank."""
        return max([*self.numeric[-1:], *self.texts])

    @property
    def numeric_names(self) -> list[str]:
        """The names of the columns of `X`."""
        return [self.header[index] for index in self.numeric]

    def name(self, index: int) -> str:
        """Return a column's name, or "column 3" if it has none."""
        return self.header[index] or f"column {index + 1}"

    def named_texts(self) -> dict[str, list[str]]:
        """Return the columns of text by name, from left to right."""
        return unique_keys((self.name(index), self.texts[index]) for index in sorted(self.texts))

    def find(self, option: str, name: str) -> int:
        """Return the index of the column that an option names."""
        names = [self.name(index) for index in range(len(self.header))]
        if name in names:
            return names.index(name)
        if name not in ("first", "last"):
            raise InputError(f"{option}: {unknown_name('column', name, filter(None, self.header))}")
        return self.first if name == "first" else self.last

    def as_typed(self, index: int) -> "Table":
        """Return the table with a column of labels or ids as text, if numbers would respell it."""
        if not (self.typed and index in self.numeric and (cells := self.typed(index))):
            return self
        return replace(self.with_text([index]), texts={**self.texts, index: cells})

    def with_text(self, indices: Collection[int]) -> "Table":
        """Return the table with these columns as text, whatever they hold."""
        moved = np.isin(self.numeric, list(indices))
        texts = {self.numeric[n]: list(map(as_text, self.X[:, n])) for n in np.flatnonzero(moved)}
        return replace(
            self,
            X=drop_columns(self.X, np.flatnonzero(moved).tolist()),
            numeric=np.compress(~moved, self.numeric).tolist(),
            texts={**self.texts, **texts},
            faults={index: fault for index, fault in self.faults.items() if index not in indices},
        )


def edges(count: int) -> list[int]:
    """Return the indices that are near either end of `count` columns."""
    return sorted({*range(count)[:EDGE], *range(count)[-EDGE:]})


def middle(count: int) -> slice:
    """Select up to 80 columns from the middle half, which are taken to be measurements."""
    return slice(count // 4, count - count // 4, 1 + count // 160)


def drop_columns(X: Matrix, indices: Collection[int]) -> Matrix:
    """Return the other columns, without a copy if they are adjacent."""
    if not indices:
        return X
    kept = np.delete(np.arange(X.shape[1]), list(indices))
    if isinstance(X, LazyMatrix):
        return X.part(columns=kept)
    adjacent = len(kept) and kept[-1] - kept[0] < len(kept)
    return X[:, kept[0] : kept[-1] + 1] if adjacent else X.take(kept, axis=1)
