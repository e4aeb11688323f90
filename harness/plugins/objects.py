"""Names and hashes the functions and estimators that a suite holds when it comes from Python."""

import hashlib
import io
import json
import pickle
import re
from collections.abc import Mapping
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import cloudpickle
import numpy as np

from harness.errors import InputError

_CLASS_BOOKKEEPING = "__dict__", "__weakref__", "__firstlineno__", "__slotnames__", "_abc_impl"


class Contents(NamedTuple):
    """The hash of an object, and the modules that it depends on."""

    digest: str
    """A hash of its state, and of the code that no module holds, such as a notebook's."""
    modules: set[str]
    """The modules that hold the rest of its code."""


def name_object(value: object) -> str:
    """Return a function's name or another object's `repr`, which is the same in every process."""
    name = getattr(value, "__name__", None)
    if isinstance(name, str):
        return name
    text = re.sub(r"<(?:function )?(?:\S*\.)?(\S+)(?: object)? at 0x\w+>", r"\1", repr(value))
    return " ".join(text.split())


def as_data(value: Any) -> Any:
    """Return a value as it can be stored, with functions and estimators by name."""
    if isinstance(value, Mapping):
        return {str(key): as_data(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(as_data, value))
    if isinstance(value, np.ndarray | np.generic):
        return as_data(value.tolist())
    if value is None or isinstance(value, str | int | float):
        return value
    return name_object(value)


def describe_value(value: Any) -> str:
    """Return a short text for an option's value, such as "knn-3", for names and tables."""
    value = as_data(value)
    if isinstance(value, dict):
        if isinstance(path := value.get("path"), str):  # an import goes by its class or function
            own = path if "(" in path else re.split("[.:]", path)[-1]
            value = {key: item for key, item in value.items() if key != "name"} | {"path": own}
        return "-".join(map(describe_value, value.values()))
    if isinstance(value, list):
        return "+".join(map(describe_value, value))
    return value if isinstance(value, str) else json.dumps(value)


def inspect_object(value: object) -> Contents:
    """Hash an object as the workers will get it. Addresses, paths and line numbers play no part."""
    file = io.BytesIO()
    pickler = _StablePickler(file)
    try:
        pickler.dump(value)
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(f"cannot be sent to a worker process: {error}.") from None
    modules = {name for name in pickler.modules if not name.startswith(("__main__", "cloudpickle"))}
    return Contents(hashlib.sha256(file.getbuffer()).hexdigest(), modules)


class _StablePickler(cloudpickle.Pickler):
    """Writes a stand-in for each thing whose pickle differs from one process to the next."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.modules: set[str] = set()
        self._classes: set[type] = set()

    def persistent_id(self, value: Any) -> object:
        if isinstance(value, str):  # a pickle shows which equal strings are one object
            return value.encode(errors="surrogatepass")
        if isinstance(value, set | frozenset):
            return sorted(map(repr, value))
        if isinstance(value, CodeType):
            names = value.co_names, value.co_varnames, value.co_freevars
            return [value.co_code, value.co_exceptiontable, list(value.co_consts), repr(names)]
        if isinstance(value, ModuleType):
            self.modules.add(value.__name__)
        elif isinstance(value, FunctionType | type):
            if value.__module__ != "__main__" and "<" not in value.__qualname__:
                self.modules.add(str(value.__module__))
            elif isinstance(value, type):
                return self._describe_class(value)
        elif callable(value) and "__wrapped__" in getattr(value, "__dict__", ()):
            return [type(value), value.__wrapped__]  # such as a function that numba compiles
        return None

    def _describe_class(self, kind: type) -> object:
        if kind in self._classes:
            return [kind.__qualname__]
        self._classes.add(kind)
        members = [item for item in vars(kind).items() if item[0] not in _CLASS_BOOKKEEPING]
        return [kind.__qualname__, kind.__bases__, members]
