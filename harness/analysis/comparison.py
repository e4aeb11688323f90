"""Significance tests between methods: against a control, or else each against all others."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple, Self

import numpy as np

from harness.analysis import significance
from harness.analysis.significance import ALPHA, DIGITS, INFLATION
from harness.typing import Floats


class Pair(NamedTuple):
    """A test between two methods. `better` scored at least as well as `worse`."""

    better: str
    worse: str
    difference: float
    p: float
    adjusted: float
    """The p-value after Holm's correction over the tests against the control, or `worse`."""
    significant: bool


class Evidence(NamedTuple):
    """The differences between methods and their uncertainty. Arrays are methods × methods."""

    leads: Floats
    """By how much the row's method is better than the column's."""
    variances: Floats
    degrees: Floats
    """The degrees of freedom."""

    @classmethod
    def from_influence(cls, merits: Floats, influence: Floats) -> Self:
        """Estimate each difference's variance by the jackknife. `influence` is methods × units.

        The variance is less certain if a few units, such as a rare class, make up most of it. The
        degrees of freedom are therefore 2 (Σd²)² / Σd⁴ for the paired differences d, after
        Satterthwaite.
        """
        units, centred = influence.shape[1], influence - influence.mean(axis=1, keepdims=True)
        squares, fourths = (
            np.array([((r - centred) ** n).sum(axis=1) for r in centred]) for n in (2, 4)
        )
        degrees = np.full(squares.shape, units - 1.0)
        np.divide(2 * squares**2, fourths, out=degrees, where=np.sqrt(squares).round(DIGITS) > 0)
        variances = INFLATION * (units - 1) / units * squares
        return cls(merits[:, None] - merits, variances, np.minimum(degrees, units - 1))

    @classmethod
    def from_folds(cls, merits: Floats, factor: float) -> Self:
        """Estimate each difference's variance from `merits`, which is methods × folds."""
        variances = np.array([(row - merits).var(axis=1, ddof=1) for row in merits]) * factor
        means = merits.mean(axis=1)
        return cls(
            means[:, None] - means, variances, np.full(variances.shape, merits.shape[1] - 1.0)
        )

    @classmethod
    def pool(cls, sources: Sequence[Sequence["Evidence"]]) -> Self:
        """Average over data sets. Those of one source share samples, so their errors add up."""
        leads = [each.leads for source in sources for each in source]
        parts = np.array([sum(np.sqrt(each.variances) for each in s) ** 2 for s in sources])
        degrees = np.array([np.min([each.degrees for each in s], axis=0) for s in sources])
        total, spread = parts.sum(axis=0), (parts**2 / degrees).sum(axis=0)
        # Welch and Satterthwaite's degrees of freedom for a sum of variances.
        pooled = np.divide(total**2, spread, out=degrees.sum(axis=0), where=spread > 0)
        return cls(np.mean(leads, axis=0), total / len(leads) ** 2, pooled)

    def take(self, indices: Sequence[int]) -> "Evidence":
        """Return the evidence on some of the methods."""
        return Evidence(*(each[np.ix_(indices, indices)] for each in self))


@dataclass
class Comparison:
    """The tests between some methods."""

    test: str
    names: list[str]
    """Best first."""
    control: str | None
    pairs: dict[tuple[str, str], Pair]
    """By better and worse method."""

    @cached_property
    def deciding(self) -> dict[str, Pair]:
        """Each method's test against the control, or else its lost test with the lowest p."""
        found = {}
        for pair in sorted(self.pairs.values(), key=lambda pair: -pair.adjusted):
            found[pair.better if pair.worse == self.control else pair.worse] = pair
        return found

    @cached_property
    def behind(self) -> list[str]:
        """The methods that are significantly worse than the control, or else than some method."""
        losers = {pair.worse for pair in self.pairs.values() if pair.significant}
        return [name for name in self.names if name in losers and name != self.control]

    @cached_property
    def ahead(self) -> list[str]:
        """The methods that are significantly better than the control."""
        pairs = (pair for pair in self.pairs.values() if pair.worse == self.control)
        return [pair.better for pair in pairs if pair.significant]

    @property
    def undecided(self) -> list[str]:
        """The methods that do not differ from the control, or else that may be the best."""
        decided = {self.control, *self.ahead, *self.behind}
        return [name for name in self.names if name not in decided]


def compare_by_t(
    test: str, names: list[str], evidence: Evidence, control: str | None
) -> Comparison | None:
    """Compare methods, best first, by paired t-tests."""
    if len(names) < 2:
        return None
    p = significance.t_test(*evidence)
    # Per-fold scores can order two methods otherwise than pooled ones, and then neither has won.
    p = np.where(np.triu(evidence.leads) < 0, 1, p)
    return _compare(test, names, evidence.leads, p, control)


def compare_by_wilcoxon(names: list[str], merits: Floats, control: str | None) -> Comparison | None:
    """Compare methods, best first, from data sets × methods of merits."""
    p = np.ones((len(names), len(names)))
    for first, second in _tested(names, control):
        differences = (merits[:, first] - merits[:, second]).round(DIGITS)
        signed = differences[differences != 0]
        # A higher mean can go with lower ranks, and then neither has won.
        if significance.average_ranks(np.abs(signed)) @ np.sign(signed) > 0:
            p[first, second] = significance.wilcoxon(signed)
    means = merits.mean(axis=0)
    return _compare("wilcoxon", names, means[:, None] - means, p, control)


def _tested(names: list[str], control: str | None) -> list[tuple[int, int]]:
    pairs = combinations(range(len(names)), 2)
    return [(a, b) for a, b in pairs if control in (None, names[a], names[b])]


def _compare(
    test: str, names: list[str], leads: Floats, p: Floats, control: str | None
) -> Comparison | None:
    """Correct the p-values, which are above the diagonal of `p`, for k − 1 tests of k methods.

    That is enough without a control too: the truly best method can lose to only k − 1 rivals, so it
    is wrongly ruled out no more often than that (Hsu's comparisons with the best).
    """
    if not (tested := _tested(names, control)):
        return None
    families: dict[int | None, list[tuple[int, int]]] = {}
    for first, second in tested:
        families.setdefault(second if control is None else None, []).append((first, second))
    pairs = {}
    for family in families.values():
        raw = np.ones(len(names) - 1)  # a rival that scored lower counts as a test with p = 1
        raw[: len(family)] = [p[indices] for indices in family]
        for (a, b), adjusted in zip(family, significance.holm(raw).tolist(), strict=False):
            figures = float(leads[a, b]), float(p[a, b]), adjusted
            pairs[names[a], names[b]] = Pair(names[a], names[b], *figures, adjusted < ALPHA)
    return Comparison(test, names, control, pairs)
