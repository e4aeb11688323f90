"""From data to a panel: `harness.select`, and the steps that the command shares with it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from numbers import Integral
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, TypeAlias

import numpy as np

from harness._utils.config import parse_config, plain_numbers
from harness.core.data.dataset import Dataset
from harness.engine.placement import Placement
from harness.errors import InputError, PluginError, error_context
from harness.panel import FIT_MODULES
from harness.panel.combine import Combination, name_of
from harness.panel.description import time_description
from harness.panel.export import export_panel
from harness.panel.files import check_writable
from harness.panel.format import FILE, PanelRecord
from harness.panel.methods import MODELS, method_tables, selection_table
from harness.panel.panel import Panel
from harness.panel.plan import PanelPlan, plan_panel, read_training_set
from harness.panel.predict import PanelModel
from harness.panel.refit import refit_panel
from harness.plugins.registry import Registry
from harness.report.panel.added_value import COVARIATES_ALONE, GENES_ALONE
from harness.report.write import prepare_reports, write_reports
from harness.runner.dry_run import Probe, probe
from harness.runner.run_suite import folder_for, run_plan
from harness.store.reader import read_run
from harness.store.record import Run
from harness.suite.methods import DEFAULT_METRICS, MethodConfig, modules_of, resolve_methods
from harness.suite.schema import DatasetConfig

Spec: TypeAlias = str | Mapping[str, Any]
"""A component's name, or a dict of `name` and options."""
_TRAINING_SHARE = 0.8
_PANEL_SECONDS = 1.0
"""What the final model and the panel's charts take."""


@dataclass(frozen=True)
class Settings:
    """What `select` was asked for. None stands for the default."""

    methods: Sequence[Spec]
    sizes: Sequence[int]
    classifier: Spec | None
    regressor: Spec | None
    rates: Mapping[str, float | None]
    """`sensitivity` and `specificity`."""
    protocol: Mapping[str, Any]
    seed: int
    plugins: Sequence[str | Path]
    more: Combination


def select(
    data: Dataset | str | Path | object,
    *,
    size: int | Sequence[int] | None = None,
    method: Spec | Sequence[Spec] = "recommended",
    classifier: Spec | None = None,
    regressor: Spec | None = None,
    for_cohort: Dataset | str | Path | object = None,
    map_labels: Mapping[str, str] | None = None,
    sensitivity: float | None = None,
    specificity: float | None = None,
    metric: Spec | None = None,
    folds: int | Literal["loo"] = 5,
    repeats: int | None = None,
    shuffles: int = 0,
    seed: int = 0,
    out: str | Path | None = None,
    workers: int | None = None,
    resume: bool = False,
    replace: bool = False,
    plugins: Iterable[str | Path] = (),
) -> Panel:
    """Estimate a method by nested cross-validation and fit it on all samples, as `harness select`.

    Parameters
    ----------
    data : Dataset, str, path, data frame, AnnData, (X, y), or a list of them
        What `harness.load` returns, or anything that it reads without options. Options such as
        `target`, `positive` and `covariates` go to `load`. A list holds several studies.
    size : int or list of int, optional
        The number of genes, 20 by default. Among several, the inner folds choose.
    method : str, dict or list of them, default "recommended"
        A selector, measure or strategy, by name or as a dict of `name` and options. Among several,
        the inner folds choose.
    classifier : str or dict, optional
        By default "lda", and "gene-pairs" for that method. For an estimator of your own,
        {"name": "import", "path": "package.Class"}.
    regressor : str or dict, optional
        In place of a classifier: by default "ridge" for a quantity and "cox-ridge" for survival.
    for_cohort : Dataset, str, path, data frame or AnnData, optional
        Choose only among the genes that this cohort has. Its values and labels are not used.
    map_labels : dict of str to str, optional
        Labels, and the classes that they stand for, where studies spell them differently.
    sensitivity, specificity : float, optional
        Set the threshold so that new samples get this rate on average. It takes one of the two,
        and data with a `positive` class.
    metric : str or dict, optional
        The main score, by which the inner folds choose. By default "f1-macro" for classes, "r2"
        for a quantity and "c-index" for survival.
    folds : int or "loo", default 5
    repeats : int, optional
        The outer cross-validation. By default 3 repeats, and 1 where all would have the same
        folds: with "loo", several studies or a fixed split.
    shuffles : int, default 0
        Runs on shuffled labels, for a p-value in the report.
    seed : int, default 0
    out : str or Path, optional
        A folder for the report, the run and `panel.json`. By default nothing is kept on disk.
    workers : int, optional
        By default one for every core, as far as memory allows. It never changes the result.
    resume, replace : bool, default False
        Continue the run in `out`, and write over a different panel there.
    plugins : list of str or Path, optional
        Plugin files to load.

    Returns
    -------
    Panel

    Raises
    ------
    InputError
        For a fault in the data, the settings or the folder.
    RuntimeError
        If the method fails.

    Examples
    --------
    >>> import harness
    >>> data = harness.load("bundled:breast-vdx", positive="positive")
    >>> panel = harness.select(data, size=10, sensitivity=0.9)
    >>> len(panel.genes), panel.classes
    (10, ['negative', 'positive'])
    """
    first, *others = data if isinstance(data, list) and data else [data]
    labels = {str(old): str(new) for old, new in (map_labels or {}).items()}
    settings = Settings(
        methods=method if isinstance(method, list | tuple) else [method],  # type: ignore[list-item]
        sizes=[] if size is None else list(size) if np.iterable(size) else [plain_numbers(size)],
        classifier=classifier,
        regressor=regressor,
        rates={"sensitivity": sensitivity, "specificity": specificity},
        protocol={"metric": metric, "folds": folds, "repeats": repeats, "shuffles": shuffles},
        seed=seed,
        plugins=list(plugins),
        more=Combination(others, for_cohort, labels),
    )
    config, placement = name_source(first, {}), Placement(workers=workers)
    with TemporaryDirectory(prefix="harness-") as scratch:
        folder = folder_for(config.name, scratch if out is None else out, resume)
        planned = plan_selection(config, settings, placement)
        if out is not None:
            prepare_folder(planned, folder, replace)
        run = run_plan(planned.plan, folder, placement, resume, reports=False)
        if out is None:
            _check_finished(run)
            record = refit_panel(planned, run, workers)
        else:
            record = finish_selection(planned, run, workers, replace)
    return Panel(PanelModel(record, planned.plan.registry, trust=True))


