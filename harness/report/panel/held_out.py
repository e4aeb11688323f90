"""Assesses a result's held-out predictions, as its kind of outcome asks."""

from typing import Any

import numpy as np

from harness.analysis.within import Entry
from harness.core.data.continuous import Continuous
from harness.core.data.survival import Survival
from harness.report.panel.assessment import Assessment
from harness.report.panel.classes import ClassAssessment
from harness.report.panel.estimates import Estimate
from harness.report.panel.predictions import held_out_predictions, held_out_samples
from harness.report.panel.quantities import QuantityAssessment
from harness.report.panel.risks import RiskAssessment
from harness.store.record import Result, Run


def assess_result(result: Result, name: str | None = None) -> Assessment:
    """Assess a result's held-out predictions. `name` is that of the target's column."""
    dataset, folds = result.dataset, result.folds
    if not isinstance(target := dataset.target, Continuous | Survival):
        return ClassAssessment(held_out_predictions(result), name, len(result.repeat_scores))
    samples, lengths = held_out_samples(result), [len(fold.test) for fold in folds]
    predicted = np.concatenate([fold.predicted for fold in folds])
    rows: dict[str, Any] = {
        "truth": target.take(samples),
        "predicted": predicted,
        "units": np.unique(dataset.groups or dataset.samples, return_inverse=True)[1][samples],
        "name": name,
        "samples": samples,
        "folds": np.repeat(np.arange(len(folds)), lengths),
    }
    if isinstance(target, Continuous):
        return QuantityAssessment(**rows)
    thresholds = np.repeat(np.array([fold.threshold for fold in folds], np.float64), lengths)
    is_high = None if np.isnan(thresholds).any() else predicted > thresholds
    return RiskAssessment(**rows, is_high=is_high)


def headline_estimates(result: Result, run: Run, assessment: Assessment) -> dict[str, Estimate]:
    """Return the run's own score of a result, and then those of its held-out predictions."""
    entry, name = Entry(result, run), run.suite.metric.name
    low, high = entry.interval or (None, None)
    own = Estimate(entry.score, low, high, result.dataset.chance, run.suite.metric.has_units)
    others = assessment.estimates
    if name == "auc" and name in others:  # the metric is a mean over the folds, unlike the curve
        return {"auc, mean of the folds": own, **others}
    return {name: own} | {key: value for key, value in others.items() if key != name}
