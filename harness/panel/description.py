"""What the report shows of a panel. It holds patients' values, and so stays with the run."""

import time
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from harness.core.data.dataset import Dataset
from harness.core.data.matrix import Matrix
from harness.core.data.steps import Imputer
from harness.core.data.survival import Survival
from harness.core.data.target import Classes
from harness.core.evaluation.calibration import scores_by_class
from harness.data.vocabulary import is_batch_name
from harness.errors import InputError
from harness.panel import gene_statistics
from harness.panel.format import Linear, PanelRecord
from harness.panel.linear import class_weights
from harness.panel.refit import outstanding_class
from harness.report.panel.predictions import positive_code
from harness.typing import Floats, Ints, Texts

_MIN_CORRELATION = 0.7
"""A gene outside the panel can stand in for one with which it has at least this |r|."""
_MAX_STAND_INS = 3
_MAX_CORRELATED = 200
"""Stand-ins are sought for so many of the panel's genes."""
_HEAT_MAP_GENES = 60
_PCA_FEATURES = 500
_MAX_TRACKS, _MAX_LEVELS, _MAX_BATCHES = 4, 8, 24
_TIMED_CELLS, _PASSES = 2_000_000, 4

Track = dict[str, Any]
"""An annotation's `name`, and its `labels` or `numbers` for each sample."""


def describe_panel(panel: PanelRecord, dataset: Dataset) -> dict[str, Any]:
    """Return the gene table, the heat map and the PCA as plain data."""
    column_of = {feature: column for column, feature in enumerate(dataset.features.tolist())}
    selected = np.array([column_of[gene.id] for gene in panel.genes])
    positive = positive_code(panel.classes, panel.positive)
    tracks = _choose_tracks(dataset)
    # By outcome, and within a class by the first track, so that a confounded batch shows.
    within = [track["labels"] for track in tracks[:1] if "labels" in track]
    legend, labels, keys = _label_samples(dataset)
    rows = np.lexsort([*within, *keys])
    return {
        "dataset": panel.origin.dataset,
        "method": panel.origin.method,
        "spec": panel.spec,
        "target": None if panel.target in ("first", "last") else panel.target,
        "compares_pairs": panel.pairs is not None,
        "covariates": [covariate.name for covariate in panel.covariates],
        "covariate_coefficients": _covariate_coefficients(panel, positive),
        "threshold_probability": _threshold_probability(panel, positive),
        "contrast": []
        if positive is None
        else [panel.classes[c] for c in (positive, 1 - positive)],
        "min_correlation": _MIN_CORRELATION,
        "genes": list(_describe_genes(panel, dataset, selected, positive)),
        "heat_map": {
            **_heat_map(dataset, labels, rows, selected[:_HEAT_MAP_GENES]),
            "legend": legend,
            **({"numbers": dataset.y[rows].tolist()} if panel.outcome == "continuous" else {}),
            "tracks": [_in_order(track, rows) for track in tracks],
        },
        "pca": _pca(dataset.X, rows),
    }


