"""Scores points by cross-validation, in steps that other processes can share."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic

import numpy as np

from harness.core.data.subsets import Subsets
from harness.core.data.training import Training
from harness.core.evaluation.predictor import Predictor
from harness.core.evaluation.scorer import Scorer
from harness.core.search.spaces import Point, Space
from harness.typing import Floats, Ints

MEMO_SUBSETS = 200


@dataclass(frozen=True, slots=True)
class Fits:
    """A unit of work: fit each of the subsets on each of the inner folds."""

    folds: range
    subsets: Subsets


def predict(training: Training, predictor: Predictor, fits: Fits) -> Any:
    """Return the answers for subsets × the rows that the folds hold out."""
    X, subsets = training.matrix_for(fits.subsets)
    return predictor.cross_validate(X, training.target, training.folds.part(fits.folds), subsets)


def join_plans(plans: Sequence[Sequence[Fits]]) -> list[Fits]:
    """Make one plan of several that have the same folds."""
    return [
        Fits(same[0].folds, Subsets.of_arrays([each for fits in same for each in fits.subsets]))
        for same in zip(*plans, strict=True)
    ]


def mean_sizes(work: Sequence[Fits]) -> Floats:
    """Return each point's subset size, averaged over the folds."""
    return sum(fits.subsets.sizes for fits in work) / len(work)  # type: ignore[return-value]


def _keys(subsets: Iterable[Ints]) -> list[bytes]:
    return [subset.tobytes() for subset in subsets]


class Objective(Generic[Point]):
    """Scores the points of a space on the inner folds.

    `candidates` maps the space's features to the data's. None means that they are the same.
    """

    def __init__(
        self,
        training: Training,
        space: Space[Point],
        candidates: Ints | None,
        predictor: Predictor,
        scorer: Scorer,
    ) -> None:
        self.predictor = predictor
        self._training, self._space, self._candidates = training, space, candidates
        self._scorer = scorer
        self._per_fold = training.nested and space.learns
        self._memo: dict[range, dict[bytes, Any]] = defaultdict(dict)
        self._fixed = np.concatenate([training.problem.include, predictor.covariate_columns])
        self._truth = training.target.values[training.folds.held_out]

    def plan(self, points: Sequence[Point]) -> list[Fits]:
        """Return the fits that scoring the points takes, in fold order."""
        count = len(self._training.folds)
        if not self._per_fold:
            return [Fits(range(count), self.subsets(points, None))]
        return [Fits(range(fold, fold + 1), self.subsets(points, fold)) for fold in range(count)]

    def subsets(self, points: Sequence[Point], fold: int | None) -> Subsets:
        """Return the points' subsets as columns of the data, then the fixed columns."""
        subsets = self._space.subsets(points, fold)
        if self._candidates is not None:
            subsets = Subsets(self._candidates[subsets.features], subsets.bounds)
        if len(self._fixed):
            subsets = Subsets.of_arrays([np.concatenate([each, self._fixed]) for each in subsets])
        return subsets

    def predict(self, work: Sequence[Fits]) -> Any:
        answers = list(map(self._predict_new if self._space.learns else self._predict, work))
        return answers[0] if len(answers) == 1 else np.concatenate(answers, axis=1)

    def fraction_new(self, work: Sequence[Fits]) -> float:
        """Return the fraction of a plan's fits that are neither known already nor repeats."""
        if not self._space.learns:
            return 1.0
        new = [set(_keys(fits.subsets)).difference(self._memo[fits.folds]) for fits in work]
        return sum(map(len, new)) / sum(len(fits.subsets) for fits in work)

    def remember(self, points: Sequence[Point], answers: Any) -> None:
        """Keep the answers that other processes gave, so that no subset is fitted again."""
        bounds = self._training.folds.bounds
        for fits in self.plan(points) if self._space.learns else ():
            own = answers[:, bounds[fits.folds.start] : bounds[fits.folds.stop]]
            self._memo_of(fits).update(zip(_keys(fits.subsets), own, strict=True))

    def _memo_of(self, fits: Fits) -> dict[bytes, Any]:
        """Return these folds' answers by subset, after emptying them if they are too many."""
        if len(memo := self._memo[fits.folds]) > MEMO_SUBSETS:
            memo.clear()
        return memo

    def _predict(self, fits: Fits) -> Any:
        return predict(self._training, self.predictor, fits)

    def _predict_new(self, fits: Fits) -> Any:
        """Fit only the subsets that are new. Different points often give the same one."""
        memo, subsets = self._memo_of(fits), list(fits.subsets)
        keys = _keys(subsets)
        new = {key: subset for key, subset in zip(keys, subsets, strict=True) if key not in memo}
        if len(new) == len(keys):
            answers = self._predict(fits)
            memo.update(zip(keys, answers, strict=True))
            return answers
        if new:
            answers = self._predict(Fits(fits.folds, Subsets.of_arrays(list(new.values()))))
            memo.update(zip(new, answers, strict=True))
        return np.array([memo[key] for key in keys])

    def score(self, answers: Any) -> Floats:
        """Return each point's score, with the sign that makes higher better."""
        folds = self._training.folds.slices()
        return self._scorer.sign * self._scorer.over_folds(self._truth, answers, folds)
