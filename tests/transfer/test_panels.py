import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import harness
from harness import InputError
from harness.panel.format import PanelRecord
from harness.panel.misfit import explain_misfit
from harness.report.panel.estimates import estimates_of
from harness.report.panel.predictions import LabelledPredictions
from transfer.labs import draw, in_lab

pytestmark = pytest.mark.in_process

QUICK = {"folds": 2, "repeats": 1, "workers": 1}
NAMES = [f"GENE{number}" for number in range(40)]


def frame(seed, sizes=(30, 30), lab=False, classes=("ctl", "case", "other"), effect=1.2):
    X, y = draw(seed, sizes, len(NAMES), effect)
    samples = [f"s{seed}x{row}" for row in range(len(y))]
    values = pd.DataFrame(in_lab(X, seed) if lab else X, samples, NAMES)
    return values.assign(**{"class": np.array(classes)[y]})


def genes(data):
    return data.drop(columns="class")


def accuracy(panel, data, **keywords):
    return np.mean(panel.predict(genes(data), **keywords) == data["class"])


@pytest.fixture(scope="module")
def panel():
    return harness.select(frame(0), **QUICK)


def test_a_few_shifted_samples_are_predicted_with_a_warning(panel):
    few = frame(1, (2, 2))
    few[NAMES] += np.where(np.arange(40) % 2, 3.0, -3.0)
    with pytest.warns(UserWarning, match="shifted"):
        assert len(panel.predict(few)) == 4


def test_batches_that_differ_are_not_aligned_as_one(panel):
    new = frame(1, (40, 40)).assign(batch=["b1", "b2"] * 40)
    assert accuracy(panel, new, align=True) > 0.93
    new.loc[new.batch == "b2", NAMES] += 3
    with pytest.raises(InputError, match=r'differ by "batch".*--study'):
        panel.predict(new, align=True)
    by_batch = panel.predict(harness.load(new, study="batch"), align=True)
    assert np.mean(by_batch == new["class"]) > 0.93


def test_a_study_of_one_class_stops():
    cases = frame(2)
    with pytest.raises(InputError, match=r"one class only.*`groups`"):
        harness.select([frame(0), frame(1), cases[cases["class"] == "case"]], **QUICK)


def test_a_shifted_cohort_stops_and_aligning_mends_it(panel):
    new = frame(1, (48, 12))
    new[NAMES] += np.where(np.arange(40) % 2, 2.6, -2.6)
    with pytest.raises(InputError, match=r"shifted.*--align.*gene-pairs.*--ignore-scale"):
        panel.predict(new)
    with pytest.warns(UserWarning, match="shifted"):
        assert accuracy(panel, new, ignore_scale=True) < 0.6
    assert accuracy(panel, new, align=True) > 0.93
    swapped = new.assign(**{"class": new["class"].to_numpy()[::-1]})
    assert_array_equal(*(panel.predict_proba(d, align=True) for d in (genes(new), swapped)))


@pytest.mark.parametrize("rows", [slice(None), slice(30), slice(30, None), slice(6), slice(1)])
def test_a_part_of_the_same_lab_does_not_stop(panel, rows):
    assert accuracy(panel, frame(1)[rows]) > 0.8


def test_what_aligning_refuses(panel):
    new = frame(1, lab=True)
    with pytest.raises(InputError, match="at least 10 samples, not 9"):
        panel.predict(new[25:34], align=True)
    with pytest.raises(InputError, match='only "ctl"'):
        panel.predict(new[:30], align=True)
    with pytest.raises(InputError, match="logarithm seems to be left out"):
        panel.predict(2 ** genes(frame(1)), align=True)


def test_each_study_of_a_cohort_is_aligned_by_itself(panel):
    parts = [frame(seed, lab=True).assign(lab=f"lab{seed}") for seed in (1, 2)]
    both = panel.predict_proba(harness.load(pd.concat(parts), study="lab"), align=True)
    assert_allclose(both[60:], panel.predict_proba(parts[1], align=True))


def test_a_panel_without_class_means_predicts_alike_and_cannot_align(panel, tmp_path):
    panel.save(file := tmp_path / "panel.json")
    record = json.loads(file.read_text())
    file.write_text(json.dumps(record | {"alignment": None}))
    old = harness.Panel.load(file)
    assert_array_equal(old.predict(frame(1)), panel.predict(frame(1)))
    with pytest.raises(InputError, match="another scale"):
        old.predict(np.log2(genes(frame(1)))[:1])
    with pytest.raises(InputError, match="class means"):
        old.predict(frame(1), align=True)
    record["alignment"]["means"].pop()
    with pytest.raises(ValueError, match="alignment does not fit"):
        PanelRecord.model_validate(record)


@pytest.mark.parametrize("sizes", [(30, 30), (25, 25, 25)])
def test_gene_pairs_serve_one_patient_on_a_targeted_assay(sizes, tmp_path):
    train, new = frame(0, sizes, effect=2), frame(1, sizes, effect=2)
    train[NAMES] = (2 ** train[NAMES]).round()
    data = harness.load(train, transform="log-cpm")
    harness.select(data, method="gene-pairs", size=12, **QUICK).save(tmp_path)
    record, panel = json.loads((tmp_path / "panel.json").read_text()), harness.Panel.load(tmp_path)
    assert record["pairs"] and not (record["examples"] or record["transform_features"])
    assay = new[panel.genes] / 4 - 5
    assert np.mean(panel.predict(assay) == new["class"]) > 0.85
    assert_array_equal(panel.predict_proba(assay[3:4])[0], panel.predict_proba(assay)[3])
    with pytest.warns(UserWarning, match="among the panel's training"):
        panel.predict(train)
    assay.iloc[::2, 0] = np.nan
    with pytest.warns(UserWarning, match="left out of the votes"):
        assert np.mean(panel.predict(assay) == new["class"]) > 0.8


