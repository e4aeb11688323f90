"""Recognises a panel's training samples in a cohort, without keeping their values.

A training sample leaves a hash of its id and a hash of its values on the panel's genes. The second
is cut to half the bits that those values hold. So many sets of values, scattered over the whole
range, share each hash that trying them all tells nothing about the true one.
"""

import hashlib
from collections.abc import Sequence

import numpy as np

from harness.panel.format import Fingerprints
from harness.typing import Bools, Floats

ID_BITS = 24
MAX_VALUE_BITS = 48
MAX_GENE_BITS = 16
FALSE_ALARM = 1e-4
"""The chance that a cohort of other samples is taken for training samples."""


def fingerprint(X: Floats, samples: Sequence[str]) -> Fingerprints:
    """Fingerprint training samples × genes, after the transform and before any imputing."""
    bits = min(MAX_VALUE_BITS, int(sum(map(_information, _merge_zero_counts(X).T)) / 2))
    return Fingerprints(bits=bits, hashes=sorted(map(list, _hashes(X, samples, bits))))


def find_training_samples(known: Fingerprints, X: Floats, samples: Sequence[str]) -> Bools:
    """Return which samples of a cohort the panel was trained on."""
    hashes, chance = _hashes(X, samples, known.bits), 0.5**known.bits
    if len(hashes) * len(known.hashes) * chance < FALSE_ALARM:  # the values alone settle it
        values = {value for _, value in known.hashes}
        return np.array([value in values for _, value in hashes])
    # Few genes give short hashes. Ids such as "s1" recur between studies, so both must match,
    # and for more samples than chance would have it.
    from scipy.stats import binom

    pairs, ids = set(map(tuple, known.hashes)), {each for each, _ in known.hashes}
    found = np.array([each in pairs for each in hashes])
    same_id = sum(each in ids for each, _ in hashes)
    return found & (binom.sf(found.sum() - 1, same_id, chance) < FALSE_ALARM)


def _merge_zero_counts(X: Floats) -> Floats:
    """Give one value to all cells that tie for their sample's lowest.

    After log-cpm, counts of 0 differ between samples only by the depth, and say nothing of a gene.
    """
    is_lowest = np.fmin.reduce(X, axis=1, keepdims=True) == X
    is_tied = is_lowest & (is_lowest.sum(axis=1, keepdims=True) > 1)
    return np.where(is_tied, np.fmin.reduce(X, axis=None), X)


def _information(values: Floats) -> float:
    """Estimate from below how many bits one gene's value holds."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if len(distinct) < 2:
        return 0.0
    if counts.max() > 1 + counts.sum() / 10:  # a common value, such as a count of 0
        return float(-np.log2(counts.max() / counts.sum()))
    spread = np.ptp(np.quantile(distinct, [0.25, 0.75]))
    return float(np.clip(np.log2(spread / np.diff(distinct).min()), 0, MAX_GENE_BITS))


def _hashes(X: Floats, samples: Sequence[str], bits: int) -> list[tuple[int, int]]:
    # In float32, so that the last digits of a transform or of a reader's arithmetic do not matter.
    rows = np.nan_to_num(X, nan=np.inf).astype("<f4") + np.float32(0)
    return [
        (_hash(sample.encode(), ID_BITS), _hash(row.tobytes(), bits))
        for sample, row in zip(samples, rows, strict=True)
    ]


def _hash(content: bytes, bits: int) -> int:
    return int.from_bytes(hashlib.sha256(content).digest()[:8]) >> (64 - bits)
