"""A methods paragraph on a panel, with its references, to go into a paper."""

from collections.abc import Iterator
from typing import Any

from harness.analysis.within import Entry
from harness.core.resampling.splitters import cross_validation
from harness.report.document import Block, Heading, Items, Paragraph
from harness.report.panel.added_value import added_value_in
from harness.report.panel.assessment import Assessment
from harness.report.panel.genes import GENE_STATISTICS, Description, describe_winsorising
from harness.report.panel.performance import TITLES
from harness.report.panel.references import PHRASES, PRECONDITIONING, REFERENCES
from harness.report.wording import component, counted, describe_target, joined, quoted
from harness.store.record import DatasetRecord, Result, Run

Spec = dict[str, Any]


def methods_section(
    panel: Description, result: Result, run: Run, assessment: Assessment
) -> Iterator[Block]:
    parts = (
        _data(result.dataset),
        _model(panel, result, run),
        _validation(panel, result, run, assessment),
    )
    text = " ".join(sentence for part in parts for sentence in part)
    yield Heading("Methods")
    yield Paragraph(text)
    yield Heading("References", 3)
    yield Items([reference for words, reference in REFERENCES.items() if words in text])
    if result.dataset.credit:
        yield Paragraph(f"Data: {result.dataset.credit}", "note")


def _data(dataset: DatasetRecord) -> Iterator[str]:
    groups = f" from {counted(len(set(dataset.groups)), 'group')}" if dataset.groups else ""
    yield (
        f"We analysed {counted(len(dataset.samples), 'sample')}{groups} "
        f"({describe_target(dataset.target)}) with {counted(len(dataset.features), 'feature')}."
    )
    if dataset.transform:
        steps = ", then ".join(map(component, dataset.transform))
        yield f"Each sample was transformed on its own by {steps}."
    if dataset.missing:
        yield "Missing values were replaced by the feature's median in the training set."


def _model(panel: Description, result: Result, run: Run) -> Iterator[str]:
    dataset, own = result.dataset, result.method.spec
    spec, inner = panel.get("spec", own), cross_validation(run.suite.protocol["inner_folds"]).name
    genes = counted(len(panel["genes"]), "gene")
    yield f"A panel of {genes} was selected by {describe_selection(spec, dataset.outcome)}."
    if "strategy" in spec:
        yield f"The search scored its candidates by an inner {inner}."
    if own.get("choose_size"):
        yield (
            f"The size was the smallest of {joined(map(str, own['sizes']))} to score within one "
            f"standard error of the best in an inner {inner}."
        )
    elif "tune" in own:
        candidates = own["tune"]["method"]
        yield f"That method scored best of {len(candidates)} candidates in an inner {inner}."
        if (
            len(rivals := dict.fromkeys(describe_selection(c, dataset.outcome) for c in candidates))
            > 1
        ):
            rivals.pop(describe_selection(spec, dataset.outcome), None)
            yield f"The others used {'; '.join(rivals)}."
    if panel.get("studies"):
        yield "Selection was limited to the genes whose effects agreed best between the studies."
        if not panel.get("compares_pairs"):
            yield (
                "The training studies were brought to a common mean and spread, gene by gene, and "
                "each held-out study was aligned to them without its labels."
            )
    if dataset.include:
        yield f"It was made to include {joined(dataset.features[i] for i in dataset.include)}."
    if panel.get("covariates"):
        yield (
            f"The covariates ({joined(dataset.covariates)}) joined every model, with gaps "
            "imputed from the training set, and genes were selected on their residuals from a "
            "linear regression on the covariates."
        )
    verb, kind = ("classified", "classifier") if dataset.classes else ("predicted", "regressor")
    yield f"Samples were {verb} by {_phrase(kind, spec[kind])}."
    if panel.get("studies") and spec[kind]["name"] == "cox-ridge":
        yield "The model was stratified by study."
    if limits := describe_winsorising(spec):
        yield f"For that model, each gene was winsorised at {limits} in the training set."
    for rate in "sensitivity", "specificity":
        if rate in spec:
            yield (
                f"The threshold was set for a {rate} of {spec[rate]:g} on scores held out in an "
                f"inner {inner}."
            )


def _validation(
    panel: Description, result: Result, run: Run, assessment: Assessment
) -> Iterator[str]:
    dataset, metric = result.dataset, run.suite.metric.name
    yield (
        f"Performance was estimated by {dataset.splitter.name} in "
        f"{counted(len(result.repeat_scores), 'repeat')}, with all of these steps redone in each "
        "training set to avoid selection bias (Ambroise and McLachlan 2002)."
    )
    if "few_reads" in dataset.findings:
        yield "Genes with few reads in a training set were left out, after edgeR's filterByExpr."
    if "mostly_missing" in dataset.findings:
        yield "Genes that lacked most of their values in a training set were left out."
    if dataset.groups:
        yield "The samples of one group were kept together in every split."
    if result.by_batch and dataset.batch:
        yield f"A second estimate held out each {quoted(dataset.batch)} whole."
    entry = Entry(result, run)
    interval = f"The 95% interval of the main score ({TITLES.get(metric, metric)})"
    if entry.margin and entry.uses_jackknife and not entry.has_one_test_set:
        yield f"{interval} is from twice the jackknife variance of the held-out predictions."
    elif entry.margin and len(entry.fold_scores) > 1:
        yield f"{interval} allows for the overlap of the training sets (Nadeau and Bengio 2003)."
    yield from assessment.describe_statistics("group" if dataset.groups else "sample")
    if added := added_value_in(run, result):
        yield (
            f"The added value of the genes was tested by comparing the held-out {added.score} with "
            f"that of the covariates alone ({added.test}), with the variance doubled to allow for "
            "the variation between training sets."
        )
    if shuffles := len(result.shuffled_scores):
        yield f"All steps were repeated on {counted(shuffles, 'permutation')} of the labels."
    if "contrast" in panel:
        yield (
            f"False discovery rates are from {GENE_STATISTICS[dataset.outcome].test} of every "
            "feature (Benjamini and Hochberg 1995)."
        )
    version = run.launch.versions.get("harness", "")
    yield f"All analyses used {f'harness {version}'.strip()} with the seed {run.suite.seed}."


def describe_selection(spec: Spec, outcome: str) -> str:
    """Say how a method selects, in words that can follow "selected by"."""
    measures = joined(_phrase("measure", each) for each in spec.get("measures", []))
    if spec.get("selector", {}).get("name") == "recommended" and outcome != "classes":
        text = _phrase("selector", spec["selector"], "k", PRECONDITIONING)
    elif "selector" in spec:
        text = _phrase("selector", spec["selector"], "k")
    elif "strategy" in spec:
        text = _phrase("strategy", spec["strategy"], "max_features")
        text += f" for the weights that combine {measures}" if measures else ""
    else:
        text = f"ranking on {measures}"
    if prefilter := spec.get("prefilter"):
        text += f", among the {prefilter['k']} best by {_phrase('measure', prefilter['measure'])}"
    return text


def _phrase(kind: str, spec: Spec, size: str = "", phrase: str = "") -> str:
    """Describe a component with its options, but for the one that sets the panel's size."""
    worded_apart = size, "balanced", "winsorise"
    options = {key: value for key, value in spec.items() if key not in worded_apart}
    phrase = phrase or PHRASES[kind].get(spec["name"], f"the {kind} {quoted(spec['name'])}")
    text = component(options | {"name": phrase}).replace(") (", "; ", phrase.endswith(")"))
    if spec.get("balanced") and "equal priors" not in phrase:
        text += ", with the classes weighted equally"
    return text
