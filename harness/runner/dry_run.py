"""Estimates what a run will cost, from a short trial of its jobs."""

import time
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import groupby
from statistics import fmean

from harness.core.data.sparse import count_bytes
from harness.core.job import Job, JobResult, Split
from harness.core.method import Method
from harness.engine.executors.base import Executor
from harness.engine.messages import Advance
from harness.engine.placement import Placement, count_cores
from harness.engine.process.limits import available_memory, peak_memory
from harness.engine.scheduler import JobState, Listener, Scheduler
from harness.runner.run_suite import count_useful_workers, experiment_of
from harness.suite.plan import Plan

_LONGEST_SECONDS = 5.0
"""A job is given up on after this long. Large data gets more time, up to `_MOST_SECONDS`."""
_MOST_SECONDS, _CELLS_PER_SECOND = 120.0, 5_000_000
_SEARCH_SHARE = 0.4
"""A search whose length is known is followed for this share of `_LONGEST_SECONDS`."""
_REPEAT_SECONDS, _MOST_SPLITS = 1.5, 10
"""Further training sets are tried while a data set's trial has taken less than this."""
_REPORT_SECONDS, _DATASET_REPORT_SECONDS, _RECORD_SECONDS = 1.2, 0.5, 0.001
"""What the reports take: in all, for each data set, and for each job."""
_PARENT_BYTES, _LEAST_WORKER_BYTES = 150_000_000, 30_000_000


@dataclass
class Estimate:
    """What one method should cost on one data set. Work that methods share counts for the first."""

    dataset: str
    method: Method
    jobs: int
    trials: list[float] = field(default_factory=list)
    """The seconds of each job that was tried."""
    observed: float = 1.0
    """The share of that time that was measured. The rest is a search's expected length."""
    waits: float = 0.0
    """The share of that time in which it did not compute."""
    at_least: bool = False
    """The trial was cut short, with no way to tell how much was left."""
    error: str | None = None

    @property
    def job_seconds(self) -> float:
        """The mean of the trials. The first is left out if it can be, since its caches are cold."""
        return fmean(self.trials[1:] or self.trials or [0.0])

    @property
    def serial_seconds(self) -> float:
        """What one job takes however many workers there are. They can share a search."""
        return 0.0 if self.method.strategy else self.job_seconds


@dataclass
class Probe:
    """What a whole run should cost."""

    estimates: list[Estimate]
    workers: int
    seconds: float
    least_seconds: float
    """The same if every search ended where its trial did. It may end before it is expected to."""
    memory_bytes: int
    data_bytes: int
    available_bytes: int
    """What the machine has for the run."""

    @property
    def at_least(self) -> bool:
        return any(each.at_least or each.error for each in self.estimates)


def probe(plan: Plan, placement: Placement) -> Probe:
    """Try some jobs of each result, on one worker of this machine whatever the executor.

    One worker does the work that methods share only once, as in a run, and needs the least memory.
    """
    estimates = [
        Estimate(name, method, plan.jobs_per_result(name))
        for name in plan.folds
        for method in plan.methods
    ]
    cells = max(problem.X.size for problem in plan.problems.values())
    limit = min(max(_LONGEST_SECONDS, cells / _CELLS_PER_SECOND), _MOST_SECONDS)
    timeout = min(plan.settings.timeout or limit, limit)
    trial, experiment = _Trial(limit, timeout != plan.settings.timeout), experiment_of(plan)
    sizes = {each.name: count_bytes(plan.problems[each.name].X) for each in plan.datasets}
    useful = count_useful_workers(plan, sum(each.jobs for each in estimates))
    workers = min(placement.count_for(experiment), useful)
    before, start = time.process_time(), time.perf_counter()
    with closing(Placement(workers=1).start(replace(experiment, timeout=timeout))) as executor:
        idle_bytes = executor.submit(0, Advance([], 0)).result().peak_memory
        starting = before + time.perf_counter() - start
        read, worker_bytes = 0, 0
        for name, own in groupby(estimates, lambda each: each.dataset):
            peak = trial.run(executor, _sample_splits(plan, name), list(own))
            read += sizes.get(name, 0)  # the shared data counts in a worker's peak once it is read
            worker_bytes = max(worker_bytes, peak - read - idle_bytes)
    data_bytes, worker_bytes = sum(sizes.values()), worker_bytes + _LEAST_WORKER_BYTES
    working = _PARENT_BYTES + data_bytes + workers * worker_bytes
    cores = count_cores() if placement.is_on_one_machine else workers
    measured = [replace(each, trials=[each.job_seconds * each.observed]) for each in estimates]
    fixed = starting + _time_reports(estimates)
    seconds, least = (fixed + _time_jobs(each, workers, cores) for each in (estimates, measured))
    memory = idle_bytes + max(working, peak_memory())
    available = available_memory() + data_bytes + _PARENT_BYTES
    return Probe(estimates, workers, seconds, least, memory, data_bytes, available)


