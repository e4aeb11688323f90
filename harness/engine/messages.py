"""What the scheduler and the workers say to each other. All of it is plain data."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple, TypeAlias

from harness.core.data.problem import Problem
from harness.core.evaluation.objective import Fits
from harness.core.job import Job, JobResult
from harness.core.resampling.protocol import Protocol
from harness.plugins.snapshot import Snapshot
from harness.typing import Floats


@dataclass
class Experiment:
    """What each worker is given once. Workers resolve the names for themselves."""

    problems: dict[str, Problem]
    protocol: Protocol
    methods: list[dict[str, Any]]
    """`[[methods]]` tables."""
    metric: Any
    code: Snapshot
    """The plugin files, and all the other code that may change during a run."""
    timeout: float | None = None
    modules: list[str] = field(default_factory=list)
    """What the methods will import, so that it can be imported once for all workers."""
    worker_bytes: int = 0
    """About how much memory a worker will need for itself."""


class Answers(NamedTuple):
    """What the workers predicted for the first pending points of a search."""

    predictions: Any
    sizes: Floats
    seconds: float


class Step(NamedTuple):
    """Start a job, or continue it from `known` evaluations."""

    job: Job
    known: int = 0
    history: bytes | None = None
    """Those evaluations, unless the worker should still remember them."""
    answers: Answers | None = None
    point_seconds: float | None = None


class Advance(NamedTuple):
    """Work on the steps in turn for about `seconds`."""

    steps: list[Step]
    seconds: float
    sharers: int = 0
    """How many workers could share a batch of points; 0 while each has a job of its own."""
    grain: float = 0.0
    """The least work, in seconds, that is worth sending to another worker."""


class Predict(NamedTuple):
    """Do the fits of one share of a batch."""

    job: Job
    work: list[Fits]


Task: TypeAlias = Advance | Predict


class Finished(NamedTuple):
    """A job is done."""

    job: Job
    outcome: JobResult
    own_seconds: float
    """CPU time of this step, apart from shared work."""
    shared_seconds: float
    """CPU time of all the work that the job shares with others."""
    seconds: float
    """Wall time of this step."""


class Paused(NamedTuple):
    """A search has used up its time slice, or has a batch to share."""

    job: Job
    history: bytes
    """The evaluations that are new since the step's."""
    own_seconds: float
    shared_seconds: float
    seconds: float
    best_score: float
    expected: int | None
    point_seconds: float | None
    work: list[Fits] | None
    """The fits to share out, if any."""


class Predicted(NamedTuple):
    """The answers to a `Predict` task."""

    job: Job
    predictions: list[Any]
    own_seconds: float
    piece_seconds: list[float]

    @property
    def seconds(self) -> float:
        return sum(self.piece_seconds)


class Forgotten(NamedTuple):
    """The worker needs the search's history."""

    job: Job


class Fault(Enum):
    """Why a job failed."""

    ERROR = auto()
    """It raised an exception."""
    TIMEOUT = auto()
    DEATH = auto()
    """Its worker died, which need not be the job's fault, so it is tried once more."""


class Failed(NamedTuple):
    """A job gave no result."""

    job: Job
    error: str
    """One line with the cause, and then any traceback."""
    fault: Fault = Fault.ERROR


Report: TypeAlias = Finished | Paused | Predicted | Forgotten | Failed


class Reply(NamedTuple):
    """What a worker says after a task."""

    reports: list[Report]
    """A step that has no report was not started, or was lost with the worker."""
    peak_memory: int = 0


def jobs_of(task: Task) -> list[Job]:
    """Return the jobs that a task works on, in order."""
    return [task.job] if isinstance(task, Predict) else [step.job for step in task.steps]
