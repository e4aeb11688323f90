"""Brings stored runs, `results.json` and panels of an earlier format up to today's.

Readers know only the current format. `tests/fixtures` keeps a file of each kind in each format.
"""

import json
import sqlite3
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from harness.store import database, tables

Json = dict[str, Any]

_BALANCED_IN_FORMAT_1 = {
    "knn": False,
    "lda": True,
    "linear-svm": False,
    "logistic": False,
    "naive-bayes": False,
    "random-forest": False,
    "rbf-svm": False,
    "shrunken-centroids": False,
}
"""Whether each built-in classifier weighed the classes equally. It had no option for that."""
_BOUNDS_IN_FORMAT_1 = {"mcc": {"low": -1, "high": 1}} | {
    name: {"low": 0, "high": 1}
    for name in ("accuracy", "auc", "balanced-accuracy", "f1", "f1-macro")
}


def upgrade_results(content: Json) -> Json:
    """Return the content of a `results.json` in the current format."""
    if content["format"] == 1:
        methods = [_upgrade_method(method) for method in content.get("methods", [])]
        content = content | {"format": 2, "methods": methods}
    return content


def upgrade_panel(content: Json) -> Json:
    """Return the content of a `panel.json` in the current format."""
    if content["format"] == 1:
        content = content | {"format": 2}
        if isinstance(origin := content.get("origin"), dict) and isinstance(
            origin.get("spec"), dict
        ):
            content["origin"] = origin | {"spec": _upgrade_method(origin["spec"])}
    return content


def upgrade_store(connection: sqlite3.Connection, folder: Path) -> None:
    """Rewrite a store in the current format, in one transaction."""
    if database.format_of(connection) != 1:
        return
    old = {
        table: connection.execute(f"SELECT * FROM {table}").fetchall()
        for table in ("records", "jobs", "failures", "scores", "searches")
    }
    if not all(_is_intact(*row[-2:]) for row in old["records"]):
        raise database.damaged(folder, "a record fails its checksum")
    records = {name: json.loads(content) for name, content, _ in old["records"]}
    if records:
        _check_scores(old["scores"], records, folder)
    with connection:
        connection.execute("BEGIN")
        for table in old:
            connection.execute(f"DROP TABLE {table}")
        tables.create_tables(connection)
        if not records:
            return
        for name, record in _upgrade_records(records).items():
            tables.insert(connection, "records", name, tables.to_json(record))
        for table in "jobs", "searches":
            for *row, checksum in old[table]:
                if _is_intact(row[-1], checksum):
                    tables.insert(connection, table, *row)
        for row in old["failures"]:
            tables.insert(connection, "failures", *row)
        for *repeat, score in old["scores"]:
            tables.insert(connection, "scores", *repeat, records["suite"]["metric"], "", score)


def _upgrade_method(spec: Json) -> Json:
    classifier = spec.get("classifier")
    if isinstance(classifier, dict) and str(classifier.get("name")) in _BALANCED_IN_FORMAT_1:
        balanced = _BALANCED_IN_FORMAT_1[classifier["name"]]
        return spec | {"classifier": classifier | {"balanced": balanced}}
    return spec


def _upgrade_records(records: Json) -> Json:
    suite = dict(records["suite"])
    bounds = _BOUNDS_IN_FORMAT_1.get(suite["metric"], {})
    suite["metrics"] = [{"name": suite.pop("metric"), "pooled": suite.pop("pooled"), **bounds}]
    folds = suite["protocol"]["folds"]
    split = {"kind": "leave-one-out"} if folds == "loo" else {"kind": "k-fold", "folds": folds}
    if suite["protocol"]["kind"] == "paper":
        split = {"kind": "none"}
    methods = [
        {
            "name": method["name"],
            "spec": _upgrade_method(method["spec"]),
            "family": method["family"],
            "options": {} if method["size"] is None else {"size": method["size"]},
        }
        for method in records["methods"]
    ]
    datasets = [dataset | {"split": split} for dataset in records["datasets"]]
    return records | {"suite": suite, "datasets": datasets, "methods": methods}


def _is_intact(content: object, checksum: int) -> bool:
    return isinstance(content, bytes) and zlib.crc32(content) == checksum


def _check_scores(rows: list[tables.Row], records: Json, folder: Path) -> None:
    """Check the scores against the run's `results.json`, as format 1 gave them no checksum."""
    written = []
    with suppress(OSError, ValueError, LookupError, TypeError):
        content = json.loads((folder / "results.json").read_bytes())
        if content["launches"] == records["launches"]:
            written = [result["repeat_scores"] for result in content["results"]]
    if len(written) != len(records["results"]):
        return
    repeats = records["suite"]["protocol"]["repeats"]
    stored = {row[:3]: row[3] for row in rows}
    for (key, _), scores in zip(records["results"], written, strict=True):
        if len(scores) == repeats and scores != [stored.get((key, 0, n)) for n in range(repeats)]:
            advice = "move results.json away if it is that file which was changed"
            raise database.damaged(folder, "its scores differ from those in results.json", advice)
