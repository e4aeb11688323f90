"""The keys of `[[methods]]`, and how they become methods."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any

from annotated_types import Gt, Lt
from pydantic import field_validator

from harness._utils.config import Config, parse_config
from harness.core.evaluation.predictor import Predictor
from harness.core.evaluation.scorer import response_of
from harness.core.method import Method, OperatingPoint, Prefilter, Tuning
from harness.errors import InputError, error_context
from harness.plugins.component import Component, options_of
from harness.plugins.objects import as_data, describe_value
from harness.plugins.registry import Registry
from harness.plugins.sources import LIBRARIES
from harness.suite import grid
from harness.typing import Count

DEFAULTS: dict[str, dict[str, Any]] = {
    "classes": {"classifier": "linear-svm"},
    "continuous": {"regressor": "ridge"},
    "survival": {"regressor": "cox-ridge"},
}
"""The model of each kind of outcome."""
DEFAULT_CUTOFF = "top-k"
DEFAULT_METRICS = {"classes": "f1-macro", "continuous": "r2", "survival": "c-index"}

Table = dict[str, Any]
Rate = Annotated[float, Gt(0), Lt(1)]


class PrefilterConfig(Config):
    measure: Any
    k: Count = 200


class MethodConfig(Config):
    """A `[[methods]]` table. A component is a name, a table or, from Python, the thing itself."""

    name: str
    strategy: Any = None
    stop: list[Any] | None = None
    measures: list[Any] | None = None
    cutoff: Any = None
    selector: Any = None
    prefilter: PrefilterConfig | None = None
    classifier: Any = None
    regressor: Any = None
    search_classifier: Any = None
    search_regressor: Any = None
    covariates: bool = True
    sensitivity: Rate | None = None
    specificity: Rate | None = None
    sizes: list[Count] = []
    choose_size: bool = False
    grid: dict[str, Any] = {}
    tune: dict[str, Any] = {}

    @field_validator("prefilter", mode="before")
    @classmethod
    def _measure_alone(cls, value: Any) -> Any:
        return value if isinstance(value, dict | PrefilterConfig | None) else {"measure": value}

    @field_validator("stop", "measures", "sizes", mode="before")
    @classmethod
    def _one_or_many(cls, value: Any) -> Any:
        if value is None or isinstance(value, list):
            return value
        return list(value) if isinstance(value, tuple | range) else [value]


def resolve_methods(config: MethodConfig, registry: Registry) -> list[Method]:
    """Return the methods of a table: one for each combination of its `grid` and `sizes`."""
    varied, tuned = grid.flatten(config.grid, "grid"), grid.flatten(config.tune, "tune")
    if config.choose_size and not config.sizes:
        raise InputError("`choose_size` needs the `sizes` to choose from.")
    if config.sizes:
        (tuned if config.choose_size else varied)[grid.SIZE] = sorted(set(config.sizes))
    if both := varied.keys() & tuned.keys():
        raise InputError(f'"{both.pop()}" is in both `grid` and `tune`.')
    table = _given(config, exclude={"sizes", "choose_size", "grid", "tune"})
    methods = []
    for options in grid.combinations(varied):
        if tuned:
            method = _tuned(config, table, options, tuned, registry)
        else:
            method = _with_options(table, options, registry)
        if varied:
            name = "-".join([config.name, *map(describe_value, options.values())])
            method = replace(method, name=name, family=config.name, options=as_data(options))
        methods.append(method)
    return _share_selector_calls(methods)


def modules_of(methods: list[Method], metric: Component, outcome: str) -> list[str]:
    """Return the libraries to import once, before the workers are forked."""
    parts = [part for method in methods for part in method.components()]
    modules = {name for part in parts for name in part.modules()}
    models = (part for part in parts if part.kind in DEFAULTS[outcome])
    predictors = (Predictor(model, 0, response_of(metric, outcome)) for model in models)
    if not all(predictor.fast and predictor.fast_respond for predictor in predictors):
        modules.add("sklearn.base")
    return sorted(name for name in modules if name.partition(".")[0] in LIBRARIES)


def libraries_in(settings: Any) -> set[str]:
    """Return the libraries that import paths name, at any depth, without importing them."""
    if isinstance(settings, MethodConfig | Mapping):
        settings = dict(settings)
        if isinstance(path := settings.get("path"), str):
            return {path.partition(".")[0]}.intersection(LIBRARIES)
        settings = list(settings.values())
    return set().union(*map(libraries_in, settings)) if isinstance(settings, list) else set()


def _given(config: MethodConfig, exclude: set[str]) -> Table:
    """Return the keys that have a value, as a table that can be parsed again."""
    table = {key: value for key, value in config if value is not None and key not in exclude}
    return table | ({"prefilter": dict(config.prefilter)} if config.prefilter else {})


def _tuned(
    config: MethodConfig,
    table: Table,
    fixed: Table,
    tuned: dict[str, list[Any]],
    registry: Registry,
) -> Method:
    """Make one method whose candidates are the combinations of `tuned`."""
    candidates = tuple(
        replace(_with_options(table, fixed | options, registry), options=as_data(options))
        for options in grid.combinations(tuned)
    )
    if config.choose_size and any(candidate.strategy for candidate in candidates):
        raise InputError("`choose_size` works on a filter or a selector, not on a search.")
    if list(tuned) == [grid.SIZE] and config.choose_size:
        spec = _with_options(table, fixed, registry).spec | {"sizes": tuned[grid.SIZE]}
    else:  # the candidates may differ in any key, so each is written out
        spec = {"tune": {grid.METHOD: [candidate.spec for candidate in candidates]}}
    if config.choose_size and "sizes" in spec:
        spec["choose_size"] = True
    # Smaller sizes come first, so the rule takes the smallest that is good enough.
    tuning = Tuning(candidates, one_standard_error="choose_size" in spec, spec=spec)
    return replace(candidates[0], tuning=tuning, options={})


def _with_options(table: Table, options: Table, registry: Registry) -> Method:
    """Resolve a table with some keys replaced. Whole keys are set first, then their options."""
    for path in sorted(options, key=lambda path: (path == grid.SIZE, path.count("."))):
        with error_context(f'"{path}"'):
            if "." in path:
                table = with_defaults(parse_config(MethodConfig, table), registry)
            if path != grid.SIZE:
                table = grid.set_path(table, path, options[path], MethodConfig.model_fields)
    method = _resolve(parse_config(MethodConfig, table), registry)
    return _at_size(method, options) if grid.SIZE in options else method


def with_defaults(config: MethodConfig, registry: Registry) -> Table:
    """Fill in the keys that the outcome, and the strategy or selector, have defaults for."""
    kind = "selector" if config.strategy is None else "strategy"
    lead = getattr(config, kind)
    declared = {} if lead is None else registry.get(kind, lead).trait("defaults", {})
    own = {key: value for key, value in declared.items() if key not in DEFAULTS}
    if registry.outcome != "classes":
        own.pop("classifier", None)
    defaults = DEFAULTS[registry.outcome] | own | declared.get(registry.outcome, {})
    table = defaults | _given(config, exclude=set())
    return ({"cutoff": DEFAULT_CUTOFF} if table.get("measures") else {}) | table


def _resolve(config: MethodConfig, registry: Registry) -> Method:
    """Turn a table without `grid`, `tune` or `sizes` into a method."""
    table, (model_kind,) = with_defaults(config, registry), DEFAULTS[registry.outcome]
    _check_outcome(config, model_kind, registry.outcome)

    def component(key: str, kind: str) -> Component | None:
        return None if table.get(key) is None else registry.get(kind, table[key])

    prefilter = None
    if config.prefilter:
        prefilter = Prefilter(registry.get("measure", config.prefilter.measure), config.prefilter.k)
    rates: Mapping[Any, float] = {r: table[r] for r in ("sensitivity", "specificity") if r in table}
    if len(rates) > 1:
        raise InputError("one threshold gives either a `sensitivity` or a `specificity`.")
    method = Method(
        name=config.name,
        strategy=component("strategy", "strategy"),
        selector=component("selector", "selector"),
        model=registry.get(model_kind, table[model_kind]),
        search_model=component(f"search_{model_kind}", model_kind),
        stop=tuple(registry.get("stop rule", rule) for rule in table.get("stop", ())),
        measures=tuple(registry.get("measure", each) for each in table.get("measures", ())),
        cutoff=component("cutoff", "cutoff"),
        prefilter=prefilter,
        covariates=config.covariates,
        operating_point=next((OperatingPoint(*each) for each in rates.items()), None),
    )
    _check_combination(method)
    return method


def _check_outcome(config: MethodConfig, model_kind: str, outcome: str) -> None:
    for_classes = "classifier", "search_classifier", "sensitivity", "specificity"
    for key in ("regressor", "search_regressor") if model_kind == "classifier" else for_classes:
        if getattr(config, key) is not None:
            advice = f" Name a `{model_kind}`." if key.endswith(("classifier", "regressor")) else ""
            raise InputError(f'`{key}` does not serve the outcome "{outcome}".{advice}')


def _check_combination(method: Method) -> None:
    strategy, measures = method.strategy, method.measures
    if method.selector and (strategy or measures):
        raise InputError("a `selector` works alone: leave out `strategy` and `measures`.")
    if not (method.selector or strategy or measures):
        raise InputError("give `measures`, a `strategy` or a `selector`.")
    if method.cutoff and not measures:
        raise InputError("a `cutoff` needs `measures` to cut.")
    if method.stop and not strategy:
        raise InputError("`stop` needs a `strategy` to stop.")
    if method.search_model and not strategy:
        raise InputError(f"`search_{method.model.kind}` needs a `strategy` that searches.")
    if strategy and strategy.trait("space") == "weights" and not measures:
        raise InputError(f"{strategy.label} searches the weights of measures: give `measures`.")
    if strategy and strategy.trait("space") == "subsets" and measures:
        raise InputError(
            f"{strategy.label} searches subsets and takes no `measures`. "
            "To narrow its features with one, use `prefilter`."
        )


def _at_size(method: Method, options: Table) -> Method:
    """Set the option of the one component that decides the size."""
    field = "selector" if method.selector else "cutoff" if method.cutoff else "strategy"
    option = "max_features" if field == "strategy" else "k"
    component = getattr(method, field)
    if option not in options_of(component.function):
        raise InputError(f'`sizes` sets the option "{option}", which {component.label} lacks.')
    if f"{field}.{option}" in options:
        raise InputError(f'"{field}.{option}" is the size, which `sizes` or "size" varies already.')
    return replace(method, **{field: component.with_options(**{option: options[grid.SIZE]})})


def _share_selector_calls(methods: list[Method]) -> list[Method]:
    """Let the sizes of a selector that ranks its features share one call."""

    def identity_without_k(method: Method) -> object:
        selector = method.selector
        if selector and selector.trait("ranking") and selector.spec.get("k"):
            return selector.with_options(k=None).identity
        return None

    largest: dict[object, int] = {}
    for method in (variant for each in methods for variant in each.variants):
        if method.selector and (key := identity_without_k(method)):
            largest[key] = max(largest.get(key, 0), method.selector.spec["k"])

    def shared(method: Method) -> Method:
        if method.tuning:
            candidates = tuple(map(shared, method.tuning.candidates))
            return replace(method, tuning=method.tuning._replace(candidates=candidates))
        return replace(method, largest_k=largest.get(identity_without_k(method)))

    return list(map(shared, methods))
