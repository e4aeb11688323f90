"""Chooses the charts that say something about a run, and gathers their data."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from statistics import fmean

import numpy as np

from harness.analysis.findings import Findings
from harness.analysis.within import Entry
from harness.report.charts.canvas import COLOURS, Point
from harness.report.charts.ranks import critical_difference_chart
from harness.report.charts.rows import (
    Difference,
    Estimate,
    differences_chart,
    estimates_chart,
    shares_chart,
    spread_chart,
)
from harness.report.charts.scatter import scatter_chart
from harness.report.document import Figure
from harness.report.folder import DATASET_CHARTS, figure_stem
from harness.report.grids import curve_of, sensitivity_figures
from harness.report.searches import search_figures
from harness.report.wording import (
    directed_label,
    feature_labels,
    interval,
    limit_note,
    quoted,
    resampling,
)
from harness.store.record import Run

MAX_CHARTS = 12
"""The most charts for all the single data sets together. Each takes about 0.1 s to draw."""
MAX_RANKED = 20
MAX_SWEEPS = 2 * len(COLOURS)
MAX_LINES = len(COLOURS)
MAX_WEIGHTED = 4
MAX_FEATURES = 20
CURVE_POINTS = 60


def ranking_figures(findings: Findings) -> Iterator[Figure]:
    """Yield the charts of the tests across data sets."""
    ranking, label = findings.ranking, findings.run.score_label
    if ranking is None:
        return
    if tests := ranking.pooled:
        decided = {*tests.ahead, *tests.behind}
        rows = [Difference(name, *ranking.lead(name), name in decided) for name in ranking.names]
        keys = ("not told apart", "differs") if tests.control else ("may be the best", "cannot be")
        caption = "On these data sets. The lines are simultaneous 95% intervals."
        chart = partial(differences_chart, rows, f"difference in mean {label}", keys)
        yield Figure("differences", f"Against {quoted(ranking.reference)}", caption, chart)
    if len(ranking.names) <= MAX_RANKED and (diagram := ranking.diagram()):
        caption = "For other data sets. A bar joins methods that do not differ by Wilcoxon's test."
        chart = partial(critical_difference_chart, *diagram, f"mean rank by {label}")
        yield Figure("ranks", "Critical-difference diagram", caption, chart)


def overview_figures(findings: Findings) -> list[Figure]:
    """Return the charts of means over the data sets."""
    rows, run = findings.complete, findings.run
    sensitivity = sensitivity_figures(rows, run, _mean_note(rows)) if rows else ()
    return [*_sizes(rows, run), *sensitivity, *_costs(rows, run)]


def dataset_figures(findings: Findings, all_charts: bool) -> list[list[Figure]]:
    """Return each data set's charts. A kind is drawn for all sets or none, within `MAX_CHARTS`."""
    by_dataset = []
    for standing in findings.standings:
        entries = list(standing.entries.values())
        makers = (_scores, _features, _curves, _weights) if entries else ()
        figures = [figure for make in makers for figure in make(entries, findings.run)]
        by_dataset.append([*figures, *search_figures(standing)])
    kinds, room = set(), MAX_CHARTS
    for kind in DATASET_CHARTS:
        count = sum(figure.name == kind for figures in by_dataset for figure in figures)
        if all_charts or count <= room:
            kinds.add(kind)
            room -= count
    stems = [figure_stem(index, each.name) for index, each in enumerate(findings.run.datasets)]
    return [
        [each._replace(name=f"{stem}-{each.name}") for each in figures if each.name in kinds]
        for stem, figures in zip(stems, by_dataset, strict=True)
    ]


def _scores(entries: list[Entry], run: Run) -> Iterator[Figure]:
    estimates = [
        Estimate(
            entry.name,
            entry.score,
            *interval(entry),
            None if run.optimistic else entry.result.search_score,
            entry.result.shuffled_scores,
        )
        for entry in entries
    ]
    if len(entries) > 1 or estimates[0].search_score is not None or estimates[0].shuffled:
        lines = "one standard deviation between runs" if run.optimistic else "95% intervals"
        chart = partial(estimates_chart, estimates, directed_label(run))
        yield Figure("scores", "Scores", f"Lines show {lines}.", chart)


def _features(entries: list[Entry], run: Run) -> Iterator[Figure]:
    dataset = entries[0].result.dataset
    entry = next((e for e in entries if 0 < e.size < len(dataset.features)), None)
    if entry:
        top = list(entry.frequencies.items())[:MAX_FEATURES]
        names = feature_labels(
            [(dataset.features[index], dataset.names[index]) for index, _ in top]
        )
        shares = [(name, share) for name, (_, share) in zip(names, top, strict=True)]
        label = f"selected in % of {len(entry.subsets):,} {'runs' if run.optimistic else 'folds'}"
        caption = f"By {quoted(entry.name)}, over {resampling(run)}."
        yield Figure(
            "features", "Most often selected", caption, partial(shares_chart, shares, label)
        )


