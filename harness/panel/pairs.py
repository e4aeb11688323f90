"""The model of a panel that compares genes within a sample."""

from typing import Any

import numpy as np

from harness.core.evaluation.pairs import pair_scores
from harness.core.response import Responses
from harness.data.association import average_ranks
from harness.panel.format import Pairs
from harness.typing import Floats


def predict_pairs(model: Pairs, X: Floats) -> Responses:
    """Return class codes and scores. A pair with a missing value abstains."""
    scores = pair_scores(X, np.array(model.genes), np.array(model.means))
    codes = scores.argmax(axis=1)
    return Responses(codes, scores[:, 1] - scores[:, 0] if len(model.means) == 2 else scores)


def as_pairs(estimator: Any, X: Floats) -> Pairs | None:
    """Return an estimator's pairs, if it has any and they predict the training rows as it does."""
    if not (hasattr(estimator, "pair_means_") and len(getattr(estimator, "pairs_", ()))):
        return None
    model = Pairs(genes=estimator.pairs_.tolist(), means=estimator.pair_means_.tolist())
    is_same = np.array_equal(predict_pairs(model, X).predicted, estimator.predict(X.copy()))
    return model if is_same else None


def ranks_within_samples(X: Floats) -> Floats:
    """Return all that such a model sees of samples × genes, which no transform changes."""
    return np.apply_along_axis(average_ranks, 1, X)
