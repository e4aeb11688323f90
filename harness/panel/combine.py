"""Makes one training set of several files, and narrows it to the genes of a cohort."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from harness.core.data.continuous import Continuous
from harness.core.data.dataset import IN_MEMORY, Dataset
from harness.core.data.matrix import find_ranges, keep_columns
from harness.core.data.sparse import stack_rows
from harness.core.data.survival import Survival
from harness.data.contents import Contents
from harness.data.gene_matching import Match, collapse, shared_features
from harness.data.ids import unique_ids
from harness.data.load import read_dataset
from harness.data.options import DataOptions, is_listed, split_commas
from harness.data.spellings import match_name
from harness.data.transforms import needs_all_features
from harness.errors import InputError, error_context, quote_names
from harness.panel.labels import map_labels
from harness.plugins.objects import as_data
from harness.plugins.registry import Registry
from harness.suite.schema import DatasetConfig
from harness.typing import Texts

COMBINATION = "combination"
"""The key of a stored data set's options that holds a `Combination`."""
_STUDY = "source file"


@dataclass(frozen=True)
class Combination:
    """What `select` was given beside its first source."""

    studies: Sequence[Any] = ()
    """More sources, each a study."""
    cohort: Any = None
    """The source whose genes may be chosen."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """Labels, and the classes that they stand for."""

    def __bool__(self) -> bool:
        return bool(self.studies or self.labels) or self.cohort is not None

    @property
    def stored(self) -> dict[str, Any]:
        """Its fields as a run keeps them, so that `export` can read the data again."""
        cohort = None if self.cohort is None else _address(self.cohort)
        studies = list(map(_address, self.studies))
        return {"studies": studies, "cohort": cohort, "labels": dict(self.labels)}


def name_of(source: object) -> str:
    """Return the short name of a file or an address, or "data" for a Python object."""
    text = os.fspath(source) if isinstance(source, str | os.PathLike) else ""
    return Path(text.rpartition(":")[2]).name.partition(".")[0] or "data"


def read_combined(
    config: DatasetConfig, more: Combination, registry: Registry, folder: Path
) -> Dataset:
    """Read each source as it is, stack the shared genes, and apply the options to the whole.

    A transform thus sees only the genes that the panel will be given.
    """
    if more.studies and config.test:
        raise InputError("several files are held out in turn, so leave out `test`.")
    sources = [config.source, *more.studies]
    parts = [_read_part(source, config, registry, folder) for source in sources]
    first, others = parts[0], parts[1:]
    transforms = [registry.get("transform", as_data(step)) for step in first.transform]
    if needs_all_features(transforms) or any(p.transform != first.transform for p in others):
        raise InputError(
            "data sets that are combined or narrowed must be loaded with the same transform, and "
            "with none that needs all genes. Put the studies in one table and name its `study`."
        )
    if more.cohort is not None:
        others.append(_read_genes(more.cohort, first, config, registry, folder))
    contents, roles = _stack(parts, others, unique_ids(list(map(name_of, sources))), more.labels)
    dataset = read_dataset(contents, _options_for_whole(config, first, contents, roles), registry)
    findings = {kind: text for part in parts for kind, text in part.findings.items()}
    findings, notes = findings | dataset.findings, tuple(dict.fromkeys(dataset.notes))
    dataset = replace(dataset, layout=first.layout, findings=findings, notes=notes)
    if not first.transform:
        return dataset
    depths = [part.depths for part in parts if part.depths is not None]
    known = np.concatenate(depths) if len(depths) == len(parts) else None
    return replace(dataset, transform=first.transform, depths=known)


def _read_part(source: object, config: DataOptions, registry: Registry, folder: Path) -> Dataset:
    """Read a source without the options that concern the whole training set."""
    if isinstance(source, Dataset):
        return source
    later: dict[str, Any] = {
        "transform": ["none"],
        "positive": None,
        "include": [],
        "covariates": [],
    }
    if config.event:
        later["positive"] = config.positive  # it says which value is the event
    later["annotations"] = [*config.annotations, *config.covariates]
    later["keep"] = [*config.keep, *config.include]
    return read_dataset(source, config.model_copy(update=later), registry, folder, protect=False)


def _read_genes(
    source: object, train: Dataset, config: DataOptions, registry: Registry, folder: Path
) -> Dataset:
    """Read which genes a cohort has measured."""
    if not isinstance(source, Dataset):
        options = DataOptions(target="none", max_gb=config.max_gb)
        known = {*train.features.tolist(), *train.names.tolist()}
        with error_context("`--for`"):
            source = read_dataset(
                source, options, registry, folder, cohort=True, known_features=known
            )
    has = ~np.isnan(find_ranges(source.X)[0])
    return Dataset(source.X[:0, has], None, source.features[has], source.samples, source.names[has])


def _stack(
    parts: list[Dataset], others: list[Dataset], names: Texts, mapping: Mapping[str, str]
) -> tuple[Contents, dict[str, tuple[str, ...]]]:
    """Return the parts' samples on the genes that all the `others` have, and the roles."""
    first = parts[0]
    columns = list(range(first.X.shape[1]))
    matches: list[list[Match]] = []
    notes = [note for part in parts for note in part.notes]
    if others:
        columns, matches = shared_features(first, others)
        notes.append(
            f"{len(columns):,} of {first.X.shape[1]:,} features can be chosen, since every file "
            "has them."
        )
    if not columns:
        starts = "; ".join(quote_names(each.features[:3]) for each in [first, *others])
        raise InputError(
            f"no gene is in every file, by id or by symbol. Their ids begin {starts}. Give each "
            "file a column of gene symbols."
        )
    values = [collapse(part.X, own) for part, own in zip(parts[1:], matches, strict=False)]
    roles = dict(first.annotations.roles)
    table = {name: _stack_annotation(name, parts) for p in parts for name in p.annotations}
    for role, cells in _stack_outcomes(parts, names, mapping).items():
        (column,) = roles.setdefault(role, ("class" if first.classes else role,))
        table[column] = cells
    if len(parts) > 1 and "study" not in roles:
        table[_STUDY], roles["study"] = np.repeat(names, [len(p.X) for p in parts]), (_STUDY,)
    contents = Contents(
        stack_rows([keep_columns(first.X, np.array(columns)), *values]),
        samples=[sample for part in parts for sample in part.samples.tolist()],
        features=first.features[columns].tolist(),
        names=first.names[columns].tolist(),
        annotations={name: cells.tolist() for name, cells in table.items()},
        credit=" ".join(dict.fromkeys(part.credit for part in parts if part.credit)),
        notes=notes,
        leaking=first.features[first.leaking].tolist(),
    )
    return contents, roles


