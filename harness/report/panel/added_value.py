"""Whether a panel's genes add anything to its covariates."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from harness._utils.text import format_number
from harness.analysis.comparison import Evidence
from harness.analysis.significance import ALPHA, margin, t_test
from harness.analysis.within import Entry
from harness.report.panel.curves import placements
from harness.report.panel.estimates import mean_area
from harness.report.panel.predictions import LabelledPredictions, held_out_predictions
from harness.report.wording import p_phrase, signed
from harness.store.record import Result, Run
from harness.typing import Floats

COVARIATES_ALONE, GENES_ALONE = "covariates alone", "genes alone"
"""The methods that `select` runs beside its own when there are covariates."""


class AddedValue(NamedTuple):
    """By how much the genes raise a score, with a 95% interval and a two-sided p-value."""

    gain: float
    low: float
    high: float
    p: float
    over_chance: bool
    """Whether it is counted from chance, because the covariates alone do worse."""
    score: str = "AUC"
    test: str = "DeLong et al. 1988"
    sign: int = 1
    """-1 for a loss, which the genes should lower."""
    has_units: bool = False

    @property
    def is_shown(self) -> bool:
        return self.sign * self.gain > 0 and self.p < ALPHA

    def describe(self) -> str:
        verdict = "add to" if self.is_shown else "show no added value over"
        gain, low, high = (
            signed(format_number(value, significant=self.has_units))
            for value in (self.gain, self.low, self.high)
        )
        text = (
            f"The genes {verdict} the covariates: with them, the {self.score} changes by "
            f"{gain} (95% interval {low} to {high}; {p_phrase(self.p)})."
        )
        if self.over_chance:
            text += " That is counted from chance, which the covariates alone do not reach."
        return text


def partial_models(run: Run, result: Result) -> dict[str, Result]:
    """Return the results of the covariates alone and the genes alone, if the run has both."""
    names = COVARIATES_ALONE, GENES_ALONE
    found = (run.by_names.get((result.dataset.name, name)) for name in names)
    results = {each.method.name: each for each in found if each and each.status == "ok"}
    return results if len(results) == 2 and result.method.name not in names else {}


def added_value_in(run: Run, result: Result) -> AddedValue | None:
    """Test a result against the run's covariates alone, if it has those."""
    if run.optimistic or not (others := partial_models(run, result)):
        return None
    if not result.dataset.classes:
        return _added_score(Entry(result, run), Entry(others[COVARIATES_ALONE], run), run)
    return added_value(*map(held_out_predictions, (result, others[COVARIATES_ALONE])))


def _added_score(both: Entry, covariates: Entry, run: Run) -> AddedValue | None:
    """Compare two results on the run's metric, by the jackknife."""
    if not (both.result.influence and covariates.result.influence):
        return None
    scores, chance = np.array([both.score, covariates.score]), both.result.dataset.chance
    influence = np.array([both.result.influence, covariates.result.influence])
    if over_chance := chance is not None and covariates.merit < both.sign * chance:
        scores[1] = chance
        if not run.suite.metric.pooled:  # chance is then 0.5, whatever the samples
            influence[1] = 0
    added = _test(Evidence.from_influence(scores, influence), over_chance)
    metric = run.suite.metric
    return added._replace(
        score=metric.name, test="a paired jackknife", sign=both.sign, has_units=metric.has_units
    )


def added_value(both: LabelledPredictions, covariates: LabelledPredictions) -> AddedValue | None:
    """Compare two models' AUCs on the same rows by DeLong's test, with each unit as a cluster."""
    if not (both.rankings and covariates.rankings):
        return None
    # Cross-validation scores a useless covariate below 0.5, and noise would seem to improve on it.
    if over_chance := mean_area(covariates) < 0.5:
        rows, classes = len(both.truth), len(both.classes)
        covariates = replace(both, scores=np.zeros(rows), probabilities=np.zeros((rows, classes)))
    units, models = np.unique(both.units, return_inverse=True)[1], (both, covariates)
    influence = np.array([np.bincount(units, _influence(model)) for model in models], np.float64)
    areas = np.array(list(map(mean_area, models)))
    return _test(Evidence.from_influence(areas, influence), over_chance)


def _test(evidence: Evidence, over_chance: bool) -> AddedValue:
    gain, variance, degrees = (float(each[0, 1]) for each in evidence)
    p, half = float(t_test(*evidence)[0, 1]), margin(variance, degrees)
    return AddedValue(gain, gain - half, gain + half, p, over_chance)


def _influence(predictions: LabelledPredictions) -> Floats:
    """Return each row's part in the error of the mean AUC."""
    parts = []
    for code, values in predictions.rankings.items():
        is_case = predictions.truth == code
        shares = placements(is_case, values)
        sizes = np.where(is_case, is_case.sum(), (~is_case).sum())
        parts.append((shares - shares[is_case].mean()) / sizes)
    return np.asarray(np.mean(parts, axis=0))
