"""What the commands that run jobs have in common."""

import shlex
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from harness._utils.text import printable
from harness.errors import INTERRUPTED

SuiteArgument = Annotated[
    str,
    typer.Argument(metavar="SUITE", help="A suite file, or a shipped suite such as microarray."),
]
Workers = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="Default: every core, as far as memory allows."),
]
Resume = Annotated[
    bool, typer.Option("--resume", help="Continue a run, or add to it what the suite has gained.")
]


@contextmanager
def resumable(folder: Path) -> Iterator[None]:
    """On Ctrl-C or SIGTERM, print the command that resumes the run, and exit."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt)
    try:
        yield
    except KeyboardInterrupt:
        words = sys.argv[1:]
        if not any(word.partition("=")[0] == "--out" for word in words):
            words += ["--out", str(folder)]
        if "--resume" not in words:
            words.append("--resume")
        command = shlex.join(["harness", *words])
        print(f"Interrupted. To continue:\n  {printable(command)}", file=sys.stderr)
        raise typer.Exit(INTERRUPTED) from None


def _interrupt(*_: object) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)  # a second one must not cut the tidying short
    raise KeyboardInterrupt
