"""The critical-difference diagram."""

from math import ceil

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from harness.report.charts.canvas import (
    GREY,
    ORANGE,
    ROW_HEIGHT,
    WIDTH,
    new_chart,
    shorten,
    text_width,
)

BAR_GAP = 5


def critical_difference_chart(ranks: dict[str, float], bars: list[range], label: str) -> Figure:
    """Draw the methods at their mean ranks. A bar joins methods that do not differ."""
    count, values = len(ranks), list(ranks.values())
    names = [f"{shorten(name, 110)} ({rank:.2f})" for name, rank in ranks.items()]
    on_left = ceil(count / 2)
    left, right = _margin(names[:on_left]), _margin(names[on_left:])
    if WIDTH - left - right < max(9 * count, 100):  # no room for names on both sides
        on_left, left, right = count, _margin(names), 12
    first_row = BAR_GAP * len(bars) + 16
    height = first_row + ROW_HEIGHT * (on_left - 0.5)
    figure, axes = new_chart(height, left, right=right, top=34, bottom=4)
    axes.set(xlim=(1, count), ylim=(height, 0), yticks=[], xlabel=shorten(label, WIDTH - 80))
    axes.spines["top"].set_visible(True)
    axes.spines["bottom"].set_visible(False)
    axes.xaxis.set(ticks_position="top", label_position="top")
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True))
    axes.tick_params(length=3)
    for index, (name, rank) in enumerate(zip(names, values, strict=True)):
        row, edge, side = (index, 1, -1) if index < on_left else (count - 1 - index, count, 1)
        y = first_row + ROW_HEIGHT * row
        axes.plot([rank, rank, edge], [0, y, y], color=GREY, linewidth=0.8, clip_on=False)
        align = "right" if side < 0 else "left"
        axes.annotate(
            name, (edge, y), (4 * side, 0), textcoords="offset points", ha=align, va="center"
        )
    for row, bar in enumerate(bars):
        ends, y = [values[bar[0]], values[bar[-1]]], 8 + BAR_GAP * row
        axes.plot(ends, [y, y], color=ORANGE, linewidth=2.5, marker="s", ms=1.5, clip_on=False)
    return figure


def _margin(names: list[str]) -> float:
    return max(map(text_width, names)) + 10
