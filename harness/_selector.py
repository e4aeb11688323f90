"""`harness.Selector`: any method as a scikit-learn feature selector."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.model_selection import BaseCrossValidator, check_cv
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from harness._api import ComponentSpec
from harness._utils.config import parse_config
from harness.core.data.filters import make_filters
from harness.core.data.outcomes import target_from_array
from harness.core.data.problem import Problem
from harness.core.data.sparse import SparseMatrix, as_matrix
from harness.core.data.survival import Survival
from harness.core.data.target import Classes
from harness.core.resampling.folds import Folds
from harness.core.resampling.seeds import derive_seed
from harness.core.resampling.splitters import KFold, LeaveOneOut
from harness.errors import InputError
from harness.plugins.registry import Registry
from harness.runner.fitting import fit_method
from harness.suite.grid import set_path
from harness.suite.methods import DEFAULT_METRICS, MethodConfig, with_defaults
from harness.typing import Bools


class Selector(SelectorMixin, BaseEstimator):
    """Select features by any method of harness, as a scikit-learn transformer.

    The keywords up to `tune` are the keys of a suite's `[[methods]]`. Each component is a name, a
    dict of `name` and options, or the function itself; `harness plugins` lists the names. With no
    `strategy`, `measures` or `selector`, the method is the selector "recommended". A grid search
    reaches a component's options as `cutoff__k`, or `fs__cutoff__k` in a pipeline's step "fs".

    Parameters
    ----------
    strategy : str, dict or callable, optional
        A search, such as "priority-queue" over the weights of `measures`, or "sffs" over subsets.
    measures : list of (str, dict or callable), optional
        Filter measures, such as ["anova"]. Without a strategy they get equal weights.
    cutoff : str, dict or callable, optional
        Turns the measures' scores into a subset. By default {"name": "top-k", "k": 100}.
    selector : str, dict, callable or estimator, optional
        A whole selector, such as {"name": "mrmr", "k": 20} or `RFE(SVC(kernel="linear"))`.
    prefilter : str or dict, optional
        {"measure": ..., "k": 200}: choose only among the k best features under one measure.
    classifier : str, dict or estimator, optional
        Scores the points of a search. By default "linear-svm", unless the selector brings its own.
    regressor : str, dict or estimator, optional
        The same for a quantity or survival. By default "ridge" or "cox-ridge".
    stop : list of (str, dict or callable), optional
        Stop rules, in place of the strategy's own, such as {"name": "evaluations", "limit": 75}.
    sizes : list of int, optional
        The panel sizes that `choose_size` chooses from.
    choose_size : bool, default False
        Take the smallest of `sizes` whose score is within one standard error of the best.
    tune : dict, optional
        Values among which the folds choose, such as {"selector.k": [10, 50]}.
    cv : int, "loo", splitter or list of (train, test), default 5
        The folds that score a point.
    metric : str, dict or callable, optional
        What a search optimises. By default "f1-macro", "r2" or "c-index".
    outcome : {"classes", "continuous", "survival"}, optional
        By default survival for records of event and time, and otherwise classes.
    positive : label, optional
        The positive class. With more than two classes, the others become one.
    plugins : list of str or Path, optional
        Plugin files to load.
    random_state : int, RandomState or None, default 0
        Seeds the folds and every component.
    n_jobs : int or None, default 1
        Workers for a search that lasts over half a second, and -1 for all cores. It never
        changes the result.

    Attributes
    ----------
    selected_ : ndarray of int
        The chosen columns, best first where the method ranks them.
    scores_ : ndarray of float, or None
        Each feature's score under the measures, if the method has any. NaN stands for a
        feature that was not scored, or whose score is not finite.
    search_score_ : float or None
        The search's own best score, or None if nothing was searched. It is optimistic: for an
        honest score, cross-validate the whole pipeline.
    n_evaluations_ : int
        The number of distinct points that were scored.
    weights_ : list of float or None
        The best weights of the measures, after a search over them.
    stop_reason_ : str or None
        What ended the search.
    chosen_ : dict or None
        The options that the folds chose, with `tune` or `choose_size`.
    front_ : list of (ndarray of int, float), or None
        The columns and the search score of each subset on a strategy's Pareto front.
    log_ : list of dict
        What the strategy logged.

    Examples
    --------
    >>> data = harness.load("bundled:colon")
    >>> selector = harness.Selector(measures=["anova"], cutoff={"name": "top-k", "k": 20})
    >>> selector.fit_transform(data.X, data.y).shape
    (62, 20)
    """

    def __init__(
        self,
        *,
        strategy: ComponentSpec | None = None,
        measures: Sequence[ComponentSpec] | None = None,
        cutoff: ComponentSpec | None = None,
        selector: ComponentSpec | BaseEstimator | None = None,
        prefilter: ComponentSpec | None = None,
        classifier: ComponentSpec | BaseEstimator | None = None,
        regressor: ComponentSpec | BaseEstimator | None = None,
        stop: Sequence[ComponentSpec] | None = None,
        sizes: Sequence[int] | None = None,
        choose_size: bool = False,
        tune: Mapping[str, Sequence[object]] | None = None,
        cv: int | Literal["loo"] | BaseCrossValidator | Iterable[tuple[ArrayLike, ArrayLike]] = 5,
        metric: ComponentSpec | None = None,
        outcome: Literal["classes", "continuous", "survival"] | None = None,
        positive: Hashable | None = None,
        plugins: Iterable[str | Path] = (),
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = 1,
    ) -> None:
        self.strategy = strategy
        self.measures = measures
        self.cutoff = cutoff
        self.selector = selector
        self.prefilter = prefilter
        self.classifier = classifier
        self.regressor = regressor
        self.stop = stop
        self.sizes = sizes
        self.choose_size = choose_size
        self.tune = tune
        self.cv = cv
        self.metric = metric
        self.outcome = outcome
        self.positive = positive
        self.plugins = plugins
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Select features.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (samples, features)
            NaN marks a missing cell, which takes its feature's median.
        y : array-like of shape (samples,)
            The classes, the quantities, or scikit-survival's records of event and time.
        groups : array-like of shape (samples,), optional
            Samples that share a value, such as a patient, stay in one fold.

        Returns
        -------
        Selector
            Itself, fitted.
        """
        if self.outcome == Survival.kind or getattr(getattr(y, "dtype", None), "names", None):
            # scikit-learn takes neither a record array, nor two columns with a useful message.
            y = target_from_array(y, self.outcome).values
        checked, y = validate_data(
            self,
            X.stored if isinstance(X, SparseMatrix) else X,
            y,
            accept_sparse=["csc", "csr"],
            dtype=[np.float64, np.float32],
            ensure_all_finite="allow-nan",
            ensure_min_samples=2,
        )
        problem = self._problem(as_matrix(X if isinstance(X, SparseMatrix) else checked), y, groups)
        seed = self._seed()
        result = fit_method(
            problem,
            self._method(),
            Registry(self.plugins).for_outcome(problem.target.kind),
            metric=self.metric or DEFAULT_METRICS[problem.target.kind],
            folds=self._folds(problem, y, seed),
            seed=seed,
            workers=self.n_jobs or 1,
        )
        self.selected_ = np.array(result.selected, np.int64)
        scores = result.all_feature_scores
        self.scores_ = None if scores is None else np.array(scores, np.float64)
        self.search_score_ = result.search_score
        self.n_evaluations_ = result.evaluations
        self.weights_ = result.weights
        self.stop_reason_ = result.stop_reason
        self.chosen_ = result.chosen
        front = [(np.array(each.selected), each.search_score) for each in result.front or ()]
        self.front_ = front or None
        self.log_ = result.log or []
        return self

    def transform(self, X: ArrayLike) -> Any:
        """Return the selected columns. Those of one of scipy's sparse matrices are sparse too."""
        if not isinstance(X, SparseMatrix):
            return super().transform(X)
        mask = self.get_support()
        validate_data(self, X.stored, reset=False, skip_check_array=True)
        return X[:, mask]

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters. With `deep`, also the options in dicts, such as `cutoff__k`."""
        parameters: dict[str, Any] = super().get_params(deep)
        for key, spec in list(parameters.items()):
            if deep and isinstance(spec, Mapping) and key != "tune" and "__" not in key:
                parameters |= {f"{key}__{option}": value for option, value in spec.items()}
        return parameters

    def set_params(self, **parameters: Any) -> Self:
        """Set parameters, or options of components such as `cutoff__k`, and return itself."""
        super().set_params(**{key: value for key, value in parameters.items() if "__" not in key})
        for path, value in parameters.items():
            key, _, option = path.partition("__")
            if option and hasattr(getattr(self, key, None), "set_params"):
                super().set_params(**{path: value})
            elif option:
                table = {key: self._component(key)}
                table = set_path(table, path.replace("__", "."), value, self.get_params(deep=False))
                setattr(self, key, table[key])
        return self

    def _component(self, key: str) -> Any:
        """Return the component that a parameter names, or else its default."""
        if (given := getattr(self, key, None)) is not None:
            return {"measure": given} if key == "prefilter" and isinstance(given, str) else given
        outcome = self.outcome or Classes.kind
        if key == "metric":
            return DEFAULT_METRICS[outcome]
        return with_defaults(self._method(), Registry(self.plugins).for_outcome(outcome)).get(key)

    def _get_support_mask(self) -> Bools:
        check_is_fitted(self)
        return np.bincount(self.selected_, minlength=self.n_features_in_) > 0

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _method(self) -> MethodConfig:
        keys = MethodConfig.model_fields
        given = {key: value for key in keys if (value := getattr(self, key, None)) is not None}
        if not given.keys() & {"strategy", "measures", "selector"}:
            given["selector"] = "recommended"
        if isinstance(given.get("sizes"), tuple):
            given["sizes"] = list(given["sizes"])
        if "sizes" in given and not self.choose_size:
            raise InputError("one `Selector` gives one subset: with `sizes`, set `choose_size`.")
        return parse_config(MethodConfig, given | {"name": "selector"})

    def _problem(self, X: Any, y: Any, groups: Any) -> Problem:
        if (self.outcome or Classes.kind) == Classes.kind and not y.dtype.names:
            try:
                check_classification_targets(y)
            except ValueError:
                if type_of_target(y) != "continuous":
                    raise
                raise InputError(
                    'Unknown label type: y is a quantity. Give `outcome="continuous"`.'
                ) from None
        target = target_from_array(y, self.outcome, self.positive)
        if target.is_constant:
            same = "one class" if isinstance(target, Classes) else "no two outcomes that differ"
            raise InputError(f"y holds {same}, so nothing can be learnt from it.")
        if groups is not None and np.shape(groups) != y.shape:
            raise InputError(f"`groups` must hold one value for each of the {len(y)} samples.")
        codes = None if groups is None else np.unique(groups, return_inverse=True)[1]
        return Problem(X, target, codes, filters=make_filters(X), skips_copies=True)

    def _seed(self) -> int:
        if isinstance(self.random_state, Integral):
            return derive_seed(int(self.random_state))
        return int(check_random_state(self.random_state).randint(2**31))

    def _folds(self, problem: Problem, y: Any, seed: int) -> Folds:
        if isinstance(self.cv, str | Integral):
            if self.cv != "loo" and (isinstance(self.cv, str) or int(self.cv) < 2):
                raise InputError(f'`cv` must be 2 or more, "loo" or a splitter, not {self.cv!r}.')
            splitter = LeaveOneOut() if self.cv == "loo" else KFold(int(self.cv))
            return splitter.split(problem.target, problem.groups, seed)
        y = y if isinstance(problem.target, Classes) else problem.target.strata
        splits = check_cv(self.cv, y, classifier=True).split(problem.X, y, problem.groups)
        rows = np.arange(len(y))
        trains, tests = zip(*((rows[train], rows[test]) for train, test in splits), strict=True)
        return Folds.holding_out(len(y), tests, trains)
