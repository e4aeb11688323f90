"""`harness plugins`: list, check and start plugins."""

import json
import keyword
import re
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperGroup

from harness.errors import InputError, unknown_name

if TYPE_CHECKING:
    from harness.plugins.component import Component
    from harness.plugins.registry import Registry

KINDS = "measure", "selector", "strategy"
RIVAL_STRATEGIES = "particle-swarm", "nsga2"
SIZE = 20
SEARCH_KEYS = 'prefilter = "anova", stop = { name = "evaluations", limit = 500 }'
"""The same features and the same budget for every search."""


class _ListsFiles(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """`harness plugins` and `harness plugins my.py` both mean `list`."""
        lists = not args or args[0].endswith(".py") or args[0].startswith("--plugin")
        return super().parse_args(ctx, ["list", *args] if lists else args)


app = typer.Typer(
    cls=_ListsFiles, rich_markup_mode=None, help="List the components, check a plugin or start one."
)


@app.command("list")
def list_components(
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="FILE", help="Plugin files to list too.")
    ] = None,
    plugin: Annotated[list[Path] | None, typer.Option(hidden=True)] = None,
) -> None:
    """List every component with its options and origin. This is the default."""
    from harness.cli.catalogue import show_catalogue
    from harness.plugins.registry import Registry

    show_catalogue(Registry([*(files or []), *(plugin or [])]))


@app.command()
def check(
    targets: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE_OR_NAME", help="A plugin file, an installed plugin or a component."
        ),
    ],
    option: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="An option to check with. Repeat it for more."),
    ] = None,
    timeout: Annotated[
        float,
        typer.Option(min=0.01, max=86400, metavar="SECONDS", help="The time limit for one call."),
    ] = 20,
) -> None:
    """Test components on small made-up data, and report faults."""
    from harness.cli.catalogue import show_verdict
    from harness.cli.settings import settings_of
    from harness.report.terminal import make_console
    from harness.testing.isolation import examine_apart

    options, console, verdicts = settings_of(option or []), make_console(), []
    for target in targets:
        for verdict in examine_apart(target, options, timeout):
            show_verdict(verdict, console)
            verdicts.append(verdict)
    failed = sum(bool(each.faults) for each in verdicts)
    unchecked = sum(bool(each.lacking) for each in verdicts)
    passed = len(verdicts) - failed - unchecked
    summary = f"{passed} passed, {failed} failed"
    if unchecked:
        summary += f", {unchecked} not checked"
    console.print(f"\n{summary}.")
    raise typer.Exit(1 if failed else 2 if unchecked else 0)


@app.command()
def new(
    name: Annotated[str, typer.Argument(metavar="NAME", help="Such as my-filter.")],
    kind: Annotated[str, typer.Option(metavar="|".join(KINDS))] = "measure",
    benchmark: Annotated[
        bool, typer.Option("--benchmark", help="Compare on the 29 sets of the suite benchmark.")
    ] = False,
) -> None:
    """Write a starter plugin, and a suite to compare it with others."""
    from harness.cli.scaffolding import fill_template, write_new
    from harness.plugins.registry import Registry

    if kind not in KINDS:
        raise InputError(f"--kind: {unknown_name('template', kind, KINDS)}")
    name, registry = name.removesuffix(".py"), Registry()
    file, suite = Path(f"{name.replace('-', '_')}.py"), Path(f"{name}.toml")
    if not file.exists():
        _check_name(name, registry)
    rows = [_method(kind, name, name, sized=True), *_baselines(registry)]
    if kind == "strategy":
        rows[1:1] = [_method(kind, each, each, sized=True) for each in RIVAL_STRATEGIES]
    function = (
        f"{kind}_{file.stem}"
        if file.stem in ("np", "len", "set", "range", "sorted", "suppress")
        else file.stem
    )
    write_new(
        {
            file: fill_template(f"{kind}.py", name=name, function=function),
            suite: fill_template(
                "comparison.toml",
                name=name,
                file=file.name,
                datasets=_datasets("benchmark" if benchmark else "microarray"),
                methods="\n".join(rows),
            ),
        }
    )
    print(
        f"Wrote {file} and {suite}. Edit {file}, and then:\n"
        f"  harness plugins check {file}\n  harness run {suite}"
    )
    if not benchmark:
        print(
            "The suite uses six bundled sets. To tell close methods apart, `--benchmark` writes it "
            "for 29 published sets, which are downloaded on first use."
        )


def _datasets(suite: str) -> str:
    """Return the rows of a shipped suite's `datasets`."""
    from harness.suite.reading import read_suite, shipped

    tables = read_suite(shipped()[suite]).suite.datasets
    return "\n".join(f'    {{ name = "{t.name}", source = "{t.source}" }},' for t in tables)


def _check_name(name: str, registry: "Registry") -> None:
    module = name.replace("-", "_")
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,59}", name):
        raise InputError(
            f'"{name}" cannot name a plugin. Start with a letter, and use up to 60 letters, '
            "digits, hyphens and underscores."
        )
    for component in registry.components:
        if component.name == name and component.kind in KINDS:
            raise InputError(f"{component.origin} has the {component.label}. Choose another name.")
    if keyword.iskeyword(module) or module.startswith("harness_") or find_spec(module):
        raise InputError(f'"{module}" has a meaning in Python already. Choose another name.')


def _baselines(registry: "Registry") -> Iterator[str]:
    """Yield a method for every installed measure and selector that runs without options."""
    from harness.plugins.component import options_of

    usable: list[Component] = [
        component
        for kind in ("measure", "selector")
        for component in registry.of_kind(kind)
        if all(each.default is not each.empty for each in options_of(component.function).values())
    ]
    labels, names = [each.label for each in usable], [each.name for each in usable]
    for each in usable:
        if labels.count(each.label) == 1:
            title = each.name if names.count(each.name) == 1 else f"{each.name}-{each.kind}"
            yield _method(each.kind, title, each.name, "k" in options_of(each.function))


def _method(kind: str, title: str, name: str, sized: bool) -> str:
    """Return one row of the suite's `methods`."""
    from harness.suite.methods import DEFAULT_CUTOFF, DEFAULTS

    title, name, cutoff, classifier = (
        json.dumps(each, ensure_ascii=False)
        for each in (title, name, DEFAULT_CUTOFF, DEFAULTS["classes"]["classifier"])
    )
    if kind == "measure":
        keys = f"measures = [{name}], cutoff = {{ name = {cutoff}, k = {SIZE} }}"
    elif kind == "strategy":
        keys = f"strategy = {{ name = {name}, max_features = {SIZE} }}, {SEARCH_KEYS}"
    else:
        selector = f"{{ name = {name}, k = {SIZE} }}" if sized else name
        keys = f"selector = {selector}, classifier = {classifier}"
    return f"    {{ name = {title}, {keys} }},"
