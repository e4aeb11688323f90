"""Whole methods on a quantity and on survival."""

import tomllib

import numpy as np
import pytest

import harness
from harness._utils.config import parse_config
from harness.core.data.outcomes import target_from_array
from harness.core.data.problem import Problem
from harness.core.data.survival import Survival
from harness.core.evaluation.held_out import score_repeat
from harness.core.job import Split
from harness.core.resampling.protocol import Resampling
from harness.core.resampling.splitters import KFold
from harness.core.selection import Selection
from harness.plugins.registry import Registry
from harness.suite.methods import DEFAULT_METRICS, MethodConfig, resolve_methods
from harness_plugins.survival.estimator import CoxRidge
from manual import ROOT, blocks, text_of

OUTCOMES = ["continuous", "survival"]
SELECTORS = ["recommended", "mrmr", "lasso", "elastic-net", "stability-selection", "forward-ridge"]
TOP = {"name": "top-k", "k": 5}


def outcome_from(signal, outcome, rng):
    if outcome == "continuous":
        return signal + rng.normal(size=len(signal))
    times = rng.exponential(np.exp(-signal))
    return Survival.from_times(times, rng.random(len(signal)) < 0.75).values


def planted(outcome, strength=1.5, seed=0, rows=120, features=60):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, features))
    return X, outcome_from(strength * (X[:, 3] - X[:, 8]), outcome, rng)


def nested(X, y, outcome, problem=(), **table):
    target, registry = target_from_array(y, outcome), Registry().for_outcome(outcome)
    (method,) = resolve_methods(parse_config(MethodConfig, {"name": "m"} | table), registry)
    metric, jobs = registry.get("metric", DEFAULT_METRICS[outcome]), []
    for fold in range(3):
        protocol, split = Resampling(0, KFold(3), KFold(3)), Split("d", 0, 0, fold)
        training, test = protocol.rows(Problem(X, target, **dict(problem)), split)
        selection = Selection(training, method, metric)
        while selection.pending:
            selection.advance()
        jobs.append(selection.finish(test))
    return score_repeat(metric, target, jobs), jobs


@pytest.mark.parametrize("outcome", OUTCOMES)
@pytest.mark.parametrize(
    "selector", [*({"name": name} for name in SELECTORS), {"name": "mrmr", "form": "f-correlation"}]
)
def test_selectors_find_the_planted_features(outcome, selector):
    X, y = planted(outcome)
    X[:, 0] = 1
    fitted = harness.Selector(selector=selector | {"k": 4}, outcome=outcome).fit(X + 1e6, y)
    assert {3, 8} < set(fitted.selected_) and 0 not in fitted.selected_


@pytest.mark.parametrize(
    ("outcome", "metric", "best"),
    [
        ("continuous", "r2", (0.7, 1)),
        ("continuous", "rmse", (0, 1.2)),
        ("continuous", "mae", (0, 1)),
        ("continuous", "spearman", (0.8, 1)),
        ("survival", "c-index", (0.8, 1)),
        ("survival", "uno-c", (0.75, 1)),
        ("survival", "brier", (0, 0.19)),
    ],
)
@pytest.mark.parametrize("strategy", ["sffs", "genetic", "immune-clonal"])
def test_searches_know_each_metrics_direction(outcome, metric, best, strategy):
    X, y = planted(outcome, features=9)
    strategy = {"name": strategy, "max_features": 2}
    stop = [{"name": "evaluations", "limit": 35}]
    fitted = harness.Selector(strategy=strategy, stop=stop, metric=metric, outcome=outcome, cv=3)
    assert set(fitted.fit(X, y).selected_) == {3, 8}
    assert best[0] < fitted.search_score_ < best[1]


@pytest.mark.parametrize(
    "table", [{"selector": "recommended"}, {"strategy": "greedy", "cutoff": TOP}]
)
def test_noise_scores_as_chance(table):
    def mean_score(outcome):
        sets = (planted(outcome, 0, seed, 90, 200) for seed in range(10))
        return np.mean([nested(X, y, outcome, **table)[0] for X, y in sets])

    assert mean_score("survival") == pytest.approx(0.5, abs=0.04)
    assert mean_score("continuous") < 0.01


@pytest.mark.parametrize("outcome", OUTCOMES)
def test_a_covariate_joins_the_model(outcome):
    X, y = planted(outcome)
    problem = {"covariates": X[:, [3]]}
    alone, _ = nested(X[:, 4:], y, outcome, problem, selector="none")
    both, jobs = nested(X[:, 4:], y, outcome, problem, selector={"name": "lasso", "k": 1})
    assert both > alone + 0.05 and all(job.selected == [4] for job in jobs)


