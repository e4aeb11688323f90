"""The report's tables, and the notes that say how to read them."""

from collections.abc import Callable, Iterator, Sequence
from statistics import fmean

from harness.analysis.comparison import Comparison
from harness.analysis.findings import Findings
from harness.analysis.within import Entry, Standing, has_one_test_set, sign_of
from harness.report.document import Strong, Table, table_of_columns
from harness.report.grids import Group
from harness.report.wording import (
    amount,
    bounds,
    directed_label,
    fixed,
    has_classes,
    model_kind,
    model_of,
    p_phrase,
    p_value,
    quoted,
    resampling,
    scores_by_hits,
    signed,
)
from harness.store.record import MetricRecord, Result, Run

REUSED, AHEAD, BEHIND = "†", "↑", "↓"


def score_table(
    findings: Findings, group: Group, metric: MetricRecord, with_sd: bool = False
) -> Table:
    """Make a table of data sets by methods. Marks come from the tests, on the main metric."""
    run, names = findings.run, [method.name for method in group.methods.values()]
    is_main, show = metric == run.suite.metric, metric.format

    def score_of(entry: Entry | None) -> float | None:
        if entry is None:
            return None
        return entry.score if is_main else entry.result.metrics.get(metric.name)

    def row(scores: list[float | None], texts: list[str]) -> list[str]:
        known = [score for score in scores if score is not None]
        best = max(known, key=lambda score: sign_of(metric) * score) if len(known) > 1 else None
        return [
            Strong(text) if score is not None and show(score) == show(best) else text
            for score, text in zip(scores, texts, strict=True)
        ]

    def cell(standing: Standing, tests: Comparison | None, name: str) -> str:
        if not (entry := standing.entries.get(name)):
            return _explain_missing(run.result(standing.dataset.name, name), run.suite.metric)
        if not is_main:
            return show(score_of(entry))
        spread = f" ± {show(entry.deviation)}" if with_sd and entry.deviation is not None else ""
        return _mark(tests, name) + show(entry.score) + spread

    rows = []
    for standing in findings.standings:
        scores = [score_of(standing.entries.get(name)) for name in names]
        tests = standing.comparison if run.suite.control else standing.compare_among(names)
        cells = row(scores, [cell(standing, tests, name) for name in names])
        rows.append([standing.dataset.name, show(standing.dataset.chance), *cells])
    if len(rows) > 1 and (complete := findings.complete):
        means = [_mean([score_of(entry) for entry in complete.get(name, [])]) for name in names]
        chance = _mean([each.dataset.chance for each in findings.standings if each.entries])
        rows.append([Strong("Mean"), show(chance), *row(means, list(map(show, means)))])
    headings = ["Data set", "Chance", *group.methods]
    if not is_main or not any(each[1] for each in rows):
        headings, rows = [headings[0], *headings[2:]], [[each[0], *each[2:]] for each in rows]
    return Table(headings, rows)


