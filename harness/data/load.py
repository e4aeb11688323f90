"""From a source and its options to a `Dataset`, in the same way for every format."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import filterfalse
from pathlib import Path
from typing import Any, Literal

import numpy as np

from harness._utils.config import parse_config
from harness.core.data.dataset import Dataset
from harness.core.data.matrix import Matrix, find_ranges, keep_rows
from harness.core.data.sample_table import SampleTable
from harness.core.data.sparse import map_rows
from harness.data.annotations import find_annotations, move_to_annotations
from harness.data.contents import Contents
from harness.data.depth import find_depths, make_read_filter
from harness.data.features import choose_features, match_features
from harness.data.ids import choose_id_column, fill_ids
from harness.data.join import Joined, id_columns, is_positional, join
from harness.data.labelling import Purpose, label_samples
from harness.data.names import is_id_name, is_target_name
from harness.data.options import DataOptions, is_listed
from harness.data.reading import read_contents
from harness.data.replicates import group_replicates
from harness.data.set_aside import find_set_aside
from harness.data.splits import append_test_set, check_groups_stay_whole
from harness.data.summaries import drop_summaries
from harness.data.table import drop_columns
from harness.data.target import SampleColumns
from harness.data.transforms import needs_all_features, transformed
from harness.errors import InputError, error_context, quote_names, unknown_name
from harness.plugins.component import Component
from harness.plugins.registry import Registry
from harness.typing import Floats, Texts


def load(
    source: str | os.PathLike[str] | object,
    *,
    labels: str | os.PathLike[str] | None = None,
    target: str | None = None,
    outcome: Literal["classes", "continuous", "survival"] | None = None,
    event: str | None = None,
    horizon: float | None = None,
    groups: str | None = None,
    covariates: str | Sequence[str] | None = None,
    study: str | None = None,
    split: str | None = None,
    test: str | os.PathLike[str] | None = None,
    test_labels: str | os.PathLike[str] | None = None,
    positive: str | int | None = None,
    classes: str | Sequence[str | int] | None = None,
    drop_unlabelled: bool = False,
    transform: str | Mapping[str, Any] | Sequence[str | Mapping[str, Any]] | None = None,
    include: str | Sequence[str] | None = None,
    exclude: str | Sequence[str] | None = None,
    keep: str | Sequence[str] | None = None,
    annotations: str | Sequence[str] | None = None,
    recode: Mapping[str, float | Literal["NA"]] | None = None,
    format: str | None = None,
    samples_in: Literal["rows", "columns"] | None = None,
    header: bool | None = None,
    skip_rows: int | None = None,
    delimiter: str | None = None,
    decimal: Literal[".", ","] | None = None,
    ids: str | None = None,
    sample_columns: str | Sequence[str] | None = None,
    feature_column: str | None = None,
    value_column: str | None = None,
    sheet: str | None = None,
    matrix: str | None = None,
    label_ids: str | None = None,
    label_header: bool | None = None,
    label_sheet: str | None = None,
    platform: str | os.PathLike[str] | None = None,
    max_gb: float | None = None,
    plugins: str | Path | Iterable[str | Path] = (),
) -> Dataset:
    """Read a data set. Whatever is left at None is worked out from the data.

    Parameters
    ----------
    source : str, path, data frame, AnnData, matrix or tuple
        A file, "bundled:NAME", "geo:ACCESSION", "synthetic:KIND", a pandas or polars frame,
        AnnData, or a pair (X, y) with samples in the rows of X, which may be sparse. For
        survival, y holds records of a boolean event and a time.
    labels : str or path, optional
        A separate file of labels and other annotations, joined on sample id.
    target : str, optional
        The annotation to predict: its name, "first" or "last". "none" reads no labels.
    outcome : {"classes", "continuous", "survival"}, optional
        "continuous" says that the target is a quantity. This is never guessed.
    event : str, optional
        The annotation that says whether the event happened. `target` is then the time.
    horizon : float, optional
        The time by which the event's probability is predicted. By default the events' median.
    groups : str, optional
        The annotation, such as the patient, whose samples stay in one fold. By default
        replicates are looked for; "none" says that the samples are independent.
    covariates : list of str, optional
        Annotations, numbers or text, that join every model and are never selected.
    study : str, optional
        The annotation that names each sample's study. The outer folds then leave one study out.
    split : str, optional
        An annotation of "train" and "test", which gives one fixed outer split.
    test, test_labels : str or path, optional
        A second file that is the test set, and its labels if they are not in `labels`.
    positive : str, optional
        The positive class. With more than two classes, the others become "rest". For survival,
        the value of `event` that means that it happened.
    classes : list of str, optional
        Keep only the samples of these classes or, for survival, with these values of `event`.
    drop_unlabelled : bool, default False
        Leave out samples without a label, which are otherwise refused.
    transform : str, dict or list of them, optional
        What to apply to each sample, such as "log2" or {"name": "clip", "low": 100}.
        "none" says that the values are meant as they are.
    include, exclude : list of str, optional
        Features to always select, or to drop, by id or name. "*" matches anything.
    keep : list of str, optional
        Numeric columns, such as age, that are features although they look like annotations.
    annotations : list of str, optional
        Numeric columns that are annotations although they look like features.
    recode : dict, optional
        The value of a word or code among the numbers, as in {"Undetermined": 40, "-9999": "NA"}.
    format : str, optional
        The loader's name, such as "table".
    samples_in : {"rows", "columns"}, optional
        Which way the table lies.
    header : bool, optional
        Whether the table's first row holds names.
    skip_rows : int, optional
        The number of lines above the table.
    delimiter : str, optional
        What separates the cells: a character, "tab" or "space".
    decimal : {".", ","}, optional
        The decimal mark.
    ids : str, optional
        The column that names the table's rows, or "none". In a long table, the samples' column.
    sample_columns : list of str, optional
        With features in rows, the columns that are samples, such as "LFQ intensity *".
    feature_column, value_column : str, optional
        In a long table, the columns of the features' names and of the values.
    sheet : str, optional
        The sheet of a workbook.
    matrix : str, optional
        The variable or layer that holds the values.
    label_ids : str, optional
        The column of sample ids in `labels`.
    label_header : bool, optional
        Whether the first row of `labels` holds names.
    label_sheet : str, optional
        The sheet of a workbook given as `labels`.
    platform : str or path, optional
        A GEO platform's accession or annotation file, for the genes' symbols.
    max_gb : float, optional
        The size limit in GB after decompression, in place of 4.
    plugins : list of str or path, optional
        Plugin files that add loaders or transforms.

    Returns
    -------
    Dataset

    Raises
    ------
    InputError
        If the data is damaged, or could be read in two ways. The message names the option to set.

    Examples
    --------
    >>> import harness
    >>> harness.load("bundled:srbct", classes=["EWS", "RMS"], transform="log2")
    Dataset(54 samples × 2308 features)
    """
    given = {name: value for name, value in locals().items() if name in DataOptions.model_fields}
    options = parse_config(DataOptions, {n: v for n, v in given.items() if v is not None})
    files = [plugins] if isinstance(plugins, str | Path) else plugins
    return read_dataset(source, options, Registry(files))


def read_dataset(
    source: str | os.PathLike[str] | object,
    options: DataOptions,
    registry: Registry,
    base: Path = Path(),
    *,
    cohort: bool = False,
    known_features: Collection[str] = (),
    known_classes: Collection[str] = (),
    event_codes: Mapping[str, bool] | None = None,
    describing: bool = False,
    protect: bool = True,
) -> Dataset:
    """Read anything that `load` takes. Paths are relative to `base`; `Purpose` has the keywords."""
    features = frozenset(known_features)
    purpose = Purpose(cohort, features, known_classes, event_codes or {}, describing, protect)
    dataset = _read_one(source, options, registry, base, purpose)
    if options.test is not None:
        target = dataset.layout.get("target")
        own = {"labels": options.test_labels or options.labels, "target": target}
        purpose = replace(purpose, features=frozenset(dataset.features.tolist()))
        test = _read_one(options.test, options.model_copy(update=own), registry, base, purpose)
        with error_context(options.test):
            dataset = append_test_set(dataset, test)
    if not cohort:
        with error_context(source if isinstance(source, str) else "the data"):
            check_groups_stay_whole(dataset.annotations)
            with error_context("covariates"):
                dataset.covariates  # noqa: B018  refuses one that no model could use
        if protect and options.groups is None:
            dataset = group_replicates(dataset)
    return dataset


def _read_one(
    source: object, options: DataOptions, registry: Registry, base: Path, purpose: Purpose
) -> Dataset:
    cohort = purpose.cohort
    transforms = [registry.get("transform", spec) for spec in options.transforms]
    source = os.fspath(source) if isinstance(source, os.PathLike) else source
    title = source if isinstance(source, str) else "the data"
    data, sheet = _read_files(source, title, options, registry, base, purpose.features)
    with error_context(title):
        options = _with_declared_outcome(options, data)
        samples, columns = fill_ids(data.samples, len(data.X), "", 0), SampleColumns(data, sheet)
        labels = label_samples(columns, samples, options, purpose)
        data = columns.data  # without the features that have turned out to be annotations
        kept, features, names = choose_features(data, options, columns.columns, cohort)
        X = data.X if labels.kept.all() else keep_rows(data.X, np.flatnonzero(labels.kept))
        X = _recode_numbers(drop_columns(X, np.flatnonzero(~kept).tolist()), options)
        _check_finite(X, samples := samples[labels.kept], features)
        aside, table = (
            find_set_aside(X, features, data, labels, options, purpose),
            labels.annotations,
        )
        # X may be a copy by now, and a transform makes another, so let go of the file's matrix.
        data = columns.data = replace(data, X=np.empty((0, 0)))
        layout = {**data.layout, "target": options.target or labels.requested}
        if moved := aside.indices:
            kept[np.flatnonzero(kept)[moved]] = False
            X, features, names = (
                drop_columns(X, moved),
                np.delete(features, moved),
                np.delete(names, moved),
            )
            table = SampleTable({**aside.columns, **table}, table.roles)
            layout["annotations"] = [*layout.get("annotations", ()), *aside.columns]
        if isinstance(X, np.ndarray) and not X.flags.forc:
            X = X.copy("K")  # the kernels want no gaps between rows
        included = match_features(
            "include", options.include, features, names, None if cohort else ()
        )
        layout |= {"outcome": options.outcome, "event": options.event}
        layout["label_ids"] = sheet and sheet.key
        leaking = [name for name in data.leaking if not is_listed(name, options.keep)]
        dataset = Dataset(
            transformed(X, transforms, samples.tolist()),
            labels.target,
            features,
            samples,
            names,
            table,
            include=np.flatnonzero(included),
            relevant=np.flatnonzero(np.isin(np.flatnonzero(kept), data.relevant)),
            transform=tuple(transform.spec for transform in transforms),
            credit=data.credit,
            notes=(*data.notes, *([sheet.note] if sheet else []), *labels.notes),
            layout={name: value for name, value in layout.items() if value not in (None, [])},
            findings=aside.findings,
            leaking=np.flatnonzero(np.isin(features, leaking) & ~included),
            as_given=options.transforms != options.transform,
            ignored=tuple(options.exclude),
        )
        return dataset if cohort else _with_counts(dataset, X, transforms)


def _with_declared_outcome(options: DataOptions, data: Contents) -> DataOptions:
    """Add what a named set or a pair (X, y) says of its target, as a file cannot."""
    keys = {None: ("outcome", "event"), "survival": ("event",)}.get(options.outcome, ())
    if options.target in (None, data.target) and not options.event:
        options = options.model_copy(update={k: data.layout[k] for k in keys if k in data.layout})
    if options.outcome == "survival" and not options.event:
        raise InputError("survival needs `event`: the column that says whether it happened.")
    if options.horizon and not options.event:
        raise InputError("`horizon` is for survival: name the `event` too.")
    return options


def _with_counts(dataset: Dataset, raw: Matrix, transforms: list[Component]) -> Dataset:
    """Keep what the checks need to know of read counts, which a transform would hide."""
    if any(transform.trait("normalises_counts") for transform in transforms):
        return replace(dataset, reads=make_read_filter(raw))
    if dataset.as_given or needs_all_features(transforms):
        return dataset
    return replace(dataset, depths=find_depths(raw))


def _read_files(
    source: object,
    title: str,
    options: DataOptions,
    registry: Registry,
    base: Path,
    features: Collection[str],
) -> tuple[Contents, Joined | None]:
    """Read the data and its label sheet, each in the light of the other's ids."""
    own_options = DataOptions(
        sheet=options.label_sheet,
        header=options.label_header,
        max_gb=options.max_gb,
        target=options.target,
    )

    def read_sheet(**hints: Any) -> Contents:
        with error_context(options.labels):
            return read_contents(
                options.labels, own_options, registry, base, as_labels=True, **hints
            )

    known, count = set(), None
    if options.labels is not None:
        sheet = read_sheet()
        count = len(sheet.X)
        if not is_positional(sheet):  # what looks like its header may be ids too
            known = _collect_ids(sheet).union(filterfalse(is_id_name, sheet.annotations))
    with error_context(title):
        hints: Any = {"known_samples": known, "known_count": count, "known_features": features}
        data = read_contents(source, options, registry, base, **hints)
        if not data.X.size:
            raise InputError(f"it holds {len(data.X):,} samples and no values.")
        data = _describe_samples(data, options, known, features)
    if options.labels is None:
        return data, None
    sheet = read_sheet(known_samples=_collect_ids(data), known_count=len(data.X))
    with error_context(options.labels):
        return data, join(data, sheet, options)


