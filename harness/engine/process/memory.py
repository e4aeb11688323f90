"""Memory that processes share by passing a descriptor. It has no name, so it cannot leak."""

import io
import mmap
import os
import pickle
import tempfile
import weakref
from collections.abc import Sequence
from typing import IO, Any, Generic, NamedTuple, TypeVar

import numpy as np

from harness.errors import InputError

Value = TypeVar("Value")

_ALIGNMENT = 64
_LONG_VECTOR_BYTES = 1_000_000


class _Layout(NamedTuple):
    """Where an array lies: the number of its file, and its place in it."""

    file: int
    shape: tuple[int, ...]
    dtype: np.dtype
    offset: int


class _Mapping(mmap.mmap):
    """A mapped file, which knows the descriptor to pass on."""

    descriptor: int


class Shared(Generic[Value]):
    """An object whose matrices and long vectors have been copied to shared memory.

    A matrix has its columns contiguous there. What is in shared memory already is not copied again.

    Attributes
    ----------
    value
        The object with the shared arrays in place of its own.
    pickled, descriptors
        What `load_shared` needs in another process. They last as long as this object does.
    """

    def __init__(self, value: Value) -> None:
        self._mappings: list[_Mapping] = []
        self._new: dict[int, tuple[np.ndarray, _Layout]] = {}  # by id, so each is stored once
        self._size, stream = 0, io.BytesIO()
        _Pickler(stream, self).dump(value)
        self._mappings.insert(0, _allocate(max(self._size, 1)))
        while self._new:
            array, layout = self._new.popitem()[1]
            _view(self._mappings, layout)[...] = array
        self.pickled = stream.getvalue()
        self.descriptors = [each.descriptor for each in self._mappings]
        self.value: Value = _Unpickler(self.pickled, self._mappings).load()

    def place(self, array: np.ndarray) -> _Layout:
        """Return where an array lies, or will lie."""
        if isinstance(array.base, _Mapping):
            if array.base not in self._mappings:
                self._mappings.append(array.base)
            offset = array.ctypes.data - np.frombuffer(array.base, np.uint8).ctypes.data
            return _Layout(1 + self._mappings.index(array.base), array.shape, array.dtype, offset)
        if id(array) not in self._new:
            self._new[id(array)] = array, _Layout(0, array.shape, array.dtype, self._size)
            self._size += -(-array.nbytes // _ALIGNMENT) * _ALIGNMENT
        return self._new[id(array)][1]


def load_shared(pickled: bytes, descriptors: Sequence[int]) -> Any:
    """Return the value of another process's `Shared`, without copying its arrays."""
    return _Unpickler(pickled, [mmap.mmap(each, 0) for each in descriptors]).load()


def open_unnamed_file() -> IO[bytes]:
    """Open an empty file: in memory on Linux, and in the temporary folder elsewhere."""
    if hasattr(os, "memfd_create"):
        return os.fdopen(os.memfd_create("harness"), "r+b", buffering=0)
    return tempfile.TemporaryFile(buffering=0)


class _Pickler(pickle.Pickler):
    def __init__(self, stream: IO[bytes], shared: Shared[Any]) -> None:
        super().__init__(stream)
        self._shared = shared

    def persistent_id(self, value: Any) -> _Layout | None:
        if not isinstance(value, np.ndarray) or value.dtype.hasobject or not value.size:
            return None
        is_shared = value.ndim == 2 or value.nbytes >= _LONG_VECTOR_BYTES
        return self._shared.place(value) if is_shared else None


class _Unpickler(pickle.Unpickler):
    def __init__(self, pickled: bytes, mappings: Sequence[mmap.mmap]) -> None:
        super().__init__(io.BytesIO(pickled))
        self._mappings = mappings

    def persistent_load(self, layout: _Layout) -> np.ndarray:
        return _view(self._mappings, layout)


def _view(mappings: Sequence[mmap.mmap], layout: _Layout) -> np.ndarray:
    return np.ndarray(layout.shape, layout.dtype, mappings[layout.file], layout.offset, order="F")


def _allocate(size: int) -> _Mapping:
    file = open_unnamed_file()
    try:
        file.truncate(size)
        if hasattr(os, "posix_fallocate"):  # an error now is better than SIGBUS later
            os.posix_fallocate(file.fileno(), 0, size)
        mapping = _Mapping(file.fileno(), 0)
    except OSError as error:
        file.close()
        lacking = "memory" if hasattr(os, "memfd_create") else "memory, or space in TMPDIR"
        raise InputError(
            f"no room for the {max(size / 1e6, 1):,.0f} MB of data that the workers share "
            f"({error.strerror}). Free some {lacking}."
        ) from None
    mapping.descriptor = file.fileno()
    weakref.finalize(mapping, file.close)
    return mapping
