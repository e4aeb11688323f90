"""A plugin's function together with its checked options."""

import inspect
import sys
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from importlib import import_module
from typing import Any, TypeVar

from harness._utils import timing
from harness.typing import OUTCOMES

Function = TypeVar("Function", bound=Callable[..., Any])

SUPPLIED = ("random_state", "groups", "row_studies", "n_covariates", "risk_horizon")
"""Keyword parameters that the host fills in, and that are therefore not options."""


def traits(**declared: object) -> Callable[[Function], Function]:
    """Declare what harness may assume about a component.

    A trait that is a function also gets all the component's options, as keywords. A misspelt
    trait, a trait of another kind or a wrong value is an `InputError` when the plugin is loaded.

    Parameters
    ----------
    imports : list of str, or callable
        Modules that it imports when called. They are loaded outside its timing.
    check : callable
        Raises `InputError` for options that do not go together.
    components : dict of str to str
        Options that name other components, with their kinds.
    example : dict
        The options that `harness plugins check` uses.
    skip_checks : list of str
        Checks that do not apply to it.
    outcomes : list of str
        Measure, selector, regressor, metric or strategy: the kinds of outcome that it serves.
    defaults : dict
        Selector or strategy: a method's default model, `measures`, `cutoff` or `stop`.
    ranking : bool
        Selector: its best k features are the start of its best k + 1.
    lazy : bool
        Selector: it takes a large `X` as a `harness.toolkit.LazyMatrix`, so that no copy is made.
    keeps_all : bool
        Selector: it is a baseline that gets every feature, also those on which studies disagree.
    keeps_best : callable
        Cutoff: `f(features)` is how many of the best it keeps, so that harness can find them.
    within_sample : bool
        Classifier: it only compares values within a sample, so studies are not aligned for it.
    space : {"weights", "subsets"}
        Strategy: what it searches.
    expected_evaluations : callable
        Strategy: `f(space)` estimates how many points it scores.
    most_evaluations : callable
        Stop rule: `f()` is its limit.
    predict_subsets, decide_subsets : callable
        Classifier: `f(X, y, folds, subsets)` gives classes or decision values for many fits.
    respond : callable
        Classifier: `f(X, y, train, test)` gives the `harness.Responses` of one fit.
    bounds : (float, float)
        Metric: its least and greatest possible scores.
    lower_is_better : bool
        Metric: it is a loss, which searches minimise.
    needs_decisions, needs_probabilities : bool
        Metric: it takes decision values, or probabilities, in place of predictions.
    needs_positive : bool
        Metric: the data set must name its positive class.
    for_candidates : callable
        Metric: `f(truth, answers)` scores each row of a matrix of answers.
    from_counts : callable
        Metric: `f(counts)` scores many confusion matrices.
    suffixes : list of str
        Loader: the endings of its files' names, in lower case.
    signature : str or bytes
        Loader: a regular expression for the start of its files.
    scheme : str
        Loader: it reads addresses of the form `SCHEME:rest`.
    catalogue : callable
        Loader: `f()` maps the names of its sets to their `shape`, `outcome` and `credit`.
    fallback : bool
        Loader: it takes the files that no other loader claims.
    keeps_order : bool
        Transform: it keeps the order of a sample's values, so a panel of gene pairs skips it.
    elementwise : bool
        Transform: each value depends on itself alone.

    Returns
    -------
    callable
        A decorator, which records the traits on the function and returns it.

    Examples
    --------
    >>> import numpy as np, harness
    >>> @harness.traits(ranking=True)
    ... def most_variable(X, y, *, k=20):
    ...     return np.argsort(-X.var(axis=0))[:k]
    """

    def declare(function: Function) -> Function:
        vars(function)["harness_traits"] = traits_of(function) | declared
        return function

    return declare


def traits_of(function: Callable[..., Any]) -> dict[str, Any]:
    """Return the traits that a function declares. One that is None counts as not declared."""
    declared = getattr(function, "harness_traits", {})
    return {name: value for name, value in declared.items() if value is not None}


