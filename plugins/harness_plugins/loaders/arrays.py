"""numpy's npz and npy files, and the named arrays of any other format."""

from collections.abc import Iterator, Mapping
from typing import IO, Any
from zipfile import ZipFile

import numpy as np
from numpy.lib import format as npy

import harness
from harness import Contents, InputError, Source
from harness.toolkit import is_target_name
from harness_plugins.loaders.variables import Frame, Matrix, from_variables

_SPARSE_PARTS = "format shape data indices indptr row col coords offsets _is_array".split()  # noqa: SIM905


@harness.traits(
    suffixes=(".npz", ".npy"), signature=rb"(?s)\x93NUMPY|PK\x03\x04.{26}[^\0]{1,99}\.npy"
)
def npz(source: Source) -> Contents:
    """numpy's npz and npy, and scipy's sparse npz. Pickled arrays are refused."""
    if not source.head.startswith((b"\x93NUMPY", b"PK")):
        raise InputError("this is not a file of numpy arrays. Pickles are never read.")
    with source.open() as file:
        arrays = {name: _read_array(member, source) for name, member in _open_members(file, source)}
    return from_arrays(_join_sparse(arrays, source), source, "numpy arrays")


def _join_sparse(arrays: dict[str, np.ndarray], source: Source) -> dict[str, Any]:
    """Make one matrix, X, of the arrays that scipy's `save_npz` writes."""
    if not {"format", "shape", "data"} <= arrays.keys():
        return arrays
    from scipy.sparse import load_npz

    with source.open() as file:  # its arrays have passed the checks
        others = {name: arrays[name] for name in arrays if name not in _SPARSE_PARTS}
        arrays.clear()
        return others | {"X": source.check_matrix(load_npz(file))}


def _open_members(file: IO[bytes], source: Source) -> Iterator[tuple[str, IO[bytes]]]:
    if not source.head.startswith(b"PK"):
        yield "X", file
        return
    with ZipFile(file) as archive:
        for name in archive.namelist():
            if name.endswith(".npy"):
                with archive.open(name) as member:
                    yield name.removesuffix(".npy"), member


def _read_array(file: IO[bytes], source: Source) -> np.ndarray:
    """Read one array, if its header shows that it is safe to."""
    is_version_1 = npy.read_magic(file) == (1, 0)
    shape, _, dtype = (npy.read_array_header_1_0 if is_version_1 else npy.read_array_header_2_0)(
        file
    )
    if dtype.hasobject:
        raise InputError(
            "it holds pickled objects, which could run code and are never read."
            " Save text as `array.astype(str)`."
        )
    source.check_shape(shape)
    file.seek(0)
    return npy.read_array(file, allow_pickle=False)


def from_arrays(arrays: Mapping[str, Any], source: Source, kind: str) -> Contents:
    """Make `Contents` of arrays that have no row or column names."""
    variables: dict[str, Matrix | Frame] = {}
    for name, array in arrays.items():
        is_numeric = array.dtype.kind in "biuf" and 0 < array.ndim < 3
        is_chosen = name in ("X", source.options.matrix) and not source.as_labels
        vector = None if is_numeric and is_chosen else _as_vector(name, array)
        if vector is not None:
            variables[name] = Frame([(name, vector)])
        elif is_numeric:
            variables[name] = Matrix(
                array if array.ndim == 2 else array[None], is_default=name == "X"
            )
        else:
            variables[name] = Frame([])
    return from_variables(variables, source, kind, rows_first=True)


def _as_vector(name: str, array: np.ndarray) -> np.ndarray | None:
    """Return one value per item, or None. One-hot classes become their column's number."""
    if array.dtype.kind not in "biufUS" or not array.size or not array.ndim:
        return None
    if array.size == max(array.shape):
        return np.ravel(array)
    if array.ndim == 2 and is_target_name(name) and array.dtype.kind in "biuf":
        array = np.asarray(array)
        tall = array if len(array) >= array.shape[1] else array.T
        if ((tall == 1).sum(axis=1) == 1).all() and np.isin(tall, (-1, 0, 1)).all():
            return tall.argmax(axis=1) + 1
    return None
