"""Writes and reads `results.json`, which users may keep without the rest of the run."""

import json
from collections import Counter
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from harness.errors import InputError, error_context
from harness.store import database
from harness.store.migrations import upgrade_results
from harness.store.reader import read_run
from harness.store.record import (
    DatasetRecord,
    Fold,
    Launch,
    MethodRecord,
    MetricRecord,
    Result,
    Run,
    SuiteRecord,
)

FILE = "results.json"
FORMAT = 2

_Value = TypeVar("_Value")
_RESULT_FIELDS = (
    *("score", "metrics", "search_score", "evaluations", "cost", "cpu_seconds", "reused"),
    *("size", "recovery", "repeat_scores", "shuffled_scores"),
)
_LEFT_OUT_IF_EMPTY = (
    "feature_scores",
    "all_feature_scores",
    "chosen",
    "threshold",
    "front",
    "log",
    "tied",
    "candidates",
)


def to_results(run: Run) -> dict[str, Any]:
    """Return the content of a run's `results.json`."""
    suite = run.suite
    return {
        "format": FORMAT,
        "suite": suite.name,
        "protocol": suite.protocol["kind"],
        "metric": suite.metric.name,
        "metrics": list(map(asdict, suite.metrics)),
        "optimistic": run.optimistic,
        "seed": suite.seed,
        "control": suite.control,
        "settings": suite.protocol,
        "launches": list(map(asdict, run.launches)),
        "datasets": list(map(_dataset_entry, run.datasets)),
        "methods": [{"name": method.name} | method.spec for method in run.methods],
        "results": list(map(_result_entry, run.results)),
    }


def from_results(content: Any, path: Path = Path()) -> Run:
    """Make a run of the content of a `results.json`. Only the documented fields are needed."""
    content = _parse(dict[str, Any], content, "the file")
    if (version := _parse(int, content.get("format"), "format")) > FORMAT:
        raise InputError(f"format {version} needs a newer harness.")
    entries = {
        key: _parse(list[dict[str, Any]], content.get(key, None if key == "results" else []), key)
        for key in ("datasets", "methods", "results")
    }
    content = upgrade_results(content)
    suite = _suite(content)
    datasets = {
        entry.get("name"): {key: entry[key] for key in ("source", "digest") if entry.get(key)}
        for entry in entries["datasets"]
        if isinstance(entry.get("name"), str)
    }
    specs = {str(entry.get("name")): entry for entry in content.get("methods", [])}
    results = []
    for number, entry in enumerate(entries["results"]):
        dataset, method = entry.get("dataset"), entry.get("method")
        spec = {key: value for key, value in specs.get(str(method), {}).items() if key != "name"}
        records = {
            "dataset": {"name": dataset} | datasets.get(str(dataset), {}),
            "method": {"name": method, "spec": spec}
            | {key: entry[key] for key in ("options", "versions") if key in entry},
        }
        given = {key: value for key, value in entry.items() if value is not None}
        results.append(_parse(Result, given | records, f"results.{number}"))
    run = Run(
        suite,
        _parse(list[Launch], content.get("launches", []), "launches"),
        list({result.dataset.name: result.dataset for result in results}.values()),
        list({result.method.name: result.method for result in results}.values()),
        results,
        folder=path,
    )
    if len(run.by_names) < len(results):
        raise InputError("holds two results for one data set and method.")
    return run


def read_results(path: Path) -> Run:
    """Read a `results.json` as it stands, given the file or its folder."""
    file = path / FILE if path.is_dir() else path
    if not file.exists():  # the run was stopped before its reports
        return read_run(path)
    with error_context(file):
        try:
            content = json.loads(file.read_bytes())
        except (ValueError, RecursionError) as error:
            raise InputError(f"is not a run's results (Invalid JSON: {error}).") from None
        return from_results(content, path)


def open_run(path: str | Path) -> Run:
    """Read a stored run, finished or not. Neither its data nor its plugins are needed.

    Parameters
    ----------
    path : str or Path
        A run's folder, or a `results.json`. That file alone lacks the samples' true outcomes.

    Returns
    -------
    Run

    Examples
    --------
    >>> run = harness.open_run("somewhere")
    >>> run.to_frame("predictions")
    """
    path = Path(path)
    return read_run(path) if (path / database.FILE).is_file() else read_results(path)


def find_runs(path: Path) -> list[Path]:
    """Return a run's folder or its `results.json`, or else the runs directly inside a folder."""
    if not path.exists():
        raise InputError(f"{path}: no such run.")
    if not path.is_dir() or _is_run(path):
        return [path]
    if inside := sorted(filter(_is_run, path.iterdir())):
        return inside
    raise InputError(f"{path}: holds no {FILE}, and no folder that does.")


def _is_run(folder: Path) -> bool:
    return (folder / FILE).is_file() or (folder / database.FILE).is_file()


def _dataset_entry(dataset: DatasetRecord) -> dict[str, Any]:
    sizes = Counter(dataset.y if dataset.classes else ())
    return {
        "name": dataset.name,
        "source": dataset.source,
        "digest": dataset.digest,
        "samples": len(dataset.samples),
        "features": len(dataset.features),
        "outcome": dataset.outcome,
        "classes": {name: sizes[code] for code, name in enumerate(dataset.classes)},
        "positive": dataset.positive,
        "missing": dataset.missing,
        "chance": dataset.chance,
        "split": dataset.split,
        "layout": dataset.layout,
        "findings": dataset.findings,
    }


def _result_entry(result: Result) -> dict[str, Any]:
    method: MethodRecord = result.method
    entry = {
        "dataset": result.dataset.name,
        "method": method.name,
        "options": method.options,
        "versions": method.versions,
        "status": "ok" if result.status == "ok" else "failed",
    } | {name: getattr(result, name) for name in _RESULT_FIELDS}
    if result.studies:
        entry["studies"] = result.studies
    if result.by_batch:
        entry["batch"], entry["batch_score"] = result.dataset.batch, result.by_batch.score
    if result.error is not None:
        entry["error"] = result.error
    folds = list(map(_fold_entry, result.folds))
    return entry | {"folds": folds}


def _fold_entry(fold: Fold) -> dict[str, Any]:
    entry = {"repeat": fold.repeat, "fold": fold.fold} | fold.to_stored()
    return {k: v for k, v in entry.items() if v is not None or k not in _LEFT_OUT_IF_EMPTY}


def _suite(content: dict[str, Any]) -> SuiteRecord:
    settings = _parse(dict[str, Any], content.get("settings", {}), "settings")
    kind = _parse(str, content.get("protocol"), "protocol")
    main = _parse(str, content.get("metric"), "metric")
    listed = _parse(list[MetricRecord], content.get("metrics", []), "metrics")
    metrics = {main: MetricRecord(main)} | {metric.name: metric for metric in listed}
    seed = None if content.get("seed") is None else _parse(int, content["seed"], "seed")
    name = _parse(str, content.get("suite", ""), "suite")
    control = None if content.get("control") is None else _parse(str, content["control"], "control")
    protocol = settings | {"kind": kind}
    return SuiteRecord(name, seed, protocol, list(metrics.values()), control=control)


def _parse(kind: type[_Value], value: Any, key: str) -> _Value:
    try:
        return _adapter(kind).validate_python(value)  # type: ignore[arg-type]
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join([key, *map(str, first["loc"])])
        raise InputError(f"is not a run's results ({where}: {first['msg']}).") from None


_adapter = cache(TypeAdapter)
