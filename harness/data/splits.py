"""The outer splits that a data set brings: a fixed test set, or its studies."""

from dataclasses import replace

import numpy as np

from harness.core.data.dataset import Dataset
from harness.core.data.matrix import keep_columns
from harness.core.data.sample_table import SampleTable
from harness.core.data.sparse import stack_rows
from harness.core.data.target import Classes
from harness.data.ids import unique_ids
from harness.data.spellings import fold
from harness.errors import InputError, quote_names
from harness.typing import Texts

_TEST_COLUMN = "train or test"
_PARTS = {
    "train": "train",
    "training": "train",
    "discovery": "train",
    "test": "test",
    "testing": "test",
    "validation": "test",
}


def unify_split(values: Texts, samples: Texts) -> Texts:
    """Spell each sample's part as "train" or "test"."""
    parts = np.array([_PARTS.get(fold(value), "") for value in values])
    if len(odd := samples[parts == ""]):
        raise InputError(
            f'split: each sample must be "train" or "test", and {quote_names(odd, 3)} have '
            f"{quote_names(np.unique(values[parts == '']), 3)}."
        )
    if len({fold(value) for value in values[parts == "test"]} & {"test", "validation"}) > 1:
        raise InputError('split: it has both "validation" and "test". Call one of them "train".')
    if len(set(parts)) < 2:
        raise InputError(f'split: every sample is "{parts[0]}".')
    return parts


def check_groups_stay_whole(table: SampleTable) -> None:
    """Refuse a group that the data set's own split would cut."""
    groups = table.in_role("groups")
    for role in "split", "study":
        if groups is not None and (parts := table.in_role(role)) is not None:
            names, counts = np.unique(
                [g for g, _ in set(zip(groups, parts, strict=True))], return_counts=True
            )
            if len(cut := names[counts > 1]):
                raise InputError(
                    f"the groups {quote_names(cut, 5)} have samples on both sides of `{role}`, so "
                    "the test would not be of new ones. Keep each group on one side."
                )


def append_test_set(train: Dataset, test: Dataset) -> Dataset:
    """Return one data set of both, with an annotation that says which is which."""
    assert train.target is not None and test.target is not None
    column_of = {feature: column for column, feature in enumerate(test.features.tolist())}
    if missing := [each for each in train.features.tolist() if each not in column_of]:
        raise InputError(
            f"lacks {len(missing):,} of the training features: {quote_names(missing)}."
        )
    shared = np.array([column_of[each] for each in train.features.tolist()])
    X = stack_rows([train.X, keep_columns(test.X, shared)])
    columns = {}
    for name in train.annotations:  # a role may have another name in the second file
        roles = train.annotations.roles.items()
        names = (test.annotations.roles[r][own.index(name)] for r, own in roles if name in own)
        absent = np.full(len(test.samples), "")
        columns[name] = np.r_[
            train.annotations[name], test.annotations.get(next(names, name), absent)
        ]
    columns[_TEST_COLUMN] = np.repeat(["train", "test"], [len(train.samples), len(test.samples)])
    table = SampleTable(columns, {**train.annotations.roles, "split": (_TEST_COLUMN,)})
    target = replace(train.target, values=np.r_[train.target.values, test.target.values])
    if isinstance(target, Classes):
        labels = columns[table.roles["target"][0]]
        if new := sorted(set(labels[len(train.samples) :]) - set(labels[: len(train.samples)])):
            raise InputError(f"has the classes {quote_names(new)}, which the training file lacks.")
        target = Classes.from_labels(labels, target.positive).against_rest()
    samples = unique_ids([*train.samples.tolist(), *test.samples.tolist()])
    note = f"The test set has {len(test.samples):,} samples."
    both = replace(train, X=X, target=target, samples=samples, annotations=table, depths=None)
    if train.depths is not None and test.depths is not None:
        both = replace(both, depths=np.r_[train.depths, test.depths])
    return replace(both, notes=(*train.notes, note))
