"""Worker processes on this machine, which share one copy of the data."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import cloudpickle

from harness._utils import timing
from harness.core.data.problem import Problem
from harness.engine.executors import worker_main
from harness.engine.executors.base import Executor
from harness.engine.messages import Advance, Experiment, Failed, Fault, Reply, Task, jobs_of
from harness.engine.process.memory import Shared
from harness.engine.process.server import ensure_server
from harness.engine.process.worker_process import WorkerDied, WorkerProcess, explain_start_failure
from harness.errors import PluginError
from harness.plugins.snapshot import Snapshot

_SPARE_DESCRIPTORS = 16
"""What the scheduler and the store may still need once the workers have started."""


class LocalExecutor(Executor):
    """Starts the workers, and moves the experiment's matrices into shared memory."""

    def __init__(self, experiment: Experiment, workers: int) -> None:
        self.workers = workers
        self._workers: list[_SupervisedWorker] = []
        self._shared: Shared[dict[str, Problem]] | None = None
        try:
            with _reserve_descriptors():
                self._start(experiment)
            for ready in [worker.submit(Advance([], 0)) for worker in self._workers]:
                ready.result()
        except BaseException:
            self.close()
            raise

    def submit(self, worker: int, task: Task) -> Future[Reply]:
        return self._workers[worker].submit(task)

    @property
    def compiling(self) -> bool:
        activities = (worker.process.heartbeat.activity for worker in self._workers)
        return timing.Activity.COMPILING in activities

    def close(self) -> None:
        for worker in self._workers:
            worker.kill()
        for worker in self._workers:
            worker.close()
        self._shared = None

    def _start(self, experiment: Experiment) -> None:
        ensure_server(experiment.modules)
        self._shared = shared = Shared(experiment.problems)
        experiment.problems.update(shared.value)  # frees the private copies
        # cloudpickle, because a component may be a function from a notebook.
        pickled = cloudpickle.dumps(replace(experiment, problems={}, code=Snapshot()))
        start = partial(WorkerProcess, experiment.timeout, shared_files=shared.descriptors)
        for _ in range(self.workers):
            setup = experiment.code, pickled, shared.pickled
            self._workers.append(_SupervisedWorker(start, setup))


class _SupervisedWorker:
    """A worker process that is replaced when it dies, and a thread that waits for its replies."""

    def __init__(self, start: Callable[[], WorkerProcess], setup: tuple[Any, ...]) -> None:
        self._start, self._setup = start, setup
        self.process, self._is_set_up, self._stopping = start(), False, False
        self._thread = ThreadPoolExecutor(1, "harness-worker")

    def submit(self, task: Task) -> Future[Reply]:
        return self._thread.submit(self._perform, task)

    def kill(self) -> None:
        self._stopping = True
        self.process.kill()

    def close(self) -> None:
        self._thread.shutdown()
        self.process.close()

    def _perform(self, task: Task) -> Reply:
        if not self._stopping and not self.process.alive:
            self.process.close()
            self.process, self._is_set_up = self._start(), False
        if self._stopping:  # checked last, because `kill` may have missed the new process
            return Reply([])
        try:
            if not self._is_set_up:
                self.process.call(worker_main.set_up, *self._setup)
                self._is_set_up = True
            return self.process.call(worker_main.perform, task)
        except WorkerDied as death:
            fault = Fault.TIMEOUT if death.timed_out_after else Fault.DEATH
            position, cause = max(death.heartbeat.position, 0), str(death)
        except PluginError as error:
            position, cause, fault = 0, str(error), Fault.ERROR
        return Reply([Failed(job, cause, fault) for job in jobs_of(task)[position : position + 1]])


@contextmanager
def _reserve_descriptors() -> Iterator[None]:
    """Hold some descriptors, so that a shortage shows here, where it can be explained."""
    with ExitStack() as stack:
        try:
            for _ in range(_SPARE_DESCRIPTORS):
                stack.callback(os.close, os.open(os.devnull, os.O_RDONLY))
            yield
        except OSError as error:
            raise explain_start_failure(error) from None
