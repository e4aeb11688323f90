"""Applies transforms so that none can learn from another sample."""

from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np

from harness.core.data.matrix import Matrix
from harness.core.data.sparse import map_rows
from harness.errors import InputError, PluginError, error_context
from harness.plugins.component import Component
from harness.typing import Floats


def needs_all_features(transforms: Iterable[Component]) -> bool:
    """Tell whether a feature's new value depends on the sample's other features."""
    return not all(transform.trait("elementwise", False) for transform in transforms)


def without_order_keeping(transforms: Sequence[Component]) -> list[Component]:
    """Leave out the last transforms, as far as they keep the order of a sample's values."""
    needed = list(transforms)
    while needed and needed[-1].trait("keeps_order"):
        needed.pop()
    return needed


def transformed(X: Matrix, transforms: Sequence[Component], samples: Sequence[str]) -> Matrix:
    """Return a new matrix. Each transform gets one sample at a time, as a 1 × D float64 matrix."""
    if not transforms:
        return X
    remaining = iter(samples)

    def transform_rows(block: Floats) -> Floats:
        result = np.empty(block.shape)
        for row, sample in enumerate(islice(remaining, len(block))):
            values: Floats = block[row : row + 1].astype(np.float64)
            for transform in transforms:
                with error_context(f'{transform.label}, sample "{sample}"'):
                    values = _apply(transform, values)
            result[row] = values[0]
        return result

    return map_rows(X, transform_rows)


def _apply(transform: Component, values: Floats) -> Floats:
    missing = np.isnan(values)
    with np.errstate(all="ignore"):
        result = np.asarray(transform(values), np.float64)
    if result.shape != missing.shape:
        raise PluginError(
            f"{transform.label} turned the shape {missing.shape} into {result.shape}."
        )
    if (np.isinf(result) | (np.isnan(result) & ~missing)).any():
        raise InputError("it gave values that are infinite or not numbers.")
    return result
