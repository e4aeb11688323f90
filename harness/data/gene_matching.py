"""Finds the genes of one data set among the features of another."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from functools import cache, partial
from typing import Literal, NamedTuple

import numpy as np

from harness.core.data.dataset import Dataset
from harness.core.data.matrix import LazyMatrix, Matrix
from harness.core.data.sparse import DENSE_CELLS, map_rows
from harness.typing import Floats

_VERSIONED = re.compile(r"(ENS[A-Z]*\d+|[A-Z]{2}_\d+)\.\d+(_PAR_Y)?")
"""Ensembl's and RefSeq's ids. In a name such as `RP11-34P13.7` the number is no version."""
_REPEAT = re.compile(r"#\d+$")


class Match(NamedTuple):
    """The columns that measure a gene, and what they were found by."""

    columns: tuple[int, ...]
    by: Literal["id", "id without version", "symbol"]


def match_genes(
    ids: Sequence[str], names: Sequence[str], cohort: Dataset, literal: Container[str] = ()
) -> list[Match | None]:
    """Look for each gene by its id, then by its id without a version, and then by its symbol.

    `names` are the genes' symbols, where they have any. A symbol may be the id on either side, and
    its case does not count. An id that the cohort repeats (`A`, `A#2`) finds all those columns,
    unless it is among the `literal` ones. No value and no label of the cohort is read.
    """
    features, own_names = cohort.features.tolist(), cohort.names.tolist()
    typed = set(own_names)  # a file may itself hold an id such as `A#2`
    by_stem = _index([each if each in typed else _REPEAT.sub("", each)] for each in features)
    # These take long to build, and most genes are found without them.
    by_id = cache(lambda: _index([feature] for feature in features))
    by_accession = cache(lambda: _index([_accession(feature)] for feature in features))
    by_symbol = cache(lambda: _index(map(_symbols, features, own_names)))

    def find(gene: str, name: str) -> Match | None:
        exact = by_stem.get(gene) or by_stem.get(_REPEAT.sub("", gene), ())
        if gene in literal:
            exact = by_id().get(gene, ())
        # Row numbers and Entrez ids look alike, so a number counts only if no symbol objects.
        if exact and not (gene.isdigit() and _conflict(gene, name, own_names[exact[0]])):
            return Match(exact, "id")
        if columns := by_accession().get(_accession(gene)):
            return Match(columns, "id without version")
        found = (by_symbol().get(key) for key in _symbols(gene, name))
        return next((Match(each, "symbol") for each in found if each), None)

    return [find(gene, name) for gene, name in zip(ids, names, strict=True)]


def collapse(X: Matrix, matches: Sequence[Match]) -> Matrix:
    """Return samples × genes. A gene with several probes gets the mean of those that have a value.

    A rule that picked one probe by its mean or spread would tie a sample to the other samples.
    """
    if isinstance(X, LazyMatrix) and len(X) * len(matches) > DENSE_CELLS:
        return map_rows(X, partial(_average_probes, matches=matches))
    return _average_probes(X, matches)


def _average_probes(X: Matrix, matches: Sequence[Match]) -> Floats:
    values = np.array(X[:, [match.columns[0] for match in matches]], np.float64, order="C")
    for gene, match in enumerate(matches):
        if len(match.columns) > 1:
            probes = np.array(X[:, list(match.columns)], np.float64, order="C")
            known = np.count_nonzero(~np.isnan(probes), axis=1)
            values[:, gene] = np.nansum(probes, axis=1) / np.where(known, known, np.nan)
    return values


def shared_features(
    data: Dataset, others: Sequence[Dataset]
) -> tuple[list[int], list[list[Match]]]:
    """Return the columns of `data` that all the others have, and their matches in each.

    Of several probes that the others cannot tell apart, the one that varies most is kept.
    """
    ids, names = data.features.tolist(), data.names.tolist()
    found = [
        match_genes(ids, names, other, set(ids) if other.features.tolist() == ids else ())
        for other in others
    ]
    rivals = defaultdict(list)
    for column, matches in enumerate(zip(*found, strict=True)):
        if all(matches):
            rivals[tuple(match.columns for match in matches)].append(column)
    kept = sorted(_most_variable(data.X, columns) for columns in rivals.values())
    return kept, [[match for column in kept if (match := each[column])] for each in found]


def _most_variable(X: Matrix, columns: list[int]) -> int:
    if len(columns) == 1:
        return columns[0]
    return columns[np.ma.masked_invalid(X[:, columns]).std(axis=0).filled(0).argmax()]


def _index(keys: Iterable[Iterable[str]]) -> dict[str, tuple[int, ...]]:
    """Map each key to the columns that have it."""
    columns = defaultdict(list)
    for column, own in enumerate(keys):
        for key in filter(None, own):
            columns[key].append(column)
    return {key: tuple(each) for key, each in columns.items()}


def _accession(feature: str) -> str:
    """Return an id without its version, or "" for a bare number."""
    if versioned := _VERSIONED.fullmatch(feature):
        return versioned[1] + (versioned[2] or "")
    return "" if feature.isdigit() else feature


def _symbols(feature: str, name: str) -> list[str]:
    """Return what may be a feature's symbol. A description or a list of genes is none."""
    texts = name.strip().upper(), _REPEAT.sub("", feature).upper()
    return [text for text in dict.fromkeys(texts) if re.fullmatch(r"\d*[^\W\d][^\s,;|]*", text)]


def _conflict(number: str, name: str, other: str) -> bool:
    own, others = _symbols(number, name), _symbols(number, other)
    return bool(own and others and own != others)
