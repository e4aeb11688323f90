"""The measures, models and metrics of survival, against slow twins and published values."""

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.stats import CensoredData, logrank, rankdata

import harness
from harness import Folds, Subsets
from harness.core.costs import Meter
from harness.core.data.problem import Problem
from harness.core.data.survival import Survival
from harness.core.data.training import Training
from harness.core.measures.compute import measure_scores
from harness.plugins.registry import Registry
from harness_plugins.continuous.linear import standardise
from harness_plugins.selectors.penalised import PENALTIES
from harness_plugins.survival import metrics
from harness_plugins.survival.estimator import CoxRidge
from harness_plugins.survival.lasso import follow_path, lasso
from harness_plugins.survival.measures import score_test
from harness_plugins.survival.risk_sets import find_risk_sets

REGISTRY = Registry().for_outcome("survival")
seeds = st.integers(0, 10**6)


def cohort(seed, rows=40, features=5):
    """Tied values, tied times, times of 0, and three studies."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, features)).round(seed % 3)
    times = np.floor(rng.exponential(4 + seed % 50, rows) * np.exp(-0.7 * X[:, 0]))
    return X, Survival.from_times(times, rng.random(rows) < 0.7).values, rng.integers(3, size=rows)


def derivatives(X, y, studies, coefficients):
    """The gradient and the information of Breslow's log partial likelihood."""
    gradient, information = np.zeros(X.shape[1]), np.zeros((X.shape[1],) * 2)
    for row in np.flatnonzero(y["event"]):
        at_risk = X[(y["time"] >= y["time"][row]) & (studies == studies[row])]
        shares = np.exp(at_risk @ coefficients)
        shares /= shares.sum()
        centred = at_risk - shares @ at_risk
        gradient += X[row] - shares @ at_risk
        information += centred.T * shares @ centred
    return gradient, information


def slow_score(x, y, studies):
    gradient, information = derivatives(x[:, None], y, studies, np.zeros(1))
    return gradient[0] ** 2 / information[0, 0]


def slow_c(y, risks, studies=None, weights=1.0):
    time, event = y["time"], y["event"]
    known = event[:, None] & ((time > time[:, None]) | (time == time[:, None]) & ~event)
    if studies is not None:
        known &= studies == studies[:, None]
    known = (known.T * weights).T
    return (known * (np.sign(risks[:, None] - risks) + 1) / 2).sum() / known.sum()


def uncensored(y, time):
    chance = 1.0
    for each in np.unique(y["time"][y["time"] <= time]):
        censored = np.sum((y["time"] == each) & ~y["event"])
        chance *= 1 - censored / (np.sum(y["time"] > each) + censored) if censored else 1
    return chance or np.inf


def test_freireichs_trial_gives_the_published_values():
    """Remission of leukaemia under 6-MP and placebo (Freireich et al. 1963)."""
    drug = [6, 6, 6, 7, 10, 13, 16, 22, 23, 6, 9, 10, 11, 17, 19, 20, 25, 32, 32, 34, 35]
    placebo = [1, 1, 2, 2, 3, 4, 4, 5, 5, 8, 8, 8, 8, 11, 11, 12, 12, 15, 17, 22, 23]
    y = Survival.from_times(drug + placebo, [1] * 9 + [0] * 12 + [1] * 21).values
    X = np.repeat([[0.0], [1.0]], 21, axis=0)
    assert CoxRidge(penalty=0).fit(X, y).coef_ == pytest.approx([1.5092], abs=1e-4)
    for name, value in [("cox-score", 15.93), ("log-rank", 16.79)]:
        assert harness.measure(name, outcome="survival")(X, y) == pytest.approx([value], abs=0.005)


