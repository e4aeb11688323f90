"""Gaussian naive Bayes with equal priors, apart so that scikit-learn is imported only on use."""

from typing import Any, Self

from sklearn.naive_bayes import GaussianNB
from sklearn.utils.class_weight import compute_sample_weight


class BalancedGaussianNB(GaussianNB):
    """`GaussianNB` with equal priors, for however many classes it is fitted on."""

    def fit(self, X: Any, y: Any) -> Self:
        # Weights that are equal within each class change only the priors.
        super().fit(X, y, sample_weight=compute_sample_weight("balanced", y))
        return self
