"""The data options: the keys of `[[datasets]]`, the keywords of `harness.load`, and the flags."""

import math
import os
from collections.abc import Container
from fnmatch import fnmatchcase
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, FiniteFloat, model_validator

from harness.data.spellings import fold


def _as_text(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if getattr(value, "ndim", 0) or isinstance(value, tuple):
        raise ValueError("it takes a name. Put the values in a data frame, and name their column.")
    if hasattr(value, "item"):  # a numpy scalar
        value = value.item()
    return str(value) if isinstance(value, int | float) else value


def _as_list(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    return value if isinstance(value, list | tuple | set) else [value]


_ANY_CASE = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)

Text: TypeAlias = Annotated[str, BeforeValidator(_as_text)]
TextList: TypeAlias = Annotated[list[Text], BeforeValidator(_as_list)]


class DataOptions(BaseModel):
    """What to take from a source. Whatever is left at None is worked out from the file."""

    model_config = ConfigDict(extra="forbid", defer_build=True)

    labels: Text | None = None
    target: Text | None = None
    outcome: Annotated[Literal["classes", "continuous", "survival"] | None, _ANY_CASE] = None
    event: Text | None = None
    horizon: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    groups: Text | None = None
    covariates: TextList = []
    study: Text | None = None
    split: Text | None = None
    test: Text | None = None
    test_labels: Text | None = None
    positive: Text | None = None
    transform: Annotated[list[Any], BeforeValidator(_as_list)] = []
    classes: TextList = []
    drop_unlabelled: bool = False
    include: TextList = []
    exclude: TextList = []
    keep: TextList = []
    annotations: TextList = []
    recode: dict[Text, FiniteFloat | Literal["NA"]] = {}

    format: str | None = None
    samples_in: Annotated[Literal["rows", "columns"] | None, _ANY_CASE] = None
    header: bool | None = None
    skip_rows: Annotated[int, Field(ge=0)] | None = None
    delimiter: Annotated[str, Field(min_length=1)] | None = None
    decimal: Literal[".", ","] | None = None
    ids: Text | None = None
    sample_columns: TextList = []
    feature_column: Text | None = None
    value_column: Text | None = None
    label_ids: Text | None = None
    label_header: bool | None = None
    sheet: Text | None = None
    label_sheet: Text | None = None
    matrix: Text | None = None
    platform: Text | None = None
    max_gb: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None

    @property
    def declared_outcome(self) -> str:
        """The kind of target that the options ask for. It is never guessed from the values."""
        return self.outcome or ("survival" if self.event else "classes")

    @property
    def transforms(self) -> list[Any]:
        """The entries of `transform` without "none", which says that the values are as meant."""
        return [each for each in self.transform if each not in ("none", {"name": "none"})]

    @property
    def group_column(self) -> str | None:
        """The annotation that `groups` names. "none" says that the samples are independent."""
        return None if self.groups is None or self.groups.lower() == "none" else self.groups

    @model_validator(mode="after")
    def _check_roles(self) -> Self:
        outcome = self.declared_outcome
        if self.event and outcome != "survival":
            raise ValueError(f'`event` is for survival, and `outcome` is "{outcome}".')
        if self.classes and outcome == "continuous":
            raise ValueError(f'`classes` does not serve the outcome "{outcome}".')
        if self.positive and outcome == "continuous":
            raise ValueError("a quantity has no `positive` class.")
        if self.split and self.test:
            raise ValueError("give the test set by `split` or by `test`, not by both.")
        if self.test_labels and not self.test:
            raise ValueError("`test_labels` needs the `test` file that it labels.")
        return self

    def recoded(self, word: str) -> float | None:
        """Return the value that `recode` gives a word, in any letter case, or None."""
        for key, value in self.recode.items():
            if key.casefold() == word.casefold():
                return math.nan if value == "NA" else value
        return None


def is_listed(name: str, entries: list[str]) -> bool:
    """Tell whether an option's entries name this column. In them, * stands for anything."""
    return any(
        fold(name) == entry or ("*" in entry and fnmatchcase(fold(name), entry))
        for entry in map(fold, split_commas(entries, [name]))
    )


def split_commas(entries: list[str], known: Container[str]) -> list[str]:
    """Let one entry list several names, unless a name itself has those commas."""
    return [
        name.strip()
        for entry in entries
        for name in ([entry] if entry in known else entry.split(","))
    ]
