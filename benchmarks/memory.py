"""The peak memory of whole commands on large data.

`python -m benchmarks.memory [WORD ...]` runs the cases whose description holds one of the words.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.large import measure_command, write_apart, write_dense, write_sparse
from benchmarks.suites import QUEUE

CASES = {
    "select, sparse 20,000 × 20,000": (2, "", write_sparse, 20_000, 20_000),
    "select --transform log-cpm --repeats 1, sparse 20,000 × 20,000": (
        2,
        "--transform log-cpm --repeats 1",
        write_sparse,
        20_000,
        20_000,
    ),
    "select, 300 × 450,000": (2, "", write_dense, 300, 450_000),
    "select --repeats 1, float32 300 × 450,000": (
        2,
        "--repeats 1",
        write_dense,
        300,
        450_000,
        "float32",
    ),
    "select, 3,000 × 20,000": (2, "", write_dense, 3000, 20_000),
    "run of queue MeLiF, 1,000 × 125,000": (8, None, write_dense, 1000, 125_000),
}
"""The workers, the flags of `select` or None for `run`, and how to write the input."""


def measure(folder, workers, flags, write, *shape):
    path, size = write_apart(write, folder, *shape)
    words = ["select", path, *(flags or "").split()]
    if flags is None:
        words = ["run", folder / "suite.toml"]
        words[1].write_text(
            f'protocol = {{ repeats = 2 }}\n[[datasets]]\nname = "d"\nsource = "{path}"\n{QUEUE}'
        )
    return size, measure_command(*words, "--out", folder / "out", "--workers", workers)


def main(*words):
    print("\n### Peak memory of all the processes of a command\n")
    print("| Command and data | Workers | As an array | Peak | Ratio | CPU | In the parent |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name, case in CASES.items():
        if words and not any(word in name for word in words):
            continue
        with TemporaryDirectory() as folder:
            size, cost = measure(Path(folder), *case)
        peak = cost.peak_bytes
        memory = f"{size / 1e9:.2f} GB | {peak / 1e9:.2f} GB | {peak / size:.2f}×"
        times = f"{cost.cpu_seconds:.0f} s | {cost.parent_cpu_seconds:.0f} s"
        print(f"| {name} | {case[0]} | {memory} | {times} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
