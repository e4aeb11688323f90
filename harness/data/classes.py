"""What a run needs of the target."""

import re

import numpy as np

from harness.core.data.continuous import Continuous
from harness.core.data.dataset import Dataset
from harness.core.data.survival import Survival
from harness.errors import InputError, quote_names
from harness.typing import Texts

MIN_EVENTS = 10
_MAX_CODES = 5
"""More distinct numbers than this, some of them alone, are a quantity."""


def check_target(dataset: Dataset) -> None:
    """Refuse a target that nothing could be learnt from or tested on."""
    target = dataset.target
    if isinstance(target, Survival):
        _check_survival(target)
    elif not isinstance(target, Continuous):
        _check_classes(dataset)
    if target is not None and target.is_constant:
        raise InputError("the target is the same for every sample.")
    if (study := dataset.annotations.in_role("study")) is not None and len(set(study)) < 2:
        raise InputError(f'study: every sample is of "{study[0]}", so none can be left out.')


def describe_quantity(y: Texts) -> str | None:
    """Say that labels are a quantity and what to do about it, or return None if they are not."""
    classes, sizes = np.unique(y, return_counts=True)
    are_numbers = all(re.fullmatch(r"[-+]?[\d.,]+(e[-+]?\d+)?", name) for name in classes)
    if np.count_nonzero(sizes == 1) < 2 or len(classes) <= _MAX_CODES or not are_numbers:
        return None
    return (
        f"the target is a quantity: it has {len(classes):,} different numbers among"
        f' {sizes.sum():,} samples. To predict it, set `outcome` to "continuous". If it is a'
        " time, name its `event`. Or choose a column of classes with `target`."
    )


def _check_survival(target: Survival) -> None:
    if (events := int(target.events.sum())) < MIN_EVENTS:
        raise InputError(
            f"only {events} of {len(target):,} samples had the event, and a model needs at "
            f"least {MIN_EVENTS}. If another value of `event` marks it, name that with "
            "`positive`."
        )
    first, last = target.times[target.events].min(), target.times.max()
    if not np.ptp(target.times):
        raise InputError(
            f"every time is {last:,.4g}. Name the column of times with `target`, or make the "
            "event the `target`, as classes."
        )
    if not first <= target.horizon <= last:
        raise InputError(
            f"the horizon {target.horizon:,.6g} is not between the first event, at {first:,.6g}, "
            f"and the end of follow-up, at {last:,.6g}. Give `horizon` in the unit of the times."
        )


def _check_classes(dataset: Dataset) -> None:
    classes, sizes = np.unique(dataset.y, return_counts=True)
    if len(classes) < 2:
        found = f"only {quote_names(classes)}" if len(classes) else "no labels"
        raise InputError(f"at least two classes are needed, and there is {found}.")
    if quantity := describe_quantity(dataset.y):
        raise InputError(quantity)
    if len(alone := classes[sizes == 1]):
        subject = "the class {} has" if len(alone) == 1 else "the classes {} each have"
        raise InputError(
            f"{subject.format(quote_names(alone))} one sample, which cannot be both learnt from and"
            " tested. Name the classes to keep with `classes`, or choose another `target`."
        )
