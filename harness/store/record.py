"""A stored run as plain data: all that reports and comparisons may know.

The store and `results.json` are both read into these classes. A field with a default may be absent
from either, so adding one needs no new format.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from math import fsum, isfinite
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

import numpy as np

from harness._utils.text import format_number
from harness.core.data.continuous import Continuous
from harness.core.data.survival import Survival
from harness.core.data.target import Classes, Target
from harness.core.job import JobResult
from harness.core.resampling.splitters import Splitter, splitter_from_spec
from harness.plugins.objects import describe_value
from harness.store.frames import table_rows

if TYPE_CHECKING:
    import pandas

_TAKEN_COLUMNS = "method", "size", "sensitivity", "specificity"
"""Paths of a grid that also name a column of figures. The last two may be metrics."""


@dataclass(frozen=True, repr=False)
class DatasetRecord:
    """A data set without its values. `results.json` keeps only the name, source and digest."""

    name: str
    source: str = ""
    digest: str = ""
    """SHA-256 of the values, labels, groups and ids as they were read."""
    options: dict[str, Any] = field(default_factory=dict)
    """The data options as the suite gave them. Paths are relative to `SuiteRecord.folder`."""
    layout: dict[str, Any] = field(default_factory=dict)
    """The options that say how the file was read, whether given or worked out."""
    samples: list[str] = field(default_factory=list)
    features: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    outcome: str = "classes"
    """The kind of its target."""
    classes: list[str] = field(default_factory=list)
    y: list[Any] = field(default_factory=list)
    """For each sample: its index in `classes`, its quantity, or a pair of event and time."""
    horizon: float | None = None
    """For survival, the time by which the probability of the event is predicted."""
    covariates: list[str] = field(default_factory=list)
    """The annotations that join every model."""
    groups: list[str] | None = None
    positive: str | None = None
    split: dict[str, Any] = field(default_factory=dict)
    """The spec of its outer splitter."""
    include: list[int] = field(default_factory=list)
    relevant: list[int] = field(default_factory=list)
    missing: int = 0
    transform: list[dict[str, Any]] = field(default_factory=list)
    credit: str = ""
    notes: list[str] = field(default_factory=list)
    chance: float | None = None
    """The score, by the suite's metric, that can be had without any feature."""
    findings: dict[str, str] = field(default_factory=dict)
    """What the checks found before the work: a sentence for each kind, such as "replicates"."""
    protected: bool = False
    """Whether those checks were allowed to act. False under `paper` and in format 1."""
    batch: str | None = None
    """The annotation by which a second estimate holds out whole batches."""
    repeats_dataset: str | None = None
    """If this record is such a second estimate, the name of the original data set."""

    def __repr__(self) -> str:
        return f"DatasetRecord({self.name!r})"

    @cached_property
    def splitter(self) -> Splitter:
        return splitter_from_spec(self.split)

    @cached_property
    def target(self) -> Target:
        """The outcomes of all its samples."""
        if self.outcome == Survival.kind:
            events, times = np.array(self.y, np.float64).T
            return Survival.from_times(times, events, self.horizon)
        if self.outcome == Continuous.kind:
            return Continuous(np.array(self.y, np.float64))
        return Classes(np.array(self.y, np.int64), tuple(self.classes), self.positive)

    @cached_property
    def column_of(self) -> dict[str, int]:
        """Each feature's column, by its id."""
        return {feature: column for column, feature in enumerate(self.features)}

    @cached_property
    def label_of(self) -> dict[str, Any]:
        """Each sample's class or other outcome, by its id."""
        if not self.classes:
            return dict(zip(self.samples, self.y, strict=True))
        return {
            sample: self.classes[code] for sample, code in zip(self.samples, self.y, strict=True)
        }


@dataclass(frozen=True)
class MethodRecord:
    name: str
    spec: dict[str, Any] = field(default_factory=dict)
    """Its components with every option written out; valid as a `[[methods]]` table."""
    family: str | None = None
    """The name of the `[[methods]]` table, if that gave several methods."""
    options: dict[str, Any] = field(default_factory=dict)
    """What sets it apart within its family, such as `size`."""
    versions: dict[str, str] = field(default_factory=dict)
    """Of the installed plugins and imported libraries that it uses, by distribution."""

    def option(self, path: str) -> Any:
        """Return one of `options` for a table's cell: a number or a short text, or else None."""
        value = self.options.get(path)
        return describe_value(value) if isinstance(value, dict | list) else value


@dataclass(frozen=True)
class MetricRecord:
    name: str
    pooled: bool = True
    """Whether it is taken over a repeat's pooled predictions, and not fold by fold."""
    higher_is_better: bool = True
    low: float | None = None
    high: float | None = None
    """The bounds of its scores, where it has any."""

    @property
    def has_units(self) -> bool:
        """Whether its scores may be in the outcome's units, as RMSE is, and so of any size."""
        return self.high is None

    def format(self, score: float | None, digits: int = 3) -> str:
        """Write a score, or a difference of scores. None gives an empty text."""
        return "" if score is None else format_number(score, digits, significant=self.has_units)


