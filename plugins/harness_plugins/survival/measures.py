"""Score tests of Cox's model, on a feature's values, its ranks and its halves."""

import numpy as np

import harness
from harness import Block
from harness.typing import Floats
from harness_plugins.measures.ranking import fold_ranks
from harness_plugins.survival.risk_sets import RiskSets, find_risk_sets


@harness.traits(outcomes=["survival"])
@harness.featurewise
def cox_score(block: Block) -> Floats:
    """The χ² of the score test of a Cox model with this feature alone."""
    return np.array([score_test(block.by_row, sets) for sets in block.shared(_risk_sets)])


@harness.traits(outcomes=["survival"])
@harness.featurewise
def cox_rank_score(block: Block) -> Floats:
    """The Cox score of the feature's ranks, which outliers cannot sway."""
    return block.shared(_rank_tests)[0]


@harness.traits(outcomes=["survival"])
@harness.featurewise
def log_rank(block: Block) -> Floats:
    """The χ² of the log-rank test between the samples above the middle rank and the rest."""
    return block.shared(_rank_tests)[1]


def _risk_sets(block: Block) -> list[RiskSets]:
    return [find_risk_sets(block.y, block.studies, each.nonzero()[0]) for each in block.members]


def _rank_tests(block: Block) -> Floats:
    scores = np.empty((2, len(block.members), block.features))
    all_sets = block.shared(_risk_sets)
    for fold, ranks in enumerate(fold_ranks(block)):
        scores[0, fold] = score_test(ranks, all_sets[fold])
        np.greater(ranks, 0, out=ranks)
        scores[1, fold] = score_test(ranks, all_sets[fold], corrects_ties=True)
    return scores


def score_test(by_row: Floats, sets: RiskSets, corrects_ties: bool = False) -> Floats:
    """Return U² / I for each column. `corrects_ties` takes I from the hypergeometric variance."""
    scores, by_row = np.empty(by_row.shape[1]), by_row.view()
    by_row.flags.writeable = False  # so that the kernel is compiled for one type
    _score_test(by_row, sets, corrects_ties, scores)
    return scores


@harness.kernel
def _score_test(by_row: Floats, sets: RiskSets, corrects_ties: bool, scores: Floats) -> None:
    """Add up over the events U = Σ (x − mean at risk) and I = Σ variance at risk.

    With `_row_weights`, that is one pass over the rows. Values are measured from a study's first
    row, which keeps it accurate.
    """
    residuals, of_squares, of_sums = _row_weights(sets, corrects_ties)
    score, information, sums = np.zeros(len(scores)), np.zeros(len(scores)), np.zeros(len(scores))
    first = by_row[0]
    for index in range(len(sets.rows)):
        values = by_row[sets.rows[index]]
        if sets.starts[index]:
            first, sums[:] = values, 0.0
        residual, of_square, of_sum = residuals[index], of_squares[index], of_sums[index]
        for feature in range(len(values)):
            deviation = values[feature] - first[feature]
            total = sums[feature] = sums[feature] + deviation
            score[feature] += residual * deviation
            information[feature] += of_square * deviation * deviation - of_sum * total * total
    for feature in range(len(scores)):
        is_informative = information[feature] > 0
        scores[feature] = score[feature] ** 2 / information[feature] if is_informative else 0.0


@harness.kernel
def _row_weights(sets: RiskSets, corrects_ties: bool) -> tuple[Floats, Floats, Floats]:
    """Return the weights of each row's x in U, and of its x² and (running sum)² in I."""
    rows = len(sets.rows)
    residuals, of_squares, of_sums, at_risk = np.empty(rows), np.empty(rows), np.empty(rows), 0
    for row in range(rows):
        at_risk, deaths = 1 if sets.starts[row] else at_risk + 1, sets.deaths[row]
        correction = (at_risk - deaths) / max(at_risk - 1, 1) if corrects_ties else 1.0
        residuals[row], of_squares[row] = deaths / at_risk, correction * deaths / at_risk
        of_sums[row] = of_squares[row] / at_risk
    hazard = weight = 0.0
    for row in range(rows - 1, -1, -1):
        hazard, weight = hazard + residuals[row], weight + of_squares[row]
        residuals[row], of_squares[row] = sets.events[row] - hazard, weight
        if sets.starts[row]:
            hazard = weight = 0.0
    return residuals, of_squares, of_sums
