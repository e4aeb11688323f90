"""Checks everything that a suite names, reads its data, and lists its jobs."""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from itertools import product
from pathlib import Path

import numpy as np

from harness.core.data.dataset import Dataset
from harness.core.data.problem import Problem
from harness.core.data.survival import Survival
from harness.core.data.target import Classes
from harness.core.evaluation.chance import chance_score
from harness.core.evaluation.scorer import Scorer
from harness.core.evaluation.thresholds import check_operating_point
from harness.core.job import Job, Split
from harness.core.method import Method
from harness.core.resampling.protocol import Resampling
from harness.core.resampling.splitters import Interval, Splitter
from harness.data.classes import check_target
from harness.data.load import read_dataset
from harness.data.screening import Screening, screen
from harness.errors import InputError, error_context, quote_names, unknown_name
from harness.plugins.component import Component
from harness.plugins.objects import as_data
from harness.plugins.registry import IMPORT, Registry
from harness.plugins.snapshot import Snapshot
from harness.plugins.sources import (
    object_digests,
    origins_of,
    own_digest,
    plugin_sources,
    take_snapshot,
)
from harness.store.record import DatasetRecord
from harness.suite.methods import DEFAULT_METRICS, libraries_in, modules_of, resolve_methods
from harness.suite.provenance import describe_dataset, versions
from harness.suite.reading import SuiteFile
from harness.suite.schema import DatasetConfig, ProtocolConfig, check_unique

MAX_JOBS = 1_000_000


@dataclass
class Plan:
    source: SuiteFile
    registry: Registry
    metrics: list[Component]
    """The one that searches maximise, then any that are also reported."""
    methods: list[Method]
    protocol: Resampling
    datasets: list[DatasetRecord]
    problems: dict[str, Problem]
    folds: dict[str, int]
    """How many outer folds each data set has in a repeat."""
    by_batch: list[DatasetRecord] = field(default_factory=list)
    """Data sets that are run a second time, with whole batches held out. `problems` and `folds`
    have them too."""

    @property
    def records(self) -> list[DatasetRecord]:
        """All the data sets that have jobs."""
        return [*self.datasets, *self.by_batch]

    @property
    def metric(self) -> Component:
        return self.metrics[0]

    @property
    def settings(self) -> ProtocolConfig:
        return self.source.suite.protocol

    def jobs_per_result(self, dataset: str) -> int:
        return (1 + self._count_shuffles(dataset)) * self.settings.repeats * self.folds[dataset]

    def _count_shuffles(self, dataset: str) -> int:
        return 0 if any(each.name == dataset for each in self.by_batch) else self.settings.shuffles

    def jobs(self) -> Iterator[Job]:
        """Yield the jobs: those on true labels first, and those of one training set together."""
        shuffles, repeats = range(1 + self.settings.shuffles), range(self.settings.repeats)
        for shuffle, (dataset, folds), repeat in product(shuffles, self.folds.items(), repeats):
            for fold in range(folds if shuffle <= self._count_shuffles(dataset) else 0):
                split = Split(dataset, shuffle, repeat, fold)
                yield from (Job(split, method.name) for method in self.methods)

    @cached_property
    def code(self) -> Snapshot:
        """The plugins' code, read once: what `keys` hashes is what every worker runs."""
        components = (each for method in self.methods for each in method.components())
        return take_snapshot(self.registry.files, [*components, *self.metrics])

    def keys(self) -> dict[tuple[str, str], str]:
        """For each data set and method, a hash of all that decides its jobs' results."""
        digest_of = cache(lambda origin: plugin_sources(origin, self.code).digest())
        common = [versions(), own_digest(), repr(self.protocol), self.metric.spec]
        keys = {}
        for method in self.methods:
            parts = [*method.components(), *self.metric.parts()]
            code = [*sorted(map(digest_of, origins_of(parts))), *object_digests(parts)]
            for dataset in self.records:
                facts: list[object] = [
                    common,
                    dataset.name,
                    dataset.digest,
                    dataset.split,
                    method.name,
                ]
                facts += [dataset.protected, dataset.findings]
                facts += [method.spec, [each.options for each in method.variants], code]
                text = json.dumps(as_data(facts), sort_keys=True)
                keys[dataset.name, method.name] = hashlib.sha256(text.encode()).hexdigest()[:32]
        return keys


def make_plan(
    source: SuiteFile, resolved: Callable[[list[str]], None] = lambda _: None, protect: bool = True
) -> Plan:
    """Check a suite and read its data.

    `resolved` is told which modules the methods import, before the slow reading of data. Without
    `protect`, as under the paper protocol, no automatic choice is made about the data.
    """
    suite, settings = source.suite, source.suite.protocol
    protect = protect and settings.outer.holds_out
    with error_context(source.label):
        check_unique("data set", (config.name for config in suite.datasets))
        # Checking an import path is slow, so the workers import its library meanwhile.
        resolved(sorted(libraries_in(suite.methods)))
        registry = Registry(source.folder / file for file in suite.plugins)
        read = partial(_read, registry=registry, folder=source.folder, protect=protect)
        first = suite.datasets[0]
        # A file's outcome follows from the options, but a named set may bring its own.
        is_file = isinstance(first.source, str) and (source.folder / first.source).exists()
        already = {} if is_file else {first.name: read(first)}
        outcome = already[first.name].problem.target.kind if already else first.declared_outcome
        registry = registry.for_outcome(outcome)
        with error_context("protocol"):
            settings = settings.with_metric(DEFAULT_METRICS[outcome])
            metrics = _metrics(settings, registry)
        methods = []
        for method in suite.methods:
            with error_context(f'method "{method.name}"'):
                methods += resolve_methods(method, registry)
        if outcome == Survival.kind:
            _check_survival_curves(methods, metrics)
        names = [method.name for method in methods]
        check_unique("method", names)
        if suite.control not in (None, *names):
            raise InputError(f"`control`: {unknown_name('method', suite.control, names)}")
        protocol = Resampling(suite.seed, settings.outer, settings.inner)
        resolved(modules_of(methods, metrics[0], outcome))

        source = replace(source, suite=suite.model_copy(update={"protocol": settings}))
        plan = Plan(source, registry, metrics, methods, protocol, [], {}, {})
        for config in suite.datasets:
            dataset = already.pop(config.name, None) or read(config)
            with error_context(f'data set "{config.name}"'):
                _add(plan, config, screen(dataset, protect))
        check_unique("data set", (record.name for record in plan.records))
        jobs = len(methods) * sum(map(plan.jobs_per_result, plan.problems))
        if jobs > MAX_JOBS:
            raise InputError(
                f"asks for {jobs:,} jobs, and the limit is {MAX_JOBS:,}. "
                "Lower `repeats` or `shuffles`, or split the suite."
            )
    return plan


