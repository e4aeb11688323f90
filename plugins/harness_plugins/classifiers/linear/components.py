"""The classifiers `lda` and `shrunken-centroids`."""

from functools import partial
from typing import Annotated, Any

from annotated_types import Ge

import harness
from harness import Share
from harness_plugins.classifiers.linear.centroids import fit_centroids
from harness_plugins.classifiers.linear.lda import fit_lda
from harness_plugins.classifiers.linear.rule import score_by_rule
from harness_plugins.classifiers.routes import fast_routes


@harness.traits(**fast_routes(partial(score_by_rule, fit_lda)))
def lda(*, shrinkage: Share | None = None, balanced: bool = True) -> Any:
    """Shrinkage linear discriminant analysis. Its priors are equal, whatever `balanced` is."""
    from harness_plugins.classifiers.linear.estimators import ShrinkageLDA

    return ShrinkageLDA(shrinkage=shrinkage)


@harness.traits(**fast_routes(partial(score_by_rule, fit_centroids)))
def shrunken_centroids(*, threshold: Annotated[float, Ge(0)] = 0.5, balanced: bool = True) -> Any:
    """Nearest shrunken centroids (PAM). The priors are equal, or else the classes' shares."""
    from harness_plugins.classifiers.linear.estimators import ShrunkenCentroids

    return ShrunkenCentroids(threshold=threshold, balanced=balanced)
