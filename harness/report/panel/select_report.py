"""What a run's report says about its panel."""

from collections.abc import Iterator
from functools import partial
from statistics import fmean

from harness.analysis.within import Entry
from harness.report.cautions import findings_blocks, list_batch_estimates
from harness.report.charts.curves import roc_chart
from harness.report.document import (
    Block,
    Figure,
    Figures,
    Heading,
    Items,
    Paragraph,
    Table,
    table_of_columns,
)
from harness.report.panel import performance
from harness.report.panel.added_value import (
    COVARIATES_ALONE,
    GENES_ALONE,
    added_value_in,
    partial_models,
)
from harness.report.panel.assessment import Assessment
from harness.report.panel.classes import ClassAssessment
from harness.report.panel.estimates import Estimate
from harness.report.panel.genes import Description, gene_table, sample_figures
from harness.report.panel.held_out import assess_result, headline_estimates
from harness.report.panel.methods import methods_section
from harness.report.panel.performance import TITLES, estimate_text
from harness.report.panel.predictions import positive_code
from harness.report.panel.studies import studies_section
from harness.report.wording import (
    LOWER_IS_BETTER,
    counted,
    joined,
    model_kind,
    p_phrase,
    quoted,
    resampling,
)
from harness.store.record import Result, Run


def is_about_panel(run: Run) -> bool:
    """Return whether the run holds nothing but a panel's method, as one of `select` does."""
    if not (panel := run.attachments.get("panel")) or run.optimistic:
        return False
    others = {method.name for method in run.methods} - {panel["method"]}
    return len(run.datasets) == 1 and others <= {COVARIATES_ALONE, GENES_ALONE}


def select_report(run: Run) -> Iterator[Block]:
    """Yield the whole report of such a run, up to its appendix."""
    panel, result = _find_panel(run)
    assessment = assess_result(result, panel.get("target"))
    yield Heading("Summary")
    yield from _summary(panel, result, run, assessment)
    yield from _studies(panel, result, run)
    yield Heading("Curves")
    yield Figures(assessment.figures())
    if others := partial_models(run, result):
        yield Heading("Genes and covariates")
        yield from _covariates({"both": result, **others}, run)
    yield Heading("Genes")
    yield from gene_table(panel, result.dataset)
    if coefficients := panel.get("covariate_coefficients"):
        rows = [[name, f"{weight:.3g}"] for name, weight in coefficients.items()]
        yield Table(["Covariate", "Coefficient for one unit"], rows)
    yield Heading("Samples")
    yield Figures(sample_figures(panel))
    yield from methods_section(panel, result, run, assessment)


def panel_section(run: Run) -> Iterator[Block]:
    """Yield one section on the panel, for the report of a run of several methods."""
    panel, result = _find_panel(run)
    yield Heading("Panel")
    yield Paragraph(
        f"The panel holds {counted(len(panel['genes']), 'gene')}, which "
        f"{quoted(result.method.name)} selected on all samples of {quoted(result.dataset.name)}."
    )
    if not run.optimistic:
        assessment = assess_result(result, panel.get("target"))
        yield from _scores(result, run, assessment)
        yield Figures(assessment.figures())
    yield from gene_table(panel, result.dataset)
    yield Figures(sample_figures(panel))
    yield from _studies(panel, result, run)


def _studies(panel: Description, result: Result, run: Run) -> Iterator[Block]:
    if studies := panel.get("studies"):
        yield from studies_section(studies, result, run.suite.metric)


def _find_panel(run: Run) -> tuple[Description, Result]:
    panel = run.attachments["panel"]
    return panel, run.result(panel["dataset"], panel["method"])


def _summary(
    panel: Description, result: Result, run: Run, assessment: Assessment
) -> Iterator[Block]:
    dataset, entry = result.dataset, Entry(result, run)
    (name, estimate), *others = headline_estimates(result, run, assessment).items()
    covariates = f" with {joined(dataset.covariates)}" if panel.get("covariates") else ""
    text = (
        f"A panel of {counted(len(panel['genes']), 'gene')}{covariates}, to "
        f"{assessment.describe_goal()}. Estimate for new samples: "
        f"{TITLES.get(name, name)} {estimate.format(estimate.value)}"
    )
    if estimate.low is not None:
        text += f" (95% interval {estimate.format_interval(2)})"
    if estimate.chance is not None:
        text += f", against {estimate.format(estimate.chance, 2)} by chance"
    yield Paragraph(f"{text}.")
    yield from (
        Paragraph(text, "warning") for text in list_batch_estimates(run, result.method.name)
    )
    if _is_chance(estimate, entry.sign):
        yield Paragraph(_describe_doubt(dict(others)), "warning")
    yield from findings_blocks(run)
    yield from _scores(result, run, assessment)
    if remarks := [*assessment.findings(), *_remarks(panel, entry, run)]:
        yield Items(remarks)


