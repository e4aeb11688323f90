"""Compiles kernels with numba, and carries the results between its disk cache and ours.

numba's cache trusts its files, goes by the source file's path and stamp, and can mix up two
signatures that are saved at once. So it only ever sees a scratch folder, for one signature.
"""

import os
import pickle
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from types import FunctionType
from typing import Any

import numba
import numpy as np
from numba.core import event
from numba.extending import is_jitted, typeof_impl

from harness._utils import timing
from harness.kernels import cache
from harness.kernels.fingerprint import fingerprint
from harness.kernels.lazy import Kernel

OPTIONS = {"nogil": True, "error_model": "numpy", "forceinline": True, "no_cfunc_wrapper": True}


class CompiledFunction:
    """A function's numba dispatcher, with the cache around each signature that it compiles."""

    def __init__(self, function: FunctionType) -> None:
        self._function = function
        self._digest = fingerprint(function).digest
        self._outdated = False
        # numba names machine code by function and a counter, and the counters of processes clash.
        renamed = _renamed(function, f"{function.__qualname__}_{self._digest[:8]}")
        self.dispatcher: Any = numba.njit(**OPTIONS)(renamed)
        self.call: Callable[..., Any] = self.dispatcher
        if is_jitted(self.dispatcher):
            self._compile, self.dispatcher.compile = self.dispatcher.compile, self._load_or_compile
        else:  # NUMBA_DISABLE_JIT. Machine code would not warn of a division by zero either.
            self.call = np.errstate(all="ignore")(function)

    def is_outdated(self) -> bool:
        """Whether a value that the function reads has changed since it was first used."""
        self._outdated = self._outdated or fingerprint(self._function).digest != self._digest
        return self._outdated

    def load_cached(self) -> None:
        """Load every signature that has been compiled before, and compile none."""
        if is_jitted(self.dispatcher):
            for entry in cache.entries_in(self._folder()):
                self._load_or_compile(entry.signature)

    def _folder(self) -> Path:
        return cache.kernel_folder(f"{self._digest} {OPTIONS}")

    def _load_or_compile(self, signature: Any) -> Any:
        if signature in self.dispatcher.signatures:
            return self._compile(signature)
        with _compiler.working(), ExitStack() as turn:
            current = fingerprint(self._function)
            self._outdated |= current.digest != self._digest
            if self._outdated or not current.reliable or not _is_portable(signature):
                return self._compile_from(None, signature)[0]
            path = cache.entry_path(self._folder(), signature)
            entry = cache.read_entry(path)
            # Only the outermost kernel waits, so that no process waits while it holds a lock.
            if entry is None and _compiler.depth == 1:
                turn.enter_context(cache.turn_to_compile(path))
                entry = cache.read_entry(path)
            if entry:
                turn.close()
                with suppress(Exception):  # sound files that numba cannot load are replaced
                    return self._compile_from(entry, signature)[0]
            compiled, files = self._compile_from(None, signature)
            if files:
                cache.write_entry(path, cache.Entry(signature, files))
            return compiled

    def _compile_from(
        self, entry: cache.Entry | None, signature: Any
    ) -> tuple[Any, dict[str, bytes]]:
        """Let numba load the entry, or compile. Return its result, and the files of its cache."""
        # Without room for the scratch folder the kernel is still compiled, but is not kept.
        with suppress(OSError, pickle.PicklingError), _scratch_cache(self.dispatcher) as folder:
            for name, content in entry.files.items() if entry else ():
                (folder / name).write_bytes(content)
            compiled = self._compile(signature)
            return compiled, {file.name: file.read_bytes() for file in folder.iterdir()}
        with suppress(OSError, pickle.PicklingError):
            self._compile(signature)  # numba keeps the result even if it then fails to save it
        return self._compile(signature), {}


def _renamed(function: FunctionType, qualified_name: str) -> FunctionType:
    copy = FunctionType(
        function.__code__, function.__globals__, None, function.__defaults__, function.__closure__
    )
    copy.__qualname__, copy.__kwdefaults__ = qualified_name, function.__kwdefaults__
    return copy


def _is_portable(signature: Any) -> bool:
    """Whether a signature means the same in another process, which a function in it does not."""
    is_types = isinstance(signature, tuple)
    return is_types and not any(isinstance(each, numba.types.Callable) for each in signature)


@contextmanager
def _scratch_cache(dispatcher: Any) -> Iterator[Path]:
    """Point a dispatcher's cache at an empty folder, under a name and stamp that never vary."""
    with TemporaryDirectory(prefix="harness-kernel-", ignore_cleanup_errors=True) as scratch:
        (source := Path(scratch, "kernel.py")).touch()
        os.utime(source, (0, 0))
        config: Any = numba.config
        originals = config.CACHE_DIR, dispatcher.py_func
        try:
            config.CACHE_DIR = scratch
            dispatcher.py_func = FunctionType(compile("", source, "exec"), {})
            dispatcher.enable_caching()
        finally:
            config.CACHE_DIR, dispatcher.py_func = originals
        yield Path(dispatcher.stats.cache_path)


@typeof_impl.register(Kernel)
def _type_kernel(kernel: Kernel, context: Any) -> Any:
    """Tell numba the type of a kernel, so that compiled code can call its current version."""
    if kernel.compiled.is_outdated():
        del kernel.compiled
    return typeof_impl(kernel.compiled.dispatcher, context)


class _Stage(event.Listener):
    """Marks a stage of numba's work as set-up, for plugins' own jitted functions too.

    One thread at a time may be in a stage. numba announces its compiler lock before it takes it,
    so `_LOCK` always comes first, and the two cannot deadlock.
    """

    _LOCK = threading.RLock()

    def __init__(self, activity: timing.Activity) -> None:
        self._activity = activity
        self._threads = threading.local()
        self.depth = 0

    @contextmanager
    def working(self) -> Iterator[None]:
        with self._LOCK, timing.setting_up(self._activity):
            self.depth += 1
            try:
                yield
            finally:
                self.depth -= 1

    def on_start(self, _: event.Event) -> None:
        stack = ExitStack()
        stack.enter_context(self.working())
        vars(self._threads).setdefault("open", []).append(stack)

    def on_end(self, _: event.Event) -> None:
        if stacks := vars(self._threads).get("open"):  # empty if it began before this import
            stacks.pop().close()


_compiler = _Stage(timing.Activity.LOADING)
event.register("numba:compiler_lock", _compiler)
event.register("numba:compile", _Stage(timing.Activity.COMPILING))
