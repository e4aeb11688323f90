"""A target that is the time to an event, which may not have happened yet."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from harness.core.data.target import Target
from harness.core.response import Response, Responses
from harness.typing import Bools, Floats, Ints

RECORD = np.dtype([("event", np.bool_), ("time", np.float64)])
"""The layout that scikit-survival uses."""
RISK_GROUPS = "low", "high"
"""For a risk up to a model's threshold, and above it."""


@dataclass(frozen=True, eq=False)
class Survival(Target):
    """`values` holds a record of `event` and `time` for each sample.

    The time is NaN in a cohort's sample without an outcome.
    """

    kind = "survival"
    response = Response.RISK
    horizon: float
    """The time by which the probability of the event is predicted."""

    @classmethod
    def from_times(cls, times: ArrayLike, events: ArrayLike, horizon: float | None = None) -> Self:
        """By default the horizon is the median time of the events."""
        records = np.empty(np.shape(times), RECORD)
        records["time"], records["event"] = times, events
        if horizon is None:
            event_times = records["time"][records["event"]]
            horizon = float(np.nanmedian(event_times)) if len(event_times) else 0.0
        return cls(records, horizon)

    @property
    def times(self) -> Floats:
        return self.values["time"]

    @property
    def events(self) -> Bools:
        return self.values["event"]

    @property
    def strata(self) -> Ints:
        return self.events.astype(np.int64)

    @property
    def is_constant(self) -> bool:
        """Whether no sample is known to have outlived another's event."""
        times, events = self.times, self.events
        first = times[events].min(initial=np.inf)
        return not (np.count_nonzero(times > first) or np.count_nonzero(times[~events] == first))

    @property
    def supplied(self) -> dict[str, Any]:
        return {"risk_horizon": self.horizon}

    def baseline(self, samples: int) -> Responses:
        """Give all the same risk, and Kaplan and Meier's probability of the event."""
        by_horizon = self.times[self.events & (self.times <= self.horizon)]
        times, deaths = np.unique(by_horizon, return_counts=True)
        at_risk = len(self) - np.sort(self.times).searchsorted(times)
        return Responses(
            np.zeros(samples), None, np.full(samples, 1 - np.prod(1 - deaths / at_risk))
        )
