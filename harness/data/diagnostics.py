"""Diagnostics: what the owner of the data should know, under any protocol."""

import re
from collections.abc import Iterator

import numpy as np

from harness.core.data.copies import find_copies
from harness.core.data.dataset import Dataset
from harness.core.data.matrix import find_gapped, find_ranges
from harness.data.classes import describe_quantity
from harness.data.names import is_id_name
from harness.data.spellings import find_variants
from harness.data.vocabulary import is_batch_name, is_event_name, is_time_name
from harness.errors import quote_names
from harness.typing import Ints, Texts

_TINY_CLASS = 5
_CODES = -99, -999, -9999, -99999, -999999, 999, 9999, 99999, 999999
"""What people write for a missing number."""
_UNLOGGED = 100
"""No log2 intensity reaches this."""

_MONTH = "(jan|feb|mar|mär|mrz|apr|may|mai|jun|jul|aug|sep|sept|oct|okt|nov|dec|dez)"
_DATE = re.compile(
    rf"\d\d?[-./ ]+{_MONTH}\.?([-./ ]\d+)?|{_MONTH}[-/ ]\d\d(\d\d)?"
    r"|\d{4}-\d\d-\d\d([ T][\d:]+)?|\d\d?[/.]\d\d?[/.]\d\d(\d\d)?|\d\.\d+e\+\d\d",
    re.IGNORECASE,
)


def diagnose(data: Dataset) -> dict[str, str]:
    """Return a sentence for each kind of finding, such as "missing" or "constant"."""
    return {
        kind: sentence
        for check in (
            _check_values,
            _check_names,
            _check_scale,
            _check_classes,
            _check_samples,
            _check_covariates,
        )
        for kind, sentence in check(data)
    }


_Findings = Iterator[tuple[str, str]]


def _check_values(data: Dataset) -> _Findings:
    X, rows = data.X, np.arange(len(data.X))
    lows, highs = find_ranges(X)
    if len(gapped := find_gapped(X)):
        gaps = np.array([np.count_nonzero(np.isnan(row)) for row in X])
        yield (
            "missing",
            f"Missing cells: {gaps.sum():,} ({gaps.sum() / X.size:.2%}), in {len(gapped):,} of the"
            " features. They are imputed from training rows.",
        )
        if len(empty := data.samples[2 * gaps > X.shape[1]]):
            yield "empty_samples", f"Samples that lack most values: {_count_names(empty)}."
    if len(X) > 1 and len(constant := data.features[~(highs > lows)]):
        yield "constant", f"Constant features: {_count_names(constant)}."
    if len(X) > 3 and (copies := _name_copies(find_copies(X, rows), data.features)):
        yield (
            "identical_features",
            f"Features with identical values: {_count_names(copies)}. Except under the paper"
            " protocol, only the first of each set can be chosen.",
        )
    for code in _CODES:
        if len(columns := np.flatnonzero((lows if code < 0 else highs) == code)):
            values = X[:, columns[:200]]
            if not (np.abs(values[values != code]) > abs(code) / 2).any():
                yield (
                    "codes",
                    f"Features in which {code} lies far from the other values:"
                    f" {_count_names(data.features[columns])}."
                    f' If it marks a missing cell, set `recode` to {{ "{code}" = "NA" }}.',
                )


def _check_names(data: Dataset) -> _Findings:
    names, uses = np.unique(data.names, return_counts=True)
    if len(repeated := names[uses > 1]):
        yield (
            "repeated_names",
            (f"Repeated feature names: {_count_names(repeated)}. Each has its own id."),
        )
    every = dict.fromkeys([*data.features.tolist(), *data.names.tolist()])
    dates = [name for name in every if _DATE.fullmatch(name)]
    numbers = [name for name in every if name.isdigit()]
    if 20 * len(numbers) < len(every):  # among symbols, these are a spreadsheet's day numbers
        dates += [name for name in numbers if len(name) == 5 and "36000" < name < "50000"]
    if dates:
        yield (
            "dates",
            (
                f"Names that a spreadsheet may have made dates or numbers: {_count_names(dates)}."
                " They are left as they are."
            ),
        )


