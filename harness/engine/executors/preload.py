"""Imported by the fork server, which so does once what each worker would have to."""

from importlib import import_module
from importlib.metadata import distribution


def _do_nothing() -> None:
    pass


def _load() -> None:
    """Import what every worker needs, and load the core's kernels from the cache."""
    from harness.core.data import matrix
    from harness.core.measures import compute, ensemble
    from harness.kernels import Kernel, kernel

    for module in ("numpy.random", "numpy.ma"):
        import_module(module)
    for entry in distribution("feature-harness").entry_points.select(group="harness"):
        entry.load()
    kernel(_do_nothing)()  # numba's first call sets up its compiler, which is slow
    for value in (vars(ensemble) | vars(compute) | vars(matrix)).values():
        if isinstance(value, Kernel):
            value.compiled.load_cached()


_load()
