"""`python -m benchmarks [TOPIC ...]`: every benchmark, or the named ones, as Markdown."""

import subprocess
import sys
from pathlib import Path

from harness.suite.provenance import new_launch

SPEED = [
    "melif",
    "subsets",
    "methods",
    "classifiers",
    "plugins",
    "loading",
    "reports",
    "commands",
    "workflows",
    "scaling",
    "memory",
    "estimates",
    "growth",
    "outcomes",
]
ACCURACY = ["papers", "panels", "power", "leaks", "clinical", "transfer"]

topics = sys.argv[1:] or SPEED
if unknown := set(topics) - {*SPEED, *ACCURACY}:
    sys.exit(f"No benchmark {', '.join(unknown)}. Choose from: {', '.join(SPEED + ACCURACY)}.")
launch = new_launch("local", Path())
print(
    launch.processor,
    launch.platform,
    *(f"{n} {v}" for n, v in launch.versions.items()),
    sep=", ",
    flush=True,
)
# A process each, so that one topic's imports and caches cannot help or hinder the next.
statuses = [subprocess.run([sys.executable, "-m", f"benchmarks.{t}"]).returncode for t in topics]
sys.exit(any(statuses))
