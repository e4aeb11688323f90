"""Finds the values among a file's named variables, and what describes their two sides.

R, MATLAB and numpy files all hold such variables, and none says which is which.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from harness import Contents, InputError, Source
from harness.toolkit import (
    LazyMatrix,
    display_names,
    from_columns,
    from_matrix,
    is_id_name,
    is_target_name,
    looks_like_classes,
    quote_names,
    unique_keys,
    unknown_name,
)

_FEATURE_IDS = re.compile(r"feat|gene|probe|col|var|attr", re.IGNORECASE)
_MAX_NUMERIC_ANNOTATIONS = 10

_Columns = list[tuple[str, Any]]
_Ids = Sequence[str] | None


@dataclass(frozen=True, eq=False)
class Matrix:
    """A numeric matrix, with its row and column names where it has them."""

    values: np.ndarray | LazyMatrix
    rows: _Ids = None
    columns: _Ids = None
    samples_in: Literal["rows", "columns"] | None = None
    """Set where the format fixes the orientation."""
    is_default: bool = False
    """Whether the format's custom makes these the values, as it does for a variable `X`."""


@dataclass(frozen=True, eq=False)
class Frame:
    """Columns of one length: a data frame, or a single vector."""

    columns: _Columns
    rows: _Ids = None

    def __len__(self) -> int:
        return len(self.columns[0][1]) if self.columns else 0

    @cached_property
    def numeric(self) -> _Columns:
        return [(name, values) for name, values in self.columns if values.dtype.kind in "iuf"]

    @cached_property
    def keys(self) -> list[tuple[bool, list[str]]]:
        """The ways to identify a row, each with whether it is declared or named as an id."""
        keys = [] if self.rows is None else [(True, list(self.rows))]
        for name, values in self.columns if len(self.columns) > 1 else ():
            if values.dtype.kind not in "biuf" or is_id_name(name):
                cells = [str(cell).removesuffix(".0") for cell in values.tolist()]
                if len(set(cells)) == len(cells):
                    keys.append((is_id_name(name), cells))
        return keys


def from_variables(
    variables: Mapping[str, Matrix | Frame], source: Source, kind: str, *, rows_first: bool
) -> Contents:
    """Make `Contents` of a file's variables. `kind` names the format in the notes.

    `rows_first` says that the format's users put samples in rows, which then decides where
    nothing in the file does. R has no such custom.
    """
    if source.as_labels:
        return _read_labels(variables, source)
    name = _choose_values(variables, source.options.matrix)
    frames = _neighbours(variables, name)
    contents = _orient(name, variables[name], frames, source, rows_first)
    contents, used = _annotate(contents, name, frames, source)
    notes = [f'{kind}; the values are "{name}".' if len(variables) > 1 else f"{kind}."]
    if unused := [other for other in variables if other != name and other not in used]:
        notes.append(f"Variables that are not used: {quote_names(unused)}.")
    layout = {"matrix": name} if len(variables) > 1 else {}
    return replace(contents, notes=[*notes, *contents.notes], layout={**contents.layout, **layout})


def _read_labels(variables: Mapping[str, Matrix | Frame], source: Source) -> Contents:
    """Read the frame that holds the labels, and the other vectors that go with it."""
    frames = [frame for frame in variables.values() if isinstance(frame, Frame) and len(frame)]
    if not frames:
        raise InputError("it holds no vector or data frame of labels.")
    best = max(frames, key=lambda frame: _rank_as_labels(frame, source))
    columns = [
        column
        for frame in frames
        if len(frame) == len(best) and frame.rows == best.rows
        if frame is best or len(frame.columns) == 1
        for column in frame.columns
    ]
    return from_columns(columns, source, best.rows)


def _rank_as_labels(frame: Frame, source: Source) -> tuple[bool, bool, bool]:
    """Say whether a frame has the column asked for, one named as a target, and one of classes."""
    return (
        any(name == source.options.target for name, _ in frame.columns),
        any(is_target_name(name) for name, _ in frame.columns),
        any(looks_like_classes(values) for _, values in frame.columns),
    )


