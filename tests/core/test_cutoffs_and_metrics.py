import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics as reference

from folds import classes as coded
from harness.core.evaluation.scorer import Scorer
from harness.core.measures.compute import Scores
from harness.core.measures.ensemble import Ensemble
from harness.plugins.registry import Registry
from harness_plugins.cutoffs import percentile, threshold, top_k


@settings(max_examples=200)
@given(
    st.integers(1, 5000), st.integers(1, 400), st.sampled_from([2, 30, 10**9]), st.integers(0, 99)
)
def test_top_k_is_a_stable_sort(size, k, levels, seed):
    rng = np.random.default_rng(seed)
    scores = rng.integers(levels, size=size) / levels - 0.5
    scores[rng.random(size) < seed / 100] = -np.inf
    scores[:: 1 + seed % 13] += seed % 2  # some lie outside 0 to 1
    assert top_k(scores, k=k).tolist() == sorted(np.argsort(-scores, kind="stable")[:k])


@given(st.integers(1, 3000), st.integers(1, 60), st.sampled_from([3, 10**9]), st.integers(0, 999))
def test_a_shortlist_gives_the_best_of_all_features(size, k, levels, seed):
    rng, k = np.random.default_rng(seed), min(k, size)
    raw = (rng.random(size) ** 3 * levels + rng.integers(levels, size=(3, 1, size)) // 2).round()
    raw[rng.random(raw.shape) < 0.01] = [np.nan, np.inf, -np.inf][seed % 3]
    constant, barred = rng.random((2, size)) < seed / 2000
    ensemble = Ensemble([Scores(each, constant[None]) for each in raw], barred)
    points = [tuple(each) for each in rng.choice([-0.25, 0, 0.5, 1], (12, 3)) if each.any()]
    for point, kept in zip(points, ensemble.best(0, points, k), strict=True):
        order = np.argsort(-ensemble.combined(0, point), kind="stable")
        assert kept.tolist() == sorted(order[:k])


def test_percentile_rounds_up():
    assert [len(percentile(np.arange(250.0), p=p)) for p in (0.01, 1, 2, 100)] == [1, 3, 5, 250]


def test_threshold_rescales_over_the_features_that_vary():
    assert threshold(np.array([-np.inf, -0.5, 0.0, -0.1, 0.5]), value=0.5).tolist() == [2, 4]


REFERENCES = {
    "accuracy": reference.accuracy_score,
    "balanced-accuracy": reference.balanced_accuracy_score,
    "f1-macro": lambda y, p: reference.f1_score(y, p, labels=np.unique(y), average="macro"),
    "mcc": reference.matthews_corrcoef,
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", REFERENCES)
@given(st.integers(2, 5), st.integers(2, 30), st.integers(0, 99))
def test_metrics_equal_scikit_learns(name, classes, rows, seed):
    truth, *predicted = np.random.default_rng(seed).integers(classes, size=(4, rows))
    metric = Registry().get("metric", name)
    expected = [REFERENCES[name](truth, line) for line in predicted]
    scores = Scorer(metric, coded(np.arange(classes))).over_folds(truth, np.array(predicted), ())
    np.testing.assert_allclose(scores, expected, atol=1e-11)
    assert metric(truth, predicted[0]) == pytest.approx(expected[0])


@pytest.mark.parametrize("positive", [0, 1])
def test_f1_scores_the_positive_class(positive):
    truth, predicted = np.random.default_rng(0).integers(2, size=(2, 31))
    score = Scorer(Registry().get("metric", "f1"), coded(np.arange(2), positive)).over_folds(
        truth, predicted[None], ()
    )
    assert score[0] == pytest.approx(reference.f1_score(truth, predicted, pos_label=positive))


@pytest.mark.parametrize("positive", [None, 0, 1])
def test_auc_is_the_mean_over_folds_that_hold_both_classes(positive):
    truth = np.array([0, 1, 0, 1, 1, 0, 0, 1, 1, 1])
    values = np.array([0.1, 0.4, 0.4, 0.8, 5, 7, 4, 6, 0, 0])
    folds = [slice(0, 4), slice(4, 8), slice(8, 10)]
    score = Scorer(Registry().get("metric", "auc"), coded(np.arange(2), positive)).over_folds(
        truth, values[None], folds
    )
    assert score[0] == np.mean([reference.roc_auc_score(truth[f], values[f]) for f in folds[:2]])
