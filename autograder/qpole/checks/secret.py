"""The seeds that grading uses, which students never see."""

import hmac
import os
from pathlib import Path

SECRET_FILE = Path(".qpole", "secret")


def grading_seed(secret: bytes, exercise: str) -> int:
    return int.from_bytes(hmac.digest(secret.strip(), exercise.encode(), "sha256")[:7])


def stock_grading_seed(exercise: str) -> int | None:
    """The grading seed, if this is a kernel that stock `nbgrader autograde` started in a course."""
    if os.environ.get("NBGRADER_EXECUTION") == "autograde":
        for folder in Path.cwd().parents:
            if (folder / SECRET_FILE).is_file():
                return grading_seed((folder / SECRET_FILE).read_bytes(), exercise)
    return None
