"""Compiled kernels on disk: one checksummed file for each kernel and signature.

A file is written in one step and never edited, so processes that race need no lock to be right.
"""

import fcntl
import hashlib
import os
import pickle
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import llvmlite.binding
import numba
import numpy as np

from harness._utils import timing
from harness._utils.paths import cache_folder, write_atomically

_CHECKSUM_BYTES = hashlib.sha256().digest_size
_HARMLESS_SETTINGS = {"NUMBA_CACHE_DIR", "NUMBA_NUM_THREADS", "NUMBA_DEBUG_CACHE"}


class Entry(NamedTuple):
    """The files that numba's own cache wrote for one signature, by name."""

    signature: tuple[Any, ...]
    files: dict[str, bytes]


def kernel_folder(key: str) -> Path:
    """Return the folder for a kernel's entries, which also depends on the compiler and the CPU."""
    names = [name for name in os.environ if name.startswith("NUMBA_")]
    settings = [(name, os.environ[name]) for name in sorted(set(names) - _HARMLESS_SETTINGS)]
    return cache_folder() / "kernels" / _short_hash([key, _toolchain(), settings])


def entry_path(folder: Path, signature: tuple[Any, ...]) -> Path:
    """Return the file for one signature of a kernel."""
    return folder / f"{_short_hash(list(map(str, signature)))}.entry"


def entries_in(folder: Path) -> Iterator[Entry]:
    """Yield a kernel's intact entries."""
    with suppress(OSError):
        yield from filter(None, map(read_entry, sorted(folder.glob("*.entry"))))


def read_entry(path: Path) -> Entry | None:
    """Return an entry, or None if it is absent or damaged."""
    with suppress(Exception):  # unpickling can raise anything
        content = path.read_bytes()
        checksum, payload = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
        if checksum == _checksum(path, payload):  # machine code with a wrong byte may still load
            return Entry(*pickle.loads(payload))
    return None


def write_entry(path: Path, entry: Entry) -> None:
    """Store an entry, if there is somewhere to store it."""
    with suppress(OSError, pickle.PicklingError):
        payload = pickle.dumps(tuple(entry))
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, _checksum(path, payload) + payload)


@contextmanager
def turn_to_compile(path: Path) -> Iterator[None]:
    """Wait while another process compiles this entry. Without locks, both compile it."""
    with ExitStack() as stack:
        # Not filelock, whose stand-in for a missing `flock` outlives a process that is killed.
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            lock = stack.enter_context(path.with_suffix(".lock").open("ab"))
            with timing.setting_up(timing.Activity.COMPILING):
                fcntl.flock(lock, fcntl.LOCK_EX)
            stack.callback(fcntl.flock, lock, fcntl.LOCK_UN)  # a fork may hold the file open
        yield


@cache
def _toolchain() -> list[str]:
    versions = [sys.version, numba.__version__, llvmlite.__version__, np.__version__]
    cpu = [llvmlite.binding.get_process_triple(), llvmlite.binding.get_host_cpu_name()]
    with suppress(RuntimeError):  # LLVM cannot list them on every platform
        cpu.append(llvmlite.binding.get_host_cpu_features().flatten())
    return versions + cpu


def _checksum(path: Path, payload: bytes) -> bytes:
    return hashlib.sha256(f"{path.parent.name}/{path.name}".encode() + payload).digest()


def _short_hash(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:24]
