"""Exports a run's results as CSV and LaTeX."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from harness.analysis.comparison import Comparison
from harness.analysis.findings import Findings
from harness.analysis.fronts import fronts_of
from harness.analysis.significance import ALPHA
from harness.analysis.within import Entry
from harness.core.resampling.splitters import Interval
from harness.report import tables
from harness.report.document import table_of_columns
from harness.report.grids import group_methods
from harness.report.latex import latex_tables, make_label
from harness.report.panel.genes import genes_csv
from harness.report.panel.predictions import class_headings, held_out_probability_columns
from harness.report.spreadsheet import to_csv
from harness.report.wording import counted, has_classes, model_kind, resampling
from harness.store.frames import table_rows
from harness.store.record import Fold, Result, Run

Row = tuple[Any, ...]

SCORES = (
    *("dataset", "method", "status", "metric", "protocol", "score", "margin", "search_score"),
    *("size", "stability", "stability_low", "stability_high", "recovery", "shuffled_p"),
    *("evaluations", "cost", "cpu_seconds", "reused", "low", "high", "chance"),
)
PREDICTIONS = (
    "dataset",
    "method",
    "repeat",
    "fold",
    "sample",
    "class",
    "predicted",
    "score",
    "probability",
)
SELECTED = "dataset", "method", "feature", "name", "frequency"
TESTS = "test", "dataset", "protocol", "better", "worse", "difference", "p", "p_holm", "significant"


def exports(findings: Findings, with_sd: bool = False) -> Iterator[tuple[str, str]]:
    """Yield each file's name and content."""
    run = findings.run
    yield "scores.csv", _scores_csv(findings)
    yield "predictions.csv", _predictions_csv(run)
    yield "selected.csv", _csv_with_options(run, SELECTED, _selected(findings))
    yield "tests.csv", to_csv(TESTS, _tests(findings))
    for table in "fronts", "log":
        if rows := table_rows(run, table):
            yield f"{table}.csv", _csv_of_dicts(rows)
    if panel := run.attachments.get("panel"):
        yield "genes.csv", genes_csv(panel)
    yield "scores.tex", "\n".join(_latex_scores(findings, with_sd))
    yield "methods.tex", _latex_methods(findings)


def _csv_with_options(run: Run, headings: Sequence[str], rows: Iterable[Row]) -> str:
    """Add a column for each option that a grid varies. A row's second cell names its method."""
    columns = run.option_columns
    options = {method.name: list(map(method.option, columns.values())) for method in run.methods}
    padding = [None] * len(headings)
    full = ([*row, *padding[len(row) :], *options[row[1]]] for row in rows)
    return to_csv([*headings, *columns], full)


def _csv_of_dicts(rows: list[dict[str, Any]]) -> str:
    headings = list(dict.fromkeys(name for row in rows for name in row))
    cells = (map(row.get, headings) for row in rows)
    return to_csv(headings, ([_joined(cell) for cell in row] for row in cells))


def _joined(cell: Any) -> Any:
    return "; ".join(cell) if isinstance(cell, list) else cell


def _latex_scores(findings: Findings, with_sd: bool) -> Iterator[str]:
    run = findings.run
    by_folds = all(each.splitter.interval is Interval.FOLDS for each in run.datasets)
    labels: list[str] = []
    for metric in run.suite.metrics:
        what, note = metric.name, "Bold is the best score in its row."
        if metric == run.suite.metric:
            what, note = run.score_label, tables.marks_note(findings)
            if with_sd:
                what += f" ± standard deviation between {'folds' if by_folds else 'repeats'}"
        for group in group_methods(run):
            start = f"{group.title}: mean" if group.title else "Mean"
            table = tables.score_table(findings, group, metric, with_sd)
            labels.append(make_label(f"scores {metric.name} {group.title}", labels))
            yield latex_tables(table, f"{start} {what} over {resampling(run)}. {note}", labels[-1])


