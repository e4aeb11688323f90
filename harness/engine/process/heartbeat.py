"""A few bytes of shared memory in which a worker says what it is doing.

They stay readable when the worker hangs or dies, and so name the job and the plugin at fault.
"""

import ctypes
from mmap import mmap

from harness._utils import timing

IDLE = -1
_HOST_LABEL = "the job"
_LABEL_BYTES = 200


class _Fields(ctypes.Structure):
    _fields_ = (
        ("calls", ctypes.c_uint64),
        ("position", ctypes.c_int32),
        ("activity", ctypes.c_int32),
        ("label", ctypes.c_char * _LABEL_BYTES),
    )


SIZE = ctypes.sizeof(_Fields)


class Heartbeat(timing.Watcher):
    """A view of `SIZE` bytes of memory. Without any, it has private memory and starts idle."""

    def __init__(self, memory: mmap | bytearray | None = None) -> None:
        self._fields = _Fields(position=IDLE) if memory is None else _Fields.from_buffer(memory)
        self._label = ""

    def __bytes__(self) -> bytes:
        return bytes(self._fields)

    def begin(self, position: int = 0, label: str = _HOST_LABEL) -> None:
        """Note that work starts on the task's job number `position`. The timeout now applies."""
        self.calling(label)
        self._fields.position = position

    def end(self) -> None:
        """Note that the task is done."""
        self._fields.position, self._fields.activity = IDLE, timing.Activity.WORKING

    def calling(self, label: str) -> None:
        self._fields.calls += 1
        # A private component, such as a measure "_ones", is part of the one that calls it.
        if label is not self._label and ' "_' not in label:
            self._label = label
            self._fields.label = label.encode(errors="replace")[:_LABEL_BYTES]

    def doing(self, activity: timing.Activity) -> None:
        self._fields.activity = activity

    @property
    def calls(self) -> int:
        """The number of plugin calls that have begun."""
        return int(self._fields.calls)

    @property
    def position(self) -> int:
        """The index of the current job in its task, or `IDLE`."""
        return int(self._fields.position)

    @property
    def activity(self) -> timing.Activity:
        return timing.Activity(self._fields.activity)

    @property
    def label(self) -> str:
        """The component that was called last."""
        return str(self._fields.label.decode(errors="replace"))
