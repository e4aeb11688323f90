"""The classifiers inside a search and on tall data, and their agreement with scikit-learn.

`python -m benchmarks.classifiers [search | tall | agreement]` runs one part.
"""

import sys
import warnings
from functools import partial

import numpy as np
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

import harness
from benchmarks.melif import QUEUE, bundled
from benchmarks.timing import race, seconds, show
from harness.plugins.registry import Registry

NAMES = ["logistic", "naive-bayes", "rbf-svm"]


def correlated(samples, features, classes):
    """Classes of unequal size, which differ in the hidden factors behind a tenth of the genes."""
    rng = np.random.default_rng([samples, features, classes])
    shares = np.linspace(1, 2, classes)
    y = np.searchsorted(shares.cumsum() / shares.sum(), rng.permutation(samples) / samples)
    factors = rng.normal(size=(samples, 12)) + 0.7 * rng.normal(size=(classes, 12))[y]
    X = rng.normal(size=(samples, features))
    X[:, : features // 10] += factors[:, rng.integers(12, size=features // 10)]
    return f"{samples:,} × {features:,}", X * rng.lognormal(size=features), y


def sparse(samples, features):
    """Counts in 5% of the cells, with weak signal: most rows end up as support vectors."""
    rng = np.random.default_rng([samples, features])
    y = rng.integers(2, size=samples)
    rates = 0.05 * rng.lognormal(0, 0.15, size=(2, features))
    X = (rng.random((samples, features)) < rates[y]) * rng.geometric(0.5, (samples, features))
    return f"{samples:,} × {features:,}, sparse", X.astype(float), y


def search_sets():
    yield from map(bundled, ["leukemia", "breast-west", "lymphoma"])
    shapes = [(40, 3_000, 2), (45, 3_000, 3), (120, 6_000, 6), (300, 2_000, 2), (300, 4_000, 4)]
    yield from (correlated(*shape) for shape in shapes)


def time_searches():
    print("\n### A MeLiF queue search, in multiples of its time with `linear-svm`\n")
    print("| Data | Classes | k | `linear-svm` |", " | ".join(f"`{name}`" for name in NAMES), "|")
    print("|---|" + "--:|" * (3 + len(NAMES)))
    for label, X, y in search_sets():
        for k in (20, 100):
            cutoff = {"name": "top-k", "k": k}
            searches = [
                partial(harness.Selector(**QUEUE, cutoff=cutoff, classifier=name).fit, X, y)
                for name in ["linear-svm", *NAMES]
            ]
            linear, *others = np.min([list(map(seconds, searches)) for _ in range(5)], axis=0)
            ratios = " | ".join(f"{other / linear:.1f}×" for other in others)
            print(f"| {label} | {y.max() + 1} | {k} | {linear * 1000:.0f} ms | {ratios} |")


def scikit_learns(model):
    """Return a classifier's pipeline. That of `linear-svm` gets libsvm for every size."""
    pipeline = model()
    if model.name == "linear-svm":
        pipeline.steps[-1] = "svc", SVC(kernel="linear", **pipeline[-1].get_params())
    return pipeline


def one_fit(name, X, y):
    """Return calls that fit on four fifths of the rows and predict the rest: ours, and libsvm."""
    model, X = Registry().get("classifier", name), np.asfortranarray(X)
    test, train = np.split(np.arange(len(y)), [len(y) // 5])
    return (
        lambda: model.trait("respond")(X, y, train, test).predicted,
        lambda: scikit_learns(model).fit(X[train], y[train]).predict(X[test]),
    )


def time_tall_data():
    sets = [correlated(2_500, 100, 2), correlated(10_000, 50, 2), correlated(10_000, 50, 5)]
    fits = [("linear-svm", *each) for each in [*sets, sparse(20_000, 20)]]
    fits.append(("rbf-svm", *correlated(12_000, 50, 2)))
    rows = []
    for name, label, X, y in fits:
        ours, theirs = one_fit(name, X, y)
        rows.append(race(f"`{name}`, {label}, {y.max() + 1} classes", ours, "`SVC`", theirs, 1))
    show("One fit on four fifths of the rows", rows)
    print(
        "\n### `linear-svm` where `SVC` takes minutes\n\n| Data | Classes | Time |\n|---|--:|--:|"
    )
    for label, X, y in correlated(62_500, 50, 2), correlated(62_500, 50, 5), sparse(20_000, 500):
        print(f"| {label} | {y.max() + 1} | {seconds(one_fit('linear-svm', X, y)[0]):.2f} s |")


def compare_fits(model, sets):
    """Yield, for each fit, which labels agree and the largest gap between the two answers."""
    rng = np.random.default_rng(0)
    for _, X, y in sets:
        best = np.argsort(-harness.measure("anova")(X, y))[:300]
        for k in [5, 20, 100] * 6:
            columns = np.asfortranarray(X[:, rng.permutation(best)[:k]])
            test, train = np.split(rng.permutation(len(y)), [len(y) // 3])
            if len(set(y[train])) <= y.max():
                continue
            ours = model.trait("respond")(columns, y, train, test)
            peer = scikit_learns(model).fit(columns[train], y[train])
            gap = np.nan  # a score for several classes jumps with each pair's vote
            if ours.probabilities is not None:
                expected = peer.predict_proba(columns[test])
                gap = ours.probabilities - (expected if y.max() > 1 else expected[:, 1])
            elif y.max() == 1:
                gap = ours.scores - peer.decision_function(columns[test])
            yield ours.predicted == peer.predict(columns[test]), np.abs(gap).max()


def measure_agreement():
    print("\n### Agreement with scikit-learn, in probabilities or decision values\n")
    print("| Classifier | Predictions | Other labels | Median fit's largest gap | Largest gap |")
    print("|---|--:|--:|--:|--:|")
    sets = list(search_sets())
    unweighted = {"balanced": False}
    for name, options in [
        *((name, options) for name in [*NAMES, "linear-svm"] for options in ({}, unweighted)),
        *((name, {"C": C}) for name in ("logistic", "rbf-svm") for C in (0.01, 100)),
        ("rbf-svm", {"gamma": 0.1}),
    ]:
        model = Registry().get("classifier", {"name": name, **options})
        agreed, gaps = zip(*compare_fits(model, sets), strict=True)
        agreed = np.concatenate(agreed)
        label = ", ".join([f"`{name}`", *(f"{key} = {value}" for key, value in options.items())])
        print(
            f"| {label} | {len(agreed):,} | {(~agreed).sum()} "
            f"| {np.nanmedian(gaps):.0e} | {np.nanmax(gaps):.0e} |"
        )


def main():
    import sklearn.linear_model  # noqa: F401  loads the libraries whose threads are limited

    warnings.simplefilter("ignore")
    parts = {"search": time_searches, "tall": time_tall_data, "agreement": measure_agreement}
    with threadpool_limits(1):
        for part in sys.argv[1:] or parts:
            parts[part]()


if __name__ == "__main__":
    main()
