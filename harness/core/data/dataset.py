"""A data set as users see it: values, ids, a target and annotations."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harness.core.data.covariates import Covariate, encode_covariates
from harness.core.data.filters import FewReads
from harness.core.data.matrix import Matrix
from harness.core.data.problem import Problem, no_indices
from harness.core.data.sample_table import SampleTable
from harness.core.data.target import Classes, Target
from harness.core.resampling.splitters import ByStudy, FixedSplit, Splitter
from harness.typing import Floats, Ints, Texts

IN_MEMORY = "python:"
"""How the stored source of a data set starts, if it came from Python and not from a file."""


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """A data set, as `harness.load` returns it.

    Attributes
    ----------
    X : ndarray of float or LazyMatrix, shape (samples, features)
        The values, after any transform. NaN marks a missing cell, and nothing is infinite. Sparse
        data of over five million cells stays sparse: indexing reads a part of it as an array, and
        `np.asarray` the whole.
    y : ndarray, shape (samples,)
        The labels as text, the quantities, or scikit-survival's records of `event` and `time`.
        In a cohort, "" marks a sample without one. Empty if no sample has one.
    classes : list of str
        The distinct labels, sorted.
    positive : str or None
        The positive class, if one was named.
    features, samples : ndarray of str
        Unique ids.
    names : ndarray of str
        What to call each feature in a report, such as a gene symbol. Names may repeat.
    annotations : mapping of str to ndarray of str
        Everything else that is known about the samples, from the file or the label sheet, with
        "" for a gap. `annotations.numbers("age")` gives one as floats.
    groups : ndarray of str or None
        Each sample's group, such as its patient.
    include : ndarray of int
        The features that join every subset.
    relevant : ndarray of int
        The features that are known to carry the signal, in synthetic data.
    transform : tuple of dict
        The transforms that were applied, in order, each with all its options.
    credit : str
        Whom to cite for the data.
    notes : tuple of str
        How the file was read.
    layout : dict
        The data options that read the file in the same way with nothing left to work out.
    findings : dict of str to str
        What was decided on reading so that estimates stay honest, such as "replicates".
    near_empty : ndarray of int
        Under `log-cpm`, the genes with too few reads in all the samples to be chosen.
    """

    X: Matrix
    target: Target | None
    features: Texts
    samples: Texts
    names: Texts
    annotations: SampleTable = field(default_factory=SampleTable)
    include: Ints = field(default_factory=no_indices)
    relevant: Ints = field(default_factory=no_indices)
    transform: tuple[Mapping[str, Any], ...] = ()
    credit: str = ""
    notes: tuple[str, ...] = ()
    layout: dict[str, Any] = field(default_factory=dict)
    findings: dict[str, str] = field(default_factory=dict)
    leaking: Ints = field(default_factory=no_indices)
    """The features that its source says give the outcome away."""
    reads: FewReads | None = None
    """The filter of the counts, if a transform has normalised them."""
    depths: Floats | None = None
    """Each sample's total, if the values were counts and no transform has normalised them."""
    as_given: bool = False
    """Whether the transform "none" says that the values are meant as they are."""
    ignored: tuple[str, ...] = ()
    """The entries of `exclude`. An annotation that they name is not taken for a batch."""

    def __repr__(self) -> str:
        return f"Dataset({len(self.samples)} samples × {len(self.features)} features)"

    @property
    def y(self) -> NDArray[Any]:
        if self.target is None:
            return np.array([], str)
        return self.target.texts if isinstance(self.target, Classes) else self.target.values

    @property
    def classes(self) -> list[str]:
        return list(self.target.labels) if isinstance(self.target, Classes) else []

    @property
    def positive(self) -> str | None:
        return self.target.positive if isinstance(self.target, Classes) else None

    @property
    def groups(self) -> Texts | None:
        return self.annotations.in_role("groups")

    @cached_property
    def near_empty(self) -> Ints:
        if self.reads is None or self.target is None:
            return no_indices()
        return np.sort(self.reads.find_unfit(self.X, np.arange(len(self.X)), self.target))

    @cached_property
    def covariates(self) -> list[Covariate]:
        """How each annotation that joins the models is coded."""
        names = self.annotations.roles.get("covariates", ())
        return [Covariate.fit(self.annotations, name) for name in names]

    @cached_property
    def problem(self) -> Problem:
        """The numbers that selection works on. Every sample must have an outcome."""
        assert self.target is not None
        groups = None if self.groups is None else np.unique(self.groups, return_inverse=True)[1]
        splitter: Splitter | None = None
        studies = None
        if (study := self.annotations.in_role("study")) is not None:
            names, studies = np.unique(study, return_inverse=True)
            splitter = ByStudy(names.tolist(), studies.tolist())
        if (part := self.annotations.in_role("split")) is not None:
            splitter = FixedSplit(np.flatnonzero(part == "test").tolist())
        covariates = encode_covariates(self.covariates, self.annotations)
        return Problem(self.X, self.target, groups, self.include, covariates, studies, splitter)
