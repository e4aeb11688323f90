"""Decides whether new runs regressed against base runs."""

from collections.abc import Iterator
from dataclasses import dataclass

from harness.analysis.differences import Difference, Key, Limits, differences
from harness.analysis.speed import Speed, judge_speed
from harness.store.record import Run

EXIT_STATUS = {"pass": 0, "regression": 1, "unmeasured": 3}


@dataclass
class Verdict:
    base: list[Run]
    new: list[Run]
    limits: Limits
    results: dict[Key, list[Difference]]
    speed: Speed

    def findings(self) -> Iterator[tuple[str | None, str | None, Difference]]:
        """Yield each data set, method and difference. None stands for all."""
        if not self.base[0].results:
            yield None, None, Difference("unmeasured", "presence", "the base holds no results")
        for key, found in self.results.items():
            for difference in found:
                yield *key, difference
        slower = [timing for timing in self.speed.timings if timing.slower]
        # A method that is slower as a whole is named once.
        whole = {timing.method for timing in slower if timing.dataset is None}
        for each in slower:
            if each.dataset is None or each.method not in whole:
                text = (
                    f"CPU time rose {each.ratio:.2f}×, from {each.base:.3g} s to {each.new:.3g} s"
                )
                yield each.dataset, each.method, Difference("regression", "speed", text)

    @property
    def outcome(self) -> str:
        """ "regression", "unmeasured" or "pass": the first of these that applies."""
        kinds = {difference.kind for *_, difference in self.findings()}
        return next((kind for kind in ("regression", "unmeasured") if kind in kinds), "pass")


def judge(base: list[Run], new: list[Run], limits: Limits) -> Verdict:
    """Compare the new runs with the base runs."""
    keys = dict.fromkeys(key for run in base + new for key in run.by_names)
    results = {key: _differences(base, new, key, limits) for key in keys}
    comparable = [
        key
        for key, found in results.items()
        if not any(each.kind == "unmeasured" or each.subject == "presence" for each in found)
    ]
    if limits.speed:
        speed = judge_speed(base, new, comparable, limits.slowdown)
    else:
        speed = Speed(obstacle="it was not asked for")
    return Verdict(base, new, limits, results, speed)


def _differences(base: list[Run], new: list[Run], key: Key, limits: Limits) -> list[Difference]:
    first, *others = base
    found = [each for run in new for each in differences(first, run, key, limits)]
    for run in others:
        if key in first.by_names or key in run.by_names:
            apart = differences(first, run, key, limits)
            if any(each.kind != "note" or each.subject == "presence" for each in apart):
                found.append(Difference("unmeasured", "conditions", "the base's runs disagree"))
    return list(dict.fromkeys(found))
