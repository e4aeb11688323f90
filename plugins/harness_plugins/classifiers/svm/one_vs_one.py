"""A one-against-one SVM on one fold, for many subsets."""

from itertools import combinations

import numpy as np

import harness
from harness import Subsets
from harness.typing import Floats, Ints
from harness_plugins.classifiers._simd import LANES, broadcast, load, multiply_add, store
from harness_plugins.classifiers._simd.products import SPARE, empty_aligned
from harness_plugins.classifiers.common import sort_by_class
from harness_plugins.classifiers.scaling import renumber, scale
from harness_plugins.classifiers.svm import blocks
from harness_plugins.classifiers.svm.constants import GRAM_ROWS, LINEAR
from harness_plugins.classifiers.svm.gram import apply_gaussian, fill_gram, measure_rows
from harness_plugins.classifiers.svm.smo import GRADIENT, TOLERANCE, find_intercept, optimise

TALL_ROWS, TALL_RATIO = 2000, 8
"""A linear SVM is quicker by blocks when a pair of classes has more rows than this, and more than
so many for each feature."""


def run_fold(
    X: Floats,
    y: Ints,
    train: Ints,
    test: Ints,
    subsets: Subsets,
    pairs: int,
    *,
    C: float,
    gamma: float,
    balanced: bool,
) -> tuple[Ints, Floats]:
    """Fit an SVM for each subset and pair of classes a < b, and let the pairs vote on `test`.

    Returns the classes of subsets × test rows, and the decision values of subsets × the first
    `pairs` pairs × test rows. Pairs are in lexical order, and a positive value favours b.
    """
    rows, starts, weights = sort_by_class(y[train], train, test, balanced)
    trained, penalties, is_standard = len(train), C * weights, gamma != LINEAR
    predicted = np.empty((len(subsets), len(test)), np.int64)
    decisions = np.zeros((len(subsets), pairs, len(test)))
    by_blocks, whole = _choose_solvers(subsets, trained, len(weights), gamma)
    for index in by_blocks.tolist():
        subset = subsets.features[subsets.bounds[index] : subsets.bounds[index + 1]]
        scaled = np.empty((len(subset), len(rows)), np.float32)
        scale(X.T, rows, trained, subset, is_standard, scaled)
        margins = _fit_by_blocks(scaled, starts, penalties, gamma)
        _vote(margins, starts, predicted[index], decisions[index])
    if len(whole):
        indices, distinct = renumber(subsets.features)
        # Rows of an odd number of vectors do not compete for the same places in the cache.
        scaled = empty_aligned(len(distinct), (-(-(len(rows) + SPARE) // LANES) | 1) * LANES)
        scale(X.T, rows, trained, distinct, is_standard, scaled)
        batch = scaled, indices, subsets.bounds, whole
        _fit_whole(*batch, starts, penalties, gamma, predicted, decisions)
    return predicted, decisions


def _choose_solvers(
    subsets: Subsets, trained: int, classes: int, gamma: float
) -> tuple[Ints, Ints]:
    """Return the subsets that are fitted block by block, and those that get a whole Gram matrix.

    Each subset's own size decides, so that its batch cannot change its answer.
    """
    every, of_pair = np.arange(len(subsets)), 2 * trained / classes
    if trained > GRAM_ROWS:
        return every, every[:0]
    if gamma != LINEAR or of_pair <= TALL_ROWS:
        return every[:0], every
    is_tall = of_pair > TALL_RATIO * subsets.sizes
    return every[is_tall], every[~is_tall]


def _fit_by_blocks(scaled: Floats, starts: Ints, penalties: Floats, gamma: float) -> Floats:
    """Return the decision values of pairs × test rows, for one subset of many rows."""
    if gamma != LINEAR:
        gamma = measure_rows(scaled, np.arange(len(scaled)), starts[-1], gamma)[1]
    *members, held_out = np.split(scaled.T, starts[1:])
    pairs = list(combinations(range(len(members)), 2))
    margins = np.zeros((len(pairs), len(held_out)), np.float32)
    for pair, (a, b) in enumerate(pairs):
        if len(members[a]) and len(members[b]):
            bounds = penalties[a], penalties[b]
            margins[pair] = -blocks.decide(members[a], members[b], held_out, bounds, gamma)
    return margins


@harness.kernel
def _fit_whole(
    scaled: Floats,
    features: Ints,
    bounds: Ints,
    chosen: Ints,
    starts: Ints,
    penalties: Floats,
    gamma: float,
    predicted: Ints,
    decisions: Floats,
) -> None:
    """Fill `predicted` and `decisions` from the whole Gram matrix of each `chosen` subset.

    `scaled` is features × rows, and subset i is `features[bounds[i]:bounds[i + 1]]`.
    """
    classes, trained, tested = len(penalties), starts[-1], predicted.shape[1]
    padded = -(-(trained + tested) // LANES) * LANES
    gram = empty_aligned(trained + SPARE, scaled.shape[1])
    gram[:] = 0  # vectors that overshoot must not meet stray bits, which can be slow
    pair_gram = empty_aligned(trained, gram.shape[1]) if classes > 2 else gram
    state, signed = empty_aligned(4, gram.shape[1]), np.empty(trained)
    margins = empty_aligned(classes * (classes - 1) // 2, tested)
    for index in chosen:
        subset = features[bounds[index] : bounds[index + 1]]
        fill_gram(scaled, subset, trained + tested, trained, gram)
        if gamma != LINEAR:
            lengths, inverse_width = measure_rows(scaled, subset, trained, gamma)
            apply_gaussian(gram, lengths[:trained], lengths[:padded], inverse_width)
        pair = -1
        for a in range(classes):
            for b in range(a + 1, classes):
                pair += 1
                of_a, of_b = starts[a + 1] - starts[a], starts[b + 1] - starts[b]
                if not (of_a and of_b):
                    continue
                if classes > 2:
                    _copy_pair(gram, starts, a, b, pair_gram)
                rows = of_a + of_b
                for row in range(rows):
                    signed[row], state[GRADIENT, row] = 0.0, 1 if row < of_a else -1
                # Any row of class a may start. From the last, the steps are mostly libsvm's.
                up = 0 if gamma == LINEAR else of_a - 1
                optimise(
                    pair_gram, rows, of_a, penalties[a], penalties[b], signed, state, up, TOLERANCE
                )
                intercept = find_intercept(state, rows)
                _fill_margins(gram, starts, a, b, signed, intercept, margins[pair])
        _vote(margins, starts, predicted[index], decisions[index])


@harness.kernel
def _vote(margins: Floats, starts: Ints, predicted: Ints, decisions: Floats) -> None:
    """Fill `predicted` with each test row's class, by the `margins` of pairs × test rows.

    Equal votes go to the lowest class. The first pairs' margins are copied to `decisions`.
    """
    classes, pair = len(starts) - 1, 0
    votes = np.zeros((classes, len(predicted)), np.int32)
    for a in range(classes):
        for b in range(a + 1, classes):
            if starts[a] < starts[a + 1] and starts[b] < starts[b + 1]:
                for row in range(len(predicted)):
                    votes[a, row] += margins[pair, row] < 0
                    votes[b, row] += margins[pair, row] >= 0
                if pair < len(decisions):
                    for row in range(len(predicted)):
                        decisions[pair, row] = margins[pair, row]
            pair += 1
    for row in range(len(predicted)):
        winner = classes - 1  # it is present, also where it is the only class and has no vote
        for label in range(classes - 2, -1, -1):
            if votes[label, row] >= max(votes[winner, row], 1):
                winner = label
        predicted[row] = winner


@harness.kernel
def _copy_pair(gram: Floats, starts: Ints, a: int, b: int, pair: Floats) -> None:
    """Copy the rows and columns of classes a and b from `gram` to `pair`."""
    width, of_a, of_b = gram.shape[1], starts[a + 1] - starts[a], starts[b + 1] - starts[b]
    target = 0
    for first, count in ((starts[a], of_a), (starts[b], of_b)):
        for source in range(first * width, (first + count) * width, width):
            # Whole vectors overshoot into cells that are written next, or never read.
            for column in range(0, of_a, LANES):
                store(pair, target + column, load(gram, source + starts[a] + column))
            for column in range(0, of_b, LANES):
                store(pair, target + of_a + column, load(gram, source + starts[b] + column))
            store(pair, target + of_a + of_b, broadcast(0))
            target += width


@harness.kernel
def _fill_margins(
    gram: Floats, starts: Ints, a: int, b: int, signed: Floats, intercept: float, margins: Floats
) -> None:
    """Fill each test row t's decision value, −(Σ βₛ K[s, t] + intercept): positive for class b."""
    for start in range(0, len(margins), LANES):
        total, index = broadcast(-intercept), 0
        for label in (a, b):
            for row in range(starts[label], starts[label + 1]):
                products = load(gram, row * gram.shape[1] + starts[-1] + start)
                total = multiply_add(broadcast(-signed[index]), products, total)
                index += 1
        store(margins, start, total)
