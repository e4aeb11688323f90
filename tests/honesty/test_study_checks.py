"""Replicates, outcomes among the genes, depth and batches."""

import json

import numpy as np
import pandas as pd
import pytest

import harness
from checking import plan_of
from harness.report.cautions import list_result_findings

pytestmark = pytest.mark.in_process

Y = np.arange(48) // 3 % 2
PATIENTS = np.arange(48) // 3
SYMBOLS = [f"{a}{b}C{n}" for a in "ABCDEFGHKL" for b in "MNPRS" for n in range(1, 5)]


def table(X=None, at=100, **columns):
    X = np.random.default_rng(0).normal(8, 1, (48, 200)) if X is None else X
    frame = pd.DataFrame(X, columns=SYMBOLS).assign(label=np.array(["no", "yes"])[Y])
    for name, values in columns.items():
        frame.insert(at, name, values)
    return frame


def replicated(noise):
    rng = np.random.default_rng(1)
    return rng.normal(8, 1, (16, 200))[PATIENTS] + noise * rng.normal(size=(48, 200))


def signal(shift):
    return np.random.default_rng(2).normal(8, 1, 48) + shift * (Y - 0.5)


def are_patients(groups):
    return len(set(groups)) == len(set(zip(groups, PATIENTS, strict=True))) == 16


@pytest.mark.parametrize("name", ["Donor ID", "mouse", "bcr_patient_barcode", "subject:ch1"])
@pytest.mark.parametrize("values", [PATIENTS + 7, [f"p{n}" for n in PATIENTS]])
def test_an_annotation_of_patients_becomes_the_groups(name, values):
    frame = table(**{name: values})
    assert are_patients(harness.load(frame, target="label").groups)
    assert harness.load(frame, target="label", groups="none").groups is None


@pytest.mark.parametrize("name", ["patient age", "donor type", "mouse strain"])
def test_facts_about_patients_are_no_groups(name):
    frame = table(**{name: [f"v{n}" for n in PATIENTS]})
    assert harness.load(frame, target="label").groups is None


def test_a_sample_without_a_patient_stands_alone():
    frame = table(patient=["", "", *(f"p{n}" for n in PATIENTS[2:])])
    assert len(set(harness.load(frame, target="label").groups)) == 18


@pytest.mark.parametrize("noise", [0, 0.1, 0.7])
def test_near_identical_samples_are_grouped_except_under_paper(noise):
    data = harness.load((replicated(noise), Y))
    assert are_patients(data.groups)
    paper = plan_of(data, protocol={"kind": "paper"}).datasets[0]
    assert paper.groups is None
    assert paper.digest == plan_of((data.X, Y), groups="none").datasets[0].digest


def test_one_repeat_and_tight_classes_are_not_grouped():
    X = table().iloc[:, :200].to_numpy().copy()
    X[1] = X[0]
    record = plan_of((X, Y)).datasets[0]
    assert record.groups is None and "duplicate_samples" in record.findings
    assert harness.load((replicated(0.1), [f"c{n}" for n in PATIENTS])).groups is None


def test_automatic_groups_that_cross_a_split_stop():
    frame = table(patient=PATIENTS, part=["train", "train", "test"] * 16)
    with pytest.raises(harness.InputError, match=r'both sides of `split`.*"patient".*"none"'):
        plan_of(frame, target="label", split="part")
    assert plan_of(frame, target="label", split="part", groups="none").folds == {"d": 1}


@pytest.mark.parametrize("name", ["t.dmfs", "IC50", "viral load", "MRD_LEVEL", "shrinkage"])
@pytest.mark.parametrize("at", [0, 100, 200])
def test_a_stranger_that_tracks_the_target_stops(name, at):
    frame = table(at=at, **{name: signal(2)})
    with pytest.raises(harness.InputError, match=rf'"{name}".*`exclude`.*`keep`'):
        harness.load(frame)
    for option in "keep", "include":
        assert name in harness.load(frame, **{option: name}).features
    assert name in plan_of(frame, protocol={"kind": "paper"}).datasets[0].features
    assert name in harness.load(table(at=at, **{name: signal(0)})).features


