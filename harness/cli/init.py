"""`harness init`."""

import json
import os
import shlex
from pathlib import Path
from typing import Annotated

import typer

from harness._utils.text import printable
from harness.errors import InputError

WORKFLOW = Path(".github/workflows/nightly.yml")


def init(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="The file to write, or its folder.")
    ] = Path("suite.toml"),
    workflow: Annotated[
        bool,
        typer.Option(
            "--workflow",
            help=f"Write {WORKFLOW}, a regression gate for this package.",
        ),
    ] = False,
    harness: Annotated[
        str | None,
        typer.Option(
            metavar="SOURCE",
            help="Where the workflow installs harness from: a git address or a committed wheel. "
            "Default: the address that this harness came from.",
        ),
    ] = None,
) -> None:
    """Write a starter suite, or a nightly workflow for your package."""
    from harness.cli.scaffolding import fill_template, write_new

    file = file / "suite.toml" if file.is_dir() else file
    if workflow:
        _write_workflow(file, harness or _installed_from())
        return
    if harness:
        raise InputError("--harness is for the workflow: add `--workflow`.")
    write_new({file: fill_template("suite.toml")})
    print(printable(f"Wrote {file}. It runs as it is:"))
    print(printable(f"  harness run {shlex.quote(str(file))}"))


def _write_workflow(suite: Path, source: str) -> None:
    """Write the workflow, and a starter suite if the one that it runs does not exist."""
    from harness.cli.scaffolding import fill_template, write_new

    if not (Path("pyproject.toml").is_file() or Path("setup.py").is_file()):
        raise InputError("--workflow: this folder has no pyproject.toml. Run it in your package.")
    suite = _inside_package(suite)
    if "://" not in source:
        if not Path(source).exists():
            raise InputError(f"--harness: {source} is neither an address nor a file.")
        source = f"./{_inside_package(Path(source))}"
    text = fill_template("nightly.yml", suite=json.dumps(str(suite)), harness=json.dumps(source))
    files = {WORKFLOW: text} | ({} if suite.exists() else {suite: fill_template("suite.toml")})
    write_new(files)
    print(printable(f"Wrote {' and '.join(map(str, files))}. Now make a baseline:"))
    print(printable(f"  harness run {shlex.quote(str(suite))} --workers 1 --out reports/first"))
    print("  mkdir -p reports/baseline && cp reports/first/results.json reports/baseline/")
    print("Commit reports/baseline/results.json with the workflow, the suite and your package.")


def _inside_package(path: Path) -> Path:
    relative = Path(os.path.relpath(path))
    if relative.parts[:1] == ("..",):
        raise InputError(f"{path}: is outside this folder, so the workflow could not find it.")
    return relative


def _installed_from() -> str:
    """Return the address that pip recorded for harness, pinned to its commit (PEP 610)."""
    from importlib.metadata import distribution

    record = json.loads(distribution("feature-harness").read_text("direct_url.json") or "{}")
    address: str = record.get("url", "file:")
    if address.startswith("file:"):
        raise InputError(
            "--workflow: harness is not on PyPI, and this copy was not installed from an address. "
            "Say where the workflow gets it: `--harness git+https://HOST/REPOSITORY@COMMIT`, or "
            "`--harness` with a wheel that you commit."
        )
    if origin := record.get("vcs_info"):
        return f"{origin['vcs']}+{address}@{origin['commit_id']}"
    return address
