"""Runs a suite into a folder."""

import os
import re
import time
from collections.abc import Mapping
from contextlib import closing
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any

from harness.engine.messages import Experiment
from harness.engine.placement import MAX_WORKERS, Placement
from harness.engine.scheduler import Scheduler
from harness.errors import InputError
from harness.plugins.objects import as_data
from harness.report.cautions import list_data_findings
from harness.report.folder import check_store_files
from harness.report.status import View
from harness.report.write import prepare_reports, write_reports
from harness.runner.memory import predict_worker_bytes
from harness.runner.progress import Tracker
from harness.runner.recorder import Recorder
from harness.store import database
from harness.store.reader import read_run
from harness.store.record import Run, SuiteRecord
from harness.store.writer import Writer, check_free, open_writer
from harness.suite.methods import modules_of
from harness.suite.plan import Plan, make_plan
from harness.suite.provenance import describe_method, describe_metric, new_launch
from harness.suite.reading import read_suite

REPORTS = Path("reports")


def run(
    suite: str | Path | Mapping[str, Any],
    out: str | Path | None = None,
    *,
    workers: int | None = None,
    resume: bool = False,
    executor: str = "local",
    address: str | None = None,
) -> Run:
    """Run a suite and write its reports, as `harness run` does.

    Parameters
    ----------
    suite : str, Path or dict
        A suite file, the name of a shipped suite such as "microarray", or a dict with a suite's
        keys. In a dict, a `source` may be a `Dataset` or anything that `harness.load` takes, and
        a component may be your own function or estimator.
    out : str or Path, optional
        The run's folder. By default a new one under `reports/`.
    workers : int, optional
        By default one for every core that may be used. It never changes a result.
    resume : bool, default False
        Continue the run in `out`, or add to it what the suite has gained.
    executor : {"local", "dask", "mpi"}, default "local"
        Under MPI the call returns on rank 0 only, and ends the other ranks.
    address : str, optional
        Of an existing Dask scheduler. By default a cluster is started on this machine.

    Returns
    -------
    Run
        A failed job raises nothing: look at `Run.ok`.

    Raises
    ------
    InputError
        For a fault in the suite, its data or the folder.

    Examples
    --------
    >>> run = harness.run("nightly", out="somewhere")
    >>> run.ok
    True
    """
    placement = Placement(executor, workers, address)
    with placement.roles() as schedules:
        if not schedules:
            raise SystemExit(0)
        source = read_suite(suite)
        folder = folder_for(source.suite.name, out, resume)
        return run_plan(make_plan(source, placement.warm_up), folder, placement, resume)


def folder_for(suite_name: str, out: str | Path | None, resume: bool) -> Path:
    """Return `out`, or else a new folder under `reports/` or, to resume, the suite's latest."""
    if out is not None:
        check_free(Path(out), resume)
        return Path(out)
    name = re.sub(r"[^\w-]+", "-", suite_name).strip("-")[:80] or "run"
    if resume:
        stores = sorted(
            REPORTS.glob(f"{name}-{'[0-9]' * 8}-*/{database.FILE}"), key=lambda s: s.parent.name
        )
        if not stores:
            raise InputError(
                f"{REPORTS}/ holds no run of this suite. Name its folder with `--out`."
            )
        return stores[-1].parent
    stem = f"{name}-{datetime.now():%Y%m%d-%H%M%S}"
    folders = (REPORTS / (f"{stem}-{number}" if number > 1 else stem) for number in count(1))
    return next(folder for folder in folders if not folder.exists())


def run_plan(
    plan: Plan,
    folder: Path,
    placement: Placement,
    resume: bool = False,
    view: View | None = None,
    reports: bool = True,
) -> Run:
    """Do the plan's jobs. A caller that writes the reports itself calls `prepare_reports` first."""
    check_store_files(folder)
    if reports:
        prepare_reports(folder, plan.datasets)
    # Metrics are also called in this process, and may import modules as they go.
    with open_writer(folder, resume) as writer, plan.code.pinned():
        _work(plan, folder, placement, writer, view or View())
        stored = read_run(folder)
        if reports:
            write_reports(stored, folder)
    return stored


def experiment_of(plan: Plan) -> Experiment:
    """Return what workers need. It shares the plan's problems, so an executor can move the data."""
    return Experiment(
        plan.problems,
        plan.protocol,
        [dict(config) for config in plan.source.suite.methods],
        plan.settings.metric,
        plan.code,
        plan.settings.timeout,
        modules_of(plan.methods, plan.metric, plan.registry.outcome),
        predict_worker_bytes(plan.problems.values(), plan.methods),
    )


def count_useful_workers(plan: Plan, jobs: int) -> int:
    """Return how many workers can be kept busy. Any number can share a search."""
    return MAX_WORKERS if any(method.strategy for method in plan.methods) else jobs


def _work(plan: Plan, folder: Path, placement: Placement, writer: Writer, view: View) -> None:
    keys, findings = plan.keys(), list_data_findings(plan.datasets)
    if outdated := sum(keys.get(names, key) != key for names, key in writer.stored_keys().items()):
        findings.append(
            f"{outdated:,} of the {len(keys):,} results will be computed anew and may change, "
            "because the data, settings, plugins, libraries or harness itself have changed."
        )
    experiment = experiment_of(plan)
    if (workers := placement.count_for(experiment)) < placement.count:
        findings.append(
            f"The free memory allows {workers} of {placement.count} workers, which may each need "
            f"{experiment.worker_bytes / 1e6:,.0f} MB. `--workers` overrides this."
        )
    view.found(findings)
    writer.begin(
        _suite_record(plan, folder),
        plan.records,
        list(map(describe_method, plan.methods)),
        [(keys[d, m.name], plan.jobs_per_result(d)) for d in plan.folds for m in plan.methods],
        new_launch(placement.executor, plan.source.folder),
    )
    recorder = Recorder(plan, keys, writer, Tracker(plan, view))
    jobs, underway = recorder.remaining()
    if not jobs:
        writer.end(workers=0, seconds=0.0)
        return
    view.begin(plan.source.suite.name, not plan.protocol.outer.holds_out)
    useful = count_useful_workers(plan, len(jobs))
    with closing(placement.start(experiment, useful)) as executor:
        start = time.perf_counter()
        Scheduler(jobs, executor, recorder, underway).run()
        writer.end(executor.workers, round(time.perf_counter() - start, 3))


def _suite_record(plan: Plan, folder: Path) -> SuiteRecord:
    suite = plan.source.suite
    return SuiteRecord(
        suite.name,
        suite.seed,
        as_data(dict(suite.protocol)),
        [describe_metric(metric, plan.registry.outcome) for metric in plan.metrics],
        suite.plugins,
        os.path.relpath(plan.source.folder.resolve(), folder.resolve()),
        plan.source.text,
        suite.control,
    )
