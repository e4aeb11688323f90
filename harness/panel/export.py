"""Makes a panel of a finished run's method, and stores it with the run."""

from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from harness._utils.config import parse_config
from harness.core.data.dataset import IN_MEMORY
from harness.core.data.problem import Problem
from harness.core.job import JobResult, Split
from harness.core.resampling.protocol import Resampling
from harness.core.selection import Selection
from harness.errors import InputError, quote_names, unknown_name
from harness.panel.combine import COMBINATION, Combination
from harness.panel.description import describe_panel
from harness.panel.files import write_panel
from harness.panel.format import FILE, PanelRecord
from harness.panel.plan import PanelPlan, plan_panel, read_training_set
from harness.panel.refit import refit_panel
from harness.panel.studies import cross_study_scores
from harness.plugins.registry import Registry
from harness.report.write import write_reports
from harness.runner.fitting import call_in_worker
from harness.store.reader import read_run
from harness.store.record import Result, Run
from harness.store.writer import open_writer
from harness.suite.methods import MethodConfig, resolve_methods
from harness.suite.schema import DatasetConfig


def export_panel(
    planned: PanelPlan, run: Run, file: Path, workers: int | None, replace: bool
) -> PanelRecord:
    """Refit the method and write the panel. If it is the run's own, write the reports too."""
    panel = refit_panel(planned, run, workers)
    if not is_own_panel(file, run.folder):
        write_panel(panel, file, replace)
        return panel
    with threadpool_limits(1):  # on blocks this small, further threads only spin
        description = describe_panel(panel, planned.dataset)
    description["studies"] = cross_study_scores(planned)
    with open_writer(run.folder, resume=True) as writer:
        write_panel(panel, file, replace)
        writer.attach("panel", description)
        writer.commit()
        write_reports(read_run(run.folder), run.folder)
    return panel


def is_own_panel(file: Path, folder: Path) -> bool:
    """Return whether this is the panel that the report of the run in `folder` shows."""
    return file.name == FILE and file.parent.resolve() == folder.resolve()


def find_result(run: Run, dataset: str | None, method: str | None) -> Result:
    """Return a finished result. Either name may be left out where the run has only one."""
    dataset = _choose_name("dataset", dataset, [each.name for each in run.datasets])
    method = _choose_name("method", method, [each.name for each in run.methods])
    result = run.result(dataset, method)
    if result.status != "ok":
        state = "failed" if result.status == "failed" else "is unfinished"
        raise InputError(f'"{method}" {state} on "{dataset}", so it has no estimate.')
    return result


def plan_again(run: Run, result: Result) -> PanelPlan:
    """Read the data and the plugins anew, and refuse if the run's estimate is not of them."""
    stored, method = result.dataset, result.method
    options = dict(stored.options)
    more = Combination(**options.pop(COMBINATION, {}))
    if stored.source.startswith(IN_MEMORY) or IN_MEMORY in (*more.studies, more.cohort):
        raise InputError(
            f'"{stored.name}" came from Python, so it cannot be read again. Give it to '
            "`harness.select` there."
        )
    folder = (run.folder.resolve() / run.suite.folder).resolve()
    keys = {"name": stored.name, "source": stored.source, **options}
    config = parse_config(DatasetConfig, keys)
    registry = Registry(folder / file for file in run.suite.plugins)
    dataset = read_training_set(config, registry, folder, stored.protected, more)
    suite = {
        "name": run.suite.name,
        "seed": run.suite.seed,
        "plugins": run.suite.plugins,
        "protocol": run.suite.protocol,
        "methods": [{"name": method.name, **method.spec}],
    }
    planned = plan_panel(suite, config, dataset, "its suite", folder, stored.protected)
    if planned.plan.datasets[0].digest != stored.digest:
        raise InputError(f"{stored.source} or its labels have changed since the run. Run it again.")
    if not _is_reproduced(planned, result):
        raise InputError(
            f'"{method.name}" no longer gives the stored results: its code has changed, '
            "or it draws unseeded random numbers. Run it again."
        )
    return planned


def _choose_name(what: str, name: str | None, known: list[str]) -> str:
    if name is None and len(known) > 1:
        raise InputError(f"name one of {quote_names(known, 60)} with `--{what}`.")
    if name is not None and name not in known:
        raise InputError(unknown_name(what, name, known))
    return known[0] if name is None else name


def _is_reproduced(planned: PanelPlan, result: Result) -> bool:
    """Do the first fold again, and compare it with the stored one."""
    plan, dataset, stored = planned.plan, result.dataset, result.folds[0]
    table, problem = dict(plan.source.suite.methods[0]), plan.problems[dataset.name]
    again = call_in_worker(
        plan.code, _run_first_fold, problem, plan.protocol, table, plan.settings.metric
    )
    if again.evaluations != stored.evaluations and any(m.stop for m in plan.methods[0].variants):
        return True  # a rule may go by the clock
    selected = [dataset.features[column] for column in again.selected]
    if selected != stored.selected:
        return False
    if dataset.classes:
        return [dataset.classes[code] for code in again.predicted] == stored.predicted
    return len(again.predicted) == len(stored.predicted) and np.allclose(
        again.predicted, stored.predicted
    )


def _run_first_fold(
    registry: Registry, problem: Problem, protocol: Resampling, table: dict[str, Any], metric: Any
) -> JobResult:
    registry = registry.for_outcome(problem.target.kind)
    (method,) = resolve_methods(parse_config(MethodConfig, table), registry)
    training, test = protocol.rows(problem, Split("", 0, 0, 0))
    selection = Selection(training, method, registry.get("metric", metric))
    while selection.pending:
        selection.advance()
    return selection.finish(test)
