"""The linear rules as ordinary estimators, apart so that a fast route needs no scikit-learn."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from harness.typing import Floats
from harness_plugins.classifiers.linear.centroids import fit_centroids
from harness_plugins.classifiers.linear.lda import fit_lda
from harness_plugins.classifiers.linear.rule import Fit
from harness_plugins.classifiers.routes import softmax


class LinearClassifier(ClassifierMixin, BaseEstimator):
    """An estimator of a linear rule. `coef_` has a row for each class, or one for two classes."""

    _fit_rule: Fit

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        rule = self._fit_rule(X, codes, **self.get_params())
        binary = len(self.classes_) == 2
        self.coef_, self.intercept_ = (np.diff(part, axis=0) if binary else part for part in rule)
        return self

    def decision_function(self, X: Any) -> Floats:
        scores = self._scores(X)
        return scores[:, 1] if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> Any:
        best = self._scores(X).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: Any) -> Floats:
        return softmax(self._scores(X))

    def _scores(self, X: Any) -> Floats:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        scores = X @ self.coef_.T + self.intercept_
        return np.hstack([np.zeros_like(scores), scores]) if len(self.classes_) == 2 else scores


class ShrinkageLDA(LinearClassifier):
    """The estimator of `lda`."""

    _fit_rule = staticmethod(fit_lda)

    def __init__(self, shrinkage: float | None = None) -> None:
        self.shrinkage = shrinkage


class ShrunkenCentroids(LinearClassifier):
    """The estimator of `shrunken-centroids`."""

    _fit_rule = staticmethod(fit_centroids)

    def __init__(self, threshold: float = 0.5, balanced: bool = True) -> None:
        self.threshold = threshold
        self.balanced = balanced
