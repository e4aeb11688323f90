"""Predictions beside the true classes: a run's held-out ones, or those for a labelled cohort."""

from dataclasses import dataclass
from functools import cached_property
from math import isnan

import numpy as np

from harness.core.evaluation.calibration import Calibrator, scores_by_class
from harness.core.evaluation.scorer import confusion_counts
from harness.store.record import Result
from harness.typing import Floats, Ints

_MAX_BLOCKS = 10
_REPEATS_TOGETHER = 3
"""How many repeats are calibrated together. Limiting it keeps the cost linear in the repeats."""


@dataclass(frozen=True, eq=False)
class LabelledPredictions:
    """One row for each prediction. Classes are indices into `classes`."""

    classes: list[str]
    positive: int | None
    """None if there are more than two classes."""
    truth: Ints
    predicted: Ints
    scores: Floats | None
    """For two classes, a number that grows with the odds of the positive one."""
    probabilities: Floats | None
    """Rows × classes."""
    units: Ints
    """A code for each row's sample or group. Only rows of different units are independent."""

    @cached_property
    def counts(self) -> Ints:
        """The confusion matrix, true × predicted."""
        return confusion_counts(self.truth, self.predicted[None], len(self.classes))[0]

    @cached_property
    def sizes(self) -> Ints:
        """The number of independent units in each class."""
        classes = len(self.classes)
        return np.bincount(
            np.unique(self.units * classes + self.truth) % classes, minlength=classes
        )

    @cached_property
    def weights(self) -> Floats:
        """For each class, its number of independent units divided by its number of rows."""
        return self.sizes / np.maximum(self.counts.sum(axis=1), 1)

    @cached_property
    def rankings(self) -> dict[int, Floats]:
        """For each class that has a ROC curve, the values that rank its samples first."""
        if np.count_nonzero(self.sizes) < 2:
            return {}
        if self.positive is not None:
            return {} if self.scores is None else {self.positive: self.scores}
        if self.probabilities is None:
            return {}
        return {code: self.probabilities[:, code] for code in np.flatnonzero(self.sizes).tolist()}


def positive_code(classes: list[str], positive: str | None) -> int | None:
    """Return the positive class's code: the named class, or else the second of two."""
    if len(classes) != 2:
        return None
    return 1 if positive is None else classes.index(positive)


def probability_columns(
    probabilities: Floats, predicted: Ints, classes: list[str], positive: int | None
) -> dict[str, list[float | None]]:
    """Return the columns of a CSV file, with None for NaN.

    `probability` is of the positive class. With more than two classes it is of the predicted one,
    and each class has a column too.
    """
    own = probabilities[np.arange(len(predicted)), predicted if positive is None else positive]
    columns = {"probability": own}
    if positive is None:
        columns |= dict(zip(class_headings(classes), probabilities.T, strict=True))
    return {name: [None if isnan(p) else p for p in v.tolist()] for name, v in columns.items()}


def class_headings(classes: list[str]) -> list[str]:
    return [f"probability_{name}" for name in classes]


def held_out_probability_columns(result: Result) -> dict[str, list[float | None]]:
    """Return the `probability_columns` of a result's held-out rows."""
    classes, positive = result.dataset.classes, result.dataset.positive
    probabilities, predicted = calibrated_probabilities(result), _predicted_codes(result)
    return probability_columns(probabilities, predicted, classes, positive_code(classes, positive))


def held_out_predictions(result: Result) -> LabelledPredictions:
    """Return a result's predictions in all folds and repeats, as `predictions.csv` lists them."""
    dataset, samples = result.dataset, held_out_samples(result)
    positive = positive_code(dataset.classes, dataset.positive)
    scores, probabilities = _stored_scores(result), calibrated_probabilities(result)
    units = np.unique(dataset.groups or dataset.samples, return_inverse=True)[1]
    return LabelledPredictions(
        dataset.classes,
        positive,
        np.array(dataset.y)[samples],
        _predicted_codes(result),
        None if positive is None or np.isnan(scores).any() else scores[:, positive],
        None if np.isnan(probabilities).any() else probabilities,
        units[samples],
    )


def calibrated_probabilities(result: Result) -> Floats:
    """Return held-out rows × classes of probabilities, in the order of the folds.

    Each fold's calibrator is fitted on the held-out scores of the other samples only. A row is NaN
    if it has no score, or if those others hold fewer than two classes, as with one fixed split.
    """
    samples, scores = held_out_samples(result), _stored_scores(result)
    codes, probabilities = np.array(result.dataset.y)[samples], np.full(scores.shape, np.nan)
    if np.isnan(scores).all():
        return probabilities
    lengths = [len(fold.test) for fold in result.folds]
    repeats = np.repeat([fold.repeat for fold in result.folds], lengths)
    blocks = np.repeat([fold.fold % _MAX_BLOCKS for fold in result.folds], lengths)
    blocks += _MAX_BLOCKS * repeats
    is_scored, known = ~np.isnan(scores).any(axis=1), np.unique(repeats)
    for together in np.array_split(known, max(1, len(known) // _REPEATS_TOGETHER)):
        rows = np.flatnonzero(is_scored & np.isin(repeats, together))
        tests, masks = [], []
        for block in np.unique(blocks[rows]):
            test = rows[blocks[rows] == block]
            others = np.isin(samples[rows], samples[test], invert=True, kind="table")
            if others.any() and np.ptp(codes[rows[others]]):
                tests.append(test)
                masks.append(others)
        if tests:
            fitted = Calibrator.fit_each(scores[rows], codes[rows], samples[rows], np.array(masks))
            for test, calibrator in zip(tests, fitted, strict=True):
                probabilities[test] = calibrator.probabilities(scores[test])
    return probabilities


def fit_calibrator(result: Result) -> Calibrator | None:
    """Fit a calibrator on all of a result's held-out scores, if they cover two classes."""
    samples, scores = held_out_samples(result), _stored_scores(result)
    is_scored = ~np.isnan(scores).any(axis=1)
    codes = np.array(result.dataset.y)[samples[is_scored]]
    if len(np.unique(codes)) < 2:
        return None
    return Calibrator.fit(scores[is_scored], codes, samples[is_scored])


def held_out_samples(result: Result) -> Ints:
    """Return the row of each prediction's sample, in the order of the folds."""
    row_of = {sample: row for row, sample in enumerate(result.dataset.samples)}
    return np.array([row_of[sample] for fold in result.folds for sample in fold.test], np.int64)


def _predicted_codes(result: Result) -> Ints:
    code_of = {name: code for code, name in enumerate(result.dataset.classes)}
    return np.array([code_of[name] for fold in result.folds for name in fold.predicted], np.int64)


def _stored_scores(result: Result) -> Floats:
    """Return held-out rows × classes, with NaN in the folds that have no scores."""
    classes = result.dataset.classes
    positive = positive_code(classes, result.dataset.positive)
    parts = [
        scores_by_class(np.array(fold.scores, np.float64), positive)
        if fold.scores
        else np.full((len(fold.test), len(classes)), np.nan)
        for fold in result.folds
    ]
    return np.concatenate([np.empty((0, len(classes))), *parts])
