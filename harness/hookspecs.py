"""The hooks. Each returns a mapping of names to components.

A component is a function whose keyword-only parameters are its options.
"""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias, TypeVar, overload

import pluggy

hookspec = pluggy.HookspecMarker("harness")
_mark_hook = pluggy.HookimplMarker("harness")

Hook = TypeVar("Hook", bound=Callable[..., Any])
Components: TypeAlias = Mapping[str, Callable[..., Any] | list[Callable[..., Any]]]
"""By name. A list holds functions that share a name and serve different outcomes."""

HOOKS = {
    "measure": "harness_measures",
    "cutoff": "harness_cutoffs",
    "classifier": "harness_classifiers",
    "regressor": "harness_regressors",
    "strategy": "harness_strategies",
    "stop rule": "harness_stop_rules",
    "selector": "harness_selectors",
    "loader": "harness_loaders",
    "transform": "harness_transforms",
    "metric": "harness_metrics",
}


@overload
def hookimpl(function: Hook, **options: Any) -> Hook: ...
@overload
def hookimpl(**options: Any) -> Callable[[Hook], Hook]: ...
def hookimpl(function: Hook | None = None, **options: Any) -> Any:
    """Mark a plugin's function as one of harness's hooks, such as `harness_measures`.

    Parameters
    ----------
    function : callable
        It is named for the hook, takes nothing, and returns a mapping of names to components.
    **options
        Those of pluggy's marker, such as `specname`.

    Returns
    -------
    callable
        The same function.

    Examples
    --------
    >>> import harness
    >>> @harness.hookimpl
    ... def harness_measures():
    ...     return {"spread": lambda X, y: X.std(axis=0)}
    """
    return _mark_hook(**options) if function is None else _mark_hook(function, **options)


@hookspec
def harness_measures() -> Components | None:
    """Provide measures.

    Returns
    -------
    mapping of str to callable
        Names, and functions `measure(X, y)`.
        Each returns one score for each feature, higher for better.
    """


@hookspec
def harness_cutoffs() -> Components | None:
    """Provide cutoffs.

    Returns
    -------
    mapping of str to callable
        Names, and functions `cutoff(scores)`.
        Each returns the indices to keep, or a mask. Constant features score minus infinity.
    """


@hookspec
def harness_classifiers() -> Components | None:
    """Provide classifiers.

    Returns
    -------
    mapping of str to callable
        Names, and functions `classifier()`.
        Each returns an unfitted scikit-learn classifier.
    """


@hookspec
def harness_regressors() -> Components | None:
    """Provide models of a quantity or of survival.

    Returns
    -------
    mapping of str to callable
        Names, and functions `regressor()`. Each returns an unfitted scikit-learn regressor or,
        with the trait `outcomes=["survival"]`, an estimator that predicts risks.
    """


@hookspec
def harness_strategies() -> Components | None:
    """Provide search strategies.

    Returns
    -------
    mapping of str to callable
        Names, and functions `strategy(space, rng)`.
        Each is a generator that yields lists of points and is sent their scores.
    """


@hookspec
def harness_stop_rules() -> Components | None:
    """Provide stop rules.

    Returns
    -------
    mapping of str to callable
        Names, and functions `rule(progress)`.
        Each takes a `harness.Progress`, and returns whether the search should end now.
    """


@hookspec
def harness_selectors() -> Components | None:
    """Provide selectors.

    Returns
    -------
    mapping of str to callable
        Names, and functions `selector(X, y)`.
        Each returns the indices of the chosen features, best first, or a mask.
    """


@hookspec
def harness_loaders() -> Components | None:
    """Provide loaders.

    Returns
    -------
    mapping of str to callable
        Names, and functions `loader(source)`.
        Each returns the `harness.Contents` of a `harness.Source`. Its traits `suffixes`,
        `signature` and `scheme` say what it reads.
    """


@hookspec
def harness_transforms() -> Components | None:
    """Provide transforms.

    Returns
    -------
    mapping of str to callable
        Names, and functions `transform(X)`.
        Each gets one sample as a matrix of one row, and returns new values of the same shape.
    """


@hookspec
def harness_metrics() -> Components | None:
    """Provide metrics.

    Returns
    -------
    mapping of str to callable
        Names, and functions `metric(truth, predicted)`.
        Each returns one finite number. Higher is better, unless it has the trait
        `lower_is_better`.
    """