def test_strata_ties_and_a_free_covariate_give_the_values_of_r():
    """From survival 3.8.12, with `ties = "breslow"`. 32 of the rounded times are 0."""
    data = harness.load("bundled:chop")
    X, studies = data.X[:, :3].astype(float), np.arange(len(data.y)) % 3
    y = Survival.from_times(data.y["time"].round(), data.y["event"]).values
    plain, ridge = (model.fit(X, y, studies).coef_ for model in (CoxRidge(0), CoxRidge(30, 1)))
    assert plain == pytest.approx([0.06355938074, -0.06346097105, 0.06677617402])
    assert ridge == pytest.approx([0.04886191248, -0.04786379550, 0.06343162523])
    sets, is_high = find_risk_sets(y, studies), 1.0 * (rankdata(X[:, :1], axis=0) > 91)
    assert score_test(X.copy(), sets) == pytest.approx([1.403863293, 0.9335307502, 0.4802415273])
    assert score_test(is_high, sets, corrects_ties=True) == pytest.approx([2.064373896])
    assert metrics.c_index(y, X[:, 0]) == pytest.approx(0.5393683848)


def test_winsorising_spares_covariates_and_rare_mutations():
    X, y, _ = cohort(2, 60, 4)
    X[:, 1], new = np.arange(60) < 4, 5 * X[:9]
    low, high = np.percentile(X, [10, 90], axis=0, method="hazen")
    low[[1, 3]], high[[1, 3]] = -np.inf, np.inf
    model, twin = CoxRidge(None, 1, 0.1).fit(X, y), CoxRidge(None, 1).fit(X.clip(low, high), y)
    assert model.predict(new) == pytest.approx(twin.predict(new.clip(low, high)))
    assert model.coef_.all() and not np.isin(model.limits_, X).any()


@given(seeds, st.sampled_from([30, 64, 150]), st.booleans())
def test_measures_equal_their_twins_on_each_fold(seed, rows, stratified):
    X, y, studies = cohort(seed, rows, 3)
    problem = Problem(X + 1000, Survival(y, 1.0), studies=studies if stratified else None)
    folds = Folds.from_assignment(np.arange(rows) % 3)
    measures = [REGISTRY.get("measure", n) for n in ("cox-score", "cox-rank-score", "concordance")]
    training = Training(problem, np.arange(rows), folds, 0)
    found = measure_scores(training, measures, [0, 2], Meter())
    X = training.by_feature().T  # with the studies on one scale
    for index, train in enumerate([folds.train(0), folds.train(2)]):
        known = y[train], studies[train] * stratified
        for feature, x in enumerate(X[train].T):
            c = slow_c(known[0], x, known[1])
            wanted = slow_score(x, *known), slow_score(rankdata(x), *known), max(c, 1 - c)
            assert [each.raw[index, feature] for each in found] == pytest.approx(wanted, abs=1e-8)


@given(seeds)
def test_log_rank_equals_scipys(seed):
    X, y, _ = cohort(seed, features=1)
    is_high = rankdata(X[:, 0]) > (len(y) + 1) / 2
    halves = (
        CensoredData.right_censored(h["time"], ~h["event"]) for h in (y[is_high], y[~is_high])
    )
    found = harness.measure("log-rank", outcome="survival")(X, y)
    assert found == pytest.approx([logrank(*halves).statistic ** 2])


@given(seeds, st.sampled_from([(5, 0.0), (5, 3.0), (70, 10.0)]), st.integers(0, 2))
def test_cox_ridge_is_at_the_optimum(seed, shape, n_covariates):
    (features, penalty), X, y, studies = shape, *cohort(seed, 50, shape[0])
    model = CoxRidge(penalty, n_covariates).fit(X, y, row_studies=studies)
    pull = penalty * X.var(axis=0) * model.coef_ * (np.arange(features) < features - n_covariates)
    assert derivatives(X, y, studies, model.coef_)[0] == pytest.approx(pull, abs=1e-5)


def test_cox_ridge_survives_separation_copies_and_constants():
    X, y, _ = cohort(1)
    X = np.c_[X, X[:, 1], np.full(len(X), 0.1), -y["time"]]
    for model in (CoxRidge(0), CoxRidge(n_covariates=3)):
        assert model.fit(X, y).coef_[-2] == 0
        assert metrics.c_index(y, model.predict(X)) > 0.95