def _check_scale(data: Dataset) -> _Findings:
    values = data.X[:, :: max(1, data.X.size // 200_000)]
    values = values[~np.isnan(values)]
    if not len(values) or data.as_given:
        return
    middle, high = np.percentile(values, [50, 99])
    if high > _UNLOGGED and high > 4 * middle:
        counts = values.min() >= 0 and not (values % 1).any()
        advice = "log-cpm, if they are read counts" if counts else "log2"
        advice = advice if values.min() > 0 or counts else "clip, then log2"
        largest = np.nanmax(find_ranges(data.X))
        yield (
            "unlogged",
            (
                f"The values look unlogged (median {middle:.4g}, largest {largest:.6g})."
                f" Consider the transform {advice}."
            ),
        )


def _check_classes(data: Dataset) -> _Findings:
    if not data.classes:
        return
    if quantity := describe_quantity(data.y):
        yield "quantity", f"A run stops, because {quantity}"
        return
    classes, sizes = np.unique(data.y, return_counts=True)
    times = [name for name in data.annotations if is_time_name(name)]
    for event in filter(is_event_name, data.annotations.roles.get("target", ())):
        if times and len(classes) == 2:
            yield (
                "survival",
                f'"{event}" is read as two classes, whatever the follow-up. For survival, set'
                f' `event` to "{event}" and `target` to its time: {quote_names(times)}.',
            )
    if len(classes) == 1:
        yield "one_class", "There is only one class, and a run needs two."
    if tiny := [f"{c} ({n})" for c, n in zip(classes, sizes, strict=True) if n < _TINY_CLASS]:
        refusal = " A run refuses a class of one." if sizes.min() == 1 else ""
        yield (
            "tiny_classes",
            f"Tiny classes, under {_TINY_CLASS} samples: {quote_names(tiny)}.{refusal}",
        )
    if alike := [" = ".join(spellings) for spellings in find_variants(data.y)]:
        yield (
            "similar_classes",
            f"Classes that differ only in case, spaces or a full stop: {quote_names(alike)}."
            " A run refuses them unless `classes` lists them.",
        )


def _check_samples(data: Dataset) -> _Findings:
    sets = find_copies(data.X.T, np.arange(data.X.shape[1]))
    if data.groups is not None:
        sets = [rows for rows in sets if len(set(data.groups[rows])) > 1]
    if copies := _name_copies(sets, data.samples):
        yield (
            "duplicate_samples",
            (
                f"Duplicate samples, with identical values: {_count_names(copies)}."
                " Unless they share a group, they flatter every score."
            ),
        )
    ids = set(data.samples.tolist())
    if repeated := sorted(each[:-2] for each in ids if each[-2:] == "#2" and each[:-2] in ids):
        advice = " If they are patients, set `groups`." if data.groups is None else ""
        yield "repeated_ids", f"Repeated sample ids: {_count_names(repeated)}.{advice}"
    used = {name for names in data.annotations.roles.values() for name in names}
    for name in filter(is_id_name, data.annotations) if data.groups is None else ():
        cells = data.annotations[name][data.annotations[name] != ""]
        if name not in used and 2 < len(set(cells)) < len(cells) and not is_batch_name(name):
            yield (
                "shared_ids",
                f'Several samples share a "{name}". If that is a patient, set `groups`.',
            )


def _check_covariates(data: Dataset) -> _Findings:
    gaps = {
        name: data.annotations[name] == "" for name in data.annotations.roles.get("covariates", ())
    }
    if counts := [f'"{name}" in {each.sum():,}' for name, each in gaps.items() if each.any()]:
        yield (
            "covariate_gaps",
            f"Covariates are missing in some of the {len(data.X):,} samples: {', '.join(counts)}."
            " They are imputed from training rows, which misleads if the gaps follow the outcome.",
        )


def _name_copies(sets: list[Ints], ids: Texts) -> list[str]:
    return [" = ".join(ids[indices[:4]]) for indices in sets]


def _count_names(names: Texts | list[str]) -> str:
    return f"{len(names):,} ({quote_names(names, 5)})"
