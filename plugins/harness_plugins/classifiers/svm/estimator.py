"""The estimator of `linear-svm`, apart so that scikit-learn is imported only on use."""

from itertools import combinations
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.svm import SVC
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from harness.typing import Floats
from harness_plugins.classifiers.svm.constants import GRAM_ROWS
from harness_plugins.classifiers.svm.routes import to_one_vs_rest


class LinearSVM(ClassifierMixin, BaseEstimator):
    """`SVC(kernel="linear")`, but fitted by blocks on so many rows that libsvm would take minutes.

    Attributes
    ----------
    coef_, intercept_ : ndarray of float, shapes (pairs, features) and (pairs,)
        As in `SVC`, a positive value favours the first class of a pair, or the second of only two.
    """

    def __init__(self, C: float = 1.0, class_weight: str | None = None) -> None:
        self.C = C
        self.class_weight = class_weight

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        if len(y) > GRAM_ROWS and len(self.classes_) > 1:
            self.coef_, self.intercept_ = self._fit_by_blocks(X, y)
        else:
            model = SVC(kernel="linear", **self.get_params()).fit(X, y)
            self.coef_, self.intercept_ = model.coef_, model.intercept_
        return self

    def decision_function(self, X: Any) -> Floats:
        margins = self._margins(X)
        return margins[0] if len(margins) == 1 else to_one_vs_rest(margins, len(self.classes_))

    def predict(self, X: Any) -> Any:
        # The scores are the votes, plus less than a third. Equal votes go to the first class.
        votes = to_one_vs_rest(self._margins(X), len(self.classes_)).round()
        return self.classes_[votes.argmax(axis=1)]

    def _margins(self, X: Any) -> Floats:
        """Return pairs × rows of decision values, which favour a pair's second class."""
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        values = self.coef_ @ X.T + self.intercept_[:, None]
        return values if len(values) == 1 else -values

    def _fit_by_blocks(self, X: Floats, y: Any) -> tuple[Floats, Floats]:
        from harness_plugins.classifiers.svm.blocks import fit_weights

        penalties = self.C * compute_class_weight(self.class_weight, classes=self.classes_, y=y)
        centre = X.mean(axis=0)  # centring keeps float32 accurate
        members = [(X[y == label] - centre).astype(np.float32) for label in self.classes_]
        fits = [
            fit_weights(members[a], members[b], (penalties[a], penalties[b]))
            for a, b in combinations(range(len(members)), 2)
        ]
        weights, intercepts = (np.array(each) for each in zip(*fits, strict=True))
        sign = -1 if len(fits) == 1 else 1
        return sign * weights, sign * (intercepts - weights @ centre)
