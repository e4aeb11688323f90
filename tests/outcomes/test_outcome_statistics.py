"""The statistics in the reports on survival and quantities."""

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from harness.analysis import survival
from harness.core.data.continuous import Continuous
from harness.core.data.survival import Survival
from harness.report.panel.quantities import QuantityAssessment
from harness.report.panel.risks import RiskAssessment

# Weeks of remission on 6-mercaptopurine, then on placebo (Freireich et al. 1963). Minus: censored.
TREATED = [6, 6, 6, -6, 7, -9, 10, -10, -11, 13, 16, -17, -19, -20, 22, 23, -25, -32, -32, -34, -35]
PLACEBO = [1, 1, 2, 2, 3, 4, 4, 5, 5, 8, 8, 8, 8, 11, 11, 12, 12, 15, 17, 22, 23]
WEEKS = np.array(TREATED + PLACEBO)
TRIAL, ON_PLACEBO = Survival.from_times(np.abs(WEEKS), WEEKS > 0), np.arange(42) >= 21


def draw_survival(rng, count):
    risks = rng.normal(size=count)
    times, ends = rng.exponential(np.exp(-risks)), rng.exponential(2, count)
    return Survival.from_times(np.minimum(times, ends).round(1), times <= ends), risks.round(1)


def test_a_published_trial_gives_its_published_figures():
    treated = TRIAL.take(np.arange(21))
    times, shares = survival.kaplan_meier(treated)
    assert shares[times.searchsorted([6, 10, 23])] == pytest.approx([0.857, 0.753, 0.448], abs=1e-3)
    assert survival.count_at_risk(treated, np.array([0, 10, 20, 30])).tolist() == [21, 15, 8, 4]
    assert survival.log_rank(TRIAL, ON_PLACEBO) == pytest.approx(16.79, abs=0.01)
    z = survival.cox_z_scores(TRIAL, ON_PLACEBO[:, None] - 0.5)
    assert z**2 == pytest.approx([15.93], abs=0.01)
    groups = RiskAssessment(TRIAL, ON_PLACEBO * 1.0, np.arange(42), is_high=ON_PLACEBO)
    assert groups.estimates["hazard-ratio"][:3] == pytest.approx((4.523, 2.027, 10.09), abs=0.005)
    assert next(groups.details()).rows == [["Low", "21", "9", "23"], ["High", "21", "21", "8"]]


def test_groups_that_cannot_be_compared_have_no_hazard_ratio():
    target = Survival.from_times(np.arange(8.0), np.arange(8) < 4)
    for is_high, words in (np.arange(8) < 4, "no finite"), (np.zeros(8, bool), "cannot be"):
        groups = RiskAssessment(target, -np.arange(8.0), np.arange(8), is_high=is_high)
        few, comparison = groups.findings()
        assert list(groups.estimates) == ["c-index"] and words in comparison
        assert groups.estimates["c-index"].low is None and "fewer than 5 events" in few
        groups.figures()[0].chart()


def test_concordance_equals_a_count_of_pairs_and_its_interval_covers():
    rng = np.random.default_rng(0)
    target, risks = draw_survival(rng, 60)
    hits = [
        (1 + np.sign(risks[i] - risks[j])) / 2
        for i in np.flatnonzero(target.events)
        for j in range(60)
        if (target.times[j], not target.events[j]) > (target.times[i], False)
    ]
    assert survival.concordance(target, risks)[0] == pytest.approx(np.mean(hits))
    found = [
        RiskAssessment(*draw_survival(rng, 60), np.arange(60), is_high=None).estimates["c-index"]
        for _ in range(400)
    ]
    truth = np.mean([each.value for each in found])
    assert 0.92 < np.mean([each.low < truth < each.high for each in found]) < 0.98


def test_the_scale_of_one_folds_risks_does_not_count():
    target, risks = draw_survival(np.random.default_rng(1), 60)
    rows, folds = np.arange(60), np.arange(60) % 3
    plain, shifted = (
        RiskAssessment(target, each, rows, None, rows, folds, is_high=risks > 0).estimates
        for each in (risks, risks + 100 * folds)
    )
    assert plain == shifted


@pytest.mark.parametrize(("errors", "least"), [("normal", 0.91), ("lognormal", 0.72)])
def test_the_interval_of_rmse_covers_with_30_samples(monkeypatch, errors, least):
    monkeypatch.setattr("harness.report.panel.quantities._MAX_DRAWS", 200)
    truth, mean = (1, 0) if errors == "normal" else ((np.e**2 - np.e) ** 0.5, np.e**0.5)
    cohorts = getattr(np.random.default_rng(0), errors)(size=(250, 30)) - mean
    found = [
        QuantityAssessment(Continuous(each), np.zeros(30), np.arange(30)).estimates["rmse"]
        for each in cohorts
    ]
    assert least < np.mean([each.low < truth < each.high for each in found]) < 0.98


def test_scores_of_a_quantity_equal_those_of_libraries_and_copies_are_no_evidence():
    rng = np.random.default_rng(0)
    observed = rng.normal(size=80).round(1)
    predicted = (0.6 * observed + 0.5 * rng.normal(size=80)).round(1)
    found = QuantityAssessment(Continuous(observed), predicted, np.arange(80)).estimates
    assert {name: each.value for name, each in found.items()} == pytest.approx(
        {
            "r2": metrics.r2_score(observed, predicted),
            "rmse": metrics.root_mean_squared_error(observed, predicted),
            "mae": metrics.mean_absolute_error(observed, predicted),
            "spearman": stats.spearmanr(observed, predicted).statistic,
        }
    )
    margin = 1.96 * stats.sem(np.abs(observed - predicted))
    assert found["mae"].high - found["mae"].low == pytest.approx(2 * margin, rel=0.2)
    rows = np.tile(np.arange(80), 3)
    copied = QuantityAssessment(Continuous(observed[rows]), predicted[rows], rows).estimates
    assert np.allclose(list(copied.values()), list(found.values()))
