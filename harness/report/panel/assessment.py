"""The interface through which reports score predictions, for every kind of outcome."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from harness.analysis.significance import INFLATION
from harness.core.data.target import Target
from harness.report.document import Block, Figure
from harness.report.panel.estimates import Estimate
from harness.typing import Floats, Ints

_Target = TypeVar("_Target", bound=Target)


class Assessment(ABC):
    """The scores, tables, figures and sentences on a run's held-out samples, or on a cohort."""

    @property
    @abstractmethod
    def estimates(self) -> dict[str, Estimate]:
        """The scores, by the names of their metrics."""

    @abstractmethod
    def figures(self) -> list[Figure]: ...

    def details(self) -> Iterator[Block]:
        """Yield what follows the table of scores."""
        yield from ()

    def findings(self) -> Iterator[str]:
        """Yield results other than scores, such as a hazard ratio, as sentences."""
        yield from ()

    @abstractmethod
    def describe_goal(self) -> str:
        """Say what the panel does, in words that can follow "to"."""

    def explain_scores(self) -> str:
        return "Chance is the score of giving every sample the same prediction."

    @abstractmethod
    def describe_statistics(self, unit: str) -> Iterator[str]:
        """Yield the sentences of a methods section. `unit` is "sample" or "group"."""


@dataclass(frozen=True, eq=False)
class NumberAssessment(Assessment, Generic[_Target]):
    """Predicted quantities or risks, with one row for each prediction."""

    truth: _Target
    predicted: Floats
    units: Ints
    """A code for each row's sample or group. Only rows of different units are independent."""
    name: str | None = None
    """The column that held the quantity or the time."""
    samples: Ints | None = None
    folds: Ints | None = None
    """In cross-validation, a code for each row's sample, and for the model that predicted it."""

    @property
    def inflation(self) -> float:
        """The factor on a variance, which allows for predictions that share training samples."""
        return 1 if self.folds is None else INFLATION

    @property
    def first_rows(self) -> Ints:
        """The row of each sample's first prediction."""
        if self.samples is None:
            return np.arange(len(self.truth))
        return np.unique(self.samples, return_index=True)[1]
