"""Keeps columns that are no measurements out of the features, or stops where that is in doubt."""

from dataclasses import dataclass, field

import numpy as np

from harness.core.data.matrix import Matrix
from harness.core.data.target import Classes, Target
from harness.data.cells import as_text
from harness.data.contents import Contents
from harness.data.labelling import Labelling, Purpose
from harness.data.leaks import find_coded_copies, find_ordered_copies, find_tracking
from harness.data.options import DataOptions, is_listed
from harness.data.unlike import find_unlike
from harness.errors import InputError, quote_names
from harness.typing import Texts


@dataclass
class SetAside:
    """The columns that become annotations, as indices and as text, and what to tell the user."""

    indices: list[int] = field(default_factory=list)
    columns: dict[str, Texts] = field(default_factory=dict)
    findings: dict[str, str] = field(default_factory=dict)


def find_set_aside(
    X: Matrix, ids: Texts, data: Contents, labels: Labelling, options: DataOptions, purpose: Purpose
) -> SetAside:
    """Find the columns to set aside, and refuse a doubtful one that tracks the target.

    The labels never remove a column. They only decide whether the user is asked.
    """
    found, targets = SetAside(), _list_targets(labels, options)
    if purpose.cohort or purpose.features or not targets:
        return found
    names = ids.tolist() if data.features is not None else None
    if names and "#" in "".join(names):
        names = [name.rpartition("#")[0] or name for name in names]  # repeats, as the file has them
    asked = [*options.keep, *options.include]

    def unasked(indices: list[int]) -> list[int]:
        return [index for index in indices if not is_listed(ids[index], asked)]

    tracking, ordered = [], set()
    # A source that names its leaks, or made its own signal, knows what its columns are.
    if purpose.protect and not data.leaking and not len(data.relevant):
        unlike = find_unlike(X, names)
        found.indices = unasked(np.flatnonzero(unlike.certain).tolist())
        differs = (unlike.name | unlike.kind | unlike.scale) & ~unlike.certain
        doubtful = np.array(unasked(np.flatnonzero(differs).tolist()), np.int64)
        tracking = find_tracking(X, doubtful, targets)
        ordered = set(find_ordered_copies(X, targets[0]))
    found.columns = {str(ids[n]): np.array(list(map(as_text, X[:, n]))) for n in found.indices}
    if found.indices:
        found.findings["set_aside"] = (
            "Columns that are unlike the measurements in name and in values are not features: "
            f"{quote_names(found.columns)}. `keep` overrides this."
        )
    classes = [target.texts for target in targets if isinstance(target, Classes)]
    copies = {index for y in classes for index in find_coded_copies(X, names, y)}
    if copied := unasked(sorted(copies.difference(found.indices))):
        message = (
            f"the numbers in {quote_names(ids[copied])} match the classes one to one. If that is a"
            " copy of the target, drop it with `exclude`. If it is a measurement, name it in"
            " `keep`."
        )
    elif copied := unasked(sorted(ordered.difference(found.indices))):
        message = (
            f"the numbers in {quote_names(ids[copied])} put the samples in the very order of the"
            " outcome. If that is a copy of it, drop it with `exclude`. If it is a measurement,"
            " name it in `keep`."
        )
    elif tracking:
        message = (
            f"these columns are unlike the other features, and track the target: "
            f"{quote_names(ids[tracking], 40)}. An outcome among the features would flatter every "
            "score. Drop outcomes with `exclude` or `annotations`, and name measurements in `keep`."
        )
    else:
        return found
    if not purpose.describing:
        raise InputError(message)
    found.findings["outcome_columns"] = f"A run stops, because {message}"
    return found


def _list_targets(labels: Labelling, options: DataOptions) -> list[Target]:
    """Return the target and, if `positive` has merged classes, the classes as they were."""
    if labels.target is None:
        return []
    typed = labels.annotations.in_role("target")
    if isinstance(labels.target, Classes) and typed is not None and options.positive:
        return [labels.target, Classes.from_labels(typed)]
    return [labels.target]
