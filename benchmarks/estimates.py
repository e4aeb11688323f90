"""What `--dry-run` says, beside what the command then takes.

`python -m benchmarks.estimates [WORD ...]` runs the cases whose name holds one of the words. With
one worker, the CPU time is what the command would take on an idle machine.
"""

import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.large import measure_command, write_apart, write_dense, write_sparse
from benchmarks.suites import QUEUE, command

_UNITS = {"s": 1, "min": 60, "h": 3600, "days": 86400}
_SIZES = "sizes = [1, 2, 5, 10, 20, 30, 50, 75, 100, 200]\n"


def method(name, text):
    return f'[[methods]]\nname = "{name}"\n{text}\n'


FILTERS = "".join(method(m, f'measures = ["{m}"]\n{_SIZES}') for m in ("anova", "spearman"))
CASES = {
    "select, prostate": ("bundled:prostate", []),
    "select --size 5,10,20 --shuffles 5, srbct": (
        "bundled:srbct",
        ["--size", "5,10,20", "--shuffles", "5"],
    ),
    "select, 500 × 60,000": ((write_dense, 500, 60_000), []),
    "select, sparse 4,000 × 10,000": ((write_sparse, 4000, 10_000), []),
    "20 filters, leukemia": ("bundled:leukemia", FILTERS),
    "20 filters, sparse 3,000 × 15,000": ((write_sparse, 3000, 15_000), FILTERS),
    "svm-rfe at 10 sizes, 200 × 50,000": (
        (write_dense, 200, 50_000),
        method("rfe", f'selector = "svm-rfe"\n{_SIZES}'),
    ),
    "queue MeLiF, lymphoma": ("bundled:lymphoma", QUEUE),
    "queue MeLiF, 200 × 100,000": ((write_dense, 200, 100_000), QUEUE),
    "sfs with knn, colon": ("bundled:colon", method("sfs", 'strategy = "sfs"\nclassifier = "knn"')),
    "genetic, sonar": ("bundled:sonar", method("genetic", 'strategy = "genetic"')),
}
"""The data, and the flags of `select` or the methods of a suite."""


def compare(folder, source, task):
    if not isinstance(source, str):
        source = write_apart(source[0], folder, *source[1:])[0]
    words = ["select", source, *task]
    if isinstance(task, str):
        words = ["run", folder / "suite.toml"]
        words[1].write_text(f'[[datasets]]\nname = "d"\nsource = "{source}"\n{task}')
    words += ["--workers", 1]
    said = subprocess.check_output(command(*words, "--dry-run"), text=True)
    how, time, unit = re.search(r"Time: (about|at least) ([\d.,]+) (\w+)", said).groups()
    memory = re.search(r"Memory: \D+([\d,]+) MB", said)[1]
    seconds, size = float(time.replace(",", "")) * _UNITS[unit], 1e6 * int(memory.replace(",", ""))
    cost = measure_command(*words, "--out", folder / "out")
    return (
        f"{how} {seconds:.0f} s | {cost.seconds:.0f} s | {cost.cpu_seconds:.0f} s | "
        f"{seconds / cost.seconds:.2f} | {how} {memory} MB | {cost.peak_bytes / 1e6:,.0f} MB | "
        f"{size / cost.peak_bytes:.2f}"
    )


def main(*words):
    print("\n### `--dry-run` beside the run, on one worker\n")
    print("| Case | Estimate | Time | CPU | Ratio | Estimate | Peak memory | Ratio |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for name, case in CASES.items():
        if not words or any(word in name for word in words):
            with TemporaryDirectory() as folder:
                print(f"| {name} | {compare(Path(folder), *case)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
