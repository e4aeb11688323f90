"""How well a panel predicts survival: Harrell's C, and the two risk groups."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
from scipy.special import chdtrc, expit, logit

from harness.analysis.significance import margin
from harness.analysis.survival import concordance, fit_cox, kaplan_meier, log_rank
from harness.core.data.survival import RISK_GROUPS, Survival
from harness.report.charts.outcomes import RiskGroup, kaplan_meier_chart
from harness.report.document import Block, Figure, Table
from harness.report.panel.assessment import NumberAssessment
from harness.report.panel.estimates import Estimate, Z, wilson
from harness.report.wording import amount, p_phrase, quoted
from harness.typing import Bools

MIN_EVENTS = 5
"""With fewer, the interval of C would be far too narrow."""


@dataclass(frozen=True, eq=False)
class RiskAssessment(NumberAssessment[Survival]):
    is_high: Bools | None = field(kw_only=True)
    """Whether each risk is above the threshold of the model that predicted it."""

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        found = {"c-index": self._concordance(), "hazard-ratio": self._hazard_ratio()}
        return {name: estimate for name, estimate in found.items() if estimate}

    def figures(self) -> list[Figure]:
        if not self._groups:
            return []
        source = "The panel's threshold, the median risk in training, makes the groups."
        if self.folds is not None:
            source = (
                "Each sample is in the group that it got when it was first held out, by the median "
                "risk of that fold's training samples."
            )
        caption = " ".join([source, "Marks are censored samples.", *self.findings()])
        chart = partial(kaplan_meier_chart, self._groups, self.name or "Time")
        return [Figure("kaplan-meier", "Kaplan-Meier curves of the risk groups", caption, chart)]

    def details(self) -> Iterator[Block]:
        rows = [
            [name, f"{len(target):,}", f"{target.events.sum():,}", _median_time(target)]
            for name, target in self._groups
        ]
        if rows:
            yield Table(["Risk group", "Samples", "Events", "Median time to the event"], rows)

    def findings(self) -> Iterator[str]:
        if (index := self.estimates.get("c-index")) and index.low is None:
            yield f"With fewer than {MIN_EVENTS} events, C has no interval and says little."
        if self.is_high is None:
            return
        rows = self.first_rows
        if (statistic := log_rank(self.truth.take(rows), self.is_high[rows])) is None:
            yield "The risk groups cannot be compared: at no event were both still followed."
            return
        ratio = "no finite estimate"
        if estimate := self.estimates.get("hazard-ratio"):
            ratio = "{:.2f} (95% interval {:.2f} to {:.2f})".format(*estimate)
        p = float(chdtrc(1, statistic / self._group_inflation))
        widened = "" if self.folds is None else ", both corrected for cross-validation"
        yield f"Hazard ratio of high to low risk: {ratio}; log-rank {p_phrase(p)}{widened}."

    def describe_goal(self) -> str:
        return "predict the time to the event" + (f" in {quoted(self.name)}" if self.name else "")

    def describe_statistics(self, unit: str) -> Iterator[str]:
        yield "Concordance (Harrell et al. 1982) was computed within each fold and averaged."
        if self.is_high is not None:
            yield (
                "Each sample was put in a risk group when it was first held out, by the median "
                "risk of that fold's training samples (Simon et al. 2011). The groups were "
                "compared by Kaplan-Meier curves, the log-rank test and Cox's model, counting each "
                f"{unit} once and with the variance doubled to allow for the variation between "
                "training sets."
            )

    @cached_property
    def _groups(self) -> list[RiskGroup]:
        if self.is_high is None:
            return []
        rows, codes = self.first_rows, self.is_high[self.first_rows]
        return [
            RiskGroup(name.capitalize(), self.truth.take(rows[codes == code]))
            for code, name in enumerate(RISK_GROUPS)
        ]

    @property
    def _group_inflation(self) -> float:
        return self.inflation * len(self.first_rows) / len(np.unique(self.units))

    def _concordance(self) -> Estimate | None:
        """Average C over the folds. Its interval is from the units' influence, in logits."""
        folds = np.zeros(len(self.truth), np.int64) if self.folds is None else self.folds
        indices, influence = [], np.zeros(len(folds))
        for fold in np.unique(folds):
            rows = np.flatnonzero(folds == fold)
            if found := concordance(self.truth.take(rows), self.predicted[rows]):
                indices.append(found[0])
                influence[rows] = found[1]
        if not indices:
            return None
        index, events = float(np.mean(indices)), len(np.unique(self.units[self.truth.events]))
        squares = np.square(np.bincount(self.units, influence / len(indices))).sum()
        if events < MIN_EVENTS:
            return Estimate(index, chance=0.5)
        if squares < 1e-12:
            return wilson(index, events / self.inflation, 0.5)
        variance = self.inflation * squares * events / (events - 1)
        half = margin(variance, events - 1) / index / (1 - index)
        low, high = expit(logit(index) + np.array([-half, half])).tolist()
        return Estimate(index, low, high, 0.5)

    def _hazard_ratio(self) -> Estimate | None:
        rows = self.first_rows
        if self.is_high is None:
            return None
        if not (found := fit_cox(self.truth.take(rows), self.is_high[rows].astype(np.float64))):
            return None
        half = Z * np.sqrt(self._group_inflation * found.variance)
        ratio, low, high = np.exp(found.value + np.array([0, -half, half])).tolist()
        return Estimate(ratio, low, high, 1.0)


def _median_time(target: Survival) -> str:
    if not len(target):
        return ""
    times, shares = kaplan_meier(target)
    reached = times[shares <= 0.5 + 1e-12]
    return amount(reached[0]) if len(reached) else "not reached"
