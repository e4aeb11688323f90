"""Fits one method on all the rows of a problem, for `Selector` and for a panel."""

from collections.abc import Callable
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from harness._utils import timing
from harness.core.data.problem import Problem
from harness.core.evaluation.thresholds import check_operating_point
from harness.core.job import Job, JobResult, Split
from harness.core.resampling.folds import Folds
from harness.core.resampling.protocol import FinalFit
from harness.core.selection import Selection
from harness.engine.batch import Pace
from harness.engine.messages import Experiment
from harness.engine.placement import MAX_WORKERS, Placement
from harness.engine.process import child
from harness.engine.process.memory import Shared, load_shared
from harness.engine.process.worker_process import WorkerDied, WorkerProcess
from harness.engine.scheduler import JobState, Listener, Scheduler
from harness.errors import PluginError
from harness.plugins.registry import Registry
from harness.plugins.snapshot import Snapshot
from harness.plugins.sources import take_snapshot
from harness.runner.memory import predict_worker_bytes
from harness.suite.methods import MethodConfig, modules_of, resolve_methods

_IN_PROCESS_SECONDS = 0.5
"""A search that ends within this time is not worth starting workers for."""
_SPLIT = Split("data", 0, 0, 0)
_Result = TypeVar("_Result")


def fit_method(
    problem: Problem,
    table: MethodConfig,
    registry: Registry,
    *,
    metric: Any,
    folds: Folds,
    seed: int,
    workers: int | None = 1,
    code: Snapshot | None = None,
) -> JobResult:
    """Select features on all the rows. `table` must describe one method, not a sweep.

    The work starts in this process, and a long search moves to `workers` processes, counted as in
    `Placement`. Given a run's `code`, all the work is done in worker processes that run that code,
    so that Ctrl-C stops it at once and a plugin's crash is a `PluginError`.
    """
    placement, protocol = Placement(workers=workers), FinalFit(folds, seed)
    (method,) = resolve_methods(table, registry)
    check_operating_point(method, problem.target)
    scoring = registry.get("metric", metric)
    job, underway = Job(_SPLIT, method.name), {}
    if code is None:
        with _thread_pools().limit(limits=1):
            training, test = protocol.rows(problem, _SPLIT)
            selection = Selection(training, method, scoring)
            deadline = timing.wall_time() + _IN_PROCESS_SECONDS
            while selection.pending and (timing.wall_time() < deadline or placement.count == 1):
                selection.advance()
            if not selection.pending:
                return selection.finish(test)
        assert selection.search
        history = bytearray(selection.search.history())
        underway[job] = JobState(history, pace=Pace(selection.point_seconds))
        code = take_snapshot(registry.files, [*method.components(), scoring])

    experiment = Experiment({_SPLIT.dataset: problem}, protocol, [dict(table)], metric, code)
    experiment.modules = modules_of([method], scoring, registry.outcome)
    experiment.worker_bytes = predict_worker_bytes([problem], [method])
    waiter = _Waiter()
    with closing(placement.start(experiment, MAX_WORKERS if method.strategy else 1)) as executor:
        Scheduler([job], executor, waiter, underway).run()
    return waiter.outcome


def call_in_worker(code: Snapshot, function: Callable[..., _Result], *arguments: Any) -> _Result:
    """Return `function(registry, *arguments)`, computed in a worker process that runs `code`.

    The registry holds the snapshot's plugins. Ctrl-C stops the call at once, and a plugin's error
    or crash is a `PluginError`. The function, its arguments and its result must pickle.
    """
    shared = Shared(arguments)
    with closing(WorkerProcess(shared_files=shared.descriptors)) as process:
        try:
            process.call(Snapshot.pin, code)
            return process.call(_call_with_registry, code.plugin_files, function, shared.pickled)
        except WorkerDied as death:
            raise PluginError(str(death)) from None


def _call_with_registry(
    files: list[Path], function: Callable[..., _Result], arguments: bytes
) -> _Result:
    child.heartbeat.begin()
    return function(Registry(files), *load_shared(arguments, child.shared_files))


class _Waiter(Listener):
    """Keeps the result of the only job, or raises its error."""

    outcome: JobResult

    def finished(self, job: Job, outcome: JobResult, state: JobState) -> None:
        self.outcome = outcome

    def failed(self, job: Job, error: str) -> None:
        raise PluginError(error)


@cache
def _thread_pools() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  loads the BLAS that kernels use, so that it is limited too

    return ThreadpoolController()
