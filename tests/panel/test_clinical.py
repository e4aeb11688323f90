"""Probabilities, thresholds, covariates and both reports, from Python and the command line."""

import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import harness
from cohorts import cohort, written
from harness import InputError
from harness.panel.export import find_result, plan_again
from harness.report.panel.predictions import calibrated_probabilities
from harness.store.reader import read_run

pytestmark = pytest.mark.in_process

QUICK = {"size": 4, "folds": 4, "repeats": 2, "workers": 1}


def study(seed, samples=160):
    """A quarter are cases. g0 only repeats the age, and g1 and g2 add to it."""
    rng = np.random.default_rng(seed)
    is_case = np.arange(samples) % 4 == 0
    age = 60 + 8 * (rng.normal(size=samples) + 1.3 * is_case)
    X = rng.normal(size=(samples, 30)) + 8
    X[:, 0] = age / 8 + 0.05 * rng.normal(size=samples)
    X[:, 1:3] += 1.4 * is_case[:, None]
    X[:, 3] = X[:, 1] + 0.2 * rng.normal(size=samples)
    frame = pd.DataFrame(X, [f"s{seed}-{row}" for row in range(samples)]).add_prefix("g")
    return frame.rename_axis("sample").assign(
        age=age,
        sex=rng.choice(["female", "male"], samples),
        batch=rng.choice(["b1", "b2", "b3"], samples),
        status=np.where(is_case, "case", "control"),
    )


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder, frame = tmp_path_factory.mktemp("made"), study(0)
    frame.loc["s0-1", "age"] = frame.loc["s0-2", "sex"] = None
    data = harness.load(frame, target="status", positive="case", covariates=["age", "sex"])
    return harness.select(data, sensitivity=0.9, out=folder, **QUICK), folder


def table_row(text, title):
    return float(re.search(rf"\| {title}[^|]* \| ([\d.]+) ", text)[1])


def sklearn_scores(truth, called, scores, probabilities):
    return {
        "auc": metrics.roc_auc_score(truth, scores),
        "sensitivity": metrics.recall_score(truth, called),
        "specificity": metrics.recall_score(~truth, ~called),
        "ppv": metrics.precision_score(truth, called),
        "npv": metrics.precision_score(~truth, ~called),
        "brier": metrics.brier_score_loss(truth, probabilities),
    }


def test_the_reports_scores_equal_scikit_learns_on_the_exported_predictions(made):
    panel, folder = made
    rows = pd.read_csv(folder / "exports/predictions.csv").query("method == 'recommended'")
    truth, called = rows["class"] == "case", rows.predicted == "case"
    expected = sklearn_scores(truth, called, rows.score, rows.probability)
    assert {name: panel.scores[name] for name in expected} == pytest.approx(expected)
    report = (folder / "report.md").read_text("utf-8")
    assert table_row(report, "AUC") == round(expected["auc"], 3)
    assert table_row(report, "Negative predictive value") == round(expected["npv"], 3)
    assert rows.probability.mean() == pytest.approx(0.25, abs=0.02)
    assert 0.82 < expected["sensitivity"] < 0.97


def test_a_folds_probabilities_owe_nothing_to_its_own_labels(made):
    result = read_run(made[1]).results[0]
    own = set(result.folds[0].test)
    y = [
        1 - c if s in own else c
        for s, c in zip(result.dataset.samples, result.dataset.y, strict=True)
    ]
    before = calibrated_probabilities(result)
    after = calibrated_probabilities(replace(result, dataset=replace(result.dataset, y=y)))
    assert after[: len(own)] == pytest.approx(before[: len(own)], abs=1e-5)
    assert np.abs(after - before).max() > 0.1


def test_genes_are_chosen_for_what_they_add_and_the_report_says_so(made):
    panel, folder = made
    assert "g2" in panel.genes and panel.covariates == ["age", "sex"]
    both, _, alone = read_run(folder).results
    assert not any("g0" in fold.selected[:2] for fold in both.folds)
    assert all("g0" in fold.selected for fold in alone.folds)
    report = (folder / "report.md").read_text("utf-8")
    assert "The genes add to the covariates" in report
    assert "| Covariates alone | Genes alone | Both |" in report
    assert "Principal components by batch" in report and "sex = " in report
    assert report.index("Platt JC") < report.index("## Appendix") < report.index("CPU")
    genes = pd.read_csv(folder / "exports/genes.csv", index_col="id")
    assert genes.loc["g2", "effect"] == pytest.approx(1.4, abs=0.4)
    assert genes.loc["g2", "coefficient"] > 0 and genes.loc["g2", "fdr"] < 1e-6
    assert {"g1", "g3"} <= {*genes.index, *genes.stand_ins}


def test_new_samples_get_the_promised_rates_at_any_prevalence(made):
    panel, new = made[0], study(1, 4000)
    is_case, probabilities = new.status == "case", panel.predict_proba(new)[:, 0]
    assert np.mean(panel.predict(new)[is_case] == "case") == pytest.approx(0.9, abs=0.08)
    deciles = is_case.groupby(pd.qcut(probabilities, 10, labels=False)).mean()
    assert np.abs(np.sort(probabilities).reshape(10, -1).mean(axis=1) - deciles).mean() < 0.05
    rare = new[~is_case | (np.arange(4000) < 632)]
    assert panel.predict_proba(rare, prevalence=0.05)[:, 0].mean() == pytest.approx(0.05, abs=0.015)
    assert panel.predict_proba(new[5:6])[0, 0] == probabilities[5]
    for wrong in 1.5, {"case": 0.1}, {"case": 0.5, "control": 0.9}:
        with pytest.raises(InputError, match="prevalence"):
            panel.predict_proba(new[:9], prevalence=wrong)


