"""The report's sections on what was done and how to repeat it."""

from collections.abc import Iterator
from typing import Any

from harness.analysis.findings import Findings
from harness.core.resampling.splitters import cross_validation
from harness.report.document import Block, Code, Folded, Heading, Items, Paragraph, Table
from harness.report.wording import (
    component,
    counted,
    has_classes,
    joined,
    model_kind,
    named,
    quoted,
    scores_by_hits,
)
from harness.store.record import DatasetRecord, Launch, Run

MAX_CANDIDATES = 4


def provenance(findings: Findings) -> Iterator[Block]:
    run = findings.run
    yield Heading("Methods")
    yield Paragraph(" ".join([*_procedure(run), *_statistics(findings)]))
    described = Items([f"{quoted(method.name)} {_method(method.spec)}" for method in run.methods])
    yield described if len(run.methods) <= 12 else Folded("Each method's settings", [described])
    yield from how_to_repeat(run)


def how_to_repeat(run: Run) -> Iterator[Block]:
    yield Heading("Repeating the run")
    yield Paragraph(
        f"With the same suite, seed ({run.suite.seed}), data and versions, a run on the same "
        "platform selects the same features and makes the same predictions on any number of "
        "workers, unless a search is stopped by time."
    )
    yield Items([_launch(launch) for launch in run.launches])
    if run.suite.plugins:
        yield Paragraph(f"Plugin files: {joined(run.suite.plugins)}.")
    rows = [[d.name, d.source, _options(d), d.digest] for d in run.datasets]
    table = Table(["Data set", "Source", "Options", "SHA-256 of the data as read"], rows, names=4)
    yield table if len(rows) <= 12 else Folded("Each data set's source and checksum", [table])
    if run.suite.text:
        yield Folded("The suite, for harness run", [Code(run.suite.text)])


def _procedure(run: Run) -> Iterator[str]:
    protocol, metric = run.suite.protocol, run.suite.metric.name
    version = run.launches[-1].versions.get("harness", "")
    scope = f"{counted(len(run.methods), 'method')} on {counted(len(run.datasets), 'data set')}"
    yield f"We evaluated {scope} with {f'harness {version}'.strip()} (seed {run.suite.seed})."
    for dataset in run.datasets:
        if dataset.transform:
            steps = ", then ".join(map(component, dataset.transform))
            yield f"Each sample of {quoted(dataset.name)} was transformed on its own by {steps}."
    outer = " or ".join(dict.fromkeys(dataset.splitter.name for dataset in run.datasets))
    inner, repeats = cross_validation(protocol["inner_folds"]).name, protocol["repeats"]
    if run.optimistic:
        yield (
            f"Features were selected on all samples and scored by {inner} on the same samples, "
            f"so the scores are optimistic. The score is the best {metric} found, averaged over "
            f"{counted(repeats, 'independent run')}."
        )
    else:
        yield (
            f"Performance was estimated by {outer}, in "
            f"{counted(repeats, 'repeat')} and with the same splits for all methods. Selection, "
            f"scaling and the {model_kind(run)} were fitted on each training set alone."
        )
        if any(result.evaluations for result in run.results):
            yield f"Searches scored their candidates by an inner {inner} of that training set."
        held = "both classes" if has_classes(run) else "a comparable pair"
        how = "its pooled predictions" if run.suite.metric.pooled else f"the folds that held {held}"
        yield f"The score is each repeat's {metric} over {how}, averaged over the repeats."
    yield from _particulars(run)


def _particulars(run: Run) -> Iterator[str]:
    if grouped := [dataset.name for dataset in run.datasets if dataset.groups]:
        yield f"In {named(grouped)}, the samples of one group were kept together in every split."
    if gapped := [dataset.name for dataset in run.datasets if dataset.missing]:
        rows = "all samples" if run.optimistic else "the training set"
        yield f"Missing values in {named(gapped)} took the feature's median over {rows}."
    for dataset in run.datasets:
        name = quoted(dataset.name)
        if dataset.include:
            forced = named(dataset.features[index] for index in dataset.include)
            yield f"In {name}, every subset was made to include {forced}."


