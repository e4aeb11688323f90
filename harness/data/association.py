"""Measures how closely one column follows the target, for any kind of outcome."""

from typing import NamedTuple

import numpy as np

from harness.core.data.continuous import doubled_midpoints
from harness.core.data.survival import Survival
from harness.core.data.target import Classes, Target
from harness.typing import Floats, Ints


class Association(NamedTuple):
    p: float
    strength: float
    """A multiple correlation from 0 to 1, less what chance would give."""


def associate_numbers(values: Floats, target: Target) -> Association:
    """Test the ranks of the values, and whether they are missing, against the target."""
    known = ~np.isnan(values)
    columns = _to_columns(target)
    found = [regress(average_ranks(values[known]), columns[known])]
    if not known.all():
        found.append(regress(known.astype(float), columns))
    return _strongest(found)


def associate_levels(codes: Ints, target: Target) -> Association:
    """Test how well a few levels, such as batches, predict the target."""
    levels, columns = np.eye(codes.max() + 1)[codes], _to_columns(target)
    if isinstance(target, Classes) and columns.shape[1] == 2:
        columns = columns[:, :1]
    return _strongest([regress(column, levels) for column in columns.T])


def _to_columns(target: Target) -> Floats:
    if isinstance(target, Classes):
        return np.eye(len(target.labels))[target.values]
    if isinstance(target, Survival):
        return np.c_[target.events, average_ranks(target.times)]
    return average_ranks(target.values)[:, None]


def average_ranks(values: Floats) -> Floats:
    """Rank from 1, with equal values sharing their mean rank. NaN stays.

    scipy's `rankdata` takes longer to import than most commands take to do their work.
    """
    return np.where(np.isnan(values), np.nan, (doubled_midpoints(values) + 1) / 2)


def regress(response: Floats, predictors: Floats) -> Association:
    """Return the F test and the root of the adjusted R² of a linear model."""
    from scipy.special import fdtrc  # slow to import, and clean data never gets here

    if len(response) < 3 or not np.ptp(response):
        return Association(1.0, 0.0)
    response, predictors = response - response.mean(), predictors - predictors.mean(axis=0)
    slopes, _, used, _ = np.linalg.lstsq(predictors, response, rcond=1e-10)
    if not used or (free := len(response) - used - 1) < 1:
        return Association(1.0, 0.0)
    left = np.clip(
        np.square(response - predictors @ slopes).sum() / (response @ response), 1e-12, 1
    )
    adjusted = 1 - left * (len(response) - 1) / free
    return Association(
        float(fdtrc(used, free, (1 / left - 1) * free / used)), float(max(adjusted, 0) ** 0.5)
    )


def _strongest(found: list[Association]) -> Association:
    """Take the best of several tests, with Bonferroni's correction."""
    best = min(found)
    return best._replace(p=min(1.0, best.p * len(found)))
