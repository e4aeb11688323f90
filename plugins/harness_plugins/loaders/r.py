"""R's .rds, .rda and .RData files, parsed by rdata. Nothing in them is evaluated.

The parsed tree is converted here, because rdata's own conversion keeps only the last of the
columns that share a name, as genes do, and fails on a workspace that also holds a function.
"""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

import harness
from harness import Contents, InputError, Source
from harness.toolkit import is_target_name
from harness_plugins.loaders.hdf5 import make_csr
from harness_plugins.loaders.variables import Frame, Matrix, from_variables

_SIGNATURE = rb"RD[ABX][23]\r?\n|X\n\0\0\0[\2\3]|B\n[\2\3]\0\0\0|A\r?\n[23]\r?\n\d{6}\r?\n"
_NUMERIC_TYPES = ("LGL", "INT", "REAL")
_MAX_LIST_DEPTH = 4


@harness.traits(suffixes=(".rds", ".rda", ".rdata"), signature=_SIGNATURE)
def r(source: Source) -> Contents:
    """Saved R data: a matrix, a data frame, a list of them, or an ExpressionSet."""
    if not re.match(_SIGNATURE, source.head):
        raise InputError("this was not written by R's save or saveRDS.")
    root = _parse(source)
    items = _pairlist(root) if source.head.startswith(b"RD") else {"data": root}
    variables = dict(_flatten(list(items.items()), source))
    return from_variables(variables, source, "Saved R data", rows_first=False)


def _parse(source: Source) -> Any:
    from rdata.parser import DEFAULT_ALTREP_MAP, parse_data

    constructors = {**DEFAULT_ALTREP_MAP, b"wrap_list": DEFAULT_ALTREP_MAP[b"wrap_real"]}
    for name in (b"compact_intseq", b"compact_realseq"):
        constructors[name] = _limit_length(constructors[name], source)
    with source.open() as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return parse_data(file.read(), altrep_constructor_dict=constructors).object
        except NotImplementedError as error:
            raise InputError(
                f"it holds an R object that cannot be read ({error}). Save only the values and"
                " the labels, with saveRDS."
            ) from None


def _limit_length(construct: Callable[[Any], Any], source: Source) -> Callable[[Any], Any]:
    """Check the size of a sequence such as `1:n`, of which R stores only the ends."""

    def checked(state: Any) -> Any:
        source.check_shape((int(state.value[0]),))
        return construct(state)

    return checked


def _flatten(
    items: list[tuple[str, Any]], source: Source, depth: int = 0
) -> Iterator[tuple[str, Matrix | Frame]]:
    """Name a list's items `list$item`, or `item` where the list is the only object."""
    uses = Counter(name for name, _ in items)
    for number, (name, node) in enumerate(items, 1):
        if not name or uses[name] > 1:
            name = f"{name}[[{number}]]"
        node = _resolve(node)
        slots = _attributes(node)
        if "assayData" in slots and "phenoData" in slots:
            parts = _split_expression_set(slots, source)
        elif _is_list(node) and depth < _MAX_LIST_DEPTH:
            parts = _flatten(_list_items(node), source, depth + 1)
        else:
            yield name, _convert(name, node, source)
            continue
        for item, variable in parts:
            yield (item if len(items) == 1 else f"{name}${item}"), variable


def _split_expression_set(
    slots: dict[str, Any], source: Source
) -> Iterator[tuple[str, Matrix | Frame]]:
    """Yield the assays, which are in a list or an environment, and the two annotation tables."""
    store = slots["assayData"]
    if _type(store) == "ENV":
        buckets = [store.value.frame, *(store.value.hash_table.value or ())]
        assays = [item for bucket in buckets for item in _pairlist(bucket).items()]
    else:
        assays = _list_items(store)
    for name, node in assays:
        if isinstance(assay := _convert(name, node, source), Matrix):
            yield name, replace(assay, samples_in="columns", is_default=name == "exprs")
    for slot in ("phenoData", "featureData"):
        if len(frame := _convert_frame(_attributes(slots[slot])["data"], source)):
            yield slot, frame


