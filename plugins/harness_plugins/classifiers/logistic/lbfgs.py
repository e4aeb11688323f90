"""L-BFGS (Liu and Nocedal 1989) with the line search of Moré and Thuente (1994).

`LogisticRegression` stops short of the optimum, far enough to change some predictions. So this
takes the steps that scipy's L-BFGS-B takes for it, with the same settings, and stops where it does.
scipy's own spends far longer between the steps than a small problem needs for them.
"""

from typing import TypeAlias

import numpy as np

import harness
from harness.typing import Floats
from harness_plugins.classifiers.logistic.loss import Problem, evaluate, is_flat

MAX_ITERATIONS = 1000
MAX_TRIALS = 50
MEMORY = 10
GRADIENT_TOLERANCE = 1e-4
LOSS_TOLERANCE = 64 * np.finfo(np.float64).eps
DECREASE, CURVATURE = 1e-3, 0.9
"""The constants of the strong Wolfe conditions."""

Trial: TypeAlias = tuple[float, float, float]
"""A step length, with the loss and its slope there."""


def minimise(problem: Problem) -> Floats:
    """Return the point at which a descent from 0 stops, with a row for each class but 0."""
    size = (len(problem.shares) - 1) * len(problem.by_feature)
    point, gradient = np.zeros(size), np.zeros(size)
    _descend(problem, point, gradient, evaluate(problem, point, gradient))
    return point.reshape(-1, len(problem.by_feature))


@harness.kernel
def _descend(problem: Problem, point: Floats, gradient: Floats, loss: float) -> None:
    """Move `point` downhill, until its gradient or its last gain is within the tolerance."""
    size = len(point)
    direction, history = np.zeros(size), np.zeros((2 * MEMORY, size))
    along, factors = np.zeros(2 * MEMORY), np.zeros(2 * MEMORY)
    products = np.zeros((2 * MEMORY, 2 * MEMORY))
    for iteration in range(MAX_ITERATIONS):
        if is_flat(problem, gradient, GRADIENT_TOLERANCE):
            break
        length = _fill_factors(along, products, iteration, factors)
        move, used = 2 * (iteration % MEMORY), 2 * min(iteration + 1, MEMORY)
        change, filled = move + 1, history[:used]
        moved, changed = history[move], history[change]
        np.dot(factors[:used], filled, direction)
        for index in range(size):
            direction[index] -= length * gradient[index]
            changed[index] = -gradient[index]
        step = 1.0 if iteration else 1 / np.sqrt(np.dot(direction, direction))
        before = loss
        step, loss = _search_line(problem, point, gradient, direction, loss, step)
        for index in range(size):
            moved[index] = step * direction[index]
            changed[index] += gradient[index]
        np.dot(filled, changed, products[change, :used])
        for row in range(used):
            along[row] += products[change, row]
            products[row, change] = products[change, row]
        along[move], along[change] = np.dot(moved, gradient), np.dot(changed, gradient)
        if before - loss <= LOSS_TOLERANCE * max(before, 1.0) or products[move, change] <= 0:
            break


@harness.kernel
def _fill_factors(along: Floats, products: Floats, done: int, factors: Floats) -> float:
    """Find the direction, factors · history − length · gradient. Fill `factors`, return length.

    It is the two-loop recursion, on inner products alone. `history` has two rows for each of the
    last `MEMORY` iterations, in a ring: its move, and its change of the gradient. `along` is
    history · gradient. `products` is history · historyᵀ, where a change meets any change or a move
    that is no newer.
    """
    if not done:
        return 1.0
    one, count = np.uint64(1), min(done, MEMORY)
    moves = np.empty(count, np.uint64)  # their rows, the oldest first
    for age in range(count):
        moves[age] = 2 * ((done - count + age) % MEMORY)
    newest = moves[count - 1]
    length = products[newest, newest + one] / products[newest + one, newest + one]
    for age in range(count - 1, -1, -1):
        move = moves[age]
        total = -along[move]
        for later in range(count - 1, age, -1):
            total -= factors[moves[later]] * products[move, moves[later] + one]
        factors[move] = total / products[move, move + one]
        factors[move + one] = -length * factors[move]
    for age in range(count):
        move, change = moves[age], moves[age] + one
        total = -length * along[change]
        for other in moves:
            total += factors[other + one] * products[change, other + one]
        for earlier in range(age):
            total += factors[moves[earlier]] * products[change, moves[earlier]]
        factors[move] -= total / products[move, change]
    return length


@harness.kernel
def _search_line(
    problem: Problem, point: Floats, gradient: Floats, direction: Floats, loss: float, step: float
) -> tuple[float, float]:
    """Move `point` and its `gradient` until the Wolfe conditions hold. Return step and loss."""
    start = best = trial = (0.0, loss, np.dot(gradient, direction))
    bound = np.inf  # the minimum lies between the best step and this one
    for _ in range(MAX_TRIALS):
        for index in range(len(point)):
            point[index] += (step - trial[0]) * direction[index]
        trial = (step, evaluate(problem, point, gradient), np.dot(gradient, direction))
        if trial[1] <= loss + DECREASE * step * start[2] and abs(trial[2]) <= -CURVATURE * start[2]:
            break
        step, bound = _choose_step(best, trial, bound)
        if trial[1] <= best[1]:
            best = trial
        if step == trial[0] or not np.isfinite(step):  # rounding allows no more progress
            break
    return trial[0], trial[1]


@harness.kernel
def _choose_step(best: Trial, trial: Trial, bound: float) -> tuple[float, float]:
    """Return the next step and the new bound. A convex loss needs only three of the four cases."""
    (origin, best_loss, best_slope), (step, loss, slope) = best, trial
    span = step - origin
    theta = 3 * (best_loss - loss) / span + best_slope + slope
    root = np.copysign(np.sqrt(max(theta * theta - best_slope * slope, 0.0)), span)
    cubic = origin + span * (root - best_slope + theta) / (2 * root - best_slope + slope)
    if loss > best_loss:
        quadratic = origin + span * best_slope / (2 * ((best_loss - loss) / span + best_slope))
        is_nearer = abs(cubic - origin) < abs(quadratic - origin)
        return cubic if is_nearer else (cubic + quadratic) / 2, step
    secant = step + span * slope / (best_slope - slope)
    if slope * best_slope < 0:
        return cubic if abs(cubic - step) > abs(secant - step) else secant, origin
    # The loss is still falling. These are the two estimates' distances ahead, in spans.
    by_cubic, by_secant = (cubic - step) / span, abs((secant - step) / span)
    if not (root and by_cubic > 0):
        by_cubic = np.inf
    if bound < np.inf:
        return step + span * min(by_cubic, by_secant, 0.66 * (bound - step) / span), bound
    return step + span * min(max(by_cubic, by_secant, 1.1 if origin else 0.0), 4.0), bound
