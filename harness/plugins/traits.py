"""Every trait, the kinds of component that it serves, and the values that it takes."""

import re
from collections.abc import Callable, Collection, Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from harness.errors import InputError, error_context, unknown_name
from harness.hookspecs import HOOKS
from harness.plugins.component import Component, options_of, traits_of
from harness.typing import OUTCOMES


class _Value(NamedTuple):
    """What a trait takes. `accepts` may raise an `InputError` that says more."""

    description: str
    accepts: Callable[[Any], object]


class Trait(NamedTuple):
    """The kinds of component that may declare a trait, and what they may declare."""

    kinds: Collection[str]
    value: _Value


def check_traits(component: Component) -> None:
    """Raise an `InputError` for a trait that is unknown, of another kind, or of a wrong value."""
    declared = traits_of(component.function)
    with error_context(component.label):
        for name, value in declared.items():
            _check_name(name, component.kind)
            wanted = TRAITS[name].value
            with error_context(f'the trait "{name}"'):
                if not wanted.accepts(value):
                    raise InputError(f"should be {wanted.description}, not {value!r}.")
        for option in declared.get("components", {}):
            with error_context('the trait "components"'):
                _require_known("option", option, options_of(component.function))


def _check_name(name: str, kind: str) -> None:
    own = [each for each, trait in TRAITS.items() if kind in trait.kinds]
    if name not in own:
        message = unknown_name(f"{kind} trait", name, own)
        if name in TRAITS:
            message += f' "{name}" is for a {" or a ".join(TRAITS[name].kinds)}.'
        raise InputError(message)


def _require_known(what: str, name: object, known: Collection[str]) -> bool:
    if not isinstance(name, str) or name not in known:
        raise InputError(unknown_name(what, name, known))
    return True


def _is_names(value: Any) -> bool:
    is_list = isinstance(value, Collection) and not isinstance(value, str)
    return is_list and all(isinstance(each, str) for each in value)


def _is_table(value: Any) -> bool:
    return isinstance(value, Mapping) and _is_names(value)


def _is_imports(value: Any) -> bool:
    return callable(value) or _is_names(value)


def _is_components(value: Any) -> bool:
    return _is_table(value) and all(_require_known("kind", kind, HOOKS) for kind in value.values())


def _is_defaults(value: Any) -> bool:
    keys = ("classifier", "regressor", "measures", "cutoff", "stop", *OUTCOMES)
    return _is_table(value) and all(_require_known("key", key, keys) for key in value)


def _is_outcomes(value: Any) -> bool:
    return _is_names(value) and all(_require_known("outcome", each, OUTCOMES) for each in value)


def _is_space(value: Any) -> bool:
    return _require_known("space", value, ("weights", "subsets"))


def _is_bounds(value: Any) -> bool:
    is_pair = isinstance(value, tuple | list) and len(value) == 2
    return is_pair and all(isinstance(each, Real) for each in value) and value[0] < value[1]


def _is_suffixes(value: Any) -> bool:
    return _is_names(value) and all(each == each.lower() for each in value)


def _is_pattern(value: Any) -> bool:
    if not isinstance(value, str | bytes):
        return False
    try:
        re.compile(value)
    except re.error as error:
        raise InputError(f"is no regular expression: {error}.") from None
    return True


def _is_scheme(value: Any) -> bool:
    return isinstance(value, str) and bool(value) and ":" not in value


_FLAG = _Value("True or False", lambda value: isinstance(value, int | np.bool_) and value in (0, 1))
_FUNCTION = _Value("a function", callable)

TRAITS = {
    "imports": Trait(HOOKS, _Value("a list of modules' names, or a function", _is_imports)),
    "check": Trait(HOOKS, _FUNCTION),
    "components": Trait(HOOKS, _Value("a mapping of options to kinds", _is_components)),
    "example": Trait(HOOKS, _Value("a mapping of options to values", _is_table)),
    "skip_checks": Trait(HOOKS, _Value("a list of checks' names", _is_names)),
    "outcomes": Trait(
        ["measure", "selector", "regressor", "metric", "strategy"],
        _Value("a list of kinds of outcome", _is_outcomes),
    ),
    "defaults": Trait(["selector", "strategy"], _Value("a mapping", _is_defaults)),
    "ranking": Trait(["selector"], _FLAG),
    "lazy": Trait(["selector"], _FLAG),
    "keeps_all": Trait(["selector"], _FLAG),
    "on_block": Trait(["measure"], _FUNCTION),
    "keeps_best": Trait(["cutoff"], _FUNCTION),
    "space": Trait(["strategy"], _Value('"weights" or "subsets"', _is_space)),
    "expected_evaluations": Trait(["strategy"], _FUNCTION),
    "most_evaluations": Trait(["stop rule"], _FUNCTION),
    "predict_subsets": Trait(["classifier", "regressor"], _FUNCTION),
    "decide_subsets": Trait(["classifier"], _FUNCTION),
    "within_sample": Trait(["classifier"], _FLAG),
    "respond": Trait(["classifier", "regressor"], _FUNCTION),
    "bounds": Trait(["metric"], _Value("two numbers, the lower one first", _is_bounds)),
    "needs_decisions": Trait(["metric"], _FLAG),
    "needs_probabilities": Trait(["metric"], _FLAG),
    "lower_is_better": Trait(["metric"], _FLAG),
    "for_candidates": Trait(["metric"], _FUNCTION),
    "needs_positive": Trait(["metric"], _FLAG),
    "from_counts": Trait(["metric"], _FUNCTION),
    "suffixes": Trait(["loader"], _Value('a list in lower case, as in [".abc"]', _is_suffixes)),
    "signature": Trait(["loader"], _Value("a regular expression, as text or bytes", _is_pattern)),
    "scheme": Trait(["loader"], _Value("the text before an address's colon", _is_scheme)),
    "fallback": Trait(["loader"], _FLAG),
    "catalogue": Trait(["loader"], _FUNCTION),
    "keeps_order": Trait(["transform"], _FLAG),
    "elementwise": Trait(["transform"], _FLAG),
    "normalises_counts": Trait(["transform"], _FLAG),
}
