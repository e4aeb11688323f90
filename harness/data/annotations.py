"""Finds the numeric columns that describe the samples, such as age, and are not features.

The labels play no part. The evidence is a column's name and values, beside those of the columns
in the middle of the table.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

import numpy as np

from harness.core.data.matrix import Matrix
from harness.data.cells import (
    are_codes,
    are_fractions,
    are_row_numbers,
    are_whole,
    as_text,
    looks_like_classes,
)
from harness.data.contents import Contents
from harness.data.features import match_features
from harness.data.ids import unique_keys
from harness.data.names import (
    is_covariate_name,
    is_id_name,
    is_outcome_name,
    is_summary_name,
    is_target_name,
)
from harness.data.options import DataOptions, is_listed
from harness.data.table import EDGE, drop_columns, edges, middle
from harness.typing import Floats

MIN_SAMPLES = 6
"""With fewer, a gene's values may fall into a pattern by chance."""


class Measurements:
    """What the columns in the middle of a table have in common."""

    def __init__(self, X: Matrix, names: Sequence[str] | None) -> None:
        inner = middle(X.shape[1])
        values, names = X[:200, inner], (names or [])[inner]
        self._values = values
        self.are_fractions = are_fractions(values)
        self.are_codes = 4 * sum(map(looks_like_classes, values.T)) > values.shape[1]
        self.are_symbols = 2 * sum(map(_is_symbol, names)) >= len(names)
        self._shared: dict[Callable[[str], object], object] = {}
        for trait in (_is_symbol, _stem):
            for value, count in Counter(map(trait, names)).most_common(1):
                if value is not False and count >= max(3, 0.95 * len(names)):
                    self._shared[trait] = value

    def differs_in_name(self, name: str) -> bool:
        """Tell whether a name lacks a form that nearly all the measurements' names have."""
        return any(trait(name) != value for trait, value in self._shared.items())

    def is_in_series(self, name: str) -> bool:
        """Tell whether a name is one of the measurements' series, as g7 is of g1, g2, ..."""
        return self._shared.get(_stem) == _stem(name)

    def differs_in_values(self, values: Floats) -> bool:
        """Tell whether values are whole among fractions, or a few codes among many values."""
        if len(values) < MIN_SAMPLES or len(np.unique(values[np.isfinite(values)])) < 2:
            return False
        if self.are_fractions:
            return are_whole(values)
        return not self.are_codes and are_codes(values)

    def is_alike(self, values: Floats) -> bool:
        """Tell whether values have the measurements' decimals, level and spread.

        Whole numbers never do: among counts, an age or a time would pass for a gene.
        """
        values, usual = values[:200], self._values[:, np.isfinite(self._values).all(axis=0)]
        if not (self.are_fractions and usual.size and len(values) >= MIN_SAMPLES):
            return False
        levels, spread = usual.mean(axis=0), np.median(usual.std(axis=0))
        return bool(
            _count_decimals(values) == _count_decimals(usual)
            and levels.min() - spread <= values.mean() <= levels.max() + spread
            and spread / 2 <= values.std() <= 2 * spread
        )


def find_annotations(data: Contents, options: DataOptions, features: Collection[str]) -> list[int]:
    """Return the indices in `data.X` of the annotations. Those named in `features` stay."""
    X, names = data.X, data.features or [""] * data.X.shape[1]
    usual, near = Measurements(X, data.features), edges(X.shape[1])
    # In a short clinical table, age is a feature like the others.
    is_clinical = not usual.are_symbols and len(names) <= 2 * EDGE
    has_summary = any(is_summary_name(names[index]) for index in near)

    def describes_samples(name: str, values: Floats) -> bool:
        if name and is_id_name(name) and are_whole(values):
            return not usual.is_in_series(name)
        if data.target is not None:  # the format gives each column its role
            return False
        if is_target_name(name):
            return len(name) > 1 or (
                are_whole(values) and len(set(values)) <= (len(values) + 1) // 2
            )
        if is_covariate_name(name) or is_outcome_name(name) or is_summary_name(name):
            may_be_gene = re.fullmatch(r"[A-Z]{2,4}", name) and not is_summary_name(name)
            return not (is_clinical or (may_be_gene and usual.is_alike(values)))
        return (
            (has_summary and name in ("max", "sd", "SD"))
            or (len(values) >= MIN_SAMPLES and are_row_numbers(values))
            or (usual.differs_in_name(name) and usual.differs_in_values(values))
        )

    found = {
        index
        for index in near
        if names[index] not in features
        and not is_listed(names[index], [*options.keep, *options.include])
        and describes_samples(names[index], X[:, index])
    }
    if len(found) == len(names):
        found = set()
    if options.annotations:
        ids = np.array(names, str)
        asked = match_features("annotations", options.annotations, ids, ids, None)
        found.update(np.flatnonzero(asked).tolist())
    return sorted(found)


def move_to_annotations(data: Contents, indices: Collection[int]) -> Contents:
    """Take columns out of the features, and append them to the annotations as text."""
    if not indices:
        return data
    moved = [
        (
            (data.features and data.features[n]) or f"column {n + 1}",
            list(map(as_text, data.X[:, n])),
        )
        for n in indices
    ]
    kept = np.delete(np.arange(data.X.shape[1]), list(indices)).tolist()
    return replace(
        data,
        X=drop_columns(data.X, indices),
        features=data.features and [data.features[index] for index in kept],
        names=data.names and [data.names[index] for index in kept],
        annotations=unique_keys([*data.annotations.items(), *moved]),
        relevant=np.flatnonzero(np.isin(kept, data.relevant)).tolist(),
    )


def _count_decimals(values: Floats) -> int:
    """Return the number of decimals to which values are rounded, or 4 if it is more than 3."""
    return next((n for n in range(4) if np.allclose(values, values.round(n), 1e-7, 0)), 4)


def _is_symbol(name: str) -> bool:
    """Tell whether a name is formed like TP53, Actb or 1007_s_at, and not like er_status."""
    return bool(re.search(r"\d|^[A-Z]([A-Z_-]*|[a-z]{1,5}(-[a-z]+)?)$", name))


def _stem(name: str) -> str:
    return re.sub(r"\d.*", "", name)
