"""Decides which samples stay, and the class and group of each."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import numpy as np

from harness.core.data.sample_table import SampleTable
from harness.core.data.target import Classes, Target
from harness.data.cells import NO_LABEL, as_label
from harness.data.options import DataOptions, split_commas
from harness.data.outcomes import read_outcome
from harness.data.spellings import are_one_word, find_variants, fold, match_name, merge_spellings
from harness.data.splits import unify_split
from harness.data.target import SampleColumns
from harness.errors import InputError, error_context, quote_names, unknown_name
from harness.typing import Bools, Texts


@dataclass(frozen=True)
class Purpose:
    """What the data is read for."""

    cohort: bool = False
    """To be predicted, so that it may lack labels."""
    features: Collection[str] = ()
    """Those that it should hold, such as a panel's. They tell which way a table lies."""
    classes: Collection[str] = ()
    """Those that a cohort's labels should be among."""
    event_codes: Mapping[str, bool] = field(default_factory=dict)
    """For each value of `event` in a panel's training set, whether it marked the event."""
    describing: bool = False
    """Only to be described, so that doubtful labels stay as typed."""
    protect: bool = True
    """For an honest estimate, so that replicates are grouped and outcomes are no features."""


@dataclass(frozen=True)
class Labelling:
    """The samples that stay, and what is known about them."""

    kept: Bools
    target: Target | None
    annotations: SampleTable
    requested: str | None
    """What to set the option `target` to, for the same target."""
    notes: list[str]


def label_samples(
    columns: SampleColumns, samples: Texts, options: DataOptions, purpose: Purpose
) -> Labelling:
    """Give the annotations their roles, and apply the options that choose samples."""
    notes: list[str] = []
    roles = _take_roles(columns, options)
    keys = [columns.sheet.key or ""] if columns.sheet else []
    taken = {name for names in roles.values() for name in names}
    requested = columns.data.layout.get("target") or options.target
    if requested is None and options.declared_outcome != "classes":
        requested = columns.data.target
        if requested is None and not purpose.cohort:
            what = "times" if options.event else "the quantity"
            raise InputError(f"name the column of {what} with `target`.")
    elif requested is None:
        ignored = {*taken, *keys, *options.exclude, *purpose.features}
        requested = columns.find_target(ignored, purpose.cohort, purpose.classes)
    if requested is not None and (requested.lower() != "none" or requested in columns.columns):
        with error_context("target"):
            name, _ = columns.take(requested)
        for role in (role for role, names in roles.items() if name in names):
            raise InputError(f'"{name}" cannot be both the target and the {role}.')
        roles["target"] = (name,)
        notes.append(f'The target is "{name}".')
    texts = {
        name: np.array(["" if cell in NO_LABEL else cell for cell in cells], str)
        for name, cells in columns.columns.items()
    }
    target: Target | None = None
    kept = np.ones(len(samples), bool)
    if "target" in roles and options.declared_outcome == "classes":
        (name,) = roles["target"]
        y = np.array([as_label(value) for value in columns.columns[name]], str)
        y = _unify_spellings(y, samples, options, purpose, notes)
        kept = _choose_samples(y, samples, options, purpose.cohort, notes)
        texts[name] = y = np.where(np.isin(y, list(NO_LABEL - set(options.classes))), "", y)
        if any(y[kept]):
            target = _make_classes(y[kept], options.positive, purpose.cohort, notes)
    elif "target" in roles:
        table = SampleTable(texts, roles)
        target, status = read_outcome(table, samples, options, notes, purpose.event_codes)
        lack = _name_gaps(table, status == "")
        kept = _choose_samples(status, samples, options, purpose.cohort, notes, lack)
        target = target.take(np.flatnonzero(kept)) if any(status[kept]) else None
    texts = {name: cells[kept] for name, cells in texts.items()}
    for role in roles.keys() & {"groups", "study", "split"}:
        (name,) = roles[role]
        texts[name] = _unify_groups(texts[name], samples[kept], role, notes)
        if role == "split":
            texts[name] = unify_split(texts[name], samples[kept])
    if unused := [name for name in texts if name not in {*taken, *roles.get("target", ()), *keys}]:
        notes.append(f"Other annotations: {quote_names(unused)}.")
    return Labelling(kept, target, SampleTable(texts, roles), requested, notes)


