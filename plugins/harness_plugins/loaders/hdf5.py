"""Reads HDF5 within the size limit, for h5ad and MATLAB 7.3 files."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from harness import InputError, Source


@contextmanager
def open_root(source: Source) -> Iterator[Any]:
    """Open the file's root group."""
    try:
        import h5py
    except ImportError:
        raise InputError(
            'reading HDF5 needs h5py: install the extra "h5ad", or h5py itself.'
        ) from None
    with source.open() as file, h5py.File(file, "r") as root:
        yield root


def is_group(node: Any) -> bool:
    return hasattr(node, "keys")


def read_array(dataset: Any, source: Source) -> Any:
    """Read a whole dataset, with its text decoded."""
    source.check_shape(dataset.shape)
    if dataset.external or dataset.is_virtual:
        raise InputError(f'"{dataset.name}" keeps its values in other files, which are not read.')
    is_text = dataset.dtype.metadata and dataset.dtype.metadata.get("vlen") in (str, bytes)
    return dataset.asstr("utf-8", "replace")[()] if is_text else dataset[()]


def read_attribute(node: Any, name: str) -> str:
    """Read an attribute as text, which is empty if the node lacks it."""
    value = node.attrs.get(name, "")
    return value.decode() if isinstance(value, bytes) else str(value)


def make_csr(parts: Sequence[Any], shape: tuple[int, int]) -> Any:
    """Make a sparse matrix of compressed rows: values, their columns, and each row's start."""
    from scipy.sparse import csr_array

    values, *indices = parts
    values = values if values.dtype in (np.float32, np.float64) else values.astype(np.float64)
    columns, starts = (
        each if each.dtype == np.int32 else each.astype(np.int64) for each in indices
    )
    return csr_array((values, columns, starts), shape=shape)
