"""The `[[methods]]` tables that `select` makes of its few settings."""

from collections.abc import Mapping, Sequence
from typing import Any

from harness.errors import InputError, unknown_name
from harness.plugins.component import Component, options_of
from harness.plugins.registry import Registry
from harness.report.panel.added_value import COVARIATES_ALONE, GENES_ALONE
from harness.suite.methods import DEFAULT_CUTOFF, DEFAULTS

SIZE = 20
MODELS: dict[str, dict[str, Any]] = DEFAULTS | {
    "classes": {"classifier": "lda"},
    "survival": {"regressor": {"name": "cox-ridge", "winsorise": 0.1}},
}
"""By outcome. One for every method, so that two panels differ only in their genes."""
_KINDS = "selector", "measure", "strategy"

Table = dict[str, Any]


def selection_table(
    specs: Sequence[Mapping[str, Any]],
    sizes: Sequence[int],
    registry: Registry,
    own_classifiers: bool = True,
) -> Table:
    """Return the name and the keys that select the genes. Among several, the inner folds choose.

    With `own_classifiers`, a selector whose classifier compares genes within a sample keeps it.
    """
    components = [registry.get(_find_kind(spec["name"], registry), spec) for spec in specs]
    name = " or ".join(dict.fromkeys(component.name for component in components))
    models = [_own_classifier(each, registry) if own_classifiers else {} for each in components]
    # Smaller sizes come first, and so win a tie.
    candidates = [
        _sized_table(component, spec, size) | model
        for size in [*sizes] or [0]
        for component, spec, model in zip(components, specs, models, strict=True)
    ]
    if len(candidates) == 1:
        return {"name": name, **candidates[0]}
    if len(specs) == 1 and components[0].kind != "strategy":
        table = _table(components[0], specs[0]) | models[0]
        return {"name": name, **table, "sizes": list(sizes), "choose_size": True}
    return {"name": name, "tune": {"method": candidates}}


def method_tables(selection: Table, model: Table, has_covariates: bool) -> list[Table]:
    """Return the panel's method and, with covariates, the two that it is compared with."""
    whole = model | selection
    if not has_covariates:
        return [whole]
    return [
        whole,
        {"name": COVARIATES_ALONE, "selector": "none", **model},
        whole | {"name": GENES_ALONE, "covariates": False},
    ]


def _own_classifier(component: Component, registry: Registry) -> Table:
    spec = component.trait("defaults", {}).get("classifier")
    if (
        spec
        and registry.outcome == "classes"
        and registry.get("classifier", spec).trait("within_sample")
    ):
        return {"classifier": spec}
    return {}


def _sized_table(component: Component, spec: Mapping[str, Any], size: int) -> Table:
    """Return the keys of one method at one size, where 0 stands for the default."""
    table = _table(component, spec)
    if component.kind == "measure" or component.trait("space") == "weights":
        return table | {"cutoff": {"name": DEFAULT_CUTOFF, "k": size or SIZE}}
    option = "max_features" if component.kind == "strategy" else "k"
    if option in options_of(component.function) and option not in spec:
        return {component.kind: {**spec, option: size or SIZE}}
    if size:
        cause = "was given a size as an option" if option in spec else "sets its own size"
        raise InputError(f"{component.label} {cause}: leave out `--size`.")
    return table


def _table(component: Component, spec: Mapping[str, Any]) -> Table:
    return {"measures": [spec]} if component.kind == "measure" else {component.kind: spec}


def _find_kind(name: str, registry: Registry) -> str:
    known = [each for kind in _KINDS for each in registry.of_kind(kind)]
    for component in known:
        if component.name == name:
            return component.kind
    for other in registry.components:
        if other.name == name and other.kind in _KINDS:
            return other.kind  # the registry then says that it does not serve the outcome
    message = unknown_name("selector, measure or strategy", name, (each.name for each in known))
    raise InputError(f"--method: {message} `harness plugins` lists them all.")
