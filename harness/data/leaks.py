"""Stops an outcome, or a coded copy of the target, from becoming a feature unnoticed."""

from collections.abc import Iterator, Sequence
from math import lgamma, log

import numpy as np

from harness.core.data.continuous import Continuous
from harness.core.data.matrix import Matrix, column_blocks, keep_columns
from harness.core.data.survival import Survival
from harness.core.data.target import Classes, Target
from harness.data.annotations import MIN_SAMPLES, Measurements
from harness.data.association import associate_levels, associate_numbers
from harness.data.cells import MAX_CLASSES, NO_LABEL, are_whole
from harness.data.table import edges
from harness.typing import Bools, Floats, Ints, Texts

_MAX_P, _MIN_STRENGTH = 0.02, 0.15
"""A column tracks the target if their association is neither likely by chance nor slight."""
_FIRST_ROWS = 32
"""So many rows clear nearly every column of being a copy of a quantity."""
_COPY_STRENGTH, _COPY_P = 0.95, 1e-4
"""A copy's least rank correlation, and the chance that any column is one by accident."""


def find_tracking(X: Matrix, suspects: Ints, targets: Sequence[Target]) -> list[int]:
    """Return those of the suspect columns that track one of the targets."""
    limit = min(_MAX_P, 0.1 / max(1, len(suspects)))

    def tracks(values: Floats, target: Target) -> bool:
        found = [associate_numbers(values, target)]
        levels, codes = np.unique(values, return_inverse=True)
        if 2 < len(levels) <= min(10, len(values) // 4):  # codes need not be in any order
            found.append(associate_levels(codes, target))
        return any(p < limit and strength >= _MIN_STRENGTH for p, strength in found)

    return [n for n in suspects.tolist() if any(tracks(X[:, n], target) for target in targets)]


def find_coded_copies(X: Matrix, names: list[str] | None, labels: Texts) -> Iterator[int]:
    """Yield the features that give each class a number, and are not plainly one of the rest."""
    labelled = np.flatnonzero(~np.isin(labels, list(NO_LABEL)))
    if len(labelled) < MIN_SAMPLES:
        return
    usual, width = Measurements(X, names), X.shape[1]
    if not usual.are_fractions and len(labelled) < 1.5 * MIN_SAMPLES:
        return  # low counts fall into a pattern more easily than fractions do
    candidates = set(edges(width))
    if usual.are_fractions:
        rows = X[labelled[labels[labelled] == labels[labelled[0]]][:10]]
        other = X[labelled[np.argmax(labels[labelled] != labels[labelled[0]])]]
        alike = (rows == rows[0]).all(axis=0) & (rows[0] != other) & (other == np.floor(other))
        candidates.update(np.flatnonzero(alike).tolist())
    for index in sorted(candidates):
        if names is None:
            is_ordinary = 0 < index < width - 1 or (usual.are_codes and width <= 20)
        elif usual.are_codes:
            is_ordinary = not usual.differs_in_name(names[index])
        else:
            is_ordinary = usual.is_in_series(names[index])
        if not is_ordinary and _encodes(X[labelled, index], labels[labelled]):
            yield index


def find_ordered_copies(X: Matrix, target: Target) -> Iterator[int]:
    """Yield the features that put the samples in the order of the quantity, times or events.

    That finds a copy under any name, also if it is rescaled, logged, reversed or rounded.
    """
    if isinstance(target, Classes):
        return
    outcomes = [target.values]
    if isinstance(target, Survival):
        outcomes = [target.times, target.events.astype(np.float64)]
    for outcome in outcomes:
        order = np.argsort(outcome)
        rows = order[np.linspace(0, len(X) - 1, min(len(X), _FIRST_ROWS)).astype(np.int64)]
        if not len(columns := np.flatnonzero(_are_monotone(X[rows], outcome[rows]))):
            continue
        blocks = column_blocks(keep_columns(X, columns))
        columns = columns[np.hstack([_are_monotone(b[order], outcome[order]) for b in blocks])]
        for index in columns.tolist():
            known = ~np.isnan(values := X[:, index])
            pair = values[known], outcome[known]
            is_no_accident = min(map(_log_orders, pair)) > log(X.shape[1] / _COPY_P)
            if (
                is_no_accident
                and associate_numbers(pair[0], Continuous(pair[1])).strength >= _COPY_STRENGTH
            ):
                yield index


def _are_monotone(values: Floats, outcome: Floats) -> Bools:
    """Mark the columns that only rise, or only fall, from each sorted outcome to the next."""
    starts = np.unique(outcome, return_index=True)[1]
    lows, highs = np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)
    return np.asarray((highs[:-1] > lows[1:]).any(axis=0) != (lows[:-1] < highs[1:]).any(axis=0))


def _log_orders(values: Floats) -> float:
    """Return the logarithm of the number of different orders in which the values could stand."""
    sizes = np.unique(values, return_counts=True)[1].tolist()
    return lgamma(len(values) + 1) - sum(lgamma(size + 1) for size in sizes)


def _encodes(values: Floats, labels: Texts) -> bool:
    """Tell whether each class has one whole number, which no other class has."""
    known = np.abs(values) <= MAX_CLASSES
    if not are_whole(values) or known.sum() < max(MIN_SAMPLES, 0.8 * len(labels)):
        return False
    pairs = set(zip(labels[known].tolist(), values[known].tolist(), strict=True))
    classes, codes = {label for label, _ in pairs}, {code for _, code in pairs}
    return 1 < len(pairs) == len(classes) == len(codes) <= len(values) // 2