def _metrics(settings: ProtocolConfig, registry: Registry) -> list[Component]:
    main, *others = (registry.get("metric", spec) for spec in [settings.metric, *settings.metrics])
    metrics = [main, *(metric for metric in others if metric.identity != main.identity)]
    check_unique("metric", (metric.name for metric in metrics))
    if len(metrics) > 1 and not settings.outer.holds_out:
        raise InputError("`metrics` scores held-out samples, and the paper protocol has none.")
    return metrics


def _check_survival_curves(methods: list[Method], metrics: list[Component]) -> None:
    """Refuse a model of survival that only ranks the samples, for a metric of probabilities."""
    needing = [metric for metric in metrics if metric.trait("needs_probabilities")]
    for method in (variant for each in methods if needing for variant in each.variants):
        # A plugin's own code runs only in workers. An import has been tried here already.
        if method.model.name == IMPORT and not hasattr(method.model(), "predict_survival_function"):
            raise InputError(
                f"{needing[0].label} needs the chance of the event, and the regressor of "
                f'"{method.name}" has no `predict_survival_function`. Use the metric "c-index", '
                "or another regressor."
            )


def _read(config: DatasetConfig, registry: Registry, folder: Path, protect: bool) -> Dataset:
    with error_context(f'data set "{config.name}"'):
        dataset = config.source
        if not isinstance(dataset, Dataset):
            dataset = read_dataset(config.source, config, registry, folder, protect=protect)
        with error_context(config.source_name):
            check_target(dataset)
    return dataset


def _add(plan: Plan, config: DatasetConfig, screening: Screening) -> None:
    if screening.stops:
        raise InputError(" Also, ".join(screening.stops.values()))
    dataset, problem, protocol = screening.dataset, screening.problem, plan.protocol
    if problem.target.kind != plan.registry.outcome:
        raise InputError(
            f'has the outcome "{problem.target.kind}", and the first data set has '
            f'"{plan.registry.outcome}". One suite has one metric, so give each outcome its own.'
        )
    outer = protocol.outer_of(problem)
    Scorer(plan.metric, problem.target).check_direction()
    for metric in plan.metrics:
        splitters = [outer, protocol.inner] if metric is plan.metric else [outer]
        _check_metric(Scorer(metric, problem.target), dataset, splitters)
    for method in plan.methods:
        check_operating_point(method, problem.target)
        if not outer.holds_out and any(each.operating_point for each in method.variants):
            raise InputError("a threshold is tested on held-out samples, and `paper` has none.")
    if len(problem.include) == problem.X.shape[1]:
        raise InputError("`include` names every feature, which leaves nothing to select.")
    plan.folds[config.name] = _count_folds(problem, outer, dataset.findings.get("replicates"))
    plan.problems[config.name] = problem
    record = describe_dataset(config, screening, outer)
    with suppress(Exception):  # a plugin's metric may be undefined for answers that never vary
        record = replace(record, chance=chance_score(plan.metric, problem.target))
    plan.datasets.append(record)
    if (batch := screening.batch) and batch.splitter:
        name = f"{config.name}, by {batch.name}"
        plan.problems[name] = replace(problem, splitter=batch.splitter)
        plan.folds[name] = batch.splitter.count(problem.units)
        plan.by_batch.append(
            replace(record, name=name, split=batch.splitter.spec, repeats_dataset=config.name)
        )


def _check_metric(scorer: Scorer, dataset: Dataset, splitters: list[Splitter]) -> None:
    """Refuse a metric that is computed on each fold, if no fold can hold different outcomes."""
    if scorer.response.pooled or all(each.interval is not Interval.UNITS for each in splitters):
        return
    target, groups = dataset.problem.target, dataset.groups
    lack = "holds one class" if isinstance(target, Classes) else "has no pair to compare"
    start = f'{scorer.metric.label} is taken on each fold, and a fold of "loo" {lack}'
    if groups is None:
        raise InputError(f"{start}. Give a number of folds.")
    uniform = [g for g in np.unique(groups) if target.take(np.flatnonzero(groups == g)).is_constant]
    if uniform:
        raise InputError(f"{start} for the groups {quote_names(uniform)}. Give a number of folds.")


def _count_folds(problem: Problem, outer: Splitter, why_grouped: str | None) -> int:
    if problem.units < outer.min_units:
        advice = " Lower `folds`." if outer.count(outer.min_units) > 3 else ""
        if why_grouped:
            advice += f" {why_grouped}"
        raise InputError(
            f"has {problem.units} {'samples' if problem.groups is None else 'groups'}, and this "
            f"protocol needs at least {outer.min_units}.{advice}"
        )
    return outer.count(problem.units)
