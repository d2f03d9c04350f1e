"""The file of marks that a marking page saves."""

import hmac
import json
from datetime import datetime
from pathlib import Path
from typing import Annotated

import msgspec

from qpole.classroom.course import Course
from qpole.errors import UserError

KIND, FORMAT = "qpole marks", 1
MAX_BYTES = 50 * 2**20


class Before(msgspec.Struct):
    """What the gradebook held when the page was written."""

    score: float | None = None
    comment: str = ""
    logged: Annotated[int, msgspec.Meta(ge=0)] = 0  # the log's entries on this answer


class Mark(msgspec.Struct):
    question: str  # the cell's key
    answer: str  # its digest
    who: list[str]  # the code of each submission that had this answer
    was: Before
    score: Annotated[float, msgspec.Meta(ge=0, le=1e9)]
    out_of: Annotated[float, msgspec.Meta(gt=0, le=1e9)]
    by: Annotated[str, msgspec.Meta(min_length=1, max_length=200)]
    at: Annotated[datetime, msgspec.Meta(tz=True)]
    ticks: list[str] = []  # the ids of rubric items
    typed: bool = False  # the score, so that it need not follow from the ticks
    comment: str = ""

    def __post_init__(self) -> None:
        if self.score > self.out_of:
            raise ValueError(f"a score of {self.score:g} is above its maximum, {self.out_of:g}")
        self.by, self.comment = (
            text.encode(errors="replace").decode().strip() for text in (self.by, self.comment)
        )


class MarksFile(msgspec.Struct):
    format: int
    course: str
    assignment: str
    marks: list[Mark]
    drafts: int = 0  # answers that the marker began, and did not confirm


def code_for(course: Course, *names: str) -> str:
    """Stands for the course, or for a student in one question, and tells a marker nothing."""
    return hmac.digest(course.secret, json.dumps(["marking", *names]).encode(), "sha256")[:6].hex()


def read_marks(course: Course, path: Path) -> MarksFile:
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path.name} is larger than the limit of {MAX_BYTES // 2**20} MB.")
    advice = 'The file to send comes from the button "Save marks" on the marking page.'
    try:
        data = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        raise UserError(f"{path.name} is not a file of marks, or is cut off. {advice}") from None
    if not isinstance(data, dict) or data.get("kind") != KIND:
        raise UserError(f"{path.name} is not a file of marks. {advice}")
    if isinstance(data.get("format"), int) and data["format"] > FORMAT:
        raise UserError(f"{path.name} was written by a newer version of qpole. Upgrade qpole.")
    try:
        marks = msgspec.convert(data, MarksFile)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise UserError(f"{path.name} is damaged: {error}. Have it saved again.") from None
    if marks.course != code_for(course):
        raise UserError(f"{path.name} holds the marks of another course.")
    return marks
