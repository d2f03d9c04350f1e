"""The seeds that grading uses, which students never see."""

import hmac
import os
from pathlib import Path

from qpole.machine import IN_WORKER

SECRET_FILE = Path(".qpole", "secret")


def grading_seed(secret: bytes, exercise: str) -> int:
    return int.from_bytes(hmac.digest(secret.strip(), exercise.encode(), "sha256")[:7])


def being_graded() -> bool:
    """Whether this is one of the grader's workers, or a kernel of stock `nbgrader autograde`."""
    return IN_WORKER in os.environ or _under_nbgrader()


def _under_nbgrader() -> bool:
    return os.environ.get("NBGRADER_EXECUTION") == "autograde"


def stock_grading_seed(exercise: str) -> int | None:
    """The grading seed, if this is a kernel that stock `nbgrader autograde` started in a course."""
    if _under_nbgrader():
        for folder in Path.cwd().parents:
            if (folder / SECRET_FILE).is_file():
                return grading_seed((folder / SECRET_FILE).read_bytes(), exercise)
    return None