def split_table(table: Table, width: Callable[[Sequence[str]], int], limit: int) -> Iterator[Table]:
    """Cut a wide table into even parts that repeat its names. `width` measures a column."""
    columns = list(zip(table.headings, *table.rows, strict=True))
    names, figures = columns[: table.names], columns[table.names :]
    room = limit - sum(map(width, names))
    for count in range(1, len(figures) + 1):
        edges = [-(-len(figures) * part // count) for part in range(count + 1)]
        parts = [figures[edges[part] : edges[part + 1]] for part in range(count)]
        if count == len(figures) or all(sum(map(width, part)) <= room for part in parts):
            for part in parts:
                headings, *rows = zip(*names, *part, strict=True)
                yield Table(headings, rows, table.names)
            return


def methods_table(findings: Findings, intervals: bool = True) -> Table:
    """Make a table of what each method is, how it scores over the data sets, and its tests."""
    rows, ranking, run = findings.complete, findings.ranking, findings.run
    metric = run.suite.metric
    columns = {
        "Method": list(rows),
        model_kind(run).capitalize(): [
            model_of(entries[0].result.method) for entries in rows.values()
        ],
        "Features": _means(rows, lambda entry: entry.size, amount),
        f"Mean {run.score_label}": _means(rows, lambda entry: entry.score, metric.format),
    }
    if ranking:

        def difference(name: str) -> str:
            lead, margin = ranking.lead(name)
            interval = f" ({bounds((lead - margin, lead + margin), metric)})" if margin else ""
            return signed(metric.format(lead)) + interval

        def against(cell: Callable[[str], str]) -> list[str]:
            return ["" if name == ranking.reference else cell(name) for name in rows]

        enough = len(ranking.sources) >= ranking.sets_needed
        columns |= {
            "Mean rank": [fixed(ranking.ranks[name], 1) for name in rows],
            f"Against {quoted(ranking.reference)}": against(
                difference if intervals else lambda _: ""
            ),
            "Wins, ties, losses": against(
                lambda n: "{}/{}/{}".format(*ranking.wins_ties_losses(n))
            ),
            "p, these sets": [_p(ranking.pooled, name) for name in rows],
            "p, other sets": [_p(ranking.wilcoxon if enough else None, name) for name in rows],
        }
    return table_of_columns(columns, names=2)


def details_table(findings: Findings) -> Table:
    """Make a table of each method's other metrics, stability and cost over the data sets."""
    rows, run = findings.complete, findings.run
    columns = {"Method": list(rows)}
    for metric in run.suite.metrics[1:]:
        scores = ([e.result.metrics.get(metric.name) for e in row] for row in rows.values())
        columns[f"Mean {metric.name}"] = [metric.format(_mean(each)) for each in scores]
    return table_of_columns(
        columns
        | {
            "Search's own (optimistic)": _means(
                rows, lambda e: _search_score(e, run), run.suite.metric.format
            ),
            "Stability": _means(
                rows, lambda e: e.stability and e.stability.value, "{:z.2f}".format
            ),
            "Evaluations": [_evaluations([e.result for e in row]) for row in rows.values()],
            "CPU s": [_cpu([entry.result for entry in row]) for row in rows.values()],
        }
    )


def datasets_table(findings: Findings) -> Table:
    """Make a table of each data set's shape and best score."""
    standings = [standing for standing in findings.standings if standing.entries]
    metric = findings.run.suite.metric

    def column(cell: Callable[[Standing], str]) -> list[str]:
        return list(map(cell, standings))

    def candidates(standing: Standing) -> str:
        tests = standing.comparison
        return str(len(tests.undecided)) if tests and tests.control is None else ""

    def best(standing: Standing) -> str:
        tied = len(standing.leaders) - 1
        return f"{standing.best.name} and {tied} more" if tied else standing.best.name

    return table_of_columns(
        {
            "Data set": column(lambda s: s.dataset.name),
            "Best score by": column(best),
            "Samples": column(lambda s: f"{len(s.dataset.samples):,}"),
            "Features": column(lambda s: f"{len(s.dataset.features):,}"),
            "Classes": column(lambda s: str(len(s.dataset.classes) or "")),
            "Chance": column(lambda s: metric.format(s.dataset.chance)),
            f"Best {findings.run.score_label}": column(lambda s: metric.format(s.best.score)),
            "95% interval": column(lambda s: bounds(s.best.interval, metric)),
            "Corrected best": column(lambda s: metric.format(s.corrected)),
            "Methods that may be the best": column(candidates),
        },
        names=2,
    )


def dataset_table(standing: Standing) -> Table:
    """Make a table of every method's figures on one data set."""
    run, tests, main = standing.run, standing.comparison, standing.run.suite.metric

    def column(cell: Callable[[Entry], str]) -> list[str]:
        return [*map(cell, standing.entries.values()), *[""] * len(standing.lacking)]

    results = [*(entry.result for entry in standing.entries.values()), *standing.lacking]
    mark = " (optimistic)" if run.optimistic else ""
    test = "p against the control" if run.suite.control else "p against the best"
    return table_of_columns(
        {
            "Method": [result.method.name for result in results],
            model_kind(run).capitalize(): [model_of(result.method) for result in results],
            "Features": column(lambda e: amount(e.size)),
            directed_label(run): [
                main.format(result.score) or _explain_missing(result, main) for result in results
            ],
            "95% interval": column(lambda e: bounds(e.interval, main)),
            "sd between runs": column(lambda e: main.format(e.margin) if run.optimistic else ""),
            test: column(lambda e: _p(tests, e.name)),
            **{
                metric.name: [metric.format(result.metrics.get(metric.name)) for result in results]
                for metric in run.suite.metrics[1:]
            },
            "Search's own (optimistic)": column(lambda e: main.format(_search_score(e, run))),
            "Stability (95% interval)": column(_stability),
            "Relevant features found": column(_recovery),
            f"Shuffled labels{mark}": column(lambda e: _shuffled(e, main)),
            "Evaluations": column(lambda e: _evaluations([e.result])),
            "CPU s": column(lambda e: _cpu([e.result])),
        },
        names=2,
    )


def marks_note(findings: Findings) -> str:
    """Explain the marks of a `score_table`."""
    note = "Bold is the best score in its row, which need not be a real lead."
    control = findings.run.suite.control
    if not any(standing.comparison for standing in findings.standings):
        return note
    if control is None:
        return f"{note} {BEHIND} is significantly behind another method in its row."
    return f"{note} {AHEAD} and {BEHIND} are significantly better and worse than {control}."


def tests_note(run: Run) -> str:
    """Explain the p-values of a table of methods."""
    rival = "the control" if run.suite.control else "the rival that is most clearly ahead of it"
    return (
        f"A method's p is from its test against {rival}, corrected by Holm for one test against "
        "each other method. Bold is significant."
    )


def notes(run: Run) -> str:
    """Explain the other columns."""
    text = "Intervals are corrected for overlapping training sets"
    if has_classes(run):
        text += ", and are binomial where all folds scored the same"
    text += ". Intervals that overlap do not show that two methods are equal."
    if run.optimistic:
        text = "The standard deviation between runs says nothing about new samples."
    elif any(has_one_test_set(dataset, run) for dataset in run.datasets):
        text += " On one test set they come from its samples, and take the fitted model as given."
    elif scores_by_hits(run):
        text += " Under leave-one-out, they rest on the share of right predictions."
    text += f" Stability is Nogueira's index over {resampling(run)}: 1 if the "
    text += "same features are always selected, 0 for random ones. "
    if not run.optimistic:
        text += "Training sets overlap, so it is well above 0 even on shuffled labels. "
    text += "Evaluations and CPU seconds are totals over all jobs on the true labels."
    if any(result.reused for result in run.results):
        text += f" {REUSED} marks a timing that is reused, wholly or partly, from an earlier start."
    return text


def _mean(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known and len(known) == len(values) else None


def _means(
    rows: dict[str, list[Entry]],
    figure: Callable[[Entry], float | None],
    show: Callable[[float], str],
) -> list[str]:
    values = [[v for entry in row if (v := figure(entry)) is not None] for row in rows.values()]
    return [show(fmean(each)) if each else "" for each in values]


def _mark(tests: Comparison | None, name: str) -> str:
    if tests is None:
        return ""
    return AHEAD if name in tests.ahead else BEHIND if name in tests.behind else ""


def _p(tests: Comparison | None, name: str) -> str:
    if tests is None or not (pair := tests.deciding.get(name)):
        return ""
    return Strong(p_value(pair.adjusted)) if pair.significant else p_value(pair.adjusted)


def _explain_missing(result: Result, metric: MetricRecord) -> str:
    """Say why there is no score. An unfinished result shows the mean of its complete repeats."""
    if result.status == "unfinished" and result.repeat_scores:
        return f"unfinished ({metric.format(fmean(result.repeat_scores))} so far)"
    return result.status


def _search_score(entry: Entry, run: Run) -> float | None:
    return None if run.optimistic else entry.result.search_score


def _stability(entry: Entry) -> str:
    return "{:z.2f} ({:z.2f} to {:z.2f})".format(*entry.stability) if entry.stability else ""


def _recovery(entry: Entry) -> str:
    return "" if (share := entry.result.recovery) is None else f"{share:.0%}"


def _shuffled(entry: Entry, metric: MetricRecord) -> str:
    if entry.shuffled_p is None:
        return ""
    return f"{metric.format(fmean(entry.result.shuffled_scores))} ({p_phrase(entry.shuffled_p)})"


def _evaluations(results: list[Result]) -> str:
    total = sum(result.evaluations for result in results)
    return f"{total:,}" if total else ""


def _cpu(results: list[Result]) -> str:
    reused = any(result.reused for result in results)
    return amount(sum(result.cpu_seconds for result in results)) + (REUSED if reused else "")
