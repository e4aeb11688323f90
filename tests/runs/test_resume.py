import random
import sqlite3
import time
from contextlib import closing, suppress

import pytest

from running import (
    COLON,
    FILTER,
    QUEUE,
    essence,
    noise,
    results,
    started,
    wait_until,
    write_suite,
    write_table,
)

LONG = """[[methods]]
name = "long"
strategy = { name = "immune-clonal", generations = %d, max_features = 8 }
prefilter = { measure = "spearman", k = 60 }
classifier = { name = "means", wait = 0.001 }
"""


def saved_evaluations(folder):
    address = f"file:{folder / 'run.sqlite'}?mode=ro"
    with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as store:
        return store.execute("SELECT total(length(history)) / 32 FROM searches").fetchone()[0]
    return 0


@pytest.mark.slow
def test_sigkill_at_any_stage_changes_nothing(cli, tmp_path):
    suite = write_suite(
        tmp_path, COLON + LONG % 2 + QUEUE + FILTER, "repeats = 1\nfolds = 2\ninner_folds = 3"
    )
    cli("run", suite, "--out", "warm")
    with started(tmp_path, "run", suite, "--out", "whole", "--workers", 2) as run:
        wait_until((tmp_path / "whole").exists)
        start = time.monotonic()
        assert run.wait() == 0
    length, rng = time.monotonic() - start, random.Random(0)
    for attempt in range(6):
        folder = tmp_path / f"cut-{attempt}"
        with started(tmp_path, "run", suite, "--out", folder, "--workers", 2) as run:
            wait_until(folder.exists)
            time.sleep(length * (attempt + rng.random()) / 6)
            run.kill()
            run.wait()
        cli("run", suite, "--out", folder, "--workers", rng.choice([2, 5]), "--resume")
        assert essence(folder) == essence(tmp_path / "whole")


def test_a_long_search_resumes_from_its_middle(cli, tmp_path):
    suite = write_suite(tmp_path, COLON + LONG % 15, 'kind = "paper"\nrepeats = 1')
    cli("run", suite, "--out", "whole")
    with started(tmp_path, "run", suite, "--out", "cut", "--workers", 1) as run:
        wait_until(lambda: saved_evaluations(tmp_path / "cut") > 100)
        run.kill()
    saved = saved_evaluations(tmp_path / "cut")
    cli("run", suite, "--out", "cut", "--resume", env={"TRACE": "trace"})
    assert essence(tmp_path / "cut") == essence(tmp_path / "whole")
    fits = len((tmp_path / "trace").read_text().split())
    assert fits == 5 * (results(tmp_path / "cut")["colon", "long"]["evaluations"] - saved)


HELPED = """
import harness

def helped(X, y):
    from helper import POWER
    return abs(X).mean(axis=0) ** POWER

@harness.hookimpl
def harness_measures():
    return {"helped": helped}
"""


@pytest.mark.in_process
def test_work_is_reused_only_while_all_that_it_rests_on_is_unchanged(cli, tmp_path):
    (tmp_path / "plugin.py").write_text(HELPED)
    (tmp_path / "helper.py").write_text("POWER = 1")
    body = (
        write_table(tmp_path / "d.csv", *noise(20, 30))
        + FILTER
        + FILTER.replace("filter", "own").replace("spearman", "helped")
    )

    def reused(body, protocol="repeats = 1"):
        cli("run", write_suite(tmp_path, body, protocol), "--out", "out", "--resume")
        return {
            f"{d} {m}" for (d, m), result in results(tmp_path / "out").items() if result["reused"]
        }

    assert reused(body) == set()
    assert "--resume" in cli("run", "suite.toml", "--out", "out", status=2).stderr
    assert reused(body + QUEUE + COLON, "repeats = 2") == {"d filter", "d own"}
    assert reused(body + 'cutoff = { name = "top-k", k = 3 }') == {"d filter"}
    (tmp_path / "helper.py").write_text("POWER = -1")
    assert reused(body) == {"d filter"}
    assert reused(body, "inner_folds = 3") == set()
    write_table(tmp_path / "d.csv", *noise(20, 30, seed=1))
    assert reused(body + QUEUE + COLON) == {"colon filter", "colon queue"}


@pytest.mark.in_process
def test_a_failure_is_never_reused(cli, tmp_path):
    suite = write_suite(tmp_path, COLON + FILTER + 'classifier = "means"')
    cli("run", suite, status=1, env={"TRACE": "no/such/folder"})
    cli("run", suite, "--resume")
    (folder,) = (tmp_path / "reports").iterdir()
    assert results(folder)["colon", "filter"]["status"] == "ok"


@pytest.mark.in_process
def test_a_dry_run_estimates_and_writes_nothing(cli, tmp_path):
    shown = cli("run", write_suite(tmp_path, COLON + FILTER + LONG % 100_000), "--dry-run").stdout
    assert "10 jobs. Time: at least" in shown and "full length" in shown and "MB" in shown
    assert " h" in next(line for line in shown.splitlines() if "long" in line)
    assert not (tmp_path / "reports").exists()
