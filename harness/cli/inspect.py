"""`harness inspect`."""

import json
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from harness._utils.text import printable
from harness.cli.data_options import DataFlags, with_data_options
from harness.errors import InputError, quote_names

if TYPE_CHECKING:
    from harness.core.data.dataset import Dataset


@with_data_options
def inspect(
    source: Annotated[
        str, typer.Argument(help="A file, bundled:NAME, geo:ACCESSION or synthetic:signal.")
    ],
    data: DataFlags,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Show how a file is read and what is odd about it."""
    facts = _collect_facts(data.read(source, describing=True))
    if as_json:
        print(json.dumps(facts, indent=2))
    else:
        print(
            "\n".join(
                map(
                    printable,
                    _format_lines(source, facts, data.options.model_dump(exclude_defaults=True)),
                )
            )
        )


def _collect_facts(dataset: "Dataset") -> dict[str, Any]:
    import numpy as np

    from harness.core.data.filters import count_gaps
    from harness.core.data.matrix import find_gapped, find_ranges
    from harness.data.classes import check_target
    from harness.data.screening import screen

    X, found, outcomes = dataset.X, screen(dataset), None
    if dataset.target is not None and not dataset.classes:
        outcomes = dataset.y["time"] if dataset.y.dtype.names else dataset.y
        try:
            check_target(dataset)
        except InputError as error:
            found.stops["target"] = str(error)
    stops = {kind: f"A run stops, because {text}" for kind, text in found.stops.items()}
    missing = int(count_gaps(X, np.arange(len(X)), find_gapped(X)).sum())
    lows, highs = find_ranges(X)
    return {
        "samples": X.shape[0],
        "features": X.shape[1],
        "outcome": None if dataset.target is None else dataset.target.kind,
        "outcome_range": None if outcomes is None else [outcomes.min(), outcomes.max()],
        "classes": dict(sorted(Counter(dataset.y.tolist() if dataset.classes else ()).items())),
        "missing": missing,
        "range": [float(np.nanmin(lows)), float(np.nanmax(highs))] if missing < X.size else None,
        "positive": dataset.positive,
        "groups": None if dataset.groups is None else len(set(dataset.groups.tolist())),
        "first_samples": dataset.samples[:5].tolist(),
        "first_features": dataset.features[:5].tolist(),
        "included": dataset.features[dataset.include].tolist(),
        "transform": list(dataset.transform),
        "credit": dataset.credit,
        "annotations": list(dataset.annotations),
        "layout": dataset.layout,
        "notes": list(dataset.notes),
        "oddities": found.findings | stops,
    }


def _format_lines(source: str, facts: dict[str, Any], given: dict[str, Any]) -> list[str]:
    classes = [f"{name} {size:,}" for name, size in facts["classes"].items()]
    if facts["outcome_range"]:
        outcome = {
            "Outcome": "{}, from {:.6g} to {:.6g}".format(facts["outcome"], *facts["outcome_range"])
        }
    else:
        outcome = {"Classes": _abridge(", ".join(classes[:30]), len(classes) > 30) or "none"}
    rows = outcome | {
        "Positive": facts["positive"],
        "Groups": facts["groups"],
        "Samples": _abridge(quote_names(facts["first_samples"]), facts["samples"] > 5),
        "Features": _abridge(quote_names(facts["first_features"]), facts["features"] > 5),
        "Included": quote_names(facts["included"]),
        "Transform": ", then ".join(each["name"] for each in facts["transform"]),
        "Values": facts["range"] and "{:.6g} to {:.6g}".format(*facts["range"]),
        "Credit": facts["credit"],
    }
    name = Path(source.rpartition(":")[2]).name.partition(".")[0] or "data"
    table = {"name": name, "source": source} | given | facts["layout"]
    return [
        f"{source}: {facts['samples']:,} samples × {facts['features']:,} features",
        *(f"  {name:<10}{value}" for name, value in rows.items() if value),
        "",
        "How it was read",
        *(f"  {note}" for note in facts["notes"]),
        "",
        "What is odd",
        *(f"  {sentence}" for sentence in facts["oddities"].values() or ["Nothing was found."]),
        "",
        "To read it this way in a suite",
        "  [[datasets]]",
        *(f"  {key} = {_to_toml(value)}" for key, value in table.items()),
    ]


def _abridge(text: str, has_more: bool) -> str:
    return f"{text}, ..." if has_more else text


def _to_toml(value: Any) -> str:
    if isinstance(value, dict):
        pairs = (f"{_to_toml(key)} = {_to_toml(each)}" for key, each in value.items())
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_to_toml, value))}]"
    return json.dumps(value, ensure_ascii=not str(value).isprintable())