def _take_roles(columns: SampleColumns, options: DataOptions) -> dict[str, tuple[str, ...]]:
    """Find the annotations that the options name. A feature that is named stops being one."""
    known = {*columns.columns, *(columns.data.features or ())}
    named = {role: [getattr(options, role)] for role in ("event", "study", "split")}
    named["groups"] = [options.group_column]
    named["covariates"] = split_commas(options.covariates, known)
    roles = {}
    for role, names in named.items():
        with error_context(role):
            if found := tuple(dict.fromkeys(columns.take(name)[0] for name in names if name)):
                roles[role] = found
    if outcome := set(roles.get("event", ())).intersection(roles.get("covariates", ())):
        raise InputError(f"{quote_names(outcome)} cannot be both the event and a covariate.")
    return roles


def _unify_spellings(
    y: Texts, samples: Texts, options: DataOptions, purpose: Purpose, notes: list[str]
) -> Texts:
    """Give each class one spelling. Spellings that `classes` or a panel tells apart stay apart."""
    if purpose.classes:
        known = {name: match_name(name, purpose.classes) for name in set(y.tolist())}
        y = np.array([known[name] for name in y.tolist()], str)
    present = set(y.tolist()) - NO_LABEL
    wanted = split_commas(options.classes, present)
    named, keys = {*wanted, *purpose.classes}, set(map(fold, wanted))
    for spellings in find_variants(y):
        if len(named.intersection(spellings)) > 1 or (keys and fold(spellings[0]) not in keys):
            continue
        if are_one_word(spellings) and len(spellings) < len(present):
            y = merge_spellings(y, spellings, "class", notes)
        elif not purpose.describing:
            found = [
                f'"{each}" (in {quote_names(samples[y == each], 3)})' for each in spellings[:6]
            ]
            raise InputError(
                f"the labels {', '.join(found)} differ only in case, spaces or a full stop. If"
                " they are one class, spell it one way. If not, list every class in `classes`."
            )
    return y


def _choose_samples(
    y: Texts,
    samples: Texts,
    options: DataOptions,
    cohort: bool,
    notes: list[str],
    lack: str = "label",
) -> Bools:
    present = dict.fromkeys(y.tolist())
    wanted = [
        match_name(as_label(name), present) for name in split_commas(options.classes, present)
    ]
    for name in wanted:
        if name not in present and not cohort:
            raise InputError(f"classes: {unknown_name('class', name, present)}")
    unlabelled = np.isin(y, list(NO_LABEL - set(wanted)))
    kept = np.isin(y, wanted) | unlabelled if wanted else np.ones(len(y), bool)
    if not kept.all():
        notes.append(f"Samples of other classes are left out: {(~kept).sum():,}.")
    if unlabelled.any():
        which = f"{unlabelled.sum():,} of {len(y):,} samples have no {lack}"
        which += f" ({quote_names(samples[unlabelled])})"
        if options.drop_unlabelled:
            notes.append(f"{which} and are left out.")
            kept &= ~unlabelled
        elif cohort:
            notes.append(f"{which}, and are predicted but not scored.")
        else:
            raise InputError(f"{which}. Label them, or leave them out with `drop_unlabelled`.")
    if not kept.any():
        raise InputError("no sample with a label is left.")
    return kept


def _name_gaps(table: SampleTable, unlabelled: Bools) -> str:
    """Say which columns lack an outcome, in words that can follow "have no"."""
    (target,) = table.roles["target"]
    is_empty = table[target] == ""
    names = [target] if is_empty.any() else []
    if (unlabelled & ~is_empty).any():
        names += table.roles["event"]
    return "value in " + " or ".join(f'"{name}"' for name in names)


def _make_classes(y: Texts, given: str | None, cohort: bool, notes: list[str]) -> Classes:
    if given is None:
        return Classes.from_labels(y)
    classes = sorted(set(y.tolist()) - {""})
    positive = match_name(as_label(given), classes)
    if positive not in classes and not cohort:
        raise InputError(f"positive: {unknown_name('class', positive, classes)}")
    target = Classes.from_labels(y, positive).against_rest()
    if len(others := [name for name in classes if name != positive]) > 1:
        rest = next(name for name in target.labels if name != positive)
        notes.append(f'{quote_names(others)} are one class, "{rest}", against "{positive}".')
    return target if positive in classes else Classes.from_labels(target.texts)


def _unify_groups(values: Texts, samples: Texts, role: str, notes: list[str]) -> Texts:
    groups = np.array([as_label(value) for value in values], str)
    if len(without := samples[groups == ""]):
        raise InputError(
            f"{role}: there is none for {quote_names(without)}. Give every sample one."
        )
    # To join two patients costs little, and to split one leaks.
    for spellings in find_variants(groups):
        groups = merge_spellings(groups, spellings, role.removesuffix("s"), notes)
    return groups
