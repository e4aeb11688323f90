"""How well a panel tells classes apart."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from harness.report.document import Block, Figure
from harness.report.panel import performance
from harness.report.panel.assessment import Assessment
from harness.report.panel.estimates import Estimate, estimates_of
from harness.report.panel.predictions import LabelledPredictions
from harness.report.wording import joined, quoted


@dataclass(frozen=True, eq=False)
class ClassAssessment(Assessment):
    predictions: LabelledPredictions
    name: str | None = None
    """The column that held the labels."""
    repeats: int = 1

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        return estimates_of(self.predictions)

    def figures(self) -> list[Figure]:
        return performance.performance_figures(self.predictions, self.repeats)

    def details(self) -> Iterator[Block]:
        if self.predictions.positive is None:
            yield performance.classes_table(self.predictions)

    def describe_goal(self) -> str:
        column = f" in {quoted(self.name)}" if self.name else ""
        return f"tell apart {joined(map(quoted, self.predictions.classes), 6)}{column}"

    def explain_scores(self) -> str:
        text = super().explain_scores()
        if self.predictions.positive is not None:
            return f"{text} For the rates, it guesses positive as often as the panel does."
        return f"The AUC is the mean over the classes. {text}" if "auc" in self.estimates else text

    def describe_statistics(self, unit: str) -> Iterator[str]:
        if self.predictions.probabilities is not None:
            yield (
                "Scores were calibrated to probabilities by logistic regression on held-out scores "
                "(Platt 1999); those of each fold were calibrated on the other samples only."
            )
        area = " and for the AUC (Hanley and McNeil 1982)" if self.predictions.rankings else ""
        yield (
            "Other scores and the curves pool the held-out predictions of all repeats, with score "
            f"intervals for proportions (Wilson 1927){area} that count each {unit} once."
        )