@lru_cache(maxsize=1024)
def parameters_of(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    return inspect.signature(function).parameters


def options_of(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    """Return a function's options: its keyword-only parameters, and any other with a default."""
    return {
        name: parameter
        for name, parameter in parameters_of(function).items()
        if name not in SUPPLIED
        and (parameter.kind is parameter.KEYWORD_ONLY or parameter.default is not parameter.empty)
    }


@dataclass(frozen=True, eq=False)
class Component:
    """A plugin's function with its options filled in. Call it as the function itself.

    A plugin gets one for each option that it lists in its `components` trait.

    Attributes
    ----------
    kind : str
        Such as "measure" or "selector".
    name : str
        The name that suites use.
    function : callable
        The plugin's function.
    options : mapping of str to object
        The options that were given, as keywords for `function`.
    origin : str
        The plugin that provides it: a module's name or a file's path.

    Examples
    --------
    >>> import harness
    >>> @harness.traits(components={"inner": "measure"})
    ... def squared(X, y, *, inner="anova"):
    ...     return inner(X, y) ** 2
    """

    kind: str
    name: str
    function: Callable[..., Any]
    options: Mapping[str, Any] = field(default_factory=dict)
    origin: str = ""

    def __call__(self, *arguments: Any) -> Any:
        timing.watcher.calling(self.label)
        return self.function(*arguments, **self.options)

    def __repr__(self) -> str:
        return repr(self.spec)

    @cached_property
    def label(self) -> str:
        return f'{self.kind} "{self.name}"'

    @cached_property
    def spec(self) -> dict[str, Any]:
        """Its name and every option, defaults included, as a suite would give them."""
        settings = self._settings.items()
        return {"name": self.name} | {name: _as_spec(value) for name, value in settings}

    @cached_property
    def identity(self) -> Hashable:
        """Equal for components that compute the same thing."""
        return self.function, self.name, _identify(self._settings)

    @property
    def outcomes(self) -> Sequence[str]:
        """The kinds of outcome that it serves."""
        if self.kind in ("measure", "selector", "classifier", "metric"):
            return self._traits.get("outcomes", ["classes"])
        return self._traits.get(
            "outcomes", ["continuous"] if self.kind == "regressor" else OUTCOMES
        )

    def trait(self, name: str, default: Any = None) -> Any:
        """Return a declared trait, or `default`. One that is a function gets the options."""
        value = self._traits.get(name, default)
        return partial(self._call_trait, value) if callable(value) else value

    def with_options(self, **options: Any) -> "Component":
        """Return a copy with these options added or replaced."""
        return replace(self, options={**self.options, **options})

    def supplied(self, **values: Any) -> "Component":
        """Fill in those of the `SUPPLIED` keywords that the function takes."""
        taken = parameters_of(self.function).keys() - self.options.keys()
        wanted = {name: value for name, value in values.items() if name in taken}
        return self.with_options(**wanted) if wanted else self

    def parts(self) -> Iterator["Component"]:
        """Yield this component and those among its options, however deep."""
        yield self
        for value in self.options.values():
            for item in value if isinstance(value, list) else [value]:
                if isinstance(item, Component):
                    yield from item.parts()

    def modules(self) -> list[str]:
        """Return the modules that it imports when called, by its `imports` trait."""
        declared = self.trait("imports", ())
        return list(declared() if callable(declared) else declared)

    def prepare(self) -> None:
        """Import its modules now, so that the first call is not charged for them."""
        for module in self.modules():
            if module not in sys.modules:
                with timing.setting_up():
                    import_module(module)

    @cached_property
    def _traits(self) -> dict[str, Any]:
        return traits_of(self.function)

    def _call_trait(self, function: Callable[..., Any], *arguments: Any) -> Any:
        timing.watcher.calling(self.label)
        return function(*arguments, **self._settings)

    @cached_property
    def _settings(self) -> dict[str, Any]:
        return {name: o.default for name, o in options_of(self.function).items()} | {**self.options}


def _identify(value: Any) -> Hashable:
    """Tell options apart. An array or an estimator goes by its address, as `repr` abridges it."""
    if isinstance(value, Component):
        return value.identity
    if isinstance(value, Mapping):
        return frozenset((key, _identify(item)) for key, item in value.items())
    if isinstance(value, list | tuple):
        return tuple(map(_identify, value))
    return repr(value) if value is None or isinstance(value, str | int | float) else id(value)


def _as_spec(value: Any) -> Any:
    if isinstance(value, Component):
        return value.spec
    if isinstance(value, list | tuple):
        return [_as_spec(item) for item in value]
    return value
