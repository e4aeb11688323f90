"""Lists a run's findings: warnings about the data, and about the methods' results."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from harness.analysis.within import sign_of
from harness.report.document import Block, Folded, Items
from harness.report.wording import counted, named, quoted
from harness.store.record import DatasetRecord, Result, Run

_MAX_UNFOLDED = 8
_MAX_NAMES = 6
_MAX_PARTS = 3


def list_data_findings(datasets: Sequence[DatasetRecord]) -> list[str]:
    """Return the findings about the data, with the data set's name if there are several."""
    return [
        f"{quoted(dataset.name)}: {text}" if len(datasets) > 1 else text
        for dataset in datasets
        for text in dataset.findings.values()
    ]


def list_result_findings(run: Run) -> list[str]:
    """Return the findings about the results. Each is one sentence for the whole run."""
    checks: list[Callable[[Result], str | None]] = [_check_one_class, _check_ties, _check_size]
    found: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for result in run.results:
        for check in checks if result.folds else ():
            if text := check(result):
                found[text][result.dataset.name].append(result.method.name)
    return [f"{_name_results(methods)}: {text}" for text, methods in found.items()]


def _name_results(methods_by_dataset: dict[str, list[str]]) -> str:
    """Say which methods on which data sets are meant, or list both if that would be long."""
    datasets_by_methods = defaultdict(list)
    for dataset, methods in methods_by_dataset.items():
        datasets_by_methods[tuple(methods)].append(dataset)
    parts = [
        f"{named(methods, _MAX_NAMES)} on {named(datasets)}"
        for methods, datasets in datasets_by_methods.items()
    ]
    if len(parts) <= _MAX_PARTS:
        return "; ".join(parts)
    every_method = dict.fromkeys(name for methods in datasets_by_methods for name in methods)
    return f"Some of {named(every_method, _MAX_NAMES)}, on {named(methods_by_dataset)}"


def list_batch_estimates(run: Run, only: str | None = None) -> list[str]:
    """Compare the scores with and without batches held out, of `only` or else the best method."""
    metric, sentences = run.suite.metric, []
    for dataset in run.datasets:
        scored = [
            (result.score, result.method.name, result.by_batch)
            for result in run.results
            if result.dataset is dataset and result.score is not None and result.by_batch
            if only in (None, result.method.name)
        ]
        if not scored:
            continue
        score, method, second = max(scored, key=lambda each: sign_of(metric) * each[0])
        figure = f"is {metric.format(second.score)}" if second.score is not None else second.fault
        sentences.append(
            f"With each {quoted(dataset.batch or '')} held out whole, the {metric.name} of "
            f"{quoted(method)} on {quoted(dataset.name)} {figure}, against {metric.format(score)} "
            "by the usual folds. Expect the former in a new batch."
        )
    return sentences


def findings_blocks(run: Run) -> Iterator[Block]:
    """Yield the findings for the top of a report."""
    sentences = [*list_data_findings(run.datasets), *list_result_findings(run)]
    if len(sentences) > _MAX_UNFOLDED and len(run.datasets) > 1:
        yield Folded(f"{counted(len(sentences), 'finding')} to know about", [Items(sentences)])
    elif sentences:
        yield Items(sentences)


def _check_one_class(result: Result) -> str | None:
    predicted = {label for fold in result.folds for label in fold.predicted}
    if result.dataset.classes and result.status == "ok" and len(predicted) == 1:
        return f"the model predicts one class only, {quoted(predicted.pop())}, for every sample."
    return None


def _check_ties(result: Result) -> str | None:
    # A measure with few values often ties two features, which is of no consequence.
    tied = [fold for fold in result.folds if 10 * (fold.tied or 0) >= max(1, len(fold.selected))]
    if 2 * len(tied) < len(result.folds):
        return None
    return (
        "the cut fell among equal scores in most folds. Such ties go to the earlier column, so "
        "the order of the file decides, and the selection looks more stable than it is."
    )


def _check_size(result: Result) -> str | None:
    dataset, spec = result.dataset, result.method.spec
    usual = len(dataset.features) - len(dataset.include)
    counts = [fold.candidates or usual for fold in result.folds]
    sizes = [len(fold.selected) - len(dataset.include) for fold in result.folds]
    asked = (spec.get("cutoff") or spec.get("selector") or {}).get("k")
    asked = max(spec["sizes"]) if spec.get("sizes") else asked
    sentences = []
    if isinstance(asked, int) and asked > min(counts):
        sentences.append(
            f"the size {asked:,} was cut down to {min(counts):,}, the number of features to choose "
            "from."
        )
    if "cutoff" in spec and sizes == counts:
        effect = "the search is pointless" if "strategy" in spec else "nothing is selected"
        sentences.append(
            f"{'The' if sentences else 'the'} cutoff keeps every feature, so {effect}."
        )
    return " ".join(sentences) or None
