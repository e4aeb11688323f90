"""One method's work on one training set: the code behind both the CLI and `Selector`."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harness._utils import timing
from harness.core.candidates import candidate_features
from harness.core.costs import Meter
from harness.core.data.training import Training
from harness.core.evaluation.objective import Fits, Objective, join_plans, mean_sizes
from harness.core.evaluation.predictor import Predictor, search_predictor
from harness.core.evaluation.scorer import Scorer
from harness.core.evaluation.thresholds import choose_threshold, median_risk
from harness.core.job import FrontMember, JobResult
from harness.core.method import Method, OperatingPoint, Tuning
from harness.core.resampling.seeds import derive_seed
from harness.core.response import Response, Responses
from harness.core.search.search import Search
from harness.core.search.spaces import FilterSpace, SelectorSpace, Space, SubsetSpace, WeightSpace
from harness.plugins.component import Component
from harness.typing import Floats, Ints

PORTION_SECONDS = 0.1
PORTION_CELLS = 2_000_000
"""Points are scored in portions of about this much time, and at most this many predictions."""


class Selection:
    """Call `advance` until `pending` is 0, and then `finish`.

    A tuned method first becomes the candidate that the inner folds choose. With `on_folds`, a
    filter is prepared to be scored on the inner folds too.
    """

    def __init__(
        self, training: Training, method: Method, metric: Component, on_folds: bool = False
    ) -> None:
        self.training, self.meter = training, Meter()
        self.point_seconds: float | None = None
        """What the model took for one point, most recently."""
        self.search: Search[Any] | None = None
        self._metric, self._scorer = metric, Scorer(metric, training.target)
        self._tuned: dict[str, Any] = {}
        for component in method.components():
            component.prepare()
        is_tuned = method.tuning is not None
        with self.meter.running():
            on_folds = on_folds or bool(method.tuning or method.strategy or method.operating_point)
            self.method = method = self._tune(method.tuning) if method.tuning else method
            if method.model.trait("within_sample"):
                self.training = training = training.as_measured()
            self._candidates = candidate_features(training, method, self.meter)
            self._space = self._space_over(self._candidates, on_folds and training.nested)
            self.objective = self._objective(search_predictor(training, method, metric))
            if method.strategy:
                seed = derive_seed(training.seed, method.strategy.name)
                self.search = Search(
                    self._space, method.strategy, method.stop, seed, self._scorer.goal
                )
        while is_tuned and self.pending:  # other workers could not know which candidate it is
            self.advance()

    @property
    def pending(self) -> int:
        """The number of points that wait for a score."""
        return len(self.search.pending) if self.search else 0

    @property
    def evaluations(self) -> int:
        return self.search.progress.evaluations if self.search else 0

    def plan(self, count: int) -> list[Fits]:
        """Return the fits that up to `count` pending points take."""
        assert self.search
        count = min(count, max(1, PORTION_CELLS // len(self.training.folds.held_out)))
        with self.meter.running():
            return self.objective.plan(self.search.pending[:count])

    def receive(self, answers: NDArray[Any], sizes: Floats, seconds: float) -> None:
        """Take the answers that other processes gave for a plan."""
        assert self.search
        with self.meter.running():
            self.objective.remember(self.search.pending[: len(answers)], answers)
            self.search.tell(self.objective.score(answers), sizes, seconds)

    def advance(self) -> None:
        """Score a portion of the pending points in this process."""
        assert self.search
        start = timing.wall_time()
        work = self.plan(int(PORTION_SECONDS / (self.point_seconds or np.inf)) + 1)
        planned = timing.wall_time()
        with self.meter.running():
            answers = self.objective.predict(work)
            end = timing.wall_time()
            self.point_seconds = (end - planned) / len(answers)
            self.search.tell(self.objective.score(answers), mean_sizes(work), end - start)

    def finish(self, test: Ints) -> JobResult:
        """Select on all the training rows, and answer for the problem's rows `test`."""
        with self.meter.running():
            result = self._select(every_feature=self.training.nested and not len(test))
            if self.method.operating_point:
                result.threshold = self._threshold(self.method.operating_point)
            if len(test):
                self._test(result, test)
            elif not self.training.nested:
                result.score = self._own_score(result)
        result.cpu_seconds = self.meter.own_seconds + self.meter.shared_seconds
        return result

    def _space_over(self, candidates: Training, on_folds: bool) -> Space[Any]:
        method = self.method
        if method.selector:
            return SelectorSpace(candidates, method.selector, method.largest_k, self.meter)
        if not method.cutoff:
            return SubsetSpace(len(candidates.features), candidates, self.meter)
        weights = WeightSpace(candidates, method.measures, method.cutoff, self.meter, on_folds)
        return weights if method.strategy else FilterSpace(weights)

    def _objective(self, predictor: Predictor) -> Objective[Any]:
        columns = None if self._candidates is self.training else self._candidates.features
        return Objective(self.training, self._space, columns, predictor, self._scorer)

    def _predictor(self, response: Response) -> Predictor:
        return Predictor.for_training(self.training, self.method, self.method.model, response)

    @property
    def _point(self) -> Any:
        """The point that is the method's answer. A filter or a selector has only one."""
        return self.search.answer if self.search else None

    def _select(self, every_feature: bool) -> JobResult:
        point, search, sign = self._point, self.search, self._scorer.sign
        result = JobResult(self._features(point), **self._tuned)
        features, copies = self._candidates.features, self._candidates.copies
        distinct = features if copies is None else features[~copies]
        if len(distinct) < len(self.training.features):
            result.candidates = len(distinct)
        if (found := self._space.feature_scores(point)) is not None:
            scores = np.full(self.training.problem.X.shape[1], np.nan)
            scores[self._candidates.features] = found
            result.feature_scores = _as_stored(scores[result.selected])
            result.all_feature_scores = _as_stored(scores) if every_feature else None
            result.tied = _count_tied(scores[result.selected], scores[distinct]) or None
        if search:
            result.search_score = self._search_score(point)
            result.evaluations += search.progress.evaluations
            result.cost += search.cost
            result.curve = [(number, cost, sign * score) for number, cost, score in search.curve]
            result.stop_reason, result.log = search.reason, self._space.logged or None
            result.weights = list(point) if self.method.measures else None
            front = [FrontMember(self._features(p), self._search_score(p)) for p in search.front]
            result.front = front or None
        return result

    def _features(self, point: Any) -> list[int]:
        """Return the point's features on all the training rows, without the covariates."""
        columns = self.objective.subsets([point], None).features
        return columns[columns < self.training.problem.X.shape[1]].tolist()

    def _search_score(self, point: Any) -> float:
        """Return a point's score on the inner folds. A strategy may return one that is unscored."""
        assert self.search
        score = self.search.score_of(point)
        if score is None:
            score = self.objective.score(self.objective.predict(self.objective.plan([point])))[0]
        return self._scorer.sign * float(score)

    def _own_score(self, result: JobResult) -> float:
        """Return the subset's score on the inner folds, whose rows the selection has seen."""
        if result.search_score is not None and not self.method.search_model:
            return result.search_score
        objective = self._objective(self._predictor(self._scorer.response))
        score = objective.score(objective.predict(objective.plan([self._point])))[0]
        return self._scorer.sign * float(score)

    def _test(self, result: JobResult, test: Ints) -> None:
        """Keep the model's answers for the held-out rows, and their score."""
        target = self.training.target
        responses, result.score, result.threshold = self._respond(
            result.selected, test, result.threshold
        )
        result.test, result.predicted = test.tolist(), responses.predicted.tolist()
        if responses.scores is not None:
            result.scores = target.orient(responses.scores, Response.SCORE).tolist()
        if responses.probabilities is not None:
            oriented = target.orient(responses.probabilities, Response.PROBABILITY)
            result.probabilities = oriented.tolist()
        for member in result.front or ():
            member.score = self._respond(member.selected, test)[1]

    def _respond(
        self, features: list[int], test: Ints, threshold: float | None = None
    ) -> tuple[Responses, float | None, float | None]:
        """Fit the model on some features. Return its answers for `test`, their score and threshold.

        Risks get their threshold here, from the same fit's answers for its training rows.
        """
        training, predictor = self.training, self._predictor(self._scorer.response)
        target, columns = training.target, np.r_[np.sort(features), predictor.covariate_columns]
        X = training.take(np.concatenate([training.rows, test]), columns.astype(np.int64))
        has_risks = target.response is Response.RISK
        responses = predictor.respond(np.vstack([X, X[: len(target)]]) if has_risks else X, target)
        if has_risks:
            threshold = median_risk(responses.predicted[len(test) :])
            responses = responses.head(len(test))
        elif threshold is not None:
            scores = target.orient(predictor.answer_in(responses, Response.SCORE), Response.SCORE)
            called = target.orient((scores > threshold).astype(np.int64), Response.LABEL)
            responses = responses._replace(predicted=called)
        truth = training.problem.target.values[test]
        score = self._scorer.on_fold(truth, predictor.answer_in(responses)[None])
        return responses, None if score is None else float(score[0]), threshold

    def _tune(self, tuning: Tuning) -> Method:
        """Score each candidate on the inner folds, and return the chosen one."""
        training, scorer = self.training, self._scorer
        truth, folds = training.target.values[training.folds.held_out], training.folds
        answers, sizes = self._cross_validate(tuning.candidates, scorer.response)
        scores = scorer.sign * scorer.over_folds(truth, answers, folds.slices())
        enough = scores.max()
        if tuning.one_standard_error:
            enough -= scorer.standard_error(truth, answers[scores.argmax()], folds.slices())
        chosen = int(np.argmax(scores >= enough))
        self._tuned = {
            "chosen": dict(tuning.candidates[chosen].options),
            "search_score": scorer.sign * float(scores[chosen]),
            "evaluations": len(sizes),
            "cost": float(sum(sizes)),
        }
        return tuning.candidates[chosen]

    def _threshold(self, wanted: OperatingPoint) -> float:
        """Choose the threshold on scores that were held out inside the training rows."""
        training, target = self.training, self.training.target
        (answers,), _ = self._cross_validate([self.method], Response.SCORE)
        scores = target.orient(answers, Response.SCORE)
        is_positive = target.orient(target.values[training.folds.held_out], Response.LABEL) == 1
        return choose_threshold(scores, is_positive, wanted) if np.ptp(target.values) else 0.0

    def _cross_validate(
        self, methods: Iterable[Method], response: Response
    ) -> tuple[NDArray[Any], list[float]]:
        """Return the answers for methods × rows that the inner folds hold out, and the mean sizes.

        The selection is done again in each fold. A search's own scores would flatter it.
        """

        def fitted_with(method: Method) -> Hashable:
            is_search = method.strategy and self.training.nested
            return None if is_search else (method.model.identity, method.covariates)

        parts = []
        for model, alike in groupby(methods, fitted_with):
            plain = [replace(each, operating_point=None) for each in alike]
            if model is None:
                parts += [self._search_in_each_fold(each, response) for each in plain]
            else:
                parts.append(self._fit_together(plain, response))
        return np.concatenate([a for a, _ in parts]), [s for _, sizes in parts for s in sizes]

    def _fit_together(
        self, methods: list[Method], response: Response
    ) -> tuple[NDArray[Any], list[float]]:
        """Cross-validate methods that have one model, with one call of it for each fold."""
        plans = []
        for method in methods:
            trial = self._completed(self.training, method)
            plans.append(trial.objective.plan([trial._point]))
            self._charge(trial)
        work = join_plans(plans)
        return trial._objective(trial._predictor(response)).predict(work), mean_sizes(work).tolist()

    def _search_in_each_fold(
        self, method: Method, response: Response
    ) -> tuple[NDArray[Any], list[float]]:
        training = self.training
        parts, sizes = [], []
        for fold in range(len(training.folds)):
            inner = training.shared(("inner", fold), partial(training.inner, fold), self.meter)
            trial = self._completed(inner, method)
            features, test = trial._features(trial._point), training.rows[training.folds.test(fold)]
            responses = trial._respond(features, test)[0]
            parts.append(trial.objective.predictor.answer_in(responses, response))
            sizes.append(len(features))
            self._charge(trial, fold)
        return np.concatenate(parts)[None], [float(np.mean(sizes))]

    def _completed(self, training: Training, method: Method) -> "Selection":
        trial = Selection(training, method, self._metric, on_folds=True)
        while trial.pending:
            trial.advance()
        return trial

    def _charge(self, trial: "Selection", fold: int | None = None) -> None:
        """Take over a trial's shared costs. Its own time has already been counted as ours."""
        self.meter.own_seconds -= trial.meter.paused_seconds
        costs = trial.meter.shared_costs.items()
        self.meter.shared_costs |= {key if fold is None else (fold, key): s for key, s in costs}


def _count_tied(own: Floats, scores: Floats) -> int:
    """Count the selected features' `own` scores that tie with one that was left out."""
    lowest = np.fmin.reduce(own, initial=np.inf)
    count = int(np.count_nonzero(own == lowest))
    return count if np.count_nonzero(scores == lowest) > count else 0


def _as_stored(scores: Floats) -> list[float | None]:
    """JSON has neither NaN nor infinity."""
    stored: list[float | None] = scores.tolist()
    for index in np.flatnonzero(~np.isfinite(scores)).tolist():
        stored[index] = None
    return stored
