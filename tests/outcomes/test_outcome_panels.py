"""From a file to a panel and on to a second cohort, for survival and for a quantity."""

import csv
import json
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import harness
from harness.core.job import Job, Split
from harness.data.options import DataOptions
from harness.panel.format import read_panel
from harness.panel.predict import PanelModel
from harness.plugins.registry import Registry
from harness.runner.progress import Tracker
from harness.suite.plan import make_plan
from harness.suite.reading import read_suite
from harness_plugins.survival.estimator import CoxRidge

pytestmark = pytest.mark.in_process

GENES = [f"g{number}" for number in range(30)]
QUICK = {"size": 4, "folds": 3, "repeats": 1, "workers": 1}


def draw(seed, count=90):
    """The first two genes raise the dose and the hazard. A status of 0 is the event."""
    rng = np.random.default_rng(seed)
    X = rng.normal(8, 1, (count, len(GENES)))
    signal = X[:, :2].sum(axis=1) - 16
    times, ends = rng.exponential(20 * np.exp(-signal)), rng.exponential(60, count)
    table = pd.DataFrame(X, pd.Index([f"s{seed}-{i}" for i in range(count)], name="id"), GENES)
    return table, {
        "survival": {"months": np.minimum(times, ends), "status": (times > ends).astype(int)},
        "continuous": {"dose": 50 + 5 * signal + rng.normal(0, 2, count)},
    }


def load(seed, outcome, **options):
    table, outcomes = draw(seed)
    roles = {"target": "dose", "outcome": outcome}
    if outcome == "survival":
        roles = {"target": "months", "event": "status", "positive": "0"}
    return harness.load(table.assign(**outcomes[outcome]), **roles, **options)


