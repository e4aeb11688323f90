"""The built-in classifiers."""

import harness
from harness_plugins import importing
from harness_plugins.classifiers import standard
from harness_plugins.classifiers.knn import component as neighbours
from harness_plugins.classifiers.linear import components as linear
from harness_plugins.classifiers.logistic import component as logistic
from harness_plugins.classifiers.naive_bayes import component as naive_bayes
from harness_plugins.classifiers.svm import linear_svm, rbf_svm


@harness.hookimpl
def harness_classifiers() -> dict[str, object]:
    return {
        "linear-svm": linear_svm.linear_svm,
        "knn": neighbours.knn,
        "lda": linear.lda,
        "logistic": logistic.logistic,
        "shrunken-centroids": linear.shrunken_centroids,
        "naive-bayes": naive_bayes.naive_bayes,
        "rbf-svm": rbf_svm.rbf_svm,
        "random-forest": standard.random_forest,
        "gene-pairs": standard.gene_pairs,
        "import": importing.classifier,
    }
