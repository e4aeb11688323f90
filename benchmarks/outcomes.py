"""Survival beside scripts of numpy and scikit-survival, and the quality of `recommended`.

`python -m benchmarks.outcomes [speed | quality]`. Rows that need scikit-survival are left out
without it. The outside sets come from the folder `outcomes` beside HARNESS_PUBLIC_DATA.
"""

import os
import sys
import warnings
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from threadpoolctl import threadpool_limits

import harness
from benchmarks import script
from benchmarks.melif import QUEUE
from benchmarks.survival_script import (
    SIZES,
    at_risk_of,
    concordance,
    cox_scores,
    folds_of,
    newton_cox,
    scale,
    scripted_lasso,
    scripted_nested,
    sksurv_cox,
)
from benchmarks.timing import race, show
from harness._utils.config import parse_config
from harness.core.data.continuous import Continuous
from harness.core.data.problem import Problem
from harness.core.data.survival import Survival
from harness.core.evaluation.held_out import score_repeat
from harness.core.job import Split
from harness.core.resampling.protocol import Resampling
from harness.core.resampling.splitters import KFold
from harness.core.selection import Selection
from harness.plugins.registry import Registry
from harness.suite.methods import DEFAULT_METRICS, MethodConfig, resolve_methods
from harness_plugins.survival.lasso import lasso

SURVIVAL = ["rchop", "rosenwald", "nki295", "bullinger", "mantle-cell", "beer", "lazar"]
SURVIVAL += ["ovarian-tcga"]
OUTCOME_COLUMNS = {"liver": 10, "gasoline": 1, "wheat": 4}
WINSORISED = {"name": "cox-ridge", "winsorise": 0.1}


def bundled(name, **options):
    data = harness.load(f"bundled:{name}", **options)
    return name, data.X.astype(float), data.target


def outside(names):
    folder = os.environ.get("HARNESS_PUBLIC_DATA")
    for name in names if folder else ():
        table = pd.read_csv(Path(folder).parent / "outcomes" / f"{name}.csv.gz").to_numpy(float)
        if name in OUTCOME_COLUMNS:
            yield name, table[:, OUTCOME_COLUMNS[name] :].copy(), Continuous(table[:, 0].copy())
        else:
            yield name, table[:, 2:].copy(), Survival.from_times(table[:, 0], table[:, 1])


def synthetic(samples=300, features=20_000):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(samples, features))
    times = rng.exponential(np.exp(-0.3 * X[:, :10].sum(axis=1)))
    return f"{samples} × {features:,}", X, Survival.from_times(times, rng.random(samples) < 0.6)


def nested(X, target, table, repeats=1):
    """The mean score of nested cross-validation, with 5 × 5 folds, in this process."""
    registry, problem = Registry().for_outcome(target.kind), Problem(X, target)
    (method,) = resolve_methods(parse_config(MethodConfig, {"name": "m"} | table), registry)
    metric, scores = registry.get("metric", DEFAULT_METRICS[target.kind]), []
    for repeat in range(repeats):
        jobs = []
        for fold in range(5):
            split = Split("data", 0, repeat, fold)
            training, test = Resampling(0, KFold(5), KFold(5)).rows(problem, split)
            jobs.append(Selection(training, method, metric).finish(test))
        scores.append(score_repeat(metric, target, jobs))
    return np.mean(scores)


def scripted_melif(X, y, fit):
    """Four vectorised measures in each of five folds, and a Cox ridge per point and fold."""

    def measures(X, y):
        ranks = rankdata(X, axis=0).astype(np.float32)
        tested = X, ranks, (ranks > (len(y) + 1) / 2).astype(float)
        scores = np.array([*(cox_scores(v, y) for v in tested), abs(concordance(ranks, y) - 0.5)])
        return (scores - scores.min(axis=1, keepdims=True)) / np.ptp(scores, axis=1, keepdims=True)

    folds = [
        (*scale(X[a], X[b]), y[a], y[b], at_risk_of(y[a]), measures(X[a], y[a]))
        for a, b in folds_of(y)
    ]

    def score(point):
        total = 0
        for train, test, known, truth, at_risk, scores in folds:
            kept = script.best(scores, point, 100)
            total += concordance(
                test[:, kept] @ fit(train[:, kept], known, at_risk)[:, None], truth
            )
        return total[0] / len(folds)

    points = np.random.default_rng(0).random((75, 4))  # the queue itself would cost nothing
    return script.best(measures(X, y), max(points, key=score), 100)


def speed():
    sets = [bundled("chop"), *outside(["rosenwald"]), synthetic()]

    def compare(title, ours, peer, theirs):
        jobs = ((n, partial(ours, X, t), partial(theirs, X, t.values)) for n, X, t in sets)
        show(title, (race(name, first, peer, second) for name, first, second in jobs))

    def melif(X, target):
        return harness.Selector(**QUEUE).fit(X, target.values)

    cox_score = harness.measure("cox-score", outcome="survival")
    compare("Cox scores", lambda X, target: cox_score(X, target.values), "numpy", cox_scores)
    compare("MeLiF for survival", melif, "numpy", partial(scripted_melif, fit=newton_cox))
    if not find_spec("sksurv"):
        return
    peer = "numpy and scikit-survival"
    compare("Cox lasso to 20 genes", lambda X, t: lasso(X, t.values), peer, scripted_lasso)
    table = {"prefilter": {"measure": "cox-score", "k": 100}, "selector": "lasso"}
    ours = partial(nested, table=table | {"tune": {"selector.k": SIZES}})
    compare("Nested 5 × 5: top 100, then a tuned lasso", ours, peer, scripted_nested)
    compare("The same, and the script refits", ours, peer, partial(scripted_nested, refit=True))
    del sets[1:]  # the script takes long
    compare("MeLiF for survival", melif, peer, partial(scripted_melif, fit=sksurv_cox))


def quality():
    survival = [bundled("chop"), *outside(SURVIVAL)]
    metastasis = {"target": "t.dmfs", "event": "e.dmfs", "drop_unlabelled": True}
    survival += [bundled(name, **metastasis) for name in ("breast-nki", "breast-vdx")]
    continuous = [bundled("riboflavin"), *outside(OUTCOME_COLUMNS)]
    for title, sets, measure in [("C", survival, "cox-score"), ("R²", continuous, "pearson")]:
        top = {"measures": [measure], "cutoff": {"name": "top-k", "k": 20}}
        tables = [{"selector": "recommended"}, top, {"selector": "lasso"}, {"selector": "all"}]
        names = ["recommended", "Top 20", "lasso", "all"]
        if title == "C":  # `recommended` winsorises, so the others may too
            names += [f"{name}, winsorised" for name in names[1:]]
            tables += [table | {"regressor": WINSORISED} for table in tables[1:]]
        print(f"\n| {title} | {' | '.join(names)} |\n|---|{'--:|' * len(names)}")
        rows = {name: [nested(X, y, table, 3) for table in tables] for name, X, y in sets}
        for name, scores in (rows | {"Mean": np.mean(list(rows.values()), axis=0)}).items():
            print(f"| {name} |", " | ".join(f"{score:.3f}" for score in scores), "|", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for part in sys.argv[1:] or ["speed", "quality"]:
            {"speed": speed, "quality": quality}[part]()
