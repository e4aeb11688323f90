"""Predicts a worker's memory from the shapes alone, so that the default workers can be counted."""

from collections.abc import Iterable

from harness.core.data.problem import Problem
from harness.core.data.training import COPY_LIMIT
from harness.core.method import Method

_IDLE_BYTES = 60_000_000
_FEATURE_BYTES = 150
"""Scores, masks and the like."""
_MEASURE_BYTES = 100
"""For a feature and a measure: its raw and rescaled scores on the inner folds."""
_CELL_BYTES = 24
"""A plugin's float64 copy of the training rows, and two more that it may make."""
_LAZY_CELL_BYTES = 1
"""The bins of the information selectors."""


def predict_worker_bytes(problems: Iterable[Problem], methods: Iterable[Method]) -> int:
    """Return about the most that a worker will hold, apart from the shared data."""
    variants = [variant for method in methods for variant in method.variants]
    return max(_predict(problem, method) for problem in problems for method in variants)


def _predict(problem: Problem, method: Method) -> int:
    rows, features = problem.X.shape
    prefilter, selector = method.prefilter, method.selector
    candidates = min(features, prefilter.k) if prefilter else features
    if selector:
        is_copied = not selector.trait("lazy") or selector.trait("keeps_all")
    else:  # a search over subsets has no measures, and fits on any of the candidates
        is_copied = not method.measures or not all(m.trait("on_block") for m in method.measures)
    copied = candidates if is_copied else 0
    if prefilter and not prefilter.measure.trait("on_block"):
        copied = features
    cells = rows * copied or min(rows * features, COPY_LIMIT)
    binned = rows * candidates if selector else 0
    return (
        _IDLE_BYTES
        + _FEATURE_BYTES * features
        + _MEASURE_BYTES * candidates * len(method.measures)
        + max(_CELL_BYTES * cells, _LAZY_CELL_BYTES * binned)
    )
