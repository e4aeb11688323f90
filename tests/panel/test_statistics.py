"""Calibration, curves, intervals and gene statistics, against scikit-learn and scipy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, special, stats
from sklearn import calibration, metrics
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression

from harness.core.evaluation.calibration import Calibrator, scores_by_class
from harness.panel import gene_statistics
from harness.plugins.registry import Registry
from harness.report.panel import curves
from harness.report.panel.added_value import added_value
from harness.report.panel.estimates import estimates_of, metric_estimates
from harness.report.panel.predictions import LabelledPredictions

seeds = st.integers(0, 10_000)


def binary(truth, scores, units=None):
    units = np.arange(len(truth)) if units is None else units
    return LabelledPredictions(["a", "b"], 1, truth, (scores > 0) * 1, scores * 1.0, None, units)


@given(seeds, st.sampled_from([1.5, 20]), st.sampled_from([1e-3, 1, 1e6]))
def test_two_classes_get_platts_sigmoid(seed, separation, unit):
    y = (np.arange(80) % 4 == 0) * 1
    scores = np.random.default_rng(seed).normal(size=80) + separation * y
    targets = np.where(y, 21 / 22, 1 / 62)
    doubled = np.tile(scores, 2)[:, None], np.repeat([1, 0], 80), np.r_[targets, 1 - targets]
    expected = LogisticRegression(C=1e12, tol=1e-10).fit(*doubled).predict_proba(scores[:, None])
    # Three repeats of the same samples are no more evidence than one.
    by_class = scores_by_class(np.tile(scores, 3) * unit, 1)
    calibrator = Calibrator.fit(by_class, np.tile(y, 3), np.tile(np.arange(80), 3))
    assert calibrator.probabilities(by_class[:80]) == pytest.approx(expected, abs=1e-4)


def test_more_classes_get_one_temperature_and_their_shares():
    y = np.repeat([0, 1, 2], [60, 30, 10])
    scores = 9 * (np.random.default_rng(0).normal(size=(100, 3)) + np.eye(3)[y])
    doubt = 1 / (np.bincount(y)[y, None] + 2)
    targets = np.where(np.eye(3)[y], 1 - doubt, doubt / 2)
    best = optimize.minimize(
        lambda p: -(targets * special.log_softmax(p[0] * scores + p[1:], axis=1)).sum(), np.zeros(4)
    ).x
    found = Calibrator.fit(scores, y, np.arange(100)).probabilities(scores)
    assert found == pytest.approx(special.softmax(best[0] * scores + best[1:], axis=1), abs=1e-4)


@pytest.mark.parametrize("factor", [-1, 0, -1e308])
def test_scores_that_point_the_wrong_way_or_nowhere_give_the_shares(factor):
    y = (np.arange(400) % 4 == 0) * 1
    scores = scores_by_class(factor * (y - 0.5), 1)
    calibrator = Calibrator.fit(scores, y, np.arange(400))
    assert calibrator.probabilities(scores)[:, 1] == pytest.approx(0.25, abs=0.001)


@given(seeds)
def test_curves_equal_scikit_learns_also_with_ties(seed):
    y = np.arange(60) % 3 == 0
    scores = (np.random.default_rng(seed).normal(size=60) + y).round(seed % 3)
    false, true, _ = metrics.roc_curve(y, scores, drop_intermediate=False)
    assert np.allclose(curves.roc_curve(y, scores), [false, true])
    precision, recall, _ = metrics.precision_recall_curve(y, scores)
    assert np.allclose(curves.precision_recall_curve(y, scores), [recall[::-1], precision[::-1]])
    assert curves.area_under_curve(y, scores) == pytest.approx(metrics.roc_auc_score(y, scores))
    expected = metrics.average_precision_score(y, scores)
    assert curves.average_precision(y, scores) == pytest.approx(expected)
    p = special.expit(scores)
    observed, predicted = calibration.calibration_curve(y, p, n_bins=4, strategy="quantile")
    assert np.allclose(curves.calibration_curve(y, p, 4)[:2], [predicted, observed])


def of_counts(counts, repeats=1):
    truth, called = np.repeat([[0, 0, 1, 1], [0, 1, 0, 1]], np.ravel(counts), axis=1)
    columns = np.tile([truth, called, np.arange(len(truth))], repeats)
    predictions = binary(*columns)
    f1 = {"f1": Registry().get("metric", "f1-macro").trait("from_counts")}
    return estimates_of(predictions) | metric_estimates(predictions, f1), truth, called


@pytest.mark.parametrize("repeats", [1, 3])
def test_intervals_equal_scipys_and_count_each_sample_once(repeats):
    found, truth, called = of_counts([[18, 2], [3, 11]], repeats)
    rates = {"accuracy": (29, 34), "sensitivity": (11, 14), "ppv": (11, 13), "npv": (18, 21)}
    for name, (hits, trials) in rates.items():
        interval = stats.binomtest(hits, trials).proportion_ci(method="wilson")
        assert found[name][:3] == pytest.approx((hits / trials, *interval))
    assert found["f1"].value == pytest.approx(metrics.f1_score(truth, called, average="macro"))


def test_intervals_cover_the_truth_and_a_perfect_score_is_not_certain():
    rng, sizes, recalls = np.random.default_rng(0), np.array([20, 10]), np.array([0.9, 0.8])

    def scores(hits):
        return of_counts([[hits[0], sizes[0] - hits[0]], [sizes[1] - hits[1], hits[1]]])[0]

    truth = scores([18, 8])["f1"].value
    intervals = [scores(rng.binomial(sizes, recalls))["f1"] for _ in range(200)]
    assert 0.91 < np.mean([each.low <= truth <= each.high for each in intervals]) < 0.995
    assert scores(sizes)["f1"].low < 0.95 and scores(sizes)["auc"].low < 0.95


def test_added_value_has_twice_the_variance_that_simulation_shows():
    rng, y = np.random.default_rng(0), (np.arange(200) % 4 == 0) * 1
    tests = []
    for _ in range(300):
        shared = rng.normal(size=200) + 1.5 * y
        first, second = (np.tile(shared + rng.normal(size=200), 3) for _ in range(2))
        truth, units = np.tile(y, 3), np.tile(np.arange(200), 3)
        tests.append(added_value(binary(truth, first, units), binary(truth, second, units)))
    errors = [(each.high - each.gain) / 2 for each in tests]
    assert np.mean(errors) == pytest.approx(2**0.5 * np.std([t.gain for t in tests]), rel=0.12)
    assert np.mean([each.is_shown for each in tests]) < 0.02


def test_noise_does_not_improve_on_a_covariate_that_scores_below_chance():
    rng, y = np.random.default_rng(0), np.arange(200) % 2
    found = added_value(binary(y, rng.normal(size=200)), binary(y, rng.normal(size=200) - 2 * y))
    assert found.over_chance and not found.is_shown


def test_gene_statistics_equal_scipys(monkeypatch):
    monkeypatch.setattr("harness.core.data.matrix.BLOCK_CELLS", 100)
    rng, y = np.random.default_rng(0), np.arange(30) % 3
    X = 1e4 + rng.normal(size=(30, 9)) * np.arange(1, 10) + 4 * y[:, None]
    assert np.allclose(gene_statistics.correlations(X, np.array([2])), np.corrcoef(X.T)[2])
    pca = PCA(2).fit(z := stats.zscore(X))
    points, explained = gene_statistics.principal_components(X, np.arange(9))
    assert np.allclose(np.abs(points), np.abs(pca.transform(z)))
    assert np.allclose(explained, pca.explained_variance_ratio_)

    X[3, 0], X[:, 7], X[:, 8] = np.nan, 0.1, np.nan
    moments = gene_statistics.class_moments(X, y, None)
    p = stats.f_oneway(*(X[y == code, :7] for code in range(3)), nan_policy="omit").pvalue
    assert moments.p_values() == pytest.approx([*p, 1, 1], rel=1e-6)
    assert np.allclose(gene_statistics.false_discovery_rates(p), stats.false_discovery_control(p))
    t = stats.ttest_ind(X[y == 2, 1], X[y != 2, 1]).statistic
    assert moments.hedges_g(1, 2) == pytest.approx(t * (1 / 10 + 1 / 20) ** 0.5 * (1 - 3 / 111))
    assert moments.hedges_g(7, 2) is None and len(gene_statistics.most_variable(X, 500)) == 7
    copies = gene_statistics.class_moments(np.tile(X, (3, 1)), np.tile(y, 3), np.arange(90) % 30)
    assert copies.p_values() == pytest.approx(moments.p_values())