def test_each_of_several_methods_keeps_its_classifier(tmp_path):
    harness.select(frame(0), method=["anova", "gene-pairs"], size=6, **QUICK).save(tmp_path)
    spec = json.loads((tmp_path / "panel.json").read_text())["origin"]["spec"]
    assert "gene-pairs" in json.dumps(spec["tune"]["method"][1]["classifier"])


def test_versions_and_repeated_symbols_match(tmp_path):
    ids = {name: f"ENSG{number:011}" for number, name in enumerate(NAMES)}
    panel = harness.select(frame(0).rename(columns={n: f"{i}.4" for n, i in ids.items()}), **QUICK)
    new = genes(frame(1)).rename(columns=ids)
    expected = panel.predict_proba(new.add_suffix(".4"))
    assert_array_equal(panel.predict_proba(new), expected)
    probes = pd.concat([new - 1, new + 1], axis=1).add_suffix(".4")
    probes.to_csv(tmp_path / "probes.csv", index_label="sample")
    assert_allclose(panel.predict_proba(tmp_path / "probes.csv"), expected)


def test_counts_may_lack_near_empty_genes_and_no_others():
    train, new = frame(0), (2 ** genes(frame(1))).round()
    train[NAMES] = (2 ** train[NAMES]).round()
    train.insert(0, "GENE99", np.arange(60) % 7 // 6)
    panel = harness.select(harness.load(train, transform="log-cpm"), size=5, **QUICK)
    assert_allclose(panel.predict_proba(new), panel.predict_proba(new.assign(GENE99=0)))
    with pytest.raises(InputError, match=r'transform needs: "GENE39".*--for'):
        panel.predict(new.drop(columns="GENE39"))


def test_for_a_cohort_only_its_genes_are_chosen_and_counted(cli, tmp_path):
    for name, data in {"train": frame(0), "new": frame(1, classes=("0", "1"))}.items():
        data[NAMES] = (2 ** data[NAMES]).round()
        kept = data if name == "train" else data.drop(columns=NAMES[::3])
        kept.to_csv(tmp_path / f"{name}.csv", index_label="sample")
    flags = "--transform", "log-cpm", "--positive", "case", "--folds", 2, "--repeats", 1
    cli("select", "train.csv", "--for", "new.csv", "--size", 8, "--out", "run", *flags)
    record = json.loads((tmp_path / "run/panel.json").read_text())
    assert record["transform_features"] == [name for name in NAMES if name not in NAMES[::3]]
    assert record["positive"] == "case"
    said = cli("apply", "run", "new.csv", "--map-labels", "0=case,1=ctl", "--out", "p.csv").stdout
    assert "look swapped" in said
    calls = pd.read_csv(tmp_path / "p.csv")
    assert np.mean(calls["predicted"] != calls["label"]) > 0.9


def test_several_files_are_several_studies(cli, tmp_path):
    frame(0, (40, 15), lab=True).to_csv(tmp_path / "a.csv", index_label="sample")
    frame(1, (15, 40), lab=True).iloc[:, ::-1].to_csv(tmp_path / "b.csv", index_label="sample")
    third = frame(2, lab=True, classes=("N", "T")).drop(columns="GENE0")
    third.to_csv(tmp_path / "c.csv", index_label="sample")
    files = "a.csv", "b.csv", "c.csv", "--repeats", 1, "--size", 12, "--out", "run"
    assert "--map-labels" in cli("select", *files, status=2).stderr
    cli("select", *files, "--map-labels", "N=ctl,T=case")
    run = harness.open_run(tmp_path / "run")
    assert list(run.results[0].studies) == ["a", "b", "c"]
    assert min(run.results[0].studies.values()) > 0.85
    scores = np.array(run.attachments["panel"]["studies"]["scores"], float)
    assert np.isnan(scores.diagonal()).all() and np.nanmin(scores) > 0.8
    assert "All other studies" in (tmp_path / "run/report.html").read_text()
    cli("export", "run", "--out", "again.json")
    panel = harness.Panel.load(tmp_path / "again.json")
    assert accuracy(panel, frame(3, (12, 48), lab=True), align=True) > 0.9


def test_studies_from_python_keep_their_options():
    parts = [frame(seed, lab=True).assign(age=np.arange(60) % 9 + 40) for seed in range(2)]
    loaded = [harness.load(part, positive="case", covariates="age") for part in parts]
    panel = harness.select(loaded, size=10, **QUICK)
    assert (panel.positive, panel.covariates) == ("case", ["age"])
    assert panel.scores["f1-macro"] > 0.85


@pytest.mark.parametrize(("offset", "message"), [(0, ""), (3, "threshold is misplaced")])
def test_a_misplaced_threshold_is_named(offset, message):
    truth = np.arange(200) % 2
    scores = np.random.default_rng(0).normal(size=200) + 2 * truth - 1 + offset
    called, units = (scores > 0).astype(int), np.arange(200)
    labelled = LabelledPredictions(["a", "b"], 1, truth, called, scores, None, units)
    said = list(explain_misfit(labelled, estimates_of(labelled)["auc"], False))
    assert [message in each for each in said] == ([True] if message else [])


def test_from_affymetrix_to_agilent():
    panel = harness.select("bundled:breast-vdx", for_cohort="bundled:breast-nki", **QUICK)
    cohort = harness.load("bundled:breast-nki")
    with pytest.warns(UserWarning, match="Missing cells"):
        right = panel.predict(cohort, align=True) == cohort.y
    assert np.mean([right[cohort.y == name].mean() for name in cohort.classes]) >= 0.88
