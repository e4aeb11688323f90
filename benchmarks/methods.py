"""Each standard measure, selector and classifier beside its fastest peer.

`python -m benchmarks.methods [WORD]` times the jobs whose name holds WORD. Two peers are optional:
`pip install fast-select`, and R's praznik with Rscript on PATH.
"""

import shutil
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from scipy import stats
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import RFE, VarianceThreshold, f_classif, r_regression
from sklearn.linear_model import enet_path
from sklearn.neighbors import NearestCentroid
from sklearn.preprocessing import minmax_scale, scale
from sklearn.svm import SVC

import harness
from benchmarks import numpy_methods
from benchmarks.timing import Row, race, show
from harness.core.data.target import Classes
from harness.core.evaluation.predictor import Predictor
from harness.core.resampling.splitters import KFold
from harness.plugins.registry import Registry

Work = Callable[[], object]

PRAZNIK = """
arguments <- commandArgs(TRUE)
cells <- readBin(arguments[1], "integer", file.size(arguments[1]) / 4)
cells <- matrix(cells, as.integer(arguments[2]))
X <- as.data.frame(cells[, -1]); X[] <- lapply(X, factor); Y <- factor(cells[, 1])
library(praznik)
once <- function() {
  start <- Sys.time()
  eval(str2lang(arguments[3]))
  as.numeric(Sys.time() - start, units = "secs")
}
first <- once()
cat(if (first > 2) first else min(first, replicate(5, once())))
"""


def against_praznik(job: str, ours: Work, call: str, X: Any, y: Any) -> Iterator[Row]:
    """R times its own call. It is handed the bins ready-made, while our time includes them."""
    with tempfile.TemporaryDirectory() as folder:
        script, cells = Path(folder, "peer.R"), Path(folder, "cells")
        script.write_text(PRAZNIK)
        np.vstack([y, numpy_methods.binned(X).T]).astype(np.int32).tofile(cells)
        command = ["Rscript", script, cells, str(len(y)), call]
        done = shutil.which("Rscript") and subprocess.run(command, capture_output=True, text=True)
    if not done or done.returncode:
        print(f"| {job} | | not measured: Rscript with praznik is missing | | |")
        return
    alone = race(job, ours, "", lambda: None)
    yield Row(job, f"praznik `{call.split('(')[0]}`", alone.ours, float(done.stdout))


def measure_peers(X: Any, y: Any) -> dict[str, tuple[str, Work] | str | None]:
    """A named function, a call in R, or None for a peer that is not installed."""
    a, b = X[y == 0], X[y == 1]
    return {
        "anova": ("`f_classif`", lambda: f_classif(X, y)),
        "welch": ("scipy `ttest_ind`", lambda: stats.ttest_ind(a, b, equal_var=False)),
        "moderated-t": ("scipy `ttest_ind`, not moderated", lambda: stats.ttest_ind(a, b)),
        "signal-to-noise": ("numpy", lambda: numpy_methods.signal_to_noise(X, y)),
        "auc": ("scipy `rankdata`", lambda: (y == 1) @ stats.rankdata(X, axis=0)),
        "pearson": ("`r_regression`", lambda: r_regression(X, y)),
        "chi2": ("numpy", lambda: numpy_methods.chi2(X, y)),
        "mutual-information": ("numpy", lambda: numpy_methods.mutual_information(X, y)),
        "gini": ("numpy", lambda: numpy_methods.gini(X, y)),
        "variance": ("`VarianceThreshold`", lambda: VarianceThreshold().fit(X)),
        "relieff": ("fast-select", lambda: relieff(X, y)) if find_spec("fast_select") else None,
    }


def selector_peers(X: Any, y: Any) -> dict[str, tuple[dict[str, Any], tuple[str, Work] | str]]:
    rfe = RFE(SVC(kernel="linear"), n_features_to_select=20, step=0.1)
    by_rfe = "`RFE`", lambda: rfe.fit(minmax_scale(X), y)
    forest = RandomForestClassifier(200, random_state=0)
    halves = [np.random.default_rng(seed).permutation(len(y))[::2] for seed in range(50)]
    peers: dict[str, Any] = {
        "mrmr, k = 100": ({"name": "mrmr", "k": 100}, "MRMR(X, Y, 100, threads = 1)"),
        "jmi, k = 100": ({"name": "jmi", "k": 100}, "JMI(X, Y, 100, threads = 1)"),
        "cmim, k = 100": ({"name": "cmim", "k": 100}, "CMIM(X, Y, 100, threads = 1)"),
        "mrmr, F over correlation": (
            {"name": "mrmr", "form": "f-correlation"},
            ("numpy and `f_classif`", lambda: numpy_methods.mrmr(X, y)),
        ),
    }
    plain = {
        "fcbf": ("numpy", lambda: numpy_methods.fcbf(X, y)),
        "svm-rfe": by_rfe,
        "recommended": by_rfe,
        "lasso": ("`enet_path` to the same size", lambda: path(X, y, 1.0)),
        "elastic-net": ("`enet_path` to the same size", lambda: path(X, y, 0.5)),
        "forest": ("`RandomForestClassifier`, which it calls", lambda: forest.fit(X, y)),
        "stability-selection": ("50 × `enet_path`", lambda: [path(X[h], y[h], 1) for h in halves]),
        "forward-ridge": ("numpy, residualising", lambda: numpy_methods.forward_ridge(X, y)),
    }
    if find_spec("fast_select"):
        plain["rank-aggregation"] = (
            "its three measures' peers",
            lambda: (f_classif(X, y), numpy_methods.mutual_information(X, y), relieff(X, y)),
        )
    return peers | {name: ({"name": name}, peer) for name, peer in plain.items()}


