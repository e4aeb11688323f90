"""The `respond` trait agrees with the other fast routes and with the estimator."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from numpy.testing import assert_allclose, assert_array_equal

from harness import Folds, Subsets
from harness.core.data.target import Classes
from harness.core.evaluation.estimators import decision_values, probabilities
from methods.samples import classifier, make, problems

CLASSIFIERS = [
    ("linear-svm", {}),
    ("linear-svm", {"balanced": False}),
    ("rbf-svm", {}),
    ("rbf-svm", {"C": 5, "gamma": 0.1, "balanced": False}),
    ("logistic", {}),
    ("logistic", {"C": 0.01, "balanced": False}),
    ("naive-bayes", {}),
    ("naive-bayes", {"balanced": False}),
    ("lda", {}),
    ("shrunken-centroids", {}),
    ("shrunken-centroids", {"balanced": False}),
    ("knn", {}),
    ("knn", {"k": 4}),
    ("knn", {"k": 100}),
]


def split(y):
    """Hold out the first row of each class."""
    test = np.unique(y, return_index=True)[1]
    return np.setdiff1d(np.arange(len(y)), test), test


@pytest.mark.parametrize(("name", "options"), CLASSIFIERS)
@settings(max_examples=10)
@given(problem=problems)
def test_equals_the_fast_routes(name, options, problem):
    (X, y), model = problem, classifier(name, **options)
    X, (train, test) = np.asfortranarray(X), split(y)
    batch = Folds.holding_out(len(y), [test]), Subsets.of_arrays([np.arange(X.shape[1])])
    hidden = np.where(np.isin(np.arange(len(y)), test), 0, y)
    answer = model.trait("respond")(X, hidden, train, test)
    assert_array_equal(answer.predicted, model.trait("predict_subsets")(X, y, *batch)[0])
    if y.max() == 1:
        assert_array_equal(answer.scores, model.trait("decide_subsets")(X, y, *batch)[0])


@pytest.mark.parametrize(("name", "options"), CLASSIFIERS)
@pytest.mark.parametrize("sizes", [(25, 8), (20, 11, 6, 9)])
def test_equals_the_estimator(name, options, sizes):
    (X, y), model = make(sizes=sizes), classifier(name, **options)
    X, (train, test) = np.asfortranarray(X), split(y)
    answer, fitted = model.trait("respond")(X, y, train, test), model().fit(X[train], y[train])
    target = Classes(y, tuple("abcd"[: len(sizes)]))
    scores = decision_values(fitted, X[test], target)
    shares = probabilities(fitted, X[test], target)
    assert_array_equal(answer.predicted, fitted.predict(X[test]))
    tolerance = 5e-3 if name.endswith("svm") else 1e-9
    assert_allclose(answer.scores, shares if scores is None else scores, atol=tolerance)
    if shares is None:
        assert answer.probabilities is None
    else:
        assert_allclose(answer.probabilities, shares, atol=1e-9)


def test_needs_no_scikit_learn():
    script = """
import sys, numpy as np
from harness.plugins.registry import Registry
y = np.arange(30) % 3
X = np.asfortranarray(np.random.default_rng(0).normal(size=(30, 9)) + 9 * y[:, None])
for name in "linear-svm rbf-svm logistic naive-bayes lda shrunken-centroids knn".split():
    respond = Registry().get("classifier", name).trait("respond")
    assert respond(X, y, np.arange(3, 30), np.arange(3)).predicted.tolist() == [0, 1, 2]
assert "sklearn" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
