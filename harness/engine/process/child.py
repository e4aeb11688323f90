"""The program of a worker process: it calls the functions that its parent sends."""

import faulthandler
import mmap
import os
import pickle
import signal
import sys
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, NoReturn

from harness._utils import timing
from harness.engine.process.heartbeat import SIZE, Heartbeat
from harness.engine.process.limits import describe_shortage, yield_to_parent
from harness.errors import InputError, PluginError

SHOW_STACK = signal.SIGUSR1

heartbeat = Heartbeat()
shared_files: list[int] = []
"""The descriptors that the parent passed to `WorkerProcess`."""


def main(descriptors: list[int]) -> NoReturn:
    """Answer calls until the parent hangs up."""
    global heartbeat
    for descriptor in descriptors:
        os.set_inheritable(descriptor, False)
    yield_to_parent()
    channel, status_file, *shared_files[:] = descriptors
    connection = Connection(channel)
    # The parent learns of our death when this closes, so a plugin's fork must not hold it open.
    os.register_at_fork(after_in_child=connection.close)
    timing.watcher = heartbeat = Heartbeat(mmap.mmap(status_file, SIZE))
    faulthandler.enable(status_file, all_threads=False)
    faulthandler.register(SHOW_STACK, status_file, all_threads=False)
    with suppress(EOFError, ConnectionError):
        _adopt_surroundings(*connection.recv())
        while True:
            connection.send_bytes(_answer(connection.recv_bytes()))
    os._exit(0)


def describe_error(error: BaseException, label: str) -> str:
    """Return one line that names the component and the cause, and then the traceback."""
    if isinstance(error, MemoryError):  # where it struck is chance, so a traceback would not help
        return f"{label}: {describe_shortage(error)}\n"
    if isinstance(error, PluginError):  # these name the component themselves
        cause = str(error)
    else:
        cause = f"{label}: {''.join(traceback.format_exception_only(error)).strip()}"
    first_line = cause.partition("\n")[0]
    return f"{first_line}\n{''.join(traceback.format_exception(error))}"


def _adopt_surroundings(environment: dict[str, str], folder: str, path: list[str]) -> None:
    """Take the parent's settings of now, which may differ from those at the server's start."""
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    sys.path[:] = path


def _answer(request: bytes) -> bytes:
    """Return a pickled (result, error). Other errors go as text, as they may not unpickle."""
    answer: tuple[Any, Exception | None]
    try:
        function, arguments = pickle.loads(request)
        return pickle.dumps((function(*arguments), None))
    except InputError as error:
        answer = None, InputError(str(error))
    except BaseException as error:
        answer = None, PluginError(describe_error(error, heartbeat.label or "starting up"))
    finally:
        heartbeat.end()
        for stream in (sys.stdout, sys.stderr):
            with suppress(AttributeError, OSError, ValueError):  # it may be closed
                stream.flush()  # what a plugin printed would be lost when the worker is killed
    return pickle.dumps(answer)


if __name__ == "__main__":
    # The functions that are sent import this module by name, and must see the same globals.
    from harness.engine.process import child

    child.main([int(argument) for argument in sys.argv[1:]])
