"""Honest, fast benchmarking of feature selection on wide data.

Public names are imported on first use, so that `import harness` stays instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from harness._api import measure as measure
    from harness._selector import Selector as Selector
    from harness.core.data.dataset import Dataset as Dataset
    from harness.core.data.subsets import Subsets as Subsets
    from harness.core.measures.block import Block as Block
    from harness.core.measures.featurewise import featurewise as featurewise
    from harness.core.resampling.folds import Folds as Folds
    from harness.core.response import Responses as Responses
    from harness.core.search.progress import Progress as Progress
    from harness.core.search.search import Proposals as Proposals
    from harness.core.search.spaces import Subset as Subset
    from harness.core.search.spaces import SubsetSpace as SubsetSpace
    from harness.core.search.spaces import Weights as Weights
    from harness.core.search.spaces import WeightSpace as WeightSpace
    from harness.data.contents import Contents as Contents
    from harness.data.load import load as load
    from harness.data.source import Source as Source
    from harness.errors import InputError as InputError
    from harness.hookspecs import hookimpl as hookimpl
    from harness.kernels import kernel as kernel
    from harness.panel.panel import Panel as Panel
    from harness.panel.select import select as select
    from harness.plugins.component import Component as Component
    from harness.plugins.component import traits as traits
    from harness.runner.run_suite import run as run
    from harness.store.record import Result as Result
    from harness.store.record import Run as Run
    from harness.store.results import open_run as open_run
    from harness.typing import Count as Count
    from harness.typing import Positive as Positive
    from harness.typing import Share as Share

_PUBLIC = {
    "_api": ["measure"],
    "_selector": ["Selector"],
    "core.data.dataset": ["Dataset"],
    "core.data.subsets": ["Subsets"],
    "core.measures.block": ["Block"],
    "core.measures.featurewise": ["featurewise"],
    "core.resampling.folds": ["Folds"],
    "core.response": ["Responses"],
    "core.search.progress": ["Progress"],
    "core.search.search": ["Proposals"],
    "core.search.spaces": ["Subset", "SubsetSpace", "WeightSpace", "Weights"],
    "data.contents": ["Contents"],
    "data.load": ["load"],
    "data.source": ["Source"],
    "errors": ["InputError"],
    "hookspecs": ["hookimpl"],
    "kernels": ["kernel"],
    "panel.panel": ["Panel"],
    "panel.select": ["select"],
    "plugins.component": ["Component", "traits"],
    "runner.run_suite": ["run"],
    "store.record": ["Result", "Run"],
    "store.results": ["open_run"],
    "typing": ["Count", "Positive", "Share"],
}
_HOMES = {name: module for module, names in _PUBLIC.items() for name in names}


def __dir__() -> list[str]:
    return sorted(_HOMES)


if not TYPE_CHECKING:
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'harness' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"harness.{_HOMES[name]}"), name)
        return globals()[name]
