"""What `harness apply` prints."""

from rich.console import Console

from harness.report.panel.classes import ClassAssessment
from harness.report.panel.cohort_report import CohortSummary
from harness.report.panel.estimates import class_estimates
from harness.report.terminal import plain, table_of


def show_cohort(summary: CohortSummary, console: Console) -> None:
    for note in summary.notes:
        console.print(plain(note, "dim"), soft_wrap=True)
    console.print(plain(" ".join(summary.sentences), "bold"), soft_wrap=True)
    estimates, confusion = dict(summary.estimates), None
    if isinstance(summary.assessment, ClassAssessment):
        labelled = summary.assessment.predictions
        classes = labelled.classes
        for code, name in enumerate(classes if labelled.positive is None else []):
            if sensitivity := class_estimates(labelled, code).get("sensitivity"):
                estimates[f"sensitivity for {name}"] = sensitivity
        rows = [[name, *map(str, row)] for name, row in zip(classes, labelled.counts, strict=True)]
        confusion = table_of(["true \\ predicted", *classes], rows)
    if estimates:
        rows = [[name, e.format(e.value), e.format_interval()] for name, e in estimates.items()]
        console.print("", table_of(["score", "value", "95% interval"], rows), "")
    if confusion:
        console.print(confusion, "")
    for remark in summary.remarks:
        console.print(plain(remark), soft_wrap=True)
    for warning in summary.warnings:
        console.print(plain(f"warning: {warning}", "yellow"), soft_wrap=True)
