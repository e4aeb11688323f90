"""Concordance: how often a value orders a pair of samples as their outcomes do."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import harness
from harness import Block
from harness.typing import Bools, Floats, Ints
from harness_plugins.measures.sorting import feature_order


class Pairs(NamedTuple):
    """The pairs whose order is known: each row, with the `outlived_by[row]` first positions."""

    positions: Ints
    """Each row's index when the longest survivors, or the lowest quantities, come first."""
    outlived_by: Ints
    """0 for a censored row."""

    @classmethod
    def from_outcomes(cls, y: NDArray[Any]) -> "Pairs":
        """A row that is censored at the time of an event has outlived it."""
        keys, events = y, np.ones(len(y), np.bool_)
        if y.dtype.names:
            events = y["event"]
            keys = events - 2 * np.sort(y["time"]).searchsorted(y["time"])
        order = keys.argsort(kind="stable")
        return cls(order.argsort(), keys[order].searchsorted(keys) * events)


@harness.traits(outcomes=["continuous", "survival"])
@harness.featurewise
def concordance(block: Block) -> Floats:
    """max(C, 1 − C), where C is Harrell's concordance of the feature itself with the outcome."""
    members = block.members[None]
    if block.studies is not None and block.y.dtype.names:  # pairs count only within a study
        members = members & (block.studies == np.unique(block.studies)[:, None, None])
    order, views = block.shared(feature_order), members.reshape(-1, block.rows)
    leads, totals = count_pairs(block.values, order, Pairs.from_outcomes(block.y), views)
    leads = leads.reshape(*members.shape[:2], -1).sum(axis=0)
    totals = totals.reshape(*members.shape[:2], 1).sum(axis=0)
    return 0.5 + np.abs(leads) / (2 * np.maximum(totals, 1))


def count_pairs(
    values: Floats, order: Ints, pairs: Pairs, members: Bools, weights: Floats | float = 1.0
) -> tuple[Floats, Floats]:
    """Count the pairs in each view, where a pair counts as the weight of its earlier row.

    `values` and their sort `order` are features × rows, and `members` is views × rows. Return
    the concordant less the discordant pairs as views × features, and all the pairs of each view.
    """
    leads, totals = np.empty((len(members), len(values))), np.zeros(len(members))
    _count_pairs(values, order, pairs, members, members * weights, leads, totals)
    return leads, totals


@harness.kernel
def _count_pairs(
    values: Floats,
    order: Ints,
    pairs: Pairs,
    members: Bools,
    weights: Floats,
    leads: Floats,
    totals: Floats,
) -> None:
    """Walk the rows by rising value, and count those passed that outlived each row.

    Sets of rows are bits, by position. Equal values are counted before and after they are all
    passed, so that a tie is half a win.
    """
    (views, rows), (positions, limits) = members.shape, pairs
    masks = np.zeros((views, rows // 64 + 1), np.uint64)
    passed, wins = np.empty(rows // 64 + 1, np.uint64), np.empty(views)
    for view in range(views):
        for row in range(rows):
            masks[view, positions[row] >> 6] |= np.uint64(members[view, row]) << _bit(
                positions[row]
            )
    passed[:] = ~np.uint64(0)
    for row in range(rows):
        _add_wins(passed, masks, limits[row], weights, row, 1.0, totals)
    for feature in range(len(values)):
        column, ordered = values[feature], order[feature]
        passed[:], wins[:], start = 0, 0.0, 0
        while start < rows:
            stop = start + 1
            while stop < rows and column[ordered[stop]] == column[ordered[start]]:
                stop += 1
            share = 2.0 if stop == start + 1 else 1.0
            for index in range(start, stop if share == 1 else start):
                _add_wins(passed, masks, limits[ordered[index]], weights, ordered[index], 1.0, wins)
            for index in range(start, stop):
                position = positions[ordered[index]]
                passed[position >> 6] |= np.uint64(1) << _bit(position)
            for index in range(start, stop):
                row = ordered[index]
                _add_wins(passed, masks, limits[row], weights, row, share, wins)
            start = stop
        for view in range(views):
            leads[view, feature] = wins[view] - totals[view]


@harness.kernel
def _add_wins(
    passed: Ints, masks: Ints, limit: int, weights: Floats, row: int, share: float, wins: Floats
) -> None:
    """Add to each view's `wins` its passed rows whose position is below `limit`."""
    for word in range((limit + 63) >> 6):
        bits = passed[word] & (~np.uint64(0) >> np.uint64(max(64 * (word + 1) - limit, 0)))
        for view in range(len(wins)):
            wins[view] += share * weights[view, row] * _count_bits(bits & masks[view, word])


@harness.kernel
def _bit(position: int) -> np.uint64:
    return np.uint64(position & 63)


@harness.kernel
def _count_bits(bits: np.uint64) -> np.int64:
    """The compiler turns these masks into one instruction."""
    bits -= (bits >> np.uint64(1)) & np.uint64(0x5555555555555555)
    twos = np.uint64(0x3333333333333333)
    bits = (bits & twos) + ((bits >> np.uint64(2)) & twos)
    bits = (bits + (bits >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64(bits * np.uint64(0x0101010101010101) >> np.uint64(56))
