"""`harness select`, `export` and `apply`, as users run them."""

import csv
import json
import re
from dataclasses import replace

import numpy as np
import pytest

from cohorts import GENES, cohort, panel_of, written
from harness import InputError
from harness.core.data.target import Classes
from harness.engine.placement import Placement
from harness.panel.cohort import open_outputs
from harness.panel.export import find_result, plan_again
from harness.panel.methods import selection_table
from harness.plugins.registry import Registry
from harness.runner.run_suite import run_plan
from harness.store.reader import read_run
from harness.suite.methods import MethodConfig, resolve_methods
from harness.suite.plan import make_plan
from harness.suite.reading import read_suite

pytestmark = pytest.mark.in_process

NAMES = ["<script>", "a|b", "[red]", "$x_1$", "=1+1", "esc\x1b[2J"]
SUITE = """
plugins = ["mine.py"]
protocol = { folds = 3, repeats = 1 }
datasets = [{ name = "d", source = "train.csv", transform = ["log2"] }]
methods = [
    { name = "mine", measures = ["mine"], sizes = [2, 4], classifier = "knn" },
    { name = "search", strategy = { name = "sfs", max_features = 2 } },
]
"""
PLUGIN = """
import harness
@harness.hookimpl
def harness_measures():
    return {"mine": lambda X, y: +harness.measure("anova")(X, y)}
"""


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def test_from_a_file_to_predictions_with_names_that_stay_text(cli, tmp_path):
    train, new = (cohort(seed, ["=2+2", "[blue]"], NAMES + GENES[6:]) for seed in (0, 1))
    new = replace(new, samples=np.array([*NAMES, *new.samples[6:]]))
    written(train, tmp_path / "train.csv")
    written(new, tmp_path / "new.csv")
    select = "select", "train.csv", "--transform", "log2", "--out", "out", "--workers", 1
    shown = cli(*select, "--size", 12).stdout
    assert all(name in shown for name in NAMES[:5]) and "\x1b" not in shown
    panel = json.loads(text := (tmp_path / "out" / "panel.json").read_text())
    (result,) = json.loads((tmp_path / "out" / "results.json").read_text())["results"]
    assert f"f1-macro {result['score']:.3f}" in shown
    for gene in panel["genes"]:
        assert gene["frequency"] == np.mean([gene["id"] in f["selected"] for f in result["folds"]])
    heat_map = read_run(tmp_path / "out").attachments["panel"]["heat_map"]
    assert heat_map["classes"] == sorted(train.y) and np.shape(heat_map["values"]) == (12, 36)

    assert "different panel" in cli(*select, "--size", 3, "--resume", status=2).stderr
    assert (tmp_path / "out" / "panel.json").read_text() == text
    assert "panel" in read_run(tmp_path / "out").attachments

    shown = cli(
        "apply", "out/panel.json", "new.csv", "--transform", "log2", "--out", "p.csv"
    ).stdout
    rows = rows_of(tmp_path / "p.csv")
    right = sum(row["predicted"] == row["label"] for row in rows)
    assert right >= 33 and f"{right} of 36 are right" in shown
    assert re.search(r"predicted +=2\+2 +\[blue\]", shown)
    assert [row["sample"] for row in rows[:4]] == NAMES[:4]
    assert not any(cell.startswith("=") for row in rows for cell in row.values())
    for page in (tmp_path / "p.html").read_text(), (tmp_path / "out/report.html").read_text():
        assert "&lt;script&gt;" in page and "<script>" not in page and "ROC curve" in page
        assert "taken to be “[blue]”" in page


def test_one_class_against_the_rest_and_a_cohort_without_labels(cli, tmp_path):
    panel = panel_of(cohort(0, ["A", "B", "C"]), tmp_path, positive="B")
    (tmp_path / "panel.json").write_text(panel.to_json())
    new = cohort(1, ["A", "B", "C"])
    written(new, tmp_path / "new.csv")
    assert re.search(r"3\d of 36 are right", cli("apply", ".", "new.csv", "--out", "p.csv").stdout)
    first = [row["score"] for row in rows_of(tmp_path / "p.csv")]
    written(new, tmp_path / "new.csv", labelled=False)
    assert "right" not in cli("apply", ".", "new.csv", "--out", "p.csv").stdout
    assert [row["score"] for row in rows_of(tmp_path / "p.csv")] == first


