"""Sorts the results of a `grid` into tables, curves and the chart of sensitivity."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from functools import partial
from statistics import fmean
from typing import NamedTuple

from harness.analysis.within import Entry
from harness.plugins.objects import describe_value
from harness.report.charts.rows import spread_chart
from harness.report.document import Figure
from harness.report.wording import limit_note
from harness.store.record import MethodRecord, Run

MAX_UNGROUPED = 8
"""More methods than this are set out by size and classifier, where a grid varies those."""
MAX_OPTIONS = 6
MAX_VALUES = 12

_SIZES = "size", "selector.k", "cutoff.k", "strategy.max_features"
_MODELS = "classifier", "regressor"


class Group(NamedTuple):
    """Methods that are shown side by side."""

    title: str
    methods: dict[str, MethodRecord]
    """By the heading of their column."""
    size: int | None = None


def group_methods(run: Run) -> list[Group]:
    """Group the methods of grids by size and classifier, for one table each."""
    if len(run.methods) > MAX_UNGROUPED:
        for paths in (*_MODELS, *_SIZES), _SIZES, _MODELS:
            if groups := _group_by(paths, run.methods):
                return groups
    return [Group("", {method.name: method for method in run.methods})]


def curve_of(method: MethodRecord) -> str | None:
    """Return the name shared by the methods that differ from this one only in size, or None."""
    return None if _size_of(method) is None else _name_without(method, _SIZES)


def sensitivity_figures(rows: dict[str, list[Entry]], run: Run, note: str) -> Iterator[Figure]:
    """Yield a chart of the score at each value of each option other than the size."""
    scores: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for method in (each for each in run.methods if each.name in rows):
        for path, value in method.options.items():
            if path not in _SIZES:
                score = fmean(entry.score for entry in rows[method.name])
                scores[f"{method.family}: {path}"][describe_value(value)].append(score)
    varied = {name: list(values.items()) for name, values in scores.items() if len(values) > 1}
    if not varied:
        return
    shown = {name: _thinned(varied[name]) for name in list(varied)[:MAX_OPTIONS]}
    caption = note + limit_note(len(varied), MAX_OPTIONS, "options", "first")
    caption += "Strokes show the results with that value, and dots their mean."
    chart = partial(spread_chart, shown, run.score_label, from_zero=False)
    yield Figure("sensitivity", "Sensitivity to the options", caption, chart)


def _thinned(values: list[tuple[str, list[float]]]) -> list[tuple[str, list[float]]]:
    """Keep evenly spaced values of a long list."""
    return values[:: -(-len(values) // MAX_VALUES)]


def _group_by(paths: Collection[str], methods: list[MethodRecord]) -> list[Group]:
    """Return a group for each setting of the paths that methods share, or none if under two."""
    members: dict[tuple[str, int], list[MethodRecord]] = defaultdict(list)
    for method in methods:
        models = [method.option(path) for path in _MODELS if path in paths]
        size = _size_of(method) if _SIZES[0] in paths else None
        members[next(filter(None, models), ""), size or 0].append(method)
    shared = [key for key, each in members.items() if any(key) and len(each) > 1]
    if len(shared) < 2:
        return []
    order = list(dict.fromkeys(model for model, _ in shared))
    groups = []
    for model, size in sorted(shared, key=lambda key: (order.index(key[0]), key[1])):
        title = " and ".join(filter(None, [f"{size:,} features" if size else "", model]))
        groups.append(Group(title, _by_heading(members.pop((model, size)), paths), size or None))
    others = {method.name for each in members.values() for method in each}
    if others:
        groups.append(Group("Other methods", {m.name: m for m in methods if m.name in others}))
    return groups


def _by_heading(methods: list[MethodRecord], paths: Collection[str]) -> dict[str, MethodRecord]:
    """Head each column with what sets its method apart within the group."""
    headings = [_name_without(method, paths) for method in methods]
    if len({method.family for method in methods}) == 1:
        headings = [each.removeprefix(f"{methods[0].family}-") for each in headings]
    if max(Counter(headings).values()) > 1:
        headings = [method.name for method in methods]
    return dict(zip(headings, methods, strict=True))


def _size_of(method: MethodRecord) -> int | None:
    return next((method.options[path] for path in _SIZES if path in method.options), None)


def _name_without(method: MethodRecord, paths: Collection[str]) -> str:
    values = (describe_value(value) for path, value in method.options.items() if path not in paths)
    return "-".join([method.family or method.name, *values])
