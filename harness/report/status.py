"""The progress that a run sends to its live view."""

import logging
from dataclasses import dataclass, field

from harness._utils.text import printable


@dataclass
class DatasetStatus:
    """The progress on one data set."""

    jobs: int = 0
    done: int = 0
    """Finished or failed."""
    failed: int = 0
    best: tuple[float, str] | None = None
    """The highest mean score over the repeats that are complete, and its method."""
    searching: tuple[float, str] | None = None
    """The highest own score of a search under way: optimistic."""


@dataclass
class Status:
    """The progress of a whole run."""

    datasets: dict[str, DatasetStatus] = field(default_factory=dict)
    reused: int = 0
    workers: int = 0
    busy: int = 0
    compiling: bool = False
    evaluations: int = 0
    seconds: float = 0.0
    seconds_left: float | None = None
    fraction: float = 0.0

    @property
    def jobs(self) -> int:
        return sum(each.jobs for each in self.datasets.values())

    @property
    def done(self) -> int:
        return sum(each.done for each in self.datasets.values())

    @property
    def failed(self) -> int:
        return sum(each.failed for each in self.datasets.values())


class View:
    """Receives the progress of a run. This base class only logs the findings."""

    def found(self, findings: list[str]) -> None:
        """Receive the findings about the data, before any work starts."""
        for text in findings:
            logging.getLogger("harness").warning(printable(text))

    def begin(self, title: str, optimistic: bool) -> None:
        """Receive the run's title, just before the workers start."""

    def show(self, status: Status) -> None:
        """Receive the progress, a few times a second."""

    def failed(self, job: str, cause: str) -> None:
        """Receive a failed job and its cause."""
