"""The schema of a suite file."""

import os
import reprlib
from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from annotated_types import Ge, MinLen
from pydantic import field_validator, model_validator

from harness._utils.config import Config
from harness.core.data.dataset import IN_MEMORY, Dataset
from harness.core.resampling.splitters import HoldOut, NoSplit, Splitter, cross_validation
from harness.data.options import DataOptions, TextList
from harness.errors import InputError
from harness.suite.methods import MethodConfig, Rate
from harness.typing import Count, Positive

FoldCount = Annotated[int, Ge(2)] | Literal["loo"]
DEFAULT_FOLDS = 5


class ProtocolConfig(Config):
    """The `[protocol]` table."""

    kind: Literal["nested", "paper"] = "nested"
    folds: FoldCount = DEFAULT_FOLDS
    holdout: Rate | None = None
    repeats: Count = 3
    inner_folds: FoldCount = 5
    metric: Any = None
    metrics: list[Any] = []
    timeout: Positive | None = None
    shuffles: Annotated[int, Ge(0)] = 0

    @field_validator("kind", "folds", "inner_folds", mode="before")
    @classmethod
    def _in_any_case(cls, value: Any) -> Any:
        return value.strip().casefold() if isinstance(value, str) else value

    @model_validator(mode="after")
    def _check_one_way_of_splitting(self) -> Self:
        if self.holdout and self.kind == "paper":
            raise ValueError("`holdout` sets samples aside, and the paper protocol does not.")
        if self.holdout and self.folds != DEFAULT_FOLDS:
            raise ValueError("give either `folds` or `holdout`.")
        return self

    @property
    def outer(self) -> Splitter:
        if self.kind == "paper":
            return NoSplit()
        return HoldOut(self.holdout) if self.holdout else cross_validation(self.folds)

    @property
    def inner(self) -> Splitter:
        return cross_validation(self.inner_folds)

    def with_metric(self, default: str) -> Self:
        """Return the settings with the outcome's default metric, unless they name one."""
        return self.model_copy(update={"metric": self.metric or default})


class DatasetConfig(DataOptions):
    """A `[[datasets]]` table."""

    name: str
    source: Any
    """A path or an address or, from Python, a `Dataset` or anything else that `load` takes."""

    @field_validator("source")
    @classmethod
    def _check_source(cls, source: Any) -> Any:
        if source is None or isinstance(source, int | float | list | dict):
            raise ValueError(f"should be a path or an address, not {reprlib.repr(source)}.")
        return os.fspath(source) if isinstance(source, os.PathLike) else source

    @model_validator(mode="after")
    def _check_nothing_left_to_read(self) -> Self:
        given = sorted(self.model_fields_set - {"name", "source"})
        if given and isinstance(self.source, Dataset):
            raise ValueError(
                f'"{self.name}" is already loaded, so give `{given[0]}` to `harness.load`.'
            )
        return self

    @property
    def source_name(self) -> str:
        """The source as text, for errors and for the stored record."""
        if isinstance(self.source, str):
            return self.source
        return f"{IN_MEMORY}{type(self.source).__name__}"


class Suite(Config):
    name: str
    seed: int = 0
    plugins: TextList = []
    control: str | None = None
    protocol: ProtocolConfig = ProtocolConfig()
    datasets: Annotated[list[DatasetConfig], MinLen(1)]
    methods: Annotated[list[MethodConfig], MinLen(1)]


def check_unique(what: str, names: Iterable[str]) -> None:
    """Refuse a name that occurs twice."""
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f'{count} {what}s are named "{name}". Give each its own name.')