def _choose_values(variables: Mapping[str, Matrix | Frame], asked: str | None) -> str:
    """Name the one matrix or data frame that can hold the measurements."""
    shapes = {name: _numeric_shape(variable) for name, variable in variables.items()}
    shapes = {name: shape for name, shape in shapes.items() if all(shape)}
    if asked is not None:
        if asked not in shapes:
            raise InputError(f"matrix: {unknown_name('matrix', asked, shapes)}")
        return asked
    if not shapes:
        held = quote_names(variables) or "nothing"
        raise InputError(f"it holds no matrix of real numbers (it has {held}).")
    largest = max(shapes, key=lambda name: shapes[name][0] * shapes[name][1])
    found = [name for name in shapes if getattr(variables[name], "is_default", False)] or [
        name
        for name in shapes
        if name == largest or not _is_sheet(variables[name], shapes[largest])
    ]
    if len(found) > 1:
        raise InputError(f"it holds the matrices {quote_names(found)}. Choose with `matrix`.")
    return found[0]


def _numeric_shape(variable: Matrix | Frame) -> tuple[int, ...]:
    if isinstance(variable, Matrix):
        return variable.values.shape
    return len(variable), len(variable.numeric) if len(variable.columns) > 1 else 0


def _is_sheet(variable: Matrix | Frame, shape: tuple[int, ...]) -> bool:
    """Whether a variable is too narrow to rival a matrix of this shape, and so describes it."""
    if isinstance(variable, Matrix):
        return False
    width = len(variable.numeric)
    if len(variable) != max(shape) and 10 * width <= max(shape):
        return True
    # Along the longer side, more columns than this are more likely a second set of samples.
    return width <= min(_MAX_NUMERIC_ANNOTATIONS, min(shape) / 2)


def _neighbours(variables: Mapping[str, Matrix | Frame], name: str) -> dict[str, Frame]:
    """Return the frames that may describe a matrix: those of its own R list, if that has any."""
    frames = {
        other: frame
        for other, frame in variables.items()
        if other != name and isinstance(frame, Frame) and len(frame)
    }
    parent = name.rpartition("$")[0]
    if parent and any(other.rpartition("$")[0] == parent for other in frames):
        return {
            other: frame
            for other, frame in frames.items()
            if other.rpartition("$")[0] in ("", parent)
        }
    return frames


def _orient(
    name: str, values: Matrix | Frame, frames: Mapping[str, Frame], source: Source, rows_first: bool
) -> Contents:
    """Turn the values so that samples are in rows."""
    if isinstance(values, Frame):
        if not frames or len(values.numeric) < len(values.columns):
            ids = {key for frame in frames.values() for _, keys in frame.keys for key in keys}
            hinted = replace(source, known_samples=source.known_samples or ids)
            return from_columns(values.columns, hinted if frames else source, values.rows)
        names, columns = zip(*values.columns, strict=True)
        values = Matrix(np.column_stack(columns), values.rows, list(names))
    X = values.values
    if isinstance(X, np.ndarray):
        source.check_shape(X.shape)
    samples_in = source.options.samples_in or values.samples_in
    if samples_in is None:
        axes = _find_sample_axes(values, frames, source)
        if axes is None and not rows_first:
            return from_matrix(X, source, values.rows, values.columns)
        if axes == {0, 1} and not (rows_first and values.is_default):
            raise InputError(
                f'the samples could be the rows or the columns of "{name}", which is'
                f" {len(X):,} × {X.shape[1]:,}. Say which with `samples_in`."
            )
        samples_in = "columns" if axes == {1} else "rows"
    notes, layout = [f"Samples are in {samples_in}."], {"samples_in": samples_in}
    if samples_in == "rows":
        return Contents(X, values.rows, values.columns, notes=notes, layout=layout)
    return Contents(X.T, values.columns, values.rows, notes=notes, layout=layout)


def _find_sample_axes(
    matrix: Matrix, frames: Mapping[str, Frame], source: Source
) -> set[int] | None:
    """Return the axes that can be the samples, or None if there is no evidence at all.

    Each piece of evidence narrows the choice that the stronger ones before it have left.
    """
    shape, ids = matrix.values.shape, (matrix.rows, matrix.columns)
    known = set(source.known_samples)
    axes_of = {frame: _matching_axes(frame, ids, shape) for frame in frames.values()}
    ranks = {frame: _rank_as_labels(frame, source) for frame in axes_of}
    evidence = [
        {axis for axis in (0, 1) if known.intersection(ids[axis] or ())},
        *(
            {axis for frame, axes in axes_of.items() if ranks[frame][level] for axis in axes}
            for level in range(3)
        ),
        {1 - axis for frame, axes in axes_of.items() if _names_features(frame) for axis in axes},
    ]
    if ids == (None, None):  # with names, the host's own test of a matrix knows better
        evidence.append({axis for axis in (0, 1) if shape[axis] == source.known_count})
    found = {0, 1}
    for axes in evidence:
        found = found & axes or found
    return found if any(evidence) else None


