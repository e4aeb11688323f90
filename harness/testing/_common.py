"""What the checks of every kind share: planted data, and calls that watch their input."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from harness.core.data.matrix import read_only
from harness.core.data.survival import Survival
from harness.errors import PluginError
from harness.plugins.component import Component
from harness.typing import Floats

SAMPLES, FEATURES = 48, 150
RISING = np.array([11, 42, 77, 103])
FALLING = np.array([26, 58, 90, 131])
PLANTED = np.r_[RISING, FALLING]
CONSTANT = 64
NOISE = np.setdiff1d(np.arange(FEATURES), [*PLANTED, CONSTANT])
SEED = 1
CHANGED_INPUT = "changes its input, which others share. Work on a copy."


class Check(NamedTuple):
    """One named check. Its `run` raises a `PluginError` that says what is wrong.

    `run` takes the component and, if it has such a parameter, the `outcome`.
    """

    name: str
    run: Callable[..., object]
    required: bool = True
    """False for a case that a fair component may leave out, which only earns a warning."""


def make_planted_data(
    classes: int = 2, seed: int = 0, outcome: str = "classes"
) -> tuple[Floats, NDArray[Any]]:
    """Return X and y: positive noise, but for features that rise or fall with the class.

    Those also lead in mean and in spread, so that no sensible measure has cause to rank them last.
    For another outcome, X is the same, and class 1 has the higher quantities or the earlier events.
    """
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(SAMPLES) % classes)
    X = rng.normal(size=(SAMPLES, FEATURES))
    for features, level in [(RISING, y), (FALLING, classes - 1 - y)]:
        X[:, features] = X[:, features] * (1 + 2 * level[:, None]) + 12 * level[:, None]
    X, quantities = np.asfortranarray(X + 10), y + rng.normal(0, 0.1, SAMPLES)
    if outcome == Survival.kind:
        return X, Survival.from_times(np.exp(-2 * quantities), np.arange(SAMPLES) % 5 > 0).values
    return X, y if outcome == "classes" else quantities


def shuffle_labels(y: NDArray[Any]) -> NDArray[Any]:
    """Return shuffled labels. No feature explains them, so unseeded randomness shows clearly."""
    return np.random.default_rng(SEED).permutation(y)


def with_seed(component: Component) -> Component:
    return component.supplied(random_state=SEED, groups=None, row_studies=None)


def call_guarded(call: Callable[..., Any], *arrays: Any, writable: bool = False) -> Any:
    """Call with copies of the arrays, and require that they come back as they were."""
    copies = [array.copy(order="K") for array in arrays]
    try:
        with np.errstate(all="ignore"):
            answer = call(*(copies if writable else map(read_only, copies)))
    except Exception as error:
        if not writable and _needs_writable(call, arrays):
            raise PluginError(CHANGED_INPUT) from error
        raise
    require(_are_equal(arrays, copies), CHANGED_INPUT)
    return answer


def _needs_writable(call: Callable[..., Any], arrays: Sequence[Any]) -> bool:
    """Whether a call that failed on read-only arrays succeeds on writable ones, or changes them."""
    copies = [array.copy(order="K") for array in arrays]
    try:
        with np.errstate(all="ignore"):
            call(*copies)
    except Exception:
        return not _are_equal(arrays, copies)
    return True


def _are_equal(arrays: Sequence[Any], copies: Sequence[Any]) -> bool:
    return all(
        np.array_equal(array, copy, equal_nan=not array.dtype.names)
        for array, copy in zip(arrays, copies, strict=True)
    )


def is_close(first: Any, second: Any, tolerance: float = 1e-12) -> bool:
    """Whether two arrays have the same shape and, within a relative tolerance, the same values."""
    return np.shape(first) == np.shape(second) and np.allclose(
        first, second, rtol=tolerance, atol=0, equal_nan=True
    )


def require_repeatable(call: Callable[[], Any], remedy: str) -> None:
    """Require that a call gives the same answer each time."""
    first = np.array(call())
    steady = all(is_close(first, call()) for _ in range(3))
    require(steady, f"gives different answers to the same input. {remedy}")


def require_estimator(estimator: object) -> None:
    """Require that a classifier's or a regressor's function returned an estimator."""
    require(
        hasattr(estimator, "fit") and hasattr(estimator, "predict"),
        f"returns {type(estimator).__name__}, not an estimator with `fit` and `predict`.",
    )
    require(not isinstance(estimator, type), "returns a class. Return an instance of it.")


def require_number(score: Any) -> float:
    """Require that a metric returned one finite number, and return it."""
    number = np.ndim(score) == 0 and np.asarray(score).dtype.kind in "biuf"
    require(number, f"returns {type(score).__name__}, not one number.")
    require(np.isfinite(score), f"returns {score}.")
    return float(score)


def auc(values: Floats, others: Floats) -> float:
    """Return the chance that one of `values` is above one of `others`. A tie counts half."""
    return float(np.mean(values[:, None] > others) + np.mean(values[:, None] == others) / 2)


def require(condition: Any, otherwise: str) -> None:
    """Raise a `PluginError` with the message unless the condition holds."""
    if not condition:
        raise PluginError(otherwise)
