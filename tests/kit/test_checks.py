"""The checks pass what is fair, and name what is not."""

import itertools

import numpy as np
import pytest
from scipy import stats
from sklearn import feature_selection, metrics
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LinearRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

import harness
from harness.hookspecs import HOOKS
from harness.plugins.component import options_of
from harness.plugins.registry import Registry
from harness.testing import check_component
from harness.testing.verdicts import CHECKS
from harness.typing import OUTCOMES
from harness_plugins.survival.estimator import CoxRidge

BUILT_IN = [each for each in Registry().components if each.origin.startswith("harness_plugins")]


def anova(X, y):
    return np.nan_to_num(feature_selection.f_classif(X, y)[0])


def best(scores, k):
    return np.argsort(-scores, kind="stable")[:k]


def centres_in_place(X, y):
    X -= X.mean(axis=0)
    return anova(X, y)


def unlocks_its_input(X, y):
    X.setflags(write=True)
    return centres_in_place(X, y)


def sorts_in_place(scores):
    kept = best(scores, 5)
    scores.sort()
    return kept


def logs_in_place(X):
    return np.log(X, out=X)


def climber(pick, draw=lambda rng: rng):
    def strategy(space, rng):
        chosen = (int(draw(rng).integers(space.size)),)
        while len(chosen) < 8:
            larger = space.additions(chosen)
            chosen = larger[pick((yield larger))]

    return strategy


def random_weights(space, rng):
    yield space.starts()
    yield rng.random((20, space.size))


def twice(space, rng):
    yield [(1, 1, 2, 3)]


class Swapped(GaussianNB):
    def predict(self, X):
        return self.classes_[::-1][super().predict(X)]


class Moody(GaussianNB):
    def predict(self, X):
        return np.random.default_rng().choice(self.classes_, len(X))


def declaring(function, **traits):
    return harness.traits(**traits)(function)


def tree_importances(X, y):
    return DecisionTreeClassifier(random_state=0).fit(X, y).feature_importances_


def responding(change=lambda responses: responses, rows=lambda train, test: train):
    def respond(X, y, train, test):
        model = GaussianNB().fit(X[rows(train, test)], y[rows(train, test)])
        odds = model.predict_proba(X[test])
        odds = odds[:, 1] if odds.shape[1] == 2 else odds
        return change(harness.Responses(model.predict(X[test]), odds, odds))

    return declaring(lambda: GaussianNB(), respond=respond)


class PredictsTimes(CoxRidge):
    def predict(self, X):
        return -super().predict(X)


def serving(outcome, function, **traits):
    return declaring(lambda *arguments: function(*arguments), outcomes=[outcome], **traits)


def correlations(X, y):
    return feature_selection.r_regression(X, y)


def peeks(X, y, train, test):
    return harness.Responses(LinearRegression().fit(X, y).predict(X[test]))


calls = itertools.count()

