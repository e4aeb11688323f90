"""Carries out tasks. It keeps recent work, but can rebuild all of it from a task alone."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from harness._utils import timing
from harness.core.data.problem import no_indices
from harness.core.data.training import Training
from harness.core.evaluation.objective import Fits, predict
from harness.core.evaluation.predictor import Predictor, search_predictor
from harness.core.job import Job, Split
from harness.core.method import Method
from harness.core.search.search import HISTORY
from harness.core.selection import Selection
from harness.engine import messages
from harness.engine.messages import Advance, Experiment, Predict, Reply, Report, Step, Task
from harness.engine.process.child import describe_error
from harness.engine.process.heartbeat import Heartbeat
from harness.engine.process.limits import peak_memory
from harness.plugins.component import Component
from harness.plugins.registry import Registry
from harness.suite.methods import MethodConfig, resolve_methods
from harness.typing import Ints

_KEPT_SEARCHES = 4
_SHARED_SECONDS = 2.0
"""A shared portion keeps all workers busy for about this long: the most that a crash can lose."""


class Worker:
    """Runs the tasks of one experiment, and notes in the heartbeat which job it is on."""

    def __init__(self, experiment: Experiment, heartbeat: Heartbeat) -> None:
        self._experiment, self._heartbeat = experiment, heartbeat
        self._searches: dict[Job, tuple[Selection, Ints]] = {}
        self._rows = lru_cache(maxsize=1)(self._make_rows)
        self._predictor = lru_cache(maxsize=_KEPT_SEARCHES)(self._make_predictor)

    def perform(self, task: Task) -> Reply:
        reports = []
        if isinstance(task, Predict):
            self._heartbeat.begin(0)
            reports.append(self._report_on(task.job, self._predict, task))
        else:
            with suppress(Exception):  # a job that needs the plugins will report the cause
                self._plugins  # noqa: B018
            deadline = timing.wall_time() + task.seconds
            for position, step in enumerate(task.steps):
                if position and timing.wall_time() > deadline:
                    break
                self._heartbeat.begin(position)
                reports.append(self._report_on(step.job, self._advance, step, task, deadline))
        self._heartbeat.end()
        return Reply(reports, peak_memory())

    def _report_on(self, job: Job, work: Callable[..., Report], *arguments: Any) -> Report:
        """Return the work's report, or its error as text: an exception may not unpickle."""
        try:
            return work(*arguments)
        except BaseException as error:
            self._searches.pop(job, None)
            if isinstance(error, MemoryError):
                self._rows.cache_clear()
            return messages.Failed(job, describe_error(error, self._heartbeat.label))

    def _advance(self, step: Step, task: Advance, deadline: float) -> Report:
        start = timing.wall_time()
        recalled = self._recall(step)
        if recalled is None:
            return messages.Forgotten(step.job)
        selection, test = recalled
        meter, search = selection.meter, selection.search
        selection.point_seconds = step.point_seconds or selection.point_seconds
        if step.answers:
            selection.receive(*step.answers)
        work = None
        while selection.pending:
            if work := self._plan_to_share(selection, task):
                break
            selection.advance()
            if timing.wall_time() > deadline:
                break
        if not selection.pending:
            outcome = selection.finish(test)
            costs = meter.own_seconds, meter.shared_seconds, timing.wall_time() - start
            return messages.Finished(step.job, outcome, *costs)

        assert search
        self._searches[step.job] = recalled
        if len(self._searches) > _KEPT_SEARCHES:
            del self._searches[next(iter(self._searches))]
        costs = meter.own_seconds, meter.shared_seconds, timing.wall_time() - start
        state = search.progress.best_score, search.expected, selection.point_seconds
        return messages.Paused(step.job, search.history(step.known).tobytes(), *costs, *state, work)

    def _recall(self, step: Step) -> tuple[Selection, Ints] | None:
        """Return the job as it stood after `step.known` evaluations, metered from this step on."""
        selection, test = self._searches.pop(step.job, (None, no_indices()))
        if selection is None or selection.evaluations > step.known:
            training, test = self._rows(step.job.split)
            methods, metric = self._plugins
            selection = Selection(training, methods[step.job.method], metric)
            if not step.known:
                return selection, test
        if selection.search and selection.evaluations < step.known:
            if step.history is None:
                return None
            selection.search.replay(np.frombuffer(step.history, HISTORY)[selection.evaluations :])
        selection.meter.own_seconds = 0.0
        return selection, test

    def _plan_to_share(self, selection: Selection, task: Advance) -> list[Fits] | None:
        """Return the fits to hand to the other workers, unless this one is quicker alone.

        It fits only the subsets that are new, while the others would fit every one.
        """
        if not (count := self._count_to_share(selection, task)):
            return None
        work = selection.plan(count)
        return work if selection.objective.fraction_new(work) * task.sharers >= 1 else None

    def _count_to_share(self, selection: Selection, task: Advance) -> int:
        """Return how many of the pending points to hand to the other workers."""
        if not task.sharers:
            return 0
        if selection.point_seconds is None:
            return 0 if selection.objective.predictor.fast else task.sharers
        if selection.pending * selection.point_seconds < task.grain:
            return 0
        return task.sharers * max(1, int(_SHARED_SECONDS / selection.point_seconds))

    def _predict(self, task: Predict) -> Report:
        training, predictor = self._rows(task.job.split)[0], self._predictor(task.job)
        if self._plugins[0][task.job.method].model.trait("within_sample"):
            training = training.as_measured()
        cpu, answers, seconds = timing.cpu_time(), [], []
        for fits in task.work:
            start = timing.wall_time()
            answers.append(predict(training, predictor, fits))
            seconds.append(timing.wall_time() - start)
        return messages.Predicted(task.job, answers, timing.cpu_time() - cpu, seconds)

    def _make_rows(self, split: Split) -> tuple[Training, Ints]:
        return self._experiment.protocol.rows(self._experiment.problems[split.dataset], split)

    def _make_predictor(self, job: Job) -> Predictor:
        methods, metric = self._plugins
        return search_predictor(self._rows(job.split)[0], methods[job.method], metric)

    @cached_property
    def _plugins(self) -> tuple[dict[str, Method], Component]:
        with timing.setting_up():
            outcome = next(iter(self._experiment.problems.values())).target.kind
            registry = Registry(self._experiment.code.plugin_files).for_outcome(outcome)
            tables = [MethodConfig(**table) for table in self._experiment.methods]
            methods = [method for table in tables for method in resolve_methods(table, registry)]
            metric = registry.get("metric", self._experiment.metric)
        return {method.name: method for method in methods}, metric
