"""What reports and exports make of grids, fronts, logs and single test sets."""

import csv
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, t

import harness
from harness.analysis.findings import analyse
from harness.analysis.fronts import hypervolume
from harness.report.figures import overview_figures
from harness.store.record import MetricRecord
from manual import blocks, run_command
from running import noise, write_table


def rows_of(file):
    with file.open(encoding="utf-8-sig", newline="") as lines:
        return list(csv.DictReader(lines))


def test_the_manuals_comparison_ends_with_the_papers_tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plugin, suite, command = (blocks("docs/comparisons.md", x)[0] for x in ("python", "toml", "sh"))
    assert len((plugin + suite + command).splitlines()) < 30
    (tmp_path / "swap.py").write_text(plugin)
    (tmp_path / "paper.toml").write_text(suite)
    for line in command.splitlines():
        run_command(line)
    out = tmp_path / "paper"
    scores = rows_of(out / "exports/scores.csv")
    keys = "dataset", "grid.method", "classifier", "grid.size"
    by_options = {tuple(row[key] for key in keys): row for row in scores}
    assert len(by_options) == 2 * 4 * 3 * 3
    assert all(float(row["auc"]) > 0.5 and row["mcc"] for row in scores)
    for name in "predictions.csv", "selected.csv":
        assert {tuple(row[k] for k in keys) for row in rows_of(out / "exports" / name)} == {
            *by_options
        }

    tables = (out / "exports/scores.tex").read_text().split(r"\begin{table}")[1:]
    assert len(tables) == 3 * 3 * 3
    (table,) = (each for each in tables if "10 features and lda: mean mcc" in each)
    methods = ["swap", "mrmr", "lasso", "jmi"]
    assert " & ".join(methods) in table
    expected = [f"{float(by_options['colon', m, 'lda', '10']['mcc']):.3f}" for m in methods]
    assert re.findall(r"\d\.\d{3}", re.search("colon &.*", table)[0]) == expected

    figures = {each.name: each for each in overview_figures(analyse(harness.open_run(out)))}
    lines = figures["size"].chart.args[0]
    assert len(lines) == 12 and [size for size, _ in lines["fs-mrmr-knn"]] == [5, 10, 20]
    by_value = dict(figures["sensitivity"].chart.args[0]["fs: classifier"])
    mean = np.mean([float(row["score"]) for row in scores if row["classifier"] == "knn"])
    assert np.mean(by_value["knn"]) == pytest.approx(mean)
    assert (out / "figures/sensitivity.svg").exists()


@given(st.dictionaries(st.integers(1, 12), st.integers(0, 10), min_size=1), st.booleans())
def test_the_hypervolume_counts_the_cells_under_a_front(points, is_loss):
    front = sorted(points.items())
    cells = sum(points[max(fit)] for n in range(1, 13) if (fit := [s for s in points if s <= n]))
    scores = [(size, 10 - score if is_loss else score) for size, score in front]
    metric = MetricRecord("m", higher_is_better=not is_loss, low=0, high=10)
    assert hypervolume(scores, 12, 10 if is_loss else 0, metric) == pytest.approx(cells / 120)


def fixed_split(folder, y, metric, method, **options):
    X = noise(90, 6)[0] + y[:, None] / 2
    write_table(folder / "d.csv", X, y, part=np.where(np.arange(90) < 50, "train", "test"))
    dataset = {"name": "d", "source": folder / "d.csv", "target": "class", "split": "part"}
    suite = {
        "protocol": {"metric": metric},
        "datasets": [dataset | options],
        "methods": [{"name": "m", **method}],
    }
    run = harness.run(suite, folder / "out", workers=1)
    return analyse(run).entries[0], run.to_frame("predictions").query("repeat == 0")


def test_a_fixed_splits_interval_is_binomial_on_its_test_samples_alone(tmp_path):
    entry, answers = fixed_split(tmp_path, np.arange(90) % 2, "accuracy", {"selector": "all"})
    hits = int((answers.truth == answers.predicted).sum())
    assert 20 < hits < 40 and len(answers) == 40
    assert entry.interval == pytest.approx(binomtest(hits, 40).proportion_ci(), abs=0.005)


def test_for_an_unbounded_metric_it_is_students_also_in_tiny_units(tmp_path):
    y = np.random.default_rng(1).normal(size=90) * 1e-5
    entry, answers = fixed_split(tmp_path, y, "mae", {"selector": "all"}, outcome="continuous")
    errors = (answers.truth - answers.predicted).abs()
    expected = t.interval(0.95, 39, errors.mean(), errors.sem())
    assert entry.interval == pytest.approx(expected, rel=1e-4)
    for name in "report.md", "exports/scores.tex":
        text = (tmp_path / "out" / name).read_text("utf-8")
        assert f"{errors.mean():.2e}" in text and "0.000" not in text
