from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import rankdata

import harness
from harness.panel.pairs import ranks_within_samples
from harness_plugins.classifiers.gene_pairs import GenePairs
from harness_plugins.selectors.gene_pairs import gene_pairs
from transfer.labs import GENES, draw


@pytest.mark.parametrize("sizes", [(40, 25), (30, 30, 30, 30)])
def test_it_finds_the_genes_and_needs_no_common_scale(sizes):
    (X, y), (new, truth) = draw(0, sizes, 400, effect=2), draw(1, sizes, 400, effect=2)
    chosen = np.sort(gene_pairs(X, y, k=12))
    assert np.count_nonzero(chosen < GENES) >= 9
    model = GenePairs().fit(X[:, chosen], y)
    assert model.score(new[:, chosen], truth) > 0.85
    unlogged = 2 ** new[:, chosen] * np.arange(1, len(new) + 1)[:, None]
    assert (model.decision_function(unlogged) == model.decision_function(new[:, chosen])).all()


def test_the_nearest_class_wins():
    X, y = draw(0, (20, 15, 10))
    X = X[:, :5]
    margin, pairs = np.median(X.std(axis=0)), list(combinations(range(5), 2))
    differences = np.array([[row[a] - row[b] for a, b in pairs] for row in X])
    means = [np.tanh(differences[y == each] / margin).mean(axis=0) for each in range(3)]
    distances = np.array([[np.sum((np.sign(row) - m) ** 2) for m in means] for row in differences])
    model = GenePairs().fit(X, y)
    assert_allclose(model.pair_means_, means)
    assert (model.predict(X) == distances.argmin(axis=1)).all()


@pytest.mark.parametrize(("k", "genes"), [(5, 30), (2, 30), (99, 21), (150, 200)])
def test_it_gives_k_distinct_genes(k, genes):
    chosen = gene_pairs(*draw(0, genes=genes), k=k)
    assert len(set(chosen)) == len(chosen) == min(k, genes)


def test_it_runs_nested_and_scores_chance_on_noise(tmp_path):
    sets = [("signal", draw(0, genes=200)), ("noise", draw(0, genes=200, effect=0))]
    suite = {
        "protocol": {"repeats": 1},
        "datasets": [{"name": name, "source": data} for name, data in sets],
        "methods": [{"name": "pairs", "selector": "gene-pairs"}],
    }
    run = harness.run(suite, out=tmp_path / "run", workers=1)
    scores = {result.dataset.name: result.score for result in run.results}
    assert scores["signal"] > 0.9
    assert scores["noise"] < 0.65


def test_ranks_within_samples_are_scipys():
    X = np.random.default_rng(0).integers(0, 9, (30, 12)).astype(float)
    X[X == 8] = np.nan
    assert_allclose(ranks_within_samples(X), rankdata(X, axis=1, nan_policy="omit"))
