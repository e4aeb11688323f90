"""The report of `harness apply`."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from harness.report.document import Block, Figures, Folded, Heading, Items, Paragraph, Table
from harness.report.panel import performance
from harness.report.panel.assessment import Assessment
from harness.report.panel.estimates import Estimate

_MAX_UNFOLDED = 30
_MAX_ROWS = 2000


class CohortSummary(NamedTuple):
    """The scores, notes and warnings of `apply`, for the terminal and for the report."""

    sentences: list[str]
    warnings: list[str]
    assessment: Assessment | None
    """None if no sample has an outcome."""
    estimates: Mapping[str, Estimate]
    trained: Mapping[str, float]
    """The same scores in the cross-validation of the training samples."""
    remarks: list[str]
    """How to read the scores."""
    notes: Sequence[str]
    """How the file was read."""


def cohort_report(summary: CohortSummary, predictions: Table) -> Iterator[Block]:
    yield Heading("Summary")
    yield from (Paragraph(warning, "warning") for warning in summary.warnings)
    yield Paragraph(" ".join(summary.sentences))
    if (assessment := summary.assessment) and summary.estimates:
        yield performance.estimates_table(summary.estimates, summary.trained)
        yield from assessment.details()
        yield Paragraph(assessment.explain_scores(), "note")
    yield Items(summary.remarks)
    if assessment and (figures := assessment.figures()):
        yield Heading("Curves")
        yield Figures(figures)
    yield Heading("Predictions")
    count = len(predictions.rows)
    if count <= _MAX_UNFOLDED:
        yield predictions
    else:
        title = (
            f"{'All' if count <= _MAX_ROWS else f'The first {_MAX_ROWS:,} of'} {count:,} samples"
        )
        yield Folded(title, [predictions._replace(rows=predictions.rows[:_MAX_ROWS])])
    if summary.notes:
        yield Heading("Appendix")
        yield Paragraph(" ".join(summary.notes), "note")
