"""Scores, intervals and tests of the methods on one data set."""

from dataclasses import dataclass
from functools import cached_property
from math import inf
from statistics import fmean, stdev

import numpy as np

from harness.analysis import significance
from harness.analysis.comparison import Comparison, Evidence, compare_by_t
from harness.analysis.optimism import corrected_best
from harness.analysis.significance import DIGITS
from harness.analysis.stability import Stability, stability
from harness.core.resampling.splitters import Interval, KFold
from harness.store.record import DatasetRecord, MetricRecord, Result, Run
from harness.typing import Floats, Ints


def sign_of(metric: MetricRecord) -> int:
    """Return −1 for a loss and otherwise 1. A score times this is a merit: higher is better."""
    return 1 if metric.higher_is_better else -1


def clip_score(score: float, metric: MetricRecord) -> float:
    low = -inf if metric.low is None else metric.low
    return min(max(score, low), inf if metric.high is None else metric.high)


def has_one_test_set(dataset: DatasetRecord, run: Run) -> bool:
    """Tell whether all the scores come from the same held-out samples, as with a fixed split."""
    splitter = dataset.splitter
    is_single = splitter.count(len(dataset.samples)) * run.suite.protocol["repeats"] == 1
    return splitter.interval is Interval.SAMPLES or (splitter.holds_out and is_single)


