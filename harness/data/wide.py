"""Turns a table with a sample in each row, or in each column, into `Contents`."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from harness.data.cells import (
    NO_LABEL,
    are_fractions,
    are_whole,
    as_text,
    looks_like_classes,
)
from harness.data.contents import Contents
from harness.data.ids import choose_id_column, match_ids, unique_keys
from harness.data.names import (
    describes_features,
    is_covariate_name,
    is_description_heading,
    is_feature_heading,
    is_id_name,
    is_outcome_name,
    is_sample_heading,
    is_symbol_heading,
    is_target_name,
)
from harness.data.options import is_listed
from harness.data.orientation import find_orientation
from harness.data.source import Source
from harness.data.table import Table, drop_columns, edges, middle
from harness.errors import InputError, quote_names
from harness.typing import Floats

_COUNTER_ROWS = frozenset(
    {"__no_feature", "__ambiguous", "__too_low_aQual", "__not_aligned", "__alignment_not_unique"}
    | {"no_feature", "ambiguous", "too_low_aQual", "not_aligned", "alignment_not_unique"}
    | {"N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous", "EWEIGHT", "EORDER"}
)
"""Rows that HTSeq, STAR and Cluster write among the genes."""
_NO_RESULT = re.compile(r"(?i)#[a-z/0]+[!?]|undetermined|filtered|n\.?d\.?|[\d.,]+\*+")
"""What spreadsheets and instruments write in place of a plain number."""


def read_wide(table: Table, source: Source) -> Contents:
    """Find which way a table lies, and take it apart."""
    ids = source.options.ids
    if ids is None and _starts_with_ids(table, source):
        table = table.as_typed(table.first).with_text([table.first])
    elif ids not in (None, "none"):
        table = table.with_text([table.find("ids", ids)])
    if not table.X.size:
        raise InputError(next(iter(table.faults.values()), "found no column of measurements."))
    samples_in, reason = find_orientation(table, source)
    table = replace(
        table, faults={**_find_wordy_columns(table, source, samples_in), **table.faults}
    )
    contents = (_read_rows if samples_in == "rows" else _read_columns)(table, source)
    return replace(
        contents,
        notes=[f"Samples are in {samples_in}, {reason}.", *contents.notes],
        layout={"samples_in": samples_in, **contents.layout},
    )


def display_names(columns: Mapping[str, Sequence[Any]]) -> list[str] | None:
    """Return what to call the features: their gene symbols, or else their descriptions.

    `columns` holds what is known about the features, by name. A feature without one gets "".
    """
    for fits in (is_symbol_heading, is_description_heading):
        for name in filter(fits, columns):
            texts = map(as_text, columns[name])
            return [
                t if t not in NO_LABEL and re.match(r"(?!--).*[^\W\d]", t) else "" for t in texts
            ]
    return None


def _starts_with_ids(table: Table, source: Source) -> bool:
    """Tell whether the first column holds ids although they are numbers."""
    name, known = table.header[table.first], {*source.known_samples, *source.known_features}
    if table.first in table.texts or table.X.size <= len(table.X) or name in source.known_features:
        return False
    inner = middle(table.X.shape[1] - 1)
    ids, rest = table.X[:, 0], table.X[:200, inner.start + 1 : inner.stop + 1 : inner.step]
    if not are_whole(ids):
        is_corner = not name and all(table.numeric_names[1:])
        return is_corner or is_sample_heading(name) or name.lower() in ("mz", "m/z")
    if is_covariate_name(name) or is_outcome_name(name):
        return False
    if any(table.header) and (is_id_name(name) or is_feature_heading(name)):
        return True
    if len(set(ids)) < len(ids) or not ids.min() >= 0:
        return False
    if 5 * sum(as_text(each) in known for each in ids) > 4 * len(ids):
        return True
    are_consecutive = bool((np.diff(ids) == 1).all())
    rise = len(ids) >= 10 and bool((np.diff(ids) > 0).all())
    if re.fullmatch(r"(?i:mouse|animal|participant)|eid", name):
        return True
    if rise and _series(name) != _series(table.numeric_names[1]):  # not G1, sorted by its counts
        return True
    if are_fractions(rest):
        return rise or (len(ids) > 3 and (are_consecutive or ids.min() >= 1000))
    return len(ids) > 5 and (are_consecutive or (not name and ids.min() > 100 * np.nanmax(rest)))


def _find_wordy_columns(table: Table, source: Source, samples_in: str) -> dict[int, str]:
    """Say what is wrong with each column that should be a sample or a feature, and is all words."""
    header, options, numeric = table.header, source.options, set(table.numeric)
    named = {options.target, options.groups, options.ids, options.study, *options.covariates}
    listed: Collection[str] = ()
    if samples_in == "columns":
        forms = set(map(_form, table.numeric_names))
        unread = match_ids(header, source.known_samples).keys() - table.numeric_names
        listed = {name for name in unread if _form(name) in forms and not describes_features(name)}
    faults = {}
    for index, cells in table.texts.items():
        name, words = header[index], [cell for cell in cells[:200] if cell not in NO_LABEL]
        if not words or index == table.first or name in named or is_feature_heading(name):
            continue
        is_in_series = _series(name) != name and all(
            n in numeric and _series(header[n]) == _series(name) for n in (index - 1, index + 1)
        )
        if name in listed or is_in_series or all(map(_NO_RESULT.fullmatch, words)):
            option = "exclude" if samples_in == "rows" else "sample_columns"
            faults[index] = (
                f'"{words[0][:60]}" in "{table.name(index)}" is not a number. Correct it, give it a'
                f" value with `recode`, or leave the column out with `{option}`."
            )
    return faults


def _series(name: str) -> str:
    """Return what the names of a numbered series share: G12 becomes G#."""
    return re.sub(r"\d+", "#", name)


