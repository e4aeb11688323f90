"""Finds the totals and means that a spreadsheet has beside the samples."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from harness.core.data.matrix import keep_rows
from harness.data.contents import Contents
from harness.data.names import is_summary_name
from harness.data.table import edges, middle
from harness.errors import quote_names


def drop_summaries(data: Contents, listed: Collection[str]) -> Contents:
    """Leave out each "sample" that is called a summary, and equals the total or the mean."""
    ids = data.samples or []
    named = [row for row in edges(len(ids)) if is_summary_name(ids[row]) and ids[row] not in listed]
    if not named or len(ids) < len(named) + 2:
        return data
    X = data.X[:, middle(data.X.shape[1])]
    others = np.ma.masked_invalid(np.delete(X, named, axis=0))
    summaries = others.filled(0).sum(axis=0), others.mean(axis=0).filled(np.nan)
    rows = [
        row
        for row in named
        if any(np.isclose(X[row], each, 0.005, 0.005, True).mean() > 0.9 for each in summaries)
    ]
    if not rows:
        return data
    return replace(
        data,
        X=keep_rows(data.X, np.delete(np.arange(len(ids)), rows)),
        samples=np.delete(ids, rows).tolist(),
        annotations={name: np.delete(v, rows).tolist() for name, v in data.annotations.items()},
        notes=[*data.notes, f"Summaries of the samples: {quote_names(ids[row] for row in rows)}."],
    )
