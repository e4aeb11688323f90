"""What a loader returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from harness.core.data.matrix import Matrix


@dataclass(frozen=True, eq=False)
class Contents:
    """What a file holds. harness then finds the target, joins labels and applies the options.

    Parameters
    ----------
    X : array of numbers, or one of scipy's sparse matrices, shape (samples, features)
        The values, with NaN for a missing cell. A label sheet leaves it out.
    samples : sequence, optional
        The samples' ids. Without them, harness takes an annotation that looks like ids, or else
        numbers the samples from 0.
    features : sequence, optional
        The features' ids as the file has them, repeats included. Without them: f1, f2, ...
    names : sequence, optional
        What to call each feature in a report, such as its gene symbol.
    annotations : mapping of str to sequence, optional
        Whatever else is known about the samples: a name, and a value for each sample.
    target : str, optional
        The annotation that the format itself marks as the class.
    relevant : sequence of int, optional
        The indices of the features that are known to carry the signal.
    credit : str, optional
        Whom to cite for the data.
    notes : sequence of str, optional
        Sentences that say how the file was read.
    layout : mapping, optional
        The data options that the loader worked out, such as `samples_in` or `matrix`.
    leaking : sequence of str, optional
        The features that are known to give the outcome away. Only the `paper` protocol, `keep`
        and `include` let a method choose them.

    Examples
    --------
    >>> import harness
    >>> contents = harness.Contents(
    ...     [[1.5, 2.0], [0.5, 3.0]],
    ...     samples=["s1", "s2"],
    ...     features=["TP53", "EGFR"],
    ...     annotations={"class": ["tumour", "normal"]},
    ... )
    """

    X: Matrix = field(default_factory=lambda: np.empty((0, 0)))
    samples: Sequence[Any] | None = None
    features: Sequence[Any] | None = None
    names: Sequence[Any] | None = None
    annotations: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    target: str | None = None
    relevant: Sequence[int] = ()
    credit: str = ""
    notes: Sequence[str] = ()
    layout: Mapping[str, Any] = field(default_factory=dict)
    leaking: Sequence[str] = ()
