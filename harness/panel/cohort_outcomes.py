"""What `apply` makes of predicted quantities and risks."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import cached_property
from math import isnan
from typing import Any

import numpy as np

from harness.core.data.continuous import Continuous
from harness.core.data.survival import RISK_GROUPS, Survival
from harness.core.data.target import Classes
from harness.panel.cohort import ClassifiedCohort, PredictedCohort, describe_estimate
from harness.panel.predict import UNREAD_OUTCOME
from harness.report.panel.assessment import Assessment
from harness.report.panel.cohort_report import CohortSummary
from harness.report.panel.quantities import QuantityAssessment
from harness.report.panel.risks import RiskAssessment
from harness.report.wording import counted
from harness.typing import Floats, Ints


class _NumberCohort(PredictedCohort):
    @cached_property
    def summary(self) -> CohortSummary:
        record, assessment = self.model.record, self._assess()
        sentences = [f"Predicted with {counted(len(record.genes), 'gene')}: {self._count()}."]
        remarks = [*self.predictions.remarks, *self._remarks()]
        warnings = [*self.predictions.warnings]
        if assessment:
            sentences += assessment.findings()
        elif cause := self.cohort.findings.get(UNREAD_OUTCOME):
            warnings.append(f"Nothing is scored. {cause}")
        else:
            remarks.append(f"Nothing is scored. If the cohort has outcomes, add {self._flags}.")
        return CohortSummary(
            sentences,
            warnings,
            assessment,
            assessment.estimates if assessment else {},
            self._trained,
            [*remarks, f"Estimated in training: {describe_estimate(record)}."],
            self.cohort.notes,
        )

    @property
    def _flags(self) -> str:
        return "`--target` and `--event`" if self.model.record.prognosis else "`--target`"

    @property
    def _predicted(self) -> Floats:
        return np.asarray(self.predictions.scores)

    def _rows(self, outcomes: Floats) -> tuple[Ints, dict[str, Any]]:
        """Return the samples that have an outcome, and what an assessment takes beside that."""
        rows, name = np.flatnonzero(~np.isnan(outcomes)), self.cohort.layout.get("target")
        return rows, {"predicted": self._predicted[rows], "units": self._units(rows), "name": name}

    @abstractmethod
    def _assess(self) -> Assessment | None: ...

    @abstractmethod
    def _count(self) -> str:
        """Sum up the predictions in a few words."""

    def _remarks(self) -> Iterator[str]:
        yield from ()


class QuantityCohort(_NumberCohort):
    def _assess(self) -> Assessment | None:
        if not isinstance(target := self.cohort.target, Continuous):
            return None
        rows, others = self._rows(target.values)
        return QuantityAssessment(target.take(rows), **others)

    def _count(self) -> str:
        return f"from {self._predicted.min():,.4g} to {self._predicted.max():,.4g}"

    def _columns(self) -> dict[str, list[Any]]:
        columns: dict[str, list[Any]] = {"predicted": self._predicted.tolist()}
        if isinstance(target := self.cohort.target, Continuous):
            columns["observed"] = [None if isnan(x) else x for x in target.values.tolist()]
        return columns


class RiskCohort(_NumberCohort):
    def _assess(self) -> Assessment | None:
        if not isinstance(target := self.cohort.target, Survival):
            return None
        rows, others = self._rows(target.times)
        is_high = self.predictions.codes[rows] == 1
        return RiskAssessment(target.take(rows), **others, is_high=is_high)

    def _count(self) -> str:
        low, high = np.bincount(self.predictions.codes, minlength=2)
        return f"{low:,} at low risk, {high:,} at high risk"

    def _columns(self) -> dict[str, list[Any]]:
        columns: dict[str, list[Any]] = {
            "predicted": self._predicted.tolist(),
            "risk_group": [RISK_GROUPS[code] for code in self.predictions.codes],
        }
        if (probabilities := self.predictions.probabilities) is not None:
            columns["probability"] = probabilities[:, 1].tolist()
        if isinstance(target := self.cohort.target, Survival):
            known = [(None, None) if isnan(t) else (int(e), t) for e, t in target.values.tolist()]
            columns["event"], columns["time"] = map(list, zip(*known, strict=True))
        return columns

    def _remarks(self) -> Iterator[str]:
        record = self.model.record
        yield f"High risk is above {record.threshold:z.3g}, the median risk in training."
        if record.prognosis and self.predictions.probabilities is not None:
            yield (
                f"The probability is that of the event by {record.prognosis.horizon:,.4g}, in the "
                "training set's unit of time and at its rate of events."
            )


COHORTS: dict[str, type[PredictedCohort]] = {
    Classes.kind: ClassifiedCohort,
    Continuous.kind: QuantityCohort,
    Survival.kind: RiskCohort,
}
"""By a panel's outcome."""