@pytest.mark.parametrize("name", SELECTORS)
def test_strata_hide_a_feature_that_only_marks_the_study(name):
    rng = np.random.default_rng(0)
    X, studies = rng.normal(size=(240, 20)), np.arange(240) % 2
    X[:, 0] += 9 * studies
    y = outcome_from(5 * studies + X[:, 1], "survival", rng)
    for problem, wanted in [({}, [0]), ({"studies": studies}, [1])]:
        selector = {"name": name, "k": 1}
        if name == "stability-selection":
            selector |= {"selector": {"name": "lasso", "k": 1}, "resamples": 5}
        assert nested(X, y, "survival", problem, selector=selector)[1][0].selected == wanted


def test_a_component_of_another_outcome_is_refused():
    X, y = planted("survival")
    with pytest.raises(harness.InputError, match=r'"anova" does not serve.*"cox-score"'):
        harness.Selector(measures=["anova"]).fit(X, y)


class PredictsTimes:
    def fit(self, X, y):
        return self

    def predict(self, X):
        return -X[:, 0]


def test_regressors_by_import_path(monkeypatch):
    X, y = planted("continuous")
    regressor = {"name": "import", "path": "sklearn.linear_model.Lasso", "alpha": 0.1}
    assert nested(X, y, "continuous", selector="all", regressor=regressor)[0] > 0.7
    monkeypatch.setattr(harness, "PredictsTimes", PredictsTimes, raising=False)
    for outcome, path, cause in [
        ("continuous", "sklearn.svm.SVC", "not a regressor"),
        ("survival", "sklearn.svm.SVR", "not a model of survival"),
        ("survival", "harness.PredictsTimes", "predicts times"),
    ]:
        with pytest.raises(harness.InputError, match=cause):
            Registry().for_outcome(outcome).get("regressor", {"name": "import", "path": path})


def test_the_brier_score_is_refused_for_a_model_without_curves(monkeypatch, tmp_path):
    monkeypatch.delattr(CoxRidge, "predict_survival_function")
    regressor = {"name": "import", "path": "harness_plugins.survival.estimator.CoxRidge"}
    suite = {
        "datasets": [{"name": "chop", "source": "bundled:chop"}],
        "protocol": {"metrics": ["brier"]},
        "methods": [{"name": "ranks", "selector": "lasso", "regressor": regressor}],
    }
    with pytest.raises(harness.InputError, match='"ranks" has no `predict_survival_function`'):
        harness.run(suite, tmp_path)


@pytest.mark.parametrize("outcome", OUTCOMES)
def test_the_shipped_suites_give_the_same_on_any_number_of_workers(tmp_path, outcome):
    suite = tomllib.loads((ROOT / f"suites/{outcome}.toml").read_text())
    suite["protocol"] |= {"repeats": 1, "folds": 2}
    suite["methods"] = [each for each in suite["methods"] if each["name"] != "stability-selection"]
    runs = [harness.run(suite, out=tmp_path / str(count), workers=count) for count in (1, 2)]
    assert all(run.ok for run in runs)
    one, two = ({result.method.name: result.score for result in run.results} for run in runs)
    assert one == two and one["recommended"] > {"survival": 0.5, "continuous": 0.3}[outcome]


def test_the_manual_lists_every_component_and_its_examples_work(tmp_path):
    page, registry = "docs/outcomes.md", Registry()
    for each in registry.components:
        declares = each.kind == "regressor" or set(each.trait("outcomes", ())) - {"classes"}
        if declares and each.origin.startswith("harness_plugins"):
            assert f"`{each.name}`" in text_of(page)
    (table,) = tomllib.loads(blocks(page, "toml")[0])["methods"]
    assert resolve_methods(parse_config(MethodConfig, table), registry.for_outcome("survival"))
    usage, plugin = blocks(page, "python")
    exec(usage, {})
    (file := tmp_path / "losses.py").write_text(plugin)
    chosen = {"metric": "worst-error", "regressor": "huber", "plugins": [file]}
    search = {"name": "sfs", "max_features": 2}
    selector = harness.Selector(strategy=search, outcome="continuous", cv=2, **chosen)
    assert set(selector.fit(*planted("continuous", features=9)).selected_) == {3, 8}
