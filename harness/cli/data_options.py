"""The flags of the data options, declared once for every command that reads a data set.

@with_data_options
def command(source: str, data: DataFlags) -> None:
    dataset = data.read(source)
"""

import functools
import inspect
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from harness.cli.settings import component_of
from harness.errors import InputError

if TYPE_CHECKING:
    from harness.core.data.dataset import Dataset
    from harness.data.options import DataOptions
    from harness.plugins.registry import Registry

_FLAGS: dict[str, tuple[Any, str, str]] = {
    "labels": (str, "FILE", "A separate sheet of labels, joined on sample id."),
    "target": (str, "COLUMN", "The column to predict. Without a header: first or last."),
    "outcome": (str, "continuous", "Say that the target is a quantity."),
    "event": (str, "COLUMN", "For survival: whether the event happened. --target is its time."),
    "horizon": (float, "TIME", "For survival: train to predict the event by this time."),
    "groups": (str, "COLUMN", "Keep samples with the same value in one fold. none: no groups."),
    "covariates": (list[str], "COLUMN", "Annotations that join every model, such as age,sex."),
    "study": (str, "COLUMN", "Each sample's study. The outer folds leave one study out."),
    "split": (str, "COLUMN", "A column of train and test: one fixed outer split."),
    "test": (str, "FILE", "A second file, which is the test set."),
    "test_labels": (str, "FILE", "The labels of that file, if they are not in --labels."),
    "positive": (str, "CLASS", "The positive class, against all others; or the value of --event."),
    "transform": (list[str], "NAME", "log2, log-cpm, clip:low=1,high=9 or none. Repeatable."),
    "classes": (list[str], "CLASS", "Keep only these classes, or values of --event. Use commas."),
    "drop_unlabelled": (bool, "", "Leave out samples without a label."),
    "include": (list[str], "FEATURE", "Always select these. Repeat it, or use commas."),
    "exclude": (list[str], "FEATURE", "Drop these; * matches anything. Repeat it, or use commas."),
    "keep": (list[str], "COLUMN", "Treat these numeric columns, such as age, as features."),
    "annotations": (list[str], "COLUMN", "Treat these numeric columns as annotations."),
    "recode": (list[str], "WORD=VALUE", "Read a word among the numbers as a value, or NA."),
    "format": (str, "LOADER", "The file's format, such as table, if it is not recognised."),
    "samples_in": (str, "rows|columns", "Whether samples are the rows or the columns."),
    "header": (bool, "", "Whether the table's first row holds names."),
    "skip_rows": (int, "N", "The number of lines above the table."),
    "delimiter": (str, "CHARACTER", "What separates cells: a character, tab or space."),
    "decimal": (str, ".|,", "The decimal mark."),
    "ids": (str, "COLUMN", "The column that names the table's rows, or none."),
    "sample_columns": (list[str], "COLUMN", "The columns that are samples; * matches anything."),
    "feature_column": (str, "COLUMN", "In a long table, the column that names the features."),
    "value_column": (str, "COLUMN", "In a long table, the column of values."),
    "label_header": (bool, "", "Whether the label sheet's first row holds names."),
    "label_ids": (str, "COLUMN", "The column of sample ids in the label sheet."),
    "sheet": (str, "NAME", "The sheet of a workbook."),
    "label_sheet": (str, "NAME", "The sheet of a workbook of labels."),
    "matrix": (str, "NAME", "The variable or layer that holds the values."),
    "platform": (str, "FILE|GPL", "A GEO platform's annotation, for the genes' symbols."),
    "max_gb": (float, "GB", "Raise the size limit, which is 4 GB after decompression."),
    "plugin": (list[Path], "FILE", "A plugin file to load. Repeat it for more."),
}
_SWITCHES = {"header": "--header/--no-header", "label_header": "--label-header/--no-label-header"}


@dataclass(frozen=True)
class DataFlags:
    """What the user typed."""

    given: dict[str, Any]
    """The data options that were given, as keys of `[[datasets]]`."""
    plugins: list[Path]

    @functools.cached_property
    def options(self) -> "DataOptions":
        from harness._utils.config import parse_config
        from harness.data.options import DataOptions

        return parse_config(DataOptions, self.given)

    @functools.cached_property
    def registry(self) -> "Registry":
        from harness.plugins.registry import Registry

        return Registry(self.plugins)

    def read(self, source: str, **purpose: Any) -> "Dataset":
        """Read a data set. The keywords are those of `read_dataset`."""
        from harness.data.load import read_dataset

        return read_dataset(source, self.options, self.registry, **purpose)


class DataCommand(TyperCommand):
    """A command whose `--help` lists the data options apart from its own."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections = defaultdict(list)
        for parameter in self.get_params(ctx):
            if parameter.name in _FLAGS:
                title = "Data options"
            else:
                title = f"{parameter.param_type_name.capitalize()}s"
            if row := parameter.get_help_record(ctx):
                sections[title].append(row)
        for title, rows in sections.items():
            with formatter.section(title):
                formatter.write_dl(rows)


def with_data_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give `command` the flags, and hand them to its parameter `data` as `DataFlags`."""

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        typed = {name: arguments.pop(name, None) for name in _FLAGS}
        given = {name: value for name, value in typed.items() if value not in (None, [], ())}
        if "transform" in given:
            given["transform"] = [component_of(text) for text in given["transform"]]
        if "recode" in given:
            given["recode"] = dict(map(_parse_recoding, given["recode"]))
        plugins = list(given.pop("plugin", []))
        command(**arguments, data=DataFlags(given, plugins))

    own = [each for each in inspect.signature(command).parameters.values() if each.name != "data"]
    parameters = own + [_make_parameter(name, *flag) for name, flag in _FLAGS.items()]
    vars(run)["__signature__"] = inspect.Signature(parameters)
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run


def _parse_recoding(text: str) -> tuple[str, str]:
    word, equals, value = text.rpartition("=")  # the word may hold one too, as <=0.1 does
    if not equals:
        raise InputError(f'--recode takes WORD=VALUE, as in Undetermined=40, not "{text}".')
    return word.strip(), value.strip()


def _make_parameter(name: str, kind: Any, metavar: str, meaning: str) -> inspect.Parameter:
    flag = _SWITCHES.get(name, "--" + name.replace("_", "-"))
    option = typer.Option(flag, metavar=metavar or None, help=meaning, show_default=False)
    annotation = Annotated[kind | None, option]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )
