"""Data is shared once, workers fit the memory, and a dry run counts shared work once."""

import pickle
import signal
import sys
import tracemalloc
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse
from typer.testing import CliRunner

import harness
from harness import cli
from harness.core.data.sparse import SparseMatrix
from harness.engine import placement
from harness.engine.executors.dask import DaskExecutor, _NodePlugin
from harness.engine.placement import Placement
from harness.engine.process import limits
from harness.engine.process.child import describe_error
from harness.engine.process.heartbeat import Heartbeat
from harness.engine.process.memory import Shared, load_shared
from harness.engine.process.worker_process import WorkerDied, WorkerProcess
from harness.runner import dry_run
from harness.runner.memory import predict_worker_bytes
from harness.runner.run_suite import experiment_of
from harness.suite.plan import make_plan
from harness.suite.reading import read_suite
from running import COLON, FILTER, noise, write_suite

SLOW = """
import time
import numpy as np
import harness

@harness.traits(ranking=True)
def slow(X, y, *, k=5, wait=0.2):
    time.sleep(wait)
    return np.arange(k)

@harness.hookimpl
def harness_selectors():
    return {"slow": slow}
"""


def plan_of(folder, body, protocol="repeats = 1"):
    return make_plan(read_suite(write_suite(folder, COLON + body, protocol)))


def test_each_array_is_shared_once():
    X = noise(30, 20)[0]
    sparse = SparseMatrix(scipy.sparse.eye_array(200_000))
    first = Shared({"X": X, "same": X, "sparse": sparse})
    again = Shared([first.value["X"], X[:3]])
    theirs, (also_theirs, part) = (load_shared(s.pickled, s.descriptors) for s in (first, again))
    assert np.array_equal(theirs["X"], X) and np.array_equal(part, X[:3])
    first.value["X"][0, 0] = first.value["sparse"].stored.data[0] = 7
    assert theirs["same"][0, 0] == also_theirs[0, 0] == theirs["sparse"][0, 0] == 7 != X[0, 0]


@pytest.mark.parametrize(
    ("groups", "files", "expected"),
    [
        ("0::/", {"memory.max": "max", "memory.current": "1", "memory.stat": ""}, 4096),
        (
            "0::/job/step",
            {
                "job/memory.max": "3000",
                "job/memory.current": "1000",
                "job/memory.stat": "anon 700\ninactive_file 300",
            },
            2300,
        ),
        (
            "3:cpu,cpuacct:/x\n2:memory:/docker/hidden",
            {
                "memory/memory.limit_in_bytes": "2000",
                "memory/memory.usage_in_bytes": "500",
                "memory/memory.stat": "total_active_file 100",
            },
            1600,
        ),
    ],
)
def test_the_free_memory_is_within_a_containers_limit(
    groups, files, expected, tmp_path, monkeypatch
):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    files |= {"proc/self/cgroup": groups, "proc/meminfo": "MemTotal: 9 kB\nMemAvailable: 4 kB"}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(limits, "_ROOT", tmp_path)
    assert limits.available_memory() == expected


def test_the_default_number_of_workers_fits_the_memory(tmp_path, monkeypatch):
    experiment = experiment_of(plan_of(tmp_path, FILTER))
    monkeypatch.setattr(placement, "count_cores", lambda: 16)
    for room, expected in [(100, 16), (3, 3), (-1, 1)]:
        free = placement._RESERVE_BYTES + room * experiment.worker_bytes
        monkeypatch.setattr(placement, "available_memory", lambda free=free: free)
        assert Placement().count_for(experiment) == expected
        assert Placement(workers=8).count_for(experiment) == 8


def test_a_selector_that_gets_a_copy_is_expected_to_need_more(tmp_path):
    body = '[[methods]]\nname = "{0}"\nselector = "{0}"\n'
    plan = plan_of(tmp_path, body.format("recommended") + body.format("svm-rfe"))
    problem = plan.problems["colon"]
    object.__setattr__(problem, "X", SparseMatrix(scipy.sparse.eye_array(20_000)))
    lazy, copying = (predict_worker_bytes([problem], [method]) for method in plan.methods)
    assert 20_000**2 < lazy < 2 * 20_000**2 and copying > 8 * 20_000**2


