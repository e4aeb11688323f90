"""Runs the checks of one component, and describes what they find."""

import inspect
import traceback
import warnings
from dataclasses import dataclass, field, replace

from threadpoolctl import threadpool_limits

from harness.errors import InputError, PluginError, unknown_name
from harness.plugins.component import Component, options_of, parameters_of
from harness.plugins.registry import Registry
from harness.plugins.traits import check_traits
from harness.testing import (
    _data_checks,
    _prediction_checks,
    _regression_checks,
    _search_checks,
    _selection_checks,
)
from harness.testing._common import Check
from harness.typing import OUTCOMES

CHECKS = {
    "measure": _selection_checks.MEASURE,
    "cutoff": _selection_checks.CUTOFF,
    "classifier": _prediction_checks.CLASSIFIER,
    "regressor": _regression_checks.REGRESSOR,
    "strategy": _search_checks.STRATEGY,
    "stop rule": _search_checks.STOP_RULE,
    "selector": _selection_checks.SELECTOR,
    "loader": _data_checks.LOADER,
    "transform": _data_checks.TRANSFORM,
    "metric": _prediction_checks.METRIC,
}


@dataclass
class Verdict:
    """What the checks found in one component.

    Attributes
    ----------
    label : str
        The component's kind and name.
    faults : list of str
        The checks that failed, each with its cause.
    warnings : list of str
        Cases that it does not handle, and need not.
    lacking : list of str
        What has to be given before it can be checked.
    """

    label: str
    faults: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    lacking: list[str] = field(default_factory=list)


def examine(bare: Component, registry: Registry) -> Verdict:
    """Run the checks of one component, whose options are still as the user typed them."""
    try:
        check_traits(bare)
    except InputError as error:
        return Verdict(bare.label, [f"[traits] {str(error).removeprefix(f'{bare.label}: ')}"])
    verdict, outcomes = Verdict(bare.label), _outcomes_to_check(bare)
    for outcome in outcomes:
        found = _examine_for(bare, registry.for_outcome(outcome))
        prefix = "" if outcome == outcomes[0] else f"for {outcome}: "
        for name in ("faults", "warnings", "lacking"):
            lines = getattr(verdict, name)
            lines += [prefix + line for line in getattr(found, name) if line not in lines]
    return verdict


def _outcomes_to_check(bare: Component) -> list[str]:
    """Return the outcomes to check: all that it serves, or only those of its `example`."""
    first, *others = bare.outcomes or OUTCOMES
    if bare.kind not in ("measure", "selector", "regressor", "metric"):
        return [first]
    example = bare.trait("example")
    return [first, *(each for each in others if not example or each in example)]


def _checks_for(kind: str, outcome: str) -> list[Check]:
    if outcome == "classes":
        return CHECKS[kind]
    checks = _regression_checks.METRIC if kind == "metric" else CHECKS[kind]
    return [check for check in checks if check.name != "three classes"]


def _examine_for(bare: Component, registry: Registry) -> Verdict:
    """Run the checks for the registry's outcome."""
    verdict, example, outcome = Verdict(bare.label), bare.trait("example", {}), registry.outcome
    given = {name: value for name, value in example.items() if name not in OUTCOMES}
    given |= {**example.get(outcome, {}), **bare.options}
    checks = _checks_for(bare.kind, outcome)
    if bare.kind == "loader":
        checks = checks + _data_checks.example_checks(given.pop("source", None))
    for option, parameter in options_of(bare.function).items():
        if parameter.default is parameter.empty and option not in given:
            verdict.lacking.append(
                f'needs a value for "{option}". Give `--option {option}=VALUE`, or declare '
                f'@harness.traits(example={{"{option}": ...}}).'
            )
    if verdict.lacking:
        return verdict
    try:
        checks = _drop_skipped(bare, checks)
    except InputError as error:
        return Verdict(bare.label, [str(error)])
    try:
        resolved = registry.get(bare.kind, {"name": bare.function, **given})
    except InputError as error:
        return Verdict(bare.label, lacking=[f"refuses its options: {error}"])
    except Exception as error:
        return Verdict(bare.label, [_describe_error(error, bare)])
    component = replace(resolved, name=bare.name)
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        _run_checks(checks, component, outcome, verdict)
    return verdict


def _drop_skipped(bare: Component, checks: list[Check]) -> list[Check]:
    known = checks + [check for each in OUTCOMES for check in _checks_for(bare.kind, each)]
    names = list(dict.fromkeys([*(check.name for check in known), "traits"]))
    skipped = bare.trait("skip_checks", [])
    for name in skipped:
        if name not in names:
            raise InputError(f"skip_checks: {unknown_name('check', name, names)}")
    return [check for check in checks if check.name not in skipped]


def _run_checks(checks: list[Check], component: Component, outcome: str, verdict: Verdict) -> None:
    for check in checks:
        try:
            for part in component.parts():
                part.prepare()
            if "outcome" in parameters_of(check.run):
                check.run(component, outcome)
            else:
                check.run(component)
        except (Exception, SystemExit) as error:
            found = verdict.faults if check.required else verdict.warnings
            found.append(f"[{check.name}] {_describe_error(error, component)}")
            if check.name in ("values", "repeatable"):
                return  # the later checks rest on these


def _describe_error(error: BaseException, component: Component) -> str:
    if isinstance(error, PluginError):
        cause = str(error).removeprefix(f"{component.label} ")
    else:
        first_line = str(error).strip().partition("\n")[0]
        cause = f"raises {type(error).__name__}: {first_line}"
    code = getattr(inspect.unwrap(component.function), "__code__", None)
    frames = traceback.extract_tb((error.__cause__ or error).__traceback__)
    own = [frame for frame in frames if code and frame.filename == code.co_filename]
    return cause + "".join(f" ({frame.filename}, line {frame.lineno})" for frame in own[-1:])
