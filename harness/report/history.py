"""The page of trends over many runs."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from harness.analysis.differences import Key
from harness.analysis.trends import WINDOW, Trend
from harness.report.charts.series import series_chart
from harness.report.document import Block, Figure, Figures, Heading, Paragraph, Table
from harness.report.wording import counted
from harness.store.record import Run

MAX_CHARTED = 60
"""The most results that get a chart. Those that changed come first."""


def history_blocks(runs: list[Run], trends: dict[Key, Trend]) -> Iterator[Block]:
    changes = sorted(
        (-number, (*key, text))
        for key, trend in trends.items()
        for number, text in (*trend.changes.items(), *trend.steps.items())
    )
    yield Heading("Changes")
    yield Paragraph(
        f"{counted(len(runs), 'run')}, {counted(len(changes), 'change')}. A ring in a chart marks "
        "the first run of a change, and a gap a run without that figure. A step in CPU time is "
        f"marked once {WINDOW} runs on each side of it, all on one machine, agree."
    )
    if changes:
        rows = [[f"{-number}: {_name(runs[-number - 1])}", *rest] for number, rest in changes]
        yield Table(["First run", "Data set", "Method", "Change"], rows, names=4)

    figures: dict[str, list[Figure]] = defaultdict(list)
    changed_first = sorted(trends, key=lambda key: not (trends[key].changes or trends[key].steps))
    charted = set(changed_first[:MAX_CHARTED])
    for number, (key, trend) in enumerate(trends.items()):
        if key in charted:
            figures[key[0]] += _figures(number, key[1], trend, runs)
    if len(trends) > len(charted):
        text = f"{len(charted)} of {len(trends):,} results are charted, first those that changed."
        yield Paragraph(text, "note")
    for dataset, charts in figures.items():
        yield Heading(dataset)
        yield Figures(charts) if charts else Paragraph("No run has a score.")

    yield Heading("Runs")
    yield Table(
        ["Run", "Started", "Commit", "Machine", "Versions that changed"],
        [_run_row(runs, index) for index in range(len(runs))],
        names=5,
    )


def _name(run: Run) -> str:
    path = run.folder.absolute()
    return path.parent.name if path.name == "results.json" else path.name


def _figures(index: int, method: str, trend: Trend, runs: list[Run]) -> Iterator[Figure]:
    if trend.scores:
        label = " or ".join(dict.fromkeys(runs[number - 1].score_label for number in trend.scores))
        chart = partial(series_chart, trend.scores, trend.changes, len(runs), label)
        yield Figure(f"score-{index}", f"{method}: score", "", chart)
    if trend.seconds:
        machines = {runs[number - 1].launch.machine for number in trend.seconds}
        caption = f"From {len(machines)} machines." if len(machines) > 1 else ""
        chart = partial(
            series_chart, trend.seconds, trend.steps, len(runs), "CPU seconds", from_zero=True
        )
        yield Figure(f"time-{index}", f"{method}: CPU time", caption, chart)


def _run_row(runs: list[Run], index: int) -> list[str]:
    launch, earlier = runs[index].launch, runs[index - 1].launch.versions if index else {}
    versions = [f"{name} {v}" for name, v in launch.versions.items() if earlier.get(name) != v]
    where = (launch.commit or "")[:10], (launch.machine or "")[:8]
    return [f"{index + 1}: {_name(runs[index])}", launch.started, *where, ", ".join(versions)]