def rows_of(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def test_survival_from_a_file_to_a_shifted_cohort(cli, tmp_path):
    for seed, name in enumerate(["train", "new"]):
        table, outcomes = draw(seed)
        (table + 3 * seed).assign(**outcomes["survival"]).to_csv(tmp_path / f"{name}.csv")
    roles = "--target", "months", "--event", "status", "--positive", "0"
    cli("select", "train.csv", *roles, "--size", "4", "--repeats", "1", "--out", "p")
    report = (tmp_path / "p/report.md").read_text()
    assert "Kaplan-Meier" in report and "rises with the risk" in report
    assert report.count("its quantiles 0.1 and 0.9") == 2
    assert "class" not in report.partition("### References")[0]
    held_out = rows_of(tmp_path / "p/exports/predictions.csv")
    high = [row for row in held_out if row["risk_group"] == "high"]
    assert f"| High | {len(high)} | {sum(row['event'] == 'True' for row in high)} |" in report

    assert "--align" in cli("apply", "p", "new.csv", "--out", "new-risks.csv", status=2).stderr
    printed = cli("apply", "p", "new.csv", "--align", "--out", "new-risks.csv").stdout
    rows = rows_of(tmp_path / "new-risks.csv")
    assert [int(row["event"]) for row in rows] == (1 - outcomes["survival"]["status"]).tolist()
    risks = [float(row["predicted"]) for row in rows]
    assert stats.pearsonr(risks, table["g0"] + table["g1"]).statistic > 0.85
    assert "log-rank p < 0.001" in printed and "class" not in printed
    assert "Number at risk" in (tmp_path / "new-risks.html").read_text()
    cli("export", "p", "--out", "again.json")
    assert (tmp_path / "again.json").read_text() == (tmp_path / "p/panel.json").read_text()


def test_risk_groups_are_cut_on_each_folds_training_samples(tmp_path):
    data, new = load(0, "survival"), draw(1)[0]
    panel = harness.select(data, out=tmp_path, **QUICK)
    for fold in harness.open_run(tmp_path).results[0].folds:
        train = ~np.isin(data.samples, fold.test)
        X = data.X[np.ix_(train, np.isin(data.features, fold.selected))]
        risks = CoxRidge(winsorise=0.1).fit(X, data.y[train]).predict(X)
        assert fold.threshold == pytest.approx(np.median(risks), abs=1e-5)
    X = data.X[:, [GENES.index(gene) for gene in panel.genes]]
    model, risks = CoxRidge(winsorise=0.1).fit(X, data.y), panel.predict(new)
    assert panel.risk_threshold == pytest.approx(np.median(model.predict(X)))
    assert risks == pytest.approx(model.predict(new[panel.genes].to_numpy()), abs=1e-5)
    survival = np.exp(-model.baseline_hazard(panel.horizon) * np.exp(risks))
    assert panel.predict_proba(new)[:, 0] == pytest.approx(survival)
    assert panel.predict(new[:1]).tolist() == risks[:1].tolist()
    assert read_panel(tmp_path / "panel.json").examples is None


@pytest.mark.parametrize(
    ("regressor", "twin"),
    [
        ({"name": "ridge", "penalty": 3}, make_pipeline(StandardScaler(), Ridge(3))),
        ("knn", make_pipeline(MinMaxScaler(), KNeighborsRegressor())),
    ],
)
def test_a_saved_panel_predicts_a_quantity_as_scikit_learn_does(tmp_path, regressor, twin):
    data, new = load(0, "continuous"), draw(1)[0]
    harness.select(data, regressor=regressor, **QUICK).save(file := tmp_path / "panel.json")
    panel = harness.Panel.load(file)
    twin.fit(data.X[:, [GENES.index(gene) for gene in panel.genes]], data.y)
    assert panel.predict(new) == pytest.approx(twin.predict(new[panel.genes].to_numpy()), abs=1e-3)
    assert (read_panel(file).examples is None) == (regressor != "knn")
    with pytest.raises(harness.InputError, match="no probabilities"):
        panel.predict_proba(new)
    file.write_text(json.dumps(json.loads(file.read_text()) | {"outcome": "survival"}))
    with pytest.raises(harness.InputError, match="damaged"):
        harness.Panel.load(file)


def test_a_loss_under_leave_one_out_has_an_interval_and_the_genes_lower_it(tmp_path):
    table, outcomes = draw(0, 40)
    table = table.assign(**outcomes["continuous"]).rename(columns={"g0": "age"})
    data = harness.load(table, target="dose", outcome="continuous", covariates=["age"])
    harness.select(data, metric="rmse", out=tmp_path, **QUICK | {"folds": "loo", "size": 1})
    report, (gene,) = (tmp_path / "report.md").read_text(), rows_of(tmp_path / "exports/genes.csv")
    assert "The genes add to the covariates: with them, the rmse changes by -" in report
    assert "class" not in report
    estimate = read_panel(tmp_path / "panel.json").estimate
    assert 1 < estimate.interval[0] < estimate.score < estimate.interval[1] < estimate.chance
    expected = stats.pearsonr(table["g1"], table["dose"])
    assert (float(gene["effect"]), float(gene["p"])) == pytest.approx(tuple(expected), rel=1e-3)


@pytest.mark.parametrize("outcome", ["survival", "continuous"])
def test_several_studies_make_one_panel(tmp_path, outcome):
    panel = harness.select([load(0, outcome), load(1, outcome)], size=4, out=tmp_path, workers=1)
    assert {"g0", "g1"} <= set(panel.genes) and "tested on" in (tmp_path / "report.md").read_text()
    new = draw(2)[0]
    assert stats.pearsonr(panel.predict(new), new["g0"] + new["g1"]).statistic > 0.85


def test_a_cohort_is_read_by_the_panels_coding_and_horizon():
    table, outcomes = draw(0)
    table = table.assign(**outcomes["survival"]).eval("status = 2 - status")
    panel = harness.select(harness.load(table, target="months", event="status"), **QUICK)
    model = PanelModel(panel._model.record, Registry())
    for status, events in ([1], [False]), ([2], [True]), ([0, 1], [False, True]):
        cohort = model.read_cohort(table.assign(status=np.resize(status, 90)), DataOptions())
        assert cohort.y["event"].tolist() == np.resize(events, 90).tolist()
    model.check_horizon(panel.horizon)
    with pytest.raises(harness.InputError, match="fixed in training"):
        model.check_horizon(2 * panel.horizon)


def test_a_fold_without_extreme_values_does_not_widen_the_interval_of_r2(tmp_path):
    table = draw(0, 40)[0]
    doses = np.r_[[30, 40, 50, 60], np.linspace(0, 0.5, 36)]
    data = harness.load((table.assign(g0=table["g0"] + doses), doses), outcome="continuous")
    harness.select(data, out=tmp_path, **QUICK | {"size": 1, "folds": 5})
    assert min(fold.score for fold in harness.open_run(tmp_path).results[0].folds) < -1
    assert read_panel(tmp_path / "panel.json").estimate.interval[0] > 0.8
    assert "the panel may be noise" not in (tmp_path / "report.md").read_text()


def test_what_is_for_classes_is_refused():
    data = load(0, "survival")
    for given in {"classifier": "lda"}, {"sensitivity": 0.9}, {"method": "anova"}:
        with pytest.raises(harness.InputError, match="does not serve"):
            harness.select(data, **given)


def test_the_live_view_takes_the_least_loss_for_the_best():
    suite = {
        "datasets": [{"name": "data", "source": load(0, "continuous")}],
        "protocol": {"metric": "rmse"},
        "methods": [{"name": name, "selector": name} for name in ("all", "none")],
    }
    tracker = Tracker(make_plan(read_suite(suite)), view := Mock())
    tracker.scored(Job(Split("data", 0, 0, 0), "all"), 2.0)
    tracker.scored(Job(Split("data", 0, 0, 0), "none"), 7.0)
    searching = Mock(best_score=-3.0, expected=0, expected_seconds=None)
    tracker.tick(Mock(underway={Job(Split("data", 0, 1, 0), "all"): searching}))
    status = view.show.call_args.args[0].datasets["data"]
    assert (status.best, status.searching) == ((2.0, "all"), (3.0, "all"))
