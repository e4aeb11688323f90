"""`harness scaling`."""

from pathlib import Path
from typing import Annotated

import typer

from harness._utils.paths import check_not_linked
from harness.errors import InputError


def scaling(
    suite: Annotated[
        str | None, typer.Argument(metavar="SUITE", help="A suite file, or a shipped suite.")
    ] = None,
    workers: Annotated[
        str, typer.Option(metavar="1,2,4,...", help="The numbers of workers to try.")
    ] = "1,2",
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Default: a new folder under reports/.")
    ] = None,
    executor: Annotated[
        str, typer.Option(metavar="local|dask", help="Where workers run.")
    ] = "local",
    runs: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="DIR", help="Use finished runs in place of a suite. Repeat it for each."
        ),
    ] = None,
) -> None:
    """Measure how a suite speeds up with more workers."""
    from harness.analysis.scaling import scaling_of
    from harness.report.live import live_view
    from harness.report.scaling import open_output, scaling_table, scaling_verdict, write_scaling
    from harness.report.terminal import make_console, plain, table_of
    from harness.runner.run_suite import folder_for
    from harness.runner.scaling import run_on_each
    from harness.store.reader import read_run
    from harness.suite.reading import read_suite

    if bool(suite) == bool(runs):
        raise InputError("give either a suite to run, or `--runs DIR` for each finished run.")
    console, folder = make_console(), folder_for("scaling", out, resume=False)
    output = open_output(folder)
    if suite:
        counts = _counts(workers)
        for count in counts:
            check_not_linked(folder / f"workers-{count}")
        with live_view(console) as view:
            found = scaling_of(run_on_each(read_suite(suite), folder, counts, executor, view))
    else:
        found = scaling_of(list(map(read_run, runs or [])))
    write_scaling(found, output)
    console.print(table_of(*scaling_table(found)), "")
    console.print(scaling_verdict(found))
    console.print(plain(f"Report: {folder / 'scaling.html'}"), soft_wrap=True)
    raise typer.Exit(0 if found.complete and found.identical else 1)


def _counts(text: str) -> list[int]:
    words = text.replace(",", " ").split()
    if not words or not all(word.isdecimal() and int(word) for word in words):
        raise InputError(f'--workers takes counts such as 1,2,4, not "{text}".')
    return sorted(set(map(int, words)))
