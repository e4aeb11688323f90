"""The classifiers without a fast route."""

from typing import Any

import harness
from harness import Count
from harness_plugins.classifiers.common import class_weight
from harness_plugins.classifiers.scaling import after_standard_scaler


@harness.traits(imports=("sklearn.pipeline", "sklearn.preprocessing", "sklearn.ensemble"))
def random_forest(*, trees: Count = 100, balanced: bool = True) -> Any:
    """A random forest."""
    from sklearn.ensemble import RandomForestClassifier

    # Trees work in float32, where a large offset would erase a feature.
    return after_standard_scaler(RandomForestClassifier(trees, class_weight=class_weight(balanced)))


@harness.traits(within_sample=True, imports=["harness_plugins.classifiers.gene_pairs"])
def gene_pairs(*, balanced: bool = True, n_covariates: int = 0) -> Any:
    """Weighted votes of pairs of genes. The priors are equal, whatever `balanced` is."""
    from harness_plugins.classifiers.gene_pairs import GenePairs

    if n_covariates:
        raise harness.InputError("it only compares genes, so it cannot take `covariates`.")
    return GenePairs()
