"""The `harness` command. Each command imports its machinery when called, so `--help` is quick."""

import atexit
import gc
import io
import sys
from typing import Annotated

import typer

import harness
from harness._utils.text import printable
from harness.cli import (
    apply,
    compare,
    datasets,
    export,
    history,
    init,
    inspect,
    plugins,
    report,
    run,
    scaling,
    select,
)
from harness.cli.data_options import DataCommand
from harness.errors import InputError

app = typer.Typer(
    add_completion=False,
    context_settings={"max_content_width": 100},
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


app.command()(init.init)
app.command()(run.run)
app.command()(report.report)
app.command(cls=DataCommand)(inspect.inspect)
app.command()(datasets.datasets)
app.command(cls=DataCommand)(select.select)
app.command(cls=DataCommand)(apply.apply)
app.command()(export.export)
app.command()(compare.compare)
app.command()(history.history)
app.command()(scaling.scaling)
app.add_typer(plugins.app, name="plugins")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"harness {harness.__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Compare feature selection methods on wide data, and make gene panels.

    To try it, run `harness run microarray` or `harness select bundled:colon`.
    """


def main() -> None:
    atexit.register(gc.freeze)  # collecting the libraries' objects at exit takes up to a second
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # an ASCII terminal cannot show every name
    try:
        app(prog_name="harness")
    except InputError as error:
        _refuse(str(error))
    except MemoryError as error:
        from harness.engine.process.limits import describe_shortage

        _refuse(describe_shortage(error))
    except OSError as error:
        _refuse(f"{error.filename}: {error.strerror}." if error.filename else str(error))


def _refuse(message: str) -> None:
    print("error:", "\n".join(map(printable, message.split("\n"))), file=sys.stderr)
    sys.exit(2)
