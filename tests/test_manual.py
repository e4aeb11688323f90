"""The examples of the README and of the pages that have no test of their own."""

import csv
import inspect
import json
import re
import subprocess
import sys
from operator import attrgetter

import pytest

import harness
import harness.testing
import harness.toolkit
import harness.typing
from harness.suite.plan import make_plan
from harness.suite.reading import read_suite
from manual import ROOT, blocks, commands, run_command, text_of

PAGES = ["README.md", *(f"docs/{page.name}" for page in sorted((ROOT / "docs").glob("*.md")))]


@pytest.mark.parametrize("page", ["README.md", "docs/suites.md", "docs/data.md", "docs/panels.md"])
def test_python_examples_run(tmp_path, page):
    examples = blocks(page, "python")
    assert examples
    (tmp_path / "example.py").write_text("\n".join(examples))
    subprocess.run([sys.executable, "example.py"], cwd=tmp_path, check=True)


def test_the_readmes_commands_run(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = [line for line in commands("README.md") if line.startswith("harness")]
    assert len(lines) > 5
    for line in lines:
        # The scaffolded comparison with every baseline takes a while, so it is only planned.
        if line == "harness run my-filter.toml":
            assert next(make_plan(read_suite("my-filter.toml")).jobs())
        elif line.startswith("harness plugins new"):
            cli(*line.split()[1:])  # in this process, another test's module may have the name
        else:
            # A busy machine may make the second of two equal runs look slower.
            run_command(line.replace("harness compare", "harness compare --no-speed"))
    assert (tmp_path / "predictions.csv").read_text().startswith("sample,predicted")


def test_the_tutorial_on_counts_finds_and_validates_the_planted_genes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "simulate.py").write_text(*blocks("docs/first-panel.md", "python"))
    for line in commands("docs/first-panel.md"):
        run_command(line)
    assert sum(int(gene[1:]) <= 30 for gene in harness.Panel.load("panel").genes) >= 8
    rows = list(csv.DictReader((tmp_path / "predictions.csv").read_text().splitlines()))
    assert sum(row["predicted"] == row["label"] for row in rows) >= 50


@pytest.mark.parametrize("module", [harness, harness.typing, harness.toolkit, harness.testing])
def test_the_api_page_has_every_public_name_with_its_true_signature(module):
    section = text_of("docs/api.md").split(f"\n## `{module.__name__}`\n")[1].split("\n## ")[0]
    cells = "".join(re.findall(r"^\| `.*? \|", section, re.MULTILINE))
    entries = re.findall(r"`([\w.]+)(\(.*?\))?`", cells)
    public = dir(module) if module is harness else module.__all__
    assert {name.partition(".")[0] for name, _ in entries} == set(public)
    for name, shown in entries:
        thing = attrgetter(name)(module)
        if shown or inspect.isfunction(thing):
            bare = [
                each.replace(annotation=each.empty)
                for each in inspect.signature(thing).parameters.values()
                if each.name != "self"
            ]
            assert shown and str(inspect.Signature(bare)).startswith(shown.removesuffix("...)"))


def test_the_example_suite_gives_the_documented_fields(tmp_path):
    (tmp_path / "suite.toml").write_text(blocks("docs/suites.md", "toml")[0])
    assert harness.run(tmp_path / "suite.toml", tmp_path / "out").ok
    shown = json.loads(blocks("docs/suites.md", "json")[0])
    stored = json.loads((tmp_path / "out" / "results.json").read_text())
    for inner in ("results", "folds", None):
        assert shown.keys() <= stored.keys()
        shown, stored = (shown[inner][0], stored[inner][0]) if inner else (None, None)


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = (ROOT / page).parent / path if path else ROOT / page
        assert target.exists(), path
        if anchor:
            headings = re.findall("^#+ (.*)", text_of(target).lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
