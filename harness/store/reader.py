"""Reads a run from its store, finished or not."""

import json
import sqlite3
from collections import defaultdict
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import fmean
from typing import Any

from harness.errors import InputError
from harness.store import database, tables
from harness.store.migrations import upgrade_store
from harness.store.record import (
    DatasetRecord,
    Failure,
    Fold,
    Launch,
    MethodRecord,
    MetricRecord,
    Result,
    Run,
    SuiteRecord,
)

_REDO = "run the same command again with `--resume`"


def read_run(folder: Path) -> Run:
    """Read the run in a folder. The store is not changed, whatever its format."""
    if not (folder / database.FILE).is_file():
        raise InputError(f"{folder}: holds no run ({database.FILE} is missing).")
    with database.explain_errors(folder), ExitStack() as stack:
        connection = stack.enter_context(closing(database.connect(folder, "ro")))
        version = database.format_of(connection)
        if 0 < version < tables.FORMAT:
            stored, connection = (
                connection,
                stack.enter_context(closing(sqlite3.connect(":memory:"))),
            )
            stored.backup(connection)
            upgrade_store(connection, folder)
        connection.execute("BEGIN")  # one snapshot, though the run may be writing
        records = database.read_records(connection, folder) if version else {}
        if not records:
            raise InputError(f"{folder}: the run stopped before it stored anything.")
        run = _outline(records, folder)
        names = "jobs", "failures", "scores", "influence"
        work = [_rows_by_key(connection, table, run) for table in names]
    pairs = [(dataset, method) for dataset in run.datasets for method in run.methods]
    for pair, (key, jobs) in zip(pairs, records["results"], strict=True):
        run.results.append(_result(run, *pair, jobs, *(rows[key] for rows in work)))
    return _attach_second_estimates(run)


def _attach_second_estimates(run: Run) -> Run:
    """Attach each result with batches held out to the usual result, as its `by_batch`."""
    usual = {(each.dataset.name, each.method.name): each for each in run.results}
    for result in run.results:
        if name := result.dataset.repeats_dataset:
            usual[name, result.method.name].by_batch = result
    run.datasets = [each for each in run.datasets if not each.repeats_dataset]
    run.results = [each for each in run.results if not each.dataset.repeats_dataset]
    return run


def _outline(records: dict[str, Any], folder: Path) -> Run:
    metrics = [MetricRecord(**record) for record in records["suite"]["metrics"]]
    return Run(
        SuiteRecord(**records["suite"] | {"metrics": metrics}),
        [Launch(**record) for record in records["launches"]],
        [DatasetRecord(**record) for record in records["datasets"]],
        [MethodRecord(**record) for record in records["methods"]],
        [],
        records.get("attachments", {}),
        folder,
    )


def _rows_by_key(
    connection: sqlite3.Connection, table: str, run: Run
) -> dict[str, list[tables.Row]]:
    """Return the rows for the shuffles and repeats that the suite now asks for."""
    rows, damaged = tables.select(connection, table)
    if damaged:
        raise database.damaged(run.folder, f"a row of its {table} fails its checksum", _REDO)
    protocol, by_key = run.suite.protocol, defaultdict(list)
    for key, shuffle, repeat, *rest in rows:
        if shuffle <= protocol["shuffles"] and repeat < protocol["repeats"]:
            by_key[key].append((shuffle, repeat, *rest))
    return by_key


def _result(
    run: Run,
    dataset: DatasetRecord,
    method: MethodRecord,
    jobs: int,
    finished: list[tables.Row],
    failures: list[tables.Row],
    scores: list[tables.Row],
    influence: list[tables.Row],
) -> Result:
    repeats, last_launch = run.suite.protocol["repeats"], len(run.launches) - 1
    by_shuffle, by_study = defaultdict(list), defaultdict(list)
    for shuffle, _, metric, study, score in scores:
        if not study:
            by_shuffle[metric, shuffle].append(score)
        elif not shuffle:
            by_study[study].append(score)
    shuffles = range(1 if dataset.repeats_dataset else 1 + run.suite.protocol["shuffles"])
    main = [by_shuffle[run.suite.metric.name, shuffle] for shuffle in shuffles]
    if len(finished) == jobs and not failures and any(len(each) < repeats for each in main):
        raise database.damaged(run.folder, "a score is missing", _REDO)
    result = Result.from_jobs(
        dataset,
        method,
        jobs=jobs,
        done=len(finished),
        folds=[
            _fold(dataset, repeat, fold, launch < last_launch, json.loads(content))
            for shuffle, repeat, fold, launch, content in finished
            if not shuffle
        ],
        failures=[Failure(*row) for row in failures],
        repeat_scores={metric.name: by_shuffle[metric.name, 0] for metric in run.suite.metrics},
        studies={study: fmean(scores) for study, scores in by_study.items()},
        shuffled_scores=[fmean(each) for each in main[1:] if len(each) == repeats],
    )
    if len(influence) == repeats:
        by_repeat = (json.loads(row[-1]) for row in influence)
        result.influence = list(map(fmean, zip(*by_repeat, strict=True)))
    return result


def _fold(
    dataset: DatasetRecord, repeat: int, fold: int, reused: bool, job: dict[str, Any]
) -> Fold:
    for subset in job, *(job.get("front") or ()):
        subset["selected"] = [dataset.features[column] for column in subset["selected"]]
    job["test"] = [dataset.samples[row] for row in job["test"]]
    if dataset.classes:
        job["predicted"] = [dataset.classes[code] for code in job["predicted"]]
    return Fold.from_stored(job | {"repeat": repeat, "fold": fold, "reused": reused})
