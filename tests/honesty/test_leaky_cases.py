"""Small made-up studies whose scores would not be what they seem."""

import json
from pathlib import Path

import pytest

import harness
from checking import fit_all, plan_of

pytestmark = pytest.mark.in_process

CASES = Path(__file__).with_name("cases")


@pytest.mark.parametrize(
    ("file", "options", "column"),
    [
        ("follow-up-time/data.csv", {}, "DFI.time"),
        ("outcome-column/data.csv", {}, "weight change per month"),
        ("underscore-clinical/data.csv", {"target": "_diagnosis"}, "_marker [ng/L]"),
        ("coded-target/data.csv", {"positive": "Basal"}, "PAM50"),
    ],
)
def test_an_outcome_beside_the_genes_is_no_feature_unless_kept(file, options, column):
    data = harness.load(CASES / file, **options)
    assert column not in data.features and column in data.annotations
    assert column in harness.load(CASES / file, keep=[column], **options).features


def test_a_case_number_without_a_header_is_no_feature():
    assert harness.load(CASES / "headerless-id-column/cells.data", target="last").X.max() <= 10


def test_patients_stay_in_one_fold():
    folder = CASES / "replicates"
    data = harness.load(folder / "data.csv", labels=folder / "labels.csv", target="diagnosis")
    assert data.groups.tolist() == data.annotations["patient"].tolist()
    assert "patient" in data.findings["replicates"]


def test_genes_without_a_read_cannot_be_chosen():
    folder = CASES / "logcpm-zero-genes"
    data = harness.load(folder / "counts.csv", labels=folder / "labels.csv", transform="log-cpm")
    assert data.features[data.near_empty].tolist() == ["ZERO1", "ZERO2", "ZERO3"]
    assert all(name.startswith("GN") for fold in fit_all(data, selector="all") for name in fold)
    with pytest.raises(harness.InputError, match=r'read counts.*"log-cpm".*"none"'):
        plan_of(folder / "counts.csv", labels=folder / "labels.csv")


def test_a_mostly_missing_gene_cannot_be_chosen():
    data = harness.load(CASES / "mostly-missing/data.csv")
    assert all("GN6" not in fold and "GN1" in fold for fold in fit_all(data, selector="all"))


def test_select_takes_no_copy_of_a_gene(cli, tmp_path):
    cli("select", CASES / "twin-genes/data.csv", "--size", 3, "--repeats", 1, "--out", "out")
    genes = json.loads((tmp_path / "out/panel.json").read_text())["genes"]
    assert {gene["id"] for gene in genes} == {"GN1", "GN2", "GN3"}


def test_select_says_what_inspect_says_before_the_work_and_in_the_report(cli, tmp_path):
    file = CASES / "select-hides-oddities/data.csv"
    findings = json.loads(cli("inspect", file, "--json").stdout)["oddities"]
    shown = cli("select", file, "--size", 9, "--repeats", 1, "--out", "out").stdout
    report = (tmp_path / "out/report.md").read_text()
    assert {"constant", "unlogged", "tiny_classes"} <= set(findings)
    for text in findings.values():
        assert text in shown.partition("starting workers")[0] and text[:18] in report
    assert "9 was cut down" in shown and "9 was cut down" in report


def test_the_report_says_that_the_cut_fell_among_equal_scores(tmp_path):
    harness.run(CASES / "boundary-ties/suite.toml", tmp_path, workers=1)
    lines = (tmp_path / "report.md").read_text().splitlines()
    assert any("among equal scores" in line and "flat" in line for line in lines)
