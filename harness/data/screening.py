"""Decides what a run must do about a data set, so that its estimate is honest."""

from dataclasses import dataclass, field, replace

import numpy as np

from harness.core.data.dataset import Dataset
from harness.core.data.filters import Barred, FeatureFilter, MostlyMissing, make_filters
from harness.core.data.problem import Problem
from harness.core.data.sample_table import SampleTable
from harness.core.data.target import Classes
from harness.data.batches import Batch, find_batch
from harness.data.depth import describe_depth_bias
from harness.data.diagnostics import diagnose
from harness.data.splits import check_groups_stay_whole
from harness.errors import InputError, quote_names


@dataclass
class Screening:
    """What the checks found. `findings` and `stops` map a kind, such as "batch", to a sentence."""

    dataset: Dataset
    findings: dict[str, str]
    protected: bool
    filters: tuple[FeatureFilter, ...] = ()
    batch: Batch | None = None
    """The annotation by which a second estimate holds samples out."""
    stops: dict[str, str] = field(default_factory=dict)
    """Why no run may start."""

    @property
    def problem(self) -> Problem:
        return replace(self.dataset.problem, filters=self.filters, skips_copies=self.protected)


def screen(data: Dataset, protect: bool = True) -> Screening:
    """Check a data set. Without `protect`, only describe it, and undo any automatic groups."""
    if not protect:
        data = _without_automatic_groups(data)
        return Screening(data, {**data.findings, **diagnose(data)}, protected=False)
    found = Screening(data, dict(data.findings), protected=True)
    if data.target is not None and not data.target.is_constant:
        for check in (_check_groups, _check_studies, _check_depth, _check_batches, _check_features):
            check(found, data)
    found.findings |= diagnose(data)
    return found


def _without_automatic_groups(data: Dataset) -> Dataset:
    if "replicates" not in data.findings:
        return data
    roles = {role: names for role, names in data.annotations.roles.items() if role != "groups"}
    findings = {kind: text for kind, text in data.findings.items() if kind != "replicates"}
    return replace(data, annotations=SampleTable(dict(data.annotations), roles), findings=findings)


def _check_groups(found: Screening, data: Dataset) -> None:
    """Stop where automatic groups leave no honest split."""
    if "replicates" not in data.findings or data.groups is None:
        return
    try:
        check_groups_stay_whole(data.annotations)
    except InputError as error:
        found.stops["groups"] = f"{error} {data.findings['replicates']}"
    if data.classes and all(len(set(data.groups[data.y == name])) < 2 for name in data.classes):
        found.stops["groups"] = (
            "each class is one group, so a model could not tell the class from the individual. "
            + data.findings["replicates"]
        )


def _check_studies(found: Screening, data: Dataset) -> None:
    """Stop on a study of one class: bringing it to the others' scale would remove the signal."""
    if not data.classes or (studies := data.annotations.in_role("study")) is None:
        return
    if pure := [name for name in np.unique(studies) if len(set(data.y[studies == name])) == 1]:
        found.stops["study"] = (
            f"a study with one class only ({quote_names(pure, 5)}) cannot be brought to the "
            "others' scale, because its class cannot be told from its lab. Leave it out. If all "
            "studies share one scale, put them in one table and set `groups` in place of `study`."
        )


def _check_depth(found: Screening, data: Dataset) -> None:
    if data.depths is not None and (bias := describe_depth_bias(data.depths, data.problem.target)):
        found.stops["depth"] = (
            f"the values look like read counts, and a sample's total {bias}, so every gene would "
            'seem to predict it. Set `transform` to "log-cpm" (`--transform log-cpm`), or add the '
            'transform "none" if the totals are meant to differ.'
        )


def _check_batches(found: Screening, data: Dataset) -> None:
    if not (batch := find_batch(data)):
        return
    name = f'"{batch.name}"'
    what = "class" if isinstance(data.target, Classes) else "target"
    start = f"{name} predicts the {what} (correlation {batch.strength:.2f}), so the usual score"
    start += " may be that of telling the batches apart."
    if batch.fixes_class:
        found.stops["batch"] = (
            f"each {name} holds one class only, so a model cannot tell the class from the batch. "
            f"If each class has several batches, hold them out whole: set `groups` to "
            f"{name}. If it is no batch, or you accept that, name it in `exclude`."
        )
    elif data.problem.splitter:
        found.findings["batch"] = f"{start} The data's own split does not hold batches out."
    elif not batch.splitter:
        found.findings["batch"] = f"{start} Too few samples or groups lie outside any one batch."
    else:
        found.findings["batch"] = f"{start} A second estimate holds out whole batches."
        found.batch = batch


def _check_features(found: Screening, data: Dataset) -> None:
    """Choose the filters, and say what they do on all the samples."""
    found.filters = make_filters(data.X)
    found.filters += (data.reads,) if data.reads else ()
    found.filters += (Barred(data.leaking),) if len(data.leaking) else ()
    rows, unfit = np.arange(len(data.X)), np.zeros(len(data.features), bool)
    for each in found.filters:
        if isinstance(each, Barred):
            kind, text = "leaking", "Features that give the outcome away, unless `keep` names them,"
        elif isinstance(each, MostlyMissing):
            kind, text = "mostly_missing", "Features that lack most of their training values"
        else:
            kind, text = "few_reads", "Genes with too few reads in the training rows"
        if len(columns := np.sort(each.find_unfit(data.X, rows, data.problem.target))):
            names = quote_names(data.features[columns], 5)
            found.findings[kind] = f"{text} cannot be chosen: {len(columns):,} ({names})."
            unfit[columns] = True
    if unfit.all():
        found.stops["features"] = (
            "every feature is mostly missing or has too few reads, so none can be chosen. Leave "
            "out the empty samples. For low counts, as of single cells, use `--transform "
            'log2:offset=1` or, in a suite, { name = "log2", offset = 1 }.'
        )