@pytest.mark.parametrize("winsorise", [0, 0.2])
def test_the_fast_routes_answer_as_the_estimator(winsorise):
    X, y, studies = cohort(4, 60, 8)
    told = {"n_covariates": 1, "row_studies": studies, "risk_horizon": 3.0}
    model = REGISTRY.get("regressor", {"name": "cox-ridge", "winsorise": winsorise})
    model = model.supplied(**told)
    folds = Folds.from_assignment(np.arange(60) % 3)
    subsets = Subsets.of_arrays([[0, 1, 7], [7], [2, 4, 7], [3, 7]])
    answers = model.trait("predict_subsets")(X, y, folds, subsets)
    for (train, test), fold in zip(folds, folds.slices(), strict=True):
        for answer, subset in zip(answers, subsets, strict=True):
            fitted = model().fit(X[train][:, subset], y[train], studies[train])
            risks = fitted.predict(X[test][:, subset])
            assert answer[fold] == pytest.approx(risks, abs=1e-3)
            ratios, time = np.exp(fitted.predict(X[train][:, subset])), y["time"][train]
            hazard = sum(1 / ratios[time >= t].sum() for t in time[y["event"][train]] if t <= 3)
            assert fitted.baseline_hazard(3) == pytest.approx(hazard)
            responses = model.trait("respond")(X[:, subset], y, train, test)
            assert responses.probabilities == pytest.approx(1 - np.exp(-hazard * np.exp(risks)))


@given(seeds, st.sampled_from([1.0, 0.5]))
def test_the_lasso_path_ends_at_an_optimum(seed, l1_ratio):
    X, y, studies = cohort(seed, 60, 80)
    sets = find_risk_sets(y, studies)
    values = standardise(X, sets.rows, np.arange(80))[0]
    entries, _, weights = follow_path(values, sets, 10, l1_ratio)
    known = values.T, y[sets.rows], studies[sets.rows]
    steps = entries[entries < len(PENALTIES)]
    penalty = np.abs(derivatives(*known, 0 * weights)[0]).max() * PENALTIES[steps.max()]
    slopes = derivatives(*known, weights)[0] / penalty - (1 / l1_ratio - 1) * weights
    assert len(steps) >= 10 and np.abs(slopes).max() < 1.01
    assert slopes[weights != 0] == pytest.approx(np.sign(weights[weights != 0]), abs=0.01)


def test_the_lasso_ranks_a_constant_last_and_copes_without_events():
    X, y, _ = cohort(2)
    X[:, 1] = 3
    assert lasso(X, y, k=9)[[0, -1]].tolist() == [0, 1]
    y["event"] = False
    assert lasso(X, y, k=3).tolist() == [0, 2, 3]


@given(seeds, st.sampled_from([8, 64, 130]))
def test_metrics_equal_their_twins(seed, rows):
    X, y, _ = cohort(seed, rows)
    assume(not Survival(y, 0).is_constant)
    risks, horizon = X[:, 0], np.median(y["time"])
    weights = np.array([1 / uncensored(y, time) for time in y["time"]])
    assert metrics.c_index(y, risks) == pytest.approx(slow_c(y, risks))
    if (y["event"] & (y["time"] < horizon)).any():
        wanted = slow_c(y, risks, weights=weights**2 * (y["time"] < horizon))
        assert metrics.uno_c(y, risks, before=horizon) == pytest.approx(wanted)
    chances = 1 / (1 + np.exp(-risks))
    cases = ((1 - chances) ** 2 * weights)[y["event"] & (y["time"] <= horizon)].sum()
    controls = (chances[y["time"] > horizon] ** 2).sum() / uncensored(y, horizon)
    found = metrics.brier(y, chances, risk_horizon=horizon)
    assert found == pytest.approx((cases + controls) / rows)
