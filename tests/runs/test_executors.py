"""The same results on any number of workers and under any executor."""

import os
import shutil
import signal
import sys
from pathlib import Path

import pytest
from distributed import Client, LocalCluster

import harness
from harness.store.reader import read_run
from running import COLON, FILTER, QUEUE, essence, results, started, wait_until, write_suite

METHODS = f"""{QUEUE}{FILTER}
[[methods]]
name = "greedy"
strategy = {{ name = "greedy", parallel_starts = true }}
measures = ["spread", "random"]
cutoff = {{ name = "percentile", p = 1 }}
classifier = {{ name = "means", wait = 0.002 }}

[[methods]]
name = "immune"
strategy = {{ name = "immune-clonal", generations = 3, max_features = 8 }}
prefilter = {{ measure = "spearman", k = 40 }}
classifier = {{ name = "means", wait = 0.001 }}
"""
MPIEXEC = shutil.which("mpiexec", path=Path(sys.executable).parent) or "mpiexec"


def mpi(ranks):
    return {"launcher": (MPIEXEC, "-iface", "lo", "-n", ranks, sys.executable, "-m", "harness")}


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    folder = tmp_path_factory.mktemp("alone")
    assert harness.run(
        write_suite(folder, COLON + METHODS, "repeats = 1\nfolds = 2"), folder / "out", workers=1
    ).ok
    return essence(folder / "out")


@pytest.fixture
def suite(tmp_path):
    return write_suite(tmp_path, COLON + METHODS, "repeats = 1\nfolds = 2")


@pytest.mark.parametrize(
    "options", ["--workers 2", "--workers 5", "--workers 12", "--executor dask"]
)
def test_results_are_identical(cli, tmp_path, suite, expected, options):
    assert cli("run", suite, "--out", "out", *options.split()).stderr == ""
    assert essence(tmp_path / "out") == expected


def test_spawned_workers_give_the_same(cli, tmp_path, suite, expected):
    cli("run", suite, "--out", "out", env={"HARNESS_START_METHOD": "spawn"})
    assert essence(tmp_path / "out") == expected


def test_one_dear_search_is_shared_by_all_workers(cli, tmp_path):
    body = COLON + QUEUE + 'classifier = { name = "means", wait = 0.01 }'
    suite = write_suite(tmp_path, body, 'kind = "paper"\nrepeats = 1')
    cli("run", suite, "--workers", 6, env={"TRACE": "trace"})
    fitters = (tmp_path / "trace").read_text().split()
    assert len(set(fitters)) == 6 and len(fitters) <= 75 * 5


def test_dask_survives_the_loss_of_a_worker(tmp_path, suite, expected):
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    trace = tmp_path / "trace"
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, env={"TRACE": str(trace)}, **loopback
        ) as cluster,
        Client(cluster) as client,
        started(
            tmp_path,
            "run",
            suite,
            "--out",
            "out",
            "--executor",
            "dask",
            "--address",
            cluster.scheduler_address,
        ) as run,
    ):
        wait_until(trace.exists)
        (tmp_path / "plugin.py").unlink()  # the restarted worker must get it by message
        os.kill(min(client.run(os.getpid).values()), signal.SIGKILL)
        assert run.wait(120) == 0, run.stdout.read()
    assert essence(tmp_path / "out") == expected


def test_mpi_gives_the_same_and_resumes_after_losing_a_rank(tmp_path, suite, expected):
    command = "run", suite, "--executor", "mpi", "--out"
    with started(tmp_path, *command, "whole", **mpi(3)) as run:
        assert run.wait(120) == 0, run.stdout.read()
    assert essence(tmp_path / "whole") == expected

    with started(tmp_path, *command, "cut", **mpi(3), TRACE="trace") as run:
        wait_until((tmp_path / "trace").exists)
        ranks = [
            p for p in run.family() if p.environ().get("PMI_RANK") == "2" and "run" in p.cmdline()
        ]
        ranks[0].kill()
        assert run.wait(60) != 0
        wait_until(lambda: not run.family(), 10)
    with started(tmp_path, *command, "cut", "--resume", **mpi(2)) as run:
        assert run.wait(120) == 0, run.stdout.read()
    assert essence(tmp_path / "cut") == expected


def test_under_mpi_bad_input_ends_every_rank_and_a_crash_ends_none(tmp_path):
    with started(tmp_path, "run", "nowhere.toml", "--executor", "mpi", **mpi(3)) as run:
        assert run.wait(60) == 2
        assert run.stdout.read().count("no such file") == 1
    suite = write_suite(
        tmp_path, COLON + FILTER + '[[methods]]\nname = "bad"\nmeasures = ["segfaults"]'
    )
    with started(tmp_path, "run", suite, "--executor", "mpi", "--out", "out", **mpi(2)) as run:
        assert run.wait(120) == 1
    assert [result["status"] for result in results(tmp_path / "out").values()] == ["ok", "failed"]


def test_an_interrupt_ends_busy_ranks(tmp_path):
    suite = write_suite(tmp_path, COLON + FILTER.replace("spearman", "hangs"))
    with started(tmp_path, "run", suite, "--executor", "mpi", **mpi(3)) as run:
        wait_until((tmp_path / "hanging").exists)
        run.terminate()
        assert run.wait(20) != 0
        wait_until(lambda: not run.family(), 10)
        assert "--resume" in run.stdout.read()


def test_a_missing_extra_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "mpi4py", None)
    with pytest.raises(harness.InputError, match=r'pip install "\.\[mpi\]"'):
        harness.run("microarray", executor="mpi")


@pytest.mark.in_process
def test_scaling_tabulates_runs_that_it_makes_or_is_given(cli, tmp_path, suite):
    made = cli("scaling", suite, "--workers", "1,4", "--out", "out").stdout
    assert "same subsets" in made and "<svg" in (tmp_path / "out" / "scaling.html").read_text()
    folders = [tmp_path / "out" / f"workers-{count}" for count in (1, 4)]
    one, four = (read_run(folder).launches[0].seconds for folder in folders)
    given = cli("scaling", "--runs", folders[1], "--runs", folders[0]).stdout
    row = ["4", f"{four:.2f}", f"{one / four:.2f}", f"{one / four / 4:.0%}"]
    assert all(row in map(str.split, shown.splitlines()) for shown in (made, given))


def test_workers_import_nothing_from_the_current_folder(tmp_path):
    for name in ("random", "harness"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('imported')")
    suite, launcher = write_suite(tmp_path, COLON + FILTER), (sys.executable, "-P", "-m", "harness")
    with started(tmp_path, "run", suite, launcher=launcher) as run:
        assert run.wait(60) == 0, run.stdout.read()
