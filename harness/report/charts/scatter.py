"""Scatter and line charts."""

from collections.abc import Iterator
from itertools import cycle, pairwise, product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D, Bbox

from harness._utils.text import format_number
from harness.report.charts.canvas import (
    BLUE,
    COLOURS,
    FONT_SIZE,
    INK,
    MUTED,
    Point,
    add_dot,
    dot_style,
    label_amounts,
    new_chart,
    shorten,
    text_width,
)

HEIGHT = 200


def scatter_chart(
    lines: dict[str, list[Point]],
    points: dict[str, Point],
    x_label: str,
    y_label: str,
    marked: bool = True,
    levels: dict[str, float] | None = None,
) -> Figure:
    """Draw lines and horizontal `levels` with a legend, and points, named where there is room."""
    looks: Iterator[dict[str, Any]] = (
        {"color": c, "linestyle": dash} for dash in ("-", "--") for c in COLOURS
    )
    styles = dict(zip(lines, cycle(looks)))
    level_style: dict[str, Any] = {"color": MUTED, "linestyle": ":"}
    keys = [*styles.items(), *((name, level_style) for name in levels or {})]
    figure, axes = new_chart(HEIGHT if len(lines) <= 5 else 1.4 * HEIGHT, keys=keys)
    for level in (levels or {}).values():
        axes.axhline(level, **level_style)
    for name, line in lines.items():
        axes.plot(*zip(*line, strict=True), linewidth=1.3, **styles[name])
        for x, y in line if marked else line[-1:]:
            add_dot(
                axes, x, y, f"{name}: {format_number(y)}", dot_style(styles[name]["color"], 3.5)
            )
    for name, (x, y) in points.items():
        add_dot(axes, x, y, f"{name}: {format_number(y)}", dot_style(INK if lines else BLUE))
    everything = [*points.values(), *(point for line in lines.values() for point in line)]
    label_amounts(axes, [x for x, _ in everything], x_label)
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.set_ylabel(shorten(y_label, HEIGHT))
    axes.autoscale(axis="y")
    axes.grid()
    _name_points(axes, points, list(lines.values()))
    return figure


def _name_points(axes: Axes, points: dict[str, Point], lines: list[list[Point]]) -> None:
    """Write each name beside its point, unless it would cover a point, a line or another name."""
    axes.get_ylim()  # settles the limits, on which the transform depends
    scale = Affine2D().scale(72 / axes.figure.dpi)
    to_points, frame = axes.transData + scale, axes.bbox.transformed(scale).padded(4)
    centres = {name: to_points.transform(point) for name, point in points.items()}
    taken = [Bbox([centre - 2.5, centre + 2.5]) for centre in centres.values()]
    for line in lines if points else []:
        for start, end in pairwise(to_points.transform(line)):
            taken += [Bbox([each, each + 0.1]) for each in np.linspace(start, end, 12)]
    for name, (x, y) in centres.items():
        text = shorten(name, 110)
        width = text_width(text)
        for rise, shift in product((0, 7, -7), (5, -5 - width)):
            box = Bbox.from_bounds(x + shift, y + rise - FONT_SIZE / 2, width, FONT_SIZE)
            if (
                frame.contains(*box.p0)
                and frame.contains(*box.p1)
                and not box.count_overlaps(taken)
            ):
                taken.append(box)
                offset, side = ((5, rise), "left") if shift > 0 else ((-5, rise), "right")
                axes.annotate(
                    text, points[name], offset, textcoords="offset points", ha=side, va="center"
                )
                break