@dataclass(frozen=True)
class SuiteRecord:
    name: str
    seed: int | None
    protocol: dict[str, Any]
    """The keys of `[protocol]`, with the defaults filled in."""
    metrics: list[MetricRecord]
    """The one that searches maximise and tests compare, then any that are also reported."""
    plugins: list[str] = field(default_factory=list)
    folder: str = "."
    """Where the suite's relative paths start, as a path from the run's folder."""
    text: str = ""
    """The suite file, or empty if there was none."""
    control: str | None = None
    """The method that every other is tested against."""

    @property
    def metric(self) -> MetricRecord:
        return self.metrics[0]


@dataclass(frozen=True)
class Launch:
    """One start of the run: the first, or a resume."""

    started: str = ""
    """ISO 8601, in UTC."""
    versions: dict[str, str] = field(default_factory=dict)
    platform: str = ""
    processor: str = ""
    machine: str | None = None
    """A hash that is equal only for runs on one machine."""
    executor: str | None = None
    workers: int = 0
    commit: str | None = None
    """Of the git checkout that holds the suite, if any."""
    seconds: float | None = None
    """Wall time, without start-up and reports. None if it was killed."""


@dataclass(slots=True)
class Fold(JobResult):
    """A finished job on the true labels, with ids and labels in place of indices."""

    repeat: int = 0
    fold: int = 0
    reused: bool = False
    """Whether it, and so its timing, comes from an earlier launch."""


class Failure(NamedTuple):
    shuffle: int
    """0 for the true labels."""
    repeat: int
    fold: int
    error: str
    """A line that names the cause, then the traceback."""


@dataclass(repr=False)
class Result:
    """One method on one data set.

    Attributes
    ----------
    dataset, method : record
        Each has a `name`. `method.spec` holds every option, and `method.versions` the versions
        of the plugins and libraries that it uses.
    status : {"ok", "failed", "unfinished"}
    error : str or None
        Why the status is not "ok".
    score : float or None
        The suite's metric, averaged over the repeats. None unless every job is done, because a
        mean over the jobs that survived would be biased.
    metrics : dict of str to float
        The same for each of the suite's metrics.
    studies : dict of str to float
        With `study`, the score on each study while it was held out.
    by_batch : Result or None
        Where a batch predicts the target, the same method with whole batches held out.
    repeat_scores, shuffled_scores : list of float
        One score for each complete repeat, and for each complete shuffle of the labels.
    search_score : float or None
        The mean of the searches' own best scores, which is optimistic.
    size, recovery : float or None
        The mean number of selected features and, on synthetic data, the mean share of the
        relevant features among them.
    evaluations, cost, cpu_seconds : number
        The points scored, the sum of their subsets' sizes, and the CPU time.
    folds : list
        The finished jobs on the true labels. Each has the fields of a fold in `results.json`,
        such as `repeat`, `fold`, `selected`, `test`, `predicted`, `scores` and `probabilities`.
    failures : list
        The failed jobs, each with its `shuffle`, `repeat`, `fold` and `error`.
    """

    dataset: DatasetRecord
    method: MethodRecord
    status: str
    error: str | None = None
    score: float | None = None
    metrics: dict[str, float] = field(default_factory=dict)
    studies: dict[str, float] = field(default_factory=dict)
    repeat_scores: list[float] = field(default_factory=list)
    shuffled_scores: list[float] = field(default_factory=list)
    evaluations: int = 0
    cpu_seconds: float = 0.0
    reused: bool = False
    folds: list[Fold] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    jobs: int = 0
    done: int = 0
    """How many jobs it takes and how many are finished, those on shuffled labels included."""
    influence: list[float] = field(default_factory=list)
    """By how much `score` falls without each sample or group. May be empty for a lone method."""
    by_batch: "Result | None" = None

    @classmethod
    def from_jobs(
        cls,
        dataset: DatasetRecord,
        method: MethodRecord,
        *,
        jobs: int,
        done: int,
        folds: list[Fold],
        failures: list[Failure],
        repeat_scores: dict[str, list[float]],
        shuffled_scores: list[float],
        studies: dict[str, float] | None = None,
    ) -> Self:
        """Sum up the jobs. `repeat_scores` has a list for each metric, the main one first."""
        main = next(iter(repeat_scores.values()))
        result = cls(
            dataset,
            method,
            "ok",
            repeat_scores=main,
            shuffled_scores=shuffled_scores,
            evaluations=sum(fold.evaluations for fold in folds),
            cpu_seconds=fsum(fold.cpu_seconds for fold in folds),
            reused=any(fold.reused for fold in folds),
            folds=folds,
            failures=failures,
            jobs=jobs,
            done=done,
        )
        if failures:
            result.status, result.error = "failed", failures[0].error
        elif done < jobs:
            result.status = "unfinished"
            result.error = f"The run is unfinished: {done} of {jobs} jobs are done."
        else:
            result.score, result.studies = fmean(main), studies or {}
            complete = {
                name: each for name, each in repeat_scores.items() if len(each) == len(main)
            }
            result.metrics = {name: fmean(scores) for name, scores in complete.items()}
        return result

    def __repr__(self) -> str:
        state = self.status if self.score is None else f"score={format_number(self.score)}"
        return f"Result({self.dataset.name!r}, {self.method.name!r}, {state})"

    @property
    def fault(self) -> str | None:
        """Why the result has no usable score, or None if it has one."""
        if self.status != "ok":
            cause = (self.error or "").partition("\n")[0]
            return self.status + (f" ({cause})" if cause else "")
        if self.score is None or not isfinite(self.score):
            return "has no score" if self.score is None else f"scored {self.score}"
        return None

    @property
    def search_score(self) -> float | None:
        return _mean(fold.search_score for fold in self.folds if fold.search_score is not None)

    @property
    def size(self) -> float | None:
        return _mean(len(fold.selected) for fold in self.folds)

    @property
    def recovery(self) -> float | None:
        relevant = {self.dataset.features[column] for column in self.dataset.relevant}
        found = _mean(len(relevant.intersection(fold.selected)) for fold in self.folds)
        return found / len(relevant) if relevant and found is not None else None

    @property
    def cost(self) -> float:
        return fsum(fold.cost for fold in self.folds)