def test_only_earlier_predictions_are_written_over(tmp_path):
    old, other, link = tmp_path / "old.csv", tmp_path / "other.csv", tmp_path / "link.csv"
    open_outputs(old, []).save({old.name: "sample,predicted\n"})
    other.write_text("sample,g1\n")
    link.symlink_to(old)
    open_outputs(old, [other])
    for out, inputs, cause in [(link, [old], "is an input"), (other, [], "no record")]:
        with pytest.raises(InputError, match=cause):
            open_outputs(out, inputs)


@pytest.fixture
def run(tmp_path):
    (home := tmp_path / "home").mkdir()
    written(cohort(0), home / "train.csv")
    (home / "suite.toml").write_text(SUITE)
    (home / "mine.py").write_text(PLUGIN)
    plan = make_plan(read_suite(home / "suite.toml"))
    return run_plan(plan, tmp_path / "run", Placement(workers=1), reports=False)


def test_any_method_of_a_run_is_exported_and_no_panel_is_lost(cli, tmp_path, run):
    shown = cli("export", "run", "--method", "mine-4").stdout
    assert "holds every training sample's class and values" in shown
    assert "different panel" in cli("export", "run", "--method", "search", status=2).stderr
    cli("export", "run", "--method", "search", "--out", "search.json")
    assert json.loads((tmp_path / "search.json").read_text())["origin"]["method"] == "search"
    assert len(json.loads((tmp_path / "run" / "panel.json").read_text())["genes"]) == 4
    assert read_run(tmp_path / "run").attachments["panel"]["method"] == "mine-4"


def test_export_refuses_what_the_estimate_is_not_of(tmp_path, run):
    with pytest.raises(InputError, match=r'"mine-2", "mine-4", "search".*--method'):
        find_result(run, None, None)
    result = find_result(run, None, "mine-2")
    (tmp_path / "home" / "mine.py").write_text(PLUGIN.replace("+", "-"))
    with pytest.raises(InputError, match="its code has changed"):
        plan_again(run, result)
    written(cohort(1), tmp_path / "home" / "train.csv")
    with pytest.raises(InputError, match=r"train.csv or its labels have changed"):
        plan_again(run, result)


@pytest.mark.parametrize(
    ("name", "part", "option"),
    [
        ("mrmr", "selector", "k"),
        ("anova", "cutoff", "k"),
        ("greedy", "cutoff", "k"),
        ("sfs", "strategy", "max_features"),
    ],
)
def test_size_reaches_any_kind_of_method(name, part, option):
    table = MethodConfig(**selection_table([{"name": name}], [7], Registry()))
    (method,) = resolve_methods(table, Registry())
    assert method.spec[part][option] == 7


def test_golubs_second_cohort(cli, public_data):
    labels = "--labels", public_data / "actual.csv", "--target", "cancer"
    train, test = (public_data / f"data_set_ALL_AML_{x}.csv" for x in ("train", "independent"))
    cli("select", train, *labels, "--size", 20, "--out", "golub")
    shown = cli("apply", "golub/panel.json", test, *labels, "--out", "p.csv").stdout
    assert int(re.search(r"(\d+) of 34 are right", shown)[1]) >= 27


def test_a_partly_labelled_cohort_is_scored_on_its_labels(cli, tmp_path):
    written(cohort(0, ["a", "b", "c"]), tmp_path / "train.csv")
    new = cohort(1, ["a", "b", "c"])
    written(
        replace(
            new, target=Classes.from_labels(np.array(["NA"] * 6 + list(np.char.upper(new.y[6:]))))
        ),
        tmp_path / "new.csv",
    )
    cli("select", "train.csv", "--positive", "a", "--size", 4, "--out", "out", "--workers", 1)
    shown = cli("apply", "out/panel.json", "new.csv", "--out", "p.csv").stdout
    assert "of 30 are right" in shown and "6 of 36 samples have no label" in shown
    assert [row["label"] for row in rows_of(tmp_path / "p.csv")[5:7]] == ["", "a"]
