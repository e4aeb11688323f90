"""The kinds of outcome, and the target of a caller's own array."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from harness.core.data.continuous import Continuous
from harness.core.data.survival import Survival
from harness.core.data.target import Classes, Target
from harness.errors import InputError, unknown_name

TARGETS: dict[str, type[Target]] = {each.kind: each for each in (Classes, Continuous, Survival)}


def outcome_of(y: NDArray[Any]) -> str:
    """Return the kind of outcome of a `y` as plugins get it: records, floats or class codes."""
    return {"V": Survival.kind, "f": Continuous.kind}.get(y.dtype.kind, Classes.kind)


def target_from_array(y: ArrayLike, outcome: str | None = None, positive: object = None) -> Target:
    """Records of event and time are survival. Anything else is classes, unless `outcome` says."""
    values: Any = np.asarray(y)
    outcome = outcome or (Survival.kind if values.dtype.names else Classes.kind)
    if outcome not in TARGETS:
        raise InputError(unknown_name("outcome", outcome, TARGETS))
    if values.dtype.names and outcome != Survival.kind:
        raise InputError('y holds records, which are for survival. Give `outcome="survival"`.')
    if outcome == Classes.kind:
        return Classes.from_array(values, positive)
    if outcome == Continuous.kind:
        if values.dtype.kind not in "biuf" or not np.isfinite(values).all():
            raise InputError("a continuous y must hold a finite number for each sample.")
        return Continuous(values.astype(np.float64))
    if [values.dtype[field].kind for field in values.dtype.names or ()] not in (
        ["b", "f"],
        ["b", "i"],
    ):
        raise InputError(
            "a survival y must be a structured array of a boolean event and a time, as in "
            "scikit-survival. To make one: np.rec.fromarrays([event == 1, time])."
        )
    events, times = (values[field] for field in values.dtype.names)
    if not (np.isfinite(times) & (times >= 0)).all():
        raise InputError("a survival y must hold a time of 0 or more for each sample.")
    return Survival.from_times(times, events)
