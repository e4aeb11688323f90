"""`--dry-run`, for `run` and `select`."""

from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

if TYPE_CHECKING:
    from harness.runner.dry_run import Probe

DryRun = Annotated[
    bool, typer.Option("--dry-run", help="List the jobs, and estimate time and memory.")
]


def show_probe(found: "Probe") -> NoReturn:
    """Print the estimates, and exit with 1 if a method fails."""
    from harness.engine.process.limits import MEMORY_ADVICE
    from harness.report.terminal import duration, make_console, plain, table_of
    from harness.report.wording import counted

    console, rows = make_console(), []
    for each in found.estimates:
        times = [duration(each.job_seconds * jobs) for jobs in (1, each.jobs)]
        if each.error:
            times = ["fails", "fails"]
        elif each.at_least:
            times = [f"at least {text}" if each.job_seconds else "unknown" for text in times]
        rows.append([each.dataset, each.method.name, f"{each.jobs:,}", *times])
    console.print(table_of(["data set", "method", "jobs", "each", "in all"], rows, names=2), "")
    failed = [each for each in found.estimates if each.error]
    for each in failed:
        console.print(plain(f"{each.method.name} fails on {each.dataset}: {each.error}", "red"))
    about = "at least" if found.at_least else "about"
    time, workers = duration(found.seconds), counted(found.workers, "worker")
    if found.seconds > 2 * found.least_seconds:  # mostly a guess at how long searches go on
        time = (
            f"at least {duration(found.least_seconds)} on {workers}, and {about} {time} if the "
            "searches run their full length"
        )
    else:
        time = f"at least {duration(found.least_seconds)}" if found.at_least else f"about {time}"
        time += f" on {workers}"
    console.print(
        f"{counted(sum(each.jobs for each in found.estimates), 'job')}. "
        f"Time: {time}.\n"
        f"Memory: {about} {found.memory_bytes / 1e6:,.0f} MB, of which "
        f"{found.data_bytes / 1e6:,.0f} MB is data that the workers share. Nothing was written.",
        soft_wrap=True,
    )
    if found.memory_bytes > found.available_bytes:
        free = f"This machine has {found.available_bytes / 1e6:,.0f} MB free."
        console.print(plain(f"{free} {MEMORY_ADVICE}", "yellow"))
    raise typer.Exit(1 if failed else 0)