def _names_features(frame: Frame) -> bool:
    return any(
        _FEATURE_IDS.search(name) and _is_text(values) and not looks_like_classes(values)
        for name, values in frame.columns
    ) or bool(display_names(dict(frame.columns)))


def _is_text(values: np.ndarray) -> bool:
    return values.dtype.kind in "USO"


def _matching_axes(frame: Frame, ids: tuple[_Ids, _Ids], shape: tuple[int, ...]) -> set[int]:
    """Return the axes that a frame can describe: by its ids, or else by its length."""
    by_id = {axis for axis in (0, 1) if _find_rows(frame, ids[axis]) is not None}
    return by_id or {axis for axis in (0, 1) if len(frame) == shape[axis]}


def _find_rows(frame: Frame, ids: _Ids) -> list[int] | None:
    """Return each id's row in the frame, with -1 if it has none. None if no id has one."""
    wanted = set(ids or ())
    keys = max((keys for _, keys in frame.keys), key=lambda k: len(wanted & set(k)), default=[])
    if not ids or wanted.isdisjoint(keys):
        return None
    if keys == list(ids):
        return list(range(len(keys)))
    if len(row_of := {key: row for row, key in enumerate(keys)}) < len(keys):
        return None
    return [row_of.get(each, -1) for each in ids]


def _align(frame: Frame, ids: _Ids) -> _Columns | None:
    """Put a frame's rows in the order of the ids. None if its own ids are others."""
    if (rows := _find_rows(frame, ids)) is not None:
        return [
            (name, np.append(values.astype(object), "")[rows]) for name, values in frame.columns
        ]
    return None if ids and any(is_id for is_id, _ in frame.keys) else frame.columns


def _annotate(
    contents: Contents, name: str, frames: Mapping[str, Frame], source: Source
) -> tuple[Contents, set[str]]:
    """Add the frames that describe the samples or the features, and return their names too."""
    own = Frame([(column, np.array(v, object)) for column, v in contents.annotations.items()])
    sample_ids = contents.samples or next((keys for is_id, keys in own.keys if is_id), None)
    ids = sample_ids, contents.features
    sides: tuple[_Columns, _Columns] = [], []
    used, mismatched = set(), []
    for other, frame in frames.items():
        axes = _matching_axes(frame, ids, contents.X.shape)
        axis = int(axes == {1} or (1 in axes and _names_features(frame)))
        if (axis and len(frame.columns) == 1) or not axes:
            _refuse_misfit(frame, name, len(contents.X), source)
        if axes and (columns := _align(frame, ids[axis])) is not None:
            sides[axis].extend(columns)
            used.add(other)
        elif 0 in axes:
            mismatched.append(other)
    if mismatched and not (sides[0] or contents.annotations or source.options.labels):
        raise InputError(
            f'"{mismatched[0]}" has a row for each sample of "{name}", but none of their ids'
            f" ({quote_names(sample_ids or (), 3)}). Make the ids agree, or give `labels`."
        )
    features = contents.features
    if features is None:
        texts = [(column, values) for column, values in sides[1] if _is_text(values)]
        features = min(texts, key=lambda c: not _FEATURE_IDS.search(c[0]), default=("", None))[1]
    about_features = dict(sides[1])
    if "gene" in about_features:  # Bioconductor's curated collections keep symbols there
        about_features.setdefault("symbol", about_features["gene"])
    annotated = replace(
        contents,
        features=features,
        names=contents.names or display_names(about_features),
        annotations=unique_keys([*contents.annotations.items(), *sides[0]]),
    )
    return annotated, used


def _refuse_misfit(frame: Frame, matrix: str, samples: int, source: Source) -> None:
    """Refuse labels that are not as many as the samples."""
    target = source.options.target
    for name, _ in frame.columns if len(frame) != samples else ():
        if name == target or (not target and is_target_name(name)):
            raise InputError(
                f'"{name}" has {len(frame):,} labels, and "{matrix}" has {samples:,} samples.'
            )
