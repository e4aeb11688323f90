"""A table as LaTeX that needs no package."""

import re
from collections.abc import Container, Sequence
from itertools import chain, count
from textwrap import wrap

from harness._utils.text import printable
from harness.report.document import Strong, Table
from harness.report.tables import split_table

PAGE_WIDTH = 88
"""Characters that fit into the text width of the class `article`."""
HEADING_WIDTH = 9

_ESCAPES = str.maketrans(
    {mark: "\\" + mark for mark in "&%#{}"}
    # After a line's \\, a bare [ or * would be read as its argument.
    | {mark: f"{{{mark}}}" for mark in "[]*`"}
    | {
        "$": r"\$",
        "_": r"\_",
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
        "±": r"$\pm$",
        "×": r"$\times$",
        "“": "``",
        "”": "''",
        "↑": r"$\uparrow$",
        "↓": r"$\downarrow$",
    }
)


def latex_tables(table: Table, caption: str, label: str) -> str:
    """Return a table as one float or, if it is too wide for a page, as several.

    It is labelled `tab:LABEL`, and further parts `tab:LABEL:2`, `tab:LABEL:3` and so on.
    """
    parts = list(split_table(table, _width, PAGE_WIDTH))
    if len(parts) == 1:
        return _float(table, caption, label)
    return "\n".join(
        _float(
            part,
            f"{caption} Part {number} of {len(parts)}.",
            label if number == 1 else f"{label}:{number}",
        )
        for number, part in enumerate(parts, 1)
    )


def make_label(text: str, taken: Container[str]) -> str:
    """Make a label of the letters and digits in `text`, with a number if it is already taken."""
    label = "-".join(re.findall("[a-z0-9]+", text.lower()))
    numbered = (f"{label}-{number}" for number in count(2))
    return next(each for each in chain([label], numbered) if each not in taken)


def _width(column: Sequence[str]) -> int:
    return 2 + max(map(len, [*_heading_lines(column[0]), *column[1:]]))


def _heading_lines(heading: str) -> list[str]:
    """Break a heading at its spaces, or at its hyphens if it is very long."""
    if len(heading) <= 12:
        return [heading]
    at_hyphens = len(heading) > 2 * HEADING_WIDTH
    return wrap(heading, HEADING_WIDTH, break_long_words=False, break_on_hyphens=at_hyphens)


def _heading(heading: str, alignment: str) -> str:
    lines = _heading_lines(heading)
    if len(lines) < 2:
        return _text(heading)
    stacked = r"\\".join(map(_text, lines))
    return rf"\begin{{tabular}}[b]{{@{{}}{alignment}@{{}}}}{stacked}\end{{tabular}}"


def _float(table: Table, caption: str, label: str) -> str:
    columns = "l" * table.names + "r" * (len(table.headings) - table.names)
    lines = [
        r"\begin{table}",
        r"\centering\footnotesize\setlength{\tabcolsep}{3pt}",
        rf"\caption{{{_text(caption)}}}\label{{tab:{label}}}\smallskip",
        rf"\begin{{tabular}}{{{columns}}}",
        r"\hline",
        " & ".join(map(_heading, table.headings, columns)) + r" \\",
        r"\hline",
        *map(_row, table.rows),
        r"\hline",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _text(text: str) -> str:
    escaped = printable(text).translate(_ESCAPES)
    return rf"\textbf{{{escaped}}}" if isinstance(text, Strong) else escaped


def _row(cells: Sequence[str]) -> str:
    rule = "\\hline\n" if isinstance(cells[0], Strong) else ""  # above a row of means
    return rule + " & ".join(map(_text, cells)) + r" \\"
