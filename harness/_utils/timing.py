"""Reports what this process is doing, and keeps clocks that leave out imports and compiling."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum


class Activity(IntEnum):
    """What a process spends its time on. Only `WORKING` counts as a method's cost."""

    WORKING = 0
    LOADING = 1
    COMPILING = 2


class Watcher:
    """Receives what the process does. This base class ignores it; a worker's reports it."""

    def calling(self, label: str) -> None:
        """A plugin call begins."""

    def doing(self, activity: Activity) -> None:
        """The process turns to another kind of activity."""


watcher = Watcher()
_activities = [Activity.WORKING]
_set_up_cpu = 0.0
_set_up_wall = 0.0


def cpu_time() -> float:
    """CPU seconds of this process, without imports and compiling."""
    return time.process_time() - _set_up_cpu


def wall_time() -> float:
    """Seconds on the wall clock, without imports and compiling."""
    return time.perf_counter() - _set_up_wall


@contextmanager
def setting_up(activity: Activity = Activity.LOADING) -> Iterator[None]:
    """Mark work that counts neither as a method's cost nor towards a timeout."""
    global _set_up_cpu, _set_up_wall
    cpu, wall = cpu_time(), wall_time()
    _activities.append(activity)
    watcher.doing(max(_activities))
    try:
        yield
    finally:
        _activities.pop()
        watcher.doing(max(_activities))
        _set_up_cpu += cpu_time() - cpu
        _set_up_wall += wall_time() - wall
