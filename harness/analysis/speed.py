"""Decides whether CPU time regressed, if the timings are reliable enough to tell.

Identical runs do the same jobs, so jobs are paired. Noise only ever adds time, so each job counts
with its least time over a side's runs.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from math import isfinite
from typing import TypeAlias

import numpy as np

from harness.analysis.differences import Key
from harness.store.record import Result, Run
from harness.typing import Floats

REPEATED = 3
"""With this many runs on each side, a burst of noise is unlikely to hit one job in all of them."""
LEAST_SECONDS_REPEATED = 0.002
LEAST_JOBS, LEAST_SECONDS = 10, 0.1
"""With fewer runs, a timing is judged only if it has this much work, to outlast a burst."""
BLATANT = 3
"""A slowdown too large for noise, however brief the work."""
AGREEING = 0.75
"""With few runs, this share of the jobs must show a good part of the slowdown themselves."""

Group: TypeAlias = tuple[str | None, str | None]
"""A data set and a method. None stands for all."""


@dataclass
class Timing:
    """The CPU time of one result, of a method (no `dataset`), or of everything."""

    dataset: str | None
    method: str | None
    base: float
    new: float
    judged: bool
    slower: bool

    @property
    def ratio(self) -> float:
        return self.new / self.base


@dataclass
class Speed:
    timings: list[Timing] = field(default_factory=list)
    obstacle: str | None = None
    """Why speed could not be judged, or None if it was."""


def judge_speed(base: list[Run], new: list[Run], keys: list[Key], limit: float) -> Speed:
    """Compare the CPU time of these results, each alone, by method and in all."""
    groups: dict[Group, list[Floats]] = defaultdict(list)
    for key in keys:
        old, now = _least(base, key), _least(new, key)
        if jobs := [(old[job], now[job]) for job in old if job in now]:
            for group in (None, None), (None, key[1]), key:
                groups[group].append(np.array(jobs))
    obstacle = _obstacle(base + new)
    repeated = min(map(_measurements, (base, new))) >= REPEATED
    paired = {group: np.concatenate(parts).T for group, parts in groups.items()}
    drifts = {} if repeated else _find_drifts(paired, limit)
    timings = []
    for (dataset, method), (before, after) in paired.items():
        total, new_total = float(before.sum()), float(after.sum())
        if repeated:
            judged, agreed = total >= LEAST_SECONDS_REPEATED, True
        else:
            blatant = bool(np.mean(after > before * BLATANT) >= AGREEING)
            judged = len(before) >= LEAST_JOBS and (total >= LEAST_SECONDS or blatant)
            agreed = bool(np.mean(after > before * limit**0.75) >= AGREEING)
        judged = judged and not obstacle
        drift = drifts.get(dataset, 1.0) if method is not None else 1.0
        slower = judged and agreed and new_total > limit * drift * total
        timings.append(Timing(dataset, method, total, new_total, judged, slower))
    if not obstacle and not any(timing.judged for timing in timings):
        obstacle = f"the runs hold too few fresh timings; give each side {REPEATED} runs or more"
    return Speed(timings, obstacle)


def _find_drifts(paired: dict[Group, Floats], limit: float) -> dict[str | None, float]:
    """Return how much slower the machine was on each data set, and on all of them (None).

    A data set's methods run side by side, so a rise that they all share is put down to the
    machine, unless it is over the limit itself.
    """
    rises = defaultdict(list)
    for (dataset, method), (before, after) in paired.items():
        if method is not None:
            rises[dataset].append(float(after.sum() / before.sum()))
    return {dataset: min(own) for dataset, own in rises.items() if 1 < min(own) <= limit}


def _obstacle(runs: list[Run]) -> str | None:
    machines = {run.launch.machine for run in runs}
    if None in machines:
        return "a run does not name its machine"
    if len(machines) > 1:
        return "the runs come from different machines"
    if any(run.launch.executor not in (None, "local") for run in runs):
        return "a cluster's workers may be on any machine"
    # Workers share caches and cores, so their number changes the CPU time of a job.
    if len({run.launch.workers for run in runs} - {0}) > 1:
        return "the runs used different numbers of workers"
    return None


def _measurements(runs: list[Run]) -> int:
    """Count the independent timings. Copies and resumes of a run add none."""
    fresh = (tuple(r.cpu_seconds for r in run.results if not r.reused) for run in runs)
    return len(set(filter(None, fresh)))


def _least(runs: list[Run], key: Key) -> dict[object, float]:
    least: dict[object, float] = {}
    for run in runs:
        for job, seconds in _fresh(run.by_names[key]).items():
            least[job] = min(seconds, least.get(job, seconds))
    return least


def _fresh(result: Result) -> dict[object, float]:
    """Return each job's CPU time, without reused ones, which may come from another machine."""
    timed: dict[object, float | None] = {
        (fold.repeat, fold.fold): fold.cpu_seconds for fold in result.folds if not fold.reused
    }
    if not any(timed.values()) and not result.reused:
        timed = {"all jobs": result.cpu_seconds}
    return {job: value for job, value in timed.items() if value and isfinite(value) and value > 0}