FAIR = [
    ("measure", serving("continuous", feature_selection.f_regression)),
    ("regressor", lambda: LinearRegression()),
    ("metric", serving("continuous", metrics.max_error, lower_is_better=True)),
    ("metric", serving("classes", metrics.zero_one_loss, lower_is_better=True)),
    ("metric", serving("classes", metrics.log_loss, lower_is_better=True, needs_probabilities=1)),
    ("measure", tree_importances),
    ("classifier", responding()),
    ("measure", lambda X, y: X.std(axis=0)),
    ("measure", lambda X, y: X.mean(axis=0)),
    ("measure", lambda X, y: list(np.ptp(X, axis=0))),
    ("measure", feature_selection.f_classif),
    ("measure", feature_selection.chi2),
    ("measure", lambda X, y: np.abs(stats.ttest_ind(X[y == 0], X[y == 1]).statistic)),
    ("measure", lambda X, y: -stats.levene(X[y == 0], X[y == 1]).pvalue),
    ("measure", lambda X, y: np.where(anova(X, y) > 50, np.inf, anova(X, y))),
    ("measure", lambda X, y, *, random_state: np.random.default_rng(random_state).random(150)),
    ("measure", declaring(lambda X, y: -X.std(axis=0), skip_checks=["sign"])),
    ("selector", lambda X, y: anova(X, y) > 20),
    ("selector", lambda X, y, *, k=3: list(range(k))),
    ("cutoff", lambda scores: scores > np.median(scores)),
    ("classifier", lambda: DummyClassifier()),
    ("classifier", lambda: ExtraTreesClassifier(3)),
    ("strategy", climber(np.argmax)),
    ("strategy", random_weights),
    ("stop rule", lambda progress: progress.evaluations > 10**6),
    ("metric", metrics.cohen_kappa_score),
    ("transform", lambda X: X - np.nanmedian(X)),
]
FAULTY = [
    ("measure", serving("continuous", correlations), "absolute"),
    ("measure", declaring(lambda X, y: abs(correlations(X, y)), outcomes=OUTCOMES), "for survival"),
    ("selector", serving("survival", lambda X, y: best(-anova(X, y["time"] > 0.4), 5)), "sign"),
    ("regressor", serving("survival", PredictsTimes), "higher for an earlier event"),
    ("regressor", serving("continuous", LinearRegression, respond=peeks), "by `respond`"),
    ("regressor", serving("continuous", LinearRegression, predict_subsets=lambda *_: 0), "subsets"),
    ("metric", serving("continuous", metrics.mean_squared_error), "lower_is_better"),
    (
        "metric",
        serving("continuous", lambda *both: np.corrcoef(*both)[0, 1] / np.ptp(both[1])),
        "constant",
    ),
    ("metric", serving("continuous", metrics.r2_score, bounds=(0, 1)), "bounds"),
    ("metric", serving("continuous", metrics.r2_score, for_candidates=lambda *_: 0), "candidates"),
    ("measure", lambda X, y: -tree_importances(X, y), "sign"),
    ("measure", lambda X, y: stats.ttest_ind(X[y == 0], X[y == 1]).statistic > 4, "sign"),
    ("classifier", responding(lambda each: each._replace(scores=-each.scores)), "other `scores`"),
    ("classifier", responding(lambda each: each[:2]), "must give `probabilities`"),
    ("classifier", responding(rows=lambda *both: np.concatenate(both)), "respond"),
    ("metric", declaring(lambda truth, guess: np.sum(truth == guess), bounds=(0, 1)), "gives 48"),
    ("measure", lambda X, y: np.full(X.shape[1], np.nan), "NaN for every"),
    ("measure", lambda X, y: np.r_[np.nan, anova(X, y)[1:]], "NaN for 1 of"),
    ("measure", lambda X, y: np.ones(X.shape[1]), "same score"),
    ("measure", lambda X, y: anova(X, y) / (X.mean(axis=0) / X.std(axis=0)).max(), "constant"),
    ("measure", lambda X, y: X.std(axis=1), "shape"),
    ("measure", lambda X, y: anova(X, y)[:, None], "shape"),
    ("measure", lambda X, y: None, "None"),
    ("measure", lambda X, y: -anova(X, y), "wrong sign"),
    ("measure", lambda X, y: -X.std(axis=0), "wrong sign"),
    ("measure", lambda X, y: feature_selection.f_classif(X, y)[1], "wrong sign"),
    ("measure", lambda X, y: X[y == 1].mean(axis=0) - X[y == 0].mean(axis=0), "absolute"),
    ("measure", lambda X, y: np.argsort(anova(X, y)), "columns' order"),
    ("measure", centres_in_place, r"changes its input.*line \d+"),
    ("measure", unlocks_its_input, "changes its input"),
    ("measure", lambda X, y: anova(X, y) + 1e-6 * np.random.rand(X.shape[1]), "random_state"),
    ("measure", lambda X, y: 1 / 0, r"ZeroDivisionError.*line \d+"),
    ("measure", lambda X, y, *, width: X[0], "--option width="),
    ("measure", declaring(lambda X, y: X[0], skip_checks=["sing"]), 'Did you mean "sign"'),
    ("selector", lambda X, y, *, k=5: np.argsort(anova(X, y))[:k], "sign"),
    ("selector", lambda X, y, *, k=5: best(anova(X, y), 20), "when k is"),
    ("selector", lambda X, y: [3, 3], "twice"),
    ("selector", lambda X, y: [], "keeps nothing"),
    ("selector", anova, "must return indices"),
    ("selector", lambda X, y: np.random.default_rng().permutation(99)[:5], "random_state"),
    ("selector", declaring(lambda X, y, *, k=5: best(anova(X, y), k)[::-1], ranking=True), "sweep"),
    ("cutoff", lambda scores: np.argsort(scores)[:10], "wrong sign"),
    ("cutoff", lambda scores: scores[:10], "must return indices"),
    ("cutoff", declaring(lambda s: s > 0.2, keeps_best=lambda features: 5), "keeps_best"),
    ("selector", declaring(lambda X, y: best(X.std(axis=0), 5), lazy=True), "lazy matrix"),
    ("cutoff", sorts_in_place, "changes its input"),
    ("classifier", lambda: GaussianNB, "instance"),
    ("classifier", lambda: None, "not an estimator"),
    ("classifier", lambda: Swapped(), "wrong sign"),
    ("classifier", lambda: Moody(), "different answers"),
    (
        "classifier",
        declaring(lambda: GaussianNB(), predict_subsets=lambda X, y, *_: np.zeros((1, len(y)))),
        "predict_subsets",
    ),
    ("strategy", climber(np.argmin), "wrong sign"),
    ("strategy", climber(np.argmax, lambda _: np.random.default_rng()), "its `rng`"),
    ("strategy", lambda space, rng: [(0,)], "generator"),
    ("strategy", twice, "twice"),
    ("stop rule", lambda progress: None, "True or False"),
    ("stop rule", lambda progress: progress.evaluations < 50, "wrong sign"),
    ("stop rule", lambda progress: next(calls) % 50 == 49, "different answers"),
    ("metric", metrics.zero_one_loss, "wrong sign"),
    ("metric", lambda truth, predicted: truth == predicted, "one number"),
    ("metric", lambda truth, predicted: 1, "same score"),
    ("metric", lambda truth, predicted: truth @ predicted / predicted.sum(), "nan"),
    ("transform", lambda X: X - X.mean(axis=0), "one sample at a time"),
    ("loader", lambda source: np.eye(2), "harness.Contents"),
    ("loader", lambda source: harness.Contents(np.eye(2)), "meaningless"),
    ("loader", declaring(lambda source: 1 / 0, suffixes=".abc"), "a list"),
    ("transform", lambda X: X[0], "shape"),
    ("transform", logs_in_place, "changes its input"),
    ("transform", lambda X: X + np.random.rand(), "different answers"),
    ("transform", declaring(lambda X: X / X.sum(), elementwise=True), "elementwise"),
]


