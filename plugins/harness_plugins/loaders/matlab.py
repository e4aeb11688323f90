"""MATLAB's .mat files: up to version 7 with scipy, and 7.3 with h5py."""

import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import IO, Any

import numpy as np

import harness
from harness import Contents, InputError, Source
from harness.toolkit import is_target_name, quote_names
from harness_plugins.loaders import hdf5
from harness_plugins.loaders.arrays import from_arrays

_Variables = Iterator[tuple[str, Any]]
"""Names and arrays. An object, such as a `string` or a `table`, has None for its array."""

_MAX_STRUCT_DEPTH = 3


@harness.traits(suffixes=(".mat",), signature=rb"MATLAB [57]\.\d MAT-file")
def matlab(source: Source) -> Contents:
    """MATLAB variables: matrices (sparse too), cell arrays of text, and the fields of structs."""
    if b"\0" not in source.head:
        raise InputError('this is text, not a MATLAB file. For a table, set `format` to "table".')
    if source.head[512:516] == b"\x89HDF":  # version 7.3
        with hdf5.open_root(source) as root:
            variables = dict(_read_hdf5_group(root, source))
    else:
        variables = dict(_flatten_struct(_load_with_scipy(source), source))
    arrays = {name: value for name, value in variables.items() if value is not None}
    objects = [name for name in variables if name not in arrays]
    if not objects:
        return from_arrays(arrays, source, "A MATLAB file")
    note = (
        f"MATLAB objects, such as string and table, are not read: {quote_names(objects)}."
        " Convert them with cellstr or table2array."
    )
    if not arrays or _needs_object(objects, source):
        raise InputError(f"{note} Or name another variable with `target` or `matrix`.")
    contents = from_arrays(arrays, source, "A MATLAB file")
    return replace(contents, notes=[*contents.notes, note])


def _needs_object(objects: list[str], source: Source) -> bool:
    """Whether an unread object is asked for, or holds the labels by its name."""
    options = source.options
    if {options.target, options.groups, options.ids, options.matrix}.intersection(objects):
        return True
    return not (options.target or options.labels) and any(map(is_target_name, objects))


def _load_with_scipy(source: Source) -> dict[str, Any]:
    """Load one variable at a time, because scipy gives every object the name "None"."""
    from scipy.io.matlab import matfile_version, varmats_from_mat

    variables: dict[str, Any] = {}
    with source.open() as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        is_level_4 = matfile_version(file)[0] == 0
        for part in [file] if is_level_4 else [part for _, part in varmats_from_mat(file)]:
            variables |= _load_variables(part, source)
    return variables


def _load_variables(file: IO[bytes], source: Source) -> dict[str, Any]:
    from scipy.io.matlab import MatlabOpaque, loadmat, whosmat

    with suppress(TypeError):  # an object declares no shape
        for _, shape, kind in whosmat(file):
            source.check_shape(shape[1:] if kind == "sparse" else shape)
    loaded = loadmat(file, simplify_cells=True)
    if isinstance(loaded.get("None"), MatlabOpaque):
        return {loaded["None"]["s0"].item().decode(): loaded["None"]}
    return {name: value for name, value in loaded.items() if not name.startswith("__")}


def _flatten_struct(struct: dict[str, Any], source: Source) -> _Variables:
    """Name each field `struct.field`, or `field` where the struct is the only variable."""
    from scipy.io.matlab import MatlabOpaque

    for name, value in struct.items():
        if isinstance(value, MatlabOpaque):
            yield name, None
        elif isinstance(value, dict):
            for field, inner in _flatten_struct(value, source):
                yield (field if len(struct) == 1 else f"{name}.{field}"), inner
        elif hasattr(value, "toarray"):
            yield name, source.check_matrix(value) if value.dtype.kind != "c" else np.empty(0)
        elif isinstance(value, np.ndarray) and value.dtype != object:
            yield name, value
        elif isinstance(value, np.ndarray) and all(np.size(cell) <= 1 for cell in value.flat):
            if any(isinstance(cell, MatlabOpaque) for cell in value.flat):
                yield name, None
            else:
                cells = [np.ravel(cell)[0] if np.size(cell) else "" for cell in value.flat]
                yield name, np.array(cells).reshape(value.shape)


def _read_hdf5_group(group: Any, source: Source, depth: int = 0) -> _Variables:
    """Read a version 7.3 file, or a struct in it."""
    names = [name for name in group if not name.startswith("#")]
    for name in names:
        node = group[name]
        if "MATLAB_object_decode" in node.attrs:
            yield name, None
        elif "MATLAB_sparse" in node.attrs:
            parts = [hdf5.read_array(node[part], source) for part in ("data", "ir", "jc")]
            shape = len(parts[2]) - 1, int(node.attrs["MATLAB_sparse"])
            yield name, source.check_matrix(hdf5.make_csr(parts, shape).T)
        elif not hdf5.is_group(node):
            yield name, _read_hdf5_array(node, source)
        elif depth < _MAX_STRUCT_DEPTH:
            for field, inner in _read_hdf5_group(node, source, depth + 1):
                yield (field if len(names) == 1 else f"{name}.{field}"), inner


def _read_hdf5_array(node: Any, source: Source) -> Any:
    """Read an array. HDF5 holds it transposed, text as UTF-16 units, and cells as references."""
    if node.attrs.get("MATLAB_empty"):
        return np.array([""])
    values, kind = hdf5.read_array(node, source).T, hdf5.read_attribute(node, "MATLAB_class")
    if kind == "char":
        return np.array([row.astype("<u2").tobytes().decode("utf-16-le") for row in values])
    if kind == "cell":
        nodes = [node.file[reference] for reference in values.flat]
        if any(map(_is_container, nodes)):
            return np.empty(0)
        cells = [_read_hdf5_array(each, source) for each in nodes]
        are_scalars = all(cell.size == 1 for cell in cells)
        return np.array([cell.item() for cell in cells] if are_scalars else [])
    return values


def _is_container(node: Any) -> bool:
    return hdf5.is_group(node) or hdf5.read_attribute(node, "MATLAB_class") == "cell"