def _convert(name: str, node: Any, source: Source) -> Matrix | Frame:
    """Convert one object. What is no data, such as a function, becomes an empty frame."""
    classes, attributes = _classes(node), _attributes(node)
    if "data.frame" in classes:
        return _convert_frame(node, source)
    if "dgCMatrix" in classes:
        rows, columns = map(int, attributes["Dim"].value)
        parts = [attributes[slot].value for slot in "xip"]
        sparse = source.check_matrix(make_csr(parts, (columns, rows)).T)
        return Matrix(sparse, *_dimnames(attributes["Dimnames"]))
    values = _convert_vector(node, source)
    shape = tuple(attributes["dim"].value) if "dim" in attributes else (-1,)
    if values is None or len(shape) > 2:
        return Frame([])
    if len(shape) == 1:
        return Frame([(name, values)], _names(node))
    matrix = Matrix(values.reshape(shape, order="F"), *_dimnames(attributes.get("dimnames")))
    if shape[1] == 1 and name != source.options.matrix and is_target_name(name):
        return Frame([(name, values)], matrix.rows)
    return matrix if values.dtype.kind == "f" else Frame(_split_columns(matrix, ""), matrix.rows)


def _convert_frame(node: Any, source: Source) -> Frame:
    columns = []
    for name, item in _list_items(node):
        if isinstance(column := _convert(name, item, source), Frame):
            columns += column.columns
        elif column.values.shape[1] == 1:  # as `scale` leaves a column
            columns.append((name, column.values[:, 0]))
        else:
            columns += _split_columns(column, f"{name}.")
    rows = _attributes(node)["row.names"]
    if _type(rows) == "STR":
        return Frame(columns, _strings(rows))
    # Automatic row names are stored as NA and a count, or as 1, 2, 3, ...
    numbers = rows.value
    are_automatic = np.ma.is_masked(numbers) or (numbers == np.arange(len(numbers)) + 1).all()
    return Frame(columns, None if are_automatic else numbers.astype(str).tolist())


def _split_columns(matrix: Matrix, prefix: str) -> list[tuple[str, np.ndarray]]:
    names = matrix.columns or range(1, matrix.values.shape[1] + 1)
    return [(f"{prefix}{name}", matrix.values[:, index]) for index, name in enumerate(names)]


def _convert_vector(node: Any, source: Source) -> np.ndarray | None:
    """Return numbers as floats with NaN for NA, and anything else as text with "" for NA."""
    kind = _type(node)
    if kind == "STR":
        return np.array(_strings(node), object)
    if kind not in _NUMERIC_TYPES:
        return None
    source.check_shape(node.value.shape)
    values = np.ma.filled(node.value.astype(float, copy=False), np.nan)
    values[np.isnan(values)] = np.nan  # R's NA is a signalling NaN, at which numpy warns
    attributes = _attributes(node)
    if "levels" in attributes:
        return np.array(["", *_strings(attributes["levels"])], object)[_as_codes(values)]
    if kind == "LGL" and "dim" not in attributes:
        return np.array(["", "FALSE", "TRUE"], object)[_as_codes(values + 1)]
    if unit := {"Date": "D", "POSIXct": "s"}.get(next(iter(_classes(node)), "")):
        dates = values.astype(f"datetime64[{unit}]").astype(str)
        return np.where(np.isnan(values), "", dates).astype(object)
    return values


def _as_codes(values: np.ndarray) -> np.ndarray:
    return np.nan_to_num(values).astype(int)


def _dimnames(node: Any) -> tuple[list[str] | None, list[str] | None]:
    if node is None:
        return None, None
    rows, columns = (_strings(side) if _type(side) == "STR" else None for side in node.value)
    return rows, columns


def _is_list(node: Any) -> bool:
    return _type(node) == "VEC" and "data.frame" not in _classes(node)


def _list_items(node: Any) -> list[tuple[str, Any]]:
    return list(zip(_names(node) or [""] * len(node.value), node.value, strict=True))


def _names(node: Any) -> list[str] | None:
    names = _attributes(node).get("names")
    return None if names is None else _strings(names)


def _classes(node: Any) -> list[str]:
    classes = _attributes(node).get("class")
    return [] if classes is None else _strings(classes)


def _attributes(node: Any) -> dict[str, Any]:
    return {} if node.attributes is None else _pairlist(node.attributes)


def _pairlist(node: Any) -> dict[str, Any]:
    """Read R's linked list of tagged values."""
    items = {}
    while _type(node) == "LIST":
        items[_decode(_resolve(node.tag).value.value)] = _resolve(node.value[0])
        node = node.value[1]
    return items


def _strings(node: Any) -> list[str]:
    return [_decode(item.value or b"") for item in node.value]


def _decode(text: bytes) -> str:
    """Decode a string. Old files do not mark its encoding, which is UTF-8 or Latin-1."""
    try:
        return text.decode()
    except UnicodeDecodeError:
        return text.decode("latin-1")


def _resolve(node: Any) -> Any:
    return node.referenced_object or node


def _type(node: Any) -> str:
    return node.info.type.name
