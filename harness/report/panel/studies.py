"""What a report says about several studies."""

from collections.abc import Iterator, Sequence
from typing import Any

from harness.report.document import Block, Heading, Paragraph, Table
from harness.store.record import MetricRecord, Result


def held_out_studies(results: Sequence[Result], metric: MetricRecord) -> Iterator[Block]:
    """Yield a table of each method's score on each study that was left out, if any was."""
    if studies := sorted({study for result in results for study in result.studies}):
        rows = [
            [r.method.name, *(metric.format(r.studies.get(s)) for s in studies)] for r in results
        ]
        yield Table(["Held-out study", *studies], rows)


def studies_section(
    studies: dict[str, Any], result: Result, metric: MetricRecord
) -> Iterator[Block]:
    """Yield each study's held-out score, under those of training on one study alone."""
    names, rows = studies["names"], []
    if scores := studies["scores"]:
        rows = [[name, *map(metric.format, row)] for name, row in zip(names, scores, strict=True)]
    if result.studies:
        rows.append(
            ["All other studies", *(metric.format(result.studies.get(name)) for name in names)]
        )
    if not rows:
        return
    headings = map("{} ({:,})".format, names, studies["sizes"])
    yield Heading("Studies")
    yield Table(["Trained on \\ tested on", *headings], rows)
    yield Paragraph(
        f"Each cell is the {metric.name} of the whole method, with the genes selected on the row's "
        "studies only. Sample sizes are in brackets. A study with too few samples of some outcome "
        "is not trained on alone.",
        "note",
    )
