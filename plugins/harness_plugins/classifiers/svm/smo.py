"""Sequential minimal optimisation for a two-class SVM, with second-order pair selection.

The variables are signed: βₜ = yₜαₜ, and the gradient is gₜ = yₜ − Σ βₛ K[s, t]. Each search for the
best row is a maximum over values that carry their row's index in their lowest bits.
"""

import numpy as np

import harness
from harness.typing import Floats
from harness_plugins.classifiers._simd import (
    LANES,
    broadcast,
    load,
    max_bits,
    maximum,
    store,
    with_indices,
)

TOLERANCE = 1e-3
"""On the largest violation of the optimality conditions, as in libsvm."""
_EXCLUDED = np.float32(-1e30)
_MIN_CURVATURE = np.float32(1e-12)
# The rows of the solver's state. Added to a value, the last two rule out the rows whose β cannot
# rise, or cannot fall.
GRADIENT, DIAGONAL, RISING, FALLING = range(4)


def solve(gram: Floats, positives: int, C: float) -> Floats:
    """Return β for any square Gram matrix whose first `positives` rows have y = +1."""
    signed, sides = np.zeros(len(gram)), np.where(np.arange(len(gram)) < positives, 1.0, -1.0)
    return resume(gram, positives, (C, C), signed, sides, 0, TOLERANCE)


def resume(
    gram: Floats,
    positives: int,
    penalties: tuple[float, float],
    signed: Floats,
    gradient: Floats,
    up: int,
    tolerance: float,
) -> Floats:
    """Return β as `optimise` leaves it, for arrays of any type and without padding."""
    rows, width = len(gram), -(-len(gram) // LANES) * LANES
    padded, state = np.zeros((rows, width), np.float32), np.zeros((4, width), np.float32)
    padded[:, :rows], state[GRADIENT, :rows], signed = gram, gradient, signed.copy()
    optimise(padded, rows, positives, *penalties, signed, state, up, tolerance)
    return signed


@harness.kernel
def optimise(
    gram: Floats,
    rows: int,
    positives: int,
    C_positive: float,
    C_negative: float,
    signed: Floats,
    state: Floats,
    up: int,
    tolerance: float,
) -> None:
    """Improve β, which is `signed`, until no optimality condition is violated by `tolerance`.

    It maximises Σ yₜβₜ − ½ βᵀKβ, with Σ βₜ = 0 and each yₜβₜ between 0 and its class's C.
    `gram` is float32. Of its first `rows` rows and columns, the first `positives` have y = +1.
    `state` is float32, 4 × the width of `gram`, and holds the gradient at β. Of the rows that can
    rise, `up` has the largest gradient.
    """
    padded = -(-rows // LANES) * LANES
    for row in range(rows):
        state[DIAGONAL, row] = gram[row, row]
        state[RISING, row] = _EXCLUDED * (signed[row] >= C_positive * (row < positives))
        state[FALLING, row] = _EXCLUDED * (signed[row] <= -C_negative * (row >= positives))
    for row in range(rows, padded):
        state[GRADIENT, row], state[DIAGONAL, row] = -1, 0
        state[RISING, row] = state[FALLING, row] = _EXCLUDED
    index_bits = 1
    while index_bits < padded:
        index_bits = 2 * index_bits + 1

    for _ in range(max(10_000_000, 100 * rows)):
        down, violation = _select_partner(gram, state, padded, up, index_bits)
        if violation < tolerance:
            break
        upper, lower = C_positive * (up < positives), -C_negative * (down >= positives)
        max_rise, max_fall = upper - signed[up], signed[down] - lower
        curvature = state[DIAGONAL, up] + state[DIAGONAL, down] - np.float32(2) * gram[up, down]
        wanted = (state[GRADIENT, up] - state[GRADIENT, down]) / max(curvature, _MIN_CURVATURE)
        step = min(wanted, max_rise, max_fall)
        signed[up] = upper if step == max_rise else signed[up] + step
        signed[down] = lower if step == max_fall else signed[down] - step
        state[RISING, up], state[FALLING, up] = _EXCLUDED * (step == max_rise), 0
        state[RISING, down], state[FALLING, down] = 0, _EXCLUDED * (step == max_fall)
        up = _update_gradient(gram, state, padded, up, down, np.float32(step), index_bits)


@harness.kernel
def _select_partner(
    gram: Floats, state: Floats, padded: int, up: int, index_bits: int
) -> tuple[int, np.float32]:
    """Return the row whose fall gains most with the rise of `up`, and the largest violation."""
    width = gram.shape[1]
    zero = best = widest = broadcast(0)
    top, own = broadcast(state[GRADIENT, up]), broadcast(state[DIAGONAL, up])
    for row in range(0, padded, LANES):
        gap = maximum(top - load(state, row) + load(state, FALLING * width + row), zero)
        shared = load(gram, up * width + row)
        curvature = maximum(
            own + load(state, DIAGONAL * width + row) - shared - shared, broadcast(_MIN_CURVATURE)
        )
        best = maximum(best, with_indices(gap * gap / curvature, row, index_bits))
        widest = maximum(widest, gap)
    return max_bits(best) & index_bits, np.int32(max_bits(widest)).view(np.float32)


@harness.kernel
def _update_gradient(
    gram: Floats, state: Floats, padded: int, up: int, down: int, step: np.float32, index_bits: int
) -> int:
    """Update the gradient, and find its largest entry among the rows that can rise."""
    width = gram.shape[1]
    # `down` can now rise, so measuring from it keeps the best value non-negative and precise.
    origin = broadcast(state[GRADIENT, down] - step * (gram[up, down] - gram[down, down]))
    best = broadcast(-1)
    for row in range(0, padded, LANES):
        change = load(gram, up * width + row) - load(gram, down * width + row)
        gradient = load(state, row) - broadcast(step) * change
        store(state, row, gradient)
        above = gradient - origin + load(state, RISING * width + row)
        best = maximum(best, with_indices(above, row, index_bits))
    return max_bits(best) & index_bits


@harness.kernel
def find_intercept(state: Floats, rows: int) -> float:
    """Return the free rows' mean gradient or, without any, the middle of the allowed interval."""
    total, free, low, high = 0.0, 0, -np.inf, np.inf
    for row in range(rows):
        gradient, rises, falls = (
            np.float64(state[GRADIENT, row]),
            state[RISING, row] == 0,
            state[FALLING, row] == 0,
        )
        total += gradient * (rises & falls)
        free += rises & falls
        low = max(low, gradient if rises else -np.inf)
        high = min(high, gradient if falls else np.inf)
    return total / free if free else (low + high) / 2
