"""AnnData's h5ad, read with h5py alone."""

from typing import Any

import numpy as np

import harness
from harness import Contents, InputError, Source
from harness.toolkit import display_names, unknown_name
from harness_plugins.loaders import hdf5


@harness.traits(suffixes=(".h5ad",), signature=rb"\x89HDF")
def h5ad(source: Source) -> Contents:
    """AnnData, dense or sparse. `matrix` names a layer, or "raw"."""
    with hdf5.open_root(source) as root:
        if "obs" not in root or "var" not in root:
            raise InputError("this HDF5 file is not AnnData: it lacks obs or var.")
        samples, annotations = _read_frame(root, "obs", source)
        if source.as_labels:
            return Contents(samples=samples, annotations=annotations)
        paths = _find_matrices(root, source)
        if (name := source.options.matrix or "X") not in paths:
            raise InputError(f"matrix: {unknown_name('matrix', name, paths)}")
        path = paths[name]
        var = path.removesuffix("X") + "var" if path.startswith("raw") else "var"
        features, about_features = _read_frame(root, var, source)
        X = source.check_matrix(_read_matrix(root[path], source))
    return Contents(
        X,
        samples,
        features,
        display_names(about_features),
        annotations,
        notes=[f'AnnData; the values are "{name}".'],
        layout={"matrix": name},
    )


def _find_matrices(root: Any, source: Source) -> dict[str, str]:
    """Map the name of each matrix to its path in the file."""
    layers = root.get("layers", {})
    keys = {name: name for name in layers}
    if keys and hdf5.read_attribute(layers, "encoding-version") == "0.2.0":
        keys = dict(_read_numbered_keys(layers, "keys", "item", source))
    paths = {name: f"layers/{key}" for name, key in keys.items()}
    main = [("X", "X"), ("raw", "raw/X"), ("raw", "raw.X")]
    return paths | {name: path for name, path in main if path in root}


def _read_numbered_keys(
    group: Any, listing: str, prefix: str, source: Source
) -> list[tuple[str, str]]:
    """Pair names with keys in anndata 0.14's layout: children are numbered, and names listed."""
    names = hdf5.read_array(group[listing], source)
    return [(name, f"{prefix}_{number}") for number, name in enumerate(names)]


def _read_matrix(node: Any, source: Source) -> Any:
    if not hdf5.is_group(node):
        return hdf5.read_array(node, source)
    parts = [hdf5.read_array(node[part], source) for part in ("data", "indices", "indptr")]
    rows, columns = map(int, node.attrs.get("shape", node.attrs.get("h5sparse_shape")))
    kind = hdf5.read_attribute(node, "encoding-type")
    kind = kind or hdf5.read_attribute(node, "h5sparse_format")
    if kind.startswith("csr"):
        return hdf5.make_csr(parts, (rows, columns))
    if kind.startswith("csc"):
        return hdf5.make_csr(parts, (columns, rows)).T
    raise InputError(f'"{node.name}" has the unknown encoding "{kind}".')


def _read_frame(root: Any, path: str, source: Source) -> tuple[Any, dict[str, Any]]:
    """Read a data frame's index and its columns, of which one may repeat the index."""
    node = root[path]
    if hdf5.is_group(node):
        index_key, keys = _find_frame_keys(node, source)
        index = None if index_key is None else _read_column(node[index_key], source)
        columns = {name: _read_column(node[key], source) for name, key in keys}
    else:  # before anndata 0.7: one record array, with the categories in uns
        records = hdf5.read_array(node, source)
        columns = {name: records[name] for name in records.dtype.names}
        for name, codes in columns.items():
            if (categories := f"uns/{name}_categories") in root:
                columns[name] = _decode(codes, hdf5.read_array(root[categories], source))
        index = columns.pop(records.dtype.names[0])
    return index, {name: values for name, values in columns.items() if np.ndim(values) == 1}


def _find_frame_keys(group: Any, source: Source) -> tuple[str | None, list[tuple[str, str]]]:
    """Return the key of a data frame's index, and the name and key of each column."""
    if hdf5.read_attribute(group, "encoding-version") == "0.3.0":
        keys = _read_numbered_keys(group, "columns", "column", source)
        position = group.attrs.get("df:index")
        return None if position is None else keys.pop(position)[1], keys
    order = group.attrs.get("column-order", ())
    names = [name.decode() if isinstance(name, bytes) else name for name in order]
    return hdf5.read_attribute(group, "_index") or "_index", [(name, name) for name in names]


def _read_column(node: Any, source: Source) -> Any:
    """Read a plain, categorical or nullable column. None for any other encoding."""
    if not hdf5.is_group(node):
        values = hdf5.read_array(node, source)
        if "categories" in node.attrs:  # anndata 0.7
            return _decode(values, hdf5.read_array(node.file[node.attrs["categories"]], source))
        return values
    if "codes" in node:
        categories = node["categories"]
        categories = categories["values"] if hdf5.is_group(categories) else categories
        return _decode(hdf5.read_array(node["codes"], source), hdf5.read_array(categories, source))
    if "mask" in node:
        values, missing = (hdf5.read_array(node[part], source) for part in ("values", "mask"))
        return np.where(missing, "", values.astype(object))
    return None


def _decode(codes: Any, categories: Any) -> Any:
    """Turn codes into their categories. The code −1 is a missing value."""
    return np.append(np.asarray(categories).astype(object), "")[np.maximum(codes, -1)]
