import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

import harness
from folds import make_folds
from harness.core.data.matrix import read_only
from harness.plugins.registry import Registry


def both_ways(X, y, subsets, method="predict", C=1.0, balanced=True, **libsvm):
    X, y = read_only(np.asfortranarray(X, float)), read_only(y)
    folds = make_folds(y, None, 5, seed=0)
    classifier = Registry().get("classifier", {"name": "linear-svm", "C": C, "balanced": balanced})
    fast = classifier.trait("predict_subsets" if method == "predict" else "decide_subsets")
    weight = "balanced" if balanced else None
    model = make_pipeline(MinMaxScaler(), SVC(kernel="linear", C=C, class_weight=weight, **libsvm))
    slow = [
        np.concatenate([getattr(model.fit(X[a][:, s], y[a]), method)(X[b][:, s]) for a, b in folds])
        for s in subsets
    ]
    return fast(X, y, folds, harness.Subsets.of_arrays(subsets)), np.array(slow)


@pytest.mark.parametrize("balanced", [True, False])
@pytest.mark.parametrize("name", ["colon", "srbct", "lymphoma", "breast-west", "ionosphere"])
def test_agrees_with_scikit_learn(name, balanced):
    data, rng = harness.load(f"bundled:{name}"), np.random.default_rng(0)
    sizes = [2, 5, 10, 20, 100, 100, 300, 10_000] * 2
    subsets = [rng.permutation(data.X.shape[1])[:size] for size in sizes]
    ours, theirs = both_ways(data.X, data.target.values, subsets, balanced=balanced)
    assert (ours == theirs).mean() >= 0.995


def test_agrees_on_many_classes_of_which_one_is_sometimes_absent():
    rng = np.random.default_rng(0)
    y = np.r_[0, 1 + np.arange(149) % 13]
    X = rng.normal(size=(150, 200)) + 0.5 * rng.normal(size=(14, 200))[y]
    ours, theirs = both_ways(X, y, [np.arange(start, start + 50) for start in range(0, 150, 15)])
    assert (ours == theirs).mean() >= 0.995


@given(
    st.integers(10, 90), st.integers(8, 140), st.sampled_from([0.1, 1.0, 10.0]), st.integers(0, 99)
)
def test_decision_values_are_those_of_the_exact_solution(rows, features, C, seed):
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % 2
    X = 1e4 + rng.normal(size=(rows, features)) + 0.3 * y[:, None]
    X[:, 0], X[1] = 7.0, X[0]
    ours, exact = both_ways(X, y, [np.arange(features)], "decision_function", C, False, tol=1e-8)
    np.testing.assert_allclose(ours, exact, atol=0.02, rtol=0.01)


@given(st.integers(15, 90), st.integers(8, 140), st.sampled_from([0.1, 1.0]), st.integers(0, 99))
def test_balanced_weights_are_those_of_the_exact_solution(rows, features, C, seed):
    y = np.arange(rows) % 3 // 2
    X = np.random.default_rng(seed).normal(size=(rows, features)) + 0.3 * y[:, None]
    ours, exact = both_ways(X, y, [np.arange(features)], "decision_function", C, tol=1e-8)
    # With every sample inside the margin the intercept is not unique, so it is taken out.
    for fold in make_folds(y, None, 5, seed=0).slices():
        assert np.ptp((ours - exact)[0, fold]) < 0.02
