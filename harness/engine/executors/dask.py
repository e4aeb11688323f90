"""Workers of a Dask cluster: an existing one, or a new one on loopback."""

import logging
import uuid
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from typing import Any

from distributed import Client, LocalCluster, WorkerPlugin, get_worker

from harness.engine.executors.base import Executor
from harness.engine.executors.node import relay, start_node
from harness.engine.messages import Experiment, Reply, Task
from harness.errors import InputError
from harness.plugins.sources import own_digest

_CONNECT_SECONDS = 10
_WORKER_WAIT_SECONDS = 120


class _NodePlugin(WorkerPlugin):
    """Starts a node on each Dask worker. Unlike scattered data, it reaches late ones too.

    Dask sends a plugin as one string of bytes, which cannot exceed 4 GiB. The problems are
    therefore published on the scheduler, whose messages have no such limit.
    """

    def __init__(self, experiment: Experiment, dataset: str) -> None:
        self.experiment, self.dataset = replace(experiment, problems={}), dataset
        self.harness_digest = own_digest()
        self.node: Executor | None = None

    async def setup(self, worker: Any) -> None:
        options = {"security": worker.security, "set_as_default": False, "asynchronous": True}
        async with Client(worker.scheduler.address, **options) as client:
            problems = await client.get_dataset(self.dataset)
        experiment = replace(self.experiment, problems=problems)
        self.node = start_node(experiment, self.harness_digest, worker.state.nthreads)

    def teardown(self, worker: Any) -> None:
        if self.node:
            self.node.close()


def _perform(name: str, index: int, task: Task) -> Reply:
    plugin: Any = get_worker().plugins[name]
    # A lost worker's tasks go to others, which may have fewer threads. They queue there.
    return plugin.node.submit(index % plugin.node.workers, task).result()


class DaskExecutor(Executor):
    """Each thread of a Dask worker is one worker."""

    slice_seconds = 1.0
    grain = 0.2

    def __init__(self, experiment: Experiment, workers: int, address: str | None) -> None:
        self._name = f"harness-{uuid.uuid4().hex}"
        self._running: dict[int, Any] = {}
        with ExitStack() as stack:
            self._client = stack.enter_context(_connect(address or _start_cluster(workers, stack)))
            stack.callback(self._withdraw)
            self._client.publish_dataset(experiment.problems, name=self._name)
            self._client.register_plugin(_NodePlugin(experiment, self._name), name=self._name)
            threads = self._client.nthreads()
            self._threads = [
                (host, index) for host, count in sorted(threads.items()) for index in range(count)
            ]
            self.workers = len(self._threads)
            self._stack = stack.pop_all()

    def submit(self, worker: int, task: Task) -> Future[Reply]:
        reply: Future[Reply] = Future()
        host, index = self._threads[worker]
        placement = {"workers": [host], "allow_other_workers": True}
        # Bound, because Dask would search an argument's tuples and lists for task keys.
        call = partial(_perform, self._name, index, task)
        self.check_alive()
        self._running[worker] = self._client.submit(call, pure=False, **placement)
        self._running[worker].add_done_callback(partial(self._relay, task, reply))
        return reply

    def check_alive(self) -> None:
        if self._client.status != "running":
            raise InputError("the Dask scheduler has gone. `--resume` continues the run.")

    def close(self) -> None:
        self._running.clear()
        self._stack.close()

    def _relay(self, task: Task, reply: Future[Reply], done: Any) -> None:
        if self._running:
            relay(task, reply, done.result)

    def _withdraw(self) -> None:
        if self._client.status == "running":
            with suppress(OSError, ValueError):  # a worker has gone, or never got the plugin
                self._client.unregister_worker_plugin(self._name)
            with suppress(OSError):
                self._client.unpublish_dataset(self._name)


def _start_cluster(workers: int, stack: ExitStack) -> Any:
    # Threads are enough, because they only relay tasks to our own worker processes. Dask's
    # processes would run the caller's script again, and each would hold a copy of the data.
    cluster = LocalCluster(
        n_workers=1,
        threads_per_worker=workers,
        processes=False,
        protocol="tcp://",
        worker_dashboard_address="127.0.0.1:0",
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        memory_limit=0,
        silence_logs=logging.ERROR,
    )
    return stack.enter_context(cluster)


def _connect(cluster: Any) -> Any:
    try:
        client = Client(cluster, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {cluster}: {error}") from None
    try:
        client.wait_for_workers(1, timeout=_WORKER_WAIT_SECONDS)
    except TimeoutError:
        client.close()
        raise InputError(f"the Dask scheduler at {cluster} has no workers.") from None
    return client
