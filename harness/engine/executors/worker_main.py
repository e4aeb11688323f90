"""The functions that an executor calls inside a worker process."""

import pickle
from dataclasses import replace
from functools import cache

from harness.engine.messages import Reply, Task
from harness.engine.process import child
from harness.engine.process.memory import load_shared
from harness.engine.worker import Worker
from harness.plugins.snapshot import Snapshot

_given: tuple[Snapshot, bytes, bytes]


def set_up(code: Snapshot, experiment: bytes, problems: bytes) -> None:
    """Take the plugins' code, a pickled experiment, and its problems as `Shared` pickled them."""
    global _given
    code.pin()  # first, because unpickling may import a plugin's module
    _given = code, experiment, problems


def perform(task: Task) -> Reply:
    """Carry out a task of the experiment."""
    return _worker().perform(task)


@cache
def _worker() -> Worker:
    code, pickled, shared = _given
    problems = load_shared(shared, child.shared_files)
    experiment = replace(pickle.loads(pickled), code=code, problems=problems)
    return Worker(experiment, child.heartbeat)
