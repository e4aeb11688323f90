"""Tables of equal-frequency bins against classes, and rank sums, from one sort of each feature."""

from typing import Annotated, NamedTuple, TypeAlias

import numpy as np
from annotated_types import Ge, Le

import harness
from harness import Block
from harness.typing import Floats, Ints
from harness_plugins.measures.ranking import pack, packed_ranks, read_field
from harness_plugins.measures.sorting import sort_order

Bins: TypeAlias = Annotated[int, Ge(2), Le(100)]
BINS = 5

CHUNK = 256
"""Features whose running counts fit in the first-level cache."""


class Contingency(NamedTuple):
    """What the measures of bins and of ranks need to know about each view and feature."""

    counts: Ints
    """Views × bins × classes × features."""
    rank_sums: Floats
    """Views × classes × features: the sums of the average ranks, which run from 1."""
    ties: Floats
    """Views × features: Σ (t³ − t) over the runs of t equal values."""


def count_bins(block: Block, bins: int = BINS) -> Contingency:
    """Count each class's rows by bin. Call it as `block.shared(count_bins, bins)`.

    Of n rows, the one with the rank r is in the bin ⌊bins · (2r − 1) / 2n⌋.
    """
    folds, features = len(block.labels), block.features
    counts = np.empty((folds, bins, block.classes, features), np.int32)
    rank_sums, ties = np.empty((folds, block.classes, features)), np.empty((folds, features))
    sizes = block.counts.sum(axis=1, keepdims=True)
    bin_starts = (2 * sizes * np.arange(1, bins) + bins - 1) // bins + 1
    in_class = block.labels[:, None] == np.arange(block.classes)[:, None]
    for ranks in packed_ranks(block.values, sort_order(block.values), block.members):
        own, bits = ranks.folds, ranks.bits
        offsets, members = pack(2 ** (bits - 1) - bin_starts[own], bits), pack(in_class[own], bits)
        _count_bins(ranks.doubled, bits, offsets, members.copy(), counts[own], rank_sums[own])
        ties[own] = ranks.ties
    return Contingency(counts, rank_sums, ties)


@harness.kernel
def _count_bins(
    doubled: Ints, bits: int, offsets: Ints, members: Ints, counts: Ints, rank_sums: Floats
) -> None:
    """Fill `counts` and `rank_sums` for the folds of some `PackedRanks`.

    `members` is classes × rows, with a 1 in the field of each fold that has the row in that class.
    Adding a bin's offset sets a field's top bit if the rank reaches the bin.
    """
    folds, bins, classes, features = counts.shape
    reached, sums = np.empty((bins + 1, CHUNK), np.uint64), np.empty((2, CHUNK), np.uint64)
    for start in range(0, features, CHUNK):
        stop = start + CHUNK
        for label in range(classes):
            reached[:], sums[:], size = 0, 0, np.uint64(0)
            for row in range(len(doubled)):
                ones = members[label, row]
                if ones:
                    _add_row(doubled[row, start:stop], ones, bits, offsets, reached, sums)
                    size += ones
            reached[0, :] = size
            for fold in range(folds):
                for index in range(bins):
                    own = counts[fold, index, label, start:stop]
                    for feature in range(len(own)):
                        inside = reached[index, feature] - reached[index + 1, feature]
                        own[feature] = read_field(inside, fold, bits)
                totals, packed = rank_sums[fold, label, start:stop], sums[fold % 2]
                for feature in range(len(totals)):
                    totals[feature] = read_field(packed[feature], fold // 2, 2 * bits) / 2


@harness.kernel
def _add_row(
    ranks: Ints, ones: np.uint64, bits: int, offsets: Ints, reached: Ints, sums: Ints
) -> None:
    """Count the row in each bin that it reaches, and add its ranks to the `sums`.

    Even and odd fields are summed apart, so that each has the room of two.
    """
    for index in range(len(offsets)):
        offset, counted = offsets[index], reached[index + 1]
        for feature in range(len(ranks)):
            counted[feature] += ((ranks[feature] + offset) >> np.uint64(bits - 1)) & ones
    field, evens = np.uint64((1 << bits) - 1), np.uint64(0)
    for shift in range(0, 64, 2 * bits):
        evens |= field << np.uint64(shift)
    even, odd = (ones * field) & evens, ((ones * field) >> np.uint64(bits)) & evens
    of_even, of_odd = sums[0], sums[1]
    for feature in range(len(ranks)):
        of_even[feature] += ranks[feature] & even
        of_odd[feature] += (ranks[feature] >> np.uint64(bits)) & odd
