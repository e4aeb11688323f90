"""Sorts the rows of each feature."""

import numpy as np

import harness
from harness import Block
from harness.typing import Bools, Floats, Ints


def feature_order(block: Block) -> Ints:
    """Return the rows by rising value, as features × rows. Call it through `block.shared`."""
    return sort_order(block.values)


def sort_order(values: Floats) -> Ints:
    """Return the `argsort` of features × rows, several times faster, with ties in no set order.

    Each value carries its row in its lowest bits through a plain sort.
    """
    row_bits = np.uint64((1 << values.shape[1].bit_length()) - 1)
    keys = np.empty(values.shape, np.uint64)
    _add_rows(values, row_bits, keys)
    keys.view(np.float64).sort(axis=1)
    for feature in _strip_values(keys, row_bits, values).nonzero()[0]:
        keys[feature] = values[feature].argsort()
    return keys


@harness.kernel
def _add_rows(values: Floats, row_bits: np.uint64, keys: Ints) -> None:
    for feature in range(len(keys)):
        for row in range(keys.shape[1]):
            bits = np.float64(values[feature, row]).view(np.uint64)
            keys[feature, row] = bits & ~row_bits | np.uint64(row)


@harness.kernel
def _strip_values(keys: Ints, row_bits: np.uint64, values: Floats) -> Bools:
    """Leave only the rows in `keys`, and flag the features that the lost bits put out of order."""
    disordered = np.zeros(len(keys), np.bool_)
    for feature in range(len(keys)):
        close = 0
        for index in range(keys.shape[1] - 1):
            close += keys[feature, index] ^ keys[feature, index + 1] <= row_bits
        for index in range(keys.shape[1]):
            keys[feature, index] &= row_bits
        for index in range(keys.shape[1] - 1 if close else 0):
            disordered[feature] |= (
                values[feature, keys[feature, index]] > values[feature, keys[feature, index + 1]]
            )
    return disordered
