"""A method with its data, ready to be run or refitted."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from harness._utils.config import parse_config
from harness.core.data.dataset import Dataset
from harness.data.classes import check_target
from harness.data.load import read_dataset
from harness.data.options import DataOptions
from harness.errors import error_context
from harness.panel.combine import COMBINATION, Combination, read_combined
from harness.panel.format import Origin
from harness.plugins.objects import as_data
from harness.plugins.registry import Registry
from harness.suite.plan import Plan, make_plan
from harness.suite.reading import SuiteFile
from harness.suite.schema import DatasetConfig, Suite


@dataclass(frozen=True)
class PanelPlan:
    """A plan whose first method makes the panel, and its data set, with the annotations."""

    plan: Plan
    _without_values: Dataset
    """The values are held by the plan alone, so that they can move to shared memory."""

    @property
    def dataset(self) -> Dataset:
        return replace(self._without_values, X=self.plan.problems[self.plan.datasets[0].name].X)

    @property
    def origin(self) -> Origin:
        dataset, method = self.plan.datasets[0], self.plan.methods[0]
        protocol = self.plan.settings.model_dump(exclude={"timeout", "shuffles", "metrics"})
        return Origin(
            dataset=dataset.name,
            digest=dataset.digest,
            method=method.name,
            spec=as_data(method.spec),
            seed=self.plan.protocol.seed,
            protocol=as_data(protocol),
        )


def read_training_set(
    config: DatasetConfig,
    registry: Registry,
    folder: Path = Path(),
    protect: bool = True,
    more: Combination | None = None,
) -> Dataset:
    """Read the data unless it is loaded already, and check that a panel can be made of it."""
    dataset = config.source
    if more:
        dataset = read_combined(config, more, registry, folder)
    elif not isinstance(dataset, Dataset):
        dataset = read_dataset(config.source, config, registry, folder, protect=protect)
    with error_context(config.source_name):
        check_target(dataset)
        for step in dataset.transform:
            registry.get("transform", as_data(step))  # a panel can carry only a name
    return dataset


def plan_panel(
    suite: Mapping[str, Any],
    config: DatasetConfig,
    dataset: Dataset,
    label: str,
    folder: Path = Path(),
    protect: bool = True,
    more: Combination | None = None,
) -> PanelPlan:
    """Plan a suite for the one data set that was read by `config`. `label` starts any error."""
    datasets = [{"name": config.name, "source": dataset}]
    source = SuiteFile(parse_config(Suite, {**suite, "datasets": datasets}), folder, label)
    plan = make_plan(source, protect=protect)
    # The run keeps where the data came from, so that `export` can read it again.
    options = config.model_dump(include=set(DataOptions.model_fields), exclude_defaults=True)
    if more:
        options[COMBINATION] = more.stored
    plan.datasets[0] = replace(
        plan.datasets[0], source=config.source_name, options=as_data(options)
    )
    plan.source.suite.datasets.clear()  # or it would keep the values alive
    return PanelPlan(plan, replace(dataset, X=np.empty((0, 0))))
