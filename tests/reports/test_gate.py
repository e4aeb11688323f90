import json
from copy import deepcopy
from itertools import permutations

import numpy as np
import pytest

from harness import InputError
from harness.analysis.differences import Limits
from harness.analysis.gate import judge
from harness.analysis.trends import trends
from harness.store.results import from_results, read_results, to_results

SUITE = """
name = "gate"
[protocol]
repeats = 1
[[datasets]]
name = "sonar"
source = "bundled:sonar"
[[methods]]
name = "[red]"
strategy = "priority-queue"
measures = ["anova", "spearman"]
cutoff = { name = "top-k", k = 5 }
"""


@pytest.fixture
def stored(make_run):
    return to_results(make_run({"a": 0.9, "b": 0.7}, "xy"))


def verdict(base, new, **limits):
    sides = ([side] if isinstance(side, dict) else side for side in (base, new))
    return judge(*([from_results(run) for run in side] for side in sides), Limits(**limits))


def edited(stored, **fields):
    copy = deepcopy(stored)
    copy["results"][0] |= fields
    return copy


def timed(stored, factor=1.0, method=None, noise=None):
    copy = deepcopy(stored)
    for result in copy["results"]:
        for fold in result["folds"]:
            fold["cpu_seconds"] *= factor if method in (None, result["method"]) else 1
            if noise:  # a little on every job, and now and then a burst
                fold["cpu_seconds"] *= noise.uniform(1, 1.1) * (1 + (noise.random() < 0.1))
        result["cpu_seconds"] = sum(fold["cpu_seconds"] for fold in result["folds"])
    return copy


@pytest.mark.slow
def test_real_runs_pass_each_other_and_each_fault_fails(cli, tmp_path):
    (tmp_path / "suite.toml").write_text(SUITE)
    for number in range(5):
        cli("run", "suite.toml", "--out", f"runs/{number}", "--workers", 1)
    runs = [read_results(folder) for folder in (tmp_path / "runs").iterdir()]
    assert [judge([a], [b], Limits()).outcome for a, b in permutations(runs, 2)] == ["pass"] * 20
    output = cli("compare", "runs/0", "runs/1/results.json").stdout
    assert "[red]" in output
    assert "Speed was not judged" in output

    stored = json.loads((tmp_path / "runs/0/results.json").read_text())
    (tmp_path / "lower.json").write_text(json.dumps(edited(stored, score=0.1)))
    (tmp_path / "nan.json").write_text(json.dumps(edited(stored, score=float("nan"))))
    markdown = cli("compare", "runs", "lower.json", "--format", "markdown", status=1).stdout
    assert markdown.startswith("# Regression")
    answer = cli("compare", "runs/0", "nan.json", "--json", status=3).stdout
    assert json.loads(answer, parse_constant=pytest.fail)["verdict"] == "unmeasured"

    (tmp_path / "runs/1/results.json").unlink()  # as after a kill: the store still answers
    assert "Runs: 6. With a change: 2" in cli("history", "runs", "lower.json").stdout
    assert "f1-macro fell" in (tmp_path / "history.html").read_text("utf-8")
    assert "no record" in cli("history", "runs", "--out", "nan.json", status=2).stderr


def test_scores_have_a_direction_and_a_tolerance(stored):
    lower = edited(stored, score=stored["results"][0]["score"] - 0.001)
    assert verdict(stored, lower).outcome == "regression"
    assert verdict(lower, stored).outcome == "pass"
    assert verdict(stored, lower, tolerance=0.01).outcome == "pass"


def test_other_features_at_an_equal_score_regress_but_another_order_does_not(stored):
    new = deepcopy(stored)
    new["results"][0]["folds"][3]["selected"].reverse()
    assert verdict(stored, new).outcome == "pass"
    new["results"][0]["folds"][3]["selected"][0] = "other"
    assert verdict(stored, new).outcome == "regression"
    assert verdict(stored, new, changed_features=True).outcome == "pass"


def test_many_more_evaluations_regress(stored):
    more = edited(stored, evaluations=2 * stored["results"][0]["evaluations"])
    assert verdict(stored, more).outcome == "regression"
    assert verdict(more, stored).outcome == "pass"


