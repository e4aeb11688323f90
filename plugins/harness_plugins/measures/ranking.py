"""Each feature's ranks within every fold, from one sort and one walk for several folds."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

import harness
from harness import Block
from harness.typing import Bools, Floats, Ints
from harness_plugins.measures.sorting import feature_order, sort_order


class PackedRanks(NamedTuple):
    """The ranks in a few folds. Each integer has a field of `bits` bits for each fold.

    One addition then counts for all these folds. A field's top bit is free, and the fields come in
    pairs, so that sums of ranks have room too.
    """

    folds: slice
    bits: int
    doubled: Ints
    """Rows × features: twice the average rank, which runs from 1. Only a fold's own rows count."""
    ties: Floats
    """Folds × features: Σ (t³ − t) over the runs of t equal values."""


def pack(fields: Ints | Bools, bits: int) -> Ints:
    """Join the first axis into one unsigned integer, with the first entry in its lowest bits."""
    shifts = np.arange(0, len(fields) * bits, bits, dtype=np.uint64)
    return (fields.T.astype(np.uint64) << shifts).sum(axis=-1).T


def packed_ranks(values: Floats, order: Ints, members: Bools) -> Iterator[PackedRanks]:
    """Rank features × rows, which `order` sorts, within each fold of `members` (folds × rows)."""
    bits = (2 * members.shape[1] + 1).bit_length() + 1
    step = 2 * (32 // bits)
    for first in range(0, len(members), step):
        folds = slice(first, first + step)
        doubled = np.empty(values.shape[::-1], np.uint64)
        ties = np.zeros((len(members[folds]), len(values)))
        _rank(values, order, pack(members[folds], bits), bits, doubled, ties)
        yield PackedRanks(folds, bits, doubled, ties)


def fold_ranks(block: Block) -> Iterator[Floats]:
    """Yield the average ranks less their mean, as rows × features, for each fold in turn.

    The values for rows outside the fold mean nothing.
    """
    return _centred(block.values, block.shared(feature_order), block.members)


def centred_ranks(values: Floats) -> Floats:
    """Return the average ranks along the last axis, less their mean."""
    table = np.array(values, np.float64, order="C", ndmin=2)
    table.flags.writeable = False  # as in a block, so that the kernels are compiled once
    (ranks,) = _centred(table, sort_order(table), np.ones((1, table.shape[1]), np.bool_))
    return np.ascontiguousarray(ranks.T).reshape(values.shape)


def _centred(values: Floats, order: Ints, members: Bools) -> Iterator[Floats]:
    for folds, bits, doubled, _ in packed_ranks(values, order, members):
        for field, size in enumerate(members[folds].sum(axis=1).tolist()):
            ranks = np.empty(doubled.shape)
            _centre(doubled.ravel(), field, bits, size, ranks.ravel())
            yield ranks


@harness.kernel
def read_field(packed: np.uint64, index: int, bits: int) -> np.int64:
    """Return one of the numbers that `pack` joined."""
    return np.int64((packed >> np.uint64(index * bits)) & (~np.uint64(0) >> np.uint64(64 - bits)))


@harness.kernel
def _centre(doubled: Ints, field: int, bits: int, size: int, ranks: Floats) -> None:
    """Fill `ranks` from one field, less the mean rank of `size` rows."""
    for index in range(len(ranks)):
        ranks[index] = np.int32(read_field(doubled[index], field, bits) - size - 1) / 2


@harness.kernel
def _rank(
    values: Floats, order: Ints, members: Ints, bits: int, doubled: Ints, ties: Floats
) -> None:
    """Walk each feature's sorted rows. `members` has a 1 in the field of each fold of a row.

    A run of equal values has the doubled rank 2 × (rows below it) + (its length) + 1.
    """
    rows, ones = len(members), np.uint64(0)
    for fold in range(len(ties)):
        ones |= np.uint64(1) << np.uint64(fold * bits)
    for feature in range(len(values)):
        column, ordered, ranks = values[feature], order[feature], doubled[:, feature]
        below, start = ones, 0
        while start < rows:
            row, stop = ordered[np.uint64(start)], start + 1
            tied, value = members[row], column[row]
            while stop < rows and column[ordered[np.uint64(stop)]] == value:
                tied += members[ordered[np.uint64(stop)]]
                stop += 1
            ranks[row] = below + tied
            if stop > start + 1:
                for index in range(start + 1, stop):
                    ranks[ordered[np.uint64(index)]] = below + tied
                for fold in range(len(ties)):
                    length = float(read_field(tied, fold, bits))
                    ties[fold, feature] += length * length * length - length
            below, start = below + tied + tied, stop
