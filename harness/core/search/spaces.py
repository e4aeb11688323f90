"""A space turns a point into a subset of the features."""

from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np

from harness.core.costs import Meter
from harness.core.data.matrix import LazyMatrix, read_only
from harness.core.data.subsets import Subsets
from harness.core.data.training import Training
from harness.core.measures.compute import Scores, measure_scores
from harness.core.measures.ensemble import Ensemble
from harness.core.resampling.seeds import derive_seed
from harness.errors import PluginError
from harness.plugins.component import Component
from harness.plugins.registry import Registry
from harness.typing import Bools, Floats, Ints

Point = TypeVar("Point")
Weights: TypeAlias = tuple[float, ...]
Subset: TypeAlias = tuple[int, ...]
"""Feature indices in ascending order."""


class Space(Generic[Point]):
    """The points that a method may choose among, on one training set."""

    learns = True
    """Whether a point's subset depends on the rows, and so is made anew for each inner fold."""
    cap = 10_000
    """The most points that a search scores, unless a stop rule sets a limit of its own."""

    def __init__(self, training: Training | None, meter: Meter | None) -> None:
        self._source, self._meter = training, meter or Meter()
        self.logged: list[dict[str, float]] = []

    def log(self, **values: float) -> None:
        """Keep named numbers with the search's result, such as a generation and its fitness."""
        numbers = {name: float(value) for name, value in values.items()}
        if not np.isfinite(list(numbers.values())).all():
            raise PluginError(f"a strategy may log only finite numbers, not {numbers}.")
        self.logged.append(numbers)

    def measure(self, measure: Component | str) -> Floats:
        """Return a measure's score for each feature, on all the training rows.

        `measure` is an option that the trait `components` names, or an installed measure's name.
        Higher is better, and a constant feature scores 0.
        """
        training = self._training
        component = Registry().for_outcome(training.target.kind).get("measure", measure)
        component.prepare()
        return measure_scores(training, [component], [None], self._meter)[0].raw[0].copy()

    @property
    def _training(self) -> Training:
        assert self._source
        return self._source

    def feature_scores(self, point: Point) -> Floats | None:
        """Return the scores by which the point ranks the features, if it ranks them by any."""
        return None

    def point(self, proposed: Any) -> Point:
        """Return a proposed point in its standard form."""
        return proposed

    def key(self, point: Point) -> int:
        """Return a number that is equal for equal points, in every process."""
        return hash(point)

    def subset(self, point: Point, fold: int | None) -> Ints:
        """Return the point's features on an inner fold or, best first, on all the rows."""
        raise NotImplementedError

    def subsets(self, points: Sequence[Point], fold: int | None) -> Subsets:
        return Subsets.of_arrays([self.subset(point, fold) for point in points])


