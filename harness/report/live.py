"""The live view of a run: a panel on a terminal, plain lines anywhere else."""

import os
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from harness._utils.text import format_number, printable
from harness.report.status import DatasetStatus, Status, View
from harness.report.terminal import duration, plain

_COMPILING = "Compiling kernels. This happens once; later runs start at once."
_PLAIN_LINE_SECONDS = 5.0
_RATE_SECONDS = 3.0
_MOST_FAILURES_SHOWN = 5


@contextmanager
def live_view(console: Console) -> Iterator[View]:
    """Yield the view that suits the console."""
    # Open MPI gives each rank a pseudo-terminal, even where its own output goes to a file.
    if "OMPI_COMM_WORLD_RANK" in os.environ:
        yield _Lines(Console(file=console.file, force_terminal=False, color_system=None))
        return
    if not console.is_terminal or console.is_dumb_terminal:
        yield _Lines(console)
        return
    with Live(console=console, auto_refresh=False, transient=True) as live:
        yield _Panel(live)


class _Lines(View):
    """Prints a line now and then, for a log."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._title, self._optimistic = "", False
        self._failures = 0
        self._said_compiling = False
        self._next_line = 1.0
        self._samples: deque[tuple[float, int]] = deque([(0.0, 0)])

    def found(self, findings: list[str]) -> None:
        for text in findings:
            self._print(text, "yellow")

    def begin(self, title: str, optimistic: bool) -> None:
        self._title, self._optimistic = printable(title), optimistic
        self._start(f"{self._title}: starting workers")

    def show(self, status: Status) -> None:
        if status.compiling and not self._said_compiling:
            self._said_compiling = True
            self._print(_COMPILING)
        if status.seconds >= self._next_line:
            self._next_line = status.seconds + max(_PLAIN_LINE_SECONDS, status.seconds / 20)
            parts = [*self._counts(status), *self._activity(status)]
            latest = [(name, each) for name, each in status.datasets.items() if _best(each)][-1:]
            for name, dataset in latest:
                parts.append(f"best on {printable(name)}: {self._describe_best(dataset)}")
            self._print(", ".join(parts))

    def failed(self, job: str, cause: str) -> None:
        self._failures += 1
        if self._failures <= _MOST_FAILURES_SHOWN:
            self._print(f"failed: {job}: {cause}", "red")

    def _start(self, line: str) -> None:
        self._print(line)

    def _print(self, line: str, style: str = "") -> None:
        self._console.print(plain(line, style), soft_wrap=True)

    def _counts(self, status: Status) -> list[str]:
        known = status.seconds_left is not None and not status.compiling
        seconds = max(status.seconds_left or 0, 1)
        left = f"about {duration(seconds)} left" if known else "time left unknown"
        reused = f" ({status.reused:,} reused)" if status.reused else ""
        return [f"{status.done:,}/{status.jobs:,} jobs{reused}", left]

    def _activity(self, status: Status) -> list[str]:
        then, before = self._samples[0]
        rate = (status.evaluations - before) / max(status.seconds - then, 1e-3)
        self._samples.append((status.seconds, status.evaluations))
        while len(self._samples) > 1 and self._samples[1][0] < status.seconds - _RATE_SECONDS:
            self._samples.popleft()
        return [
            f"{rate:,.0f} evaluations/s" if rate >= 10 or not rate else f"{rate:.1f} evaluations/s",
            f"{status.busy}/{status.workers} workers busy",
            f"{status.failed:,} failed",
        ]

    def _describe_best(self, dataset: DatasetStatus) -> str:
        if not (best := _best(dataset)):
            return ""
        note = " (optimistic)" if self._optimistic or not dataset.best else ""
        return f"{format_number(best[0])}{note} {printable(best[1])}"


class _Panel(_Lines):
    """Redraws bars and a table in place."""

    def __init__(self, live: Live) -> None:
        super().__init__(live.console)
        self._live = live

    def show(self, status: Status) -> None:
        top = Table.grid(padding=(0, 2), expand=True)
        top.add_column(no_wrap=True, max_width=24)
        top.add_column(ratio=1)
        top.add_column(no_wrap=True, justify="right")
        bar = ProgressBar(1, status.fraction)
        top.add_row(Text(self._title, "bold"), bar, Text(" · ".join(self._counts(status))))
        activity = Text(" · ".join([f"{duration(status.seconds)} gone", *self._activity(status)]))
        activity.highlight_regex(r"[1-9][\d,]* failed", "bold red")
        note = Text(_COMPILING if status.compiling else "", "yellow")
        self._live.update(Group(top, activity, note, self._datasets(status)), refresh=True)

    def _start(self, line: str) -> None:
        self._live.update(Text(line, "dim"), refresh=True)

    def _datasets(self, status: Status) -> RenderableType:
        table = Table(box=None, padding=(0, 2, 0, 0), header_style="dim")
        table.add_column("data set", no_wrap=True, max_width=24)
        table.add_column("", width=min(40, self._console.width // 6))
        table.add_column("jobs", justify="right", no_wrap=True)
        table.add_column("best so far", no_wrap=True, max_width=self._console.width // 2)
        rows = list(status.datasets.items())
        max_rows = max(3, self._console.height - 8)
        active = next((index for index, (_, each) in enumerate(rows) if each.done < each.jobs), 0)
        first = max(0, min(active - max_rows // 2, len(rows) - max_rows))
        for name, dataset in rows[first : first + max_rows]:
            jobs = Text(f"{dataset.done:,}/{dataset.jobs:,}", "red" if dataset.failed else "")
            bar = ProgressBar(dataset.jobs, dataset.done)
            table.add_row(plain(name), bar, jobs, Text(self._describe_best(dataset)))
        return table


def _best(dataset: DatasetStatus) -> tuple[float, str] | None:
    return dataset.best or dataset.searching