class Entry:
    """A finished result, with the figures that are derived from it."""

    def __init__(self, result: Result, run: Run) -> None:
        assert result.score is not None and result.size is not None
        self.result, self.name = result, result.method.name
        self.score, self.size = result.score, result.size
        self.sign = sign_of(run.suite.metric)
        self.merit = self.sign * self.score
        self._run = run

    @property
    def has_one_test_set(self) -> bool:
        return has_one_test_set(self.result.dataset, self._run)

    @property
    def uses_jackknife(self) -> bool:
        """Whether the interval of a cross-validated score is from its units, and not its folds.

        A pooled score of a quantity or survival is no mean over folds. A fold's own R² is relative
        to that fold's variance, and can be far below 0 where the errors are small.
        """
        dataset = self.result.dataset
        if dataset.classes or len(self.result.influence) < 2:
            return False
        is_pooled = self._run.suite.metric.pooled and isinstance(dataset.splitter, KFold)
        return is_pooled or len(self.fold_scores) < 2

    @cached_property
    def fold_scores(self) -> Floats:
        """Each fold's score or, under leave-one-out, its share of right predictions."""
        folds = self.result.folds
        scores = [s for fold in folds if (s := fold.score) is not None]
        interval = self.result.dataset.splitter.interval
        if interval not in (Interval.UNITS, Interval.STUDIES):
            return np.array(scores)
        if interval is Interval.UNITS and not self.result.dataset.classes:
            return np.empty(0)
        if interval is Interval.UNITS and self._run.suite.metric.pooled:  # undefined on one sample
            label_of = self.result.dataset.label_of
            scores = [
                fmean([label_of[s] == p for s, p in zip(fold.test, fold.predicted, strict=True)])
                for fold in folds
            ]
        # Every repeat holds out the same units, so the repeats are no further evidence.
        return np.reshape(scores, (len(self.result.repeat_scores), -1)).mean(axis=0)

    @cached_property
    def fold_factor(self) -> float:
        """The factor that turns the variance of `fold_scores` into that of their mean."""
        held_out = fmean(len(fold.test) for fold in self.result.folds)
        test_over_train = held_out / (len(self.result.dataset.samples) - held_out)
        return significance.corrected_factor(len(self.fold_scores), test_over_train)

    @cached_property
    def margin(self) -> float | None:
        """Half the 95% interval; under `paper`, the standard deviation between runs.

        None where nothing varies: that is a lack of evidence, not certainty.
        """
        if self.result.dataset.splitter.interval is Interval.RUNS:
            scores = self.result.repeat_scores
            return (len(scores) > 1 and stdev(scores)) or None
        if self.has_one_test_set:  # its repeats differ only in their seeds
            variance, units = self._jackknife
            return significance.margin(variance, units - 1) if variance else None
        if self.uses_jackknife:
            units = len(self.result.influence)
            variance = significance.INFLATION * (units - 1) * float(np.var(self.result.influence))
            return significance.margin(variance, units - 1) or None
        if len(self.fold_scores) < 2:
            return None
        variance = float(self.fold_scores.var(ddof=1)) * self.fold_factor
        return significance.margin(variance, len(self.fold_scores) - 1) or None

    @cached_property
    def interval(self) -> tuple[float, float] | None:
        """The 95% interval, within the metric's range. None under `paper`.

        It is the binomial interval if all folds score the same, as perfect ones do. On a single
        test set it is binomial too, with as many trials as give the jackknife's variance (Korn and
        Graubard).
        """
        metric = self._run.suite.metric
        if self._run.optimistic:
            return None
        is_bounded = metric.low is not None and metric.high is not None
        if self.margin and not (self.has_one_test_set and is_bounded):
            low, high = self.score - self.margin, self.score + self.margin
            return clip_score(low, metric), clip_score(high, metric)
        if metric.low is None or metric.high is None:
            return None
        span = metric.high - metric.low
        share = (clip_score(self.score, metric) - metric.low) / span
        trials = _trials(self.result)
        if self.margin and 0 < share < 1:
            trials = share * (1 - share) * span**2 / self._jackknife[0]
        low, high = significance.binomial_interval(share, trials)
        return metric.low + span * low, metric.low + span * high

    @cached_property
    def _jackknife(self) -> tuple[float, int]:
        """The score's variance over the units of one test set, and their number."""
        dataset, influence = self.result.dataset, np.array(self.result.influence)
        unit_of = dict(zip(dataset.samples, dataset.groups or dataset.samples, strict=True))
        units = len({unit_of[sample] for sample in self.result.folds[0].test})
        # Training units have no influence, so they add nothing to the sums.
        squares = float(influence @ influence)
        centred = squares - float(influence.sum()) ** 2 / units
        is_rounding_error = centred < squares * 10**-DIGITS
        return 0.0 if is_rounding_error else (units - 1) / units * centred, units

    @property
    def deviation(self) -> float | None:
        """The standard deviation over folds or, where they have no scores, over repeats."""
        by_folds = self.result.dataset.splitter.interval is Interval.FOLDS
        scores = self.fold_scores.tolist() if by_folds else self.result.repeat_scores
        return stdev(scores) if len(scores) > 1 else None

    @cached_property
    def subsets(self) -> list[Ints]:
        column_of = self.result.dataset.column_of
        return [
            np.array([column_of[each] for each in f.selected], np.int64) for f in self.result.folds
        ]

    @cached_property
    def stability(self) -> Stability | None:
        """The stability of the selection, without the features that `include` forces."""
        dataset = self.result.dataset
        free = np.ones(len(dataset.features), np.bool_)
        free[dataset.include] = False
        return stability([subset[free[subset]] for subset in self.subsets], int(free.sum()))

    @cached_property
    def frequencies(self) -> dict[int, float]:
        """The share of folds that selected each feature, in order of frequency and then rank."""
        chosen = np.concatenate(self.subsets)
        counts = np.bincount(chosen)
        positions = np.bincount(chosen, np.concatenate([np.arange(len(s)) for s in self.subsets]))
        order = np.lexsort((positions, -counts))[: np.count_nonzero(counts)]
        return dict(zip(order.tolist(), (counts[order] / len(self.subsets)).tolist(), strict=True))

    @property
    def shuffled_p(self) -> float | None:
        shuffled = [self.sign * score for score in self.result.shuffled_scores]
        return significance.permutation_p(self.merit, shuffled) if shuffled else None


