"""Large inputs, and what a command costs on them: time, and the memory of all its processes."""

import subprocess
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import psutil

from benchmarks.suites import command


class Cost(NamedTuple):
    peak_bytes: int
    """The proportional set size of all the processes (Linux)."""
    seconds: float
    cpu_seconds: float
    parent_cpu_seconds: float


def measure_command(*arguments):
    start, peak, cpu = time.perf_counter(), 0, {}
    process = psutil.Popen(command(*arguments), stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_full_info().pss for each in family))
            cpu |= {each.pid: sum(each.cpu_times()[:2]) for each in family}
        time.sleep(0.1)
    assert process.returncode == 0
    return Cost(peak, time.perf_counter() - start, sum(cpu.values()), cpu[process.pid])


def write_apart(write, *arguments):
    """Write an input in another process, whose peak memory no command can inherit."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(write, *arguments).result()


def write_dense(folder, samples, features, dtype="float64"):
    """Return the path of normal values with two classes, and the bytes of the matrix."""
    rng, path = np.random.default_rng(21), folder / f"dense-{samples}-{features}.npz"
    y = rng.permutation(samples) % 2
    X = rng.standard_normal((samples, features), dtype)
    X[:, rng.choice(features, 40, replace=False)] += 6 / np.sqrt(samples) * y[:, None]
    np.savez(path, X=X, y=y)
    return path, X.nbytes


def write_sparse(folder, cells, genes):
    """Return the path of an h5ad of counts at 5% density, and its bytes as a float64 array.

    As in single cells, genes differ widely in how often they are seen. There are four classes.
    """
    import h5py
    from scipy.sparse import csr_array, vstack

    rng, path = np.random.default_rng(22), folder / f"sparse-{cells}-{genes}.h5ad"
    y, rates = rng.integers(4, size=cells), np.tile(rng.lognormal(0, 1.3, genes), (4, 1))
    rates[:, rng.choice(genes, 200, replace=False)] *= rng.lognormal(0, 0.7, (4, 200))
    rates *= 0.05 / rates.mean(axis=1, keepdims=True)
    parts = (rng.random((len(c), genes)) < rates[c] for c in np.array_split(y, 1 + cells // 200))
    X = vstack([csr_array(part, dtype=np.float32) for part in parts], format="csr")
    X.data = rng.geometric(0.1, X.nnz).astype(np.float32)
    with h5py.File(path, "w") as file:
        for part in ("data", "indices", "indptr"):
            file[f"X/{part}"] = getattr(X, part)
        file["X"].attrs.update({"shape": X.shape, "encoding-type": "csr_matrix"})
        file["obs/_index"], file["obs/class"] = [f"c{row}" for row in range(cells)], y
        file["obs"].attrs["column-order"] = ["class"]
        file["var/_index"] = [f"g{gene}" for gene in range(genes)]
    return path, 8 * cells * genes
