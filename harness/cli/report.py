"""`harness report`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from harness._utils.text import printable


class FigureKind(StrEnum):
    pdf = "pdf"
    png = "png"


def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run's folder.")],
    figures: Annotated[
        list[FigureKind] | None,
        typer.Option(
            metavar="pdf|png",
            help="Write each chart in this format too, beside its SVG. Repeat it for both.",
        ),
    ] = None,
    all_charts: Annotated[
        bool, typer.Option("--all-charts", help="Draw every chart for every data set.")
    ] = False,
    sd: Annotated[bool, typer.Option("--sd", help="Print mean ± sd in the LaTeX tables.")] = False,
) -> None:
    """Rebuild the reports from a stored run, finished or not."""
    from harness.report.write import write_reports
    from harness.store.reader import read_run

    run = read_run(folder)
    write_reports(run, folder, [kind.value for kind in figures or []], all_charts, sd)
    if lacking := sum(result.status != "ok" for result in run.results):
        print(f"{lacking} of {len(run.results)} results failed or are unfinished.")
    print("Report:", printable(folder / "report.html"))
