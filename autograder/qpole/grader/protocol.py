"""What the grader and its worker processes agree on."""

import json
from dataclasses import asdict, dataclass
from typing import Any, Literal, TypedDict

from qpole.checks.limits import SECONDS
from qpole.checks.observing import Raised

Reply = dict[str, Any]  # one line of JSON from a worker, which may hold anything at all


class RunCell(TypedDict):
    do: Literal["run"]
    source: str
    left_out: list[int]  # the numbers of statements
    carry_on: bool


class Find(TypedDict):
    """Hold on to the piece that a name now stands for, and reply with a number for it."""

    do: Literal["find"]
    name: str


class Probe(TypedDict):
    do: Literal["probe"]
    answer: int
    cases: int | str  # a seed, or the cases themselves if the worker cannot make them
    replaced: list[str]


class Inspect(TypedDict):
    do: Literal["helpers", "pickle"]
    answer: int


class Resume(TypedDict):
    """Go on with a cell that has reached a check. With no verdict, the cell is stopped."""

    do: Literal["resume"]
    verdict: dict[str, Any] | None


Request = RunCell | Find | Probe | Inspect | Resume


class CellReport(TypedDict):
    error: Raised | None
    cut_short: bool  # by something that the student need not have met
    stderr: bool  # whether it wrote there
    result: str | None  # its last value, if that is a number


# Inside a worker's folder.
WORK, HOME, POSITION = "work", "home", "position"
PLOTTING = ("matplotlib", "pylab", "pictures")  # words in a notebook that is likely to draw


@dataclass(frozen=True)
class Limits:
    seconds: float = SECONDS  # of processor time, for each cell and each run of an exercise
    memory_mb: int = 2048
    output_mb: int = 64  # written to files; what is printed is thrown away


@dataclass(frozen=True)
class Order:
    """What a new worker is told."""

    folder: str  # the only place where it may write
    directory: str  # where in that the notebook runs
    environment: dict[str, str]
    exercises: list[str]  # that the grader can judge
    preload: list[str]  # what to get ready at no cost to the student
    limits: Limits
    private: str  # a folder that must stay unreadable; empty if the worker is not confined

    def encoded(self) -> bytes:
        return json.dumps(asdict(self)).encode()

    @classmethod
    def decoded(cls, text: bytes) -> "Order":
        fields = json.loads(text)
        return cls(**fields | {"limits": Limits(**fields["limits"])})
