"""Checks of the components that choose features: measures, cutoffs and selectors."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harness.core.data.outcomes import outcome_of
from harness.core.data.sparse import SparseMatrix
from harness.core.measures.compute import score_features
from harness.core.search.spaces import WeightSpace
from harness.plugins.component import Component, options_of
from harness.testing._common import (
    CONSTANT,
    FALLING,
    FEATURES,
    NOISE,
    PLANTED,
    RISING,
    Check,
    auc,
    call_guarded,
    is_close,
    make_planted_data,
    require,
    require_repeatable,
    shuffle_labels,
    with_seed,
)
from harness.typing import Floats, Ints

_SEED_IT = "Take a `random_state` keyword, and draw only on np.random.default_rng(random_state)."
_FEW = 6


def _scores(measure: Component, X: Floats, y: NDArray[Any]) -> Floats:
    """Score the features as a run does, and require that the input is left unchanged."""
    measure = with_seed(measure)
    if not measure.trait("on_block"):
        answer = call_guarded(measure, X, y)
        require(answer is not None, "returns None, not one score for each feature.")
        measure = Component(measure.kind, measure.name, lambda X, y: answer)
    return score_features(measure, X, y, outcome_of(y))


def _measure_values(measure: Component, outcome: str, classes: int = 2) -> None:
    scores = _scores(measure, *make_planted_data(classes, outcome=outcome))
    gaps = np.count_nonzero(np.isnan(scores))
    require(not gaps, f"gives NaN for {gaps} of {FEATURES} ordinary features.")
    require(not is_close(scores.min(), scores.max()), "gives every feature the same score.")


def _measure_constant(measure: Component, outcome: str) -> None:
    X, y = make_planted_data(outcome=outcome)
    X[:, CONSTANT] = 0
    spoilt = np.isnan(_scores(measure, X, y)[NOISE]).any()
    require(not spoilt, "gives NaN for other features too.")


def _measure_sign(measure: Component, outcome: str) -> None:
    X, y = make_planted_data(outcome=outcome)
    scores = _scores(measure, X, y)
    worst, best = sorted(auc(scores[each], scores[NOISE]) for each in (RISING, FALLING))
    require(
        (worst + best) / 2 > 0.1,
        "has the wrong sign: it ranks the features that predict the outcome last. "
        "Higher must mean better, so negate a p-value, a distance or a rank.",
    )
    if is_close(scores, _scores(measure, X, shuffle_labels(y))):
        return  # it ignores the labels, and so promises no more than that
    if worst <= 0.75 and all(_ranks_first(measure, outcome, each) for each in (RISING, FALLING)):
        return  # a tree needs only one of the features that say the same, and gives the others 0
    require(
        not (worst < 0.25 and best > 0.75),
        "has the wrong sign for half of the features that predict the outcome: it ranks those "
        "that go one way first and the others last. Take the absolute value.",
    )
    require(
        worst > 0.75,
        "does not rank the features that predict the outcome above noise. "
        "Return one score for each column of X, in the columns' order.",
    )


def _ranks_first(measure: Component, outcome: str, features: Ints) -> bool:
    """Whether one of the features scores highest when the other planted ones are made noise."""
    X, y = make_planted_data(outcome=outcome)
    others = np.setdiff1d(PLANTED, features)
    X[:, others] = np.random.default_rng(0).normal(10, size=(len(X), len(others)))
    scores = _scores(measure, X, y)
    return bool(scores[features].max() > np.delete(scores, features).max())


def _measure_repeats(measure: Component, outcome: str) -> None:
    X, y = make_planted_data(outcome=outcome)
    require_repeatable(lambda: _scores(measure, X, shuffle_labels(y)), _SEED_IT)


def _select(component: Component, *arrays: Floats | Ints) -> Ints:
    answer = call_guarded(with_seed(component), *arrays, writable=component.kind == "cutoff")
    given = Component(component.kind, component.name, lambda _: answer)
    chosen = WeightSpace.cut(np.zeros(FEATURES), given, ranked=False)
    require(len(np.unique(chosen)) == len(chosen), "chooses a feature twice.")
    return chosen


def _with_size(component: Component, k: int = _FEW) -> Component:
    return component.with_options(k=k) if "k" in options_of(component.function) else component


def _require_size(component: Component, chosen: Ints) -> None:
    require(len(chosen), "keeps nothing, though some features stand out clearly.")
    if "k" in options_of(component.function) and component.kind == "selector":
        require(len(chosen) <= _FEW, f"keeps {len(chosen)} features when k is {_FEW}.")


def _make_scores() -> Floats:
    scores = np.random.default_rng(0).uniform(0, 0.3, FEATURES)
    scores[PLANTED] = np.linspace(0.8, 1, len(PLANTED))
    return scores


def _cutoff_values(cutoff: Component) -> None:
    _require_size(cutoff, _select(cutoff, _make_scores()))


def _cutoff_sign(cutoff: Component) -> None:
    scores = _make_scores()
    kept = _select(cutoff, scores)
    dropped = np.delete(scores, kept)
    require(
        not len(dropped) or auc(scores[kept], dropped) > 0.25,
        "has the wrong sign: it keeps the low scores, and higher means better.",
    )


def _cutoff_constant(cutoff: Component) -> None:
    scores = _make_scores()
    usual = len(_select(cutoff, scores))
    scores[CONSTANT] = -np.inf
    kept = len(_select(cutoff, scores))
    require(
        kept and abs(kept - usual) <= FEATURES // 10,
        f"keeps {kept} features instead of {usual}. A constant feature scores minus infinity.",
    )


def _cutoff_repeats(cutoff: Component) -> None:
    require_repeatable(lambda: _select(cutoff, _make_scores().round(1)), "Break ties by index.")


def _cutoff_keeps_best(cutoff: Component) -> None:
    if count := cutoff.trait("keeps_best"):
        scores, declared = _make_scores().round(1), int(count(FEATURES))  # rounded to make ties
        best = np.argsort(-scores, kind="stable")[:declared]
        require(
            set(_select(cutoff, scores)) == set(best),
            f"declares `keeps_best`, but does not keep the best {declared} of {FEATURES} features, "
            "with ties going to the lower index. A search would score subsets that it never makes.",
        )


def _selector_values(selector: Component, outcome: str, classes: int = 2) -> None:
    _require_size(
        selector, _select(_with_size(selector), *make_planted_data(classes, outcome=outcome))
    )


def _selector_constant(selector: Component, outcome: str) -> None:
    X, y = make_planted_data(outcome=outcome)
    X[:, CONSTANT] = 0
    chosen = _select(_with_size(selector), X, y)
    require(CONSTANT not in chosen or len(chosen) > _FEW, "chooses that feature.")


def _selector_sign(selector: Component, outcome: str) -> None:
    X, y = make_planted_data(outcome=outcome)
    chosen = _select(_with_size(selector), X, y)
    require(
        np.isin(chosen, PLANTED).any()
        or is_close(chosen, _select(_with_size(selector), X, shuffle_labels(y))),
        "chooses none of the features that predict the outcome. Is the sign wrong? "
        "np.argsort puts the lowest first.",
    )


def _selector_repeats(selector: Component, outcome: str) -> None:
    X, y = make_planted_data(outcome=outcome)
    require_repeatable(lambda: _select(_with_size(selector), X, shuffle_labels(y)), _SEED_IT)


def _selector_ranking(selector: Component, outcome: str) -> None:
    if selector.trait("ranking"):
        few, more = (
            _select(_with_size(selector, k), *make_planted_data(outcome=outcome))
            for k in (_FEW, 2 * _FEW)
        )
        require(
            is_close(few, more[:_FEW]),
            f"declares `ranking`, but its choice of {_FEW} is not the start of its choice of "
            f"{2 * _FEW}. A sweep over sizes would report panels that it never makes.",
        )


def _selector_lazy(selector: Component, outcome: str) -> None:
    """Require the same choice from a `LazyMatrix`, which a run passes only for large data."""
    if selector.trait("lazy"):
        from scipy.sparse import csc_array

        sized = with_seed(_with_size(selector))
        lazily = Component(
            sized.kind, sized.name, lambda X, y: sized(SparseMatrix(csc_array(X)), y)
        )
        X, y = make_planted_data(outcome=outcome)
        require(
            is_close(_select(lazily, X, y), _select(sized, X, y)),
            "declares `lazy`, but chooses other features from a LazyMatrix than from an array.",
        )


def _selector_narrow(selector: Component, outcome: str) -> None:
    X, y = make_planted_data(outcome=outcome)
    _select(_with_size(selector, 20), np.asfortranarray(X[:, : PLANTED[0] + 1]), y)


MEASURE = [
    Check("values", _measure_values),
    Check("repeatable", _measure_repeats),
    Check("sign", _measure_sign),
    Check("constant feature", _measure_constant),
    Check("three classes", partial(_measure_values, classes=3), required=False),
]
CUTOFF = [
    Check("values", _cutoff_values),
    Check("repeatable", _cutoff_repeats),
    Check("sign", _cutoff_sign),
    Check("traits", _cutoff_keeps_best),
    Check("constant feature", _cutoff_constant, required=False),
]
SELECTOR = [
    Check("values", _selector_values),
    Check("repeatable", _selector_repeats),
    Check("sign", _selector_sign),
    Check("traits", _selector_ranking),
    Check("lazy matrix", _selector_lazy),
    Check("constant feature", _selector_constant, required=False),
    Check("three classes", partial(_selector_values, classes=3), required=False),
    Check("few features", _selector_narrow, required=False),
]
