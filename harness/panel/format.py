"""What `panel.json` holds. It is plain data, and reading it runs nothing."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from annotated_types import Ge, Len, Lt, MinLen
from pydantic import FiniteFloat, model_validator

from harness._utils.config import Config, parse_config
from harness.core.data.alignment import Aligner
from harness.core.data.continuous import Continuous
from harness.core.data.covariates import Covariate
from harness.core.data.survival import Survival
from harness.core.data.target import Classes, Target
from harness.core.evaluation.calibration import Calibrator
from harness.errors import InputError, error_context
from harness.store.migrations import upgrade_panel
from harness.typing import Count, Share

FILE = "panel.json"
FORMAT = 2
LARGEST_BYTES = 1_000_000_000

_Code = Annotated[int, Ge(0), Lt(2**31)]


class Gene(Config):
    """A selected feature. Its figures are after the transform, and none is a patient's value."""

    id: str
    name: str
    direction: str
    frequency: Share
    """The share of the outer folds that selected it."""
    repeated: bool
    """Whether the training file used its id more than once."""
    mean: FiniteFloat
    sd: FiniteFloat
    fill: FiniteFloat
    """Stands in for a missing cell: the training median, blurred."""
    low: FiniteFloat
    high: FiniteFloat
    """The training range, rounded outwards."""


class CovariateRecord(Config):
    """An annotation that joins the model. Its columns follow those of the genes."""

    name: str
    levels: list[str]
    """Empty for a number. For text, each level but the first has a column of 0 and 1."""
    fill: list[FiniteFloat]
    low: list[FiniteFloat]
    high: list[FiniteFloat]
    """For each of its columns, as for a gene."""

    @model_validator(mode="after")
    def _check_columns(self) -> Self:
        if {len(self.fill), len(self.low), len(self.high)} != {len(self.coding.columns)}:
            raise ValueError("its figures do not fit its levels.")
        return self

    @property
    def coding(self) -> Covariate:
        return Covariate(self.name, self.levels)


class Linear(Config):
    """A linear model. Each row of `weights` gives a score: weights · values + intercept."""

    rule: Literal["sign", "highest", "one-against-one", "value"]
    """sign: one score, positive for the second class. highest: one score for each class.
    one-against-one: one for each pair (0-1, 0-2, ..., 1-2, ...), positive for the first.
    value: one score, which is the predicted quantity or risk."""
    weights: list[list[FiniteFloat]]
    intercepts: list[FiniteFloat]
    limits: list[Annotated[list[FiniteFloat], Len(2, 2)] | None] | None = None
    """For each column, the lowest and the highest value to which it is first clipped, or None."""


class Pairs(Config):
    """A model that compares genes within a sample. `harness.toolkit.pair_scores` has the rule."""

    genes: list[Annotated[list[Annotated[int, Ge(0)]], Len(2, 2)]]
    """For each pair, two indices into the panel's genes."""
    means: list[list[FiniteFloat]]
    """Classes × pairs: from 1, if the class always has the first gene above the second, to -1."""


class Alignment(Config):
    """Summaries of the training classes, for the shift check and `--align`: see `Aligner`."""

    means: list[list[FiniteFloat]]
    spreads: list[list[Annotated[FiniteFloat, Ge(0)]]]
    signature_spreads: list[Annotated[list[Annotated[FiniteFloat, Ge(0)]], Len(2, 2)]]


class Examples(Config):
    """The training samples, on which the method's classifier or regressor is fitted again."""

    seed: int
    values: list[list[FiniteFloat]]
    classes: list[_Code] = []
    outcomes: list[list[FiniteFloat]] = []
    """In place of classes: each sample's quantity, or its event (0 or 1) and time."""
    studies: list[_Code] = []
    """For a regressor, each sample's study, if there were several."""


class Prognosis(Config):
    """What a panel for survival holds beside its model."""

    event: str | None
    """The column that said whether the event happened."""
    event_value: str | None
    """The value that marked the event there, if it had to be named."""
    event_codes: dict[str, bool] = {}
    """For each value of that column, whether it marked the event."""
    horizon: Annotated[FiniteFloat, Ge(0)]
    log_hazard: FiniteFloat | None
    """Of a linear model. The chance of the event by the horizon is 1 − exp(−exp(this + risk))."""


class Calibration(Config):
    """The probabilities of the classes are softmax(slope × scores + intercepts).

    Of two classes, the positive one has the panel's score and the other has 0.
    """

    slope: Annotated[FiniteFloat, Ge(0)]
    intercepts: list[FiniteFloat]


