"""Makes a continuous or a survival target of annotations, as people write them."""

import re
from collections.abc import Collection, Mapping

import numpy as np

from harness.core.data.continuous import Continuous
from harness.core.data.sample_table import SampleTable
from harness.core.data.survival import Survival
from harness.core.data.target import Target
from harness.data.cells import as_label
from harness.data.options import DataOptions, split_commas
from harness.data.spellings import match_name
from harness.errors import InputError, quote_names, unknown_name
from harness.typing import Texts

_HAPPENED = {
    *("true", "t", "yes", "y", "event", "dead", "death", "deceased", "died"),
    *("relapse", "relapsed", "recurred", "recurrence", "recurredprogressed"),
    *("progressed", "progression", "metastasis"),
}
_CENSORED = {
    *("false", "f", "no", "n", "noevent", "censored", "alive", "living"),
    *("diseasefree", "progressionfree", "norelapse", "norecurrence", "nometastasis"),
}
_UNKNOWN = {
    *("", "na", "nan", "nd", "unk", "unknown", "missing", "undetermined", "indeterminate"),
    *("notreported", "notavailable", "notknown", "notrecorded", "notevaluated", "notapplicable"),
    *("notassessed", "notevaluable", "unspecified", "nodata", "discrepancy"),
}
_CAUSES = set("0123456")
"""Codes of competing events. Higher ones, and negative ones, often stand for "unknown"."""
_NAMES_THE_OPPOSITE = re.compile(r"cens|alive|living|surviv(ed|or)|free$", re.IGNORECASE)
"""In a column with such a name, 1 or true may well mean that the event did not happen."""
_YES_OR_NO = {"true", "t", "yes", "y", "false", "f", "no", "n"}


def read_outcome(
    table: SampleTable,
    samples: Texts,
    options: DataOptions,
    notes: list[str],
    trained: Mapping[str, bool],
) -> tuple[Target, Texts]:
    """Return the target that the annotations' roles describe, and each sample's status.

    The status is the value of `event`, or any text for a quantity, and "" without an outcome.
    `trained` is a panel's coding: whether each value of `event` meant that it happened.
    """
    if options.declared_outcome == Continuous.kind:
        numbers = table.numbers(*table.roles["target"])
        return Continuous(numbers), np.where(np.isnan(numbers), "", "known")
    (time,), (event,) = table.roles["target"], table.roles["event"]
    times, status = table.numbers(time), np.array([as_label(cell) for cell in table[event]], str)
    if len(negative := samples[times < 0]):
        raise InputError(
            f'"{time}" is negative for {quote_names(negative)}. A time starts at 0: correct those, '
            "or leave their cells empty and add `drop_unlabelled`."
        )
    values = sorted(set(status.tolist()) - {""})
    if unknown := [value for value in values if _is_unknown(value)]:
        notes.append(f'In "{event}", these are gaps: {quote_names(unknown)}.')
    times[np.isin(status, ["", *unknown])] = np.nan
    values = [value for value in values if value not in unknown]
    if options.classes:
        listed = {match_name(as_label(x), values) for x in split_commas(options.classes, values)}
        values = [value for value in values if value in listed]
    events = _find_events(values, event, options, trained)
    happened = np.isin(status, events) & ~np.isnan(times)
    censored = [value for value in values if value not in events]
    note = f'No value of "{event}" marks the event.'
    if events:
        note = f'The event is "{event}" = {quote_names(events)}, in {happened.sum():,} samples.'
    notes.append(f"{note} Censored: {quote_names(censored) or 'none'}.")
    target = Survival.from_times(times, happened, options.horizon)
    return target, np.where(np.isnan(times), "", status)


def _is_unknown(status: str) -> bool:
    """Tell whether a value of `event` says that nobody knows."""
    return _word(status) in _UNKNOWN and status not in ("+", "-")


def guess_events(values: Collection[str], name: str) -> list[str] | None:
    """Return the values that plainly mark the event in the column `name`, or None if in doubt."""
    words = {value: _word(value) for value in values}
    codes = {value: value.partition(":")[0] for value in values}
    is_clear = not _NAMES_THE_OPPOSITE.search(name)
    if set(words.values()) <= _HAPPENED | _CENSORED:
        if is_clear or _YES_OR_NO.isdisjoint(words.values()):
            return [value for value in values if words[value] in _HAPPENED]
    elif is_clear and (set(codes.values()) <= {"0", "1"} or set(codes.values()) == {"1", "2"}):
        event = "2" if "2" in codes.values() else "1"
        return [value for value in values if codes[value] == event]
    return None


def _find_events(
    values: list[str], name: str, options: DataOptions, trained: Mapping[str, bool]
) -> list[str]:
    """Return the values that mark the event. All the others count as censored."""
    # Alone, 1 is the event of the coding 0/1, and censored in 1/2.
    is_lone_code = len(values) == 1 and values[0].isdigit() and not _NAMES_THE_OPPOSITE.search(name)
    if (options.positive or is_lone_code) and trained.keys() >= set(values):
        return [value for value in values if trained[value]]
    if options.positive is not None:
        return _match_positive(values, name, options.positive, bool(options.classes))
    events = None if trained and values == ["1"] else guess_events(values, name)
    if events is None:
        raise InputError(
            f'"{name}" holds {quote_names(values)}, and it is unclear which means that the event '
            "happened. Name that value with `positive`."
        )
    return events


def _match_positive(values: list[str], name: str, positive: str, are_listed: bool) -> list[str]:
    """Return the spellings of `positive`. Refuse other values that may not all be censored."""
    if (positive := match_name(as_label(positive), values)) not in values:
        raise InputError(
            f'positive: in "{name}" there is {unknown_name("value", positive, values)}'
        )
    events = [value for value in values if value.lower() == positive.lower()]
    others = {value.lower(): value for value in values if value not in events}
    are_censored = set(map(_word, others)) <= _CENSORED or others.keys() <= _CAUSES
    if len(others) > 1 and not (are_listed or are_censored):
        raise InputError(
            f'beside "{positive}", "{name}" holds {quote_names(others.values())}, and it is '
            "unclear whether all of these are censored. List the event and the censored values in "
            "`classes`. Samples with any other value are then left out."
        )
    return events


def _word(status: str) -> str:
    """Reduce a value to its letters. Of cBioPortal's 1:DECEASED, the word says more."""
    return re.sub(r"^\d:|[\W_]", "", status.casefold())