def test_running_out_of_memory_gives_advice(monkeypatch, capsys):
    beat = Heartbeat()
    beat.begin(label='selector "big"')
    beat.calling('measure "_helper"')
    with pytest.raises(MemoryError) as caught:
        np.empty(2**59)
    killed = WorkerDied(-signal.SIGKILL, None, beat, "")
    for text in describe_error(caught.value, beat.label), str(killed):
        assert text.startswith('selector "big": ') and "Lower `--workers`" in text
        assert len(text.splitlines()) == 1
    monkeypatch.setattr(cli, "app", lambda **_: np.empty(2**59))
    with pytest.raises(SystemExit, match="2"):
        cli.main()
    assert capsys.readouterr().err.startswith("error: ran out of memory (Unable to allocate")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has such a score")
def test_a_worker_is_killed_before_its_parent_when_memory_runs_out():
    with closing(WorkerProcess()) as process:
        assert process.call(Path.read_text, Path("/proc/self/oom_score_adj")) == "1000\n"


def test_dask_gets_the_data_apart_from_the_plugin_and_is_left_clean(tmp_path):
    experiment = experiment_of(plan_of(tmp_path, FILTER))
    size = experiment.problems["colon"].X.nbytes
    assert len(pickle.dumps(_NodePlugin(experiment, "name"))) < size / 10
    with closing(DaskExecutor(experiment, 1, None)) as executor:
        assert len(executor._client.list_datasets()) == 1
        executor._withdraw()
        assert not executor._client.list_datasets()


@pytest.mark.parametrize(("wait", "at_least", "work"), [(0.2, False, 0.2), (60, True, 0.5)])
def test_a_dry_run_counts_a_shared_call_once(wait, at_least, work, tmp_path, monkeypatch):
    (tmp_path / "plugin.py").write_text(SLOW)
    monkeypatch.setattr(dry_run, "_LONGEST_SECONDS", 0.5 if at_least else 5)
    monkeypatch.setattr(dry_run, "_REPEAT_SECONDS", 0)
    method = f'[[methods]]\nname = "m"\nselector = {{ name = "slow", wait = {wait} }}\n'
    plan = plan_of(tmp_path, f"{method}sizes = {list(range(1, 13))}")
    found = dry_run.probe(plan, Placement(workers=1))
    assert found.at_least == at_least
    assert work <= sum(each.job_seconds for each in found.estimates) < 6 * work


def test_select_has_a_dry_run_and_does_not_repeat_the_same_folds(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(dry_run, "_REPEAT_SECONDS", 0)
    X, y = noise(36, 30)
    np.savez("data.npz", X=X, y=y, lab=np.repeat(["a", "b", "c"], 12))
    words = ["select", "data.npz", "--study", "lab", "--dry-run"]
    shown = CliRunner().invoke(cli.app, words, catch_exceptions=False).stdout
    assert "3 jobs. Time: about" in shown and "Memory: about" in shown
    assert [each.name for each in tmp_path.iterdir()] == ["data.npz"]


@pytest.mark.parametrize("kind", [np.array, lambda sizes: tuple(np.array(sizes))])
def test_numpy_integers_serve_as_sizes(kind):
    selector = harness.Selector(
        measures=["anova"],
        prefilter={"measure": "anova", "k": np.int64(9)},
        classifier="lda",
        sizes=kind([2, 4]),
        choose_size=True,
    )
    assert len(selector.fit(*noise(20, 30)).selected_) in (2, 4)


def test_loading_holds_at_most_two_copies(tmp_path):
    X, y = noise(100, 4000)
    np.savez(tmp_path / "data.npz", X=np.exp(X), y=y)
    options = {"exclude": ["f7"], "transform": "log2", "groups": "none"}
    harness.load(tmp_path / "data.npz", **options)
    tracemalloc.start()
    harness.load(tmp_path / "data.npz", **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2.7 * X.nbytes
