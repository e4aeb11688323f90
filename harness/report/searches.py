"""Tables and charts of Pareto fronts, logged values and the options that `tune` chose."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial

import numpy as np

from harness.analysis.fronts import fronts_of, mean_front
from harness.analysis.within import Standing
from harness.plugins.objects import describe_value
from harness.report.charts.canvas import COLOURS, Point
from harness.report.charts.scatter import scatter_chart
from harness.report.document import Block, Figure, Folded, Paragraph, Table, table_of_columns
from harness.report.wording import amount, counted, fixed, joined, limit_note

LOG_CHARTS = "log", "log-2"
MAX_FRONTS = len(COLOURS) // 2
MAX_POINTS = 60
MAX_CHOICES = 5


def search_tables(standing: Standing) -> Iterator[Block]:
    """Yield the tables of the fronts and of what the inner folds chose, where there are any."""
    if fronts := fronts_of(standing):
        rows = fronts.values()
        yield table_of_columns(
            {
                "Pareto front of": list(fronts),
                "Subsets": [amount(np.mean(list(map(len, each.own))).item()) for each in rows],
                "Hypervolume, held out": [fixed(each.held_out_volume) for each in rows],
                "Search's own (optimistic)": [fixed(each.own_volume) for each in rows],
            }
        )
        yield Paragraph(
            f"Means over the jobs. The hypervolume covers up to "
            f"{counted(next(iter(rows)).largest, 'feature')}, and more is better. "
            "exports/fronts.csv has every subset.",
            "note",
        )
    if choices := list(_choices(standing)):
        table = Table(["Method", "Option", "Values, with the number of jobs"], choices, names=3)
        yield Folded("What the inner folds chose", [table])


def search_figures(standing: Standing) -> Iterator[Figure]:
    """Yield the charts of the fronts and of the logged values, where there are any."""
    yield from _front_figure(standing)
    yield from _log_figures(standing)


def _choices(standing: Standing) -> Iterator[list[str]]:
    for name, entry in standing.entries.items():
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for fold in entry.result.folds:
            for path, value in (fold.chosen or {}).items():
                counts[path][describe_value(value)] += 1
        for path, values in counts.items():
            texts = (f"{value} ({count:,})" for value, count in values.most_common())
            yield [name, path, joined(texts, MAX_CHOICES)]


def _front_figure(standing: Standing) -> Iterator[Figure]:
    fronts, lines = fronts_of(standing), {}
    for name, each in list(fronts.items())[:MAX_FRONTS]:
        ends = max(front[0][0] for front in each.own), max(front[-1][0] for front in each.own)
        sizes = np.unique(np.geomspace(*ends, MAX_POINTS).round().astype(int)).tolist()
        if each.held_out:
            lines[f"{name}, held out"] = mean_front(each.held_out, sizes)
        lines[f"{name}, own (optimistic)"] = mean_front(each.own, sizes)
    if lines:
        caption = limit_note(len(fronts), MAX_FRONTS, "methods")
        caption += "The mean over the jobs of the front's largest subset within each size."
        chart = partial(scatter_chart, lines, {}, "features", standing.run.suite.metric.name)
        yield Figure("front", "Pareto fronts", caption, chart)


def _log_figures(standing: Standing) -> Iterator[Figure]:
    by_value: dict[str, dict[str, list[Point]]] = defaultdict(dict)
    for method, entry in standing.entries.items():
        logs = [fold.log for fold in entry.result.folds if fold.log]
        for name in dict.fromkeys(name for log in logs for row in log for name in row):
            series = [each for log in logs if (each := [r[name] for r in log if name in r])]
            # A value that only counts the steps, as a generation does, is the chart's other axis.
            if not all((np.diff(each) == 1).all() for each in series):
                by_value[name][method] = _mean_series(series)
    for chart_name, (name, lines) in zip(LOG_CHARTS, by_value.items(), strict=False):
        caption = limit_note(len(lines), len(COLOURS), "searches")
        caption += "Means over the jobs, from their training rows. exports/log.csv has every value."
        shown = dict(list(lines.items())[: len(COLOURS)])
        chart = partial(scatter_chart, shown, {}, "step of the log", name, marked=False)
        yield Figure(chart_name, f"Logged: {name}", caption, chart)


def _mean_series(series: list[list[float]]) -> list[Point]:
    """Average the jobs step by step. A search that has ended keeps its last value."""
    steps = np.unique(np.geomspace(1, max(map(len, series)), MAX_POINTS).round().astype(int))
    means = np.mean([np.take(each, steps - 1, mode="clip") for each in series], axis=0)
    return list(zip(steps.tolist(), means.tolist(), strict=True))