@dataclass(repr=False)
class Run:
    """A run of a suite, finished or not, as `harness.run` and `harness.open_run` return it.

    Attributes
    ----------
    results : list of Result
        Every data set with every method, in the suite's order.
    ok : bool
        Whether every job has finished without a failure.
    optimistic : bool
        Whether the scores come from samples that the selection had seen.
    folder : Path
        Where it is stored.
    suite, datasets, methods, launches : records
        The settings, the data sets without their values, each method with all its options, and
        the versions and machine of each start.

    Examples
    --------
    >>> run = harness.run("nightly", out="somewhere")
    >>> [(result.method.name, result.score) for result in run.results]
    """

    suite: SuiteRecord
    launches: list[Launch]
    datasets: list[DatasetRecord]
    methods: list[MethodRecord]
    results: list[Result]
    attachments: dict[str, Any] = field(default_factory=dict)
    """What other commands stored with the run, such as a panel."""
    folder: Path = Path()

    def __repr__(self) -> str:
        shape = f"datasets={len(self.datasets)}, methods={len(self.methods)}"
        return f"Run({self.suite.name!r}, {shape}, ok={self.ok}, folder={str(self.folder)!r})"

    @property
    def optimistic(self) -> bool:
        return bool(self.suite.protocol["kind"] == "paper")

    @property
    def score_label(self) -> str:
        """The metric's name, marked if the scores are optimistic."""
        return self.suite.metric.name + (" (optimistic)" if self.optimistic else "")

    @property
    def ok(self) -> bool:
        return all(result.status == "ok" for result in self.all_results)

    @property
    def all_results(self) -> list[Result]:
        """The results, each followed by its second estimate if it has one."""
        return [each for result in self.results for each in (result, result.by_batch) if each]

    @property
    def launch(self) -> Launch:
        """The latest launch."""
        return self.launches[-1] if self.launches else Launch()

    def result(self, dataset: str, method: str) -> Result:
        """Return the result of a method on a data set, each given by name."""
        return self.by_names[dataset, method]

    def to_frame(
        self,
        table: Literal["results", "folds", "predictions", "features", "fronts", "log"] = "results",
    ) -> "pandas.DataFrame":
        """Return one of the run's tables as a data frame. It needs pandas.

        Parameters
        ----------
        table : str, default "results"
            "results" has a row for each data set and method, with a column for each metric.
            The others have a `repeat` and a `fold`: "folds" has each job's figures and what `tune`
            chose, "predictions" each held-out sample, "features" each selected feature's rank
            and score, "fronts" each subset of a Pareto front, and "log" what a strategy logged.

        Returns
        -------
        pandas.DataFrame
            It starts with `dataset`, `method` and a column for each path of a `grid`.

        Examples
        --------
        >>> run = harness.open_run("somewhere")
        >>> run.to_frame().pivot(index="method", columns="dataset", values="score")
        """
        import pandas

        return pandas.DataFrame(table_rows(self, table))

    @property
    def option_columns(self) -> dict[str, str]:
        """The path of each option that a grid varies, by the name of its column in tables."""
        paths = (path for method in self.methods for path in method.options)
        return {f"grid.{path}" if path in _TAKEN_COLUMNS else path: path for path in paths}

    @cached_property
    def by_names(self) -> dict[tuple[str, str], Result]:
        """The results, by the names of their data set and method."""
        return {(result.dataset.name, result.method.name): result for result in self.results}


def _mean(values: Iterable[float]) -> float | None:
    values = list(values)
    return fmean(values) if values else None
