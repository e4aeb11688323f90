"""A two-class SVM on too many rows for one Gram matrix, by decomposition (Joachims 1999).

Each round gives SMO a block of rows: the worst violators of the optimality conditions, and the free
support vectors. It ends when all rows meet the conditions, as libsvm does.
"""

import numpy as np

from harness.typing import Floats
from harness_plugins.classifiers.svm.constants import LINEAR
from harness_plugins.classifiers.svm.gram import apply_gaussian
from harness_plugins.classifiers.svm.smo import TOLERANCE, resume

VIOLATORS = 128
"""The fewest rows that join a block, of those that can rise and again of those that can fall."""
MAX_FREE = 2048
"""The most free support vectors in a block. More of them take turns."""
REDUCTION = 0.1
"""A block is solved until this share of its violation is left, since other rows will undo more."""
MAX_CELLS = 2**20
"""The most kernel values that are held at once, apart from a block's."""


def decide(
    positives: Floats,
    negatives: Floats,
    held_out: Floats,
    penalties: tuple[float, float],
    gamma: float,
) -> Floats:
    """Fit on two classes' rows, and return Σ βₛ K[s, t] + intercept for each held-out row t.

    All three are rows × features, in float32. `penalties` holds each class's C.
    """
    rows, signed, intercept = _fit(positives, negatives, penalties, gamma)
    return _expand(rows, signed, held_out, gamma) + intercept


def fit_weights(
    positives: Floats, negatives: Floats, penalties: tuple[float, float]
) -> tuple[Floats, float]:
    """Fit a linear SVM as `decide` does, and return its weights and intercept."""
    rows, signed, intercept = _fit(positives, negatives, penalties, LINEAR)
    return _sum_rows(rows, signed), intercept


def _fit(
    positives: Floats, negatives: Floats, penalties: tuple[float, float], gamma: float
) -> tuple[Floats, Floats, float]:
    """Return both classes' rows in one array, their β, and the intercept."""
    rows = np.empty((len(positives) + len(negatives), positives.shape[1]), np.float32)
    np.concatenate([positives, negatives], out=rows)  # row by row, whatever their own order
    is_positive = np.arange(len(rows)) < len(positives)
    upper, lower = penalties[0] * is_positive, -penalties[1] * ~is_positive
    signed, gradient = np.zeros(len(rows)), np.where(is_positive, 1.0, -1.0)
    for turn in range(100 * len(rows)):  # the limit only guards against rounding
        can_rise, can_fall = signed < upper, signed > lower
        rising, falling = (
            np.where(can_rise, gradient, -np.inf),
            np.where(can_fall, gradient, np.inf),
        )
        free, violation = np.flatnonzero(can_rise & can_fall), rising.max() - falling.min()
        if violation < TOLERANCE:
            break
        kept = np.roll(free, turn * MAX_FREE // 2)[:MAX_FREE]
        count = min(max(VIOLATORS, len(kept) // 4), len(rows) - 1)
        worst = [np.argpartition(values, count)[:count] for values in (-rising, falling)]
        block = np.unique(np.concatenate([*worst, kept]))
        members, before = rows[block], signed[block]
        signed[block] = resume(
            _kernel_values(members, members, gamma),
            int(is_positive[block].sum()),
            penalties,
            before,
            gradient[block],
            int(rising[block].argmax()),
            max(0.9 * TOLERANCE, REDUCTION * violation),
        )
        gradient -= _expand(members, signed[block] - before, rows, gamma)
    intercept = gradient[free].mean() if len(free) else (rising.max() + falling.min()) / 2
    return rows, signed, intercept


def _sum_rows(rows: Floats, weights: Floats) -> Floats:
    """Return Σ weights[s] · rows[s]. The terms all but cancel, so they are summed in float64."""
    return np.einsum("i,ij->j", weights, rows)


def _kernel_values(left: Floats, right: Floats, gamma: float) -> Floats:
    """Return K[s, t] for the rows s of `left` and t of `right`."""
    products = left @ right.T
    if gamma != LINEAR:
        lengths = [np.einsum("ij,ij->i", each, each, dtype=np.float64) for each in (left, right)]
        apply_gaussian(products, lengths[0], lengths[1], gamma)
    return products


def _expand(sources: Floats, weights: Floats, targets: Floats, gamma: float) -> Floats:
    """Return Σ weights[s] · K[s, t] over the rows s of `sources`, for each row t of `targets`."""
    if gamma == LINEAR:
        return targets @ _sum_rows(sources, weights).astype(np.float32)
    sources, weights = sources[weights != 0], weights[weights != 0]
    parts = np.array_split(targets, 1 + len(sources) * len(targets) // MAX_CELLS)
    return np.concatenate([weights @ _kernel_values(sources, part, gamma) for part in parts])
