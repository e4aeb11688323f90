"""The kernels give the same answers as plain Python as when they are compiled."""

import json
import os
import subprocess
import sys

import numpy as np

import harness
from harness.plugins.registry import Registry
from manual import ROOT
from methods.samples import classifier, make, select


def answers():
    found = {}
    for levels, sizes in [(None, (14, 6)), (3, (9, 7, 5))]:
        X, y = make(sizes=sizes, features=14, levels=levels)
        X = np.asfortranarray(X)
        folds = harness.Folds.from_assignment(np.arange(len(y)) % 2)
        subsets = harness.Subsets.of_arrays([np.arange(size) for size in (2, 12, 13, 14)])
        models = [(name, {}) for name in ["linear-svm", "rbf-svm", "naive-bayes", "knn"]]
        for name, options in [*models, ("logistic", {"C": 0.01}), ("knn", {"k": 3})]:
            route = classifier(name, **options).trait("predict_subsets")
            found[f"{levels} {name} {options}"] = route(X, y, folds, subsets).tolist()
        for name in ["svm-rfe", "recommended"]:
            found[f"{levels} {name}"] = select(name, X, y, k=5)
        for name in ["anova", "spearman", "auc", "fit-criterion", "value-difference", "relieff"]:
            scores = harness.measure(name)(X, y)
            found[f"{levels} {name}"] = Registry().get("cutoff", "percentile")(scores).tolist()
    return found


def test_subsets_and_predictions_are_the_same():
    script = f"import json, {__name__} as module; print(json.dumps(module.answers()))"
    printed = subprocess.check_output(
        [sys.executable, "-c", script],
        cwd=ROOT / "tests",
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
    )
    assert json.loads(printed) == answers()
