"""The store gives back what was put in, in every format, or says that it cannot."""

import errno
import fcntl
import json
import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics

import harness
from harness.store.locking import lock_folder
from harness.store.reader import read_run
from harness.store.results import read_results, to_results
from running import COLON, FILTER, essence, results, write_suite

pytestmark = pytest.mark.in_process

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    body = COLON + 'positive = "normal"\n' + FILTER + 'classifier = "lda"'
    suite = write_suite(folder, body, 'repeats = 2\nshuffles = 1\nmetrics = ["auc", "mcc"]')
    return suite, harness.run(suite, folder / "out", workers=1)


def edit_store(folder, statement, *values):
    with closing(sqlite3.connect(folder / "run.sqlite")) as store, store:
        store.execute(statement, values)


def test_further_metrics_equal_scikit_learn_on_the_stored_responses(finished):
    (result,) = finished[1].results
    label_of = result.dataset.label_of
    areas, correlations = [], []
    for fold in result.folds:
        is_normal = [label_of[sample] == "normal" for sample in fold.test]
        areas.append(metrics.roc_auc_score(is_normal, fold.scores))
        assert [p > 0.5 for p in fold.probabilities] == [p == "normal" for p in fold.predicted]
        assert [s > 0 for s in fold.scores] == [p == "normal" for p in fold.predicted]
    for folds in result.folds[:5], result.folds[5:]:
        truth = [label_of[sample] for fold in folds for sample in fold.test]
        correlations.append(
            metrics.matthews_corrcoef(truth, [p for f in folds for p in f.predicted])
        )
    expected = {"f1-macro": result.score, "auc": np.mean(areas), "mcc": np.mean(correlations)}
    assert result.metrics == pytest.approx(expected) and result.metrics["auc"] > 0.8


def test_a_metric_is_added_to_a_finished_run_without_any_job(finished, tmp_path):
    suite, run = finished
    shutil.copytree(suite.parent, tmp_path, dirs_exist_ok=True)
    (tmp_path / suite.name).write_text(suite.read_text().replace('"mcc"', '"accuracy"'))
    (result,) = harness.run(tmp_path / suite.name, tmp_path / "out", resume=True).results
    assert list(result.metrics) == ["f1-macro", "auc", "accuracy"]
    assert all(fold.reused for fold in result.folds) and result.score == run.results[0].score


def test_results_json_reads_back_as_the_same_results(finished):
    (stored,), (read,) = finished[1].results, read_results(finished[1].folder).results
    assert (read.score, read.metrics, read.folds) == (stored.score, stored.metrics, stored.folds)


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE scores SET score = score + 1e-9 WHERE rowid = 1",
        "UPDATE scores SET repeat = 2 WHERE rowid = 1",
        "DELETE FROM scores WHERE rowid = 1",
        "UPDATE jobs SET fold = 8 WHERE rowid = 1",
    ],
)
def test_a_changed_row_is_refused_and_a_resume_mends_it(finished, tmp_path, statement):
    suite, run = finished
    folder = shutil.copytree(run.folder, tmp_path / "out")
    edit_store(folder, statement)
    with pytest.raises(harness.InputError, match=r"damaged.*--resume"):
        read_run(folder)
    harness.run(suite, folder, workers=1, resume=True)
    assert essence(folder) == essence(run.folder)


def test_no_flipped_bit_changes_what_is_read(finished, tmp_path):
    run = finished[1]
    whole, expected, rng = (
        (run.folder / "run.sqlite").read_bytes(),
        to_results(run),
        random.Random(0),
    )
    with closing(sqlite3.connect(run.folder / "run.sqlite")) as store:
        (size,) = store.execute("PRAGMA page_size").fetchone()
        (page,) = store.execute(
            "SELECT rootpage FROM sqlite_master WHERE name = 'scores'"
        ).fetchone()
    used = [byte for byte in range((page - 1) * size, page * size) if whole[byte]]
    refused = 0
    for byte in rng.sample(used, 150):
        flipped = bytearray(whole)
        flipped[byte] ^= 1 << rng.randrange(8)
        (tmp_path / "run.sqlite").write_bytes(flipped)
        try:
            assert to_results(read_run(tmp_path)) == expected
        except harness.InputError:
            refused += 1
    assert refused > 100


@pytest.mark.parametrize("number", [errno.ENOSYS, errno.ENOLCK])
def test_a_file_system_without_locks_takes_one_run_at_a_time(tmp_path, monkeypatch, number):
    def refuse(*_):
        raise OSError(number, "no locks")

    monkeypatch.setattr(fcntl, "flock", refuse)
    monkeypatch.setattr(fcntl, "lockf", refuse)
    suite = write_suite(tmp_path, COLON + FILTER)
    assert harness.run(suite, tmp_path / "out", workers=1).ok
    with lock_folder(tmp_path / "out"), pytest.raises(harness.InputError, match="another run"):
        harness.run(suite, tmp_path / "out", resume=True)


def contains(new, old):
    """Whether `new` holds all that `old` does."""
    if isinstance(old, dict):
        return all(key in new and contains(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(contains, new, old))
    return new == old


@pytest.mark.parametrize("fixture", sorted(path.name for path in FIXTURES.glob("run-*")))
def test_a_run_of_each_format_opens_whole(cli, tmp_path, fixture):
    folder = shutil.copytree(FIXTURES / fixture, tmp_path / "old")
    stored = json.loads((folder / "results.json").read_text())
    del stored["format"]
    cli("report", folder)
    assert contains(json.loads((folder / "results.json").read_text()), stored)
    assert (folder / "run.sqlite").read_bytes() == (FIXTURES / fixture / "run.sqlite").read_bytes()
    verdict = cli("compare", FIXTURES / fixture / "results.json", folder, "--json").stdout
    assert json.loads(verdict)["findings"] == []
    assert "With a change: 0" in cli("history", FIXTURES / fixture, folder).stdout


def test_a_method_of_format_1_keeps_its_unbalanced_model_and_exports(cli, tmp_path):
    folder = shutil.copytree(FIXTURES / "run-1", tmp_path / "old")
    before = results(folder)["small", "queue"]["score"]
    cli("export", folder, "--method", "queue", "--workers", 1)
    panel = json.loads((folder / "panel.json").read_text())
    assert panel["origin"]["spec"]["classifier"]["balanced"] is False
    assert panel["estimate"]["score"] == before == read_run(folder).result("small", "queue").score


def test_a_resume_says_which_work_it_cannot_reuse(finished, tmp_path, caplog):
    suite, run = finished
    shutil.copytree(suite.parent, tmp_path, dirs_exist_ok=True)
    harness.run(tmp_path / suite.name, tmp_path / "out", resume=True)
    assert "computed anew" not in caplog.text
    (tmp_path / suite.name).write_text(suite.read_text().replace('"lda"', '"knn"'))
    again = harness.run(tmp_path / suite.name, tmp_path / "out", workers=1, resume=True)
    assert "1 of the 1 results will be computed anew" in caplog.text
    assert again.results[0].score != run.results[0].score


def test_a_changed_score_of_format_1_is_found_by_its_results_json(tmp_path):
    folder = shutil.copytree(FIXTURES / "run-1", tmp_path / "old")
    edit_store(folder, "UPDATE scores SET score = score / 2 WHERE shuffle = 0 AND repeat = 1")
    with pytest.raises(harness.InputError, match="scores differ"):
        read_run(folder)


def test_a_later_format_is_refused(tmp_path):
    edit_store(tmp_path, "PRAGMA user_version = 99")
    with pytest.raises(harness.InputError, match="newer harness"):
        read_run(tmp_path)