def time_description(X: Matrix) -> float:
    """Estimate the seconds that `describe_panel` takes, from a pass over some of the features."""
    some = X[:, : 1 + _TIMED_CELLS // len(X)]
    start = time.perf_counter()
    gene_statistics.most_variable(some, 1)
    return _PASSES * (time.perf_counter() - start) * X.size / some.size


def _label_samples(dataset: Dataset) -> tuple[str, Texts, list[Any]]:
    """Return the legend's name, the labels that sort the genes, and keys that sort the samples."""
    target = dataset.problem.target
    if isinstance(target, Classes):
        return "class", target.texts, [target.values]
    if isinstance(target, Survival):
        labels = np.where(target.events, "event", "censored")
        return "outcome", labels, [-target.times, target.events]
    median = np.median(target.values)
    labels = np.where(target.values > median, "above the median", "up to the median")
    return "outcome", labels, [target.values]


def _score_weights(linear: Linear, classes: int, code: int | None) -> Floats:
    """Return each column's weight in the prediction or, with classes, in the score for one."""
    if code is None:
        return np.array(linear.weights[0])
    weights = class_weights(linear, classes)
    return np.asarray(weights[code] - np.delete(weights, code, axis=0).mean(axis=0))


def _covariate_coefficients(panel: PanelRecord, positive: int | None) -> dict[str, float]:
    if len(panel.classes) > 2 or not panel.linear:
        return {}
    weights = _score_weights(panel.linear, 2, positive)[len(panel.genes) :]
    names = [name for covariate in panel.covariates for name in covariate.coding.columns]
    return dict(zip(names, weights.tolist(), strict=True))


def _threshold_probability(panel: PanelRecord, positive: int | None) -> float | None:
    """Return the probability at which the predicted class changes, where there is just one."""
    calibrator = panel.calibrator
    if positive is None or not (calibrator and calibrator.slope):
        return None
    if panel.threshold is None and panel.examples:
        return None
    scores = scores_by_class(np.array([panel.threshold or 0.0]), positive)
    return float(calibrator.probabilities(scores)[0, positive])


def _describe_genes(
    panel: PanelRecord, dataset: Dataset, selected: Ints, positive: int | None
) -> Iterator[dict[str, Any]]:
    p, codes, effects = _test_genes(dataset, selected.tolist(), positive)
    rates = gene_statistics.false_discovery_rates(p)
    correlations = gene_statistics.correlations(dataset.X, selected[:_MAX_CORRELATED])
    correlations[:, selected] = 0
    linear, classes = panel.linear, len(panel.classes)
    weights = {code: _score_weights(linear, classes, code) for code in set(codes)} if linear else {}
    for index, (gene, feature) in enumerate(zip(panel.genes, selected.tolist(), strict=True)):
        coefficient = float(weights[codes[index]][index]) * gene.sd if weights else None
        yield gene.model_dump(include={"id", "name", "direction", "frequency"}) | {
            "effect": effects[index],
            "p": float(p[feature]),
            "fdr": float(rates[feature]),
            "coefficient": coefficient,
            "stand_ins": _stand_ins(dataset, correlations[index])
            if index < _MAX_CORRELATED
            else [],
        }


def _test_genes(
    dataset: Dataset, selected: list[int], positive: int | None
) -> tuple[Floats, Sequence[int | None], list[float | None]]:
    """Return all p-values and, for each selected gene, the class of its effect and that effect."""
    target, groups = dataset.problem.target, dataset.problem.groups
    if not dataset.classes:
        found = gene_statistics.associations(dataset.X, target, groups)
        return found.p, [None] * len(selected), list(map(found.effect, selected))
    moments = gene_statistics.class_moments(dataset.X, target.values, groups)
    codes = [
        outstanding_class(moments.means[:, f]) if positive is None else positive for f in selected
    ]
    return moments.p_values(), codes, list(map(moments.hedges_g, selected, codes))


def _stand_ins(dataset: Dataset, correlations: Floats) -> list[dict[str, Any]]:
    close = np.flatnonzero(np.abs(correlations) >= _MIN_CORRELATION)
    closest = close[np.argsort(-np.abs(correlations[close]), kind="stable")[:_MAX_STAND_INS]]
    return [
        {"id": str(dataset.features[f]), "name": str(dataset.names[f]), "r": float(correlations[f])}
        for f in closest
    ]


def _heat_map(dataset: Dataset, labels: Texts, rows: Ints, features: Ints) -> dict[str, Any]:
    X = dataset.X[np.ix_(rows, features)].astype(np.float64)
    X = Imputer.fit(X).transform(X)
    z = (X - X.mean(axis=0)) / np.where(np.ptp(X, axis=0), X.std(axis=0), 1)
    means = np.array([z[labels[rows] == name].mean(axis=0) for name in np.unique(labels)])
    return {
        "samples": dataset.samples[rows].tolist(),
        "classes": labels[rows].tolist(),
        "values": z.T.round(3).tolist(),
        "order": np.lexsort((-means.max(axis=0), means.argmax(axis=0))).tolist(),
    }


def _pca(X: Matrix, rows: Ints) -> dict[str, Any] | None:
    if len(features := gene_statistics.most_variable(X, _PCA_FEATURES)) < 2:
        return None
    points, explained = gene_statistics.principal_components(X, features)
    return {
        "features": len(features),
        "points": points[rows].round(3).tolist(),
        "explained": explained.tolist(),
    }


def _choose_tracks(dataset: Dataset) -> list[Track]:
    """Return the annotations to draw: batches, then covariates, then any with a few levels."""
    table = dataset.annotations
    batches, covariates, others = list[Track](), list[Track](), list[Track]()
    for name, cells in table.items():
        levels = len(set(cells.tolist()) - {""})
        is_covariate = name in table.roles.get("covariates", ())
        is_batch = name in table.roles.get("study", ()) or is_batch_name(name)
        track = {"name": name, "labels": cells.tolist(), "is_batch": is_batch}
        if levels < 2 or name in (*table.roles.get("target", ()), *table.roles.get("event", ())):
            continue
        if is_batch and levels <= _MAX_BATCHES:
            batches.append(track)
        elif levels <= min(_MAX_LEVELS, len(cells) / 3):
            (covariates if is_covariate else others).append(track)
        elif is_covariate:
            try:
                numbers = [None if np.isnan(x) else x for x in table.numbers(name).tolist()]
                covariates.append({"name": name, "numbers": numbers})
            except InputError:  # text, with more levels than there are colours
                continue
    return [*batches, *covariates, *others][:_MAX_TRACKS]


def _in_order(track: Track, rows: Ints) -> Track:
    key = "labels" if "labels" in track else "numbers"
    return track | {key: [track[key][row] for row in rows]}
