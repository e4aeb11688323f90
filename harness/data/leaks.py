"""Stops an outcome, or a coded copy of the target, from becoming a feature unnoticed."""

from collections.abc import Iterator, Sequence

import numpy as np

from harness.core.data.matrix import Matrix
from harness.core.data.target import Target
from harness.data.annotations import MIN_SAMPLES, Measurements
from harness.data.association import associate_levels, associate_numbers
from harness.data.cells import MAX_CLASSES, NO_LABEL, are_whole
from harness.data.table import edges
from harness.typing import Floats, Ints, Texts

_MAX_P, _MIN_STRENGTH = 0.02, 0.15
"""A column tracks the target if their association is neither likely by chance nor slight."""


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


def _encodes(values: Floats, labels: Texts) -> bool:
    """Tell whether each class has one whole number, which no other class has."""
    known = np.abs(values) <= MAX_CLASSES
    if not are_whole(values) or known.sum() < max(MIN_SAMPLES, 0.8 * len(labels)):
        return False
    pairs = set(zip(labels[known].tolist(), values[known].tolist(), strict=True))
    classes, codes = {label for label, _ in pairs}, {code for _, code in pairs}
    return 1 < len(pairs) == len(classes) == len(codes) <= len(values) // 2
