"""Predicts a cohort with a panel. Nothing is fitted on the cohort, unless it is aligned."""

from collections.abc import Callable, Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from math import isclose
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from threadpoolctl import threadpool_limits

from harness.core.data.dataset import Dataset
from harness.core.data.steps import Imputer
from harness.core.evaluation.calibration import Calibrator, scores_by_class
from harness.core.evaluation.predictor import Predictor
from harness.core.response import Response, Responses
from harness.data.gene_matching import Match, collapse
from harness.data.load import read_dataset
from harness.data.options import DataOptions
from harness.data.transforms import transformed, without_order_keeping
from harness.errors import InputError, error_context, quote_names
from harness.panel.fingerprints import find_training_samples
from harness.panel.format import CovariateRecord, PanelRecord
from harness.panel.linear import predict_linear
from harness.panel.matching import (
    MAX_LISTED,
    check_positions,
    describe_matches,
    find_features,
    layout_of,
    require_all,
)
from harness.panel.pairs import predict_pairs, ranks_within_samples
from harness.panel.regression import group_by_risk
from harness.panel.shift import (
    FAR,
    Checked,
    align_cohort,
    check_one_batch,
    check_pairs,
    check_shift,
    describe_aligning,
    describe_few_samples,
)
from harness.panel.trust import resolve_trusted
from harness.plugins.component import Component
from harness.plugins.objects import as_data
from harness.plugins.registry import Registry
from harness.report.panel.predictions import positive_code
from harness.typing import Bools, Floats, Ints

UNREAD_OUTCOME = "unread_outcome"
"""The finding about a cohort that has the outcome's column, but no outcome that can be read."""
_ABSENT_SAMPLES = 5
"""A gene without a value in this many samples, and in all, was not measured."""

Prevalence: TypeAlias = float | Mapping[str, float]
"""The share of the positive class in a population, or the share of each class."""


@dataclass(frozen=True)
class Predictions:
    """What a panel says of each sample of a cohort."""

    codes: Ints
    """The classes or, for survival, the risk groups."""
    scores: Floats | None
    """For two classes, a number that grows with the odds of the positive one. For other
    outcomes, the predicted quantity or risk."""
    probabilities: Floats | None
    """Samples × classes. For survival, samples × (no event, event by the horizon)."""
    imputed: Ints
    """How many of the genes and covariates each sample lacked."""
    off_scale: Bools
    warnings: list[str]
    remarks: list[str] = field(default_factory=list)
    """How the genes were matched, and what aligning assumes."""
    calibrated: Floats | None = None
    """For classes, the probabilities at the training set's shares, whatever the prevalence."""


