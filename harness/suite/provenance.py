"""Builds the records of data, methods and machine that are stored with a run."""

import hashlib
import json
import os
import platform
import re
import subprocess
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np

from harness import __version__
from harness.core.data.dataset import Dataset
from harness.core.evaluation.scorer import bounds_of, response_of
from harness.core.method import Method
from harness.core.resampling.splitters import Splitter
from harness.data.options import DataOptions
from harness.data.screening import Screening
from harness.plugins.component import Component
from harness.plugins.objects import as_data
from harness.plugins.sources import LIBRARIES, library_versions
from harness.store.record import DatasetRecord, Launch, MethodRecord, MetricRecord
from harness.suite.schema import DatasetConfig


def describe_dataset(
    table: DatasetConfig, screening: Screening, splitter: Splitter
) -> DatasetRecord:
    dataset = screening.dataset
    digest, missing = _scan(dataset)
    options = table.model_dump(include=set(DataOptions.model_fields), exclude_defaults=True)
    return DatasetRecord(
        name=table.name,
        source=table.source_name,
        options=as_data(options),
        digest=digest,
        layout=dict(dataset.layout),
        samples=dataset.samples.tolist(),
        features=dataset.features.tolist(),
        names=dataset.names.tolist(),
        outcome=dataset.problem.target.kind,
        split=splitter.spec,
        classes=dataset.classes,
        y=dataset.problem.target.values.tolist(),
        horizon=getattr(dataset.target, "horizon", None),
        covariates=[covariate.name for covariate in dataset.covariates],
        groups=None if dataset.groups is None else dataset.groups.tolist(),
        positive=dataset.positive,
        include=dataset.include.tolist(),
        relevant=dataset.relevant.tolist(),
        missing=missing,
        transform=as_data(dataset.transform),
        credit=dataset.credit,
        notes=list(dataset.notes),
        findings=screening.findings,
        protected=screening.protected,
        batch=screening.batch.name if screening.batch else None,
    )


def describe_method(method: Method) -> MethodRecord:
    return MethodRecord(
        method.name,
        as_data(method.spec),
        method.family,
        dict(method.options),
        library_versions(method.components()),
    )


def describe_metric(metric: Component, outcome: str) -> MetricRecord:
    low, high = (bound if np.isfinite(bound) else None for bound in bounds_of(metric))
    return MetricRecord(
        metric.name,
        response_of(metric, outcome).pooled,
        not metric.trait("lower_is_better"),
        low,
        high,
    )


def _scan(dataset: Dataset) -> tuple[str, int]:
    """The digest and the number of missing cells, a few rows at a time to spare memory."""
    texts = dataset.y, dataset.samples, dataset.features, dataset.groups, dataset.include
    facts: list[object] = [
        dataset.positive,
        *(None if each is None else each.tolist() for each in texts),
    ]
    roles = dataset.annotations.roles
    for role in sorted(roles.keys() - {"target", "event", "groups"}):
        facts.append([role, *(dataset.annotations[name].tolist() for name in roles[role])])
    if dataset.target is not None and dataset.target.supplied:
        facts.append(dataset.target.supplied)
    digest, missing = hashlib.sha256(json.dumps(facts).encode()), 0
    for start in range(0, len(dataset.X), 16):
        rows = np.ascontiguousarray(dataset.X[start : start + 16])
        digest.update(rows.data)
        missing += int(np.count_nonzero(np.isnan(rows)))
    return digest.hexdigest(), missing


@cache
def versions() -> dict[str, str]:
    own = {"harness": __version__, "python": platform.python_version()}
    return own | {name: version(name) for name in LIBRARIES.values()}


def new_launch(executor: str, suite_folder: Path) -> Launch:
    processor = _processor()
    identity = platform.node(), processor, os.cpu_count()
    return Launch(
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        versions=versions(),
        platform=f"{platform.system()} {platform.machine()}",
        processor=processor,
        machine=hashlib.sha256(repr(identity).encode()).hexdigest()[:16],
        executor=executor,
        workers=0,
        commit=_commit(suite_folder),
    )


def _processor() -> str:
    with suppress(OSError):
        if found := re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()):
            return found[1]
    return platform.machine()


def _commit(folder: Path) -> str | None:
    with suppress(OSError):
        command = ["git", "rev-parse", "--verify", "--quiet", "HEAD"]
        return (
            subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout.strip()
            or None
        )
    return None