def _read_rows(table: Table, source: Source) -> Contents:
    options, layout = source.options, {}
    for location, cells in table.text_rows.items():
        words = quote_names(dict.fromkeys(filter(None, (cells[n] for n in table.numeric))), 2)
        raise InputError(f"{location} holds {words} where the other samples have numbers.")
    if options.ids in ("first", "last") and options.ids not in table.header:
        layout["ids"] = table.name(table.find("ids", options.ids))
    target = options.target or ""
    if re.fullmatch(r"first|last|column \d+", target) and not options.labels:
        index = table.find("target", target)
        table, layout["target"] = table.as_typed(index).with_text([index]), table.name(index)
    for index in [table.numeric[n] for n in edges(len(table.numeric))]:
        name = table.header[index]
        if name[1:] and is_target_name(name) and not is_listed(name, options.keep):
            table = table.as_typed(index)
    for index, fault in table.faults.items():
        name = table.header[index]
        describes = (is_id_name, is_target_name, is_covariate_name, is_outcome_name)
        excused = is_listed(name, [*options.exclude, *options.annotations])
        if not (excused or (any(table.header) and any(test(name) for test in describes))):
            raise InputError(fault)
    features = table.numeric_names if any(table.header) else None
    return Contents(table.X, features=features, annotations=table.named_texts(), layout=layout)


def _read_columns(table: Table, source: Source) -> Contents:
    options, notes = source.options, []
    table = table.with_text(_find_feature_annotations(table, source))
    if table.faults or not table.numeric:
        raise InputError(next(iter(table.faults.values()), "no column is left for the samples."))
    about = table.named_texts()
    if options.ids is None:
        first = next(iter(about), None)
        usable = {n: v for n, v in about.items() if n == first or not describes_features(n)}
        id_column = choose_id_column(usable, source.known_features, required=True)
    else:
        id_column = None if options.ids == "none" else table.name(table.find("ids", options.ids))
    features = about.pop(id_column) if id_column else None
    names, X = display_names(about), table.X.T
    if id_column:
        notes.append(f'Feature ids are in "{id_column}".')
    if about:
        others = dict.fromkeys(name.partition("#")[0] or name for name in about)
        notes.append(f"Columns that are not samples: {quote_names(others)}.")
    if features and not _COUNTER_ROWS.isdisjoint(features):
        dropped = {n: name for n, name in enumerate(features) if name in _COUNTER_ROWS}
        notes.append(f"Rows that are not genes: {quote_names(dropped.values())}.")
        features = [name for n, name in enumerate(features) if n not in dropped]
        names = names and [name for n, name in enumerate(names) if n not in dropped]
        X = drop_columns(X, dropped)
    samples, annotations = _describe_columns(table, source)
    layout = {"ids": id_column or "none"}
    return Contents(X, samples, features, names, annotations, notes=notes, layout=layout)


def _describe_columns(table: Table, source: Source) -> tuple[Any, dict[str, list[str]]]:
    """Return the samples' ids and annotations. A header may hold the classes in place of ids."""
    annotations = unique_keys(
        (
            next(filter(None, (cells[index] for index in sorted(table.texts))), location),
            [cells[index] for index in table.numeric],
        )
        for location, cells in table.text_rows.items()
    )
    if not any(header := table.numeric_names):
        return None, annotations
    corner = table.header[table.first] if table.first in table.texts else ""
    says_so = is_target_name(corner) or corner == source.options.target
    unlabelled = not source.options.labels and not any(
        map(looks_like_classes, annotations.values())
    )
    if not says_so and not (unlabelled and looks_like_classes(header)):
        return header, annotations
    annotations[corner if says_so else "header"] = header
    return annotations.pop(choose_id_column(annotations) or "", None), annotations


def _find_feature_annotations(table: Table, source: Source) -> set[int]:
    """Find the columns with numbers that describe the features, and so are no samples."""
    header, columns = table.header, sorted([*table.numeric, *table.faults])
    if patterns := source.options.sample_columns:
        return {index for index in columns if not is_listed(header[index], patterns)}
    matches, uses = match_ids(header, source.known_samples), Counter(header)
    labelled = {
        n for cells in table.text_rows.values() for n in columns if cells[n] not in NO_LABEL
    }
    listed = [index for index in table.numeric if header[index] in matches]
    unlisted = [n for n in columns if header[n] not in matches and n not in labelled]
    found = {
        index
        for index in (unlisted[n] for n in edges(len(unlisted)))
        if uses[name := header[index]] == 1
        and (describes_features(name) or is_feature_heading(name))
    }
    if table.first in table.faults and header[table.first] not in matches and any(header):
        found.add(table.first)
    if listed:
        forms = {_form(header[index]) for index in listed}
        usual = table.X[:: 1 + len(table.X) // 2000, np.searchsorted(table.numeric, listed[:200])]
        outer = (n for n in unlisted if not listed[0] < n < listed[-1])
        found.update(
            n for n in outer if _form(header[n]) not in forms and _differs(table, n, usual)
        )
    return found


def _form(name: str) -> str:
    """Reduce a name to its pattern of letters and digits: tumor_12 becomes a_0."""
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d_]+", "a", name))


def _differs(table: Table, index: int, usual: Floats) -> bool:
    """Tell whether a column's values could not be those of a sample like the usual ones."""
    if index in table.faults:
        return True
    values = table.X[:, table.numeric.index(index)]
    if not len(values := values[np.abs(values) > 0]):
        return False
    low, high = np.nanpercentile(usual, [0.5, 99.5])
    return not low <= np.median(values) <= high or (are_whole(values) and are_fractions(usual))