def test_strangers_are_found_for_quantities_and_survival():
    times = np.random.default_rng(3).uniform(6, 10, 48)
    frame = table(t=times, dead=Y, **{"lab value": times + signal(0) / 3 - 2.7}).drop(
        columns="label"
    )
    for options in {"outcome": "continuous", "exclude": "dead"}, {"event": "dead"}:
        with pytest.raises(harness.InputError, match="lab value"):
            harness.load(frame, target="t", **options)


@pytest.mark.parametrize("name", ["ESR1", "C1orf112", "HLA-DRB1", "XIST", "DKFZp762E1312", "EFS"])
@pytest.mark.parametrize("at", [0, 100, 200])
def test_a_marker_named_like_the_rest_stays_however_good(name, at):
    assert name in harness.load(table(at=at, **{name: signal(0) + 60 * Y})).features


def test_counts_whose_depth_differs_stop_unless_normalised_or_meant():
    rng = np.random.default_rng(4)
    X = rng.poisson(rng.lognormal(3, 1.5, 200) * (1 + Y[:, None] / 2))
    for transform in [], {"name": "log2", "offset": 1}:
        with pytest.raises(harness.InputError, match="differs between the classes"):
            plan_of((X, Y), transform=transform)
    assert "few_reads" in plan_of((X, Y), transform="log-cpm").datasets[0].findings
    meant = plan_of((X, Y), transform="none").datasets[0]
    assert meant.transform == [] and "unlogged" not in meant.findings
    assert plan_of((X, Y), protocol={"kind": "paper"}).folds == {"d": 1}


def test_a_batch_that_fixes_the_class_stops():
    frame = table(plate=[f"p{n % 4}" for n in PATIENTS])
    with pytest.raises(harness.InputError, match=r'"plate" holds one class.*`groups`.*`exclude`'):
        plan_of(frame)
    assert not plan_of(frame, exclude="plate").by_batch
    assert not plan_of(table(plate=[f"p{n % 6}" for n in PATIENTS]), groups="plate").by_batch
    assert not plan_of(table(plate=[*"abc"] * 16)).by_batch


def test_batches_that_share_a_patient_are_held_out_together():
    plates = np.array([f"p{n % 4}" for n in PATIENTS])
    plates[0] = "p1"
    (second,) = plan_of(table(plate=plates, patient=PATIENTS), target="label").by_batch
    assert second.split["names"] == ["p0 + p1", "p2", "p3"]


def test_a_batch_that_predicts_the_class_gives_two_estimates(cli, tmp_path):
    plates = (PATIENTS + (np.arange(48) % 11 == 0)) % 4
    rng = np.random.default_rng(5)
    X = rng.normal(8, 1, (48, 200)) + rng.normal(0, 0.3, (4, 200))[plates]
    table(X, plate=[f"p{n}" for n in plates]).to_csv(tmp_path / "d.csv", index=False)
    shown = cli("select", "d.csv", "--repeats", 1, "--shuffles", 1, "--out", "out").stdout
    run = harness.open_run(tmp_path / "out")
    (result,), (stored,) = (
        run.results,
        json.loads((tmp_path / "out/results.json").read_text())["results"],
    )
    assert stored["batch_score"] == result.by_batch.score < result.score - 0.1
    assert [len({plates[int(n)] for n in fold.test}) for fold in result.by_batch.folds] == [1] * 4
    for text in shown, (tmp_path / "out/report.md").read_text():
        assert f"{result.by_batch.score:.3f}, against {result.score:.3f}" in text
    assert harness.Panel.load(tmp_path / "out").scores["f1-macro-by-batch"] == result.by_batch.score


def test_results_show_one_class_and_a_pointless_search(tmp_path, caplog):
    X = np.c_[table().iloc[:, :5], np.ones(48)]
    methods = [
        {"name": "none", "selector": "none"},
        {"name": "queue", "strategy": "priority-queue"},
    ]
    datasets = [{"name": "d", "source": (X, np.arange(48) < 12)}]
    suite = {"protocol": {"repeats": 1}, "datasets": datasets, "methods": methods}
    one_class, size = list_result_findings(harness.run(suite, tmp_path, workers=1))
    assert "predicts one class only" in one_class and "Constant features" in caplog.text
    assert "100 was cut down to 6" in size and "search is pointless" in size
