"""Charts with one named row for each method, measure or feature."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from harness._utils.text import format_number
from harness.report.charts.canvas import (
    BLUE,
    GREY,
    MUTED,
    ORANGE,
    ROW_HEIGHT,
    WIDTH,
    Key,
    add_dot,
    dot_style,
    new_chart,
    shorten,
    text_width,
)

_STROKE: dict[str, Any] = {"marker": "|", "linestyle": "", "color": GREY, "markersize": 6}


class Estimate(NamedTuple):
    name: str
    score: float
    low: float
    high: float
    search_score: float | None = None
    shuffled: Sequence[float] = ()


class Difference(NamedTuple):
    name: str
    value: float
    margin: float | None
    significant: bool


def new_row_chart(
    names: Sequence[str], label: str, keys: Sequence[Key] = ()
) -> tuple[Figure, Axes]:
    """Return a chart whose rows, from y = 0 at the top, bear these names."""
    names = [shorten(name) for name in names]
    left = max(map(text_width, names)) + 12
    figure, axes = new_chart(ROW_HEIGHT * (len(names) + 0.2), left, keys)
    # Plain texts, because a tick costs five times as much to draw.
    beside = axes.get_yaxis_transform()
    for row, name in enumerate(names):
        axes.text(-0.025, row, name, transform=beside, ha="right", va="center_baseline")
    axes.set(ylim=(len(names) - 0.4, -0.6), yticks=[], xlabel=shorten(label, WIDTH - left))
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.grid(axis="x")
    return figure, axes


def estimates_chart(estimates: list[Estimate], label: str) -> Figure:
    """Draw scores with their intervals, beside the searches' own and those on shuffled labels."""
    score_style, search_style = dot_style(BLUE), dot_style(ORANGE, 7, hollow=True)
    keys: list[Key] = []
    if any(each.search_score is not None for each in estimates):
        keys.append(("search's own (optimistic)", search_style))
    if any(each.shuffled for each in estimates):
        keys.append(("shuffled labels", _STROKE))
    names = [each.name for each in estimates]
    figure, axes = new_row_chart(names, label, [("score", score_style), *keys] if keys else [])
    _add_strokes(axes, [each.shuffled for each in estimates])
    lows, highs = [each.low for each in estimates], [each.high for each in estimates]
    axes.hlines(range(len(estimates)), lows, highs, BLUE, linewidth=1.2)
    for row, each in enumerate(estimates):
        if each.search_score is not None:
            add_dot(axes, each.search_score, row, format_number(each.search_score), search_style)
        add_dot(axes, each.score, row, f"{each.name}: {format_number(each.score)}", score_style)
    axes.autoscale(axis="x")
    return figure


def differences_chart(rows: list[Difference], label: str, keys: tuple[str, str]) -> Figure:
    """Draw differences with their intervals. `keys` names the insignificant and the significant."""
    styles = dot_style(BLUE), dot_style(ORANGE, hollow=True)
    legend = list(zip(keys, styles, strict=True))
    figure, axes = new_row_chart([each.name for each in rows], label, legend)
    axes.axvline(0, color=MUTED, linewidth=0.8)
    lows, highs = ([each.value + side * (each.margin or 0) for each in rows] for side in (-1, 1))
    colours = [styles[each.significant]["color"] for each in rows]
    axes.hlines(range(len(rows)), lows, highs, colours, linewidth=1.2)
    for row, each in enumerate(rows):
        tooltip = f"{each.name}: {format_number(each.value)}"
        add_dot(axes, each.value, row, tooltip, styles[each.significant])
    axes.autoscale(axis="x")
    return figure


def spread_chart(
    groups: dict[str, list[tuple[str, list[float]]]], label: str, from_zero: bool = True
) -> Figure:
    """Draw a row for each item of each group: a stroke for each value and a dot for the mean."""
    rows: list[tuple[str, list[float]]] = []
    headings = {}
    for group, items in groups.items():
        headings[len(rows)] = group
        rows += [("", []), *items]
    figure, axes = new_row_chart([name for name, _ in rows], label)
    if from_zero:
        axes.axvline(0, color=MUTED, linewidth=0.8)
    _add_strokes(axes, [values for _, values in rows])
    for row, (_, values) in enumerate(rows):
        if row in headings:
            axes.annotate(
                shorten(headings[row], WIDTH - 20),
                (0.01, row),
                xycoords=("figure fraction", "data"),
                va="center_baseline",
                color=BLUE,
                bbox={"color": "white", "pad": 1},
            )
        else:
            add_dot(axes, fmean(values), row, format_number(fmean(values)), dot_style(BLUE))
    return figure


def shares_chart(shares: list[tuple[str, float]], label: str) -> Figure:
    """Draw a bar from 0 to 100% for each name."""
    figure, axes = new_row_chart([name for name, _ in shares], label)
    percentages = [100 * share for _, share in shares]
    axes.hlines(range(len(shares)), 0, percentages, BLUE, linewidth=0.7 * ROW_HEIGHT)
    axes.set_xlim(0, 100)
    return figure


def _add_strokes(axes: Axes, rows: Sequence[Sequence[float]]) -> None:
    # Strokes that coincide are drawn once, to keep the file small.
    points = {
        (float(format_number(value)), row) for row, values in enumerate(rows) for value in values
    }
    if points:
        axes.plot(*zip(*sorted(points), strict=True), **_STROKE)