def _stack_annotation(name: str, parts: list[Dataset]) -> Texts:
    return np.concatenate([p.annotations.get(name, np.full(len(p.X), "")) for p in parts])


def _stack_outcomes(
    parts: list[Dataset], names: Texts, mapping: Mapping[str, str]
) -> dict[str, Texts]:
    """Return the cells of the target and of any event, by role."""
    kinds = [part.target.kind if part.target else "none" for part in parts]
    for kind, name in zip(kinds, names, strict=True):
        if kind != kinds[0] or kind == "none":
            raise InputError(f"{name}: every study needs an outcome, and all of one kind.")
    if parts[0].classes:
        return {"target": np.concatenate(_labels_of(parts, names, mapping))}
    if mapping:
        raise InputError("`--map-labels` is for classes.")
    y = np.concatenate([part.y for part in parts])
    if kinds[0] != Survival.kind:
        return {"target": y.astype(str)}
    return {"target": y["time"].astype(str), "event": np.where(y["event"], *_event_words(parts[0]))}


def _event_words(dataset: Dataset) -> tuple[str, str]:
    """Return how a study spells the event, and its absence."""
    cells, events = dataset.annotations.in_role("event"), dataset.y["event"]
    if cells is None or events.all() or not events.any():
        return "event", "censored"
    return str(cells[events][0]), str(cells[~events][0])


def _labels_of(parts: list[Dataset], names: Texts, mapping: Mapping[str, str]) -> list[Texts]:
    """Return each part's labels. Refuse studies that seem to spell their classes differently."""
    labels = [map_labels(part.y, mapping) for part in parts]
    classes = [set(each.tolist()) for each in labels]
    widest = max(classes, key=len)
    for name, own in zip(names, classes, strict=True):
        if len(widest) > 1 and {match_name(each, widest) for each in own} - widest:
            raise InputError(
                f'"{name}" has the classes {quote_names(sorted(own))}, and another study has '
                f"{quote_names(sorted(widest))}. Say which are the same with `--map-labels "
                "OLD=NEW`, or put the studies in one table and name its `study`."
            )
    return labels


def _options_for_whole(
    config: DataOptions, first: Dataset, contents: Contents, roles: dict[str, tuple[str, ...]]
) -> DataOptions:
    """Return the options that were put off, or those that a `Dataset` was loaded with."""
    features, covariates = list(contents.features or ()), roles.get("covariates", ())
    named = {role: roles[role][0] for role in roles.keys() & {"target", "groups", "study", "split"}}
    is_loaded = isinstance(getattr(config, "source", None), Dataset)
    as_given = ["none"] if is_loaded and (first.as_given or first.transform) else []
    outcome: dict[str, Any] = {"positive": config.positive or first.positive}
    if isinstance(first.target, Survival):
        horizon = config.horizon or (first.target.horizon if is_loaded else None)
        outcome = {"event": roles["event"][0], "positive": _event_words(first)[0]}
        outcome["horizon"] = horizon or None
    elif isinstance(first.target, Continuous):
        outcome = {"outcome": Continuous.kind}
    return DataOptions.model_validate(
        {
            "groups": config.groups,
            **named,
            "ids": "none",
            "covariates": covariates or split_commas(config.covariates, contents.annotations),
            **outcome,
            "transform": config.transform or as_given,
            "include": config.include or first.features[first.include],
            "keep": [each for each in features if config.keep and is_listed(each, config.keep)],
            "exclude": [name for name in contents.annotations if is_listed(name, [*first.ignored])],
        }
    )


def _address(source: object) -> str:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else IN_MEMORY