def name_source(source: object, options: Mapping[str, Any]) -> DatasetConfig:
    """Return a `[[datasets]]` table that is named after its file."""
    return parse_config(DatasetConfig, {"name": name_of(source), "source": source, **options})


def plan_selection(config: DatasetConfig, settings: Settings, placement: Placement) -> PanelPlan:
    """Check the settings, read the data, and plan the cross-validation."""
    if not all(isinstance(size, Integral) and size > 0 for size in settings.sizes):
        raise InputError(f"`size` takes numbers of genes, not {settings.sizes}.")
    if not settings.methods:
        raise InputError("`method` needs at least one method.")
    registry, sizes = Registry(settings.plugins), sorted(set(map(int, settings.sizes)))
    read = cache(partial(read_training_set, config, registry, more=settings.more))
    # A file's outcome follows from the options, but a named set may bring its own.
    is_file = isinstance(config.source, str) and Path(config.source).exists()
    outcome = config.declared_outcome if is_file else read().problem.target.kind
    registry = registry.for_outcome(outcome)
    specs = [_as_table(each, "method") for each in settings.methods]
    selection = selection_table(specs, sizes, registry, own_classifiers=not settings.classifier)
    given = {"classifier": settings.classifier, "regressor": settings.regressor}
    model: dict[str, Any] = {
        kind: _as_table(spec, kind)
        for kind, spec in (MODELS[outcome] | {k: s for k, s in given.items() if s}).items()
    }
    model |= settings.rates
    with error_context("select"):  # the workers import what they need while a file is read
        methods = resolve_methods(parse_config(MethodConfig, model | selection), registry)
        metric = registry.get("metric", settings.protocol["metric"] or DEFAULT_METRICS[outcome])
    placement.warm_up([*modules_of(methods, metric, outcome), *FIT_MODULES])
    dataset = read()
    protocol = {key: value for key, value in settings.protocol.items() if value is not None}
    if dataset.problem.splitter or str(protocol.get("folds")).strip().casefold() == "loo":
        protocol.setdefault("repeats", 1)  # others would have the same folds
    suite = {
        "name": config.name,
        "seed": settings.seed,
        "plugins": list(settings.plugins),
        "protocol": protocol,
        "methods": method_tables(selection, model, bool(dataset.covariates)),
    }
    return plan_panel(suite, config, dataset, "select", more=settings.more)


def probe_selection(planned: PanelPlan, placement: Placement) -> Probe:
    """Estimate the whole command: the cross-validation, the fit on all samples and the report."""
    found = probe(planned.plan, placement)
    own = found.estimates[0]
    fitting = max(own.serial_seconds, own.job_seconds / found.workers) / _TRAINING_SHARE
    describing = time_description(planned.dataset.X) + _PANEL_SECONDS
    found.seconds += fitting + describing
    found.least_seconds += fitting * own.observed + describing
    return found


def prepare_folder(planned: PanelPlan, folder: Path, replace: bool) -> None:
    """Refuse, before the work, a folder that cannot take the run, the report and the panel."""
    _check_no_suite(folder)
    check_writable(folder / FILE, planned.origin, replace)
    prepare_reports(folder, planned.plan.datasets)


def finish_selection(
    planned: PanelPlan, run: Run, workers: int | None, replace: bool
) -> PanelRecord:
    """Make the panel and write the reports. If there can be no panel, they are still written."""
    try:
        _check_finished(run)
        return export_panel(planned, run, run.folder / FILE, workers, replace)
    except (InputError, PluginError):
        write_reports(run, run.folder)
        raise


def _as_table(spec: object, keyword: str) -> dict[str, Any]:
    table = dict(spec) if isinstance(spec, Mapping) else {"name": spec}
    if not isinstance(table.get("name"), str):
        raise InputError(
            f"`{keyword}` takes a name, or a dict of `name` and options, because a panel stores no "
            f'code. Put {spec!r} in a plugin file, or give its path to the component "import".'
        )
    return table


def _check_finished(run: Run) -> None:
    for result in run.all_results:
        if result.status != "ok":
            raise PluginError(f'"{result.method.name}": {result.error}')


def _check_no_suite(folder: Path) -> None:
    """Refuse the run of a suite, which resuming would turn into one of a single method."""
    try:
        run = read_run(folder)
    except InputError:
        return
    methods = {method.name for method in run.methods} - {COVARIATES_ALONE, GENES_ALONE}
    if run.suite.text or len(methods) > 1 or len(run.datasets) > 1:
        raise InputError(
            f"{folder}: holds the run of a suite. `harness export` makes a panel of its methods."
        )