def test_the_report_counts_the_covariates_gaps(made):
    assert re.search(r"age\W+ in 1, \W+sex\W+ in 1\.", (made[1] / "report.md").read_text())


def test_a_cohorts_covariates_are_checked_and_its_gaps_filled(made):
    panel, new = made[0], study(1, 20)
    for wrong, cause in [
        (new.drop(columns="age"), '"age"'),
        (new.assign(sex="X"), "knows only"),
        (new.assign(age=new.age * 12), "another unit"),
    ]:
        with pytest.raises(InputError, match=cause):
            panel.predict(wrong)
    with pytest.warns(UserWarning, match="training median: 1"):
        assert len(panel.predict(new.assign(age=[np.nan, *new.age[1:]]))) == 20


def test_a_panel_with_covariates_holds_no_patients_values(made):
    numbers = np.array(re.findall(r"\d+\.\d+", (made[1] / "panel.json").read_text()), float)
    values = study(0).select_dtypes(float).to_numpy().ravel()
    assert not np.isclose(numbers[:, None], values, rtol=1e-9, atol=0).any()


def test_the_command_and_python_predict_alike(made, cli, tmp_path):
    (new := study(1, 60)).to_csv(tmp_path / "new.csv")
    made[0].save(tmp_path / "saved.json")
    shown = cli("apply", "saved.json", "new.csv", "--prevalence", 0.1, "--out", "p.csv").stdout
    rows, panel = pd.read_csv(tmp_path / "p.csv"), harness.Panel.load(made[1])
    assert list(rows.predicted) == list(panel.predict(new))
    assert np.allclose(rows.probability, panel.predict_proba(new, prevalence=0.1)[:, 0])
    truth, called = rows.label == "case", rows.predicted == "case"
    page, calibrated = (tmp_path / "p.html").read_text("utf-8"), panel.predict_proba(new)[:, 0]
    for name, value in sklearn_scores(truth, called, rows.score, calibrated).items():
        assert re.search(rf"{name} +{value:.3f}", shown) and f"<td>{value:.3f}</td>" in page
    assert "population of 10% “case”" in page and page.count("<svg") == 4


def test_the_inner_folds_choose_among_methods_and_many_classes_get_probabilities(cli, tmp_path):
    written(cohort(0, list("ABC"), samples=60), tmp_path / "train.csv")
    written(cohort(1, list("ABC")), tmp_path / "new.csv")
    methods = "--method", "variance", "--method", "mrmr", "--size", "2,6"
    shown = cli("select", "train.csv", *methods, "--repeats", 1, "--out", "out").stdout
    assert "the inner folds chose minimum redundancy" in shown
    panel = json.loads((tmp_path / "out/panel.json").read_text())
    assert panel["chosen"]["classifier"]["name"] == "lda" and len(panel["genes"]) == 6
    cli("apply", "out", "new.csv", "--out", "p.csv", "--figures", "pdf")
    assert (tmp_path / "p-roc.pdf").read_bytes().startswith(b"%PDF")
    for file, truth in ("p.csv", "label"), ("out/exports/predictions.csv", "class"):
        rows = pd.read_csv(tmp_path / file)
        probabilities = rows[["probability_A", "probability_B", "probability_C"]]
        area = metrics.roc_auc_score(rows[truth], probabilities, multi_class="ovr")
        assert area > 0.9 and (rows.probability >= probabilities.median(axis=1)).all()
    assert panel["estimate"]["scores"]["auc"] == pytest.approx(area)


def test_arrays_and_a_cohort_that_was_loaded_with_the_same_transform():
    train, new = cohort(0), cohort(1)
    data = harness.load((train.X, train.y), transform="log2")
    panel = harness.select(data, **QUICK)
    loaded = harness.load((new.X, new.y), transform="log2")
    assert panel.predict_proba(loaded).tolist() == panel.predict_proba(new.X).tolist()
    assert np.mean(panel.predict(new.X) == new.y) > 0.85 and panel.positive == "AML"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"sensitivity": 0.9}, "name it with `positive`"),
        ({"sensitivity": 90}, "less than 1"),
        ({"sensitivity": 0.9, "specificity": 0.9}, "either"),
        ({"size": 0}, "numbers of genes"),
        ({"method": "all", "size": 5}, "sets its own size"),
        ({"classifier": object()}, "stores no code"),
    ],
)
def test_wrong_settings_stop_before_any_work(tmp_path, settings, cause):
    with pytest.raises(InputError, match=cause):
        harness.select(cohort(0), out=tmp_path / "out", **settings)
    assert not (tmp_path / "out").exists()


def test_a_threshold_that_calls_nobody_positive_makes_no_panel():
    data = harness.load(study(1, 60).iloc[:, 4:], target="status", positive="case")
    with pytest.raises(InputError, match="every held-out sample in one class"):
        harness.select(data, classifier={"name": "knn", "k": 1}, specificity=0.99, **QUICK)


def test_export_cannot_read_data_from_python_again(made):
    run = read_run(made[1])
    with pytest.raises(InputError, match="came from Python"):
        plan_again(run, find_result(run, None, "recommended"))
