"""`harness.measure`: a measure by name, for use on your own arrays."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypeAlias

from numpy.typing import ArrayLike

from harness.core.data.sparse import as_matrix, is_sparse
from harness.core.measures.compute import score_features
from harness.errors import InputError
from harness.plugins.component import Component
from harness.plugins.registry import Registry
from harness.typing import Floats

ComponentSpec: TypeAlias = str | Mapping[str, object] | Callable[..., object]
"""A component's name, a dict of `name` and options, or the function itself."""


def measure(
    name: ComponentSpec,
    *,
    outcome: Literal["classes", "continuous", "survival"] = "classes",
    plugins: Iterable[str | Path] = (),
    **options: object,
) -> Callable[[ArrayLike, ArrayLike], Floats]:
    """Return a measure as a function that scores the features of your own arrays.

    Parameters
    ----------
    name : str, dict or callable
        A measure's name, a dict of `name` and options, or the function itself.
        `harness plugins` lists the names.
    outcome : {"classes", "continuous", "survival"}, default "classes"
        What `y` holds: a class of any type, a quantity, or scikit-survival's records.
    plugins : list of str or Path, optional
        Plugin files to load.
    **options
        The measure's own options, such as `bins=3`.

    Returns
    -------
    callable
        `f(X, y)` gives one raw score for each feature, and higher is better. `X` is samples ×
        features. Missing cells take their feature's median, and a constant feature scores 0.

    Examples
    --------
    >>> data = harness.load("bundled:colon")
    >>> harness.measure("spearman")(data.X, data.y).shape
    (2000,)
    """
    spec = (dict(name) if isinstance(name, Mapping) else {"name": name}) | options
    registry = Registry(plugins)
    named = [c for c in registry.components if (c.kind, c.name) == ("measure", spec.get("name"))]
    if named and outcome not in (served := [kind for each in named for kind in each.outcomes]):
        ways = " or ".join(f'`outcome="{kind}"`' for kind in served)
        raise InputError(f'{named[0].label} does not serve the outcome "{outcome}". Give {ways}.')
    component = registry.for_outcome(outcome).get("measure", spec if options else name)
    return partial(_score, component, outcome)


def _score(component: Component, outcome: str, X: ArrayLike, y: ArrayLike) -> Floats:
    values: Any = as_matrix(X) if is_sparse(X) else X
    return score_features(component, values, y, outcome)
