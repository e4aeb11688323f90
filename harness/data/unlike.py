"""Finds the columns that are unlike the other features, in name or in values. No label is used."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from harness.core.data.matrix import Matrix, column_blocks, keep_columns
from harness.data.annotations import MIN_SAMPLES
from harness.data.cells import are_whole
from harness.data.conventions import Convention
from harness.data.vocabulary import is_endpoint_name, is_individual_name
from harness.typing import Bools, Floats

_ROWS, _COLUMNS = 48, 500
"""How much of the table is read to learn what its values are like."""
_MAY_BE_LISTED = re.compile(r"\D*(?:(?:10\D+|2\D+)?50\D*)?").fullmatch
"""A quick test that spares most names the slower ones."""


@dataclass(frozen=True)
class Unlike:
    """For each column, the ways in which it differs from the rest."""

    name: Bools
    """Its name breaks the table's convention, or is that of an outcome."""
    kind: Bools
    """It has whole numbers among fractions, or the reverse."""
    scale: Bools
    """Its values lie or spread far beyond those of the rest."""
    certain: Bools
    """It breaks the names' convention and differs in values too, or it numbers the patients."""


def find_unlike(X: Matrix, names: Sequence[str] | None) -> Unlike:
    """Compare every column with the rest. One of a numbered series, as g7 is, never differs."""
    nothing = np.zeros(X.shape[1], bool)
    if len(X) < MIN_SAMPLES or X.shape[1] < 4:
        return Unlike(nothing, nothing, nothing, nothing)
    convention = Convention(names or [""])
    odd, ids = convention.find_odd_names(), set()
    for name in filter(_MAY_BE_LISTED, names or ()):
        if is_individual_name(name) and are_whole(X[:, (names or []).index(name)]):
            ids.add(name)
        if name in ids or is_endpoint_name(name):
            odd.add(name)
    named = np.array([name in odd for name in names]) if names and odd else nothing
    if len(ordinary := np.flatnonzero(~named)) < 3:
        return Unlike(named, nothing, nothing, nothing)
    values = X[:: -(-len(X) // _ROWS)]
    usual = values[:, ordinary[:: -(-len(ordinary) // _COLUMNS)]]
    kind = _differs_in_kind(X, values, usual)
    beyond, far = _differs_in_scale(values, usual, named)
    for index in np.flatnonzero((kind | far) & ~named).tolist():
        if names and convention.is_in_series(names[index]):
            kind[index] = far[index] = False
    certain = np.isin(names, list(ids)) if names and ids else nothing
    if not convention.exists:
        return Unlike(named, kind, far, certain)
    # Annotations stand together, so one that is certain vouches for its oddly named neighbours.
    stretches = np.cumsum(~named)
    certain = certain | named & np.isin(stretches, stretches[named & (kind | beyond)])
    return Unlike(named, kind, far, certain)


def _differs_in_kind(X: Matrix, values: Floats, usual: Floats) -> Bools:
    """Mark the few columns of whole numbers among fractions, or of fractions among whole ones."""
    fractional = np.count_nonzero(_is_fraction(usual[:, _varies(usual)]), axis=0) > 0
    differs = np.zeros(X.shape[1], bool)
    if not len(fractional) or 0.25 < fractional.mean() < 0.75:
        return differs
    if fractional.mean() < 0.5:
        differs = 2 * _is_fraction(values).sum(axis=0) > len(values)
    else:
        differs = np.count_nonzero(_is_fraction(values), axis=0) == 0
        blocks = column_blocks(keep_columns(X, np.flatnonzero(differs)))
        differs[differs] = np.hstack([_varies(b) & ~_is_fraction(b).any(axis=0) for b in blocks])
    return differs if _are_few(differs) else np.zeros_like(differs)


def _differs_in_scale(values: Floats, usual: Floats, named: Bools) -> tuple[Bools, Bools]:
    """Mark the named columns that lie beyond the usual values, and any that lie very far beyond.

    A strong marker may be far away in one class. A column is very far only if its values are so
    throughout, in a table whose features share one scale.
    """
    beyond, far = np.zeros(len(named), bool), np.zeros(len(named), bool)
    usual = usual[:, _varies(usual)]
    if usual.shape[1] < 3:
        return beyond, far
    lows, highs = np.fmin.reduce(usual), np.fmax.reduce(usual)
    low, high = np.quantile(lows, 0.02, method="higher"), np.quantile(highs, 0.98, method="lower")
    columns = values[:, named]
    outside = ((columns < low) | (columns > high)).sum(axis=0)
    extreme = (columns < lows.min()) | (columns > highs.max())
    beyond[named] = _varies(columns) & (2 * outside > (columns == columns).sum(axis=0))
    beyond[named] &= extreme.any(axis=0)
    middle, wide = np.quantile(highs - lows, [0.5, 0.97], method="lower")
    if wide < 5 * middle:
        low, high = np.quantile(lows, 0.1, method="higher"), np.quantile(highs, 0.9, method="lower")
        margin = 2 * (high - low)
        distant = ((values < low - margin) | (values > high + margin)).sum(axis=0)
        if _are_few(distant > 0.8 * len(values)):
            far = (distant > 0.8 * len(values)) & _varies(values)
    return beyond | (far & named), far


def _are_few(marked: Bools) -> bool:
    return bool(marked.sum() <= np.clip(len(marked) // 10, 2, 20))


def _is_fraction(values: Floats) -> Bools:
    return values > np.floor(values)


def _varies(values: Floats) -> Bools:
    return np.fmax.reduce(values) > np.fmin.reduce(values)