def _describe_doubt(others: dict[str, Estimate]) -> str:
    """Warn that the main score is near chance, and name any other that the table shows is not."""
    clear = [
        TITLES.get(name, name).removesuffix(LOWER_IS_BETTER)
        for name, each in others.items()
        if each.low is not None and each.chance is not None
        if not _is_chance(each, -1 if TITLES.get(name, "").endswith(LOWER_IS_BETTER) else 1)
    ]
    if not clear:
        return "This is not clearly better than chance: the panel may be noise."
    return (
        f"The evidence is mixed. The main score is not clearly better than chance, although these "
        f"are: {joined(clear)}. One of several scores can be so by luck, so the panel may be noise."
    )


def _is_chance(estimate: Estimate, sign: int) -> bool:
    if estimate.chance is None:
        return False
    worst = estimate.low if sign > 0 else estimate.high
    return sign * ((estimate.value if worst is None else worst) - estimate.chance) <= 0


def _scores(result: Result, run: Run, assessment: Assessment) -> Iterator[Block]:
    dataset = result.dataset
    yield performance.estimates_table(headline_estimates(result, run, assessment))
    yield from assessment.details()
    note = ""
    if (positive := positive_code(dataset.classes, dataset.positive)) is not None:
        share = dataset.y.count(positive) / len(dataset.y)
        note = performance.describe_positive(dataset.classes, dataset.positive)
        note += f" Predictive values and probabilities hold where it is {share:.0%} of samples. "
    yield Paragraph(
        f"{note}Every score is from held-out samples, over {resampling(run)}, with the genes "
        "selected again in each fold. It estimates the procedure; only a second cohort tests these "
        f"very genes. {assessment.explain_scores()}",
        "note",
    )


def _remarks(panel: Description, entry: Entry, run: Run) -> Iterator[str]:
    result = entry.result
    if added := added_value_in(run, result):
        yield added.describe()
    for rate in "sensitivity", "specificity":
        if wanted := panel.get("spec", {}).get(rate):
            yield (
                f"The threshold was set for a {rate} of {wanted:g} inside each training set. The "
                "table shows what it then gave on the held-out samples."
            )
    if (probability := panel.get("threshold_probability")) is not None:
        yield f"The panel calls a sample positive above a probability of {probability:.2g}."
    if (p := entry.shuffled_p) is not None:
        shuffles = result.shuffled_scores
        mean = run.suite.metric.format(fmean(shuffles))
        yield (
            f"On shuffled labels the whole procedure scores {mean} on average "
            f"({counted(len(shuffles), 'shuffle')}; {p_phrase(p)}, and the least that so many can "
            f"give is {1 / (len(shuffles) + 1):.2g})."
        )
    if empty := sum(not fold.selected for fold in result.folds):
        yield f"In {counted(empty, 'fold')}, no gene was selected. Such a fold counts too."


def _covariates(results: dict[str, Result], run: Run) -> Iterator[Block]:
    assessed = {name: assess_result(result) for name, result in results.items()}
    if added := added_value_in(run, results["both"]):
        yield Paragraph(added.describe())
    order = COVARIATES_ALONE, GENES_ALONE, "both"
    yield _side_by_side({n: headline_estimates(results[n], run, assessed[n]) for n in order})
    yield Paragraph(
        f"All three have the same folds and {model_kind(run)}. “Genes alone” selects its own "
        "genes, without regard to the covariates.",
        "note",
    )
    predictions = {n: a.predictions for n, a in assessed.items() if isinstance(a, ClassAssessment)}
    code = predictions["both"].positive if predictions else None
    if code is not None and all(each.rankings for each in predictions.values()):
        curves = [performance.roc_curve_of(p, code, n.capitalize()) for n, p in predictions.items()]
        chart, title = partial(roc_chart, curves, None), "ROC curves of the three models"
        yield Figures([Figure("covariates", title, "The dashed diagonal is chance.", chart)])


def _side_by_side(models: dict[str, dict[str, Estimate]]) -> Table:
    names = list(models["both"])
    columns = {
        model.capitalize(): [estimate_text(estimates.get(name)) for name in names]
        for model, estimates in models.items()
    }
    return table_of_columns({"Score (95% interval)": [TITLES.get(n, n) for n in names], **columns})
