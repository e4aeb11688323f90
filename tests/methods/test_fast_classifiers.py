"""The kernels of `logistic`, `naive-bayes` and the SVMs answer as scikit-learn's estimators do."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from harness import Folds, Subsets
from harness_plugins.classifiers.svm import blocks, estimator, one_vs_one, routes
from methods.samples import classifier, make, problems

NAMES = ["logistic", "naive-bayes", "rbf-svm"]


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    """On a busy machine, scikit-learn's threads spend most of a small fit waiting."""
    import sklearn.linear_model  # noqa: F401  loads the libraries that are to be limited

    with threadpool_limits(1):
        yield


def exact(model):
    """Return an SVM's pipeline with libsvm at its end, and next to no tolerance."""
    pipeline = model()
    name, last = pipeline.steps[-1]
    libsvm = SVC(**({"kernel": "linear"} | last.get_params() | {"tol": 1e-8}))
    return pipeline.set_params(**{name: libsvm})


def both_ways(model, X, y, held_out=10, peer=None):
    """Return the fast route's responses for the first rows, and the estimator's scores."""
    X, (test, train) = np.asfortranarray(X), np.split(np.arange(len(y)), [held_out])
    fitted = (peer or model()).fit(X[train], y[train])
    method = getattr(fitted, "decision_function", None) or fitted.predict_proba
    expected = method(X[test])
    if expected.shape[1:] == (2,):
        expected = expected[:, 1]
    return model.trait("respond")(X, y, train, test), expected


@pytest.mark.parametrize("C", [1e-4, 1.0, 30.0])
@settings(max_examples=12)
@given(problem=problems)
def test_logistic_stops_where_scikit_learn_does(C, problem):
    X, y = problem
    answer, expected = both_ways(
        classifier("logistic", C=C), np.r_[X[:5] + 1, X], np.r_[y[:5], y], 5
    )
    assert_allclose(answer.scores, expected, atol=1e-5)  # the optimum is some 1e-2 away


def test_logistic_takes_more_rows_than_one_product_of_odds_can_hold():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(3000, 3)), (rng.random(3000) < 0.4).astype(int)
    answer, expected = both_ways(classifier("logistic"), X, y)
    assert_allclose(answer.scores, expected, atol=1e-9)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("sizes", [(30, 14), (20, 11, 16)])
def test_an_offset_tiny_units_and_features_that_are_constant_in_training(name, sizes):
    X, y = make(sizes=sizes, features=9)
    X[:, 0], X[:, 1] = X[:, 0] + 1e6, X[:, 1] * 1e-20
    X[:, 2], X[10:, 3], X[:10, 3] = 0.1, 7.0, 7.5
    X[:, 4] = np.where(y, 0.3, 0.1 + 0.2)  # constant up to rounding
    answer, expected = both_ways(classifier(name), X, y)
    assert_allclose(answer.scores, expected, atol=5e-3 if name == "rbf-svm" else 1e-6)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", NAMES)
def test_constant_features_alone_give_the_commonest_class(name):
    X, y = np.ones((20, 3), order="F"), (np.arange(20) % 4 > 0).astype(int)
    answer = classifier(name, balanced=False).trait("respond")(
        X, y, np.arange(16), np.arange(16, 20)
    )
    assert_array_equal(answer.predicted, 1)
    assert np.isfinite(answer.scores).all()


@pytest.mark.parametrize("name", NAMES)
def test_folds_that_lack_a_class(name):
    X, y = make()
    X, model = np.asfortranarray(X), classifier(name)
    folds = Folds.holding_out(len(y), map(np.flatnonzero, [y == 0, y == 1, y != 1]))
    [ours] = model.trait("predict_subsets")(X, y, folds, Subsets.of_arrays([np.arange(12)]))
    theirs = [
        model().fit(X[train, :12], y[train]).predict(X[test, :12])
        for train, test in list(folds)[:2]
    ]
    assert_array_equal(ours, np.concatenate([*theirs, np.ones((y != 1).sum())]))


@pytest.mark.parametrize("name", [*NAMES, "linear-svm"])
def test_the_batch_does_not_change_a_subsets_answer(name, monkeypatch):
    monkeypatch.setattr(one_vs_one, "TALL_ROWS", 10)  # the two small subsets go by blocks
    X, y = make(sizes=(40, 27), features=150)
    X, folds = np.asfortranarray(X), Folds.from_assignment(np.arange(len(y)) % 3)
    subsets = [np.arange(140), np.arange(3), np.arange(5, 30), np.array([9, 2]), np.arange(20)]
    decide = classifier(name).trait("decide_subsets")
    alone = [decide(X, y, folds, Subsets.of_arrays([subset]))[0] for subset in subsets]
    assert_array_equal(decide(X, y, folds, Subsets.of_arrays(subsets)), alone)


@pytest.mark.parametrize("name", ["linear-svm", "rbf-svm"])
@pytest.mark.parametrize(("sizes", "balanced"), [((190, 70), True), ((90, 60, 2, 70), False)])
def test_blocks_give_the_exact_solution(name, sizes, balanced, monkeypatch):
    monkeypatch.setattr(one_vs_one, "GRAM_ROWS", 10)
    for constant, value in [("VIOLATORS", 8), ("MAX_FREE", 16), ("MAX_CELLS", 500)]:
        monkeypatch.setattr(blocks, constant, value)
    X, y = make(sizes=sizes, features=12)
    X[50:60], y[50:60] = X[60:70], y[60:70]
    model = classifier(name, balanced=balanced)
    answer, expected = both_ways(model, X, y, peer=exact(model))
    assert_allclose(answer.scores, expected, atol=5e-3)


@pytest.mark.parametrize("gram_rows", [10, 8000])
@pytest.mark.parametrize("sizes", [(150, 50), (70, 40, 20, 50)])
def test_the_linear_estimator_is_libsvms_also_by_blocks(sizes, gram_rows, monkeypatch):
    monkeypatch.setattr(estimator, "GRAM_ROWS", gram_rows)
    (X, y), model = make(sizes=sizes, features=8), classifier("linear-svm")
    ours, theirs = model().fit(X, y + 3), exact(model).fit(X, y + 3)
    assert_allclose(ours[-1].coef_, theirs[-1].coef_, atol=0.02)
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=0.01)
    assert_array_equal(ours.predict(X), theirs.predict(X))


def test_many_held_out_rows_take_turns(monkeypatch):
    X, y = make(sizes=(40, 30, 30))
    together = both_ways(classifier("rbf-svm"), X, y, 70)[0]
    monkeypatch.setattr(routes, "MIN_PART", 5)
    assert_array_equal(both_ways(classifier("rbf-svm"), X, y, 70)[0].scores, together.scores)


def test_a_tall_noisy_problem_needs_no_gram_matrix():
    rng = np.random.default_rng(0)
    X = np.asfortranarray(rng.normal(size=(12_000, 10)))
    y = (X[:, 0] + rng.normal(size=len(X)) > 0).astype(int)
    respond, rows = classifier("linear-svm").trait("respond"), np.arange(len(X))
    respond(X, y, rows[:2500], rows[-5:])  # compiling takes memory too
    tracemalloc.start()
    predicted = respond(X, y, rows[:10_000], rows[10_000:]).predicted
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6
    assert np.mean(predicted == (X[10_000:, 0] > 0)) > 0.97


def test_a_narrow_kernel_still_finds_equal_rows():
    X, y = make(sizes=(30, 20), features=6)
    X[:10] = X[10:20]
    answer, expected = both_ways(classifier("rbf-svm", gamma=1e7), X, y)
    assert_allclose(answer.scores, expected, atol=5e-3)
