"""`harness export`."""

from pathlib import Path
from typing import Annotated

import typer

from harness.cli.panels import Replace, exit_if_method_fails, show_panel
from harness.cli.running import Workers
from harness.errors import error_context


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder of a run.")],
    method: Annotated[
        str | None, typer.Option(metavar="NAME", help="The method, if the run has several.")
    ] = None,
    dataset: Annotated[
        str | None, typer.Option(metavar="NAME", help="The data set, if the run has several.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Default: DIR/panel.json, which the report then shows."),
    ] = None,
    workers: Workers = None,
    replace: Replace = False,
) -> None:
    """Make a panel from one method of a finished run."""
    from harness.panel.export import export_panel, find_result, is_own_panel, plan_again
    from harness.panel.files import check_writable, panel_file
    from harness.report.terminal import make_console
    from harness.report.write import prepare_reports
    from harness.store.reader import read_run

    run, file = read_run(folder), panel_file(out or folder)
    with exit_if_method_fails():
        with error_context(folder):
            planned = plan_again(run, find_result(run, dataset, method))
        check_writable(file, planned.origin, replace)
        if is_own_panel(file, folder):
            prepare_reports(folder, run.datasets)
        panel = export_panel(planned, run, file, workers, replace)
    console = make_console()
    show_panel(panel, run, file, console)
    if len(run.methods) > 1:
        console.print(
            f"If you chose this method as the best of {len(run.methods)}, its estimate is a little "
            "high. A second cohort settles that.",
            soft_wrap=True,
        )