def _describe_samples(
    data: Contents, options: DataOptions, known: Collection[str], features: Collection[str]
) -> Contents:
    """Take the numeric annotations out of the features, and choose the samples' ids."""
    texts = list(data.annotations)
    data = move_to_annotations(data, find_annotations(data, options, features))
    numeric = [name for name in data.annotations if name not in texts]
    if "ids" not in data.layout or data.layout.get("samples_in") == "rows":
        data = _set_ids(data, options, known, [*texts, *filter(is_id_name, numeric)])
    used = [*filter(None, [data.layout.get("ids")]), *_with_role(options)]
    if not (options.target or options.labels):  # then a column such as "class" is the target
        used += [name for name in numeric if name[1:] and is_target_name(name)]
    if numeric := [name for name in numeric if not is_listed(name, used)]:
        note = f"Numbers that describe the samples, and are not features: {quote_names(numeric)}."
        named = [name for name in numeric if data.features and name not in data.features]
        notes = [*data.notes, f"{note} `keep` overrides this."]
        data = replace(data, notes=notes, layout={**data.layout, "annotations": named})
    return drop_summaries(data, known)


def _set_ids(
    data: Contents, options: DataOptions, known: Collection[str], candidates: list[str]
) -> Contents:
    """Make one of the annotations the samples' ids: the one asked for, or else the likeliest."""
    name = data.layout.get("ids", options.ids)
    if name is None and data.samples is None:
        targets = options.target, data.target, data.layout.get("target")
        name = choose_id_column(
            {n: data.annotations[n] for n in candidates if n not in targets}, known
        )
    if name is None or name == "none":
        note = "There are no sample ids, so the samples are numbered from 0."
        return replace(data, notes=[*data.notes, note]) if data.samples is None else data
    if name not in data.annotations:
        raise InputError(f"ids: {unknown_name('column', name, data.annotations)}")
    return replace(
        data,
        samples=data.annotations[name],
        annotations={n: v for n, v in data.annotations.items() if n != name or n == options.groups},
        notes=[*data.notes, f'Sample ids are in "{name}".'],
        layout={**data.layout, "ids": name},
    )


def _with_role(options: DataOptions) -> list[str]:
    named = options.target, options.event, options.group_column, options.study, options.split
    return [*filter(None, named), *options.covariates]


def _collect_ids(contents: Contents) -> set[str]:
    return set().union(*id_columns(contents).values()) - {""}


def _recode_numbers(X: Matrix, options: DataOptions) -> Matrix:
    """Apply the entries of `recode` that are numbers, such as -9999. Loaders apply the words."""
    codes = [code for code in options.recode if code.lstrip("-+").replace(".", "", 1).isdecimal()]

    def recode(values: Floats) -> Floats:
        result = values
        for code in codes:
            result = np.where(float(code) == values, options.recoded(code) or 0, result)
        return result

    return map_rows(X, recode) if codes else X


def _check_finite(X: Matrix, samples: Texts, features: Texts) -> None:
    if len(columns := np.flatnonzero(np.isinf(find_ranges(X)).any(axis=0))):
        row, column = np.isinf(X[:, columns[0]]).argmax(), columns[0]
        raise InputError(
            f'"{features[column]}" is infinite in the sample "{samples[row]}", as the logarithm of'
            " zero would be. Make such cells NA, or `exclude` the feature."
        )
