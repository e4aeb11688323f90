"""Tests between methods. scipy is imported on use, because that takes as long as a small run."""

import numpy as np

from harness.typing import Floats

ALPHA = 0.05
DIGITS = 10
"""Scores and their differences are rounded to this, so that rounding errors break no tie."""
INFLATION = 2
"""The factor on a jackknife variance, which misses the variation between training sets.

In simulation, doubling makes up for that (`benchmarks/power.py`).
"""


def corrected_factor(folds: int, test_over_train: float) -> float:
    """Return the variance of a mean over folds, per unit of their variance (Nadeau and Bengio)."""
    return 1 / folds + test_over_train


def margin(variance: float, degrees: float, tests: int = 1) -> float:
    """Return half the width of a 95% interval, with Bonferroni's correction for `tests` tests."""
    from scipy.special import stdtrit

    return float(stdtrit(degrees, 1 - ALPHA / 2 / tests)) * round(variance**0.5, DIGITS)


def t_test(differences: Floats, variances: Floats, degrees: Floats) -> Floats:
    """Return the two-sided p-value of each difference, given its variance."""
    from scipy.special import stdtr

    size, error = np.abs(differences).round(DIGITS), np.sqrt(variances).round(DIGITS)
    p = 2 * stdtr(degrees, -size / np.where(error > 0, error, 1))
    # If every unit has the same difference, t is undefined, so the sign test stands in.
    return np.where((error == 0) & (size > 0), 2.0**-degrees, p)


def binomial_interval(share: float, trials: float) -> tuple[float, float]:
    """Return Clopper and Pearson's 95% interval for a share of successes in `trials` trials."""
    from scipy.special import betaincinv

    hits, misses = share * trials, (1 - share) * trials
    low = betaincinv(hits, misses + 1, ALPHA / 2) if hits > 0 else 0
    high = betaincinv(hits + 1, misses, 1 - ALPHA / 2) if misses > 0 else 1
    return float(low), float(high)


def holm(p: Floats) -> Floats:
    """Adjust a family of p-values by Holm's step-down method."""
    order = np.argsort(p, kind="stable")
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)


def average_ranks(values: Floats) -> Floats:
    """Rank along the last axis, from 1 for the lowest. Equal values share their mean rank."""
    from scipy.stats import rankdata

    return np.asarray(rankdata(values, axis=-1))


def friedman(ranks: Floats) -> tuple[float, float]:
    """Return Friedman's χ² and its p-value, from data sets × methods of ranks."""
    from scipy.stats import friedmanchisquare

    if not np.ptp(ranks):
        return 0.0, 1.0
    statistic, p = friedmanchisquare(*ranks.T)
    return float(statistic), float(p)


def wilcoxon(differences: Floats) -> float:
    """Return the two-sided p-value of the signed-rank test, with zeros left out.

    It is exact up to 50 differences. Ties among their sizes make that slightly conservative, but
    scipy's default for ties, a permutation test, takes up to a second for each pair.
    """
    from scipy import stats

    differences = differences.round(DIGITS)
    signed = differences[differences != 0]
    if not len(signed):
        return 1.0
    return float(stats.wilcoxon(signed, method="exact" if len(signed) <= 50 else "auto").pvalue)


def sets_needed(tests: int) -> int:
    """Return the fewest data sets on which Wilcoxon with Holm can pass: n wins give p = 2 / 2ⁿ."""
    return int(np.log2(2 * tests / ALPHA)) + 1


def permutation_p(merit: float, shuffled: list[float]) -> float:
    """Return the share of all labellings, the true one included, that did at least as well."""
    reached = sum(round(each - merit, DIGITS) >= 0 for each in shuffled)
    return (1 + reached) / (1 + len(shuffled))
