"""`harness select`."""

from pathlib import Path
from typing import Annotated

import typer

from harness.cli.data_options import DataFlags, with_data_options
from harness.cli.dry_run import DryRun, show_probe
from harness.cli.panels import MapLabels, Replace, exit_if_method_fails, parse_label_map, show_panel
from harness.cli.running import Resume, Workers, resumable
from harness.cli.settings import component_of
from harness.errors import InputError


@with_data_options
def select(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCE",
            help="A file, bundled:NAME or geo:ACCESSION. Several are several studies.",
        ),
    ],
    data: DataFlags,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Default: a new folder under reports/.")
    ] = None,
    cohort: Annotated[
        str | None,
        typer.Option("--for", metavar="COHORT", help="Choose only among this cohort's genes."),
    ] = None,
    map_labels: MapLabels = None,
    size: Annotated[
        str | None,
        typer.Option(
            metavar="K",
            help="The number of genes (default 20). Given several, as in 5,10,20, the inner folds "
            "choose.",
        ),
    ] = None,
    method: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="A selector, measure or strategy, with options as in svm-rfe:step=0.05. "
            "Default: recommended. Given several, the inner folds choose.",
        ),
    ] = None,
    classifier: Annotated[str | None, typer.Option(metavar="NAME", help="Default: lda.")] = None,
    regressor: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Default: ridge for a quantity, cox-ridge for survival."),
    ] = None,
    sensitivity: Annotated[
        float | None,
        typer.Option(metavar="RATE", help="Set the threshold to find this share of positives."),
    ] = None,
    specificity: Annotated[
        float | None,
        typer.Option(metavar="RATE", help="Set the threshold to clear this share of negatives."),
    ] = None,
    metric: Annotated[
        str | None, typer.Option(metavar="NAME", help="Default: f1-macro, r2 or c-index.")
    ] = None,
    folds: Annotated[str | None, typer.Option(metavar="N|loo", help="Default: 5.")] = None,
    repeats: Annotated[
        int | None,
        typer.Option(metavar="N", help="Default: 3, or 1 if every repeat has the same folds."),
    ] = None,
    shuffles: Annotated[
        int | None, typer.Option(metavar="N", help="Runs on shuffled labels, for a p-value.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N")] = 0,
    workers: Workers = None,
    resume: Resume = False,
    replace: Replace = False,
    dry_run: DryRun = False,
) -> None:
    """From a file to a gene panel, with an honest estimate and a report."""
    from harness.engine.placement import Placement
    from harness.panel import FIT_MODULES

    placement = Placement(workers=workers)
    placement.warm_up(FIT_MODULES)  # first, so that it goes on beside the imports below

    from harness.panel import select as steps
    from harness.panel.combine import Combination
    from harness.panel.format import FILE
    from harness.report.live import live_view
    from harness.report.terminal import make_console, plain, show_report_path, show_results
    from harness.report.write import write_reports
    from harness.runner.run_suite import folder_for, run_plan

    settings = steps.Settings(
        methods=[component_of(each) for each in method or ["recommended"]],
        sizes=_parse_sizes(size),
        classifier=classifier and component_of(classifier),
        regressor=regressor and component_of(regressor),
        rates={"sensitivity": sensitivity, "specificity": specificity},
        protocol={
            "metric": metric and component_of(metric),
            "folds": int(folds) if folds and folds.isdecimal() else folds,
            "repeats": repeats,
            "shuffles": shuffles,
        },
        seed=seed,
        plugins=data.plugins,
        more=Combination(sources[1:], cohort, parse_label_map(map_labels)),
    )
    config = steps.name_source(sources[0], data.given)
    console = make_console()
    if dry_run:
        show_probe(
            steps.probe_selection(steps.plan_selection(config, settings, placement), placement)
        )
    folder = folder_for(config.name, out, resume)
    with resumable(folder):
        planned = steps.plan_selection(config, settings, placement)
        steps.prepare_folder(planned, folder, replace)
        with live_view(console) as view:
            run = run_plan(planned.plan, folder, placement, resume, view, reports=False)
        if not run.ok:
            write_reports(run, folder)
            show_results(run, console)
            show_report_path(folder, console)
            raise typer.Exit(1)
        with exit_if_method_fails():
            panel = steps.finish_selection(planned, run, workers, replace)
    for note in planned.dataset.notes:
        console.print(plain(note, "dim"), soft_wrap=True)
    show_panel(panel, run, folder / FILE, console)
    show_report_path(folder, console)


def _parse_sizes(text: str | None) -> list[int]:
    words = [] if text is None else [word.strip() for word in text.split(",")]
    if not all(word.isdecimal() and len(word) < 10 and int(word) for word in words):
        raise InputError(f'--size takes a number of genes, or several such as 5,10, not "{text}".')
    return list(map(int, words))
