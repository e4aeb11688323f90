"""Finds samples that are so alike that they must be replicates. No label is used."""

import numpy as np

from harness.core.data.matrix import Matrix
from harness.typing import Floats, Ints

MIN_SHARE = 0.1
"""Replicates matter when this share of the samples has one."""
_MAX_SET = 20
_NEXT = 8
"""A gap after a sample's nearest neighbours is judged by the spread of so many further ones."""
_CLEAR, _LIKELY = 2.0, 0.6
"""How many times that spread a gap must be: to show that there are replicates, and then to
find the rest of them."""
_MIN_FEATURES, _MAX_FEATURES = 20, 2000
_PROBES = 256


def find_replicates(X: Matrix) -> Ints | None:
    """Return a code for each sample that its replicates share, or None if too few have any.

    Two samples are replicates if each has the other among a few nearest neighbours, after which
    there is a wide gap to all other samples.
    """
    if len(X) < 8 or (profiles := _make_profiles(X)) is None:
        return None
    rows = np.arange(len(X))
    if len(X) > 2 * _PROBES:  # most data has none, which some of the samples are enough to show
        probes = np.random.default_rng(0).choice(rows, _PROBES, replace=False)
        if np.mean(_count_close(_find_nearest(profiles, probes)[1], _CLEAR) > 0) < MIN_SHARE / 2:
            return None
    blocks = [_find_nearest(profiles, block) for block in np.array_split(rows, len(X) // 256 + 1)]
    neighbours, distances = map(np.vstack, zip(*blocks, strict=True))
    pairs = _link_mutual(neighbours, _count_close(distances, _CLEAR))
    if (linked := len(np.unique(pairs))) < max(6, MIN_SHARE * len(X)):
        return None
    if 3 * linked > len(X):
        pairs = np.r_[pairs, _link_mutual(neighbours, _count_close(distances, _LIKELY))]
    return merge_linked(len(X), pairs)


def merge_linked(count: int, pairs: Ints) -> Ints:
    """Return a code for each of `count` items, shared by those that a chain of pairs links."""
    from scipy.sparse import coo_array  # slow to import, and clean data never gets here
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(count, count))
    return connected_components(graph, directed=False)[1].astype(np.int64)


def _make_profiles(X: Matrix) -> Floats | None:
    """Return unit vectors of some standardised features, whose products are correlations."""
    wanted = int(np.clip(2_000_000 // len(X), 500, _MAX_FEATURES))
    some = X[:: -(-len(X) // 16)]
    # In sparse data, most features are the same in most samples and tell little.
    changes = (np.abs(np.diff(some, axis=0)) > 0).sum(axis=0)
    columns = np.flatnonzero(changes >= max(1, changes.max() // 2))
    if len(columns) < _MIN_FEATURES:
        return None
    values = np.ascontiguousarray(X[:, columns[:: -(-len(columns) // wanted)]])
    missing = np.isnan(values)
    is_flat = ~(np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1))
    values = np.where(missing, 0, values - np.nanmean(values, axis=0))
    values = np.clip(values / values.std(axis=0), -3, 3).astype(np.float32)
    values -= values.mean(axis=1, keepdims=True)
    values[missing | is_flat[:, None]] = 0  # blank samples are alike, but are no replicates
    return values / np.maximum(np.linalg.norm(values, axis=1, keepdims=True), 1e-9)


def _find_nearest(profiles: Floats, rows: Ints) -> tuple[Ints, Floats]:
    """Return these samples' nearest neighbours in order, and one minus their correlations."""
    distances = 1 - profiles[rows] @ profiles.T
    distances[np.arange(len(rows)), rows] = np.inf
    count = min(_MAX_SET + _NEXT, len(profiles) - 1)
    nearest = np.argpartition(distances, count - 1, axis=1)[:, :count]
    distances = np.take_along_axis(distances, nearest, axis=1)
    order = np.argsort(distances, axis=1, kind="stable")
    return np.take_along_axis(nearest, order, 1), np.take_along_axis(distances, order, 1)


def _count_close(distances: Floats, gap: float) -> Ints:
    """Count each sample's neighbours before the last wide gap in its sorted distances."""
    known = distances.shape[1]
    counts = np.arange(1, min(_MAX_SET, max(2, (known + 1) // 4) + 1))
    last, following = distances[:, counts - 1], distances[:, counts]
    spread = distances[:, np.minimum(counts + _NEXT, known - 1)] - following
    is_wide = (following - last > gap * spread) & (last < 0.94 * following)
    is_wide |= last < 0.25 * following
    is_wide &= 4 * (following - last) >= (following - last).max(axis=1, keepdims=True)
    return np.where(is_wide & (following > 1e-4), counts, 0).max(axis=1)


def _link_mutual(neighbours: Ints, counts: Ints) -> Ints:
    """Return the pairs of samples that each count the other as close."""
    rows, ranks = np.nonzero(np.arange(neighbours.shape[1]) < counts[:, None])
    others, size = neighbours[rows, ranks], len(neighbours)
    return np.c_[rows, others][np.isin(rows * size + others, others * size + rows)]
