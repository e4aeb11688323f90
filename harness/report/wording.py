"""Formats numbers, names and phrases for reports."""

import json
from collections import Counter
from collections.abc import Iterable
from typing import Any

from harness.analysis.within import Entry
from harness.core.data.survival import Survival
from harness.core.data.target import Classes, Target
from harness.core.resampling.splitters import Interval
from harness.store.record import MethodRecord, MetricRecord, Run

LOWER_IS_BETTER = " (lower is better)"


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"


def quoted(name: str) -> str:
    return f"“{name}”"


def joined(words: Iterable[str], limit: int = 1000) -> str:
    words = list(words)
    if len(words) > limit + 1:
        words[limit:] = [f"{len(words) - limit:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def named(names: Iterable[str], limit: int = 4) -> str:
    return joined(map(quoted, names), limit)


def limit_note(count: int, limit: int, things: str, which: str = "best") -> str:
    """Say that only some things are shown, if there are more than the limit."""
    return f"The {which} {limit} of {count} {things}. " if count > limit else ""


def fixed(value: float | None, digits: int = 3) -> str:
    return "" if value is None else f"{value:z.{digits}f}"


def amount(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def p_value(p: float | None) -> str:
    if p is None:
        return ""
    return "< 0.001" if p < 0.001 else f"{p:.3f}" if p < 0.0995 else f"{p:.2f}"


def p_phrase(p: float) -> str:
    return f"p {p_value(p)}" if p < 0.001 else f"p = {p_value(p)}"


def bounds(interval: tuple[float, float] | None, metric: MetricRecord) -> str:
    return "" if interval is None else " to ".join(map(metric.format, interval))


def signed(number: str) -> str:
    """Put a plus before a written number that has no minus."""
    return number if number.startswith("-") else f"+{number}"


def interval(entry: Entry) -> tuple[float, float]:
    """Return what a chart draws around a score: under `paper`, one standard deviation."""
    margin = entry.margin or 0
    return entry.interval or (entry.score - margin, entry.score + margin)


def model_of(method: MethodRecord) -> str:
    """Name the model that predicts from a method's features."""
    specs = method.spec["tune"]["method"] if "tune" in method.spec else [method.spec]
    models = (spec.get("classifier") or spec.get("regressor") or {} for spec in specs)
    paths = (str(model.get("path", model.get("name", ""))).partition("(")[0] for model in models)
    return " or ".join(dict.fromkeys(path.rpartition(".")[2] for path in paths))


def feature_labels(features: list[tuple[str, str]]) -> list[str]:
    """Label each (id, name) by its name, with the id where two probes share one."""
    counts = Counter(name for _, name in features)
    return [
        key if key.startswith(name) else name if counts[name] == 1 else f"{name} ({key})"
        for key, name in features
    ]


def scores_by_hits(run: Run) -> bool:
    """Return whether intervals rest on each fold's share of right predictions."""
    intervals = {dataset.splitter.interval for dataset in run.datasets}
    return Interval.UNITS in intervals and run.suite.metric.pooled and has_classes(run)


def directed_label(run: Run) -> str:
    """Name the score, and say so if lower is better."""
    if run.suite.metric.higher_is_better:
        return run.score_label
    return run.score_label + LOWER_IS_BETTER


def has_classes(run: Run) -> bool:
    return all(dataset.outcome == Classes.kind for dataset in run.datasets)


def model_kind(run: Run) -> str:
    """Return what a run's methods predict with: "classifier" or "regressor"."""
    return "classifier" if has_classes(run) else "regressor"


def describe_target(target: Target) -> str:
    """Sum up the samples' outcomes, in words that can stand in brackets."""
    if isinstance(target, Classes):
        sizes = zip(target.sizes, target.labels, strict=True)
        return joined((f"{size:,} {quoted(name)}" for size, name in sizes), 10)
    if isinstance(target, Survival):
        return counted(int(target.events.sum()), "event")
    return f"outcome from {target.values.min():,.4g} to {target.values.max():,.4g}"


def resampling(run: Run) -> str:
    """Describe the outer folds, as in "3 × 5-fold cross-validation"."""
    repeats = run.suite.protocol["repeats"]
    return " or ".join(dict.fromkeys(each.splitter.describe(repeats) for each in run.datasets))


def component(spec: dict[str, Any]) -> str:
    """Write a component with its options, such as `top-k (k = 100)`."""
    options = [
        f"{key} = {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for key, value in spec.items()
        if key != "name" and value is not None
    ]
    return str(spec["name"]) + (f" ({', '.join(options)})" if options else "")