@dataclass
class Standing:
    """The methods on one data set."""

    dataset: DatasetRecord
    entries: dict[str, Entry]
    """The finished methods, best first. Ties go to fewer features."""
    lacking: list[Result]
    """The results that failed or are unfinished."""
    run: Run

    @property
    def best(self) -> Entry:
        return next(iter(self.entries.values()))

    @cached_property
    def leaders(self) -> list[str]:
        """The methods that share the top score."""
        entries = self.entries.values()
        return [each.name for each in entries if not round(self.best.score - each.score, DIGITS)]

    @cached_property
    def influence(self) -> Floats | None:
        """Methods × units: each unit's influence on the merit, if the run stored them all."""
        rows = [entry.result.influence for entry in self.entries.values()]
        if not rows or min(map(len, rows)) < 2:
            return None
        return self.best.sign * np.array(rows)

    @cached_property
    def evidence(self) -> Evidence | None:
        """The methods' differences, by the jackknife or else by folds. None under `paper`."""
        entries = list(self.entries.values())
        if len(entries) < 2 or self.run.optimistic:
            return None
        if self.influence is not None:
            merits = np.array([entry.merit for entry in entries])
            return Evidence.from_influence(merits, self.influence)
        counts = {len(entry.fold_scores) for entry in entries}
        if len(counts) > 1 or min(counts) < 2:
            return None
        by_fold = self.best.sign * np.array([entry.fold_scores for entry in entries])
        return Evidence.from_folds(by_fold, self.best.fold_factor)

    @cached_property
    def comparison(self) -> Comparison | None:
        return self.compare_among([method.name for method in self.run.methods])

    def compare_among(self, methods: list[str]) -> Comparison | None:
        """Run the tests on a subset of the methods, such as those of one size."""
        if self.evidence is None:
            return None
        names = [name for name in self.entries if name in methods]
        control = self.run.suite.control if self.run.suite.control in methods else None
        test = "corrected-t" if self.influence is None else "jackknife-t"
        return compare_by_t(test, names, self.evidence.take(self.rows_of(names)), control)

    @cached_property
    def corrected(self) -> float | None:
        """The best score, corrected for having been chosen as the best."""
        return corrected_score([self], list(self.entries))

    def rows_of(self, names: list[str]) -> list[int]:
        """Return the rows of these methods in `influence` and `evidence`."""
        row_of = {name: row for row, name in enumerate(self.entries)}
        return [row_of[name] for name in names]


def standing_on(dataset: DatasetRecord, run: Run) -> Standing:
    results = [run.result(dataset.name, method.name) for method in run.methods]
    entries = [Entry(result, run) for result in results if result.status == "ok"]
    entries.sort(key=lambda entry: (-round(entry.merit, DIGITS), entry.size))
    lacking = [result for result in results if result.status != "ok"]
    return Standing(dataset, {entry.name: entry for entry in entries}, lacking, run)


def corrected_score(standings: list[Standing], names: list[str]) -> float | None:
    """Return the best mean score of these methods, corrected for its having been chosen."""
    influences = [
        (each.dataset.source, each.influence[each.rows_of(names)])
        for each in standings
        if each.influence is not None
    ]
    if len(names) < 2 or len(influences) < len(standings):
        return None
    merits = np.mean([[each.entries[name].merit for name in names] for each in standings], axis=0)
    metric = standings[0].run.suite.metric
    return clip_score(sign_of(metric) * corrected_best(merits, influences), metric)


def _trials(result: Result) -> float:
    """Return the effective number of held-out units in a mean over classes, for an interval."""
    dataset, tested = result.dataset, {sample for fold in result.folds for sample in fold.test}
    rows = [row for row, sample in enumerate(dataset.samples) if sample in tested]
    unit_of = dataset.groups or dataset.samples
    units = len({unit_of[row] for row in rows})
    if not dataset.classes:
        return units
    sizes = np.bincount([code for code, _ in {(dataset.y[row], unit_of[row]) for row in rows}])
    sizes = sizes[sizes > 0]
    return min(float(len(sizes) ** 2 / (1 / sizes).sum()), units)
