"""The report's first sentences: what may be concluded, and what failed."""

from collections.abc import Iterator
from statistics import fmean

from harness.analysis.across import Ranking
from harness.analysis.comparison import Comparison
from harness.analysis.findings import Findings
from harness.analysis.significance import ALPHA
from harness.analysis.within import Standing
from harness.report.cautions import findings_blocks, list_batch_estimates
from harness.report.document import Block, Heading, Items, Paragraph
from harness.report.grids import group_methods
from harness.report.wording import (
    amount,
    bounds,
    counted,
    has_classes,
    model_kind,
    model_of,
    named,
    p_phrase,
    quoted,
)
from harness.store.record import MetricRecord, Result, Run

OPTIMISTIC = (
    "Every score here is optimistic. Under the paper protocol, features are selected on the "
    "samples that they are then scored on, and even pure noise can score perfectly. Use these "
    "figures to compare with publications that did the same, never as the accuracy on new samples."
)
MAX_LEADS = 6
MAX_NAMES = 6
MAX_SIZES = 4


def summary(findings: Findings) -> Iterator[Block]:
    run = findings.run
    yield Heading("Summary")
    if run.optimistic:
        yield Paragraph(OPTIMISTIC, "warning")
    if any(result.done + len(result.failures) < result.jobs for result in run.all_results):
        done, jobs = sum(r.done for r in run.all_results), sum(r.jobs for r in run.all_results)
        text = f"This run is unfinished: {done:,} of {jobs:,} jobs are done. Only finished results "
        yield Paragraph(text + "are ranked and tested. Continue with --resume.", "warning")
    sentences = [
        *_conclusions(findings),
        "" if run.suite.metric.higher_is_better else f"A lower {run.suite.metric.name} is better.",
        *list_batch_estimates(run),
        *(_near_chance(findings), _unlike(findings), _lacking_control(findings)),
        *(_by_folds(findings), _optimism(findings), _shuffles(findings)),
        *(_empty(run), _failures(run)),
    ]
    yield Items([sentence for sentence in sentences if sentence])
    yield from findings_blocks(run)


def verdict(comparison: Comparison | None, scope: str = "") -> str:
    """Say what the tests found, after the `scope` for which that holds."""
    if comparison is None:
        return ""
    text = _findings(comparison)
    return f"{scope}: {text[0].lower()}{text[1:]}" if scope else text


def _findings(comparison: Comparison) -> str:
    """Say which methods are ahead, behind or undecided. Of those behind, the worst come first."""
    ahead, behind, undecided = comparison.ahead, comparison.behind[::-1], comparison.undecided
    if len(comparison.names) == 2:
        (pair,) = comparison.pairs.values()
        verb = "is significantly" if pair.significant else "is not significantly"
        return (
            f"{quoted(pair.better)} {verb} better than {quoted(pair.worse)} ({p_phrase(pair.p)})."
        )
    if comparison.control is not None:
        control = quoted(comparison.control)
        if not ahead and not behind:
            return f"No method differs significantly from the control {control}."
        groups = {"is significantly behind": ahead, "is significantly ahead of": behind}
        groups["cannot be told from"] = undecided
        parts = [f"{verb} {named(names, MAX_NAMES)}" for verb, names in groups.items() if names]
        return f"The control {control} {'. It '.join(parts)}."
    count = len(comparison.names)
    if not behind:
        return f"Any of the {count} methods may be the best, so their order may be chance."
    if len(undecided) == 1:
        return (
            f"{named(undecided)} is the best: each of the others is significantly behind a rival."
        )
    return (
        f"Of {count} methods, {len(undecided)} may be the best: {named(undecided, MAX_NAMES)}. "
        f"Significantly behind, and so not the best: {named(behind, MAX_NAMES)}."
    )


def lead(standing: Standing) -> str:
    """Say who did best on one data set, and what the tests found."""
    best, leaders, metric = standing.best, standing.leaders, standing.run.suite.metric
    verb = "scored best:" if len(leaders) == 1 else "share the best score:"
    text = f"On {quoted(standing.dataset.name)}, {named(leaders)} "
    text += verb if len(standing.entries) > 1 else "scored"
    text += f" {standing.run.score_label} {metric.format(best.score)}"
    if len(leaders) == 1:
        if best.interval:
            text += f" (95% interval {bounds(best.interval, metric)})"
        text += f" with {amount(best.size)} {'feature' if best.size == 1 else 'features'}"
    if standing.dataset.chance is not None:
        text += f", where chance is {metric.format(standing.dataset.chance)}"
    return f"{text}. {_corrected(standing.corrected, len(standing.entries), metric)}".strip()


def _conclusions(findings: Findings) -> list[str]:
    standings = [standing for standing in findings.standings if standing.entries]
    if not standings:
        return ["No method has a final score."]
    if ranking := findings.ranking:
        by_size = _by_size(ranking, findings.run)
        return [
            _these_sets(ranking),
            *by_size,
            _other_sets(ranking),
            _winner(ranking, findings.run),
        ]
    if len(standings) > MAX_LEADS:
        scores = [standing.best.score for standing in standings]
        span = bounds((min(scores), max(scores)), findings.run.suite.metric)
        return [f"The best {findings.run.score_label} of a data set ranges from {span}."]
    return [text for each in standings for text in (lead(each), verdict(each.comparison))]


