"""Runs the checks in a worker process, so that a crash or a hang is reported as a fault."""

import re
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from harness._utils import timing
from harness.engine.process import child
from harness.engine.process.worker_process import WorkerDied, WorkerProcess
from harness.errors import PluginError
from harness.plugins.component import Component
from harness.plugins.registry import Registry
from harness.testing.targets import find_target
from harness.testing.verdicts import Verdict, examine

TIMEOUT = 20.0
"""Seconds for one call. The checks' data is tiny, and compiling does not count."""
_LOADING_SECONDS = 15
"""Importing a plugin or a library may take this much longer."""

_loaded: tuple[Registry, list[Component | Verdict]]
"""In the worker process: what `find_target` found."""


def examine_apart(target: str, options: Mapping[str, Any], timeout: float) -> Iterator[Verdict]:
    """Yield a verdict on each component. After a crash, a new process checks the rest."""
    done = 0
    while True:
        with closing(WorkerProcess(timeout, timeout + _LOADING_SECONDS)) as process:
            labels = None
            try:
                for entry in entry_points(group="harness"):
                    label = f"plugin {entry.module}"
                    process.call(_load_installed, entry.value, label)
                label = f"plugin {target}"
                labels = process.call(_load_target, target, dict(options), label)
                while done < len(labels):
                    label = labels[done]
                    done += 1
                    yield process.call(_examine, done - 1)
            except WorkerDied as death:
                yield Verdict(label, [_describe_death(death)])
            except PluginError as error:
                yield Verdict(label, [str(error).partition("\n")[0]])
        if labels is None or done >= len(labels):
            return


def _describe_death(death: WorkerDied) -> str:
    if death.timed_out_after:
        cause = (
            f"hangs: it took longer than {death.timed_out_after:g} s. "
            "If it is only slow, raise `--timeout`."
        )
    elif death.signal_name:
        cause = f"crashes: its process was killed by {death.signal_name}."
    else:
        cause = f"ends its process, with status {death.exit_code}."
    innermost = re.search(r'File "(.*)", line (\d+)', death.stack)
    return f"{cause} ({innermost[1]}, line {innermost[2]})" if innermost else cause


def _load_installed(reference: str, label: str) -> None:
    child.heartbeat.begin(label=label)
    with timing.setting_up(), suppress(Exception, SystemExit):  # the registry reports these
        EntryPoint("", reference, "harness").load()


def _load_target(target: str, options: dict[str, Any], label: str) -> list[str]:
    global _loaded
    child.heartbeat.begin(label=label)
    with timing.setting_up():
        _loaded = find_target(target, options)
    return [item.label for item in _loaded[1]]


def _examine(index: int) -> Verdict:
    registry, items = _loaded
    item = items[index]
    child.heartbeat.begin(label=item.label)
    return item if isinstance(item, Verdict) else examine(item, registry)
