"""A run's results on a terminal."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from harness._utils.text import printable
from harness.report.cautions import list_batch_estimates, list_result_findings
from harness.report.wording import resampling
from harness.store.record import Result, Run

PIPE_WIDTH = 200
MAX_FAILURES = 10
MAX_DATASETS = 12
"""With more, only the means are printed."""


def make_console() -> Console:
    console = Console(highlight=False, markup=False, emoji=False)
    if not console.is_terminal:
        console.width = max(console.width, PIPE_WIDTH)
    return console


def plain(text: object, style: str = "") -> Text:
    return Text(printable(text), style)


def duration(seconds: float) -> str:
    for unit, length in [("days", 86400), ("h", 3600), ("min", 60)]:
        if seconds >= 2 * length:
            count = seconds / length
            return f"{count:.1f} {unit}" if count < 10 else f"{count:,.0f} {unit}"
    return f"{seconds:.0f} s" if seconds >= 1 else f"{seconds:.2f} s"


def table_of(
    headings: Sequence[str], rows: Iterable[Sequence[Text | str]], names: int = 1
) -> Table:
    """Make a table whose first `names` columns hold names, and the others figures."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, heading in enumerate(headings):
        table.add_column(
            plain(heading), justify="left" if index < names else "right", overflow="fold"
        )
    for row in rows:
        table.add_row(*(cell if isinstance(cell, Text) else plain(cell) for cell in row))
    return table


def show_results(run: Run, console: Console) -> None:
    """Print the table of scores and what failed."""
    if run.optimistic:
        how = "paper protocol: optimistic, because selection saw the rows that it is scored on"
    else:
        how = f"nested, {resampling(run)}"
    console.print(plain(f"{run.suite.name}: {run.suite.metric.name}, {how}", "bold"), end="\n\n")
    if len(run.datasets) > MAX_DATASETS:
        console.print(_means(run), "")
    else:
        for names in _pages(run, console.width):
            console.print(_scores(run, names), "")
    show_cautions(run, console)
    failed = [result for result in run.all_results if result.status == "failed"]
    for result in failed[:MAX_FAILURES]:
        cause = result.failures[0].error.partition("\n")[0]
        count = f"{len(result.failures)} of {result.jobs} jobs"
        line = f"{result.method.name} failed on {result.dataset.name} ({count}): {cause}"
        console.print(plain(line, "red"), soft_wrap=True)
    if len(failed) > MAX_FAILURES:
        console.print(f"The report lists {len(failed) - MAX_FAILURES} more failures.")


def show_cautions(run: Run, console: Console, method: str | None = None) -> None:
    """Print the estimates with whole batches held out, and what only the results show."""
    for text in list_batch_estimates(run, method):
        console.print(plain(text, "bold"), soft_wrap=True)
    for text in list_result_findings(run):
        console.print(plain(text, "yellow"), soft_wrap=True)


def show_report_path(folder: Path, console: Console) -> None:
    console.print(plain(f"Report: {folder / 'report.html'}"), soft_wrap=True)


def _pages(run: Run, width: int) -> list[list[str]]:
    """Put as many data sets side by side as the terminal has room for."""
    room = width - min(width // 2, max(len(method.name) for method in run.methods))
    pages: list[list[str]] = [[]]
    for dataset in run.datasets:
        if pages[-1] and sum(max(len(name), 6) + 2 for name in [*pages[-1], dataset.name]) > room:
            pages.append([])
        pages[-1].append(dataset.name)
    return pages


def _scores(run: Run, names: list[str]) -> Table:
    columns = [[run.result(name, method.name) for method in run.methods] for name in names]
    cells = [[_cell(result, column, run) for result in column] for column in columns]
    rows = zip((method.name for method in run.methods), *cells, strict=True)
    return table_of(["method", *names], rows)


def _means(run: Run) -> Table:
    rows: list[list[Text | str]] = []
    for method in run.methods:
        scores = [run.result(dataset.name, method.name).score for dataset in run.datasets]
        known = [score for score in scores if score is not None]
        lacking = Text(f"no score on {len(scores) - len(known)}", "red")
        cell = Text(run.suite.metric.format(fmean(known))) if scores == known else lacking
        rows.append([method.name, cell])
    return table_of(["method", f"mean of {len(run.datasets)} data sets"], rows)


def _cell(result: Result, rivals: list[Result], run: Run) -> Text:
    if result.score is None:
        return Text(result.status, "red")
    scores = [rival.score for rival in rivals if rival.score is not None]
    best = max(scores) if run.suite.metric.higher_is_better else min(scores)
    return Text(run.suite.metric.format(result.score), "bold green" if result.score == best else "")
