"""Fits a run's method again on all the samples, which gives the panel."""

from typing import Any

import numpy as np

from harness import __version__
from harness.analysis.within import Entry
from harness.core.data.alignment import Aligner, class_codes
from harness.core.data.covariates import Covariate
from harness.core.data.dataset import Dataset
from harness.core.data.steps import Imputer, StudyScaler
from harness.core.job import JobResult
from harness.core.resampling.seeds import derive_seed
from harness.data.transforms import needs_all_features, without_order_keeping
from harness.errors import InputError
from harness.panel import summaries
from harness.panel.classifier import fit_model
from harness.panel.fingerprints import fingerprint
from harness.panel.format import (
    Alignment,
    Calibration,
    CovariateRecord,
    Estimate,
    Examples,
    Gene,
    Linear,
    Pairs,
    PanelRecord,
)
from harness.panel.gene_statistics import associations
from harness.panel.matching import index_range, layout_of, namesakes
from harness.panel.pairs import ranks_within_samples
from harness.panel.plan import PanelPlan
from harness.panel.regression import fit_regressor
from harness.plugins.objects import as_data
from harness.report.panel.held_out import assess_result
from harness.report.panel.predictions import fit_calibrator, held_out_predictions
from harness.runner.fitting import call_in_worker, fit_method
from harness.store.record import Run
from harness.suite.plan import Plan
from harness.typing import Floats


def refit_panel(planned: PanelPlan, run: Run, workers: int | None) -> PanelRecord:
    """Make the panel. `run` holds the finished result of the planned method."""
    plan, dataset, origin = planned.plan, planned.dataset, planned.origin
    entry = Entry(run.result(origin.dataset, origin.method), run)
    seed, problem = derive_seed(plan.protocol.seed, "panel"), plan.problems[origin.dataset]
    fitted = _select_on_all_samples(plan, seed, workers)
    method = next(m for m in plan.methods[0].variants if fitted.chosen in (None, m.options))
    covariates = dataset.covariates if method.covariates else []
    measured = problem.X[:, fitted.selected].astype(np.float64, order="C")
    y = class_codes(problem.target)
    values: Floats = measured
    if problem.studies is not None and not method.model.trait("within_sample"):
        values = StudyScaler.fit(values, problem.studies, y).transform(values, problem.studies)
    X = np.hstack([values, *(each.transform(dataset.annotations) for each in covariates)])
    X = Imputer.fit(X).transform(X)
    genes, coded = np.split(X, [len(fitted.selected)], axis=1)
    arguments = method.model.spec, X, coded.shape[1], seed
    if dataset.classes:
        model = _fit_classifier(plan, entry, fitted.threshold, *arguments)
    else:
        model = fit_regressor(plan, dataset, *arguments)
    pairs = model.get("pairs")
    transforms = [plan.registry.get("transform", step) for step in dataset.transform]
    needs_all = needs_all_features(without_order_keeping(transforms) if pairs else transforms)
    has_names = needs_all and not np.array_equal(dataset.names, dataset.features)
    return PanelRecord(
        format=2,
        versions=entry.result.method.versions,
        harness=__version__,
        outcome=problem.target.kind,  # type: ignore[arg-type]
        origin=origin,
        chosen=as_data(method.spec) if fitted.chosen else None,
        estimate=_estimate(entry, run),
        classes=dataset.classes,
        class_sizes=np.bincount(y).tolist(),
        positive=dataset.positive,
        target=dataset.layout.get("target"),
        genes=_describe_genes(dataset, fitted.selected, genes, entry.frequencies),
        covariates=_describe_covariates(covariates, coded),
        transform=as_data(dataset.transform),
        transform_features=dataset.features.tolist() if needs_all else [],
        transform_names=dataset.names.tolist() if has_names else [],
        near_empty=dataset.near_empty.tolist() if needs_all else [],
        layout=layout_of(dataset.features.tolist()),
        index_range=index_range(dataset.features.tolist()),
        least_extent=summaries.least_extent(genes),
        least_peak=summaries.least_peak(genes),
        fingerprints=fingerprint(
            ranks_within_samples(measured) if pairs else measured, dataset.samples.tolist()
        ),
        alignment=None if pairs else _alignment(Aligner.fit(genes, y)),
        **model,
    )


def _fit_classifier(
    plan: Plan,
    entry: Entry,
    threshold: float | None,
    spec: dict[str, Any],
    X: Floats,
    covariates: int,
    seed: int,
) -> dict[str, Any]:
    """Fit on all samples, and return the fields of `PanelRecord` that hold the model."""
    if threshold is not None:
        _check_threshold(threshold, entry)
    target = plan.problems[plan.datasets[0].name].target
    model, has_scores = call_in_worker(plan.code, fit_model, spec, X, covariates, target, seed)
    if threshold is not None and not has_scores:
        model = None  # the threshold is on scores that only the estimator itself can give
    classes = target.values.tolist()
    return {
        "linear": model if isinstance(model, Linear) else None,
        "pairs": model if isinstance(model, Pairs) else None,
        "examples": None if model else Examples(seed=seed, values=X.tolist(), classes=classes),
        "threshold": threshold,
        "calibration": _calibration(entry) if has_scores or not model else None,
    }


