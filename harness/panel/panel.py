"""`harness.Panel`: a gene panel in Python."""

import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from harness._utils.text import format_number
from harness.core.data.dataset import Dataset
from harness.data.options import DataOptions
from harness.errors import InputError, error_context
from harness.panel.files import panel_file, write_panel
from harness.panel.format import read_panel
from harness.panel.predict import PanelModel, Predictions
from harness.plugins.registry import Registry
from harness.typing import Floats, Texts


class Panel:
    """A few genes and a fitted model, as `harness.select` and `Panel.load` return them.

    It predicts as `harness apply` does. Unless `align` is set, nothing is fitted on new samples, so
    each gets the same prediction alone as in any company.

    Attributes
    ----------
    genes, names : list of str
        The ids of the selected features, and what to call them.
    covariates : list of str
        The annotations that new samples must have too.
    outcome : {"classes", "continuous", "survival"}
    classes : list of str
        The classes, if any, sorted. The columns of `predict_proba` are in this order.
    positive : str or None
        Of two classes, the one that was named as positive, or else the second.
    risk_threshold, horizon : float or None
        For survival: the risk above which a sample is in the high-risk group, and the time to
        which `predict_proba` refers.
    scores : dict of str to float
        The cross-validated scores of the method that made it, such as "f1-macro" and "auc". Where
        a batch predicts the class, "f1-macro-by-batch" holds whole batches out.

    Examples
    --------
    >>> import harness
    >>> harness.select("bundled:colon", size=10).save("colon.json")
    >>> panel = harness.Panel.load("colon.json")
    >>> len(panel.genes)
    10
    """

    def __init__(self, model: PanelModel) -> None:
        self._model, record = model, model.record
        self.genes = [gene.id for gene in record.genes]
        self.names = [gene.name for gene in record.genes]
        self.covariates = [covariate.name for covariate in record.covariates]
        self.outcome, self.classes = record.outcome, list(record.classes)
        self.risk_threshold = record.threshold if record.prognosis else None
        self.horizon = record.prognosis.horizon if record.prognosis else None
        self.positive = None if model.positive is None else record.classes[model.positive]
        self.scores = record.estimate.scores | {record.estimate.metric: record.estimate.score}
        if record.estimate.batch_score is not None:
            self.scores[f"{record.estimate.metric}-by-batch"] = record.estimate.batch_score

    def __repr__(self) -> str:
        estimate = self._model.record.estimate
        score = f"{estimate.metric}={format_number(estimate.score)}"
        outcome = f"classes={self.classes}" if self.classes else self.outcome
        return f"Panel({len(self.genes)} genes, {outcome}, {score})"

    @classmethod
    def load(
        cls, path: str | Path, *, trust: bool = False, plugins: Iterable[str | Path] = ()
    ) -> "Panel":
        """Open a panel that `save`, `harness select` or `harness export` wrote.

        Parameters
        ----------
        path : str or Path
            The file, or a folder that holds `panel.json`.
        trust : bool, default False
            Let the panel run code that is not part of harness, such as an imported classifier.
        plugins : list of str or Path, optional
            Plugin files that provide its classifier or transform.

        Returns
        -------
        Panel
        """
        file = panel_file(Path(path))
        record = read_panel(file)
        with error_context(file):
            return cls(PanelModel(record, Registry(plugins), trust))

    def save(self, path: str | Path, *, replace: bool = False) -> None:
        """Write the panel as JSON, for `Panel.load` and `harness apply`.

        Parameters
        ----------
        path : str or Path
            The file, or an existing folder for `panel.json`.
        replace : bool, default False
            Write over a different panel. No other kind of file is ever written over.
        """
        write_panel(self._model.record, panel_file(Path(path)), replace)

    def predict(
        self,
        data: Dataset | str | Path | object,
        *,
        align: bool = False,
        ignore_scale: bool = False,
    ) -> Texts | Floats:
        """Predict the class, the quantity or the risk of each sample.

        Parameters
        ----------
        data : Dataset, str, path, data frame, AnnData or array
            New samples, which need no labels. Genes are matched by id or symbol, so a bare array
            serves only a panel that was made of one. The panel applies its own transform, unless a
            `Dataset` was loaded with that very transform.
        align : bool, default False
            Bring the samples to the training scale first. They must be 10 or more, from one batch,
            and hold every class. Each prediction then depends on the other samples.
        ignore_scale : bool, default False
            Also predict a cohort that is shifted or on another scale.

        Returns
        -------
        ndarray of str or float, shape (samples,)
            The classes as text. With two, the panel's threshold decides, which is seldom at a
            probability of 0.5. A risk is higher for an earlier event.

        Raises
        ------
        InputError
            If the data lacks a gene or a covariate, or is on another scale.
        """
        found = self._predict(data, align, ignore_scale)
        return np.array(self.classes)[found.codes] if self.classes else np.asarray(found.scores)

    def predict_proba(
        self,
        data: Dataset | str | Path | object,
        *,
        prevalence: float | Mapping[str, float] | None = None,
        align: bool = False,
        ignore_scale: bool = False,
    ) -> Floats:
        """Predict calibrated probabilities.

        Parameters
        ----------
        data, align, ignore_scale
            As for `predict`.
        prevalence : float or dict of str to float, optional
            The share of the positive class where the samples come from, or that of each class.
            By default the shares are those of the training set.

        Returns
        -------
        ndarray of float, shape (samples, classes)
            The columns are in the order of `classes`. For survival they are the model's own
            chances of no event and of the event by the `horizon`.

        Raises
        ------
        InputError
            As `predict` does, and if the panel was made without held-out scores.
        """
        probabilities = self._predict(data, align, ignore_scale, prevalence).probabilities
        if probabilities is None and not self.classes:
            raise InputError("this panel's regressor gives no probabilities. Use `predict`.")
        if probabilities is None:
            raise InputError(
                "this panel has no probabilities, since it was made without held-out scores. Make "
                "it again with `select` and a classifier that gives scores."
            )
        return probabilities

    def _predict(
        self,
        data: object,
        align: bool,
        ignore_scale: bool,
        prevalence: float | Mapping[str, float] | None = None,
    ) -> Predictions:
        cohort = data if isinstance(data, Dataset) else self._model.read_cohort(data, DataOptions())
        with error_context(data if isinstance(data, str | Path) else "the data"):
            predictions = self._model.predict(cohort, ignore_scale, prevalence, align)
        for warning in predictions.warnings:
            warnings.warn(warning, stacklevel=3)
        return predictions
