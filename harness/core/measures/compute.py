"""Computes measures on the folds of a training set, each once for all methods."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from harness._utils import timing
from harness.core.costs import Meter
from harness.core.data.matrix import LazyMatrix
from harness.core.data.outcomes import target_from_array
from harness.core.data.problem import Problem
from harness.core.data.training import Training
from harness.core.measures.block import Block, FoldTargets
from harness.core.resampling.seeds import derive_seed
from harness.core.resampling.splitters import NoSplit
from harness.errors import InputError, PluginError
from harness.kernels import kernel
from harness.plugins.component import Component
from harness.typing import Bools, Floats

BLOCK_CELLS = 150_000
ROUNDING = 16 * np.finfo(np.float64).eps
"""Values closer than this share of their size count as equal when looking for constants."""


class Scores(NamedTuple):
    """One measure's scores, and which features are constant. Both are folds × features."""

    raw: Floats
    constant: Bools


def measure_scores(
    training: Training, measures: Sequence[Component], folds: Sequence[int | None], meter: Meter
) -> list[Scores]:
    """Return each measure's scores on the training part of each fold. None stands for all rows."""

    def key(measure: Component) -> Hashable:
        return "scores", measure.identity, tuple(folds)

    missing = {key(each): each for each in measures if key(each) not in training.cache}
    if missing:
        with meter.paused():
            _compute(training, missing, folds)
    for measure in measures:
        meter.shared_costs |= training.cache[key(measure)][1]
    return [training.cache[key(measure)][0] for measure in measures]


def score_features(
    measure: Component, X: ArrayLike, y: ArrayLike, outcome: str | None = None, seed: int = 0
) -> Floats:
    """Return a measure's raw scores on all rows of a caller's own arrays."""
    X, y = X if isinstance(X, LazyMatrix) else np.asarray(X), np.asarray(y)
    if X.ndim != 2 or y.shape != X.shape[:1] or not X.size:
        raise InputError(
            f"X must be samples × features and y one label per sample, not {X.shape} and {y.shape}."
        )
    X = X if X.dtype in (np.float32, np.float64) else np.asarray(X, np.float64)
    target = target_from_array(y, outcome)
    folds = NoSplit().split(target, None, seed)
    training = Training(Problem(X, target), np.arange(len(y)), folds, seed)
    training.copied = False  # each value is read once
    return measure_scores(training, [measure], [None], Meter())[0].raw[0]


def _compute(
    training: Training, measures: dict[Hashable, Component], folds: Sequence[int | None]
) -> None:
    """Fill the training set's cache. One pass serves every measure that works on blocks."""
    targets = FoldTargets(training.target, [training.fold_rows(fold) for fold in folds])
    shape = len(folds), len(training.features)
    raw = {key: np.empty(shape) for key in measures}
    constant = np.empty(shape, np.bool_)
    on_block = {key: call for key, each in measures.items() if (call := each.trait("on_block"))}
    reading = "reading", tuple(folds)
    uses = {key: {key, reading} for key in measures}  # the pieces of work that each one pays for
    seconds: dict[Hashable, float] = defaultdict(float)
    start = timing.cpu_time()

    width = max(16, BLOCK_CELLS // len(training.rows) // 16 * 16)
    for first in range(0, shape[1], width):
        span = slice(first, first + width)
        block = Block(training, span, targets)
        for key, call in on_block.items():
            block.shared_keys.clear()
            before = timing.cpu_time() - sum(block.shared_seconds.values())
            with np.errstate(all="ignore"):  # constant features divide by zero, and are reset below
                raw[key][:, span] = call(block)
            seconds[key] += timing.cpu_time() - sum(block.shared_seconds.values()) - before
            uses[key] |= {(reading, piece) for piece in block.shared_keys}
        constant[:, span] = _find_constant(block.either_layout(), targets.members)
        for piece, spent in block.shared_seconds.items():
            seconds[reading, piece] += spent
    seconds[reading] = timing.cpu_time() - start - sum(seconds.values())

    for key, measure in measures.items():
        if key not in on_block:
            start = timing.cpu_time()
            for index in np.flatnonzero(~targets.constant).tolist():
                raw[key][index] = _call(measure, training, folds[index], constant[index])
            seconds[key] = timing.cpu_time() - start
        raw[key][constant] = raw[key][targets.constant] = 0.0
        costs = {piece: seconds[piece] for piece in uses[key]}
        training.cache[key] = Scores(raw[key], constant), costs


def _call(measure: Component, training: Training, fold: int | None, constant: Bools) -> Floats:
    """Call an ordinary measure on one fold, and check its answer."""
    X, y = training.plugin_arguments(fold)
    seed = derive_seed(training.seed, measure.name, str(fold))
    with np.errstate(divide="ignore", invalid="ignore"):
        answer = measure.supplied(random_state=seed, **training.supplied(fold))(X, y)
    if isinstance(answer, tuple) and len(answer) == 2 and np.ndim(answer[0]) == 1:
        answer = answer[0]  # scikit-learn's score functions return p-values too
    scores = np.asarray(answer, np.float64)
    if scores.shape != constant.shape:
        raise PluginError(
            f"{measure.label} must return one score for each of {len(constant)} features, "
            f"not an array of shape {scores.shape}."
        )
    if not constant.all() and np.isnan(scores[~constant]).all():
        raise PluginError(f"{measure.label} returned NaN for every feature.")
    return scores


@kernel
def _find_constant(values: Floats, members: Bools) -> Bools:
    """Return folds × features: whether the fold's rows all hold one value, up to rounding."""
    constant = np.empty((len(members), len(values)), np.bool_)
    for fold in range(len(members)):
        for feature in range(len(values)):
            first, same = np.nan, True
            for row in range(values.shape[1]):
                if members[fold, row]:
                    value = values[feature, row]
                    if first != first:
                        first = value
                    elif abs(value - first) > ROUNDING * abs(first):
                        same = False
                        break
            constant[fold, feature] = same
    return constant
