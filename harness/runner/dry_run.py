"""Estimates what a suite will cost from a short trial of one job of each result."""

from contextlib import closing
from dataclasses import dataclass, replace

from harness.core.data.sparse import count_bytes
from harness.core.job import Job, JobResult, Split
from harness.engine.placement import Placement
from harness.engine.scheduler import JobState, Listener, Scheduler
from harness.runner.run_suite import experiment_of
from harness.suite.plan import Plan

_SEARCH_SECONDS = 0.5
"""A search whose length is known is followed for about this long."""
_LONGEST_SECONDS = 5.0
"""Anything else is given up on after this long."""
_LEAST_WORKER_BYTES = 100_000_000


@dataclass
class Estimate:
    """What one method should cost on one data set."""

    dataset: str
    method: str
    jobs: int
    job_seconds: float = 0.0
    at_least: bool = False
    """The trial was cut short, with no way to tell how much was left."""
    error: str | None = None


@dataclass
class Probe:
    """What a whole suite should cost."""

    estimates: list[Estimate]
    workers: int
    data_bytes: int
    worker_bytes: int
    """The most that one worker held, apart from the shared data."""

    @property
    def memory_bytes(self) -> int:
        """The memory of the whole run. The parent takes about as much as a worker."""
        return self.data_bytes + (self.workers + 1) * self.worker_bytes


class _Trial(Listener):
    """Fills in the estimates. `own_timeout` says whether the timeout is ours or the suite's."""

    def __init__(self, estimates: dict[Job, Estimate], own_timeout: bool) -> None:
        self.estimates, self._own_timeout = estimates, own_timeout
        self.scheduler: Scheduler

    def finished(self, job: Job, outcome: JobResult, state: JobState) -> None:
        self.estimates[job].job_seconds = max(state.seconds, outcome.cpu_seconds)

    def failed(self, job: Job, error: str) -> None:
        self.estimates[job].error = error.partition("\n")[0]

    def timed_out(self, job: Job, error: str) -> None:
        if self._own_timeout:
            self.estimates[job].job_seconds, self.estimates[job].at_least = _LONGEST_SECONDS, True
        else:
            self.failed(job, error)

    def paused(self, job: Job, state: JobState, new_history: bytes) -> None:
        expected = state.expected_seconds
        if state.seconds > (_SEARCH_SECONDS if expected else _LONGEST_SECONDS):
            self.estimates[job].job_seconds = expected or state.seconds
            self.estimates[job].at_least = not expected
            self.scheduler.drop(job)


def probe(plan: Plan, placement: Placement) -> Probe:
    """Try one job of each result. It runs on this machine, whatever the executor."""
    timeout = min(plan.settings.timeout or _LONGEST_SECONDS, _LONGEST_SECONDS)
    trial = _Trial(
        {
            Job(Split(name, 0, 0, 0), method.name): Estimate(
                name, method.name, plan.jobs_per_result(name)
            )
            for name in plan.folds
            for method in plan.methods
        },
        own_timeout=timeout != plan.settings.timeout,
    )
    experiment = replace(experiment_of(plan), timeout=timeout)
    here = Placement()
    with closing(here.start(experiment, min(placement.count, len(trial.estimates)))) as executor:
        trial.scheduler = Scheduler(list(trial.estimates), executor, trial, {})
        trial.scheduler.run()
    sizes = [count_bytes(plan.problems[dataset.name].X) for dataset in plan.datasets]
    own = max(trial.scheduler.peak_memory - max(sizes), _LEAST_WORKER_BYTES)
    return Probe(list(trial.estimates.values()), placement.count, sum(sizes), own)
