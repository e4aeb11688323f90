"""One whole MeLiF queue search (four measures in five folds, 75 points) beside the script.

`python -m benchmarks.melif microarrays` leaves out the synthetic shapes.
"""

import sys
import tomllib
from functools import partial

import numpy as np

import harness
from benchmarks import script
from benchmarks.suites import find_public_sets
from benchmarks.timing import race, show
from harness.suite.reading import shipped

QUEUE = {"strategy": "priority-queue", "stop": [{"name": "evaluations", "limit": 75}]}


def synthetic(samples, features, classes=2, ties=False, missing=False):
    rng = np.random.default_rng(samples * features)
    y = np.arange(samples) % classes
    X = rng.normal(size=(samples, features))
    signal = min(50, features // 3)
    X[:, :signal] += 0.5 * rng.normal(size=(classes, signal))[y]
    X = X.round() if ties else X
    if missing:
        X[rng.random(X.shape) < 0.02] = np.nan
    name = f"{samples:,} × {features:,}, {classes} classes"
    if ties:
        name += ", ties"
    if missing:
        name += ", gaps"
    return name, X, y


def bundled(name):
    return named(f"bundled:{name}")


def named(source):
    data, name = harness.load(source), source.partition(":")[2]
    y = np.unique(data.y, return_inverse=True)[1]
    return f"{name} {len(y)} × {data.X.shape[1]:,}", data.X.astype(float), y


def scripted(X, y):
    if np.isnan(X).any():
        X = np.where(np.isnan(X), np.nanmedian(X, axis=0), X)
    return script.search(X, y)


def compare(sets, **changes):
    for name, X, y in sets:
        ours = partial(harness.Selector(**QUEUE | changes).fit, X, y)
        yield race(name, ours, "script", partial(scripted, X, y), rounds=3)


def main():
    show("MeLiF queue search on the bundled microarrays", compare(map(bundled, script.MICROARRAYS)))
    if find_public_sets():
        sets = tomllib.loads(shipped()["benchmark"].read_text())["datasets"]
        public = [each["source"] for each in sets if each["source"].startswith("public:")]
        show("The same on the catalogue's sets", compare(map(named, public)))
    if sys.argv[1:] == ["microarrays"]:
        return
    shapes = [
        (200, 22_000),
        (40, 30),
        (40, 200_000),
        (150, 12_000, 14),
        (300, 5_000, 5),
        (300, 1_000),
        (120, 8_000, 3, True),
        (120, 8_000, 2, False, True),
        (1_000, 5_000),
        (5_000, 30),
    ]
    show("MeLiF queue search on other shapes", compare(synthetic(*shape) for shape in shapes))
    sets = bundled("colon"), synthetic(*shapes[0])
    show("The same with the strategy `bandit`", compare(sets, strategy="bandit"))


if __name__ == "__main__":
    main()
