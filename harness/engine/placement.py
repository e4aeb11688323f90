"""Chooses the executor and the number of workers."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec

from harness.engine.executors.base import Executor
from harness.engine.messages import Experiment
from harness.engine.process.limits import available_memory
from harness.engine.process.server import ensure_server
from harness.errors import InputError, unknown_name

MAX_WORKERS = 1024
_REQUIRED_MODULES = {"local": "concurrent", "dask": "distributed", "mpi": "mpi4py"}
_RESERVE_BYTES = 200_000_000
"""For the fork server and the reports."""


def count_cores() -> int:
    """Return how many cores this process may use."""
    from joblib import cpu_count  # knows about affinity masks and container quotas

    return int(cpu_count())


@dataclass(frozen=True)
class Placement:
    """Which executor to use, checked before any work starts."""

    executor: str = "local"
    workers: int | None = None
    """None for every core that may be used, as far as memory allows. Negative counts back from
    that, as in joblib."""
    address: str | None = None
    """The address of an existing Dask scheduler."""

    def __post_init__(self) -> None:
        if self.executor not in _REQUIRED_MODULES:
            raise InputError(unknown_name("executor", self.executor, _REQUIRED_MODULES))
        if not find_spec(_REQUIRED_MODULES[self.executor]):
            raise InputError(
                f"the {self.executor} executor needs an extra. In the checkout of harness, run: "
                f'pip install ".[{self.executor}]"'
            )
        if self.address and self.executor != "dask":
            raise InputError("an address names a Dask scheduler: add `--executor dask`.")
        if self.workers == 0 or (self.workers or 1) > MAX_WORKERS:
            raise InputError(f"workers must be from 1 to {MAX_WORKERS}, not {self.workers}.")

    @cached_property
    def count(self) -> int:
        """The number of workers, if there is memory for them."""
        if self.workers and self.workers > 0:
            return self.workers
        return max(1, count_cores() + 1 + (self.workers or -1))

    @property
    def is_on_one_machine(self) -> bool:
        return self.executor != "mpi" and not self.address

    def count_for(self, experiment: Experiment) -> int:
        """Return the number of workers: the one asked for, or else as many as fit the memory."""
        if (self.workers or 0) > 0 or not self.is_on_one_machine or not experiment.worker_bytes:
            return self.count
        room = available_memory() - _RESERVE_BYTES
        return max(1, min(self.count, room // experiment.worker_bytes))

    def roles(self) -> AbstractContextManager[bool]:
        """Enter to learn whether this process schedules. Other MPI ranks first work to the end."""
        if self.executor != "mpi":
            return nullcontext(True)
        try:
            from harness.engine.executors.mpi import ranks
        except (ImportError, RuntimeError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(
                f"mpi4py finds no MPI library ({cause}). Load your cluster's, or: pip install mpich"
            ) from None
        return ranks()

    def warm_up(self, modules: list[str]) -> None:
        """Begin the slow part of starting workers, while the caller reads its data."""
        if self.executor == "local":
            ensure_server(modules)

    def start(self, experiment: Experiment, most_useful: int = MAX_WORKERS) -> Executor:
        """Start the workers and wait for them. The experiment's data may move to shared memory."""
        if self.executor == "dask":
            from harness.engine.executors.dask import DaskExecutor

            return DaskExecutor(experiment, self.count_for(experiment), self.address)
        if self.executor == "mpi":
            from harness.engine.executors.mpi import MpiExecutor

            return MpiExecutor(experiment)
        from harness.engine.executors.local import LocalExecutor

        return LocalExecutor(experiment, min(self.count_for(experiment), most_useful))
