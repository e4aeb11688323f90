"""Chooses the loader for a source, calls it and checks what comes back."""

import re
import unicodedata
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from harness.core.data.matrix import LazyMatrix
from harness.core.data.sparse import is_sparse
from harness.data.cells import as_text
from harness.data.contents import Contents
from harness.data.frames import from_object
from harness.data.options import DataOptions
from harness.data.source import Source
from harness.errors import InputError, quote_names, unknown_name
from harness.plugins.component import Component
from harness.plugins.registry import Registry

_MAX_CHARACTERS = 250_000_000
"""In an array of text, every entry takes the room of the longest."""
_SCHEME = re.compile(r"([A-Za-z][\w+-]+):(.*)", re.DOTALL)
_PACKED = re.compile(r"(\.txt)?(\.(gz|bz2|xz|zip))?$")


def read_contents(
    given: object, options: DataOptions, registry: Registry, base: Path, **hints: Any
) -> Contents:
    """Read a file, an address or a Python object. Every id and annotation comes back as text."""
    try:
        if not isinstance(given, str):
            source = Source("", options, base=base, **hints)
            return _check_contents(from_object(given, source), source)
        layout = {}
        if (scheme := _SCHEME.fullmatch(given)) and not (base / given).exists():
            loader = _find_scheme_loader(scheme[1].lower(), registry)
            source = Source(scheme[2].strip(), options, base=base, **hints)
        else:
            path = _check_exists(base / Path(given).expanduser())
            source = Source(str(path), options, base=base, **hints)
            loader = _find_file_loader(source, registry)
            layout["format"] = loader.name
        contents = _call_loader(loader, source)
        if not isinstance(contents, Contents):
            raise InputError(f"the {loader.label} must return harness.Contents.")
        return _check_contents(replace(contents, layout={**layout, **contents.layout}), source)
    except OSError as error:
        raise InputError(f"{error.strerror or error}.") from None
    except MemoryError as error:
        detail = f" ({error})" if str(error) else ""
        raise InputError(
            f"there is not enough memory to read it{detail}. Use a machine with more, or a file "
            "with fewer features."
        ) from None


def _check_exists(path: Path) -> Path:
    if path.is_dir():
        raise InputError("this is a folder. Name the file in it.")
    if not path.exists():
        neighbours = [each.name for each in path.parent.iterdir()] if path.parent.is_dir() else []
        hint = unknown_name("file", path.name, neighbours).partition('". Did you')[2]
        raise InputError(f"no such file.{f' Did you{hint}' if hint else ''}")
    if not path.is_file():
        raise InputError("this is a pipe or a device. Save the data to a file first.")
    return path


def _find_scheme_loader(scheme: str, registry: Registry) -> Component:
    schemes = {each.trait("scheme"): each.name for each in registry.of_kind("loader")}
    schemes.pop(None, None)
    if scheme in ("http", "https", "ftp") and scheme not in schemes:
        raise InputError("web addresses are not fetched. Download the file and give its path.")
    if scheme not in schemes:
        raise InputError(f"no such file, and {unknown_name('scheme', scheme, schemes)}")
    return registry.get("loader", schemes[scheme])


def _find_file_loader(source: Source, registry: Registry) -> Component:
    """Choose by the content where it tells, because files are often misnamed."""
    if not source.head:
        raise InputError("the file is empty.")
    if source.head.startswith(b"version https://git-lfs.github.com/spec/"):
        raise InputError("this is a Git LFS pointer, not the data. Fetch that with `git lfs pull`.")
    if source.options.format:
        return registry.get("loader", source.options.format)
    loaders = registry.of_kind("loader")
    name = source.path.name.lower()
    names = name, re.sub(r"\.(gz|bz2|xz|zip)$", "", name), _PACKED.sub("", name, count=1)
    by_suffix = [
        each
        for each in loaders
        if any(n.endswith(tuple(each.trait("suffixes", ()))) for n in names)
    ]

    def signed(kind: type) -> list[Component]:
        return [
            each
            for each in loaders
            if isinstance(signature := each.trait("signature"), kind)
            and re.match(signature, source.head if kind is bytes else source.text)  # type: ignore[call-overload]
        ]

    found = (
        [each for each in by_suffix if each.trait("signature") is None]
        or signed(bytes)
        or [each for each in by_suffix if isinstance(each.trait("signature"), bytes)]
        or signed(str)
        or by_suffix
        or [each for each in loaders if each.trait("fallback")]
    )
    found = [each for each in found if each in by_suffix] or found
    if len(found) != 1:
        choices = quote_names(each.name for each in found or loaders)
        raise InputError(f"cannot tell which loader reads it. Set `format` to one of {choices}.")
    if found[0].trait("fallback") and source.head.lower().startswith(b"%%matrixmarket"):
        raise InputError(
            "Matrix Market files hold no ids, and are not read. Save the matrix with its ids as "
            "AnnData (h5ad) or, from R, as an rds file."
        )
    return registry.get("loader", found[0].name)


def _call_loader(loader: Component, source: Source) -> Any:
    try:
        return loader(source)
    except (InputError, MemoryError, PermissionError):
        raise
    except Exception as error:  # libraries answer a damaged file with any exception at all
        raise InputError(
            f"the {loader.label} cannot read it: it is truncated, damaged or of another format"
            f" ({type(error).__name__}: {error})."
        ) from error


def _check_contents(contents: Contents, source: Source) -> Contents:
    X = contents.X
    X = X if isinstance(X, LazyMatrix) or is_sparse(X) else np.asarray(X)
    if X.ndim != 2 or X.dtype.kind not in "biuf":
        raise InputError(f"the values are {X.dtype} of shape {X.shape}, not a matrix of numbers.")
    X = source.check_matrix(X)
    if X.shape == (0, 0):
        X = np.empty((len(next(iter(contents.annotations.values()), ())), 0))

    def texts(values: Any, count: int, what: str) -> Any:
        if values is None:
            return None
        if len(values) != count:
            raise InputError(f"{what}: {len(values):,} found where {count:,} are needed.")
        values = values.tolist() if isinstance(values, np.ndarray) else values
        cells = [each.strip() if type(each) is str else as_text(each) for each in values]
        if not "".join(cells).isascii():  # systems differ in how they store an accent
            cells = [unicodedata.normalize("NFC", cell) for cell in cells]
        if len(longest := max(cells, key=len, default="")) * len(cells) > _MAX_CHARACTERS:
            raise InputError(f'{what}: "{longest[:40]}..." is {len(longest):,} characters long.')
        return cells

    samples, features = X.shape
    return replace(
        contents,
        X=X,
        samples=texts(contents.samples, samples, "sample ids"),
        features=texts(contents.features, features, "feature ids"),
        names=texts(contents.names, features, "feature names"),
        annotations={
            name: texts(values, samples, f'values of "{name}"')
            for name, values in contents.annotations.items()
        },
    )
