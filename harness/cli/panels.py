"""What the commands for panels have in common."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from harness._utils.text import format_number, printable
from harness.errors import InputError, PluginError

if TYPE_CHECKING:
    from rich.console import Console

    from harness.panel.format import PanelRecord
    from harness.store.record import Run

Replace = Annotated[
    bool, typer.Option("--replace", help="Overwrite an existing panel that differs from this one.")
]
MapLabels = Annotated[
    list[str] | None,
    typer.Option(
        "--map-labels",
        metavar="OLD=NEW",
        help="Read a label as another class. Repeat it, or use commas.",
    ),
]

_MAX_GENES = 60


def parse_label_map(entries: list[str] | None) -> dict[str, str]:
    """Parse `--map-labels`. An entry with one "=" may hold commas in its labels."""
    mapping = {}
    for entry in entries or []:
        for pair in entry.split(",") if entry.count("=") > 1 else [entry]:
            old, _, new = (part.strip() for part in pair.partition("="))
            if not (old and new):
                raise InputError(f'--map-labels takes OLD=NEW, as in 1=tumour, not "{pair}".')
            mapping[old] = new
    return mapping


@contextmanager
def exit_if_method_fails() -> Iterator[None]:
    """Treat a method that fails on all the samples like one that fails in a fold."""
    try:
        yield
    except PluginError as error:  # it comes from a worker, with its traceback
        for line in f"The method failed, so there is no panel. {error}".strip().split("\n"):
            print(printable(line), file=sys.stderr)
        raise typer.Exit(1) from None


def show_panel(panel: "PanelRecord", run: "Run", file: Path, console: "Console") -> None:
    from harness.panel.cohort import describe_estimate
    from harness.report.terminal import plain, show_cautions, table_of
    from harness.report.wording import describe_target

    genes, origin = panel.genes[:_MAX_GENES], panel.origin
    target = run.result(origin.dataset, origin.method).dataset.target
    samples = ", ".join(map("{} {}".format, panel.classes, panel.class_sizes))
    samples = samples or f"{len(target):,} samples, {describe_target(target)}"
    title = f"{origin.dataset} ({samples}): {len(panel.genes):,} genes by {origin.method}"
    console.print(plain(title, "bold"), "", sep="\n", soft_wrap=True)
    columns = {
        "id": [gene.id for gene in genes],
        "name": [gene.name for gene in genes],
        "direction": [gene.direction for gene in genes],
        "chosen in folds": [f"{gene.frequency:.0%}" for gene in genes],
    }
    if columns["name"] == columns["id"]:
        del columns["name"]
    rows = zip(*columns.values(), strict=True)
    console.print(table_of(list(columns), rows, names=len(columns) - 1))
    if len(panel.genes) > len(genes):
        console.print(f"... and {len(panel.genes) - len(genes):,} more")
    console.print()
    console.print(plain(f"Estimate: {describe_estimate(panel)}", "bold"), soft_wrap=True)
    show_cautions(run, console, origin.method)
    for text, style in _describe(panel, run):
        console.print(plain(text, style), soft_wrap=True)
    command = f"harness apply {shlex.quote(str(file))} COHORT --out predictions.csv"
    console.print(plain(f"Panel: {file}. To use it: {command}"), soft_wrap=True)


def _list_scores(scores: dict[str, float]) -> str:
    return ", ".join(f"{name} {format_number(score)}" for name, score in scores.items())


def _describe(panel: "PanelRecord", run: "Run") -> Iterator[tuple[str, str]]:
    """Yield each line on the panel's scores and content, with its style."""
    from harness.report.panel.added_value import added_value_in
    from harness.report.panel.held_out import assess_result
    from harness.report.panel.performance import describe_positive

    result = run.result(panel.origin.dataset, panel.origin.method)
    if scores := {n: x for n, x in panel.estimate.scores.items() if n != "hazard-ratio"}:
        yield f"Held out: {_list_scores(scores)}", ""
    if panel.prognosis and not run.optimistic:
        yield from ((finding, "") for finding in assess_result(result).findings())
    if len(panel.classes) == 2:
        yield describe_positive(panel.classes, panel.positive), ""
    if added := added_value_in(run, result):
        yield added.describe(), ""
    if panel.chosen and "tune" in panel.origin.spec:
        from harness.report.panel.methods import describe_selection

        chosen = describe_selection(panel.chosen, panel.outcome)
        yield f"On all samples, the inner folds chose {chosen}.", ""
    if studies := result.studies:
        yield f"Left out: {_list_scores(studies)}", ""
        if not panel.pairs:
            yield "The panel is on the studies' common scale, so a cohort may need `--align`.", ""
    spec = panel.spec[panel.model_kind]
    model = spec.get("path", spec["name"])
    if panel.pairs:
        yield "The panel compares genes within a sample, and holds no sample's values.", ""
    elif panel.linear:
        yield f"The panel holds the coefficients of {model}, and no sample's values.", ""
    else:
        what = "these genes and covariates" if panel.covariates else "these genes"
        text = (
            f"The panel holds every training sample's {'class' if panel.classes else 'outcome'} "
            f'and values for {what}, because the {panel.model_kind} "{model}" is not linear. '
            "Share it only as you would share the data."
        )
        yield text, "yellow"