def _select_on_all_samples(plan: Plan, seed: int, workers: int | None) -> JobResult:
    problem, table = plan.problems[plan.datasets[0].name], plan.source.suite.methods[0]
    fitted = fit_method(
        problem,
        table,
        plan.registry,
        metric=plan.settings.metric,
        folds=plan.protocol.inner.split(problem.target, problem.groups, seed),
        seed=seed,
        workers=workers,
        code=plan.code,
    )
    if not fitted.selected:
        raise InputError(f'"{table.name}" keeps no feature of this data, so there is no panel.')
    return fitted


def _alignment(aligner: Aligner) -> Alignment:
    return Alignment(**{name: getattr(aligner, name).tolist() for name in Alignment.model_fields})


def _estimate(entry: Entry, run: Run) -> Estimate:
    others = {} if run.optimistic else assess_result(entry.result).estimates
    if not entry.result.dataset.classes:  # it would only repeat the score
        others = {name: each for name, each in others.items() if name != run.suite.metric.name}
    return Estimate(
        metric=run.suite.metric.name,
        score=entry.score,
        margin=None if run.optimistic else entry.margin,
        optimistic=run.optimistic,
        interval=list(entry.interval) if entry.interval else None,
        resampling=entry.result.dataset.splitter.describe(len(entry.result.repeat_scores)),
        chance=entry.result.dataset.chance,
        scores={name: estimate.value for name, estimate in others.items()},
        batch=entry.result.dataset.batch,
        batch_score=entry.result.by_batch.score if entry.result.by_batch else None,
    )


def _check_threshold(threshold: float, entry: Entry) -> None:
    """Refuse a panel that would give every sample the same class."""
    scores = held_out_predictions(entry.result).scores
    if scores is not None and not scores.min() <= threshold < scores.max():
        raise InputError(
            "the threshold for that rate puts every held-out sample in one class, so no panel was "
            "made. Ask for a lower rate, or use a classifier with finer scores, such as `lda`."
        )


def _calibration(entry: Entry) -> Calibration | None:
    if (calibrator := fit_calibrator(entry.result)) is None:
        return None
    intercepts = calibrator.intercepts - calibrator.intercepts.mean()
    return Calibration(slope=calibrator.slope, intercepts=intercepts.tolist())


def _describe_genes(
    dataset: Dataset, selected: list[int], X: Floats, frequencies: dict[int, float]
) -> list[Gene]:
    ids, figures = dataset.features.tolist(), summaries.summarise(X)
    directions, repeats = _directions(X, dataset), namesakes(ids)
    return [
        Gene(
            id=ids[feature],
            name=str(dataset.names[feature]),
            direction=directions[column],
            frequency=frequencies.get(feature, 0.0),
            repeated=ids[feature] in repeats,
            **{name: values[column] for name, values in figures.items()},
        )
        for column, feature in enumerate(selected)
    ]


def _describe_covariates(covariates: list[Covariate], X: Floats) -> list[CovariateRecord]:
    records, start = [], 0
    for each in covariates:
        figures = summaries.summarise(X[:, start : start + len(each.columns)])
        kept = {name: figures[name] for name in ("fill", "low", "high")}
        records.append(CovariateRecord(name=each.name, levels=list(each.levels), **kept))
        start += len(each.columns)
    return records


def _directions(X: Floats, dataset: Dataset) -> list[str]:
    if dataset.classes:
        means = np.array([X[dataset.y == name].mean(axis=0) for name in dataset.classes])
        return [_direction(each, dataset.classes) for each in means.T]
    found = associations(X, dataset.problem.target, dataset.problem.groups)
    words = ["level", f"rises with {found.trend}", f"falls with {found.trend}"]
    return [words[int(sign)] for sign in np.sign(found.statistics)]


def _direction(means: Floats, classes: list[str]) -> str:
    if np.allclose(means, means[0], rtol=1e-12, atol=0):
        return "level"
    code = outstanding_class(means)
    return f"{'higher' if means[code] == means.max() else 'lower'} in {classes[code]}"


def outstanding_class(means: Floats) -> int:
    """Return the class whose mean stands furthest from the next, at the top or at the bottom."""
    gaps = np.diff(np.sort(means))
    return int(means.argmax() if gaps[-1] >= gaps[0] else means.argmin())
