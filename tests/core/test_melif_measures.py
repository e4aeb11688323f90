import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata, spearmanr

import harness
import slow_twins
from folds import classes, make_folds
from harness.core.costs import Meter
from harness.core.data.problem import Problem
from harness.core.data.training import Training
from harness.core.measures.block import Block, FoldTargets
from harness.core.measures.compute import measure_scores
from harness.plugins.registry import Registry
from harness_plugins.measures.contingency import count_bins
from harness_plugins.measures.ranking import fold_ranks

each_measure = pytest.mark.parametrize("name", slow_twins.MEASURES)


@st.composite
def tables(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    rows, classes = draw(st.integers(4, 40)), draw(st.integers(2, 5))
    y = np.r_[0, 1, rng.integers(classes, size=rows - 2)]
    columns = [
        rng.normal(size=rows),
        rng.integers(-1, 2, rows),
        rng.integers(0, 12, rows),
        np.full(rows, 0.1),
        y * 0.3,
        np.where(y == 0, 2.0, rng.normal(size=rows)),
        np.arange(rows) == 3,
    ]
    return np.column_stack(columns).astype(float), y


@each_measure
@given(tables())
def test_equals_its_definition(name, table):
    expected = slow_twins.measure(name, *table)
    np.testing.assert_allclose(harness.measure(name)(*table), expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize("name", ["symmetric-uncertainty", "value-difference"])
@given(tables(), st.integers(2, 12))
def test_any_number_of_bins(name, table, bins):
    expected = slow_twins.measure(name, *table, bins=bins)
    np.testing.assert_allclose(harness.measure(name, bins=bins)(*table), expected, atol=1e-9)


@each_measure
@given(tables())
def test_folds_scored_together_equal_folds_scored_alone(name, table):
    X, y = table
    folds = make_folds(y, None, 4, seed=0)
    training = Training(Problem(X, classes(y)), np.arange(len(y)), folds, seed=0)
    (together,) = measure_scores(training, [Registry().get("measure", name)], range(4), Meter())
    for scores, (train, _) in zip(together.raw, folds, strict=True):
        np.testing.assert_allclose(scores, harness.measure(name)(X[train], y[train]), atol=1e-12)


@pytest.mark.parametrize("rows", [3, 127, 255, 256, 16_384])
def test_ranks_and_bins_of_many_folds_stay_in_their_fields(rows):
    rng = np.random.default_rng(rows)
    values = np.array([rng.random(rows), rng.integers(3, size=rows), np.ones(rows)])
    y, trains = (np.arange(rows) == 1) * 1, [np.arange(first % 3, rows) for first in range(13)]
    training = Training(Problem(values.T, classes(y)), np.arange(rows), None, seed=0)
    block = Block(training, slice(None), FoldTargets(training.target, trains))
    counts, rank_sums, _ = count_bins(block, 4)
    for fold, (train, centred) in enumerate(zip(trains, fold_ranks(block), strict=True)):
        ranks = rankdata(values.T[train], axis=0)
        assert np.array_equal(centred[train], ranks - (len(train) + 1) / 2)
        own = ranks[y[train] == 0]
        bins = 4 * (2 * own - 1) // (2 * len(train))
        assert np.array_equal(rank_sums[fold, 0], own.sum(axis=0))
        assert np.array_equal(counts[fold, :, 0], [(bins == b).sum(axis=0) for b in range(4)])


def test_spearman_is_the_absolute_rho_for_two_classes():
    data = harness.load("bundled:colon")
    rho = [spearmanr(x, data.y == "tumor").statistic for x in data.X.T[:50]]
    np.testing.assert_allclose(harness.measure("spearman")(data.X, data.y)[:50], np.abs(rho))


@each_measure
def test_a_large_offset_changes_nothing(name):
    rng = np.random.default_rng(0)
    X, y = rng.integers(0, 200, (50, 300)) / 8, np.arange(50) % 3
    score = harness.measure(name)
    np.testing.assert_allclose(score((X + 1e6).astype(np.float32), y), score(X, y), atol=1e-9)
    np.testing.assert_allclose(score(X + 2.0**46, y), score(X, y), atol=1e-9)
