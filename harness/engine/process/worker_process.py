"""One worker process, seen from its parent: call functions in it, and learn how it died."""

import errno
import os
import resource
import signal
import socket
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, TypeVar

from harness._utils.timing import Activity
from harness.engine.process import child, heartbeat
from harness.engine.process.heartbeat import IDLE, Heartbeat
from harness.engine.process.limits import MEMORY_ADVICE
from harness.engine.process.memory import open_unnamed_file
from harness.engine.process.server import ONE_THREAD, ensure_server, import_path
from harness.engine.process.server_main import kill_group
from harness.errors import InputError

_Result = TypeVar("_Result")

_POLL_SECONDS = 0.1
_MAX_STACK_BYTES = 1 << 16
_SIGNAL_NAMES = {each.value: each.name for each in signal.Signals}


@dataclass
class WorkerDied(Exception):
    """A worker crashed, exited or was killed during a call."""

    exit_code: int | None
    """Negative for a signal, and None if unknown."""
    timed_out_after: float | None
    """The timeout that it exceeded, if that is why it was killed."""
    heartbeat: Heartbeat
    stack: str
    """Where it was, as `faulthandler` prints it. It may be empty."""

    @property
    def signal_name(self) -> str | None:
        """The signal that ended it, if one did."""
        if self.exit_code is None or self.exit_code >= 0:
            return None
        return _SIGNAL_NAMES.get(-self.exit_code, f"signal {-self.exit_code}")

    def __str__(self) -> str:
        if self.timed_out_after:
            cause = f"took longer than the timeout of {self.timed_out_after:g} s"
        elif self.exit_code == -signal.SIGKILL:
            cause = "the worker was killed by SIGKILL, as happens when memory runs out. "
            cause += MEMORY_ADVICE.removesuffix(".")
        elif self.signal_name:
            cause = f"the worker was killed by {self.signal_name}"
        elif self.exit_code is None:
            cause = "the worker died"
        else:
            cause = f"the worker exited with status {self.exit_code}"
        culprit = "starting up" if self.heartbeat.position == IDLE else self.heartbeat.label
        return f"{culprit}: {cause}.\n{self.stack}"


class WorkerProcess:
    """A new process that calls functions for us, one at a time. It costs us two descriptors.

    `timeout` limits each plugin call after `Heartbeat.begin`, and `loading_timeout` the imports
    within one. Compiling is never limited. The process finds the descriptors `shared_files` in
    `child.shared_files`. While one thread is in `call`, others may use `kill` and `heartbeat`.
    """

    def __init__(
        self,
        timeout: float | None = None,
        loading_timeout: float | None = None,
        shared_files: Sequence[int] = (),
    ) -> None:
        self._timeouts = {Activity.WORKING: timeout, Activity.LOADING: loading_timeout}
        self._lock = threading.Lock()
        self._killed = self._closed = False
        try:
            self._start(shared_files)
        except OSError as error:
            raise explain_start_failure(error) from None

    def call(self, function: Callable[..., _Result], *arguments: Any) -> _Result:
        """Return `function(*arguments)`, computed in the process.

        An `InputError` is raised as such, and any other exception as a `PluginError`. After
        `WorkerDied`, the process is closed.
        """
        exceeded = None
        try:
            self._connection.send((function, arguments))
            if exceeded := self._wait_for_answer():
                self._request_stack()
            if exceeded or self._killed:
                raise EOFError
            result, error = self._connection.recv()
        except (EOFError, OSError):
            raise self._examine_death(exceeded) from None
        if error:
            raise error
        return result

    @property
    def alive(self) -> bool:
        """Whether it can take a call. An idle process sends nothing, unless it is hanging up."""
        return not self._closed and not self._connection.poll()

    @property
    def heartbeat(self) -> Heartbeat:
        """A copy of its heartbeat, as of now."""
        with self._lock:
            if self._closed:
                return Heartbeat()
            return Heartbeat(bytearray(os.pread(self._status_file.fileno(), heartbeat.SIZE, 0)))

    def kill(self) -> None:
        """Kill the process and its children, without waiting."""
        with self._lock:
            if not self._killed:
                self._killed = True
                kill_group(self._pid)

    def close(self) -> None:
        """Kill the process, wait for it to end, and release its descriptors."""
        self.kill()
        with self._lock:
            if not self._closed:
                self._closed = True
                with self._descriptors:
                    self._exit_code = self._server.end_worker(self._pid)

    def _start(self, shared_files: Sequence[int]) -> None:
        self._server = ensure_server()
        with ExitStack() as stack:
            # It holds the heartbeat, and after that the stack that the process prints as it dies.
            self._status_file = stack.enter_context(open_unnamed_file())
            self._status_file.write(bytes(Heartbeat()))
            ours, theirs = socket.socketpair()
            with ours, theirs:
                for end in (ours, theirs):
                    end.settimeout(None)  # the program may have set a default
                self._connection = stack.enter_context(Connection(ours.detach()))
                descriptors = [theirs.fileno(), self._status_file.fileno(), *shared_files]
                self._pid = self._server.start_worker(descriptors)
            with suppress(ConnectionError):  # the first call will report the death
                self._connection.send((os.environ | ONE_THREAD, str(Path.cwd()), import_path()))
            self._descriptors = stack.pop_all()

    def _wait_for_answer(self) -> float | None:
        """Wait until there is something to read, or return the timeout that was exceeded."""
        calls, checked = -1, time.monotonic()
        spent: dict[Activity, float] = defaultdict(float)
        while not self._connection.poll(_POLL_SECONDS) and not self._killed:
            now, beat = time.monotonic(), self.heartbeat
            waited, checked = min(now - checked, 1.0), now  # we may have been suspended
            if beat.calls != calls or beat.position == IDLE:
                calls = beat.calls
                spent.clear()
                continue
            spent[beat.activity] += waited
            timeout = self._timeouts.get(beat.activity)
            if timeout and spent[beat.activity] > timeout:
                return timeout
        return None

    def _request_stack(self) -> None:
        with suppress(ProcessLookupError):
            os.kill(self._pid, child.SHOW_STACK)
        for _ in range(10):  # on a busy machine, it may not run at once
            printing = bool(self._read_stack())
            time.sleep(_POLL_SECONDS / 2)
            if printing:
                return

    def _read_stack(self) -> str:
        stack = os.pread(self._status_file.fileno(), _MAX_STACK_BYTES, heartbeat.SIZE)
        return stack.decode(errors="replace")

    def _examine_death(self, exceeded: float | None) -> WorkerDied:
        beat, stack = self.heartbeat, self._read_stack()
        self.close()
        return WorkerDied(self._exit_code, exceeded, beat, stack)


def explain_start_failure(error: OSError) -> InputError:
    """Return the error that tells a user why there can be no more workers."""
    if error.errno == errno.EMFILE:
        limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
        return InputError(
            f"cannot start another worker: each takes 2 open files, and this process may have "
            f"only {limit}. Raise the limit with `ulimit -n`, or lower `--workers`."
        )
    return InputError(
        f"cannot start another worker ({error.strerror or error}). "
        "If memory or processes are short, lower `--workers`."
    )
