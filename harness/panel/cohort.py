"""What `apply` makes of a cohort's predictions: their scores, a CSV file and a page."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np

from harness._utils.paths import OutputFolder
from harness._utils.text import format_number
from harness.core.data.dataset import Dataset
from harness.core.data.target import REST
from harness.errors import InputError, quote_names
from harness.panel.format import PanelRecord
from harness.panel.misfit import explain_misfit
from harness.panel.predict import PanelModel, Predictions, Prevalence
from harness.report.charts.render import render_figures
from harness.report.document import Table, figures_in
from harness.report.html import to_html
from harness.report.panel.classes import ClassAssessment
from harness.report.panel.cohort_report import CohortSummary, cohort_report
from harness.report.panel.estimates import Estimate, estimates_of, metric_estimates
from harness.report.panel.performance import describe_positive
from harness.report.panel.predictions import LabelledPredictions, probability_columns
from harness.report.spreadsheet import to_csv
from harness.report.wording import counted, quoted
from harness.typing import Ints

_UNKNOWN = -1
_METRICS = "balanced-accuracy", "f1-macro", "mcc"


def open_outputs(out: Path, inputs: Iterable[Path]) -> OutputFolder:
    """Return the folder for `out` and its page. Only earlier predictions are replaced."""
    if (out.exists() and not out.is_file()) or out.suffix.lower() == ".html":
        raise InputError(f"{out}: `--out` names a CSV file, such as predictions.csv.")
    if out.exists() and any(each.exists() and out.samefile(each) for each in inputs):
        raise InputError(f"{out}: is an input of this command. Name another `--out`.")
    output = OutputFolder(out.parent, ".harness-predictions")
    output.check([out.name, page_of(out).name])
    return output


def page_of(out: Path) -> Path:
    return out.with_suffix(".html")


def describe_estimate(panel: PanelRecord) -> str:
    """Say what the panel's method scored, and how that was estimated."""
    estimate = panel.estimate
    text = f"{estimate.metric} {format_number(estimate.score)}"
    if estimate.optimistic:
        return f"{text}, by the paper protocol: optimistic, as selection saw the scored samples"
    if estimate.interval:
        low, high = estimate.interval
        text += f" (95% interval {format_number(low)} to {format_number(high)})"
    elif estimate.margin:
        text += f" ± {format_number(estimate.margin)} (95%)"
    if estimate.chance is not None:
        text += f", against {format_number(estimate.chance)} by chance"
    text += f", on held-out samples ({estimate.resampling or 'nested cross-validation'})"
    if estimate.batch and estimate.batch_score is not None:
        by_batch = format_number(estimate.batch_score)
        text += f"; {by_batch} with each {quoted(estimate.batch)} held out whole"
    return text


@dataclass(frozen=True)
class PredictedCohort(ABC):
    """A cohort with a panel's predictions for it. There is a subclass for each kind of outcome."""

    model: PanelModel
    cohort: Dataset
    predictions: Predictions
    source: str
    prevalence: Prevalence | None = None

    def to_files(self, out: Path, figure_kinds: Sequence[str] = ()) -> dict[str, str | bytes]:
        """Return the CSV file `out`, its page, and its figures in those formats, by name."""
        columns = {
            "sample": self.cohort.samples.tolist(),
            **self._columns(),
            "imputed": self.predictions.imputed.tolist(),
            "off_scale": self.predictions.off_scale.astype(int).tolist(),
        }
        has_units = self.model.record.outcome == "continuous"
        cells = (
            [
                format_number(cell, significant=has_units)
                if isinstance(cell, float)
                else ("" if cell is None else str(cell))
                for cell in row
            ]
            for row in zip(*columns.values(), strict=True)
        )
        names = len(list(takewhile(lambda column: isinstance(column[0], str), columns.values())))
        table = Table(list(columns), list(cells), names)
        title = f"Predictions for {Path(self.source).name}"
        blocks = list(cohort_report(self.summary, table))
        charts = render_figures(list(figures_in(blocks)), figure_kinds)
        return {
            out.name: to_csv(list(columns), zip(*columns.values(), strict=True)),
            page_of(out).name: to_html(title, blocks),
            **{f"{out.stem}-{Path(path).name}": content for path, content in charts.items()},
        }

    @property
    @abstractmethod
    def summary(self) -> CohortSummary: ...

    @abstractmethod
    def _columns(self) -> dict[str, list[Any]]:
        """Return the columns of the predictions and of the known outcomes."""

    @property
    def _trained(self) -> dict[str, float]:
        """The scores that were estimated in training, unless they are optimistic."""
        estimate = self.model.record.estimate
        return {} if estimate.optimistic else {estimate.metric: estimate.score, **estimate.scores}

    def _units(self, rows: Ints) -> Ints:
        groups = self.cohort.groups
        return rows if groups is None else np.unique(groups[rows], return_inverse=True)[1]


