"""Tells whether a cohort is on a panel's scale, and aligns it on request."""

from typing import NamedTuple

import numpy as np

from harness.core.data.alignment import MAX_SHIFT, MIN_COHORT
from harness.core.data.sample_table import SampleTable
from harness.core.data.steps import Imputer
from harness.data.association import regress
from harness.data.vocabulary import is_batch_name
from harness.errors import InputError, quote_names
from harness.panel.format import PanelRecord
from harness.typing import Bools, Floats, Texts

FAR = 10
"""In training ranges outside the range. A second cohort on the right scale reaches 3 or 4."""
_FAR_SHARE = 0.02
"""Of the genes: among thousands, a few are far out on any scale."""
_SAMPLE_SHIFT = 3
"""In standard deviations, for the median gene of one sample."""
_MIN_GENES = 5
"""Fewer genes may all be extreme, or all equal, in one patient."""
_MIN_SAMPLES = 5
"""Fewer patients may all be extreme in one gene."""
_MIN_BATCH = 5
"""Batches are compared only if they have this many samples on average."""
_SMALLER, _FAR_SMALLER = 2, 10
"""A logarithm divides intensities by hundreds, and their logarithms by about three."""
_LARGEST_LOGARITHM = 40
_LOW_VARIETY = 0.45
_BATCH_SHARE = 0.25
_PAIRS = "make a panel with `select --method gene-pairs`, which needs no common scale"


class Checked(NamedTuple):
    """A batch of samples × genes that may be predicted, with the gaps that it came with."""

    X: Floats
    off_scale: Bools
    warnings: list[str]


def describe_aligning(panel: PanelRecord) -> str:
    """Say what `--align` did, and what that assumes."""
    if panel.pairs:
        return "A panel of gene pairs needs no aligning."
    assumed = (
        "that it holds every class, and that the genes move with the classes as they did in "
        "training"
    )
    if not panel.classes:
        assumed = (
            "and that its outcomes are like those in training, on the whole. The predictions rank "
            "its samples, but cannot show that the cohort as a whole differs"
        )
    return (
        "The cohort was aligned to the training scale without its labels. This assumes that it was "
        f"measured as one batch, {assumed}. Each prediction now depends on the other samples."
    )


def describe_few_samples(panel: PanelRecord, samples: int) -> list[str]:
    """Say so if a cohort is too small for its shift to be seen."""
    if samples >= _MIN_SAMPLES or panel.pairs:
        return []
    advice = f" For another lab, {_PAIRS}." if panel.classes else ""
    return [
        f"With under {_MIN_SAMPLES} samples a shift can go unseen, so these predictions hold only "
        f"for the training set's lab and platform.{advice}"
    ]


def check_one_batch(X: Floats, annotations: SampleTable, refuse: bool) -> list[str]:
    """Stop on batches that differ, since aligning them as one would leave that difference in."""
    for name in filter(is_batch_name, annotations):
        if _variance_explained(X, annotations[name]) > _BATCH_SHARE:
            doubt = f'The panel\'s genes differ by "{name}", and `--align` assumes one batch.'
            if refuse:
                raise InputError(
                    f'{doubt} Set `study` (`--study`) to "{name}", to align each by itself. To '
                    "align them as one, add `--ignore-scale`."
                )
            return [doubt]
    return []


def _variance_explained(X: Floats, batches: Texts) -> float:
    """Return the adjusted R² of the median gene on the batches."""
    levels, codes = np.unique(batches, return_inverse=True)
    X = Imputer.fit(X).transform(X)
    X = X[:, X.std(axis=0) > 0]
    if not 2 <= len(levels) <= len(X) // _MIN_BATCH or not X.size:
        return 0.0
    members = np.eye(len(levels))[codes]
    return float(np.median([regress(gene, members).strength ** 2 for gene in X.T]))


def check_shift(panel: PanelRecord, X: Floats, samples: Texts, refuse: bool) -> Checked:
    """Stop on a cohort that is shifted, or on another scale. Mark single samples that are."""
    filled = np.where(np.isnan(X), panel.fill[: X.shape[1]], X)
    off_scale, is_far, cause = _find_off_scale(panel, filled, samples)
    stops = is_far or off_scale.mean() >= 0.5
    usual = X[~off_scale]  # one mistaken sample must not pass for a shift of all
    is_enough = len(usual) >= _MIN_SAMPLES or X.shape[1] >= _MIN_GENES
    if not stops and panel.alignment and is_enough:
        shift, limit = panel.aligner.shift(usual), panel.aligner.shift_limit(len(usual))
        if shift > limit:
            off_scale, stops = np.ones(len(X), bool), len(usual) >= _MIN_SAMPLES
            cause = (
                f"The cohort is shifted from the training samples by {shift:.2f} standard "
                f"deviations, where one lab stays below {limit:.2f}, so the panel's threshold does "
                "not hold."
            )
    if stops and refuse:
        more = f" of mixed classes), or {_PAIRS}" if panel.classes else ")"
        raise InputError(
            f"{cause} If it is from another lab or platform, add `--align` (for {MIN_COHORT} or "
            f"more samples{more}. If a logarithm was left out or taken "
            "twice, mend that. To predict the values as they are, add `--ignore-scale`."
        )
    return Checked(X, off_scale, [cause] if cause else [])


