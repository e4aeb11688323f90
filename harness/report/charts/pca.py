"""Samples on their first two principal components."""

from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from harness.report.charts.canvas import COLUMN_WIDTH, MUTED, Key, dot_style, new_chart
from harness.report.charts.heat_map import Track

_MARKERS = "osD^v"


def pca_chart(points: list[list[float]], explained: list[float], track: Track) -> Figure:
    """Draw a marker for each sample, in its colour on the track."""
    markers = "o" if track.labels is None else _MARKERS
    size = float(np.clip(50 / len(points) ** 0.5, 1.5, 4.5))
    styles: dict[str, dict[str, Any]] = {
        label: dot_style(colour) | {"marker": marker, "markeredgewidth": 0}
        for (label, colour), marker in zip(track.legend.items(), cycle(markers))
    }
    keys: list[Key] = [(label or "unknown", style) for label, style in styles.items()]
    figure, axes = new_chart(200, 40, keys, right=12, bottom=34, width=COLUMN_WIDTH)
    if track.labels is None:
        x, y = np.array(points).T
        axes.scatter(x, y, size**2, track.colours, edgecolors=MUTED, linewidths=0.2)
    else:
        for label, style in styles.items():
            x, y = np.array(points)[np.array(track.labels) == label].T
            axes.plot(x, y, **style, alpha=0.85)[0].set_markersize(size)
    axes.set(xlabel=f"PC1 ({explained[0]:.1%})", ylabel=f"PC2 ({explained[1]:.1%})")
    for axis in axes.xaxis, axes.yaxis:
        axis.set_major_locator(MaxNLocator(5, integer=True))
    axes.spines["left"].set_visible(True)
    axes.tick_params(length=2.5)
    return figure
