"""Finds plugins, and turns a name or a table of options into a component."""

import copy
import sys
import traceback
from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, Self

import pluggy

from harness import hookspecs
from harness.errors import InputError, error_context, quote_names, unknown_name
from harness.hookspecs import HOOKS
from harness.plugins.component import Component, options_of, traits_of
from harness.plugins.local_files import expose_folders, import_file
from harness.plugins.objects import name_object
from harness.plugins.options import checked_options
from harness.plugins.traits import check_traits
from harness.typing import OUTCOMES

IMPORT = "import"
"""The name of the components that wrap another library's estimator."""


class Registry:
    """The components of the installed plugins and of the given plugin files.

    A file that is also installed stands in for the installed copy.
    """

    def __init__(self, files: Iterable[str | Path] = ()) -> None:
        self.files = list(dict.fromkeys(Path(file).resolve() for file in files))
        installed, self.broken = _load_installed()
        """Installed plugins that could not be loaded, with the cause."""
        self.components = list(installed)
        self.outcome = "classes"
        """The kind of outcome that names are looked up for."""
        if self.files:
            expose_folders(self.files)
        for file in self.files:
            with error_context(file):
                provided = _load_components(partial(import_file, file), str(file))
            labels = {component.label for component in provided}
            self.components = [
                component
                for component in self.components
                if component.label not in labels or not _is_source_of(file, component.origin)
            ] + provided

    def for_outcome(self, outcome: str) -> Self:
        """Return the same registry, in which names are looked up for another kind of outcome."""
        if outcome not in OUTCOMES:
            raise InputError(unknown_name("outcome", outcome, OUTCOMES))
        other = copy.copy(self)
        other.outcome = outcome
        return other

    def of_kind(self, kind: str) -> list[Component]:
        """Return the components of one kind that serve the outcome."""
        return [
            each for each in self.components if each.kind == kind and self.outcome in each.outcomes
        ]

    def get(self, kind: str, spec: Any) -> Component:
        """Resolve a name, a table of `name` and options, or (from Python) the thing itself."""
        if isinstance(spec, Component):
            return spec
        given = dict(spec) if isinstance(spec, Mapping) else {"name": spec}
        if "name" not in given:
            raise InputError(f'the {kind} {given} needs a "name".')
        is_model_with_options = kind in ("classifier", "regressor") and len(given) > 1
        needs_wrapper = kind in ("measure", "selector") or is_model_with_options
        if needs_wrapper and _is_estimator(given["name"]):
            given |= {"name": IMPORT, "path": given["name"]}
        found = self._find(kind, given.pop("name"))
        with error_context(found.label):
            options = checked_options(found.function, given)
            for option, inner_kind in traits_of(found.function).get("components", {}).items():
                inner = options.get(option, options_of(found.function)[option].default)
                if isinstance(inner, list | tuple):
                    options[option] = [self.get(inner_kind, each) for each in inner]
                elif inner is not None:
                    options[option] = self.get(inner_kind, inner)
            component = found.with_options(**options)
            component.trait("check", lambda **_: None)()
        return component

    def _find(self, kind: str, name: Any) -> Component:
        if isinstance(name, type) and hasattr(name, "fit") and kind in ("measure", "selector"):
            raise InputError(f"{name.__name__} is a class. Give an instance: {name.__name__}().")
        if kind in ("classifier", "regressor") and _is_estimator(name):
            return Component(kind, name_object(name), lambda: name)
        if callable(name):
            component = Component(kind, name_object(name), name)
            check_traits(component)
            if component.trait("outcomes") and self.outcome not in component.outcomes:
                raise self._not_serving(component)
            return component
        known, folded = self.of_kind(kind), str(name).strip().casefold()
        found = [component for component in known if component.name == name]
        found = found or [component for component in known if component.name.casefold() == folded]
        if len(found) > 1:
            origins = " and ".join(component.origin for component in found)
            raise InputError(f'{origins} each provide the {kind} "{name}". Rename one.')
        if not found:
            for other in self.components:
                if other.kind == kind and other.name.casefold() == folded:
                    raise self._not_serving(other)
            message = unknown_name(kind, name, (component.name for component in known))
            broken = "".join(f" The plugin {n} is broken: {why}" for n, why in self.broken.items())
            raise InputError(f"{message} `harness plugins` lists them all.{broken}")
        return found[0]

    def _not_serving(self, component: Component) -> InputError:
        others = quote_names(sorted(each.name for each in self.of_kind(component.kind)), 40)
        return InputError(
            f'{component.label} does not serve the outcome "{self.outcome}". These do: {others}.'
        )


def _is_estimator(value: object) -> bool:
    return hasattr(value, "fit") and not isinstance(value, type)


def _is_source_of(file: Path, module: str) -> bool:
    """Whether a file is an installed module, or the source that the module was copied from."""
    path = file.parent if file.name == "__init__.py" else file.with_suffix("")
    if path.as_posix().endswith("/" + module.replace(".", "/")):
        return True
    installed = getattr(sys.modules.get(module), "__file__", None)
    return installed is not None and Path(installed).resolve() == file


@cache
def _load_installed() -> tuple[list[Component], dict[str, str]]:
    """Return the installed plugins' components, and the cause for each plugin that is broken."""
    components, broken = [], {}
    for entry in sorted(entry_points(group="harness"), key=lambda entry: entry.value):
        try:
            components += _load_components(entry.load, entry.module)
        except InputError as error:
            broken[entry.module] = str(error)
    return components, broken


def _load_components(load: Callable[[], object], origin: str) -> list[Component]:
    """Load one plugin and call its hooks, in a manager of its own so that it breaks no other."""
    manager = pluggy.PluginManager("harness")
    manager.add_hookspecs(hookspecs)
    try:
        plugin = load()
        manager.register(plugin)
        _check_hook_names(manager, plugin)
        provided = [
            Component(kind, name, function, origin=origin)
            for kind, hook in HOOKS.items()
            for components in getattr(manager.hook, hook)()
            for name, function in _named_functions(hook, components)
        ]
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f"line {frame.lineno}: " for frame in frames if frame.filename == origin]
        raise InputError(f"{''.join(lines[-1:])}{type(error).__name__}: {error}") from None
    for component in provided:
        check_traits(component)
    return provided


def _check_hook_names(manager: pluggy.PluginManager, plugin: object) -> None:
    """Refuse a misspelt or undecorated hook, which pluggy would pass over in silence."""
    hooks = [caller.name for caller in manager.get_hookcallers(plugin) or []]
    for hook in hooks:
        if hook not in HOOKS.values():
            raise InputError(unknown_name("hook", hook, HOOKS.values()))
    for hook in HOOKS.values():
        if hasattr(plugin, hook) and hook not in hooks:
            raise InputError(f"{hook} needs the decorator @harness.hookimpl.")


def _named_functions(hook: str, components: object) -> list[tuple[str, Callable[..., Any]]]:
    """Return the names and functions in what a hook returned."""
    if isinstance(components, Mapping):
        pairs = [
            (name, function)
            for name, value in components.items()
            for function in (value if isinstance(value, list) else [value])
        ]
        if all(isinstance(name, str) and callable(function) for name, function in pairs):
            return pairs
    raise InputError(f"{hook} must return a mapping of names to functions.")
