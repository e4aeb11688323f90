"""`harness apply`."""

from pathlib import Path
from typing import Annotated

import typer

from harness.cli.data_options import DataFlags, with_data_options
from harness.cli.panels import MapLabels, parse_label_map
from harness.cli.report import FigureKind
from harness.cli.settings import settings_of
from harness.errors import InputError, error_context


@with_data_options
def apply(
    file: Annotated[Path, typer.Argument(metavar="PANEL", help="A panel.json, or its folder.")],
    source: Annotated[str, typer.Argument(metavar="SOURCE", help="The cohort to predict.")],
    data: DataFlags,
    out: Annotated[
        Path,
        typer.Option(metavar="FILE.csv", help="Where the predictions go, beside FILE.html."),
    ],
    align: Annotated[
        bool,
        typer.Option(
            "--align", help="Bring the whole cohort to the training scale, without labels."
        ),
    ] = False,
    map_labels: MapLabels = None,
    prevalence: Annotated[
        str | None,
        typer.Option(
            metavar="SHARE",
            help="Restate probabilities for this share of positives, or for A=0.7,B=0.2,C=0.1.",
        ),
    ] = None,
    figures: Annotated[
        list[FigureKind] | None,
        typer.Option(
            metavar="pdf|png", help="Also write each chart in this format, as in FILE-roc.pdf."
        ),
    ] = None,
    trust: Annotated[
        bool, typer.Option("--trust", help="Let the panel run code that is not part of harness.")
    ] = False,
    ignore_scale: Annotated[
        bool, typer.Option("--ignore-scale", help="Predict a shifted or off-scale cohort as it is.")
    ] = False,
) -> None:
    """Predict a second cohort with a panel, and score it if it has labels."""
    from harness.cli.cohort import show_cohort
    from harness.panel.cohort import open_outputs, page_of
    from harness.panel.cohort_outcomes import COHORTS
    from harness.panel.files import panel_file
    from harness.panel.format import read_panel
    from harness.panel.labels import map_cohort_labels
    from harness.panel.predict import PanelModel
    from harness.report.terminal import make_console, plain

    file, shares = panel_file(file), _parse_prevalence(prevalence)
    horizon = data.given.pop("horizon", None)
    inputs = [file, Path(source), Path(data.options.labels or source), *data.plugins]
    output, record = open_outputs(out, inputs), read_panel(file)
    with error_context(file):
        model = PanelModel(record, data.registry, trust)
    model.check_horizon(horizon)
    model.calibrator_at(shares)  # to refuse a wrong prevalence before the slow reading
    mapping = parse_label_map(map_labels)
    cohort = map_cohort_labels(model.read_cohort(source, data.options), mapping, record.classes)
    with error_context(source):
        predictions = model.predict(cohort, ignore_scale, shares, align)
    predicted = COHORTS[record.outcome](model, cohort, predictions, source, shares)
    console = make_console()
    show_cohort(predicted.summary, console)
    output.save(predicted.to_files(out, [kind.value for kind in figures or []]))
    console.print(plain(f"Predictions: {out}"), soft_wrap=True)
    console.print(plain(f"Report: {page_of(out)}"), soft_wrap=True)


def _parse_prevalence(text: str | None) -> float | dict[str, float] | None:
    if text is None:
        return None
    if "=" in text:
        with error_context("prevalence"):
            return settings_of(text.split(","))
    try:
        return float(text)
    except ValueError:
        raise InputError(f'--prevalence takes a share such as 0.05, not "{text}".') from None