def _these_sets(ranking: Ranking) -> str:
    return verdict(ranking.pooled, f"On these {len(ranking.standings)} data sets together")


def _by_size(ranking: Ranking, run: Run) -> Iterator[str]:
    groups = [group for group in group_methods(run) if group.size]
    for group in groups if len(groups) <= MAX_SIZES else []:
        tests = ranking.pooled_among(method.name for method in group.methods.values())
        if tests and tests.control is None:
            share = f"{len(tests.undecided)} of {len(tests.names)}"
            yield f"With {group.title}, {share} may be the best: {named(tests.undecided)}."


def _other_sets(ranking: Ranking) -> str:
    sets = len(ranking.sources)
    if sets >= ranking.sets_needed:
        return verdict(ranking.wilcoxon, "On other data sets like these")
    return (
        f"Nothing follows for other data sets: with {len(ranking.names)} methods on "
        f"{counted(sets, 'independent set')}, Wilcoxon's test cannot reach {ALPHA}, however large "
        f"a difference. That takes at least {ranking.sets_needed} sets."
    )


def _winner(ranking: Ranking, run: Run) -> str:
    best, metric = ranking.names[0], run.suite.metric
    leaders = [name for name, mean in ranking.means.items() if mean == ranking.means[best]]
    score = metric.format(ranking.means[best])
    text = f"The best mean {run.score_label} is {score}, by {named(leaders)}."
    return f"{text} {_corrected(ranking.corrected, len(ranking.names), metric)}".strip()


def _corrected(score: float | None, methods: int, metric: MetricRecord) -> str:
    if score is None:
        return ""
    rounded = metric.format(score, 2)
    return f"Corrected for being chosen as the best of {methods}, it is about {rounded}."


def _near_chance(findings: Findings) -> str:
    names = [
        each.dataset.name
        for each in findings.standings
        if each.entries
        and each.best.interval
        and each.dataset.chance is not None
        and min(each.best.sign * (bound - each.dataset.chance) for bound in each.best.interval) <= 0
    ]
    return (
        f"Even the best score is not clearly better than chance on {named(names)}." if names else ""
    )


def _unlike(findings: Findings) -> str:
    if len({model_of(method) for method in findings.run.methods}) < 2:
        return ""
    models = f"{model_kind(findings.run)}s"
    return f"The methods use different {models}, so a difference need not come from the selection."


def _lacking_control(findings: Findings) -> str:
    control = findings.run.suite.control
    names = [each.dataset.name for each in findings.standings if control not in each.entries]
    if control is None or not names:
        return ""
    return f"The control {quoted(control)} has no score on {named(names)}, so tests are missing."


def _by_folds(findings: Findings) -> str:
    if not any(each.comparison and each.influence is None for each in findings.standings):
        return ""
    return (
        "This run does not hold each sample's part in the scores: it is from an earlier version, "
        "or the metric is undefined without some sample. The tests therefore compare folds, which "
        "finds fewer differences, and the best score is not corrected."
    )


def _optimism(findings: Findings) -> str:
    gaps = [
        own - entry.score
        for entry in findings.entries
        if (own := entry.result.search_score) is not None
    ]
    if not gaps or findings.run.optimistic:
        return ""
    gap = fmean(gaps)
    return (
        f"The searches' own scores are on average {findings.run.suite.metric.format(abs(gap))} "
        f"{'above' if gap >= 0 else 'below'} the scores on held-out samples. Quote the latter."
    )


def _shuffles(findings: Findings) -> str:
    tested = [(entry, p) for entry in findings.entries if (p := entry.shuffled_p) is not None]
    if not tested:
        return ""
    count = len(tested[0][0].result.shuffled_scores)
    mean = fmean(score for entry, _ in tested for score in entry.result.shuffled_scores)
    text = f"On shuffled labels the whole procedure scores {findings.run.suite.metric.format(mean)}"
    if findings.run.optimistic:
        text += " (optimistic)"
    text += f" on average ({counted(count, 'shuffle')})."
    if 1 / (count + 1) > ALPHA:
        return f"{text} It takes at least {round(1 / ALPHA) - 1} shuffles for p to reach {ALPHA}."
    passed = sum(p <= ALPHA for _, p in tested)
    if len(tested) == 1:
        verdict = "is" if passed else "is not"
        return f"{text} The true score {verdict} significantly better ({p_phrase(tested[0][1])})."
    return f"{text} {passed} of {len(tested)} true scores are significantly better (p ≤ {ALPHA})."


def _empty(run: Run) -> str:
    empty = [r for r in run.results for fold in r.folds if not fold.selected]
    if not empty:
        return ""
    guess = "the majority class as its prediction" if has_classes(run) else "one prediction for all"
    return (
        f"In {counted(len(empty), 'fold')}, {named(_methods(empty))} selected nothing. Such a fold "
        f"counts, with {guess}."
    )


def _failures(run: Run) -> str:
    failed = [result for result in run.all_results if result.failures]
    if not failed:
        return "Nothing failed."
    jobs = counted(sum(len(result.failures) for result in failed), "job")
    datasets = dict.fromkeys(result.dataset.name for result in failed)
    cause = failed[0].failures[0].error.partition("\n")[0][:200]
    where = f"{named(_methods(failed))}, on {named(datasets)}"
    return f"{jobs} failed: {where}. The first error was: {cause}"


def _methods(results: list[Result]) -> list[str]:
    return list(dict.fromkeys(result.method.name for result in results))
