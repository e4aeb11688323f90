"""Speed-up and efficiency, from runs of one suite on different numbers of workers."""

from typing import NamedTuple

from harness.errors import InputError
from harness.store.record import Run


class Step(NamedTuple):
    workers: int
    seconds: float
    speed_up: float
    """Relative to the run with the fewest workers, whose speed-up is its number of workers."""

    @property
    def efficiency(self) -> float:
        return self.speed_up / self.workers


class Scaling(NamedTuple):
    suite: str
    steps: list[Step]
    identical: bool
    """Whether every run gave the same subsets and predictions."""
    complete: bool


def scaling_of(runs: list[Run]) -> Scaling:
    """Work out the speed-up of each run over the one with the fewest workers."""
    for run in runs:
        if len(run.launches) > 1 or not run.launches[0].seconds:
            raise InputError(f"{run.folder}: was interrupted or resumed, so it has no single time.")
    times = sorted((run.launches[0].workers, run.launches[0].seconds or 0.0) for run in runs)
    work = times[0][0] * times[0][1]
    return Scaling(
        runs[0].suite.name,
        [Step(workers, seconds, work / seconds) for workers, seconds in times],
        identical=all(_choices(run) == _choices(runs[0]) for run in runs[1:]),
        complete=all(run.ok for run in runs),
    )


def _choices(run: Run) -> list[tuple[list[str], list[str]]]:
    folds = (fold for result in run.results for fold in result.folds)
    return [(fold.selected, fold.predicted) for fold in folds]
