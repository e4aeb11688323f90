"""The statistics of one run, computed once and shared by every report and export."""

from dataclasses import dataclass

from harness.analysis.across import Ranking, rank_across
from harness.analysis.within import Entry, Standing, standing_on
from harness.store.record import Run


@dataclass
class Findings:
    run: Run
    standings: list[Standing]
    ranking: Ranking | None

    @property
    def entries(self) -> list[Entry]:
        return [entry for standing in self.standings for entry in standing.entries.values()]

    @property
    def methods(self) -> list[str]:
        """Every method's name, best first."""
        ranked = self.ranking.names if self.ranking else self.standings[0].entries
        return list(dict.fromkeys([*ranked, *(method.name for method in self.run.methods)]))

    @property
    def complete(self) -> dict[str, list[Entry]]:
        """The entries of each method that finished on all data sets with a score, best first."""
        standings = [standing for standing in self.standings if standing.entries]
        return {
            name: [standing.entries[name] for standing in standings]
            for name in self.methods
            if standings and all(name in standing.entries for standing in standings)
        }


def analyse(run: Run) -> Findings:
    standings = [standing_on(dataset, run) for dataset in run.datasets]
    return Findings(run, standings, rank_across(standings))
