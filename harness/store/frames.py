"""A run's tables as rows of plain values, from which data frames are made."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from harness.core.data.survival import RISK_GROUPS
from harness.errors import InputError, unknown_name

if TYPE_CHECKING:
    from harness.store.record import Fold, Result, Run

Row = dict[str, Any]

_FIGURES = "score", "search_score", "size", "evaluations", "cpu_seconds"


def table_rows(run: "Run", table: str) -> list[Row]:
    """Return a table's rows. Each starts with the data set, the method and its `grid` options."""
    if table != "results" and table not in _BY_FOLD:
        raise InputError(unknown_name("table", table, ["results", *_BY_FOLD]))
    rows, columns = [], run.option_columns
    for result in run.results:
        start = {"dataset": result.dataset.name, "method": result.method.name}
        start |= {column: result.method.option(path) for column, path in columns.items()}
        if table == "results":
            figures = {name: getattr(result, name) for name in _FIGURES}
            metrics = {each.name: result.metrics.get(each.name) for each in run.suite.metrics}
            rows.append(_joined(start | {"status": result.status} | figures, metrics))
            continue
        rows_of = _BY_FOLD[table]
        if table == "features" and _is_ranked(result):
            rows_of = partial(_features, ranked=True)
        for fold in result.folds:
            job = start | {"repeat": fold.repeat, "fold": fold.fold}
            rows += (_joined(job, row) for row in rows_of(result, fold))
    return rows


def _joined(first: Row, second: Row) -> Row:
    """Join two rows. A name that both have gains an underscore in the second."""
    return first | {f"{name}_" if name in first else name: value for name, value in second.items()}


def _folds(result: "Result", fold: "Fold") -> Iterator[Row]:
    row = {name: len(fold.selected) if name == "size" else getattr(fold, name) for name in _FIGURES}
    yield row | {f"chosen.{path}": value for path, value in (fold.chosen or {}).items()}


def _predictions(result: "Result", fold: "Fold") -> Iterator[Row]:
    dataset = result.dataset
    for index, sample in enumerate(fold.test):
        row, truth = {"sample": sample}, dataset.label_of.get(sample)
        if dataset.outcome == "survival":
            row |= dict(zip(("event", "time"), truth or (None, None), strict=True))
        else:
            row["truth"] = truth
        row["predicted"] = fold.predicted[index]
        if dataset.outcome == "survival" and fold.threshold is not None:
            row["risk_group"] = RISK_GROUPS[fold.predicted[index] > fold.threshold]
        for name, values in {"score": fold.scores, "probability": fold.probabilities}.items():
            if values and isinstance(values[index], list):
                labels = dataset.classes or range(len(values[index]))
                row |= {f"{name}.{a}": b for a, b in zip(labels, values[index], strict=True)}
            elif values:
                row[name] = values[index]
        yield row


def _features(result: "Result", fold: "Fold", ranked: bool = False) -> Iterator[Row]:
    dataset, scores = result.dataset, fold.feature_scores or [None] * len(fold.selected)
    ranks = range(1, len(scores) + 1) if ranked else [None] * len(scores)
    for rank, feature, score in zip(ranks, fold.selected, scores, strict=True):
        name = dataset.names[dataset.column_of[feature]] if dataset.names else feature
        yield {"feature": feature, "name": name, "rank": rank, "score": score}


def _is_ranked(result: "Result") -> bool:
    """Return whether the method ranks its features. If not, they are in the columns' order."""
    column_of = result.dataset.column_of  # `results.json` alone has no columns to tell by
    return any(
        fold.feature_scores
        or (column_of and fold.selected != sorted(fold.selected, key=column_of.__getitem__))
        for fold in result.folds
    )


def _fronts(result: "Result", fold: "Fold") -> Iterator[Row]:
    for member in fold.front or ():
        scores = {"search_score": member.search_score, "score": member.score}
        yield {"size": len(member.selected), **scores, "features": member.selected}


def _log(result: "Result", fold: "Fold") -> Iterator[Row]:
    yield from fold.log or ()


_BY_FOLD: dict[str, Callable[["Result", "Fold"], Iterator[Row]]] = {
    "folds": _folds,
    "predictions": _predictions,
    "features": _features,
    "fronts": _fronts,
    "log": _log,
}
