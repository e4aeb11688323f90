"""Finds the components that an argument of `harness plugins check` names."""

import re
from collections import defaultdict
from collections.abc import Mapping
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from harness.errors import InputError, unknown_name
from harness.plugins.component import Component, parameters_of
from harness.plugins.registry import Registry
from harness.testing.verdicts import Verdict


def find_target(
    target: str, options: Mapping[str, Any]
) -> tuple[Registry, list[Component | Verdict]]:
    """Return the registry, and the components to check or verdicts that are already known."""
    registry = Registry()
    if target.endswith(".py") or Path(target).is_file():
        if not Path(target).is_file():
            raise InputError(f"{target}: no such plugin file.")
        try:
            registry = Registry([target])
        except InputError as error:
            return registry, [Verdict(f"plugin {target}", [f"cannot be loaded: {error}"])]
        origins = set(map(str, registry.files))
    else:
        origins = _modules_named(target)
    components = [c for c in registry.components if c.origin in origins or c.name == target]
    known = [
        Verdict(f"plugin {module}", [f"cannot be loaded: {cause}"])
        for module, cause in registry.broken.items()
        if module in origins
    ]
    if not components and not known:
        return registry, [_nothing_found(target, registry, bool(origins))]
    known += [
        Verdict(rivals[0].label, [describe_clash(rivals)])
        for rivals in find_clashes(registry)
        if any(each in components for each in rivals)
    ]
    return registry, [*known, *_with_options(components, options)]


def find_clashes(registry: Registry) -> list[list[Component]]:
    """Return the sets of components that share a kind, a name and an outcome."""
    namesakes = defaultdict(list)
    for component in registry.components:
        for outcome in component.outcomes:
            namesakes[component.label, outcome].append(component)
    clashes = {key[0]: rivals for key, rivals in namesakes.items() if len(rivals) > 1}
    return list(clashes.values())


def describe_clash(rivals: list[Component]) -> str:
    origins = " and ".join(each.origin for each in rivals)
    return f"is provided by {origins}, so no suite can name it. Rename one."


def _modules_named(target: str) -> set[str]:
    """Return the installed plugins with this entry point, module, package or distribution."""
    return {
        entry.module
        for entry in entry_points(group="harness")
        if f"{entry.module}.".startswith(f"{target}.")
        or _normalise(target)
        in (_normalise(entry.name), entry.dist and _normalise(entry.dist.name))
    }


def _normalise(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _nothing_found(target: str, registry: Registry, is_plugin: bool) -> Verdict:
    if not is_plugin:
        names = [name for each in registry.components for name in (each.name, each.origin)]
        raise InputError(unknown_name("plugin file, installed plugin or component", target, names))
    return Verdict(
        f"plugin {target}",
        ["provides nothing. It needs a hook, such as harness_measures with @harness.hookimpl."],
    )


def _with_options(components: list[Component], options: Mapping[str, Any]) -> list[Component]:
    for name in options:
        if not any(_takes(each, name) for each in components):
            raise InputError(f'--option {name}: nothing that is checked has the option "{name}".')
    return [
        each.with_options(**{n: value for n, value in options.items() if _takes(each, n)})
        for each in components
    ]


def _takes(component: Component, option: str) -> bool:
    if component.kind == "loader" and option == "source":
        return True
    parameters = parameters_of(component.function)
    return option in parameters or any(p.kind is p.VAR_KEYWORD for p in parameters.values())
