"""A panel's gene table, heat map and PCA, from what `harness.panel.description` stored.

A run of format 1 stored only each gene's id, name, direction and frequency, and the heat map.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import Normalize, to_hex

from harness._utils.text import format_number
from harness.report.charts.canvas import COLOURS, GRID
from harness.report.charts.heat_map import MAX_SAMPLES, Track, heat_map_chart
from harness.report.charts.pca import pca_chart
from harness.report.document import Block, Figure, Folded, Paragraph, table_of_columns
from harness.report.spreadsheet import to_csv
from harness.report.wording import feature_labels, fixed, quoted
from harness.store.record import DatasetRecord

_MAX_ROWS = 30
"""A longer table is folded."""
_TRACK_COLOURS = (
    ("#882255", "#ddcc77", "#332288", "#44aa99", "#cc6677", "#88ccee", "#999933", "#aa4499"),
    ("#117733", "#eecc66", "#ee99aa", "#6699cc", "#994455", "#004488", "#997700", "#555555"),
)
"""After Paul Tol. Neighbouring tracks take different sets."""
_NUMBER_SCALES = "Greens", "Purples", "YlOrBr"
_CSV_COLUMNS = "id", "name", "direction", "effect", "p", "fdr", "coefficient", "frequency"

Description = dict[str, Any]


class GeneStatistics(NamedTuple):
    """The statistics in the gene table, for one kind of outcome."""

    heading: str
    effect: str
    test: str


GENE_STATISTICS = {
    "classes": GeneStatistics("Effect size", "Hedges' g", "a one-way analysis of variance"),
    "continuous": GeneStatistics("Correlation", "Pearson's r", "a test of the correlation"),
    "survival": GeneStatistics(
        "Hazard ratio",
        "the hazard ratio for one standard deviation of the gene alone",
        "a Cox score test",
    ),
}


def gene_table(panel: Description, dataset: DatasetRecord) -> Iterator[Block]:
    genes = panel["genes"]

    def column(key: str, write: Callable[[Any], str]) -> list[str]:
        return ["" if gene.get(key) is None else write(gene[key]) for gene in genes]

    # A quantity's coefficients are in its units, which may be tiny.
    is_quantity = dataset.outcome == "continuous"
    format_coefficient = partial(format_number, digits=2, significant=is_quantity)
    words = {
        "Gene": column("id", str),
        "Name": ["" if gene["name"] == gene["id"] else gene["name"] for gene in genes],
        "Direction": column("direction", str),
        "Could be replaced by (r)": list(map(_list_stand_ins, genes)),
    }
    figures = {
        GENE_STATISTICS[dataset.outcome].heading: column("effect", partial(fixed, digits=2)),
        "FDR": column("fdr", lambda fdr: f"{fdr:.1e}" if fdr < 0.001 else f"{fdr:#.2g}"),
        "Coefficient": column("coefficient", format_coefficient),
        "Chosen in folds": column("frequency", "{:.0%}".format),
    }
    table = table_of_columns(words | figures, names=sum(map(any, words.values())))
    yield table if len(genes) <= _MAX_ROWS else Folded(f"All {len(genes):,} genes", [table])
    yield Paragraph(" ".join(_explain_columns(panel, dataset, any(words[list(words)[-1]]))), "note")


def genes_csv(panel: Description) -> str:
    """Return the gene table as CSV, with all digits, and with correlated genes by their ids."""
    rows = (
        [*map(gene.get, _CSV_COLUMNS), "; ".join(each["id"] for each in gene.get("stand_ins", []))]
        for gene in panel["genes"]
    )
    return to_csv([*_CSV_COLUMNS, "stand_ins"], rows)


def sample_figures(panel: Description) -> list[Figure]:
    """Return the heat map, and the PCA by class and by batch."""
    heat_map = panel["heat_map"]
    legend_name = heat_map.get("legend", "class")
    palettes, scales = cycle(_TRACK_COLOURS), cycle(_NUMBER_SCALES)
    if "numbers" in heat_map:
        tracks = [_number_track(legend_name, heat_map["numbers"], next(scales))]
    else:
        labels = heat_map["classes"]
        tracks = [_label_track(legend_name, labels, _label_colours(labels, COLOURS))]
    scattered = tracks[:1]
    for each in heat_map.get("tracks", []):
        name = each["name"]
        if "numbers" in each:
            tracks.append(_number_track(name, each["numbers"], next(scales)))
            continue
        legend = _label_colours(each["labels"], next(palettes))
        tracks.append(_label_track(name, each["labels"], legend))
        if each["is_batch"]:
            scattered.append(tracks[-1])
    figures = [_heat_map_figure(panel, tracks)] if heat_map["values"] else []
    if pca := panel.get("pca"):
        caption = f"Of the {pca['features']:,} most variable features, chosen without the labels."
        for file, track in zip(["pca", "pca-batch"], scattered, strict=False):
            chart = partial(pca_chart, pca["points"], pca["explained"], track)
            figures.append(Figure(file, f"Principal components by {track.name}", caption, chart))
    return figures


def _list_stand_ins(gene: dict[str, Any]) -> str:
    """List the genes that could replace a gene, with their r. Probes of that gene go by id."""
    return ", ".join(
        f"{each['id' if each['name'] == gene['name'] else 'name']} ({each['r']:.2f})"
        for each in gene.get("stand_ins", [])
    )


def describe_winsorising(spec: dict[str, Any]) -> str:
    """Name the limits to which a method's model clips the genes. Empty if it does not."""
    share = spec.get("regressor", {}).get("winsorise")
    return f"its quantiles {share:g} and {1 - share:g}" if share else ""


