"""`harness run`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from harness.cli.dry_run import DryRun, show_probe
from harness.cli.running import Resume, SuiteArgument, Workers, resumable

if TYPE_CHECKING:
    from harness.engine.placement import Placement


def run(
    suite: SuiteArgument,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Default: a new folder under reports/.")
    ] = None,
    workers: Workers = None,
    resume: Resume = False,
    dry_run: DryRun = False,
    executor: Annotated[
        str, typer.Option(metavar="local|dask|mpi", help="Where workers run.")
    ] = "local",
    address: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Of a Dask scheduler. Default: start one here."),
    ] = None,
) -> None:
    """Run a suite and write its reports."""
    from harness.engine.placement import Placement

    placement = Placement(executor, workers, address)
    placement.warm_up([])  # first, so that it goes on beside the imports below
    with placement.roles() as schedules:
        if schedules and dry_run:
            _dry_run(suite, placement)
        elif schedules:
            _run(suite, out, placement, resume)


def _run(suite: str, out: Path | None, placement: "Placement", resume: bool) -> None:
    from harness.report.live import live_view
    from harness.report.terminal import make_console, show_report_path, show_results
    from harness.report.write import prepare_reports, write_reports
    from harness.runner.run_suite import folder_for, run_plan
    from harness.suite.plan import make_plan
    from harness.suite.reading import read_suite

    source = read_suite(suite)
    folder, console = folder_for(source.suite.name, out, resume), make_console()
    with resumable(folder):
        plan = make_plan(source, placement.warm_up)
        prepare_reports(folder, plan.datasets)
        with live_view(console) as view:
            stored = run_plan(plan, folder, placement, resume, view, reports=False)
        try:
            show_results(stored, console)  # first, because charts take a moment
        finally:  # also where the output goes to a pipe that is closed
            write_reports(stored, folder)
    show_report_path(folder, console)
    raise typer.Exit(0 if stored.ok else 1)


def _dry_run(suite: str, placement: "Placement") -> None:
    from harness.runner.dry_run import probe
    from harness.suite.plan import make_plan
    from harness.suite.reading import read_suite

    show_probe(probe(make_plan(read_suite(suite), placement.warm_up), placement))
