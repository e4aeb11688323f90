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


def check_positions(panel: PanelRecord, cohort: Dataset) -> list[str]:
    """`f7` is the seventh feature of a file without ids, and `A#2` its second `A`.

    In a file of another layout, each is some other probe.
    """
    features = cohort.features.tolist()
    if layout_of(features) == panel.layout:
        return []
    numbered = features == [f"f{number}" for number in range(1, len(features) + 1)]
    if numbered and len(features) > len(panel.genes):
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
