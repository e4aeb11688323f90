"""The chart of one value over a series of runs."""

from math import nan

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from harness.report.charts.canvas import BLUE, ORANGE, add_dot, dot_style, new_chart, shorten

HEIGHT = 100
MAX_DOTS = 60


def series_chart(
    values: dict[int, float], marks: dict[int, str], runs: int, label: str, from_zero: bool = False
) -> Figure:
    """Draw `values` and `marks`, both by run from 1. A mark without a value sits at the bottom."""
    figure, axes = new_chart(HEIGHT, 54, top=12)
    numbers = range(1, runs + 1)
    axes.plot(numbers, [values.get(run, nan) for run in numbers], color=BLUE, linewidth=1.2)
    low, high = min(values.values()), max(values.values())
    margin = max(0.1 * (high - low), 0.01)
    bottom, top = (0, 1.1 * high) if from_zero else (low - margin, high + margin)
    for run, text in marks.items():
        axes.axvline(run, color=ORANGE, linewidth=0.8)
        ring = dot_style(ORANGE, 10, hollow=True)
        add_dot(axes, run, values.get(run, bottom), f"run {run}: {text}", ring)
    for run, value in values.items():
        if runs <= MAX_DOTS or run + 1 not in values:
            add_dot(axes, run, value, f"run {run}: {value:.4g}", dot_style(BLUE, 3))
    axes.set(xlim=(0.5, runs + 0.5), ylim=(bottom, top), xlabel="run")
    axes.set_ylabel(shorten(label, HEIGHT + 20))
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
    axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axes.grid()
    return figure
