"""The tables and figures of how well a panel predicts, for held-out samples or a new cohort."""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np

from harness.report.charts.confusion import MAX_CLASSES, confusion_chart
from harness.report.charts.curves import (
    Curve,
    calibration_chart,
    precision_recall_chart,
    roc_chart,
)
from harness.report.document import Figure, Table, table_of_columns
from harness.report.panel import curves
from harness.report.panel.estimates import Estimate, class_estimates, wilson
from harness.report.panel.predictions import LabelledPredictions
from harness.report.wording import LOWER_IS_BETTER, quoted
from harness.typing import Floats

TITLES = {
    "auc": "AUC",
    "auc, mean of the folds": "AUC, mean of the folds",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "Positive predictive value",
    "npv": "Negative predictive value",
    "accuracy": "Accuracy",
    "brier": f"Brier score{LOWER_IS_BETTER}",
    "balanced-accuracy": "Balanced accuracy",
    "f1-macro": "Macro F1",
    "f1": "F1",
    "mcc": "Matthews correlation",
    "r2": "R²",
    "rmse": f"Root mean squared error{LOWER_IS_BETTER}",
    "mae": f"Mean absolute error{LOWER_IS_BETTER}",
    "spearman": "Spearman's correlation",
    "c-index": "Harrell's C",
    "uno-c": "Uno's C",
    "hazard-ratio": "Hazard ratio of high to low risk",
}
_MAX_CURVES = 8
"""The number of colours. If there are more classes, only the largest are drawn."""


def describe_positive(classes: list[str], positive: str | None) -> str:
    """Say which of two classes the rates and probabilities are about."""
    if positive is not None:
        return f"The positive class is {quoted(positive)}."
    return (
        f"The positive class is taken to be {quoted(classes[1])}, the second in sorted order. "
        "To name the other, give --positive to harness select."
    )


def estimate_text(estimate: Estimate | None) -> str:
    """Write a value with its interval, as in 0.85 (0.74 to 0.92)."""
    if estimate is None:
        return ""
    interval = "" if estimate.low is None else f" ({estimate.format_interval(2)})"
    return estimate.format(estimate.value, 2) + interval


def estimates_table(
    estimates: Mapping[str, Estimate], trained: Mapping[str, float] | None = None
) -> Table:
    """Make a row of each score. `trained` holds what was estimated before this cohort."""
    return table_of_columns(
        {
            "Score": [TITLES.get(name, name) for name in estimates],
            "Estimate": [each.format(each.value) for each in estimates.values()],
            "95% interval": [each.format_interval() for each in estimates.values()],
            "Chance": [each.format(each.chance) for each in estimates.values()],
            "In cross-validation": [
                each.format((trained or {}).get(name)) for name, each in estimates.items()
            ],
        }
    )


def classes_table(predictions: LabelledPredictions) -> Table:
    """Make a row of each class, scored against all the others."""
    rows = [class_estimates(predictions, code) for code in range(len(predictions.classes))]
    names = "auc", "sensitivity", "specificity", "ppv", "npv"
    columns = {TITLES[name]: [estimate_text(row.get(name)) for row in rows] for name in names}
    return table_of_columns({"Class against the others": predictions.classes, **columns})


def performance_figures(predictions: LabelledPredictions, repeats: float = 1) -> list[Figure]:
    """Return the curves and the confusion matrix, as far as the predictions allow them."""
    figures = list(_ranking_figures(predictions)) if predictions.rankings else []
    if predictions.probabilities is not None and predictions.rankings:
        figures.append(_calibration_figure(predictions, predictions.probabilities))
    if len(predictions.classes) <= MAX_CLASSES:
        caption = "Samples, as a mean over the repeats" if repeats > 1 else "Samples"
        chart = partial(confusion_chart, predictions.classes, predictions.counts / repeats)
        caption += ", and their share of the true class."
        figures.append(Figure("confusion", "Confusion matrix", caption, chart))
    return figures


def roc_curve_of(predictions: LabelledPredictions, code: int, name: str) -> Curve:
    is_case, values = predictions.truth == code, predictions.rankings[code]
    label = f"{name} (AUC {curves.area_under_curve(is_case, values):.2f})"
    return Curve(label, *curves.roc_curve(is_case, values))


def _drawn_classes(predictions: LabelledPredictions) -> list[int]:
    largest = sorted(predictions.rankings, key=lambda code: -predictions.sizes[code])
    return sorted(largest[:_MAX_CURVES])


def _ranking_figures(predictions: LabelledPredictions) -> Iterator[Figure]:
    rocs, precisions = [], []
    for code in _drawn_classes(predictions):
        name, values = predictions.classes[code], predictions.rankings[code]
        is_case = predictions.truth == code
        rocs.append(roc_curve_of(predictions, code, name))
        label = f"{name} (AP {curves.average_precision(is_case, values):.2f})"
        precisions.append(Curve(label, *curves.precision_recall_curve(is_case, values)))
    threshold = chance = None
    if predictions.positive is not None:
        rates = class_estimates(predictions, predictions.positive)
        threshold = 1 - rates["specificity"].value, rates["sensitivity"].value
        chance = rates["ppv"].chance if "ppv" in rates else None
        caption = "The dashed line is chance."
    elif len(rocs) < len(predictions.rankings):
        caption = f"Each of the {len(rocs)} largest classes against all others."
    else:
        caption = "Each class against all others."
    yield Figure("roc", "ROC curve", caption, partial(roc_chart, rocs, threshold))
    chart = partial(precision_recall_chart, precisions, chance)
    yield Figure(
        "precision-recall", "Precision and recall", f"{caption} AP: average precision.", chart
    )


def _calibration_figure(predictions: LabelledPredictions, probabilities: Floats) -> Figure:
    bins = int(np.clip(predictions.sizes.sum() // 20, 3, 10))
    codes, lines = _drawn_classes(predictions), []
    for code in codes:
        x, y, rows = curves.calibration_curve(
            predictions.truth == code, probabilities[:, code], bins
        )
        trials = rows * predictions.sizes.sum() / rows.sum()
        limits = np.array([wilson(*each)[1:3] for each in zip(y, trials, strict=True)]).T
        errors = np.abs(limits - y) if len(codes) == 1 else None
        lines.append(Curve(predictions.classes[code], x, y, errors))
    intervals = ", with 95% intervals" if len(codes) == 1 else ""
    caption = f"In {bins} bins of equal size{intervals}. The dashed line is ideal."
    return Figure("calibration", "Calibration", caption, partial(calibration_chart, lines))
