"""The fork server's program: it starts workers on request, and kills them when its parent dies.

It runs no plugin, so it is always free to do that, even while a worker hangs with the GIL held.
"""

import gc
import os
import select
import signal
import socket
import struct
import sys
import traceback
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

NUMBER = struct.Struct("q")
"""A request is one number. `START`, with descriptors, gets the new pid or minus an errno. A
worker's pid ends that worker and gets its exit code. A number below 0 gets no answer, and is
followed by that many bytes of names of modules to import."""
START = 0
CHILD_MODULE = "harness.engine.process.child"
_MAX_DESCRIPTORS = 16
_PARENT_CHECK_SECONDS = 0.5


def python_command(module: str, *arguments: object) -> list[str]:
    """Return the command that runs a module. `-P` keeps a user's `random.py` off the path."""
    warnings = [f"-W{option}" for option in sys.warnoptions]
    return [sys.executable, "-P", *warnings, "-m", module, *map(str, arguments)]


def kill_group(pid: int) -> None:
    """Kill a worker and the processes that its plugins started."""
    with suppress(ProcessLookupError, PermissionError):  # macOS refuses a group of zombies
        os.killpg(pid, signal.SIGKILL)


def _serve(control: socket.socket, parent: int, spawn: bool, workers: set[int]) -> None:
    # The socket alone would stay open in any process that the parent has forked.
    while os.getppid() == parent:
        if not select.select([control], [], [], _PARENT_CHECK_SECONDS)[0]:
            continue
        request, descriptors, _, _ = socket.recv_fds(control, NUMBER.size, _MAX_DESCRIPTORS)
        if not request:
            return
        (pid,) = NUMBER.unpack(request)
        if pid < 0:
            _import(control.recv(-pid, socket.MSG_WAITALL).decode().split())
            continue
        if pid == START:
            answer = _start(control, descriptors, spawn, workers)
        else:
            # Workers are reaped only on request, so the parent never signals a reused pid.
            kill_group(pid)
            workers.remove(pid)
            answer = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        control.sendall(NUMBER.pack(answer))


def _import(modules: list[str]) -> None:
    gc.disable()
    for module in modules:
        with suppress(Exception):  # a worker that needs the module will report the cause
            import_module(module)
    gc.freeze()  # the collector would otherwise copy every shared page into each worker
    gc.enable()
    sys.stdout.flush()  # or every worker would print it again


def _start(control: socket.socket, descriptors: list[int], spawn: bool, workers: set[int]) -> int:
    try:
        pid = os.fork()
        if not pid:
            _become_worker(control, descriptors, spawn)
    except OSError as error:
        return -(error.errno or 1)
    finally:
        for descriptor in descriptors:
            os.close(descriptor)
    workers.add(pid)
    with suppress(OSError):  # both sides set the group, because either may run first
        os.setpgid(pid, pid)
    return pid


def _become_worker(control: socket.socket, descriptors: list[int], spawn: bool) -> NoReturn:
    try:
        os.setpgid(0, 0)
        control.close()
        if spawn:
            for descriptor in descriptors:
                os.set_inheritable(descriptor, True)
            os.execv(sys.executable, python_command(CHILD_MODULE, *descriptors))
        import_module(CHILD_MODULE).main(descriptors)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


def _main(parent: str, start_method: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # if ignored, exit codes would be lost
    # The socket comes as standard input. Workers read nothing there.
    control = socket.socket(fileno=os.dup(0))
    with open(os.devnull) as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)
    workers: set[int] = set()
    try:
        with suppress(ConnectionError):
            _serve(control, int(parent), start_method == "spawn", workers)
    finally:
        for pid in workers:
            kill_group(pid)


if __name__ == "__main__":
    _main(*sys.argv[1:])