class Fingerprints(Config):
    """Hashes by which `apply` knows a training sample. They do not give its values away."""

    bits: Annotated[int, Ge(0), Lt(64)]
    """The length of each hash of values."""
    hashes: list[Annotated[list[int], Len(2, 2)]]
    """For each sample, the hash of its id and that of its values."""


class Estimate(Config):
    """The cross-validated score of the method that made the panel, not of these very genes."""

    metric: str
    score: FiniteFloat
    margin: FiniteFloat | None
    """Half the 95% interval."""
    optimistic: bool
    interval: Annotated[list[FiniteFloat], Len(2, 2)] | None = None
    """The 95% interval, within the metric's range."""
    chance: FiniteFloat | None = None
    resampling: str = ""
    """How samples were held out, in a few words."""
    scores: dict[str, FiniteFloat] = {}
    """Other scores of the held-out predictions, such as `auc` and `sensitivity`."""
    batch: str | None = None
    """The annotation that predicted the target in training, if one did."""
    batch_score: FiniteFloat | None = None
    """The score with each level of `batch` held out whole."""


class Origin(Config):
    """All that decides a panel, apart from the code."""

    dataset: str
    digest: str
    method: str
    spec: dict[str, Any]
    seed: int
    protocol: dict[str, Any]


class PanelRecord(Config):
    """The whole file. A field with a default may be absent."""

    format: Literal[2]
    harness: str
    versions: dict[str, str] = {}
    """Of the installed plugins and imported libraries that the method uses."""
    outcome: Literal["classes", "continuous", "survival"] = "classes"
    origin: Origin
    chosen: dict[str, Any] | None = None
    """The candidate that the inner folds chose on all the samples, if they had a choice."""
    estimate: Estimate
    classes: list[str]
    class_sizes: list[Count]
    """Other outcomes have no classes, and one size: the number of samples."""
    positive: str | None
    target: str | None
    """The column that held the labels, quantities or times, where it was named."""
    genes: Annotated[list[Gene], MinLen(1)]
    covariates: list[CovariateRecord] = []
    transform: list[dict[str, Any]]
    transform_features: list[str]
    """All the training features, where the transform needs a sample's other values."""
    transform_names: list[str] = []
    """Their symbols, if they have any."""
    near_empty: list[Annotated[int, Ge(0)]] = []
    """The indices of those with so few reads that a cohort may lack them."""
    layout: str
    """A hash of all the training features' ids, in their order."""
    index_range: Annotated[list[int], Len(2, 2)] | None = None
    """The first and the last number, if the training features were `f0` or `f1` and so on."""
    least_extent: FiniteFloat
    least_peak: FiniteFloat
    """Just below any training sample's span of values over the genes, and its largest value."""
    fingerprints: Fingerprints | None = None
    linear: Linear | None = None
    pairs: Pairs | None = None
    examples: Examples | None = None
    alignment: Alignment | None = None
    threshold: FiniteFloat | None = None
    """The score above which a sample is positive, in place of the model's own rule. For
    survival, the risk above which it is in the high-risk group."""
    calibration: Calibration | None = None
    prognosis: Prognosis | None = None

    @model_validator(mode="after")
    def _check_parts_agree(self) -> Self:
        classes, ids = len(self.classes) or 1, {gene.id for gene in self.genes}
        if not self._fits_outcome():
            raise ValueError(f'its parts do not fit the outcome "{self.outcome}".')
        if sum(model is not None for model in (self.linear, self.pairs, self.examples)) != 1:
            raise ValueError('it needs one model: "linear", "pairs" or "examples".')
        if not self._has_whole_model():
            raise ValueError("its model does not fit its genes and classes.")
        if self.alignment and not all(
            len(rows) == classes and {len(row) for row in rows} == {width}
            for (_, rows), width in zip(self.alignment, [len(ids), len(ids), 2], strict=True)
        ):
            raise ValueError("its alignment does not fit its genes and classes.")
        if len(self.transform_names) not in (0, len(self.transform_features)):
            raise ValueError('"transform_names" does not fit "transform_features".')
        if self.calibration and len(self.calibration.intercepts) != classes:
            raise ValueError("its calibration does not fit its classes.")
        if len(self.class_sizes) != classes:
            raise ValueError('"class_sizes" does not fit its classes.')
        if self.threshold is not None and classes > 2:
            raise ValueError("a threshold is for two classes.")
        if len(ids) < len(self.genes) or len(set(self.classes)) < len(self.classes):
            raise ValueError("it lists a gene or a class twice.")
        if self.positive is not None and (self.positive not in self.classes or classes > 2):
            raise ValueError('"positive" must be one of two classes.')
        if self.transform_features and not ids <= set(self.transform_features):
            raise ValueError('"transform_features" lacks some of its genes.')
        return self

    def _fits_outcome(self) -> bool:
        if (self.outcome == Survival.kind) != bool(self.prognosis):
            return False
        if self.outcome == Classes.kind:
            return len(self.classes) > 1
        has_threshold = (self.threshold is not None) == bool(self.prognosis)
        return has_threshold and not (self.classes or self.pairs or self.calibration)

    def _has_whole_model(self) -> bool:
        classes, width = len(self.classes), len(self.fill)
        if self.linear:
            rows, wanted = self.linear.weights, count_scores(self.linear.rule, classes)
            whole = len(rows) == len(self.linear.intercepts) == wanted > 0
            whole &= self.linear.limits is None or len(self.linear.limits) == width
        elif self.pairs:
            rows, width = self.pairs.means, len(self.pairs.genes)
            whole = width > 0 and max(map(max, self.pairs.genes)) < len(self.genes)
            whole &= len(rows) == classes
        elif self.examples and not classes:
            rows, outcomes = self.examples.values, self.examples.outcomes
            whole = len(rows) == len(outcomes) and len(self.examples.studies) in (0, len(rows))
            whole &= set(map(len, outcomes)) == {2 if self.prognosis else 1}
        else:
            assert self.examples
            rows, codes = self.examples.values, self.examples.classes
            whole = len(rows) == len(codes) and set(codes) == set(range(classes))
        return whole and all(len(row) == width for row in rows)

    @property
    def aligner(self) -> Aligner:
        """The training classes' summaries, for a panel that has `alignment`."""
        assert self.alignment
        arrays = {name: np.array(rows) for name, rows in self.alignment}
        return Aligner(np.array(self.class_sizes), **arrays)

    @property
    def target_classes(self) -> Classes:
        """Its classes, without any samples."""
        return Classes(np.empty(0, np.int64), tuple(self.classes), self.positive)

    @property
    def model_kind(self) -> str:
        return "classifier" if self.classes else "regressor"

    @property
    def training_target(self) -> Target:
        """The outcomes of its `examples`."""
        assert self.examples
        if self.classes:
            return Classes(np.array(self.examples.classes), tuple(self.classes))
        first, *others = np.array(self.examples.outcomes).T
        if self.prognosis:
            return Survival.from_times(others[0], first, self.prognosis.horizon)
        return Continuous(first)

    @property
    def spec(self) -> dict[str, Any]:
        """The method that was fitted, as a `[[methods]]` table."""
        return self.chosen or self.origin.spec

    @property
    def fill(self) -> list[float]:
        """What stands in for a gap, in each column of the model."""
        return [gene.fill for gene in self.genes] + [x for c in self.covariates for x in c.fill]

    @property
    def calibrator(self) -> Calibrator | None:
        stored = self.calibration
        return Calibrator(stored.slope, np.array(stored.intercepts)) if stored else None

    def to_json(self) -> str:
        return self.model_dump_json(indent=1) + "\n"


def count_scores(rule: str, classes: int) -> int:
    """Return how many scores the rule takes, or 0 if it cannot serve so many classes."""
    if rule == "value" or not classes:
        return int(rule == "value" and not classes)
    pairs = classes * (classes - 1) // 2
    return {"sign": int(classes == 2), "highest": classes, "one-against-one": pairs}[rule]


def read_panel(path: Path) -> PanelRecord:
    with error_context(path):
        if path.stat().st_size > LARGEST_BYTES:
            raise InputError(f"is over {LARGEST_BYTES // 10**9} GB, so it cannot be a panel.")
        try:
            content = json.loads(path.read_bytes())
        except (ValueError, RecursionError) as error:
            raise InputError(f"is not a panel: it is not valid JSON ({error}).") from None
        if not isinstance(content, dict) or "format" not in content or "results" in content:
            raise InputError("is not a panel. `harness select` and `harness export` write one.")
        if content["format"] not in range(1, FORMAT + 1):
            raise InputError(
                f"has the format {content['format']!r}, and this harness reads panels up to format "
                f"{FORMAT}. Upgrade harness."
            )
        with error_context("the panel is damaged"):
            return parse_config(PanelRecord, upgrade_panel(content))