def relieff(X: Any, y: Any) -> None:
    from fast_select import ReliefF

    ReliefF(n_neighbors=10, backend="cpu", n_jobs=1).fit(X, y)


def path(X: Any, y: Any, l1_ratio: float) -> None:
    """Lower the penalty as `lasso` does, on all features, until 20 have a weight."""
    Z, target, weights = np.asfortranarray(scale(X)), scale(y.astype(float)), np.zeros(X.shape[1])
    for alpha in np.abs(target @ Z).max() / len(y) / l1_ratio * 0.9 ** np.arange(1, 45):
        options = {"coef_init": weights, "precompute": False, "check_input": False}
        weights = enet_path(Z, target, alphas=[alpha], l1_ratio=l1_ratio, **options)[1][:, 0]
        if np.count_nonzero(weights) >= 20:
            return


def selection_rows(X: Any, y: Any, word: str) -> Iterator[Row]:
    jobs = {name: (harness.measure(name), peer) for name, peer in measure_peers(X, y).items()}
    for job, (spec, peer) in selector_peers(X, y).items():
        jobs[job] = harness.Selector(selector=spec).fit, peer
    if word in "anova":
        single, anova = X.astype(np.float32), harness.measure("anova")
        sides = partial(anova, single, y), "`f_classif`", partial(f_classif, single, y)
        yield race("anova, float32", *sides)
    for job, (ours, peer) in jobs.items():
        if word not in job:
            continue
        if peer is None:
            print(f"| {job} | | not measured: fast-select is missing | | |")
        elif isinstance(peer, str):
            yield from against_praznik(job, partial(ours, X, y), peer, X, y)
        else:
            yield race(job, partial(ours, X, y), *peer)


def classifier_rows(X: Any, y: Any, word: str) -> Iterator[Row]:
    """Five-fold cross-validation, beside the nearest estimator of scikit-learn."""
    target = Classes.from_array(y)
    folds = KFold(5).split(target, None, 0)
    peers = {
        "lda": LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto"),
        "shrunken-centroids": NearestCentroid(shrink_threshold=0.5, priors="uniform"),
    }

    def theirs(estimator: Any, columns: Any) -> None:
        for train, test in folds:
            clone(estimator).fit(columns[train], y[train]).predict(columns[test])

    for name in [*peers, "logistic", "naive-bayes", "rbf-svm", "random-forest"]:
        for size in (20, 500) if word in name else ():
            classifier = Registry().get("classifier", name)
            subsets = harness.Subsets.of_arrays([np.arange(size)])
            ours = partial(Predictor(classifier, 0).cross_validate, X, target, folds, subsets)
            peer = peers.get(name, classifier())
            label = f"`{type(peer).__name__}`" if name in peers else "the same estimator"
            yield race(f"{name}, {size} genes", ours, label, partial(theirs, peer, X[:, :size]))


def problems() -> Iterator[tuple[str, Any, Any]]:
    data = harness.load("bundled:prostate")
    yield "prostate", np.array(data.X, np.float64, order="C"), np.unique(data.y, False, True)[1]
    X, y = np.random.default_rng(0).normal(size=(400, 25_000)), np.arange(400) % 2
    X[:, :100] += 0.5 * y[:, None]
    yield "synthetic", X, y


def main() -> None:
    word = "".join(sys.argv[1:2])
    warnings.simplefilter("ignore")
    if find_spec("fast_select"):  # it compiles on its first call
        relieff(np.random.default_rng(0).random((30, 30)), np.arange(30) % 2)
    for name, X, y in problems():
        title = f"{name}, {X.shape[0]} × {X.shape[1]:,}"
        show(f"Measures and selectors: {title}", selection_rows(X, y, word))
        show(f"Classifiers: {title}", classifier_rows(X, y, word))


if __name__ == "__main__":
    main()