class WeightSpace(Space[Weights]):
    """The space of a search over the weights of measures.

    A point is a tuple of one weight for each measure. Positive multiples of a point are one point.

    Attributes
    ----------
    size : int
        The number of measures.
    """

    def __init__(
        self,
        training: Training,
        measures: Sequence[Component],
        cutoff: Component,
        meter: Meter,
        per_fold: bool,
    ) -> None:
        """`per_fold` says whether subsets will be asked for on the inner folds too."""
        self.size = len(measures)
        super().__init__(training, meter)
        self._measures, self._cutoff = measures, cutoff
        self._first_proposed: dict[int, Weights] = {}
        self._folds = [None, *range(len(training.folds) if per_fold else 0)]

    def starts(self) -> list[Weights]:
        """Return the usual starting points: each unit vector, then all ones."""
        corners = [*np.eye(self.size), np.ones(self.size)]
        return list(dict.fromkeys(map(self.point, corners)))

    def neighbours(self, point: Weights, step: float) -> Iterator[Weights]:
        """Yield `point` moved by +step, then by −step, on each weight in turn."""
        first_proposed = self._first_proposed.setdefault
        return (first_proposed(key, moved) for key, moved in _steps(point, step))

    def point(self, proposed: Iterable[float]) -> Weights:
        weights = tuple(map(float, proposed))
        if len(weights) != self.size or not 0 < sum(map(abs, weights)) < np.inf:
            raise PluginError(f"a point needs {self.size} finite weights, not all zero: {weights}.")
        return self._first_proposed.setdefault(_direction(weights), weights)

    def key(self, point: Weights) -> int:
        return _direction(point)

    def subset(self, point: Weights, fold: int | None) -> Ints:
        scores = self._ensemble.combined(0 if fold is None else fold + 1, point)
        return self._without_copies(self.cut(scores, self._cutoff, ranked=fold is None))

    def subsets(self, points: Sequence[Weights], fold: int | None) -> Subsets:
        if fold is None or not self._kept:
            return super().subsets(points, fold)
        kept = self._ensemble.best(fold + 1, points, self._kept)
        if (copies := self._training.copies) is not None and np.count_nonzero(copies[kept]):
            return Subsets.of_arrays(list(map(self._without_copies, kept)))
        return Subsets(kept.ravel(), np.arange(0, kept.size + 1, self._kept))

    def feature_scores(self, point: Weights) -> Floats:
        """Return the combined scores or, for one measure alone, its own."""
        if point != (1.0,):
            return self._ensemble.combined(0, point, bars=False)
        return self._scores[0].raw[0]

    def _without_copies(self, kept: Ints) -> Ints:
        copies = self._training.copies
        return kept if copies is None else kept[~copies[kept]]

    @cached_property
    def _kept(self) -> int | None:
        """How many of the best features the cutoff keeps, if that is all that it does."""
        features, count = len(self._training.features), self._cutoff.trait("keeps_best")
        if count and (kept := int(count(features))) < 1:
            raise PluginError(f"{self._cutoff.label} must keep at least one feature.")
        return min(kept, features) if count else None

    @cached_property
    def _ensemble(self) -> Ensemble:
        return Ensemble(self._scores, self._training.copies)

    @cached_property
    def _scores(self) -> list[Scores]:
        return measure_scores(self._training, self._measures, self._folds, self._meter)

    @staticmethod
    def cut(scores: Floats, cutoff: Component, ranked: bool) -> Ints:
        """Apply a cutoff to combined scores. With `ranked`, the best feature comes first."""
        kept = _indices(cutoff(scores), len(scores), cutoff)
        return _distinct(kept[np.lexsort((kept, -scores[kept]))], cutoff) if ranked else kept


@lru_cache(maxsize=20_000)
def _direction(weights: Weights) -> int:
    """Return a hash that is equal for positive multiples of the weights."""
    scale = 2**32 / sum(map(abs, weights))
    return hash(tuple([2 * round(weight * scale) for weight in weights]))  # hash(-1) == hash(-2)


@lru_cache(maxsize=5_000)  # every job walks the same lattice
def _steps(point: Weights, step: float) -> list[tuple[int, Weights]]:
    moves = [
        (*point[:index], round(weight + change, 12) + 0.0, *point[index + 1 :])
        for index, weight in enumerate(point)
        for change in (step, -step)
    ]
    return [(_direction(moved), moved) for moved in moves if any(moved)]


