"""`Contents` from what loaders and Python users hold: tables, typed columns, matrices, frames."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from harness.core.data.matrix import LazyMatrix, Matrix
from harness.core.data.outcomes import target_from_array
from harness.core.data.sparse import as_matrix, is_sparse
from harness.data.cells import NO_LABEL, as_text
from harness.data.contents import Contents
from harness.data.ids import unique_keys
from harness.data.long import read_long
from harness.data.source import Source
from harness.data.table import Table
from harness.data.wide import display_names, read_wide
from harness.errors import InputError, unknown_name


def from_table(table: Table, source: Source) -> Contents:
    """Make `Contents` of a table that is long, or has its samples in rows or in columns."""
    return read_long(table, source) or read_wide(table, source)


def from_columns(
    columns: Iterable[tuple[str, Any]], source: Source, row_names: Sequence[Any] | None = None
) -> Contents:
    """Make `Contents` of typed columns, such as those of a data frame.

    Parameters
    ----------
    columns : iterable of (str, array)
        Each column's name and values. Integers and floats are numbers, and the rest is text.
    source : Source
        What the loader was given.
    row_names : sequence, optional
        The names of the rows, if the table keeps them apart from its columns.
    """
    pairs = [(str(name), np.asarray(values)) for name, values in columns]
    if source.as_labels:
        return Contents(samples=row_names, annotations=unique_keys((n, list(v)) for n, v in pairs))
    if row_names is not None:
        pairs.insert(0, ("", np.asarray(row_names, object)))
    if not pairs or not len(pairs[0][1]):
        raise InputError("the table is empty.")
    mostly_flags = 2 * sum(values.dtype.kind == "b" for _, values in pairs) > len(pairs)
    numbers, texts, faults = {}, {}, {}
    for index, (name, values) in enumerate(pairs):
        if values.dtype.kind in ("biuf" if mostly_flags else "iuf"):
            numbers[index] = values
            continue
        cells = list(map(as_text, values))
        parsed = {cell: _parse(cell, source) for cell in set(cells) - NO_LABEL}
        words = sorted(cell for cell, number in parsed.items() if number is None)
        if not words and any(source.options.recoded(cell) is not None for cell in parsed):
            numbers[index] = np.array([parsed.get(cell, np.nan) for cell in cells])
            continue
        texts[index] = cells
        if 0 < 2 * len(words) < len(parsed):
            faults[index] = f'"{words[0]}" in "{name}" is not a number. Give it one with `recode`.'
    source.check_shape((len(pairs[0][1]), len(numbers)))
    X = np.array(list(numbers.values())).reshape(len(numbers), len(pairs[0][1])).T
    header = [name for name, _ in pairs]
    return from_table(Table(header, as_matrix(X), list(numbers), texts, faults=faults), source)


def from_matrix(
    X: Any,
    source: Source,
    row_names: Sequence[Any] | None = None,
    column_names: Sequence[Any] | None = None,
) -> Contents:
    """Make `Contents` of a matrix whose format does not say which side the samples are.

    Parameters
    ----------
    X : ndarray of numbers, or one of scipy's sparse matrices, shape (rows, columns)
    source : Source
        What the loader was given.
    row_names, column_names : sequence, optional
    """
    texts = {} if row_names is None else {0: list(map(as_text, row_names))}
    names = [""] * X.shape[1] if column_names is None else list(map(as_text, column_names))
    numeric = list(range(len(texts), len(texts) + len(names)))
    table = Table([""] * len(texts) + names, source.check_matrix(X), numeric, texts)
    return read_wide(table, source)


def from_object(data: Any, source: Source) -> Contents:
    """Make `Contents` of a pandas or polars frame, AnnData, a matrix, or a pair (X, y)."""
    if isinstance(data, Contents):
        return data
    if isinstance(data, tuple) and len(data) == 2:
        return _from_pair(*data, source)
    if hasattr(data, "obs") and hasattr(data, "var"):
        return _from_anndata(data, source)
    if hasattr(data, "columns"):
        return from_columns([*_list_index(data), *_list_columns(data)], source)
    X = _to_matrix(data, source)
    return Contents(X.T if source.options.samples_in == "columns" else X)


def _from_pair(X: Any, y: Any, source: Source) -> Contents:
    options = source.options.model_copy(update={"samples_in": source.options.samples_in or "rows"})
    contents = from_object(X, replace(source, options=options))
    if np.ndim(y) != 1 or len(y) != len(contents.X):
        raise InputError(f"X has {len(contents.X):,} samples, and y has the shape {np.shape(y)}.")
    if hasattr(X, "iloc") and hasattr(y, "iloc"):
        ids = X.index if options.samples_in == "rows" else X.columns
        if y.index.is_unique and set(ids) == set(y.index):
            y = y.loc[ids]
        elif _list_index(X) and _list_index(y) and not ids.equals(y.index):
            raise InputError("the indexes of X and y differ. To go by order, pass y.to_numpy().")
    values = _to_array(y)
    if not values.dtype.names:
        annotations = unique_keys([*contents.annotations.items(), ("y", list(values))])
        return replace(contents, annotations=annotations, target=list(annotations)[-1])
    records = target_from_array(values).values
    columns = np.where(records["event"], "event", "censored").tolist(), records["time"].tolist()
    named = zip(values.dtype.names, columns, strict=True)
    annotations = unique_keys([*contents.annotations.items(), *named])
    *_, event, time = annotations
    layout = {**contents.layout, "event": event}
    return replace(contents, annotations=annotations, target=time, layout=layout)


def _from_anndata(data: Any, source: Source) -> Contents:
    name = source.options.matrix or "X"
    holder = data.raw if name == "raw" else data
    if holder is None or name not in ("X", "raw", *data.layers):
        raise InputError(f"matrix: {unknown_name('matrix', name, ['X', *data.layers])}")
    return Contents(
        _to_matrix(holder.X if name in ("X", "raw") else data.layers[name], source),
        list(data.obs.index),
        list(holder.var.index),
        display_names(dict(_list_columns(holder.var))),
        dict(_list_columns(data.obs)),
        layout={"matrix": name},
    )


def _list_index(frame: Any) -> list[tuple[str, Any]]:
    """Return the levels of a pandas index as columns of text, unless it only counts the rows."""
    index = getattr(frame, "index", None)
    if index is None or (index.names == [None] and list(index) == list(range(len(index)))):
        return []
    levels = (index.get_level_values(level) for level in range(index.nlevels))
    return [(as_text(level.name), _to_array(level).astype(object)) for level in levels]


def _list_columns(frame: Any) -> list[tuple[str, Any]]:
    pairs = frame.infer_objects().items() if hasattr(frame, "iloc") else frame.to_dict().items()
    return [(str(name), _to_array(column)) for name, column in pairs]


def _to_array(column: Any) -> np.ndarray:
    """Convert a column, with None or NaN for the missing values of pandas' own types."""
    if np.ma.is_masked(column):
        return np.array(column.tolist(), object)
    if not hasattr(column, "isna") or (isinstance(column.dtype, np.dtype) and column.dtype != "O"):
        return np.asarray(column)
    if column.dtype.kind in "iuf":
        return column.to_numpy(float, na_value=np.nan)
    return column.astype(object).where(~column.isna(), None).to_numpy()


def _to_matrix(X: Any, source: Source) -> Matrix:
    if isinstance(X, LazyMatrix) or is_sparse(X):
        return source.check_matrix(X)
    if hasattr(X, "to_memory"):  # AnnData's sparse matrix, backed by a file
        return source.check_matrix(X.to_memory())
    try:
        values = as_matrix(X)
        return np.where(X.mask, np.nan, values) if np.ma.is_masked(X) else values
    except (TypeError, ValueError):
        kind = type(X).__name__
        raise InputError(f"a {kind} is not a path, a data frame, AnnData or numbers.") from None


def _parse(cell: str, source: Source) -> float | None:
    if (value := source.options.recoded(cell)) is not None:
        return value
    try:
        return float(cell)
    except ValueError:
        return None