def test_every_kind_has_checks_and_built_ins():
    assert {kind for kind, checks in CHECKS.items() if checks} == set(HOOKS)
    assert {each.kind for each in BUILT_IN} == set(HOOKS)


@pytest.mark.parametrize("component", BUILT_IN, ids=lambda each: each.label)
def test_built_in(component):
    small = dict.fromkeys({"trees", "resamples"} & options_of(component.function).keys(), 10)
    warnings = check_component(component.kind, component.function, **small).warnings
    assert all(warning.startswith("[example]") for warning in warnings)


def test_loaders_on_an_example(tmp_path):
    (file := tmp_path / "d.csv").write_text("id,a,b,class\np,1.5,2,x\nq,3,4.5,y\n")
    assert not check_component("loader", "table", source=file).warnings
    assert not check_component("loader", "bundled", source="bundled:sonar").warnings
    for values, cause in [
        (lambda: np.full((2, 2), np.nan), "only NaN"),
        (lambda: np.random.rand(2, 2), "differently"),
        (lambda: np.arange(4), "not a matrix"),
    ]:
        with pytest.raises(AssertionError, match=cause):
            check_component(
                "loader",
                lambda source, v=values: source.text and harness.Contents(v()),
                source=file,
            )


@pytest.mark.parametrize(("kind", "function"), FAIR)
def test_fair(kind, function):
    assert not check_component(kind, function).faults


@pytest.mark.parametrize(("kind", "function", "cause"), FAULTY)
def test_faulty(kind, function, cause):
    with pytest.raises(AssertionError, match=cause):
        check_component(kind, function)


def test_a_measure_for_two_classes_only_earns_a_warning():
    def two_classes(X, y):
        first, second = np.unique(y)
        return np.abs(X[y == first].mean(axis=0) - X[y == second].mean(axis=0))

    (warning,) = check_component("measure", two_classes).warnings
    assert warning.startswith("[three classes]")
