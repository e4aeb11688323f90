"""How well a panel predicts a quantity."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy.special import stdtrit

from harness.analysis.significance import ALPHA
from harness.core.data.continuous import Continuous
from harness.report.charts.outcomes import observed_chart
from harness.report.document import Figure
from harness.report.panel.assessment import NumberAssessment
from harness.report.panel.estimates import Estimate
from harness.report.wording import quoted
from harness.typing import Floats, Ints

_MAX_DRAWS, _MIN_DRAWS, _MAX_CELLS = 2000, 200, 2_000_000
_MIN_UNITS = 8
"""A bootstrap of fewer gives intervals that are far too narrow."""
_TINY = 1e-9
"""Below this share of its usual size, a sum or a standard error is a rounding error."""


@dataclass(frozen=True, eq=False)
class QuantityAssessment(NumberAssessment[Continuous]):
    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        observed, errors = self.truth.values, self.predicted - self.truth.values
        units = np.unique(self.units, return_inverse=True)[1]
        weights, sizes = _draw_units(units), np.bincount(units)
        centred = observed - observed.mean()
        squared, absolute = (np.bincount(units, x).astype(float) for x in (errors**2, abs(errors)))
        estimates, mse = {}, _ratio(squared, sizes, weights, self.inflation)
        if np.ptp(observed):
            spread = _sum_squared_deviations(centred, units, weights)
            estimates["r2"] = _r2(_ratio(squared, spread, weights, self.inflation), mse)
        rmse = Estimate(*np.sqrt(mse).tolist())
        mae = Estimate(*_ratio(absolute, sizes, weights, self.inflation).tolist())
        estimates["rmse"] = rmse._replace(chance=float(centred.std()), has_units=True)
        estimates["mae"] = mae._replace(chance=float(np.abs(centred).mean()), has_units=True)
        if spearman := self._spearman(weights[:, units]):
            estimates["spearman"] = spearman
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
            f"a bootstrap of the {unit}s, studentised for R² and the errors, with the variance "
            "doubled to allow for the variation between training sets."
        )

    def _spearman(self, weights: Floats) -> Estimate | None:
        """Return ρ with a percentile interval, given draws × rows of how often a row counts."""
        x, y = _centred_ranks(self.truth.values, weights), _centred_ranks(self.predicted, weights)
        xx, xy, yy = ((weights * each).sum(axis=1) for each in (x * x, x * y, y * y))
        is_defined = xx * yy > 0
        if not is_defined[0]:
            return None
        value, *draws = (xy[is_defined] / np.sqrt((xx * yy)[is_defined])).tolist()
        if not draws:
            return Estimate(value, chance=0.0)
        reach = np.quantile(draws, [ALPHA / 2, 1 - ALPHA / 2]) - value
        reach = np.clip(reach, [-np.inf, 0], [0, np.inf]) * np.sqrt(self.inflation)
        low, high = np.clip(value + reach, -1, 1).tolist()
        return Estimate(value, low, high, 0.0)


def _r2(unexplained: Floats, mse: Floats) -> Estimate:
    """Return R², given the unexplained share and the mean squared error, each with its limits."""
    share, *limits = unexplained.tolist()
    if not limits:
        return Estimate(1 - share, chance=0.0)
    low, high = limits
    if share < 1:  # allow for the errors' upper limit, beside the same explained variance
        worst = share * float(mse[-1] / mse[0])
        high = max(high, worst / (worst + 1 - share))
    return Estimate(1 - share, 1 - high, 1 - low, 0.0)


def _draw_units(units: Ints) -> Floats:
    """Return draws × units of how often each counts. The first draw is the sample itself."""
    count, draws = units.max() + 1, int(np.clip(_MAX_CELLS // len(units), _MIN_DRAWS, _MAX_DRAWS))
    if count < _MIN_UNITS:
        return np.ones((1, count))
    drawn = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), draws)
    return np.vstack([np.ones(count), drawn])


def _sum_squared_deviations(values: Floats, units: Ints, weights: Floats) -> Floats:
    """Return draws × units of a unit's squared deviations from the mean of each draw."""
    sizes, sums, squares = (np.bincount(units, values**power) for power in range(3))
    means = (weights @ sums / (weights @ sizes))[:, None]
    return np.asarray(squares - 2 * means * sums + means**2 * sizes)


def _ratio(losses: Floats, totals: Floats | Ints, weights: Floats, inflation: float) -> Floats:
    """Return Σ losses / Σ totals over the units, and then its 95% limits if it has any.

    They are Student's on the log scale. A small sample tends to lack the rare large errors, and
    then has both a low ratio and a low standard error. So the upper limit is raised to that of the
    studentised bootstrap, widened by Satterthwaite's degrees of freedom for the standard error.
    """
    count, sums = len(losses), (weights * totals).sum(axis=1)
    sums = np.where(sums > _TINY * sums[0], sums, np.nan)
    ratios = weights @ losses / sums
    influence = (losses - ratios[:, None] * totals) / sums[:, None]
    errors = np.sqrt((weights * influence**2).sum(axis=1))
    value, error = float(ratios[0]), float(errors[0])
    if len(weights) == 1 or error <= _TINY * value:
        return np.array([value])
    varies = errors > _TINY * error
    bootstrap_t = np.quantile((value - ratios[varies]) / errors[varies], 1 - ALPHA / 2)
    kurtosis = count * ((influence[0] / error) ** 4).sum()
    student, heavy = stdtrit([count - 1, 2 * count / max(kurtosis - 1, 2)], 1 - ALPHA / 2)
    error *= np.sqrt(inflation * count / (count - 1))
    factor = np.exp(student * error / value)
    high = max(value * factor, value + error * bootstrap_t * heavy / student)
    return np.array([value, value / factor, high])


def _centred_ranks(values: Floats, weights: Floats) -> Floats:
    """Return draws × rows of mid-ranks, less their mean."""
    order = np.argsort(values)
    below = np.c_[np.zeros(len(weights)), np.cumsum(weights[:, order], axis=1)]
    first, last = values[order].searchsorted(values), values[order].searchsorted(values, "right")
    return np.asarray(below[:, first] + below[:, last] - below[:, -1:]) / 2
