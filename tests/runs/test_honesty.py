import numpy as np
import pytest
from sklearn.metrics import f1_score

import harness
from running import COLON, FILTER, QUEUE, essence, noise, results, write_suite, write_table

pytestmark = pytest.mark.in_process


def test_noise_scores_chance_when_nested_and_is_labelled_optimistic_under_paper(cli, tmp_path):
    body = write_table(tmp_path / "noise.csv", *noise(60, 5000)) + QUEUE
    cli("run", write_suite(tmp_path, body, "repeats = 3"), "--out", "nested")
    shown = cli("run", write_suite(tmp_path, body, 'kind = "paper"'), "--out", "paper").stdout
    nested, paper = (results(tmp_path / name)["noise", "queue"] for name in ("nested", "paper"))
    assert 0.35 < nested["score"] < 0.65
    assert paper["score"] == pytest.approx(paper["search_score"]) and paper["score"] > 0.9
    assert [fold["test"] for fold in paper["folds"]] == [[], [], []]
    for text in (
        shown,
        *((tmp_path / "paper" / f"report.{kind}").read_text() for kind in ("md", "html")),
    ):
        assert "optimistic" in text


def test_the_score_is_the_metric_over_each_repeats_pooled_predictions(tmp_path):
    assert harness.run(write_suite(tmp_path, COLON + FILTER, "repeats = 2"), tmp_path / "out").ok
    result, truth = results(tmp_path / "out")["colon", "filter"], harness.load("bundled:colon").y
    scores = []
    for repeat in (result["folds"][:5], result["folds"][5:]):
        rows = [int(sample) for fold in repeat for sample in fold["test"]]
        assert sorted(rows) == list(range(62))
        predicted = [label for fold in repeat for label in fold["predicted"]]
        scores.append(f1_score(truth[rows], predicted, average="macro"))
    assert result["score"] == pytest.approx(np.mean(scores))
    assert result["search_score"] is None


def test_held_out_rows_have_no_say_in_their_folds_selection(tmp_path):
    X, y = noise(40, 200)
    X[np.random.default_rng(1).random(X.shape) < 0.1] = np.nan
    methods = (
        QUEUE
        + 'cutoff = { name = "top-k", k = 5 }\n'
        + (
            '[[methods]]\nname = "sfs"\nstrategy = { name = "sfs", max_features = 3 }\n'
            'prefilter = { measure = "spread", k = 20 }\nclassifier = "knn"\n'
        )
    )

    def first_folds(X, out):
        harness.run(write_suite(tmp_path, write_table(tmp_path / "d.csv", X, y) + methods), out)
        return [result["folds"][0] for result in results(out).values()]

    before = first_folds(X, tmp_path / "before")
    X[[int(sample[1:]) for sample in before[0]["test"][1:]]] = 1e3
    for old, new in zip(before, first_folds(X, tmp_path / "after"), strict=True):
        assert (old["selected"], old["search_score"]) == (new["selected"], new["search_score"])
        assert old["predicted"][0] == new["predicted"][0]


def test_groups_govern_outer_and_inner_splits_and_shuffles(tmp_path):
    patients, y = noise(24, 300)
    X = patients.repeat(3, axis=0) + 0.05 * noise(72, 300, seed=1)[0]
    table = write_table(
        tmp_path / "d.csv", X, y.repeat(3), patient=[f"p{row // 3}" for row in range(72)]
    )
    body = table + 'groups = "patient"\n' + QUEUE + 'classifier = "knn"\n'
    harness.run(write_suite(tmp_path, body, "repeats = 2\nshuffles = 2"), tmp_path / "out")
    result = results(tmp_path / "out")["d", "queue"]
    assert len(result["shuffled_scores"]) == 2
    assert max(result["score"], result["search_score"], *result["shuffled_scores"]) < 0.85
    for fold in result["folds"]:
        assert 3 * len({int(sample[1:]) // 3 for sample in fold["test"]}) == len(fold["test"])


def test_the_spelling_of_labels_changes_nothing(tmp_path):
    X, y = noise(30, 100)
    spellings = {"a": ["0", "1"], "b": ["2", "1"], "c": ["-1", "1"], "d": ["tumour", "normal"]}
    body = "".join(
        write_table(tmp_path / f"{n}.csv", X, np.array(s)[y]) for n, s in spellings.items()
    )
    harness.run(
        write_suite(tmp_path, body + QUEUE + 'cutoff = { name = "top-k", k = 9 }'), tmp_path / "o"
    )
    found = {
        (r["score"], str([f["selected"] for f in r["folds"]]))
        for r in results(tmp_path / "o").values()
    }
    assert len(found) == 1


def test_a_tiny_class_runs_and_an_empty_selection_scores_as_the_majority(tmp_path):
    table = write_table(tmp_path / "d.csv", noise(12, 30)[0], ["rare"] * 2 + ["common"] * 10)
    body = table + QUEUE + '[[methods]]\nname = "none"\nselector = "nothing"\n'
    run = harness.run(write_suite(tmp_path, body, 'metric = "accuracy"'), tmp_path / "out")
    assert run.ok
    assert (run.result("d", "none").score, run.result("d", "none").size) == (
        pytest.approx(10 / 12),
        0,
    )
    assert run.result("d", "queue").size == 30


def test_included_features_join_every_subset_on_top_of_the_selection(tmp_path):
    table = write_table(tmp_path / "d.csv", *noise(20, 30)) + 'include = ["g7"]\n'
    harness.run(write_suite(tmp_path, table + QUEUE + "sizes = [2]"), tmp_path / "out")
    for fold in results(tmp_path / "out")["d", "queue-2"]["folds"]:
        assert len(set(fold["selected"])) == 3 and "g7" in fold["selected"]


def test_a_sweep_equals_its_sizes_run_alone(tmp_path):
    sweep = '[[methods]]\nname = "m"\nselector = "mrmr"\nsizes = [3, 12]\n'
    alone = "".join(
        f'[[methods]]\nname = "m-{k}"\nselector = {{ name = "mrmr", k = {k} }}\n' for k in (3, 12)
    )
    for name, methods in {"sweep": sweep, "alone": alone}.items():
        harness.run(write_suite(tmp_path, COLON + methods), tmp_path / name)
    swept, single = essence(tmp_path / "sweep"), essence(tmp_path / "alone")
    for summary, *_ in swept.values():
        summary["options"] = {}  # only a sweep names its sizes there
    assert swept == single


@pytest.mark.parametrize("classifier", ["linear-svm", "knn", "naive-bayes"])
def test_auc_is_high_for_either_positive_class(tmp_path, classifier):
    body = "".join(
        COLON.replace('"colon"', f'"{c}"') + f'positive = "{c}"\n' for c in ("normal", "tumor")
    )
    suite = write_suite(tmp_path, body + FILTER + f'classifier = "{classifier}"', 'metric = "auc"')
    normal, tumor = (result.score for result in harness.run(suite, tmp_path / "out").results)
    assert normal == pytest.approx(tumor) and normal > 0.7
