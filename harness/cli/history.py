"""`harness history`."""

from pathlib import Path
from typing import Annotated

import typer

from harness._utils.paths import OutputFolder
from harness._utils.text import printable
from harness.errors import InputError

TITLE = "History of runs"


def history(
    runs: Annotated[
        list[Path],
        typer.Argument(metavar="DIR", help="Runs' folders, results.json files or folders of runs."),
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The HTML page to write.")] = Path(
        "history.html"
    ),
) -> None:
    """Chart scores and CPU time over many runs.

    The page marks the run in which each change first appears.
    """
    from harness.analysis.trends import in_order, trends
    from harness.report.history import history_blocks
    from harness.report.html import to_html
    from harness.store.results import find_runs, read_results

    output = _open_output(out)
    paths = {path.resolve(): path for given in runs for path in find_runs(given)}
    ordered = in_order(map(read_results, paths.values()))
    found = trends(ordered)
    output.save({out.name: to_html(TITLE, list(history_blocks(ordered, found)))})
    changed = {number for trend in found.values() for number in (*trend.changes, *trend.steps)}
    print(f"Runs: {len(ordered)}. With a change: {len(changed)}. History: {printable(out)}")


def _open_output(out: Path) -> OutputFolder:
    """Refuse any file but an earlier history page."""
    if out.is_dir():
        raise InputError(f"{out}: `--out` names a file, such as history.html.")
    output = OutputFolder(out.parent, ".harness-history")
    output.check([out.name])
    return output