def _latex_methods(findings: Findings) -> str:
    if not findings.complete:
        return "% No method has a score on every data set.\n"
    caption = (
        f"The methods over {counted(len(next(iter(findings.complete.values()))), 'data set')}."
    )
    if findings.ranking:
        caption += f" Wins, ties and losses are against {findings.ranking.reference}. "
        caption += tables.tests_note(findings.run)
    table = tables.methods_table(findings, intervals=False)
    columns = {name: list(cells) for name, *cells in zip(table.headings, *table.rows, strict=True)}
    heading = model_kind(findings.run).capitalize()
    if len(models := set(columns.get(heading, []))) == 1:  # said once, to save width
        del columns[heading]
        table, caption = table_of_columns(columns), f"{caption} All use {models.pop()}."
    return latex_tables(table, caption, "methods")


def _protocol(run: Run) -> str:
    return "paper (optimistic)" if run.optimistic else "nested"


def _scores_csv(findings: Findings) -> str:
    run = findings.run
    headings = [*SCORES, *(each.name for each in run.suite.metrics[1:])]
    if any(fold.front for result in run.results for fold in result.folds):
        headings += ["hypervolume", "search_hypervolume"]
    return _csv_with_options(run, headings, _scores(findings))


def _scores(findings: Findings) -> Iterator[Row]:
    run = findings.run
    for standing in findings.standings:
        volumes = {n: (f.held_out_volume, f.own_volume) for n, f in fronts_of(standing).items()}
        for method in run.methods:
            result = run.result(standing.dataset.name, method.name)
            row = (
                result.dataset.name,
                method.name,
                result.status,
                run.suite.metric.name,
                _protocol(run),
            )
            entry = standing.entries.get(method.name)
            figures = _figures(entry) if entry else [None] * (len(SCORES) - len(row))
            metrics = (result.metrics.get(each.name) for each in run.suite.metrics[1:])
            yield *row, *figures, *metrics, *volumes.get(method.name, ())


def _figures(entry: Entry) -> Row:
    result = entry.result
    return (
        *(entry.score, entry.margin, result.search_score, entry.size),
        *(entry.stability or [None] * 3),
        *(result.recovery, entry.shuffled_p, result.evaluations, result.cost, result.cpu_seconds),
        result.reused,
        *(entry.interval or [None] * 2),
        result.dataset.chance,
    )


def _predictions_csv(run: Run) -> str:
    """Return the predictions. A single data set of 3+ classes gets a column for each class."""
    if not has_classes(run):
        records = list(table_rows(run, "predictions"))
        headings = list(dict.fromkeys(name for record in records for name in record))
        return to_csv(headings, (list(map(record.get, headings)) for record in records))
    classes = run.datasets[0].classes if len(run.datasets) == 1 else []
    headings = [*PREDICTIONS, *(class_headings(classes) if len(classes) > 2 else [])]
    rows = (row[: len(headings)] for result in run.results for row in _predictions(result))
    return _csv_with_options(run, headings, rows)


def _predictions(result: Result) -> Iterator[Row]:
    dataset, folds = result.dataset, result.folds
    probabilities = zip(*held_out_probability_columns(result).values(), strict=True)
    for fold in folds:
        start, scores = (
            (dataset.name, result.method.name, fold.repeat, fold.fold),
            _if_single(fold.scores, fold),
        )
        for sample, *answers in zip(fold.test, fold.predicted, scores, strict=True):
            yield *start, sample, dataset.label_of[sample], *answers, *next(probabilities)


def _if_single(values: list[Any] | None, fold: Fold) -> list[Any]:
    """Return one value for each sample, or None for each if there are more than two classes."""
    return values if values and not isinstance(values[0], list) else [None] * len(fold.test)


def _selected(findings: Findings) -> Iterator[Row]:
    for entry in findings.entries:
        dataset = entry.result.dataset
        for index, share in entry.frequencies.items():
            feature = dataset.features[index], dataset.names[index]
            yield dataset.name, entry.name, *feature, round(share, 6)


def _tests(findings: Findings) -> Iterator[Row]:
    protocol = _protocol(findings.run)
    ranking = findings.ranking
    comparisons: list[tuple[str | None, Comparison | None]] = [
        (standing.dataset.name, standing.comparison) for standing in findings.standings
    ]
    if ranking:
        comparisons += [(None, ranking.pooled), (None, ranking.wilcoxon)]
    for dataset, comparison in comparisons:
        if comparison:
            yield from ((comparison.test, dataset, protocol, *p) for p in comparison.pairs.values())
    if ranking and ranking.friedman:
        p = ranking.friedman[1]
        yield "friedman", None, protocol, None, None, None, p, None, p < ALPHA
