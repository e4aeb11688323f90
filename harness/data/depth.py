"""Recognises read counts, and a sequencing depth that follows the target."""

import numpy as np

from harness.core.data.filters import FewReads
from harness.core.data.matrix import Matrix
from harness.core.data.target import Classes, Target
from harness.data.association import associate_numbers
from harness.data.cells import are_whole
from harness.typing import Floats

_MAX_P = 0.05
_MIN_RATIO, _MIN_STRENGTH = 1.1, 0.5
"""Depths differ if their medians do by this factor, or if they follow the target this closely."""


def make_read_filter(X: Matrix) -> FewReads | None:
    """Return the filter for counts. Shares and TPM, whose totals are all alike, need none."""
    some = X[:: -(-len(X) // 32)]
    totals = np.nansum(some, axis=1)
    are_estimates = np.median(totals) > 10_000 and np.ptp(totals) > 0.01 * totals.max()
    return FewReads.from_counts(X) if are_whole(some) or are_estimates else None


def find_depths(X: Matrix) -> Floats | None:
    """Return each sample's total if the values look like read counts, and otherwise None."""
    some = X[:: -(-len(X) // 32)]
    if X.shape[1] < 8 or not are_whole(some[0]) or not are_whole(some) or (some < 0).any():
        return None
    # Scores, codes and pixels have a ceiling, which is low or which many of them reach.
    highest = np.fmax.reduce(some, axis=None)
    if not highest > 20 or (some == highest).mean() > max(0.005, 2 / some.size):
        return None
    return np.array([np.nansum(row, dtype=np.float64) for row in X])


def describe_depth_bias(depths: Floats, target: Target) -> str | None:
    """Say how the depth follows the target, or return None if it does not."""
    p, strength = associate_numbers(depths, target)
    if p >= _MAX_P:
        return None
    if not isinstance(target, Classes):
        return "follows the target" if strength >= _MIN_STRENGTH / 2 else None
    medians = {name: np.median(depths[target.texts == name]) for name in target.labels}
    low, *_, high = sorted(medians, key=medians.__getitem__)
    if medians[high] < _MIN_RATIO * medians[low] and strength < _MIN_STRENGTH:
        return None
    return (
        f'differs between the classes (a median of {medians[low]:,.0f} in "{low}", and '
        f'{medians[high]:,.0f} in "{high}")'
    )