@pytest.mark.parametrize(
    "fields",
    [{"status": "failed"}, {"score": None}, {"score": np.nan}, {"score": np.inf}, {"folds": []}],
)
def test_a_result_that_measures_nothing_fails_on_either_side(stored, fields):
    assert verdict(stored, edited(stored, **fields)).outcome == "unmeasured"
    assert verdict(edited(stored, **fields), stored).outcome == "unmeasured"
    assert verdict([stored, edited(stored, **fields)], stored).outcome == "unmeasured"


def test_a_missing_result_fails_and_an_added_one_does_not(stored):
    fewer, empty = stored | {"results": stored["results"][1:]}, stored | {"results": []}
    assert verdict(stored, fewer).outcome == "unmeasured"
    assert verdict(stored, [stored, fewer]).outcome == "unmeasured"
    assert verdict(fewer, stored).outcome == "pass"
    assert verdict(empty, empty).outcome == verdict(empty, stored).outcome == "unmeasured"


@pytest.mark.parametrize(
    "fields",
    [
        {"metric": "mcc"},
        {"protocol": "paper"},
        {"seed": 1},
        {"datasets": [{"name": "x", "digest": "other"}]},
    ],
)
def test_runs_under_other_conditions_are_not_comparable(stored, fields):
    assert verdict(stored, stored | fields).outcome == "unmeasured"


def test_the_documented_fields_are_enough(stored):
    bare = {key: stored[key] for key in ("format", "suite", "protocol", "metric", "results")}
    found = verdict(stored, timed(bare, 2))
    assert found.outcome == "pass"
    assert "machine" in found.speed.obstacle


@pytest.mark.parametrize("runs", [1, 3])
def test_a_slowdown_is_caught_and_noise_is_not(stored, runs):
    noise = np.random.default_rng(0)

    def side(*slowdown):
        return [timed(stored, *slowdown, noise=noise) for _ in range(runs)]

    for _ in range(20):
        base = side()
        assert verdict(base, side()).outcome == "pass"
        assert verdict(base, side(1.5)).outcome == "regression"
        assert {method for _, method, _ in verdict(base, side(1.5, "b")).findings()} - {None} == {
            "b"
        }
    assert verdict(side(1.5), side()).outcome == "pass"


def test_one_run_a_side_allows_for_a_rise_that_all_methods_share(stored):
    busy = timed(stored, 1.15)
    assert verdict(stored, timed(busy, 1.13, "a")).outcome == "pass"
    assert verdict(stored, timed(stored, 1.3, "a")).outcome == "regression"
    assert verdict(stored, timed(busy, 1.3, "a")).outcome == "regression"
    assert verdict(stored, timed(stored, 1.3)).outcome == "regression"


def test_speed_needs_fresh_timings_from_one_machine(stored):
    elsewhere, reused = timed(stored, 2), timed(stored, 2)
    elsewhere["launches"][0]["machine"] = "other"
    for result in reused["results"]:
        for part in result, *result["folds"]:
            part["reused"] = True
    brief = timed(stored, 0.01)
    copies = [brief] * 3, [timed(brief, 2)] * 3
    for sides in (stored, elsewhere), (stored, reused), copies:
        found = verdict(*sides)
        assert found.outcome == "pass"
        assert found.speed.obstacle
    assert verdict(brief, timed(brief, 5)).outcome == "regression"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{", "Invalid JSON"),
        ('{"format": 3}', "newer"),
        ('{"format": 1, "results": []}', "protocol"),
        ("[]", "dictionary"),
    ],
)
def test_a_bad_file_is_refused_by_name(tmp_path, content, cause):
    (tmp_path / "bad.json").write_text(content)
    with pytest.raises(InputError, match=f"bad.json.*{cause}"):
        read_results(tmp_path / "bad.json")


def test_history_marks_only_the_first_run_of_each_change(stored):
    lower, failed = edited(stored, score=0.5), edited(stored, status="failed")
    runs = [stored, stored, lower, lower, failed, failed, lower, lower]
    found = trends([from_results(run) for run in runs])
    assert list(found["x", "a"].changes) == [3, 5, 7]
    assert not found["x", "b"].changes


def test_history_marks_a_step_in_time_and_not_a_spike(stored):
    runs = [from_results(timed(stored, factor)) for factor in (1, 0.5, 1, 1, 1, 1.5, 1.5, 1.5, 1.5)]
    assert list(trends(runs)["x", "a"].steps) == [6]