class ClassifiedCohort(PredictedCohort):
    @cached_property
    def summary(self) -> CohortSummary:
        record, labelled = self.model.record, self._labelled()
        sizes = np.bincount(self.predictions.codes, minlength=len(record.classes))
        calls = ", ".join(map('{:,} "{}"'.format, sizes, record.classes))
        sentences = [f"Predicted with {counted(len(record.genes), 'gene')}: {calls}."]
        estimates, misfit = {}, []
        if labelled:
            sentences.append(f"{labelled.counts.trace():,} of {labelled.counts.sum():,} are right.")
            metrics = {
                m: self.model.registry.get("metric", m).trait("from_counts") for m in _METRICS
            }
            estimates = estimates_of(labelled) | metric_estimates(labelled, metrics)
            misfit = [*explain_misfit(labelled, estimates.get("auc"), record.threshold is not None)]
        return CohortSummary(
            sentences,
            [*self.predictions.warnings, *self._warn_of_labels(), *misfit],
            ClassAssessment(labelled) if labelled else None,
            estimates,
            self._trained,
            list(self._remarks(estimates)),
            self.cohort.notes,
        )

    def _columns(self) -> dict[str, list[Any]]:
        classes, predictions = self.model.record.classes, self.predictions
        columns: dict[str, list[Any]] = {"predicted": [classes[code] for code in predictions.codes]}
        if len(self.cohort.y):
            columns["label"] = self.cohort.y.tolist()
        if predictions.scores is not None:
            columns["score"] = predictions.scores.tolist()
        if (probabilities := predictions.probabilities) is not None:
            columns |= probability_columns(
                probabilities, predictions.codes, classes, self.model.positive
            )
        return columns

    @cached_property
    def _rest(self) -> str | None:
        """The class that stands for all but the positive one, if the panel has such a class."""
        others = [name for name in self.model.record.classes if name != self.model.record.positive]
        return others[0] if len(others) == 1 and others[0] in REST else None

    @cached_property
    def _truth(self) -> Ints:
        """Each label as a code of the panel's classes, or `_UNKNOWN`."""
        codes = {name: code for code, name in enumerate(self.model.record.classes)} | {"": _UNKNOWN}
        other = codes[self._rest] if self._rest else _UNKNOWN
        return np.array([codes.get(label, other) for label in self.cohort.y.tolist()], np.int64)

    def _labelled(self) -> LabelledPredictions | None:
        if not len(rows := np.flatnonzero(self._truth != _UNKNOWN)):
            return None
        # The cohort is not the population of `prevalence`, so it is scored as calibrated.
        scores, probabilities = self.predictions.scores, self.predictions.calibrated
        return LabelledPredictions(
            self.model.record.classes,
            self.model.positive,
            self._truth[rows],
            self.predictions.codes[rows],
            None if scores is None else scores[rows],
            None if probabilities is None else probabilities[rows],
            self._units(rows),
        )

    def _warn_of_labels(self) -> Iterator[str]:
        y = self.cohort.y
        if len(y) and len(strange := y[(self._truth == _UNKNOWN) & (y != "")]):
            yield (
                f"{len(strange):,} of {len(y):,} samples are not scored: they are labelled "
                f"{quote_names(np.unique(strange))}, and the panel's classes are "
                f"{quote_names(self.model.record.classes)}. If only the spelling differs, add "
                "`--map-labels OLD=NEW`."
            )

    def _remarks(self, estimates: dict[str, Estimate]) -> Iterator[str]:
        record = self.model.record
        yield from self.predictions.remarks
        if self.model.positive is not None:
            yield describe_positive(record.classes, record.positive)
        if self._rest and len(others := np.setdiff1d(self.cohort.y, ["", *record.classes])):
            yield f'Scored as "{self._rest}": {quote_names(others)}.'
        if self.predictions.probabilities is not None:
            yield from self._explain_probabilities(estimates)
        yield f"Estimated in training: {describe_estimate(record)}."

    def _explain_probabilities(self, estimates: dict[str, Estimate]) -> Iterator[str]:
        record, positive = self.model.record, self.model.positive
        shares, why = np.array(record.class_sizes) / sum(record.class_sizes), "as in training"
        if self.prevalence is not None:
            shares, why = self.model.class_shares(self.prevalence), "as --prevalence says"
        codes = range(len(shares)) if positive is None else [positive]
        listed = ", ".join(f"{100 * shares[c]:.3g}% {quoted(record.classes[c])}" for c in codes)
        yield f"The probabilities assume a population of {listed}, {why}."
        if self.prevalence is not None and {"sensitivity", "specificity"} <= estimates.keys():
            share = shares[positive]
            hits = (
                share * estimates["sensitivity"].value,
                (1 - share) * estimates["specificity"].value,
            )
            if 0 < (called := hits[0] + 1 - share - hits[1]) < 1 - 1e-12:
                yield (
                    "There, this sensitivity and specificity give a positive predictive value of "
                    f"{hits[0] / called:.3f} and a negative one of {hits[1] / (1 - called):.3f}."
                )