def _sizes(rows: dict[str, list[Entry]], run: Run) -> Iterator[Figure]:
    families, points = _by_family(rows, lambda entry: entry.size)
    sizes = {round(size) for line in (points.values(), *families.values()) for size, _ in line}
    if len(sizes) < 2:
        return
    lines = dict(list(families.items())[:MAX_SWEEPS])
    caption = _mean_note(rows) + limit_note(len(families), MAX_SWEEPS, "sweeps")
    if lines:
        caption += "The best of many sizes is slightly optimistic."
    # All the features lie so far to the right that they would squeeze the sweeps.
    levels = {
        name: points.pop(name)[1]
        for name in list(points)
        if lines and all(entry.size == len(entry.result.dataset.features) for entry in rows[name])
    }
    labels = "features selected", run.score_label
    chart = partial(scatter_chart, lines, points, *labels, levels=levels)
    yield Figure("size", "Score against panel size", caption, chart)


def _costs(rows: dict[str, list[Entry]], run: Run) -> Iterator[Figure]:
    if len(rows) < 2:
        return
    families, points = _by_family(rows, lambda e: 1000 * e.result.cpu_seconds / len(e.result.folds))
    lines = dict(list(families.items())[:MAX_SWEEPS])
    caption = _mean_note(rows) + limit_note(len(families), MAX_SWEEPS, "sweeps")
    caption += "Points are named where there is room."
    if any(result.reused for result in run.results):
        caption += " Some timings are reused from an earlier start."
    chart = partial(scatter_chart, lines, points, "CPU milliseconds per job", run.score_label)
    yield Figure("cost", "Score against cost", caption, chart)


def _by_family(
    rows: dict[str, list[Entry]], x_of: Callable[[Entry], float]
) -> tuple[dict[str, list[Point]], dict[str, Point]]:
    """Return a line of mean scores for each sweep, and a point for each other method."""
    families, points = defaultdict(list), {}
    members = Counter(curve_of(entries[0].result.method) for entries in rows.values())
    for name, entries in rows.items():
        point = fmean(map(x_of, entries)), fmean(entry.score for entry in entries)
        family = curve_of(entries[0].result.method)
        if family is not None and members[family] > 1:
            families[family].append(point)
        else:
            points[name] = point
    return {name: sorted(line) for name, line in families.items()}, points


def _mean_note(rows: dict[str, list[Entry]]) -> str:
    count = len(next(iter(rows.values())))
    return f"Means over {count} data sets. " if count > 1 else ""


def _curves(entries: list[Entry], run: Run) -> Iterator[Figure]:
    searches = [e for e in entries if all(fold.curve for fold in e.result.folds)]
    axes = [("progress", "evaluations")] if searches else []
    # Subsets differ in size, so the count of evaluations alone does not tell their cost.
    if sum(not entry.result.folds[0].weights for entry in searches) > 1:
        axes.append(("progress-cost", "features in all evaluated subsets"))
    caption = limit_note(len(searches), MAX_LINES, "searches")
    caption += "The search's own score, averaged over its jobs. It is optimistic."
    for axis, (name, label) in enumerate(axes):
        lines = {entry.name: _mean_curve(entry, axis) for entry in searches[:MAX_LINES]}
        chart = partial(
            scatter_chart, lines, {}, label, f"{run.suite.metric.name} (optimistic)", marked=False
        )
        yield Figure(name, "Best so far, by cost" if axis else "Best so far", caption, chart)


def _mean_curve(entry: Entry, axis: int) -> list[Point]:
    """Average over evaluations (axis 0) or cost (1). An ended search keeps its last score."""
    folds = entry.result.folds
    start = max(1, *(fold.curve[0][axis] for fold in folds))
    end = max(start, *((fold.evaluations, fold.cost)[axis] for fold in folds))
    steps = np.unique(np.ceil(np.geomspace(start, end, CURVE_POINTS)))
    total = np.zeros(len(steps))
    for fold in folds:
        curve = np.array(fold.curve)
        total += curve[curve[:, axis].searchsorted(steps, "right") - 1, 2]
    return list(zip(steps.tolist(), (total / len(folds)).tolist(), strict=True))


def _weights(entries: list[Entry], run: Run) -> Iterator[Figure]:
    weighted = [e for e in entries if all(any(f.weights or ()) for f in e.result.folds)]
    # The jobs of a tuned method may each weigh other measures.
    weighted = [entry for entry in weighted if "measures" in entry.result.method.spec]
    groups = {}
    for entry in weighted[:MAX_WEIGHTED]:
        weights = np.array([fold.weights for fold in entry.result.folds], float)
        weights /= np.abs(weights).sum(axis=1, keepdims=True)
        measures = [measure["name"] for measure in entry.result.method.spec["measures"]]
        groups[entry.name] = list(zip(measures, weights.T.tolist(), strict=True))
    if groups:
        caption = limit_note(len(weighted), MAX_WEIGHTED, "searches")
        caption += "Strokes show the weights that single jobs chose, and dots their mean."
        chart = partial(spread_chart, groups, "share of the total weight")
        yield Figure("weights", "Weights of the measures", caption, chart)
