"""Writes everything that is derived from a run's store."""

import json
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from threading import Lock, Thread

from harness.report.folder import OCCASIONAL_EXPORTS, check_store_files, open_run_folder
from harness.store import results
from harness.store.record import DatasetRecord, Run

_importing = Lock()


def prepare_reports(folder: Path, datasets: Sequence[DatasetRecord]) -> None:
    """Refuse a folder that cannot take the run, and import what reports need beside the work."""
    check_store_files(folder)
    open_run_folder(folder, datasets)

    def import_early() -> None:
        with suppress(Exception):  # `write_reports` imports them again, and reports the cause
            _import_libraries(len(datasets))

    Thread(target=import_early, daemon=True).start()


def write_reports(
    run: Run,
    folder: Path,
    figure_kinds: Sequence[str] = (),
    all_charts: bool = False,
    with_sd: bool = False,
) -> None:
    """Write the reports. Charts are written as SVG, and also in each of `figure_kinds`."""
    output = open_run_folder(folder, run.datasets, figure_kinds)
    output.save({results.FILE: json.dumps(results.to_results(run)) + "\n"})
    _import_libraries(len(run.datasets))
    from harness.analysis.findings import analyse
    from harness.report.charts.render import render_figures
    from harness.report.content import content
    from harness.report.document import figures_in
    from harness.report.exports import exports
    from harness.report.html import to_html
    from harness.report.markdown import to_markdown

    findings = analyse(run)
    tables = {f"exports/{name}": text for name, text in exports(findings, with_sd)}
    output.save({**tables})
    blocks = list(content(findings, all_charts))
    charts = render_figures(list(figures_in(blocks)), ["svg", *figure_kinds])
    title = run.suite.name
    pages = {"report.md": to_markdown(title, blocks), "report.html": to_html(title, blocks, charts)}
    output.save({**charts, **pages})
    for name in output.names:
        if (
            name.endswith(("svg", *figure_kinds, *OCCASIONAL_EXPORTS))
            and name not in charts | tables
        ):
            output.discard(name)


def _import_libraries(datasets: int) -> None:
    with _importing:  # two threads in one package could each see it half imported
        import_module("harness.report.content")
        import_module("matplotlib.backends.backend_svg")
        import_module("scipy.stats" if datasets > 1 else "scipy.special")
