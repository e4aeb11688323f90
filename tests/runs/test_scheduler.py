"""The scheduler, on workers that answer in any order, pause at will, forget and die."""

import random
import threading
from concurrent.futures import Future
from dataclasses import replace
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from folds import classes
from harness.core.data.problem import Problem
from harness.core.job import Job, Split
from harness.core.resampling.protocol import Resampling
from harness.core.resampling.splitters import KFold
from harness.engine.executors.base import Executor
from harness.engine.messages import Experiment, Failed, Fault, Reply, jobs_of
from harness.engine.process.heartbeat import Heartbeat
from harness.engine.scheduler import Listener, Scheduler
from harness.engine.worker import Worker
from harness.plugins.snapshot import Snapshot
from running import noise

METHODS = [
    {"name": "filter", "measures": ["spearman"], "cutoff": {"name": "top-k", "k": 4}},
    {
        "name": "queue",
        "strategy": "priority-queue",
        "cutoff": {"name": "top-k", "k": 4},
        "stop": [{"name": "stagnation", "limit": 11}],
    },
    {
        "name": "immune",
        "strategy": {"name": "immune-clonal", "population": 3, "clones": 7, "generations": 3},
        "classifier": "knn",
    },
]
TREE = {"name": "import", "path": "sklearn.tree.DecisionTreeClassifier"}
X, Y = noise(24, 30)
EXPERIMENT = Experiment(
    {"d": Problem(X, classes(Y))},
    Resampling(0, KFold(2), KFold(3)),
    METHODS,
    "f1-macro",
    Snapshot(),
)
JOBS = [Job(Split("d", 0, 0, fold), method["name"]) for fold in range(2) for method in METHODS]


class Unreliable(Executor):
    def __init__(self, workers, seed, mishaps):
        self.workers, self._rng, self._mishaps = workers, random.Random(seed), mishaps
        self.slice_seconds, self.grain = (
            self._rng.choice([1e-9, 1e-3, 9]),
            self._rng.choice([0, 1e-3]),
        )
        self._workers, self._died = {}, set()

    def submit(self, worker, task):
        job = self._rng.choice(jobs_of(task))
        if self._rng.random() < self._mishaps and job not in self._died:
            self._died.add(job)
            self._workers.pop(worker, None)
            reply = Reply([Failed(job, "died", Fault.DEATH)])
        else:
            if worker not in self._workers or self._rng.random() < self._mishaps:
                self._workers[worker] = Worker(EXPERIMENT, Heartbeat())
            reply = self._workers[worker].perform(task)
        future = Future()
        threading.Timer(self._rng.random() / 500, future.set_result, [reply]).start()
        return future


class Outcomes(Listener):
    def __init__(self):
        self.found = []

    def finished(self, job, outcome, state):
        self.found.append((job, replace(outcome, cpu_seconds=0)))


def outcomes(executor):
    listener = Outcomes()
    Scheduler(JOBS, executor, listener, {}).run()
    return sorted(listener.found, key=lambda pair: pair[0])


@cache
def undisturbed():
    return outcomes(Unreliable(1, seed=0, mishaps=0))


@given(st.sampled_from([1, 2, 5, 9, 30]), st.integers(0, 999), st.sampled_from([0, 0.1, 0.4]))
def test_every_job_finishes_once_with_the_same_outcome(workers, seed, mishaps):
    assert [job for job, _ in undisturbed()] == sorted(JOBS)
    assert outcomes(Unreliable(workers, seed, mishaps)) == undisturbed()


@pytest.mark.parametrize("workers", [2, 8])
def test_a_subset_that_many_points_give_is_not_shared_out_again_and_again(workers):
    class Counting(Executor):
        slice_seconds, grain, fits = 9, 0, 0

        def submit(self, worker, task):
            self.fits += sum(len(fits.subsets) for fits in getattr(task, "work", ()))
            (future := Future()).set_result(only.perform(task))
            return future

    keeps_all = {"name": "m", "strategy": "priority-queue", "cutoff": {"name": "top-k", "k": 30}}
    keeps_all["stop"] = [{"name": "evaluations", "limit": 75}]
    only = Worker(replace(EXPERIMENT, methods=[keeps_all | {"classifier": TREE}]), Heartbeat())
    executor, heard = Counting(), Outcomes()
    executor.workers = workers
    Scheduler([Job(Split("d", 0, 0, 0), "m")], executor, heard, {}).run()
    assert heard.found[0][1].evaluations == 75
    assert 0 < executor.fits <= 5 * 3  # at most the starting points, in each fold
