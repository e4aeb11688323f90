"""Subset searches with 1-NN leave-one-out, beside mlxtend and a bare `cdist` scorer."""

from contextlib import suppress
from functools import partial

import numpy as np
from mlxtend.feature_selection import SequentialFeatureSelector
from scipy.spatial.distance import cdist
from sklearn.dummy import DummyClassifier

import harness
from benchmarks.melif import bundled, synthetic
from benchmarks.timing import race, show
from harness.plugins.registry import Registry

NEAREST = {"classifier": {"name": "knn", "scale": "none"}, "cv": "loo", "metric": "accuracy"}
POPULATIONS = "immune-clonal", "genetic", "particle-swarm", "nsga2"


def leave_one_out(_, X, y):
    distances = cdist(X, X, "sqeuclidean")
    np.fill_diagonal(distances, np.inf)
    return (y[distances.argmin(axis=1)] == y).mean()


def sequential(name, X, y, strategy, most):
    ours = harness.Selector(strategy={"name": strategy, "max_features": most}, **NEAREST)
    theirs = SequentialFeatureSelector(
        DummyClassifier(), (1, most), floating=strategy == "sffs", scoring=leave_one_out, cv=0
    )
    fits = partial(ours.fit, X, y), partial(theirs.fit, X, y)
    return race(f"{strategy}, {name}", fits[0], "mlxtend, cdist scorer", fits[1])


def population(name, X, y, strategy, **options):
    """A whole run per evaluation, against the scorer alone on subsets of the same mean size."""
    sizes = []

    def spy(space, rng):
        proposals, scores = (
            registry.get("strategy", {"name": strategy, **options})(space, rng),
            None,
        )
        with suppress(StopIteration):
            while True:
                batch = proposals.send(scores)
                sizes.extend(map(len, batch))
                scores = yield batch

    registry = Registry()
    harness.Selector(strategy=spy, **NEAREST).fit(X, y)
    rng = np.random.default_rng(0)
    columns = [X[:, rng.permutation(X.shape[1])[:size]].copy() for size in rng.choice(sizes, 500)]
    ours = harness.Selector(strategy={"name": strategy, **options}, **NEAREST)
    row = race(
        f"{strategy}, {name}, per evaluation",
        partial(ours.fit, X, y),
        "cdist scorer alone",
        lambda: [leave_one_out(None, subset, y) for subset in columns],
    )
    row.ours, row.theirs = row.ours / ours.n_evaluations_, row.theirs / len(columns)
    return row


def main():
    uci = list(map(bundled, ["sonar", "ionosphere", "wpbc"]))
    wide, tall = synthetic(80, 2000, 4), synthetic(2000, 30, 3, ties=True)
    searches = [(*each, kind, each[1].shape[1]) for each in uci for kind in ("sffs", "sfs")]
    searches += [(*wide, "sfs", 5), (*tall, "sfs", 5)]
    show("Sequential searches", (sequential(*search) for search in searches))
    runs = [partial(population, *each, kind) for each in uci for kind in POPULATIONS]
    runs += [
        partial(population, *synthetic(300, 5000), kind, generations=50, max_features=50)
        for kind in POPULATIONS
    ]
    runs += [partial(population, *tall, "immune-clonal", generations=5)]
    show("Population searches", (run() for run in runs))


if __name__ == "__main__":
    main()
