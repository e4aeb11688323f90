"""Follows each result over many runs, and finds the run in which each change first appears."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from statistics import median

from harness.analysis.differences import Key, Limits, differences
from harness.store.record import Run

WINDOW = 3
"""A change in CPU time counts if this many runs after it all differ from the runs before it."""
LOOK_BACK = 6
"""How many earlier runs they are compared with, so that the end of a noisy spell is no change."""


@dataclass
class Trend:
    """One result over the runs. Each dictionary is by the run's number, from 1."""

    scores: dict[int, float] = field(default_factory=dict)
    seconds: dict[int, float] = field(default_factory=dict)
    changes: dict[int, str] = field(default_factory=dict)
    steps: dict[int, str] = field(default_factory=dict)
    """Changes in CPU time."""


def in_order(runs: Iterable[Run]) -> list[Run]:
    """Sort runs by their start if every run gives one. Otherwise keep their order."""
    runs = list(runs)
    dated = all(run.launch.started for run in runs)
    return sorted(runs, key=lambda run: run.launch.started) if dated else runs


def trends(runs: list[Run]) -> dict[Key, Trend]:
    """Follow each result through the runs."""
    keys = dict.fromkeys(key for run in runs for key in run.by_names)
    return {key: _trend(runs, key) for key in keys}


def _trend(runs: list[Run], key: Key) -> Trend:
    trend = Trend()
    last_scored: Run | None = None
    last_fault = None
    for number, run in enumerate(runs, 1):
        result = run.by_names.get(key)
        if result is None or result.fault or result.score is None:
            fault = result.fault if result else "missing" if last_scored or last_fault else None
            if fault and fault != last_fault:
                trend.changes[number] = fault
            last_fault = fault
            continue
        texts = ["has a score again"] if last_fault else []
        texts += (
            [each.text for each in differences(last_scored, run, key, Limits())]
            if last_scored
            else []
        )
        if texts:
            trend.changes[number] = "; ".join(texts)
        trend.scores[number] = result.score
        if result.cpu_seconds and 0 < result.cpu_seconds < float("inf") and not result.reused:
            trend.seconds[number] = result.cpu_seconds
        last_scored, last_fault = run, None
    trend.steps = dict(_steps(runs, trend.seconds))
    return trend


def _steps(runs: list[Run], seconds: dict[int, float]) -> Iterator[tuple[int, str]]:
    numbers = list(seconds)
    for index in range(WINDOW, len(numbers) - WINDOW + 1):
        around = numbers[max(0, index - LOOK_BACK) : index + WINDOW]
        machines = {runs[number - 1].launch.machine for number in around}
        times = [seconds[number] for number in around]
        before, after = times[:-WINDOW], times[-WINDOW:]
        gap = max(min(after) / max(before), min(before) / max(after))
        if len(machines) == 1 and None not in machines and gap > Limits.slowdown:
            yield (
                numbers[index],
                f"CPU time went from {median(before):.3g} s to {median(after):.3g} s",
            )