def _statistics(findings: Findings) -> Iterator[str]:
    if any(entry.has_one_test_set for entry in findings.entries):
        yield (
            "Intervals on one test set reflect its samples alone: they are Clopper and Pearson's, "
            "at the effective sample size of the jackknife (Korn and Graubard, 1998)."
        )
    resampled = [entry for entry in findings.entries if entry.margin and not entry.has_one_test_set]
    if findings.run.optimistic:
        resampled = []
    if not all(entry.uses_jackknife for entry in resampled):
        yield "Intervals use the per-fold variance with the correction of Nadeau and Bengio (2003)."
    if any(entry.uses_jackknife for entry in resampled):
        yield "The intervals of scores that pool the folds use twice the jackknife variance."
    tests = {each.comparison.test for each in findings.standings if each.comparison}
    if "jackknife-t" in tests:
        yield (
            "Within a data set, methods were compared by a paired t-test on the held-out "
            "predictions, with twice the jackknife variance over samples, or over groups where "
            "there were any. The best score was corrected for its choice by the bootstrap of "
            "Tsamardinos, Greasidou and Borboudakis (2018), on the jackknife's pseudo-values."
        )
    if "corrected-t" in tests:
        yield "Where samples could not be resampled, the corrected resampled t-test compared folds."
    if scores_by_hits(findings.run):
        yield "The per-fold score was the share of right predictions."
    if findings.ranking:
        pooled = "by a t-test of their mean difference, and " if findings.ranking.pooled else ""
        yield f"Across data sets, methods were compared {pooled}by Wilcoxon's signed-rank test."
    if tests or findings.ranking:
        control = findings.run.suite.control
        family = f"the tests against {quoted(control)}" if control else "each method's rivals"
        yield f"Tests were two-sided, with Holm's correction over {family}."
    if any(entry.stability for entry in findings.entries):
        yield "Stability is the index of Nogueira, Sechidis and Brown (2018)."
    if shuffles := findings.run.suite.protocol["shuffles"]:
        yield (
            f"The whole procedure was repeated on {counted(shuffles, 'shuffle')} of the labels; "
            "p is the share of labellings, the true one included, that scored at least as well."
        )


def _method(spec: dict[str, Any]) -> str:
    if "tune" not in spec:
        return f"{_steps(spec)}."
    candidates = spec["tune"]["method"]
    shown = [f"({n}) {_steps(each)}" for n, each in enumerate(candidates[:MAX_CANDIDATES], 1)]
    if len(candidates) > MAX_CANDIDATES:
        shown.append("results.json lists the others")
    return (
        f"takes in each training set the best of {counted(len(candidates), 'candidate')} by inner "
        f"cross-validation: {'; '.join(shown)}."
    )


def _steps(spec: dict[str, Any]) -> str:
    steps = []
    if prefilter := spec.get("prefilter"):
        steps.append(
            f"keeps the {prefilter['k']} best features by {component(prefilter['measure'])}"
        )
    measures = joined(map(component, spec.get("measures", [])))
    if "strategy" in spec:
        space = f"the weights of {measures}" if measures else "subsets"
        model = spec.get("search_classifier") or spec.get("search_regressor")
        scored = f", scored with {component(model)}" if model else ""
        steps.append(f"searches {space} by {component(spec['strategy'])}{scored}")
    elif measures:
        weights = " with equal weights" if len(spec["measures"]) > 1 else ""
        steps.append(f"ranks features by {measures}{weights}")
    if spec.get("stop"):
        steps.append(f"stops at {' or '.join(map(component, spec['stop']))}")
    if "cutoff" in spec:
        steps.append(f"cuts the ranking by {component(spec['cutoff'])}")
    if "selector" in spec:
        steps.append(f"selects by {component(spec['selector'])}")
    if spec.get("choose_size"):
        sizes = joined(map(str, spec["sizes"]))
        steps.append(f"takes as k the smallest of {sizes} within one standard error of the best")
    verb, kind = ("classifies", "classifier") if "classifier" in spec else ("predicts", "regressor")
    without = "" if spec.get("covariates", True) else " without the covariates"
    steps.append(f"{verb} by {component(spec[kind])}{without}")
    for rate in "sensitivity", "specificity":
        if rate in spec:
            steps.append(f"sets its threshold for a {rate} of {spec[rate]} on the inner folds")
    return joined(steps)


def _launch(launch: Launch) -> str:
    took = "did not end" if launch.seconds is None else f"took {launch.seconds:,.1f} s"
    versions = ", ".join(f"{name} {version}" for name, version in launch.versions.items())
    return (
        f"Started {launch.started} on {counted(launch.workers, f'{launch.executor} worker')}, and "
        f"{took}. {launch.platform}, {launch.processor}. Versions: {versions}."
        + (f" Commit {launch.commit}." if launch.commit else "")
    )


def _options(dataset: DatasetRecord) -> str:
    return component({**dataset.options, "name": ""}).strip()[1:-1] or "none"
