"""`harness compare`."""

import json
from collections.abc import Iterable
from enum import StrEnum
from math import isfinite
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from harness.errors import InputError

if TYPE_CHECKING:
    from harness.report.document import Block

SIDE = "its folder, its results.json, or a folder of repeated runs."


class Format(StrEnum):
    terminal = "terminal"
    markdown = "markdown"
    json = "json"


def compare(
    base: Annotated[Path, typer.Argument(metavar="BASE", help=f"The earlier run: {SIDE}")],
    new: Annotated[Path, typer.Argument(metavar="NEW", help=f"The run to check: {SIDE}")],
    format: Annotated[Format, typer.Option(help="How to print the verdict.")] = Format.terminal,
    as_json: Annotated[bool, typer.Option("--json", help="Short for --format json.")] = False,
    tolerance: Annotated[
        float, typer.Option(min=0, metavar="X", help="How far a score may fall.")
    ] = 1e-9,
    slowdown: Annotated[
        float,
        typer.Option(
            min=1, metavar="X", help="The ratio by which CPU time or evaluations may rise."
        ),
    ] = 1.25,
    allow_changed_features: Annotated[
        bool,
        typer.Option(
            "--allow-changed-features", help="Do not fail if other features are selected."
        ),
    ] = False,
    speed: Annotated[bool, typer.Option(help="Whether to judge CPU time.")] = True,
) -> None:
    """Check a run for regressions against an earlier one.

    It compares scores, selected features, evaluations and CPU time. The exit status is 1 on a
    regression, and 3 if the runs could not be compared.
    """
    from harness.analysis.differences import Limits
    from harness.analysis.gate import EXIT_STATUS, judge
    from harness.report.markdown import to_markdown
    from harness.report.verdict import TITLES, verdict_blocks, verdict_json
    from harness.store.results import find_runs, read_results

    if not isfinite(tolerance + slowdown):
        raise InputError("--tolerance and --slowdown take finite numbers.")
    before, after = (list(map(read_results, find_runs(side))) for side in (base, new))
    verdict = judge(before, after, Limits(tolerance, slowdown, allow_changed_features, speed))
    if as_json or format is Format.json:
        print(json.dumps(verdict_json(verdict), indent=2))
    elif format is Format.markdown:
        print(to_markdown(TITLES[verdict.outcome], verdict_blocks(verdict)), end="")
    else:
        _show(verdict_blocks(verdict), TITLES[verdict.outcome], verdict.outcome == "pass")
    raise typer.Exit(EXIT_STATUS[verdict.outcome])


def _show(blocks: Iterable["Block"], title: str, passed: bool) -> None:
    from harness.report.document import Heading, Items, Paragraph, Strong, Table
    from harness.report.terminal import make_console, plain, table_of

    console = make_console()
    for block in blocks:
        if isinstance(block, Table):
            rows = [
                [plain(c, "red" if isinstance(c, Strong) else "") for c in row]
                for row in block.rows
            ]
            console.print(table_of(block.headings, rows, block.names), "")
        elif isinstance(block, Heading):
            console.print(plain(block.text, "bold"))
        elif isinstance(block, Items):
            for item in block.items:
                console.print(plain(f"- {item}"), soft_wrap=True)
            console.print()
        elif isinstance(block, Paragraph):
            console.print(plain(block.text), end="\n\n", soft_wrap=True)
    console.print(plain(f"{title}.", "bold green" if passed else "bold red"))
