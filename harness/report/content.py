"""Assembles the sections of a run's report."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from harness.analysis.findings import Findings
from harness.analysis.within import Standing
from harness.report import tables
from harness.report.document import (
    Block,
    Code,
    Figure,
    Figures,
    Folded,
    Heading,
    Paragraph,
    Table,
)
from harness.report.figures import dataset_figures, overview_figures, ranking_figures
from harness.report.grids import group_methods
from harness.report.panel.select_report import is_about_panel, panel_section, select_report
from harness.report.panel.studies import held_out_studies
from harness.report.provenance import how_to_repeat, provenance
from harness.report.searches import search_tables
from harness.report.summary import lead, summary, verdict
from harness.report.wording import (
    counted,
    describe_target,
    named,
    p_phrase,
    quoted,
)
from harness.store.record import DatasetRecord, Result

MAX_COLUMNS = 16
MAX_UNFOLDED = 6
"""With more data sets, the section of each is folded."""
MAX_CAUSES = 3


def content(findings: Findings, all_charts: bool = False) -> Iterator[Block]:
    if is_about_panel(findings.run):
        yield from select_report(findings.run)
        yield Heading("Appendix")
        yield from _dataset(
            findings.standings[0], next(iter(dataset_figures(findings, all_charts)))
        )
        yield Paragraph(_notes(findings), "note")
        yield from how_to_repeat(findings.run)
    else:
        yield from _comparison(findings, all_charts)
    yield Paragraph(
        "Beside this report: results.json; scores, predictions, selected features and tests as "
        "CSV, and LaTeX tables, in exports/; each chart in figures/.",
        "note",
    )


def _comparison(findings: Findings, all_charts: bool) -> Iterator[Block]:
    run = findings.run
    yield from summary(findings)
    if "panel" in run.attachments:
        yield from panel_section(run)
    sections = zip(findings.standings, dataset_figures(findings, all_charts), strict=True)
    if len(run.datasets) > 1:
        yield from _methods(findings)
        yield from _scores(findings)
        yield from _datasets(findings, sections)
    else:
        standing, figures = next(sections)
        yield Heading(f"Scores on {standing.dataset.name}")
        yield from _dataset(standing, [*figures, *overview_figures(findings)])
        yield Paragraph(_notes(findings), "note")
    if failed := [result for result in run.all_results if result.failures]:
        yield Heading("Failures")
        for result in failed:
            yield from _failures(result)
    yield from provenance(findings)


def _methods(findings: Findings) -> Iterator[Block]:
    run, ranking = findings.run, findings.ranking
    if not findings.complete:
        return
    yield Heading("Over all data sets")
    if figures := [*ranking_figures(findings), *overview_figures(findings)]:
        yield Figures(figures)
    yield tables.methods_table(findings)
    if ranking:
        note = f"Differences and wins, ties and losses are against {quoted(ranking.reference)}. "
        if ranking.pooled:
            note += (
                "The differences have simultaneous 95% intervals. “These sets” pools the evidence "
                "of their samples; “other sets” is Wilcoxon's test, which counts each set once. "
            )
        note += tables.tests_note(run)
        if ranking.friedman:
            statistic, p = ranking.friedman
            note += f" For all ranks being equal, Friedman's χ² = {statistic:.1f}, {p_phrase(p)}."
        yield Paragraph(note, "note")
    left_out = [method.name for method in run.methods if method.name not in findings.complete]
    left_out += [each.dataset.name for each in findings.standings if not each.entries]
    if left_out:
        yield Paragraph(f"Left out for lack of scores: {named(left_out)}.", "note")
    title = "Other metrics, stability and cost" if run.suite.metrics[1:] else "Stability and cost"
    yield Folded(title, [tables.details_table(findings)])


def _scores(findings: Findings) -> Iterator[Block]:
    run, groups = findings.run, group_methods(findings.run)
    main, *others = run.suite.metrics
    direction = "higher" if main.higher_is_better else "lower"
    yield Heading("Scores")
    text = f"The score is {run.score_label}, and {direction} is better."
    yield Paragraph(f"{text} {tables.marks_note(findings)}", "note")
    for group in groups:
        if group.title:
            yield Heading(group.title, 3)
        if group.title and findings.ranking:
            tests = findings.ranking.pooled_among(each.name for each in group.methods.values())
            if tests:
                yield Paragraph(verdict(tests, "Among these methods alone, on these sets"))
        yield from _fit_page(tables.score_table(findings, group, main))
    for metric in others:
        blocks: list[Block] = []
        for group in groups:
            blocks += [Heading(group.title, 3)] if group.title else []
            blocks += _fit_page(tables.score_table(findings, group, metric))
        yield Folded(f"The same by {metric.name}", blocks)


def _fit_page(table: Table) -> Iterator[Table]:
    return tables.split_table(table, lambda column: 1, MAX_COLUMNS)


def _datasets(
    findings: Findings, sections: Iterable[tuple[Standing, list[Figure]]]
) -> Iterator[Block]:
    yield Heading("Data sets")
    if (table := tables.datasets_table(findings)).rows:
        yield table
    yield Paragraph(_notes(findings), "note")
    for standing, figures in sections:
        blocks = list(_dataset(standing, figures))
        if standing.entries:
            blocks.insert(1, Paragraph(f"{lead(standing)} {verdict(standing.comparison)}"))
        if len(findings.standings) > MAX_UNFOLDED:
            yield Folded(standing.dataset.name, blocks)
        else:
            yield from (Heading(standing.dataset.name, 3), *blocks)


def _dataset(standing: Standing, figures: list[Figure]) -> Iterator[Block]:
    dataset = standing.dataset
    yield Paragraph(" ".join([_outline(dataset), *dataset.notes, dataset.credit]).strip(), "note")
    yield tables.dataset_table(standing)
    yield from search_tables(standing)
    results = [entry.result for entry in standing.entries.values()]
    yield from held_out_studies(results, standing.run.suite.metric)
    if figures:
        yield Figures(figures)


def _notes(findings: Findings) -> str:
    if any(standing.comparison for standing in findings.standings):
        return f"{tables.tests_note(findings.run)} {tables.notes(findings.run)}"
    return tables.notes(findings.run)


def _outline(dataset: DatasetRecord) -> str:
    groups = f" in {counted(len(set(dataset.groups)), 'group')}" if dataset.groups else ""
    return (
        f"{counted(len(dataset.samples), 'sample')}{groups} ({describe_target(dataset.target)}) "
        f"and {counted(len(dataset.features), 'feature')}."
        + (f" The positive class is {quoted(dataset.positive)}." if dataset.positive else "")
        + (f" The horizon is the time {dataset.horizon:,.4g}." if dataset.horizon else "")
        + (f" Missing values: {dataset.missing:,}." if dataset.missing else "")
    )


def _failures(result: Result) -> Iterator[Block]:
    yield Heading(f"{result.method.name} on {result.dataset.name}", 3)
    by_cause = defaultdict(list)
    for failure in result.failures:
        by_cause[failure.error.partition("\n")[0]].append(failure)
    for failures in list(by_cause.values())[:MAX_CAUSES]:
        first = failures[0]
        where = f"repeat {first.repeat}, fold {first.fold}"
        where += f" of shuffle {first.shuffle}" if first.shuffle else ""
        yield Paragraph(f"{len(failures):,} of {counted(result.jobs, 'job')}, first in {where}:")
        yield Code(first.error)
    if len(by_cause) > MAX_CAUSES:
        yield Paragraph(f"run.sqlite holds {counted(len(by_cause) - MAX_CAUSES, 'other error')}.")
