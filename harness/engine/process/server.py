"""Starts worker processes quickly, through a fork server that has already imported numba.

The server is a plain subprocess. So the caller's script is not run again and needs no main guard,
the caller may be a daemon, and its own use of `multiprocessing` is not affected.
"""

import atexit
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from harness.engine.process import server_main
from harness.engine.process.server_main import NUMBER, START
from harness.errors import InputError, unknown_name

ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
"""More BLAS threads than cores run several times slower, and change the last bits of results."""

_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**26)}
"""glibc would return each job's arrays to the system, and fault them in again for the next. These
are the values that it reaches by itself once a process has freed an array of 32 MB."""

_START_METHODS = "forkserver", "spawn"
_PRELOADED = "harness.engine.executors.worker_main", "harness.engine.executors.preload"


class ForkServer:
    """The caller's handle on a server. Under "spawn", each worker is a new interpreter."""

    def __init__(self, start_method: str) -> None:
        self._forks, self._imported = start_method != "spawn", set[str]()
        self._lock = threading.Lock()
        self._control, theirs = socket.socketpair()
        self._control.settimeout(None)  # the program may have set a default
        environment = {**_KEEP_MEMORY, **os.environ, **ONE_THREAD}
        with theirs:
            theirs.settimeout(None)
            self._process = subprocess.Popen(
                server_main.python_command(server_main.__name__, os.getpid(), start_method),
                stdin=theirs.fileno(),
                env=environment | {"PYTHONPATH": os.pathsep.join(import_path())},
                process_group=0,  # it must outlive a signal to our group, to end the workers
            )

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def preload(self, modules: Sequence[str]) -> None:
        """Have the server import modules, in the background, so that no later worker has to."""
        with self._lock, suppress(ConnectionError):  # the next request reports a dead server
            if self._forks and (new := [name for name in modules if name not in self._imported]):
                self._imported.update(new)
                names = " ".join(new).encode()
                self._control.sendall(NUMBER.pack(-len(names)) + names)

    def start_worker(self, descriptors: Sequence[int]) -> int:
        """Start a worker with copies of the descriptors, and return its pid."""
        pid = self._request(START, descriptors)
        if pid < 0:
            raise OSError(-pid, os.strerror(-pid))
        return pid

    def end_worker(self, pid: int) -> int | None:
        """Kill a worker if it still runs. Return its exit code, or None if the server has died."""
        server_main.kill_group(pid)
        with suppress(ConnectionError):
            return self._request(pid)
        return None

    def stop(self) -> None:
        """Kill the server. It would go by itself, but only after finishing its imports."""
        self._process.kill()
        self._process.wait()

    def __del__(self) -> None:
        if control := getattr(self, "_control", None):
            control.close()

    def _request(self, number: int, descriptors: Sequence[int] = ()) -> int:
        with self._lock:
            try:
                if descriptors:
                    socket.send_fds(self._control, [NUMBER.pack(number)], descriptors)
                else:
                    self._control.sendall(NUMBER.pack(number))
                answer = self._control.recv(NUMBER.size, socket.MSG_WAITALL)
                if not answer:
                    raise ConnectionError("the fork server has died")
            except BaseException:
                self.stop()  # after Ctrl-C, the next request would get this one's answer
                raise
        return int(NUMBER.unpack(answer)[0])


_servers: dict[tuple[int, str], ForkServer] = {}
"""By the pid of their owner, because a forked copy of the caller must not share its server."""
_servers_lock = threading.Lock()


def ensure_server(modules: Sequence[str] = ()) -> ForkServer:
    """Return this process's server, which imports `modules` in the background."""
    key = os.getpid(), _start_method()
    with _servers_lock:
        if key not in _servers or not _servers[key].running:
            _servers[key] = ForkServer(key[1])
        _servers[key].preload([*modules, *_PRELOADED])
        return _servers[key]


def import_path() -> list[str]:
    """Return `sys.path` in a form that does not depend on the current folder."""
    return [str(Path(folder).absolute()) for folder in sys.path]


def _start_method() -> str:
    # On macOS, a process that has loaded Accelerate cannot be forked safely.
    default = "spawn" if sys.platform == "darwin" else "forkserver"
    method = os.environ.get("HARNESS_START_METHOD") or default
    if method not in _START_METHODS:
        raise InputError(
            f"HARNESS_START_METHOD: {unknown_name('start method', method, _START_METHODS)}"
        )
    return method


@atexit.register
def _stop_servers() -> None:
    for (owner, _), server in _servers.items():
        if owner == os.getpid():
            server.stop()
