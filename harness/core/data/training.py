"""A job's training rows: the only way from a method to the data."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from harness._utils import timing
from harness.core.costs import Meter, SharedCosts
from harness.core.data import matrix
from harness.core.data.alignment import class_codes, fit_aligner
from harness.core.data.copies import find_copies
from harness.core.data.matrix import LazyMatrix, Matrix, Order, read_only
from harness.core.data.problem import Problem
from harness.core.data.sparse import SparseMatrix
from harness.core.data.steps import Adjuster, Imputer, StudyScaler
from harness.core.data.subsets import Subsets
from harness.core.resampling.folds import Folds
from harness.core.resampling.seeds import derive_seed
from harness.core.resampling.splitters import KFold
from harness.typing import Bools, Floats, Ints

Value = TypeVar("Value")

COPY_LIMIT = 5_000_000
"""Up to this many cells the rows are copied once. Above it they are read as needed from the
matrix that all workers share."""
INNER_FOLDS = 5
"""The most folds of a search that is itself being cross-validated."""


class Training:
    """Some rows and features of a problem, their inner folds, and what was computed on them.

    With `nested`, measures and selectors are computed again on the training part of each inner
    fold. Without it they see all the rows, as under the `paper` protocol. With `adjusted`, the
    values are what the covariates leave unexplained. With `aligned`, several studies are brought
    to one scale.
    """

    def __init__(
        self,
        problem: Problem,
        rows: Ints,
        folds: Folds,
        seed: int,
        nested: bool = True,
        features: Ints | None = None,
        adjusted: bool = False,
        aligned: bool = True,
    ) -> None:
        self.problem = problem
        self.rows = rows
        self.folds = folds
        self.seed = seed
        self.nested = nested
        columns = problem.X.shape[1] + len(problem.covariate_columns)
        self.features = np.arange(columns) if features is None else features
        self.adjusted = adjusted
        self.aligned = aligned and problem.studies is not None
        self.target = problem.target.take(rows)
        self.target.values.flags.writeable = False
        self.groups = None if problem.groups is None else problem.groups[rows]
        self.studies = None if problem.studies is None else problem.studies[rows]
        self.cache: dict[Hashable, tuple[Any, SharedCosts]] = {}
        self.copied = len(rows) * len(self.features) <= COPY_LIMIT

    def with_features(self, features: Ints, adjusted: bool = False) -> "Training":
        """Return the same rows with only some of the features."""
        same = self.problem, self.rows, self.folds, self.seed, self.nested
        return Training(*same, self.features[features], adjusted or self.adjusted, self.aligned)

    def as_measured(self) -> "Training":
        """Return the same rows and features, with each study left on its own scale."""
        return self._unaligned if self.aligned else self

    def inner(self, fold: int) -> "Training":
        """Return the training rows of an inner fold, with inner folds of their own."""
        rows, seed = self.folds.train(fold), derive_seed(self.seed, "inner", fold)
        groups = None if self.groups is None else self.groups[rows]
        folds = KFold(min(len(self.folds), INNER_FOLDS)).split(self.target.take(rows), groups, seed)
        return Training(self.problem, self.rows[rows], folds, seed, aligned=self.aligned)

    @cached_property
    def copies(self) -> Bools | None:
        """Mark the features that repeat an earlier or an included one. None if none is barred."""
        X, include = self.problem.X, self.problem.include
        if not self.problem.skips_copies:
            return None
        columns = self.features[self.features < X.shape[1]]
        among = np.r_[include, columns[~np.isin(columns, include)]] if len(include) else columns
        if not (later := [each[1:] for each in find_copies(X, self.rows, among)]):
            return None
        return np.isin(self.features, np.concatenate(later))

    def fold_rows(self, fold: int | None) -> Ints:
        """Return the training rows of an inner fold, or all rows for None."""
        return np.arange(len(self.rows)) if fold is None else self.folds.train(fold)

    def take(self, rows: Ints, features: Ints, order: Order = "F") -> Floats:
        """Return any rows and features of the problem, prepared by steps fitted on these rows.

        The rows of a study that is held out are aligned together, on the features asked for.
        """
        values = self._imputed(rows, features, order)
        if self.adjusted:
            columns = self.problem.covariate_columns
            own = values if rows is self.rows else self._imputed(self.rows, features, order)
            adjuster = Adjuster.fit(own, self._imputed(self.rows, columns, order))
            values[:] = adjuster.transform(values, self._imputed(rows, columns, order))
        return read_only(values)

    def by_feature(self, span: slice = slice(None)) -> Floats:
        """Return features × rows, in C order."""
        return self._copy.T[span] if self.copied else self.take(self.rows, self.features[span]).T

    def on_any_scale(self, span: slice) -> Floats:
        """Return features × rows for a statistic that a study's scale cannot change.

        The studies are aligned only where gaps must be filled, or covariates taken out.
        """
        if not self.adjusted:
            values, missing = self._read(self.rows, self.features[span], "F")
            if not missing:
                return values.T
        return self.by_feature(span)

    def by_row(self, span: slice) -> Floats:
        """Return rows × features, in C order."""
        return self.take(self.rows, self.features[span], "C")

    def plugin_arguments(self, fold: int | None) -> tuple[Floats, NDArray[Any]]:
        """Return `X` and `y` of one fold, as a measure or a selector expects them."""
        rows = self.fold_rows(fold)
        if fold is None:
            X = self.by_feature().T
        elif self.copied:
            X = self._copy.T.take(rows, axis=1).T
        else:
            X = self.take(self.rows[rows], self.features)
        y = self.target.take(rows).for_fitting()
        return read_only(X), read_only(y)

    def lazy_arguments(self, fold: int | None) -> tuple[Matrix, NDArray[Any]]:
        """Return the same as `plugin_arguments`, but a large `X` as a `LazyMatrix`."""
        if self.copied:
            return self.plugin_arguments(fold)
        rows = self.fold_rows(fold)
        X = _PreparedValues(self, self.rows[rows], self.features)
        return X, read_only(self.target.take(rows).for_fitting())

    def supplied(self, fold: int | None) -> dict[str, Any]:
        """Return what a measure or a selector is told about a fold, if it takes these keywords."""
        rows = self.fold_rows(fold)
        codes = {"groups": self.groups, "row_studies": self.studies}
        return {name: None if each is None else each[rows] for name, each in codes.items()}

    def matrix_for(self, subsets: Subsets) -> tuple[Floats, Subsets]:
        """Return a rows × features matrix that holds the subsets, and their columns in it."""
        is_worth_a_copy = "_copy" in vars(self) or 10 * len(subsets.features) > len(self.features)
        if self.copied and is_worth_a_copy:
            return self._copy, subsets
        used, subsets = subsets.compact()
        return self.take(self.rows, self.features[used]), subsets

    def shared(self, key: Hashable, compute: Callable[[], Value], meter: Meter) -> Value:
        """Compute something once for all methods, and charge it to each."""
        if key not in self.cache:
            with meter.paused():
                start = timing.cpu_time()
                self.cache[key] = compute(), {key: timing.cpu_time() - start}
        value, costs = self.cache[key]
        meter.shared_costs |= costs
        return value

    def _imputed(self, rows: Ints, features: Ints, order: Order) -> Floats:
        values, missing = self._read(rows, features, order)
        if self.aligned and len(features):
            return self._on_one_scale(values, rows, features)
        if missing:
            gapped = np.flatnonzero(np.isnan(values).any(axis=0))
            if len(new := features[gapped][np.isnan(self._fill[features[gapped]])]):
                self._fill[new] = Imputer.fit(self._read(self.rows, new, "F")[0]).fill
            values[:, gapped] = Imputer(self._fill[features[gapped]]).transform(values[:, gapped])
        return values

    def _on_one_scale(self, values: Floats, rows: Ints, features: Ints) -> Floats:
        """Align `values` in place, apart from the covariates, and then fill their gaps."""
        assert self.studies is not None
        assert self.problem.studies is not None
        own = values.copy() if rows is self.rows else self._read(self.rows, features, "F")[0]
        genes, studies = (
            np.flatnonzero(features < self.problem.X.shape[1]),
            self.problem.studies[rows],
        )
        scaler = StudyScaler.fit(own[:, genes], self.studies, class_codes(self.target))
        own[:, genes] = scaler.transform(own[:, genes], self.studies)
        gapped = np.flatnonzero(np.isnan(own).any(axis=0) | np.isnan(values).any(axis=0))
        imputer = Imputer.fit(own[:, gapped])
        own[:, gapped] = imputer.transform(own[:, gapped])
        if rows is self.rows:
            values[:] = own
            return values
        is_known = np.isin(studies, scaler.studies)
        cells = np.ix_(np.flatnonzero(is_known), genes)
        values[cells] = scaler.transform(values[cells], studies[is_known])
        if len(genes) and not is_known.all():
            aligner = fit_aligner(own[:, genes], self.target)
            for study in np.unique(studies[~is_known]):
                cells = np.ix_(np.flatnonzero(studies == study), genes)
                if aligner.can_align(values[cells]):
                    values[cells] = aligner.transform(values[cells])
        values[:, gapped] = imputer.transform(values[:, gapped])
        return values

    def _read(self, rows: Ints, features: Ints, order: Order) -> tuple[Floats, int]:
        """Return cells of the matrix and of the covariates, and how many may be missing."""
        X, covariates = self.problem.X, self.problem.covariates
        if covariates is None or not (beyond := features >= X.shape[1]).any():
            return matrix.take(X, rows, features, order)
        values, missing = matrix.take(X, rows, np.where(beyond, 0, features), order)
        values[:, beyond] = covariates[np.ix_(rows, features[beyond] - X.shape[1])]
        return values, missing + int(np.isnan(values[:, beyond]).sum())

    @cached_property
    def _copy(self) -> Floats:
        return self.take(self.rows, self.features)

    @cached_property
    def _fill(self) -> Floats:
        """What the gaps of each of the problem's columns are filled with. NaN until needed."""
        return np.full(self.problem.X.shape[1] + len(self.problem.covariate_columns), np.nan)

    @cached_property
    def _unaligned(self) -> "Training":
        same = self.problem, self.rows, self.folds, self.seed, self.nested
        return Training(*same, self.features, self.adjusted, aligned=False)


