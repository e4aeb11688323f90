"""Finds a panel's genes among a cohort's features."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from harness.core.data.dataset import Dataset
from harness.data.gene_matching import Match, match_genes
from harness.errors import InputError, quote_names
from harness.panel.format import PanelRecord

MAX_LISTED = 100
_REPEAT = re.compile(r"#\d+$")


def layout_of(features: Iterable[str]) -> str:
    return hashlib.sha256(json.dumps(list(features)).encode()).hexdigest()


def index_range(features: list[str]) -> list[int] | None:
    """Return the first and last number of features that are `f0` or `f1` and so on, or None."""
    first = int(features[:1] != ["f0"])
    is_numbered = all(each == f"f{number}" for number, each in enumerate(features, first))
    return [first, first + len(features) - 1] if is_numbered else None


def namesakes(features: Sequence[str]) -> dict[str, list[int]]:
    """For each id that belongs to a repeated name (`A`, `A#2`), the columns of that name."""
    columns = defaultdict(list)
    for column, feature in enumerate(features):
        columns[_REPEAT.sub("", feature)].append(column)
    return {features[at]: same for same in columns.values() if len(same) > 1 for at in same}


def find_features(
    panel: PanelRecord, ids: Sequence[str], names: Sequence[str], cohort: Dataset
) -> list[Match | None]:
    """Match a panel's features. An id that training repeated means one probe, by its position."""
    literal = {*namesakes(ids), *(gene.id for gene in panel.genes if gene.repeated)}
    return match_genes(ids, names, cohort, literal)


def require_all(
    matches: Sequence[Match | None], ids: Sequence[str], cohort: Dataset, what: str
) -> list[Match]:
    """Return the matches, unless a feature has none."""
    if missing := [each for each, match in zip(ids, matches, strict=True) if not match]:
        message = (
            f"lacks {len(missing):,} of {what}: {quote_names(missing, MAX_LISTED)}. To choose only "
            "among its genes, run `select` again with `--for` and this file."
        )
        if len(missing) == len(ids):
            message += (
                f" Its own ids begin {quote_names(cohort.features[:3])}. If another column holds "
                "the right ones, name it with `--ids`."
            )
        raise InputError(message)
    return [match for match in matches if match]


def describe_matches(panel: PanelRecord, matches: Sequence[Match]) -> list[str]:
    """Say which of the panel's genes were not simply found under their ids."""
    notes, genes = [], list(zip((gene.name for gene in panel.genes), matches, strict=True))
    for rule in "id without version", "symbol":
        if names := [name for name, match in genes if match.by == rule]:
            notes.append(f"{len(names):,} of {len(genes):,} genes were matched by {rule}.")
    if several := [name for name, match in genes if len(match.columns) > 1]:
        notes.append(f"Several probes were averaged for {quote_names(several)}.")
    return notes


def _check_first_index(panel: PanelRecord, cohort: Dataset, last: int) -> None:
    """Refuse a libsvm file that counts from 0 where training counted from 1, or the reverse."""
    if panel.index_range is None:
        return
    trained_first, trained_last = panel.index_range
    uses_zero = cohort.features[0] == "f0" and np.any(cohort.X[:, 0])
    starts_too_low = trained_first == 1 and uses_zero
    starts_too_high = trained_first == 0 and not uses_zero and last == trained_last + 1
    if starts_too_low or starts_too_high:
        raise InputError(
            f"it seems to count its features from {1 - trained_first}, and the training file "
            f"counted from {trained_first}, so every gene would be its neighbour. Write it with "
            f"indices from {trained_first} to {trained_last}."
        )


def check_positions(panel: PanelRecord, cohort: Dataset) -> list[str]:
    """`f7` is the seventh feature of a file without ids, and `A#2` its second `A`.

    In a file of another layout, each is some other probe.
    """
    features = cohort.features.tolist()
    if layout_of(features) == panel.layout:
        return []
    first, last = index_range(features) or (None, None)
    if last is not None and cohort.layout.get("format") == "libsvm":  # it states every index
        _check_first_index(panel, cohort, last)
    elif first == 1 and len(features) > len(panel.genes):
        raise InputError(
            f"its {len(features):,} features are known only by their place, and the training file "
            "had others. Give it the same columns, or head them with the panel's ids."
        )
    repeats = namesakes(features)
    unclear = [
        g.id
        for g in panel.genes
        if g.repeated and g.id in repeats and _unclear(cohort, repeats[g.id])
    ]
    if unclear:
        raise InputError(
            f"uses the ids of the panel's {quote_names(unclear, MAX_LISTED)} more than once, and "
            "its features are not those of the training file in their order, so there is no "
            "telling which is meant. Keep only the right ones, under the ids that the panel gives "
            "them, or run `select` again with `--for` and this file."
        )
    guessed = [g.id for g in panel.genes if g.repeated and g.id not in repeats and "#" not in g.id]
    if not guessed:
        return []
    return [
        f"The training file used {quote_names(guessed)} more than once, and the panel means the "
        "first. See that this file holds the same probes."
    ]


def _unclear(cohort: Dataset, columns: list[int]) -> bool:
    """Whether they were numbered by their place, and differ."""
    typed = np.array_equal(cohort.names[columns], cohort.features[columns])
    first, *others = cohort.X[:, columns].T
    return not typed and not all(np.array_equal(first, each, equal_nan=True) for each in others)
