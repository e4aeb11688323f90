"""Fits a model on many subsets and folds, by its fast route where it has one."""

import copy
import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from harness._utils import timing
from harness.core.data.matrix import read_only
from harness.core.data.problem import no_indices
from harness.core.data.subsets import Subsets
from harness.core.data.target import Target
from harness.core.data.training import Training
from harness.core.evaluation import estimators
from harness.core.evaluation.scorer import response_of
from harness.core.method import Method
from harness.core.resampling.folds import Folds
from harness.core.resampling.seeds import derive_seed
from harness.core.response import Response, Responses
from harness.errors import PluginError
from harness.plugins.component import Component
from harness.typing import Floats, Ints

_FAST_ROUTES = {"predicted": "predict_subsets", "scores": "decide_subsets"}
_SOURCES = {
    "scores": "`decision_function` or `predict_proba`",
    "probabilities": "`predict_proba` or `predict_survival_function`",
}


class Predictor:
    """A seeded classifier or regressor. `response` is the kind of answer that the metric takes."""

    def __init__(self, model: Component, seed: int, response: Response = Response.LABEL) -> None:
        self._model = model
        self._seed = derive_seed(seed, model.name)
        self._response = response
        self._studies: Ints | None = None
        self._has_fitted = False
        self.covariate_columns = no_indices()
        """The columns that follow the features in every model."""
        route = _FAST_ROUTES.get(response.field)
        self.fast = model.trait(route) if route else None
        self.fast_respond = model.trait("respond")

    @classmethod
    def for_training(
        cls, training: Training, method: Method, model: Component, response: Response
    ) -> Self:
        """Make a predictor whose model is told of the covariates, the studies and the horizon."""
        columns = training.problem.covariate_columns if method.covariates else no_indices()
        predictor = cls.for_samples(
            model, training.seed, training.target, len(columns), training.studies, response
        )
        predictor.covariate_columns = columns
        return predictor

    @classmethod
    def for_samples(
        cls,
        model: Component,
        seed: int,
        target: Target,
        covariates: int,
        studies: Ints | None,
        response: Response = Response.LABEL,
    ) -> Self:
        """The same for a matrix of one's own, whose last columns are so many covariates."""
        told = model.supplied(n_covariates=covariates, row_studies=studies, **target.supplied)
        predictor = cls(told, seed, response)
        predictor._studies = studies
        return predictor

    def cross_validate(
        self, X: Floats, target: Target, folds: Folds, subsets: Subsets
    ) -> NDArray[Any]:
        """Return the answers for subsets × held-out rows, in the order of `folds.held_out`."""
        if self.fast and np.count_nonzero(subsets.sizes) == len(subsets):
            return self.fast(X, target.values, folds, subsets)
        dtype = np.int64 if self._response is Response.LABEL else np.float64
        answers = np.empty((len(subsets), len(folds.held_out)), dtype)
        # A classifier's `respond` needs every class among the training rows, which a fold may lack.
        # Probabilities are asked of two classes only, and a fold with one is constant.
        is_safe = target.response is not Response.LABEL or self._response is Response.PROBABILITY
        by_respond = self.fast_respond and is_safe
        for answer, subset in zip(answers, subsets, strict=True):
            if self.fast and len(subset):
                answer[:] = self.fast(X, target.values, folds, Subsets.of_arrays([subset]))[0]
                continue
            columns = X[:, subset]
            with self._without_validation():
                for (train, test), fold in zip(folds, folds.slices(), strict=True):
                    known = target.take(train)
                    if by_respond and len(subset) and not known.is_constant:
                        given = self.fast_respond(columns, target.values, train, test)
                        answer[fold] = self.answer_in(Responses(*given))
                    else:
                        answer[fold] = self._answer(columns, known, train, test)
        return answers

    def respond(self, X: Floats, target: Target) -> Responses:
        """Fit once on the first rows of X, which `target` describes, and answer for the others."""
        train, test = np.split(np.arange(len(X)), [len(target)])
        if not X.shape[1] or target.is_constant:
            return target.baseline(len(test))
        y = target.for_fitting()
        if self.fast_respond:
            padded = read_only(np.concatenate([y, np.zeros(len(test), y.dtype)]))
            return target.widen(Responses(*self.fast_respond(X, padded, train, test)))
        return target.widen(self.responses_of(self.fit(X[train], y), X[test], target))

    def answer_in(self, responses: Responses, response: Response | None = None) -> NDArray[Any]:
        """Return one kind of answer, by default the one that the metric takes."""
        field = (response or self._response).field
        if (answers := getattr(responses, field)) is None:
            raise PluginError(
                f"{self._model.label} must give each sample one number, by {_SOURCES[field]}."
            )
        return answers

    def fit(self, X: Floats, y: NDArray[Any], rows: Ints | slice = slice(None)) -> Any:
        """Return a fitted copy of the estimator. X and y hold those `rows` of the training set."""
        estimator = self._copy(self._prototype)
        timing.watcher.calling(self._model.label)
        if self._studies is not None and self._fits_by_study:
            estimator.fit(X, y, row_studies=self._studies[rows])
        else:
            estimator.fit(X, y)
        self._has_fitted = True
        return estimator

    def responses_of(self, estimator: Any, X: Floats, target: Target) -> Responses:
        """Return all that an estimator, fitted on `target.for_fitting()`, answers for X."""
        predicted = self._predict(estimator, X, target, target.for_fitting())
        probabilities = estimators.probabilities(estimator, X, target)
        scores = estimators.decision_values(estimator, X, target)
        if scores is None and target.response is Response.LABEL:
            scores = probabilities
        return Responses(predicted, scores, probabilities)

    def _answer(self, X: Floats, target: Target, train: Ints, test: Ints) -> NDArray[Any]:
        """Fit on the rows `train`, which `target` describes, and compute the metric's answer."""
        if not X.shape[1] or target.is_constant:
            return self.answer_in(target.baseline(len(test)))
        estimator = self.fit(X[train], target.values, train)
        if self._response.field == "predicted":
            return self._predict(estimator, X[test], target, target.values)
        timing.watcher.calling(self._model.label)
        answers = None
        if self._response is Response.SCORE:
            answers = estimators.decision_values(estimator, X[test], target)
        if answers is None:
            answers = estimators.probabilities(estimator, X[test], target)
        return self.answer_in(Responses(test, answers, answers))

    def _predict(self, estimator: Any, X: Floats, target: Target, y: NDArray[Any]) -> NDArray[Any]:
        timing.watcher.calling(self._model.label)
        predicted = np.ravel(estimator.predict(X))
        if target.response is Response.LABEL:
            wanted, dtype = "class that it was trained on", "int64"
            valid = set(predicted.tolist()) <= set(y.tolist())
        else:
            wanted, dtype, valid = "finite number", "float64", bool(np.isfinite(predicted).all())
        if not valid or len(predicted) != len(X):
            raise PluginError(f"{self._model.label} must give each sample one {wanted}.")
        return predicted.astype(dtype, copy=False)

    def _without_validation(self) -> AbstractContextManager[None]:
        """scikit-learn need not check the same parameters again on every fit."""
        if not self._has_fitted:
            return nullcontext()
        from sklearn import config_context

        return config_context(skip_parameter_validation=True)

    @cached_property
    def _fits_by_study(self) -> bool:
        return "row_studies" in inspect.signature(self._prototype.fit).parameters

    @cached_property
    def _copy(self) -> Callable[[Any], Any]:
        """A shallow copy is much quicker, and is enough if the estimator holds nothing mutable."""
        held = getattr(self._prototype, "__dict__", {"slots": []}).values()
        immutable = all(isinstance(each, str | float | int | None) for each in held)
        return copy.copy if immutable else copy.deepcopy

    @cached_property
    def _prototype(self) -> Any:
        """The unfitted estimator, with a seed wherever it lacks one."""
        with timing.setting_up():
            from sklearn.base import clone

        # Cloned, because an estimator that was fitted before might carry held-out rows with it.
        estimator = clone(self._model.supplied(random_state=self._seed)(), safe=False)
        return estimators.seed_estimator(estimator, self._seed)


def search_predictor(training: Training, method: Method, metric: Component) -> Predictor:
    """Return the predictor that scores the points of a method's search."""
    model = method.search_model or method.model
    model.prepare()
    return Predictor.for_training(
        training, method, model, response_of(metric, training.target.kind)
    )
