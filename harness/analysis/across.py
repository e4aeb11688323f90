"""Ranks and tests the methods across several data sets."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import combinations

import numpy as np

from harness.analysis import significance
from harness.analysis.comparison import Comparison, Evidence, compare_by_t, compare_by_wilcoxon
from harness.analysis.significance import DIGITS
from harness.analysis.within import Standing, corrected_score
from harness.core.data.dataset import IN_MEMORY
from harness.typing import Floats


class Ranking:
    """The methods that finished on all of several data sets.

    Attributes
    ----------
    names : list of str
        Best mean first.
    reference : str
        The method that the others are compared with: the control, or else the first.
    means, ranks : dict of str to float
        Each method's mean score and mean rank.
    """

    def __init__(self, standings: list[Standing], names: list[str]) -> None:
        merits = np.array([[each.entries[name].merit for name in names] for each in standings])
        ranks = significance.average_ranks(-merits.round(DIGITS))
        order = np.lexsort((ranks.mean(axis=0), -merits.mean(axis=0).round(DIGITS)))
        self.standings, self.names = standings, [names[index] for index in order]
        self._merits = merits[:, order]
        self._control = standings[0].run.suite.control
        self.reference = self._control if self._control in names else self.names[0]
        means = standings[0].best.sign * self._merits.mean(axis=0)
        self.means = dict(zip(self.names, means.tolist(), strict=True))
        self.ranks = dict(zip(self.names, ranks.mean(axis=0)[order].tolist(), strict=True))

    @cached_property
    def sources(self) -> list[list[int]]:
        """The indices of the data sets, by source. Sets of one source share their samples."""
        by_source = defaultdict(list)
        for row, each in enumerate(self.standings):
            source = each.dataset.source
            by_source[each.dataset.digest if source.startswith(IN_MEMORY) else source].append(row)
        return list(by_source.values())

    @cached_property
    def pooled(self) -> Comparison | None:
        """Tests of the mean score. They hold for new samples of these same data sets."""
        return self.pooled_among(self.names)

    @cached_property
    def wilcoxon(self) -> Comparison | None:
        """Tests that take the data sets as a sample. They hold for other sets like these."""
        return compare_by_wilcoxon(self.names, self._merits_by_source, self._control)

    @cached_property
    def friedman(self) -> tuple[float, float] | None:
        """χ² and p. None for two methods, where Wilcoxon's test is all there is."""
        ranks = significance.average_ranks(-self._merits_by_source.round(DIGITS))
        return significance.friedman(ranks) if len(self.names) > 2 and len(ranks) > 1 else None

    @cached_property
    def corrected(self) -> float | None:
        """The best mean score, corrected for having been chosen as the best."""
        return corrected_score(self.standings, self.names)

    @property
    def sets_needed(self) -> int:
        return significance.sets_needed(len(self.names) - 1)

    def pooled_among(self, methods: Iterable[str]) -> Comparison | None:
        """Run the pooled tests on a subset of the methods, such as those of one size."""
        if self._evidence is None:
            return None
        rows = sorted(self.names.index(name) for name in methods if name in self.means)
        names = [self.names[row] for row in rows]
        control = self._control if self._control in names or len(rows) == len(self.names) else None
        return compare_by_t("pooled-t", names, self._evidence.take(rows), control)

    def lead(self, name: str) -> tuple[float, float | None]:
        """Return a method's mean score less the reference's, and the margin of that difference.

        The margins hold together at 95%, so an interval without 0 means a significant test.
        """
        difference = self.means[name] - self.means[self.reference]
        if self._evidence is None:
            return difference, None
        pair = self.names.index(name), self.names.index(self.reference)
        variance, degrees = self._evidence.variances[pair], self._evidence.degrees[pair]
        return difference, significance.margin(variance, degrees, len(self.names) - 1) or None

    def wins_ties_losses(self, name: str) -> tuple[int, int, int]:
        """Count the data sets on which a method scored above, like and below the reference."""
        own, other = (self._merits[:, self.names.index(each)] for each in (name, self.reference))
        signs = np.sign((own - other).round(DIGITS)).tolist()
        return signs.count(1), signs.count(0), signs.count(-1)

    def diagram(self) -> tuple[dict[str, float], list[range]] | None:
        """Return the ranks in order and the bars of a critical-difference diagram.

        None unless Wilcoxon's tests find a difference, and bars can join exactly the other pairs.
        """
        if self._control is not None or not self.wilcoxon or not self.wilcoxon.behind:
            return None
        order = sorted(self.names, key=self.ranks.__getitem__)
        differing = {key for key, pair in self.wilcoxon.pairs.items() if pair.significant}
        found = bars(order, differing)
        joined = {(order[a], order[b]) for bar in found for a, b in combinations(bar, 2)}
        if joined | differing != set(combinations(order, 2)):
            return None
        return {name: self.ranks[name] for name in order}, found

    @cached_property
    def _merits_by_source(self) -> Floats:
        """Sources × methods. Sets of one source are averaged, as they are not independent."""
        return np.array([self._merits[rows].mean(axis=0) for rows in self.sources])

    @cached_property
    def _evidence(self) -> Evidence | None:
        found = []
        for each in self.standings:
            if each.evidence is None:
                return None
            found.append(each.evidence.take(each.rows_of(self.names)))
        return Evidence.pool([[found[row] for row in rows] for rows in self.sources])


def rank_across(standings: list[Standing]) -> Ranking | None:
    """Rank the methods. Return None unless at least two finished on two or more data sets."""
    standings = [standing for standing in standings if standing.entries]
    if len(standings) < 2:
        return None
    names = [name for name in standings[0].entries if all(name in s.entries for s in standings)]
    return Ranking(standings, names) if len(names) > 1 else None


def bars(order: list[str], differing: Iterable[tuple[str, str]]) -> list[range]:
    """Return the longest ranges of `order` in which no two methods differ."""
    apart = set(map(frozenset, differing))
    found: list[range] = []
    stop = 0
    for start in range(len(order)):
        reached = stop
        while stop < len(order) and not any(
            frozenset((member, order[stop])) in apart for member in order[start:stop]
        ):
            stop += 1
        if stop > reached and stop - start > 1:
            found.append(range(start, stop))
    return found
