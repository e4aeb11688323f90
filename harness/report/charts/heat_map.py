"""Genes by samples, coloured by z-score, under tracks that annotate the samples."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.transforms import Affine2D

from harness.report.charts.canvas import (
    COLUMN_WIDTH,
    FONT_SIZE,
    MUTED,
    new_chart,
    shorten,
    text_width,
)

MAX_SAMPLES = 300
"""More columns than this would be thinner than a pixel."""
_LIMIT = 2.5
_ROW_HEIGHT, _FONT_SIZE = 9, 7
_KEY_HEIGHT = 11


class Track(NamedTuple):
    """One annotation of the samples."""

    name: str
    colours: list[str]
    """One for each sample."""
    legend: dict[str, str]
    """The colour of each label that the legend shows."""
    labels: list[str] | None = None
    """One for each sample, or None if the colours stand for numbers."""


class _Entry(NamedTuple):
    """A legend entry: its label, its offset from the left in points, and its colour if any."""

    row: int
    x: float
    text: str
    colour: str | None


def heat_map_chart(genes: list[str], tracks: Sequence[Track], values: list[list[float]]) -> Figure:
    """Draw `values`, which is genes × samples."""
    samples = len(values[0])
    shown = np.linspace(0, samples - 1, min(samples, MAX_SAMPLES)).round().astype(int)
    names = [shorten(name, 100) for name in [*(track.name for track in tracks), *genes]]
    left = max(map(_width, [*names, "z-score"])) + 8
    legend = _lay_out_legend(tracks, left)
    bottom = 30 + _KEY_HEIGHT * (legend[-1].row + 1)
    top, rows = -len(tracks) - 0.3, len(genes)
    height = _ROW_HEIGHT * (rows - top)
    figure, axes = new_chart(height, left, right=4, top=4, bottom=bottom, width=COLUMN_WIDTH)
    strips = [[to_rgb(track.colours[sample]) for sample in shown] for track in tracks]
    axes.imshow(strips, extent=(0, 1, -0.3, top), aspect="auto", interpolation="none")
    axes.hlines(top + np.arange(1, len(tracks)), 0, 1, "white", linewidth=0.8)
    z = np.nan_to_num(np.array(values, float)[:, shown])
    image = axes.imshow(z, "RdBu_r", extent=(0, 1, rows, 0), aspect="auto", interpolation="none")
    image.set_clim(-_LIMIT, _LIMIT)
    axes.set(xlim=(0, 1), ylim=(rows, top))
    axes.set_axis_off()
    for row, name in zip([*top + np.arange(len(tracks)), *range(rows)], names, strict=True):
        _label_row(axes, row + 0.5, name)
    key = axes.inset_axes((0.03, rows + 0.7, 0.4, 0.7), transform=axes.transData)
    figure.colorbar(image, key, orientation="horizontal", ticks=[-_LIMIT, 0, _LIMIT])
    key.tick_params(labelsize=_FONT_SIZE, pad=2)
    _label_row(axes, rows + 1.05, "z-score")
    _draw_legend(figure, legend, bottom - 32)
    return figure


def _width(text: str) -> float:
    return text_width(text) * _FONT_SIZE / FONT_SIZE


def _label_row(axes: Axes, row: float, name: str) -> None:
    axes.text(-0.02, row, name, ha="right", va="center_baseline", size=_FONT_SIZE)


def _lay_out_legend(tracks: Sequence[Track], left: float) -> list[_Entry]:
    """Give each track a line of its own, and more lines if its labels need them."""
    entries, row = [], 0
    for track in tracks:
        entries.append(_Entry(row, left - 4, shorten(track.name, 100), None))
        x = left
        for label, colour in track.legend.items():
            text = shorten(label or "unknown", 120)
            if x > left and x + _width(text) + 12 > COLUMN_WIDTH:
                row, x = row + 1, left
            entries.append(_Entry(row, x, text, colour))
            x += _width(text) + 17
        row += 1
    return entries


def _draw_legend(figure: Figure, entries: list[_Entry], top: float) -> None:
    points = Affine2D().scale(1 / 72) + figure.dpi_scale_trans
    for row, x, text, colour in entries:
        y = top - _KEY_HEIGHT * row
        if colour:
            box = Rectangle((x, y - 3), 6, 6, fc=colour, ec=MUTED, lw=0.3, transform=points)
            figure.add_artist(box)
        x, side = (x + 9, "left") if colour else (x, "right")
        figure.text(x, y, text, ha=side, va="center_baseline", size=_FONT_SIZE, transform=points)
