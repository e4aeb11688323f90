"""`harness datasets`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from harness._utils.text import printable
from harness.errors import InputError, error_context, unknown_name

if TYPE_CHECKING:
    from harness.plugins.registry import Registry

_Sets = dict[str, dict[str, Any]]


def datasets(
    sources: Annotated[
        list[str] | None,
        typer.Argument(metavar="SOURCE", help="Only these, such as public:golub."),
    ] = None,
    fetch: Annotated[
        bool,
        typer.Option("--fetch", help="Download them now, to work offline later."),
    ] = False,
    plugin: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="A plugin file with more sets.")
    ] = None,
) -> None:
    """List the bundled and public data sets, or download them."""
    from harness.plugins.registry import Registry

    registry = Registry(plugin or ())
    sets = {
        f"{loader.trait('scheme')}:{name}": facts
        for loader in registry.of_kind("loader")
        for name, facts in loader.trait("catalogue", dict)().items()
    }
    if fetch:
        _fetch(sources or [name for name, facts in sets.items() if "file" in facts], registry)
        return
    for source in sources or ():
        if source not in sets:
            raise InputError(unknown_name("data set", source, sets))
    _show({source: sets[source] for source in sources or sets})


def _show(sets: _Sets) -> None:
    from harness.report.terminal import make_console, plain, table_of

    rows = [
        [
            source,
            facts["outcome"],
            "no" if "file" in facts and not Path(facts["file"]).exists() else "yes",
            facts["credit"],
            *(f"{side:,}" for side in facts["shape"]),
        ]
        for source, facts in sets.items()
    ]
    headings = ["Source", "Outcome", "On disk", "Credit", "Samples", "Features"]
    table = table_of(headings, [[plain(cell) for cell in row] for row in rows], names=4)
    table.columns[0].no_wrap = table.columns[1].no_wrap = True
    make_console().print(table)


def _fetch(sources: list[str], registry: "Registry") -> None:
    """Read each source once, which leaves its files in the cache."""
    from harness._utils.paths import cache_folder
    from harness.data.options import DataOptions
    from harness.data.reading import read_contents

    for source in sources:
        with error_context(source):
            samples, features = read_contents(source, DataOptions(), registry, Path()).X.shape
        print(printable(f"{source}: {samples:,} × {features:,}"), flush=True)
    print(printable(f"Downloads are kept in {cache_folder()}"))