def check_pairs(X: Floats, samples: Texts, refuse: bool) -> Checked:
    """Gene pairs take any scale, unless it makes all of a sample's genes equal."""
    off_scale = (np.nanmax(X, axis=1) == np.nanmin(X, axis=1)) & (X.shape[1] >= _MIN_GENES)
    if not off_scale.any():
        return Checked(X, off_scale, [])
    cause = (
        f"The panel's genes are all equal in {quote_names(samples[off_scale], 5)}, so no pair can "
        "vote. If the panel's `clip` does not suit this platform, add `--transform none`."
    )
    if refuse and off_scale.mean() >= 0.5:
        raise InputError(f"{cause} To predict them all the same, add `--ignore-scale`.")
    return Checked(X, off_scale, [cause])


def align_cohort(panel: PanelRecord, X: Floats, labels: Texts, refuse: bool) -> Checked:
    """Bring a cohort to the training scale. Its labels can only stop this, never steer it."""
    if not panel.alignment:
        raise InputError("`--align` needs the class means, which this panel lacks. Make it again.")
    if len(X) < MIN_COHORT:
        raise InputError(
            f"`--align` learns the scale from the cohort, and needs at least {MIN_COHORT} samples, "
            f"not {len(X)}." + (f" For single patients, {_PAIRS}." if panel.classes else "")
        )
    aligner, warnings = panel.aligner, []
    if doubt := _doubt_alignment(panel, X, labels):
        if refuse:
            raise InputError(f"{doubt} To align it all the same, add `--ignore-scale`.")
        warnings.append(doubt)
    elif aligner.variety(X) < _LOW_VARIETY and aligner.shift(X) > MAX_SHIFT:
        warnings.append(
            "The panel's genes vary together far less than in training. Many may not work on this "
            "platform, or the cohort may hold one class, which aligning would split."
        )
    return Checked(aligner.transform(X), np.zeros(len(X), bool), warnings)


def _doubt_alignment(panel: PanelRecord, X: Floats, labels: Texts) -> str:
    """Say why aligning would go wrong, or return ""."""
    aligner, largest = panel.aligner, max(max(-gene.low, gene.high) for gene in panel.genes)
    if largest < _LARGEST_LOGARITHM < _FAR_SMALLER * largest < np.nanquantile(X, 0.9):
        return (
            f"The values reach {np.nanmax(X):.4g} and stayed below {largest:.3g} in training, so a "
            "logarithm seems to be left out, which aligning cannot make up for. Add `--transform "
            "log2`."
        )
    split = f"and aligning would split it into classes. For such a cohort, {_PAIRS}."
    if len(set(labels.tolist())) == 1 and labels[0] and aligner.shift(X) > MAX_SHIFT:
        return f'The cohort holds only "{labels[0]}", {split}'
    if not aligner.can_align(X):
        return f"The panel's genes hardly vary together, as in a cohort of one class, {split}"
    return ""


def _find_off_scale(panel: PanelRecord, X: Floats, samples: Texts) -> tuple[Bools, bool, str]:
    """Return which samples are on another scale, whether any value is absurd, and a sentence."""
    low, high = np.array([(gene.low, gene.high) for gene in panel.genes]).T
    outside = np.abs(X - X.clip(low, high)) / np.where(high > low, high - low, np.inf)
    is_far = np.mean(outside > FAR, axis=1) > _FAR_SHARE
    is_shifted = is_far
    if has_many := X.shape[1] >= _MIN_GENES:
        is_shifted = is_far | (_median_distances(panel, X) > _SAMPLE_SHIFT)
    # Intensities spread so widely that their logarithms lie only a deviation or two below them.
    least_peak = panel.least_peak / (_SMALLER if has_many or panel.transform else _FAR_SMALLER)
    is_small = np.abs(X).max(axis=1) < least_peak
    if X.shape[1] > 2:
        is_small |= np.ptp(X, axis=1) < panel.least_extent / _FAR_SMALLER
    if not (off_scale := is_shifted | is_small).any():
        return off_scale, False, ""
    row = off_scale.argmax()
    how = "far smaller than" if is_small[row] else "far from those"
    column = (outside[row] if outside[row].any() else np.abs(high + low - 2 * X[row])).argmax()
    after = " after the transform" if panel.transform else ""
    return (
        off_scale,
        bool(is_far.any()),
        f"{off_scale.sum():,} of {len(X):,} samples seem to be on another scale than the panel "
        f"({quote_names(samples[off_scale], 5)}): their values are {how} in training. For example, "
        f'"{panel.genes[column].id}" is {X[row, column]:.4g} in "{samples[row]}"{after}, and ran '
        f"from about {low[column]:.3g} to {high[column]:.3g}.",
    )


def _median_distances(panel: PanelRecord, X: Floats) -> Floats:
    """Return how far each sample's median gene lies beyond all class means, in total spreads."""
    spreads = np.array([gene.sd for gene in panel.genes])
    # Without class means, the training range keeps a rare class from seeming far off.
    ranges = np.array([(gene.low, gene.high) for gene in panel.genes]).T
    bounds = np.array(panel.alignment.means) if panel.alignment else ranges
    beyond = np.abs(X - X.clip(bounds.min(axis=0), bounds.max(axis=0)))
    return np.median(beyond / np.where(spreads > 0, spreads, np.inf), axis=1)