class PanelModel:
    """A panel's record with the components that it names."""

    def __init__(self, record: PanelRecord, registry: Registry, trust: bool = False) -> None:
        self.record, self.registry = record, registry.for_outcome(record.outcome)
        self.positive = positive_code(record.classes, record.positive)
        self._transforms = [
            resolve_trusted("transform", s, registry, trust) for s in record.transform
        ]
        self._estimator: Component | None = None
        if record.examples:
            spec = record.spec.get(record.model_kind)
            self._estimator = resolve_trusted(record.model_kind, spec, self.registry, trust)

    def read_cohort(self, source: object, options: DataOptions) -> Dataset:
        """Read a cohort. The options of `select` may be repeated: its transform is applied once."""
        record = self.record
        changes: dict[str, Any] = {}
        given = [self.registry.get("transform", step).spec for step in options.transforms]
        if given and given == [step.spec for step in self._transforms]:
            changes["transform"] = []
        if record.covariates:
            changes["covariates"] = [covariate.name for covariate in record.covariates]

        known = [*record.transform_features, *(x for g in record.genes for x in (g.id, g.name))]

        codes = record.prognosis.event_codes if record.prognosis and not options.positive else {}

        def read(roles: dict[str, Any]) -> Dataset:
            return read_dataset(
                source,
                options.model_copy(update=changes | roles),
                self.registry,
                cohort=True,
                known_features=known,
                known_classes=record.classes,
                event_codes=codes,
            )

        if not record.classes:
            return self._read_with_outcome(read, options)
        if options.target is None and record.target not in (None, "first", "last"):
            with suppress(InputError):  # the cohort need not have that column
                return read({"target": record.target})
        return read({})

    def _read_with_outcome(
        self, read: Callable[[dict[str, Any]], Dataset], options: DataOptions
    ) -> Dataset:
        """Take a quantity or survival from the columns that are named, or else as in training."""
        record, target = self.record, options.target
        if (options.outcome or options.event) and options.declared_outcome != record.outcome:
            raise InputError(
                f'the panel\'s outcome is "{record.outcome}", not "{options.declared_outcome}".'
            )
        unscored = {"target": "none", "outcome": None, "event": None, "positive": None}
        if target == "none":
            return read(unscored)
        trained = None if record.target in ("first", "last") else record.target
        roles: dict[str, Any] = {"target": target or trained, "outcome": record.outcome}
        if (prognosis := record.prognosis) and options.event in (None, prognosis.event):
            roles["event"] = prognosis.event or "event"
            roles["positive"] = options.positive or prognosis.event_value
        try:
            return read(roles)
        except InputError as error:
            if target or options.event or options.positive:
                raise
            cause = f"No outcome was read: {error}"
        cohort = read(unscored)
        if trained in (*cohort.annotations, *cohort.features.tolist()):
            return replace(cohort, findings={**cohort.findings, UNREAD_OUTCOME: cause})
        return replace(cohort, notes=(*cohort.notes, cause))

    def predict(
        self,
        cohort: Dataset,
        ignore_scale: bool = False,
        prevalence: Prevalence | None = None,
        align: bool = False,
    ) -> Predictions:
        record, calibrator = self.record, self.calibrator_at(prevalence)
        ids, names = [gene.id for gene in record.genes], [gene.name for gene in record.genes]
        found = find_features(record, ids, names, cohort)
        matches = require_all(found, ids, cohort, f"the panel's {len(ids):,} genes")
        genes = self._gene_values(cohort, matches, align)
        warnings = check_positions(record, cohort) + self._check_new_samples(genes, cohort)
        covariates = [_covariate_values(each, cohort, ignore_scale) for each in record.covariates]
        gaps = np.column_stack([np.isnan(genes), *(np.isnan(each[:, 0]) for each in covariates)])
        warnings += self._check_gaps(gaps, cohort)
        genes, off_scale, cautions = self._on_training_scale(genes, cohort, align, not ignore_scale)
        remarks = describe_matches(record, matches) + describe_few_samples(record, len(genes))
        if align:
            remarks.append(describe_aligning(record))
        responses = self._respond(np.hstack([genes, *covariates]))
        answers = (
            self._classify(responses, calibrator)
            if record.classes
            else group_by_risk(record, responses)
        )
        calibrated = self._classify(responses, record.calibrator)[2] if record.classes else None
        warnings += cautions
        return Predictions(*answers, gaps.sum(axis=1), off_scale, warnings, remarks, calibrated)

    def _classify(
        self, responses: Responses, calibrator: Calibrator | None
    ) -> tuple[Ints, Floats | None, Floats | None]:
        """Return the classes by the panel's threshold, their scores and their probabilities."""
        record, classes = self.record, self.record.target_classes
        codes, scores, probabilities = responses.predicted, responses.scores, None
        if scores is not None and self.positive is not None:
            scores = classes.orient(scores, Response.SCORE)
            if record.threshold is not None:
                codes = np.where(scores > record.threshold, self.positive, 1 - self.positive)
        if scores is not None and calibrator:
            probabilities = calibrator.probabilities(scores_by_class(scores, self.positive))
        return codes, None if self.positive is None else scores, probabilities

    def check_horizon(self, horizon: float | None) -> None:
        """Refuse any horizon but the panel's own, for which alone it holds the baseline hazard."""
        prognosis = self.record.prognosis
        if horizon is None or (prognosis and isclose(horizon, prognosis.horizon, rel_tol=1e-3)):
            return
        if not prognosis:
            raise InputError("`--horizon` is for survival, and this panel is not.")
        raise InputError(
            f"the panel's horizon was fixed in training, at {prognosis.horizon:,.4g}. For another, "
            f"make a panel with `harness select --horizon {horizon:g}`."
        )

    def calibrator_at(self, prevalence: Prevalence | None) -> Calibrator | None:
        """Return the calibrator for a population. By default its shares are the training set's."""
        calibrator, sizes = self.record.calibrator, np.array(self.record.class_sizes)
        if prevalence is None:
            return calibrator
        with error_context("prevalence"):
            if not self.record.classes:
                raise InputError("it is for classes, and this panel has none.")
            if calibrator is None:
                raise InputError("this panel has no probabilities to restate. Make it again.")
            return calibrator.at_prevalence(sizes / sizes.sum(), self.class_shares(prevalence))

    def class_shares(self, prevalence: Prevalence) -> Floats:
        """Return the share of each class, in the panel's order."""
        classes = self.record.classes
        if isinstance(prevalence, Mapping):
            given = {str(name): share for name, share in prevalence.items()}
        elif self.positive is not None and isinstance(prevalence, Real):
            given = {classes[self.positive]: prevalence, classes[1 - self.positive]: 1 - prevalence}
        else:
            given = {}
        if given.keys() != set(classes):
            single = "" if self.positive is None else ", or one number for the positive class"
            raise InputError(f"give a share for each of {quote_names(classes)}{single}.")
        shares = [given[name] for name in classes]
        if (
            not all(isinstance(s, Real) and 0 < s < 1 for s in shares)
            or abs(sum(shares) - 1) > 0.02
        ):
            raise InputError(f"shares lie between 0 and 1 and add up to 1, unlike {prevalence}.")
        return np.array(shares) / sum(shares)

    def _gene_values(self, cohort: Dataset, matches: list[Match], align: bool) -> Floats:
        """Return samples × genes, after the panel's transform."""
        record = self.record
        if record.transform and as_data(cohort.transform) == record.transform:
            # It was loaded as the training set was, and so has been transformed already.
            is_other = layout_of(cohort.features.tolist()) != record.layout
            if record.transform_features and is_other and not align:
                raise InputError(
                    "was transformed over other features than the training set. Load it without "
                    "`transform`: the panel applies its own."
                )
            return np.asarray(collapse(cohort.X, matches))
        if cohort.as_given and not cohort.transform and (align or record.pairs):
            # Another platform's values may need no transform.
            return np.asarray(collapse(cohort.X, matches))
        transforms = without_order_keeping(self._transforms) if record.pairs else self._transforms
        X = collapse(cohort.X, [*matches, *self._other_features(cohort)])
        return np.ascontiguousarray(
            transformed(X, transforms, cohort.samples.tolist())[:, : len(matches)]
        )

    def _other_features(self, cohort: Dataset) -> list[Match]:
        """Find what the transform needs beside the genes. Near-empty features may be absent."""
        record, ids = self.record, self.record.transform_features
        if not ids:
            return []
        found = find_features(record, ids, record.transform_names or ids, cohort)
        genes, optional = {gene.id for gene in record.genes}, set(record.near_empty)
        needed = [
            index
            for index, match in enumerate(found)
            if ids[index] not in genes and (match or index not in optional)
        ]
        what = f"the {len(ids):,} features that the panel's transform needs"
        return require_all([found[i] for i in needed], [ids[i] for i in needed], cohort, what)

    def _on_training_scale(self, X: Floats, cohort: Dataset, align: bool, refuse: bool) -> Checked:
        """Check the genes' values, or align them. Each study of the cohort is taken by itself."""
        record, study = self.record, cohort.annotations.in_role("study")
        if record.pairs:
            return check_pairs(X, cohort.samples, refuse)
        labels = cohort.y if cohort.classes else np.full(len(X), "")
        whole = Checked(X.copy(), np.zeros(len(X), bool), [])
        if align and study is None:
            whole.warnings.extend(check_one_batch(X, cohort.annotations, refuse))
        for name in [""] if study is None else np.unique(study).tolist():
            rows = slice(None) if study is None else study == name
            with error_context(f'study "{name}"') if name else nullcontext():
                if align:
                    part = align_cohort(record, X[rows], labels[rows], refuse)
                else:
                    part = check_shift(record, X[rows], cohort.samples[rows], refuse)
            whole.X[rows], whole.off_scale[rows] = part.X, part.off_scale
            whole.warnings.extend(f"{name}: {text}" if name else text for text in part.warnings)
        return whole

    def _respond(self, X: Floats) -> Responses:
        record = self.record
        if record.pairs:
            return predict_pairs(record.pairs, X)
        X = Imputer(np.array(record.fill)).transform(X)
        if record.linear:
            return predict_linear(record.linear, X, len(record.classes))
        return self._refit(X)

    def _check_new_samples(self, genes: Floats, cohort: Dataset) -> list[str]:
        if not (fingerprints := self.record.fingerprints):
            return []
        if self.record.pairs:
            genes = ranks_within_samples(genes)
        if not (known := find_training_samples(fingerprints, genes, cohort.samples.tolist())).any():
            return []
        return [
            f"{known.sum():,} of these {len(known):,} samples are among the panel's training "
            f"samples ({quote_names(cohort.samples[known], 5)}), so any score is optimistic."
        ]

    def _check_gaps(self, gaps: Bools, cohort: Dataset) -> list[str]:
        """Refuse too many gaps in samples × (genes, covariates), and warn of the others."""
        genes = self.record.genes
        names = [gene.id for gene in genes] + [each.name for each in self.record.covariates]
        absent = [names[column] for column in np.flatnonzero(gaps.all(axis=0))]
        if absent and len(gaps) >= _ABSENT_SAMPLES:
            raise InputError(
                f"has no value at all for the panel's {quote_names(absent, MAX_LISTED)}."
            )
        if len(blank := cohort.samples[gaps[:, : len(genes)].mean(axis=1) > 0.5]):
            raise InputError(
                f"most of the panel's genes have no value in {quote_names(blank)}, so a prediction "
                "would be a guess. Take those samples out of the file."
            )
        if not gaps.any():
            return []
        fate = "were left out of the votes" if self.record.pairs else "took the training median"
        return [
            f"Missing cells {fate}: {gaps.sum():,}, in "
            f"{quote_names(cohort.samples[gaps.any(axis=1)], 5)}."
        ]

    def _refit(self, X: Floats) -> Responses:
        """Fit the model on the panel's training samples, and return its answers for X."""
        record, examples = self.record, self.record.examples
        assert examples and self._estimator
        target, covariates = record.training_target, X.shape[1] - len(record.genes)
        studies = np.array(examples.studies) if examples.studies else None
        with threadpool_limits(1):
            predictor = Predictor.for_samples(
                self._estimator, examples.seed, target, covariates, studies
            )
            estimator = predictor.fit(np.array(examples.values), target.values.copy())
            # One at a time, so that no estimator can look at a sample's company.
            answers = [predictor.responses_of(estimator, row[None], target) for row in X]
        predicted, *others = zip(*answers, strict=True)
        return Responses(
            np.concatenate(predicted),
            *(None if any(x is None for x in each) else np.concatenate(each) for each in others),
        )


def _covariate_values(covariate: CovariateRecord, cohort: Dataset, ignore_scale: bool) -> Floats:
    """Return a covariate's columns, unless its values are far from those of the training set."""
    values = covariate.coding.transform(cohort.annotations)
    (low, *_), (high, *_), known = covariate.low, covariate.high, values[~np.isnan(values)]
    if covariate.levels or ignore_scale or not len(known):
        return values
    outside = np.abs(known - known.clip(low, high)) / ((high - low) or np.inf)
    if outside.max() > FAR or (len(known) >= _ABSENT_SAMPLES and outside.min() > 0):
        raise InputError(
            f'the covariate "{covariate.name}" runs from {known.min():.3g} to {known.max():.3g}, '
            f"and ran from about {low:.3g} to {high:.3g} in training. Is it in another unit? If "
            "the values are right as they are, add `--ignore-scale`."
        )
    return values
