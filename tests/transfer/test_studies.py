from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from harness.core.agreement import agreement
from harness.core.data.alignment import Aligner
from harness.core.data.continuous import Continuous
from harness.core.data.problem import Problem
from harness.core.data.steps import StudyScaler
from harness.core.data.survival import Survival
from harness.core.data.target import Classes
from harness.core.data.training import Training
from harness.core.resampling.splitters import KFold
from harness.core.selection import Selection
from harness.plugins.registry import Registry
from harness.suite.methods import resolve_methods
from harness.suite.schema import MethodConfig
from transfer.labs import draw, in_lab

SIZES = (45, 15), (15, 45), (30, 30), (48, 12)
HELD_OUT = np.arange(180, 240)


def studies(effect=1.2, genes=100):
    parts = [draw(seed, sizes, genes, effect) for seed, sizes in enumerate(SIZES)]
    X = np.vstack([in_lab(X, seed) for seed, (X, _) in enumerate(parts)])
    target = Classes(np.concatenate([y for _, y in parts]), ("a", "b"))
    return Problem(X, target, studies=np.repeat(np.arange(4), 60))


def training_of(problem):
    rows = np.arange(180)
    return Training(problem, rows, KFold(3).split(problem.target.take(rows), None, 0), 0)


def outcome(problem, **keys):
    registry = Registry()
    (method,) = resolve_methods(MethodConfig(name="m", **keys), registry)
    metric = registry.get("metric", "balanced-accuracy")
    return Selection(training_of(problem), method, metric).finish(HELD_OUT)


def test_training_studies_lose_their_batch_effect_and_keep_the_class_effect():
    problem = studies()
    values, y, study = problem.X, problem.target.values, problem.studies
    values = StudyScaler.fit(values, study, y).transform(values, study)
    for gene in values.T[:3]:
        design = np.c_[np.eye(4)[study], y]
        *offsets, effect = np.linalg.lstsq(design, gene)[0]
        assert np.ptp(offsets) < 1e-9 < 1 < abs(effect)
        cells = [[gene[(study == s) & (y == c)] for c in (0, 1)] for s in range(4)]
        squares = [sum(cell.var() * len(cell) for cell in each) for each in cells]
        assert_allclose(squares, squares[0])


def test_gaps_constants_and_covariates():
    problem = studies()
    problem.X[:, 0], problem.X[:60, 1], problem.X[::7, 2] = 0.1, np.nan, np.nan
    problem = replace(problem, covariates=problem.studies[:, None] * 10.0)
    training = training_of(problem)
    values = training.take(np.arange(240), np.r_[:20, 100])
    assert np.isfinite(values).all()
    assert (values[:, 0] == 0.1).all()
    assert (values[:, -1] == problem.covariates[:, 0]).all()
    assert np.isfinite(training.with_features(np.arange(9), adjusted=True).by_feature()).all()


def test_the_held_out_study_is_aligned_as_a_cohort_would_be():
    problem, genes = studies(), np.arange(10)
    training = training_of(problem)
    aligner = Aligner.fit(training.take(training.rows, genes), training.target.values)
    assert_allclose(training.take(HELD_OUT, genes), aligner.transform(problem.X[180:, :10]))
    assert (training.take(HELD_OUT[:9], genes) == problem.X[180:189, :10]).all()
    assert (training.as_measured().take(HELD_OUT, genes) == problem.X[180:, :10]).all()


def test_the_held_out_labels_change_nothing():
    problem = studies()
    y = problem.target.values.copy()
    y[HELD_OUT] = 1 - y[HELD_OUT]
    first = outcome(problem, selector="recommended")
    second = outcome(replace(problem, target=Classes(y, ("a", "b"))), selector="recommended")
    assert first.score > 0.9
    assert (first.selected, first.scores) == (second.selected, second.scores)


def test_noise_scores_chance_though_the_shares_differ():
    assert 0.3 < outcome(studies(effect=0), selector="recommended").score < 0.7


def test_genes_that_work_in_one_study_are_passed_over():
    problem = studies(effect=0.8)
    problem.X[120:180, 50:70] += 30 * problem.target.values[120:180, None]
    top = {"measures": ["anova"], "cutoff": {"name": "top-k", "k": 10}}
    assert sum(gene < 20 for gene in outcome(replace(problem, studies=None), **top).selected) <= 2
    assert sum(gene < 20 for gene in outcome(problem, **top).selected) >= 8
    assert len(outcome(problem, selector="all", classifier="lda").selected) == 100


@pytest.mark.parametrize("kind", ["continuous", "survival"])
def test_agreement_for_other_outcomes(kind):
    rng = np.random.default_rng(0)
    X, study = rng.normal(size=(240, 30)), np.repeat(np.arange(4), 60)
    risk = X[:, 0] + X[:, 1] * np.where(study == 1, -2, 1)
    target = Continuous(risk + study)
    if kind == "survival":
        target = Survival.from_times(rng.exponential(np.exp(-risk)), rng.random(240) < 0.8)
    scores = agreement(training_of(Problem(X + study[:, None], target, studies=study)))
    assert scores.argmax() == 0
    assert scores[1] < 1


@pytest.mark.parametrize("gaps", [0, 0.05])
def test_agreement_is_that_of_the_aligned_values(gaps):
    problem = studies()
    problem.X[np.random.default_rng(0).random(problem.X.shape) < gaps] = np.nan
    training = training_of(problem)
    aligned = np.vstack([training.by_feature().T, problem.X[HELD_OUT]])
    expected = agreement(training_of(replace(problem, X=aligned)))
    assert_allclose(agreement(training), expected, atol=1e-9)
