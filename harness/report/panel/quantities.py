"""How well a panel predicts a quantity."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from harness.analysis.significance import ALPHA
from harness.core.data.continuous import Continuous
from harness.report.charts.outcomes import observed_chart
from harness.report.document import Figure
from harness.report.panel.assessment import NumberAssessment
from harness.report.panel.estimates import Estimate
from harness.report.wording import quoted
from harness.typing import Floats

_MAX_DRAWS, _MIN_DRAWS, _MAX_CELLS = 2000, 200, 2_000_000
_MIN_UNITS = 8
"""A bootstrap of fewer gives intervals that are far too narrow."""
_BOUNDS = {"r2": (-np.inf, 1), "rmse": (0, np.inf), "mae": (0, np.inf), "spearman": (-1, 1)}


@dataclass(frozen=True, eq=False)
class QuantityAssessment(NumberAssessment[Continuous]):
    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        observed = self.truth.values
        scores = self._score(np.ones((1, len(observed))))
        deviations = np.abs(observed - observed.mean())
        chance = {"r2": 0, "rmse": observed.std(), "mae": deviations.mean(), "spearman": 0}
        draws, estimates = self._bootstrap(), {}
        for name, (value,) in scores.items():
            if not np.isfinite(value):
                continue
            limits = [None, None]
            if draws and len(known := draws[name][np.isfinite(draws[name])]):
                reach = np.quantile(known, [ALPHA / 2, 1 - ALPHA / 2]) - value
                reach = np.clip(reach, [-np.inf, 0], [0, np.inf]) * np.sqrt(self.inflation)
                limits = np.clip(value + reach, *_BOUNDS[name]).tolist()
            low, high = limits
            has_units = name in ("rmse", "mae")
            estimates[name] = Estimate(float(value), low, high, float(chance[name]), has_units)
        return estimates

    def figures(self) -> list[Figure]:
        rows, caption = self.first_rows, "The dashed line is ideal."
        if self.folds is not None:
            caption = f"Each sample, as predicted when it was first held out. {caption}"
        name = self.name or "value"
        chart = partial(observed_chart, self.truth.values[rows], self.predicted[rows], name)
        return [Figure("observed", "Predicted against observed", caption, chart)]

    def describe_goal(self) -> str:
        return f"predict {quoted(self.name) if self.name else 'a quantity'}"

    def describe_statistics(self, unit: str) -> Iterator[str]:
        yield (
            "Other scores pool the held-out predictions of all repeats. Their intervals are from "
            f"a bootstrap of the {unit}s, with the variance doubled to allow for the variation "
            "between training sets."
        )

    def _bootstrap(self) -> dict[str, Floats]:
        units = np.unique(self.units, return_inverse=True)[1]
        if (count := units.max() + 1) < _MIN_UNITS:
            return {}
        draws = int(np.clip(_MAX_CELLS // len(units), _MIN_DRAWS, _MAX_DRAWS))
        weights = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), draws)
        return self._score(weights[:, units].astype(np.float64))

    def _score(self, weights: Floats) -> dict[str, Floats]:
        """Score each draw, given draws × rows of how often a row counts. NaN where undefined."""
        observed, errors = self.truth.values, self.predicted - self.truth.values
        shares = weights / weights.sum(axis=1, keepdims=True)
        x, y = _centred_ranks(observed, weights), _centred_ranks(self.predicted, weights)
        xx, xy, yy = ((shares * each).sum(axis=1) for each in (x * x, x * y, y * y))
        variance = (shares * (observed - (shares @ observed)[:, None]) ** 2).sum(axis=1)
        squared = shares @ errors**2
        return {
            "r2": 1 - squared / np.where(xx > 0, variance, np.nan),
            "rmse": np.sqrt(squared),
            "mae": shares @ np.abs(errors),
            "spearman": xy / np.sqrt(np.where(xx * yy > 0, xx * yy, np.nan)),
        }


def _centred_ranks(values: Floats, weights: Floats) -> Floats:
    """Return draws × rows of mid-ranks, less their mean."""
    order = np.argsort(values)
    below = np.c_[np.zeros(len(weights)), np.cumsum(weights[:, order], axis=1)]
    first, last = values[order].searchsorted(values), values[order].searchsorted(values, "right")
    return np.asarray(below[:, first] + below[:, last] - below[:, -1:]) / 2
