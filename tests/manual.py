"""The examples in the manual."""

import re
import runpy
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from harness import InputError
from harness.cli import app

ROOT = Path(__file__).parents[1]


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", text_of(page), re.DOTALL)


def commands(page):
    return [line for block in blocks(page, "sh") for line in block.splitlines()]


def run_command(line):
    """Run a line of the manual in this process. One that ends in "# stops" must be refused."""
    program, *words = shlex.split(line, comments=True)
    if program == "python":
        runpy.run_path(*words)
    elif line.endswith("# stops"):
        with pytest.raises(InputError):
            CliRunner().invoke(app, words, catch_exceptions=False)
    else:
        done = CliRunner().invoke(app, words, catch_exceptions=False)
        assert done.exit_code == 0, done.output
