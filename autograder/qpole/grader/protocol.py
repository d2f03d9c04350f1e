"""What the grader and its worker processes agree on."""

import json
from dataclasses import asdict, dataclass
from typing import Any

from qpole.checks.limits import SECONDS

Message = dict[str, Any]  # one line of JSON; a worker's is never trusted

# Inside a worker's folder.
WORK, HOME, POSITION = "work", "home", "position"
IN_WORKER = "QPOLE_WORKER"  # an environment variable that only workers have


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
    preload: list[str]  # what to get ready at no cost to the student
    limits: Limits
    private: str  # a folder that must stay unreadable; empty if the worker is not confined

    def encoded(self) -> bytes:
        return json.dumps(asdict(self)).encode()

    @classmethod
    def decoded(cls, text: bytes) -> "Order":
        fields = json.loads(text)
        return cls(**fields | {"limits": Limits(**fields["limits"])})