class _Trial(Listener):
    """Fills in estimates. `is_own_timeout` says whether the timeout is `limit` or the suite's."""

    def __init__(self, limit: float, is_own_timeout: bool) -> None:
        self._limit, self._is_own_timeout = limit, is_own_timeout
        self._estimates: dict[Job, Estimate] = {}
        self._first_pauses: dict[Job, tuple[float, int]] = {}
        self._cut_short: set[str] = set()
        self._scheduler: Scheduler

    def run(self, executor: Executor, splits: list[Split], estimates: list[Estimate]) -> int:
        """Try the methods of one data set, and return the worker's peak memory."""
        peak, spent = 0, 0.0
        for split in splits:
            for _, family in groupby(estimates, lambda e: e.method.family or e.method.name):
                self._estimates = {Job(split, e.method.name): e for e in family if not e.error}
                self._scheduler = Scheduler(list(self._estimates), executor, self, {})
                self._scheduler.run()
                peak = max(peak, self._scheduler.peak_memory)
            spent += sum(sum(each.trials[-1:]) for each in estimates)
            if spent > _REPEAT_SECONDS or any(each.at_least for each in estimates):
                break
        return peak

    def finished(self, job: Job, outcome: JobResult, state: JobState) -> None:
        self._record(job, state, state.seconds)

    def failed(self, job: Job, error: str) -> None:
        self._estimates[job].error = error.partition("\n")[0]

    def timed_out(self, job: Job, error: str) -> None:
        if not self._is_own_timeout:
            self.failed(job, error)
            return
        # The call may serve other methods too, so it counts once, and its family is not tried.
        is_first = job.split.dataset not in self._cut_short
        self._cut_short.add(job.split.dataset)
        self._estimates[job].trials.append(self._limit if is_first else 0.0)
        for other, estimate in self._estimates.items():
            if other == job or not estimate.trials:
                estimate.at_least = True
                self._scheduler.drop(other)

    def paused(self, job: Job, state: JobState, new_history: bytes) -> None:
        # The first slice also computes the measures, so the pace is that of the later ones.
        first = self._first_pauses.setdefault(job, (state.seconds, state.evaluations))
        seconds, evaluations = state.seconds - first[0], state.evaluations - first[1]
        left = (state.expected or 0) - state.evaluations
        if left > 0 and evaluations and seconds > _SEARCH_SHARE * _LONGEST_SECONDS:
            self._record(job, state, state.seconds + left * seconds / evaluations)
            self._scheduler.drop(job)
        elif seconds > _LONGEST_SECONDS:
            self._record(job, state, state.seconds)
            self._estimates[job].at_least = True
            self._scheduler.drop(job)

    def _record(self, job: Job, state: JobState, seconds: float) -> None:
        estimate, computing = self._estimates[job], state.own_seconds + state.shared_seconds
        estimate.trials.append(seconds)
        estimate.observed = state.seconds / seconds if seconds else 1.0
        estimate.waits = max(0.0, 1 - computing / state.seconds) if state.seconds else 0.0


def _sample_splits(plan: Plan, dataset: str) -> list[Split]:
    """Return a few of a data set's training sets. Shuffled ones, if any, come first."""
    splits = list(dict.fromkeys(job.split for job in plan.jobs() if job.split.dataset == dataset))
    return splits[:: -(1 + len(splits) // _MOST_SPLITS)]


def _time_jobs(estimates: list[Estimate], workers: int, cores: int) -> float:
    """Return how long the workers need. More workers than cores only help jobs that wait."""
    work = sum(each.jobs * each.job_seconds for each in estimates)
    computing = sum(each.jobs * each.job_seconds * (1 - each.waits) for each in estimates)
    return max(work / workers, computing / cores, *(each.serial_seconds for each in estimates))


def _time_reports(estimates: list[Estimate]) -> float:
    datasets, jobs = {each.dataset for each in estimates}, sum(each.jobs for each in estimates)
    return _REPORT_SECONDS + _DATASET_REPORT_SECONDS * len(datasets) + _RECORD_SECONDS * jobs
