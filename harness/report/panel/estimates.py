"""The scores that a clinical paper reports, each with a 95% interval and its chance level."""

from collections.abc import Callable, Mapping
from statistics import NormalDist, fmean
from typing import NamedTuple

import numpy as np

from harness._utils.text import format_number
from harness.analysis.significance import ALPHA
from harness.report.panel.curves import area_under_curve
from harness.report.panel.predictions import LabelledPredictions
from harness.typing import Floats

Z = NormalDist().inv_cdf(1 - ALPHA / 2)
_DRAWS = 4000


class Estimate(NamedTuple):
    value: float
    low: float | None = None
    high: float | None = None
    chance: float | None = None
    """The score without any gene. For a rate, that of guessing each class as often as the model."""
    has_units: bool = False
    """Whether it is in the outcome's units, as RMSE is, and so may be very small."""

    def format(self, value: float | None, digits: int = 3) -> str:
        """Write a value on the scale of this score. None gives an empty text."""
        return "" if value is None else format_number(value, digits, significant=self.has_units)

    def format_interval(self, digits: int = 3) -> str:
        if self.low is None:
            return ""
        return f"{self.format(self.low, digits)} to {self.format(self.high, digits)}"


def estimates_of(predictions: LabelledPredictions) -> dict[str, Estimate]:
    """Return those of auc, sensitivity, specificity, ppv, npv, accuracy and brier that exist.

    With more than two classes, the AUC is the mean over the classes, and the rates are left to
    `class_estimates`.
    """
    estimates = {}
    if predictions.positive is not None:
        estimates = class_estimates(predictions, predictions.positive)
    elif predictions.rankings:
        estimates["auc"] = Estimate(mean_area(predictions), chance=0.5)
    counts = predictions.counts
    chance = counts.sum(axis=1).max() / counts.sum()
    estimates["accuracy"] = wilson(counts.trace() / counts.sum(), predictions.sizes.sum(), chance)
    if predictions.probabilities is not None:
        estimates["brier"] = _brier_score(predictions, predictions.probabilities)
    return estimates


def class_estimates(predictions: LabelledPredictions, code: int) -> dict[str, Estimate]:
    """Return the AUC and the four rates of one class against the others, as far as they exist."""
    is_case, is_called = predictions.truth == code, predictions.predicted == code
    weights, estimates = predictions.weights[predictions.truth], {}
    if code in predictions.rankings:
        area = area_under_curve(is_case, predictions.rankings[code])
        estimates["auc"] = _area_interval(area, weights[is_case].sum(), weights[~is_case].sum())
    rates = {
        "sensitivity": (is_called, is_case),
        "specificity": (~is_called, ~is_case),
        "ppv": (is_case, is_called),
        "npv": (~is_case, ~is_called),
    }
    for name, (is_hit, among) in rates.items():
        if among.any():
            estimates[name] = wilson(is_hit[among].mean(), weights[among].sum(), is_hit.mean())
    return estimates


def mean_area(predictions: LabelledPredictions) -> float:
    """Return the AUC or, with more than two classes, the mean AUC of a class against the others."""
    rankings = predictions.rankings.items()
    return fmean(area_under_curve(predictions.truth == code, values) for code, values in rankings)


def metric_estimates(
    predictions: LabelledPredictions, metrics: Mapping[str, Callable[[Floats], Floats]]
) -> dict[str, Estimate]:
    """Compute metrics of the confusion matrix, with intervals from a Dirichlet posterior.

    The prior adds one sample to each true class's row. A bootstrap would give a class without
    errors an interval of no width.
    """
    counts, rng = predictions.counts, np.random.default_rng(0)
    if np.count_nonzero(predictions.sizes) < 2:
        return {}
    draws = min(_DRAWS, max(200, 10**7 // counts.size))
    rows = [
        rng.dirichlet(row * weight + 1 / len(row), draws) * row.sum()
        for row, weight in zip(counts, predictions.weights, strict=True)
    ]
    guessed = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    estimates = {}
    for name, metric in metrics.items():
        value, chance = metric(np.array([counts, guessed])).tolist()
        low, high = np.quantile(metric(np.stack(rows, axis=1)), [ALPHA / 2, 1 - ALPHA / 2]).tolist()
        estimates[name] = Estimate(value, min(low, value), max(high, value), chance)
    return estimates


def wilson(share: float, trials: float, chance: float | None = None) -> Estimate:
    """Return a share of successes in `trials` trials, with Wilson's interval."""
    centre = (share * trials + Z**2 / 2) / (trials + Z**2)
    half = Z * np.sqrt(trials * share * (1 - share) + Z**2 / 4) / (trials + Z**2)
    low, high = np.clip([centre - half, centre + half], [0, share], [share, 1]).tolist()
    return Estimate(float(share), low, high, None if chance is None else float(chance))


def _area_interval(area: float, cases: float, controls: float) -> Estimate:
    """Return an AUC with its interval: the areas within Z of Hanley and McNeil's errors of it."""
    areas = np.r_[np.linspace(0, 1, 10_001), area]
    shared = (1 - areas) / (2 - areas) + areas / (1 + areas)
    variances = areas * (1 - areas) * (1 + ((cases + controls) / 2 - 1) * shared) / cases / controls
    likely = areas[(areas - area) ** 2 <= Z**2 * variances]
    return Estimate(area, float(likely.min()), float(likely.max()), 0.5)


def _brier_score(predictions: LabelledPredictions, probabilities: Floats) -> Estimate:
    """Return the Brier score: of one class if there are two, and otherwise summed over all."""
    is_class = predictions.truth[:, None] == np.arange(len(predictions.classes))
    factor = 1 if predictions.positive is None else 0.5
    errors = factor * ((probabilities - is_class) ** 2).sum(axis=1)
    value, chance = float(errors.mean()), factor * float(is_class.var(axis=0).sum())
    if (units := predictions.sizes.sum()) < 2:
        return Estimate(value)
    margin = Z * float(errors.std() / np.sqrt(units - 1))
    return Estimate(value, max(0.0, value - margin), min(2 * factor, value + margin), chance)
