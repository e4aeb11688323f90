"""Whole jobs through Python and through the command line, small and large, beside scripts.

`python -m benchmarks.workflows [JOB ...]`. Both sides use one worker. In Python the data is in
memory on both sides, and on the command line both start an interpreter and read the same CSV.
"""

import json
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import harness
from benchmarks import workflow_scripts as scripts
from benchmarks.commands import quietly
from benchmarks.suites import command
from benchmarks.timing import race, show

SHAPES = (120, 3_000), (600, 20_000)
CLASSES = {"target": "class", "positive": "case"}
SELECTS = {
    "classes": (CLASSES, {"method": "anova"}),
    "clinical": (CLASSES | {"covariates": "age"}, {"method": "anova", "sensitivity": 0.9}),
    "studies": (CLASSES | {"study": "lab"}, {"method": "anova"}),
    "gene_pairs": (CLASSES, {"method": "gene-pairs"}),
    "survival": ({"target": "time", "event": "event"}, {"method": "cox-score"}),
    "quantity": ({"target": "dose", "outcome": "continuous"}, {"method": "pearson"}),
}
"""The data options and the settings of `select`."""
ANOVA = {"measures": ["anova"], "classifier": "lda"}
RFE = {"name": "import", "path": "sklearn.feature_selection.RFE", "step": 0.2, "k": 20}
RFE["estimator"] = {"path": "sklearn.linear_model.RidgeClassifier"}
RUNS = {
    "tune": (3, ANOVA | {"tune": {"cutoff.k": scripts.SIZES}}),
    "grid": (3, ANOVA | {"grid": {"cutoff.k": scripts.SIZES}}),
    "imported": (1, {"selector": RFE, "classifier": "lda"}),
}
"""The repeats and the method of a suite."""


def write_study(folder, samples, features):
    """Logged values with 30 genes of signal, and a sheet with an outcome of every kind."""
    rng = np.random.default_rng(samples)
    ids = pd.Index([f"s{samples}-{number}" for number in range(samples)], name="id")
    signal, X = rng.normal(size=samples), rng.normal(8, 1, (samples, features))
    X[:, :30] += 0.7 * signal[:, None] * rng.choice([-1, 1], 30)
    values = pd.DataFrame(X, ids, [f"g{number}" for number in range(features)])
    values.to_csv(folder / "values.csv", float_format="%.3f")
    sheet = {
        "class": np.where(signal + rng.normal(0, 0.7, samples) > 0, "case", "control"),
        "age": rng.integers(30, 80, samples),
        "lab": rng.choice(["north", "south", "east", "west"], samples),
        "time": rng.exponential(30 * np.exp(-signal)).round(1),
        "event": rng.binomial(1, 0.7, samples),
        "dose": (5 + signal + rng.normal(size=samples)).round(2),
    }
    pd.DataFrame(sheet, ids).to_csv(folder / "labels.csv")


def as_flags(options):
    return [word for key, value in options.items() for word in (f"--{key}", value)]


def as_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f'"{key}" = {as_toml(v)}' for key, v in value.items()) + "}"
    return f"[{', '.join(map(as_toml, value))}]" if isinstance(value, list) else json.dumps(value)


def in_new_folder(work):
    with TemporaryDirectory() as folder:
        return work(Path(folder, "out"))


def prepare(job, folder):
    """Return the job as a function of an output path: in Python, and as a command's words."""
    values, sheet = folder / "values.csv", {"labels": str(folder / "labels.csv")}
    options, settings = SELECTS.get(job, (CLASSES, {}))
    data, source = harness.load(values, **sheet, **options), [values, *as_flags(sheet | options)]
    if job in SELECTS:
        words = ["select", *source, *as_flags(settings), "--workers", 1]
        return lambda _: harness.select(data, workers=1, **settings), words
    if job in RUNS:
        repeats, method = RUNS[job]
        suite = {"protocol": {"repeats": repeats}, "methods": [{"name": job, **method}]}
        on_disk = suite | {"datasets": [{"name": "d", "source": str(values), **sheet, **options}]}
        path, suite["datasets"] = folder / "suite.toml", [{"name": "d", "source": data}]
        path.write_text("".join(f"{key} = {as_toml(part)}\n" for key, part in on_disk.items()))
        return partial(harness.run, suite, workers=1), ["run", path, "--workers", 1]
    if job == "inspect":
        return lambda _: harness.load((data.X, data.y)), ["inspect", *source]
    (earlier := folder / "earlier").mkdir(exist_ok=True)
    write_study(earlier, 100, data.X.shape[1])
    known = harness.load(earlier / "values.csv", labels=earlier / "labels.csv", **options)
    panel = harness.select(known, method="anova", repeats=1)
    panel.save(folder / "panel.json", replace=True)
    words = ["apply", folder / "panel.json", values, *as_flags(sheet), "--align"]
    return lambda _: panel.predict(data, align=True), words


def run_command(words, out):
    quietly(*command(*words, *([] if words[0] == "inspect" else ["--out", out])))


def compare(jobs, folder):
    arrays = scripts.read(folder)
    for job in jobs:
        ours, words = prepare(job, folder)
        theirs = partial(getattr(scripts, job), *arrays)
        yield race(f"{job}, Python", partial(in_new_folder, ours), "script", theirs, rounds=2)
        ours = partial(in_new_folder, partial(run_command, words))
        theirs = partial(quietly, sys.executable, "-m", scripts.__name__, job, folder)
        yield race(f"{job}, command", ours, "script", theirs, rounds=1)


if __name__ == "__main__":
    for shape in SHAPES:
        with TemporaryDirectory() as scratch:
            write_study(Path(scratch), *shape)
            jobs = sys.argv[1:] or [*SELECTS, *RUNS, "inspect", "apply"]
            show("{:,} × {:,}".format(*shape), compare(jobs, Path(scratch)))
