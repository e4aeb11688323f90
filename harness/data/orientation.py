"""Decides whether a table's samples are its rows or its columns, and stops when in doubt."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from harness.core.data.matrix import Matrix
from harness.data.cells import are_codes, looks_like_classes
from harness.data.ids import match_ids
from harness.data.names import (
    describes_features,
    is_feature_heading,
    is_outcome_name,
    is_sample_heading,
    is_target_name,
)
from harness.data.source import Source
from harness.data.table import Table, edges
from harness.errors import InputError

_CLEAR_RATIO = 3
"""With nothing else to go by, one side must be this much longer to be the features."""
_SAMPLE_ID = re.compile(r"(?i)(s|sample|patient|subject|gsm|[sed]rr)[ _-]?\d+|tcga[.-].*")


def find_orientation(table: Table, source: Source) -> tuple[str, str]:
    """Return "rows" or "columns", and the reason. Stop if the evidence is split."""
    if given := source.options.samples_in or (source.options.sample_columns and "columns"):
        return given, "as the options or the layout say"
    for for_rows, for_columns, evidence in _list_evidence(table, source):
        if for_rows != for_columns:
            return "rows" if for_rows > for_columns else "columns", f"by {evidence}"
        if for_rows:
            break
    height, width = table.X.shape
    cause = f"{evidence} could mean either" if for_rows else "nothing in it tells"
    raise InputError(
        f"the samples could be its {height:,} rows or its {width:,} columns: {cause}."
        ' Set `samples_in` to "rows" or "columns".'
    )


def _list_evidence(table: Table, source: Source) -> Iterator[tuple[float, float, str]]:
    """Yield the weight for rows, the weight for columns and what they rest on, strongest first."""
    (height, width), across, header = table.X.shape, table.numeric_names, table.header
    leading = sorted(table.texts)[:5]
    down = [table.texts[index] for index in leading] or [[""] * height]
    for_rows = max(_share(cells, source.known_samples) for cells in down)
    yield for_rows, _share(across, source.known_samples), "the ids of the labels"
    for_columns = height * max(_share(cells, source.known_features) for cells in down)
    yield width * _share(across, source.known_features), for_columns, "the ids of the features"

    rows, column_names = list(table.text_rows.values()), header
    if width > 3 and looks_like_classes(across[:2000]):  # then the corner names the header
        rows, column_names = [*rows, header], across
    row_names = [cells[table.first] for cells in rows]
    row_names += [] if looks_like_classes(down[0]) else down[0]
    if (target := source.options.target) not in (None, "none"):
        yield target in column_names, target in row_names, "the place of the target"
    if height != width:
        yield height == source.known_count, width == source.known_count, "the number of labels"

    other = [n for n in table.texts if n not in table.faults and not describes_features(header[n])]
    in_column = _has_classes(column_names, (table.texts[index] for index in other))
    words = ([cells[index] for index in table.numeric] for cells in rows)
    in_row = _has_classes([name for name in row_names if name[1:]], words)  # y is a fly's gene
    lists_features = any(is_feature_heading(header[index]) for index in leading[:2])
    yield in_column, in_row + (lists_features and height > width), "its classes and headings"

    in_column = target in ("first", "last") or _has_codes(table.X.T, across)
    lists_samples = is_sample_heading(header[table.first]) and height < 1000
    yield (
        2 * in_column + lists_samples + all(map(_SAMPLE_ID.fullmatch, down[0])),
        2 * _has_codes(table.X, down[0]) + lists_features + all(map(_SAMPLE_ID.fullmatch, across)),
        "its class codes and ids",
    )
    yield not table.texts and not any(header), 0, "the custom for bare numbers"
    yield width >= _CLEAR_RATIO * height, height >= _CLEAR_RATIO * width, "its shape"


def _share(ids: Sequence[str], known: Collection[str]) -> float:
    """Return the share of the ids that are known. A loose match counts for less."""
    if not known:
        return 0
    some = ids[:: 1 + len(ids) // 500]
    exact = len(set(ids).intersection(known))
    return exact / len(ids) if exact > 1 else 0.9 * len(match_ids(some, known)) / len(some)


def _has_classes(names: Sequence[str], texts: Iterable[Sequence[str]]) -> bool:
    is_named = any(is_target_name(names[index]) for index in edges(len(names)))
    return is_named or any(map(looks_like_classes, texts))


def _has_codes(rows: Matrix, names: Sequence[str]) -> bool:
    """Tell whether a row holds class codes: one named as an outcome, or one at an end."""
    if any(is_outcome_name(names[n]) and are_codes(rows[n]) for n in edges(len(names))):
        return True
    at_an_end = are_codes(rows[0]) or are_codes(rows[-1])
    return at_an_end and not looks_like_classes(rows[len(rows) // 2])