class _PreparedValues(LazyMatrix):
    """Some rows and features of a problem, as a training set prepares them."""

    def __init__(self, training: Training, rows: Ints, features: Ints) -> None:
        super().__init__((len(rows), len(features)), np.dtype(np.float64))
        self._training, self._rows, self._features = training, rows, features

    def read(self, rows: Ints, columns: Ints, order: Order) -> Floats:
        training, rows = self._training, self._rows[rows]
        rows = training.rows if np.array_equal(rows, training.rows) else rows  # saves a read
        return training.take(rows, self._features[columns], order)

    def part(self, rows: Ints | None = None, columns: Ints | None = None) -> LazyMatrix:
        return _PreparedValues(
            self._training,
            self._rows if rows is None else self._rows[rows],
            self._features if columns is None else self._features[columns],
        )

    def __rmatmul__(self, weights: Floats) -> Floats:
        training, X = self._training, self._training.problem.X
        is_prepared = training.adjusted or training.aligned or self._features.max() >= X.shape[1]
        # BLAS reads an array where it lies, which pays if most of its features are wanted.
        is_direct = X.dtype == np.float64 and 3 * len(self._features) > X.shape[1]
        if is_prepared or not (is_direct or isinstance(X, SparseMatrix)):
            return super().__rmatmul__(weights)
        spread = np.zeros((*weights.shape[:-1], len(X)))
        np.add.at(spread.T, self._rows, weights.T)
        sums = (spread @ X)[..., self._features]
        if len(gapped := np.flatnonzero(np.isnan(np.atleast_2d(sums)).any(axis=0))):
            sums[..., gapped] = LazyMatrix.__rmatmul__(self.part(columns=gapped), weights)
        return sums