class SubsetSpace(Space[Subset]):
    """The space of a search over subsets. A point is a tuple of feature indices.

    Attributes
    ----------
    size : int
        The number of features.
    """

    learns = False
    cap = 5_000_000

    def __init__(
        self, size: int, training: Training | None = None, meter: Meter | None = None
    ) -> None:
        super().__init__(training, meter)
        self.size = size

    def additions(self, subset: Subset) -> list[Subset]:
        """Return `subset` with each other feature in turn, lowest index first."""
        others = sorted(set(range(self.size)).difference(subset))
        return [
            (*subset[: (index := bisect(subset, feature))], feature, *subset[index:])
            for feature in others
        ]

    def removals(self, subset: Subset) -> list[Subset]:
        """Return `subset` without each of its features in turn, lowest index first."""
        return [subset[:index] + subset[index + 1 :] for index in range(len(subset))]

    def of_masks(self, masks: Bools) -> list[Subset]:
        """Return the subset that each row of a boolean matrix marks."""
        features = masks.nonzero()[1].tolist()
        ends = np.count_nonzero(masks, axis=1).cumsum().tolist()
        return [tuple(features[start:end]) for start, end in zip([0, *ends], ends, strict=False)]

    def point(self, proposed: Iterable[int]) -> Subset:
        return tuple(sorted(proposed))

    def subsets(self, points: Sequence[Subset], fold: int | None) -> Subsets:
        subsets = Subsets.of_tuples(points)
        features = subsets.features
        repeats = (features[1:] == features[:-1]).nonzero()[0] + 1  # fine across a boundary
        if not _all_below(features, self.size) or not {*repeats.tolist()} <= {
            *subsets.bounds.tolist()
        }:
            raise PluginError(
                f"a subset must hold distinct indices from 0 to {self.size - 1}. "
                "`space.of_masks` makes subsets of masks."
            )
        return subsets


class FilterSpace(Space[None]):
    """Measures at equal weights. Its only point is None."""

    def __init__(self, weights: WeightSpace) -> None:
        super().__init__(None, None)
        self._weights, self._equal = weights, (1.0,) * weights.size

    def subset(self, point: None, fold: int | None) -> Ints:
        return self._weights.subset(self._equal, fold)

    def feature_scores(self, point: None) -> Floats:
        return self._weights.feature_scores(self._equal)


class SelectorSpace(Space[None]):
    """A whole selector. Its only point is None.

    With `largest_k` it is called for that many features, so that several sizes share the call.
    """

    def __init__(
        self, training: Training, selector: Component, largest_k: int | None, meter: Meter
    ) -> None:
        super().__init__(training, meter)
        self._size = selector.spec["k"] if largest_k else None
        self._selector = selector.with_options(k=largest_k) if largest_k else selector

    def subset(self, point: None, fold: int | None) -> Ints:
        return self._select(self._selector, fold)[: self._size]

    def _select(self, selector: Component, fold: int | None) -> Ints:
        def select() -> Ints:
            if self._training.target.take(self._training.fold_rows(fold)).is_constant:
                return np.empty(0, np.int64)
            training = self._training
            read = training.lazy_arguments if selector.trait("lazy") else training.plugin_arguments
            X, y = read(fold)
            seed = derive_seed(self._training.seed, selector.name, str(fold))
            call = selector.supplied(random_state=seed, **self._training.supplied(fold))
            chosen, copies = _indices(call(X, y), X.shape[1], selector), self._training.copies
            if copies is not None and copies[chosen].any():  # ask again, without the copies
                others = np.flatnonzero(~copies)
                X = (
                    X.part(columns=others)
                    if isinstance(X, LazyMatrix)
                    else read_only(X.T[others].T)
                )
                chosen = others[_indices(call(X, y), len(others), selector)]
            return _distinct(chosen, selector)

        return self._training.shared(("subset", selector.identity, fold), select, self._meter)


def _indices(answer: Any, features: int, source: Component) -> Ints:
    """Check a plugin's choice of features, given as indices or as a mask."""
    chosen = np.asarray(answer)
    if chosen.ndim == 1 and (chosen.dtype.kind in "iu" or not len(chosen)):
        chosen = chosen.astype(np.int64, copy=False)
        if _all_below(chosen, features):
            return chosen
    elif chosen.dtype == np.bool_ and chosen.shape == (features,):
        return chosen.nonzero()[0]
    raise PluginError(
        f"{source.label} must return indices from 0 to {features - 1}, or a mask of that length."
    )


def _distinct(chosen: Ints, source: Component) -> Ints:
    if np.bincount(chosen).max(initial=0) > 1:
        raise PluginError(f"{source.label} chose a feature twice.")
    return chosen


def _all_below(indices: Ints, size: int) -> bool:
    """Check the bounds, which kernels do not. Read as unsigned, a negative index is too large."""
    unsigned = indices.view(np.uint64)
    return not len(unsigned) or unsigned.item(unsigned.argmax()) < size