def _explain_columns(panel: Description, dataset: DatasetRecord, stand_ins: bool) -> Iterator[str]:
    if "contrast" in panel:
        _, effect, test = GENE_STATISTICS[dataset.outcome]
        if panel["contrast"]:
            effect += f", for {' minus '.join(map(quoted, panel['contrast']))}"
        elif dataset.classes:
            effect += ", for the class under Direction against the others"
        yield (
            f"The effect size is {effect}; selecting the genes inflates it. The FDR is Benjamini "
            f"and Hochberg's, from {test} of each of the {len(dataset.features):,} features."
        )
        if dataset.groups:
            yield "For both, the samples of one group and outcome were averaged."
        if dataset.covariates:
            yield "Neither is adjusted for the covariates."
        if panel["genes"][0]["coefficient"] is not None:
            yield "A coefficient is the change in the model's score for one standard deviation."
            if limits := describe_winsorising(panel["spec"]):
                yield f"The model first clips each gene to {limits} in training."
        yield (
            f"A replacement is a gene outside the panel with |r| ≥ {panel['min_correlation']}"
            + (", and needs a new fit." if stand_ins else "; there are none.")
        )
    yield "A gene that few folds chose may be noise, or one of several alike."


def _heat_map_figure(panel: Description, tracks: list[Track]) -> Figure:
    genes, values = panel["genes"], panel["heat_map"]["values"]
    caption = "They were selected on these samples, so the contrast flatters them."
    if len(values) < len(genes):
        caption += f" The first {len(values)} are shown."
    if len(values[0]) > MAX_SAMPLES:
        caption += f" {MAX_SAMPLES} evenly spaced samples are shown."
    names = feature_labels([(gene["id"], gene["name"]) for gene in genes[: len(values)]])
    order = panel["heat_map"].get("order", range(len(values)))
    chart = partial(heat_map_chart, [names[i] for i in order], tracks, [values[i] for i in order])
    return Figure("panel", "The panel's genes by sample", caption, chart)


def _label_colours(labels: list[str], palette: tuple[str, ...]) -> dict[str, str]:
    colours = dict(zip(sorted(set(labels) - {""}), cycle(palette)))
    return colours | {"": GRID} if "" in labels else colours


def _label_track(name: str, labels: list[str], legend: dict[str, str]) -> Track:
    return Track(name, [legend[label] for label in labels], legend, labels)


def _number_track(name: str, numbers: list[float | None], scale: str) -> Track:
    values = np.array(numbers, float)
    low, high = np.nanmin(values), np.nanmax(values)

    def colour(value: float) -> str:
        shade = 0.15 + 0.85 * float(Normalize(low, high)(value))
        return GRID if np.isnan(value) else to_hex(colormaps[scale](shade))

    legend = {f"{value:.3g}": colour(value) for value in np.linspace(low, high, 3)}
    if np.isnan(values).any():
        legend[""] = GRID
    return Track(name, list(map(colour, values)), legend)
