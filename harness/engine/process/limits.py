"""How much memory this process has used, and how much more the machine or its container has."""

import os
import resource
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

MEMORY_ADVICE = (
    "Lower `--workers`, use a machine with more memory, or leave out features with `exclude` or, "
    "in a suite, `prefilter`."
)
_ROOT = Path("/")
_CGROUP_FILES = {
    "": ("memory.max", "memory.current", ""),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
}
"""By controller, for cgroups 2 and 1: the limit, the usage, and the prefix in `memory.stat`."""


def peak_memory() -> int:
    """Return the most bytes that this process has held, shared ones included."""
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024


def available_memory() -> int:
    """Return the bytes that can still be used, within the limits of any control group."""
    try:
        free = 1024 * _read_counts(_ROOT / "proc/meminfo")["MemAvailable:"]
    except (OSError, KeyError):  # macOS says only how much there is
        free = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") * 3 // 4
    return min([free, *_room_in_control_groups()])


def yield_to_parent() -> None:
    """Ask Linux to kill this process first when memory runs out, so that its parent can say so."""
    with suppress(OSError):
        (_ROOT / "proc/self/oom_score_adj").write_text("1000")


def describe_shortage(error: MemoryError) -> str:
    """Say that memory ran out, and what to do about it."""
    detail = f" ({str(error).splitlines()[0]})" if str(error) else ""
    return f"ran out of memory{detail}. {MEMORY_ADVICE}"


def _room_in_control_groups() -> Iterator[int]:
    """Yield what each limit leaves, from this process's group up. Docker and SLURM set them."""
    try:
        lines = (_ROOT / "proc/self/cgroup").read_text().splitlines()
    except OSError:
        return
    for _, controller, path in (line.split(":", 2) for line in lines):
        if controller not in _CGROUP_FILES:
            continue
        (limit, usage, prefix), group = _CGROUP_FILES[controller], Path(path.lstrip("/"))
        for each in (group, *group.parents):
            folder = _ROOT / "sys/fs/cgroup" / controller / each
            with suppress(OSError, ValueError):  # it is hidden from a container, or says "max"
                room = int((folder / limit).read_text()) - int((folder / usage).read_text())
                counts = _read_counts(folder / "memory.stat")
                # Cached files count as usage, but give way when memory is needed.
                yield room + sum(counts.get(f"{prefix}{n}_file", 0) for n in ("active", "inactive"))


def _read_counts(file: Path) -> dict[str, int]:
    return {words[0]: int(words[1]) for words in map(str.split, file.read_text().splitlines())}
