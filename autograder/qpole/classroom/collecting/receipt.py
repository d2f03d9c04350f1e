"""What collecting learned about a submission, beyond its files."""

from datetime import datetime
from pathlib import Path

import msgspec

from qpole.classroom.course import Course
from qpole.classroom.versioned import read_versioned

FORMAT = 2


class Receipt(msgspec.Struct, kw_only=True):
    """Work that was put into `submitted/` by other means has an empty receipt."""

    format: int = FORMAT
    source: str = ""  # the LMS, or "folder"
    key: str = ""  # what the source calls the sender
    sender: str = ""  # the name that the source gives them
    digest: str = ""  # of the files' contents
    names: list[str] = []  # of the files
    order: int = 0  # the LMS's number or time for the upload, if it has one; higher is later
    late: bool = False  # the LMS says so, but not by how much
    on_time: list[str] = []  # the digests of earlier attempts' folders that had no such mark
    collected: datetime | None = None  # in UTC
    zone: str = ""  # in which the LMS's times were read, if it gave any
    extension: datetime | None = None  # a later deadline that the LMS granted, in UTC
    draft: bool = False  # uploaded, but never handed in
    group: str = ""  # its name, if this is group work
    teammates: list[str] = []  # the other students who get this submission's mark
    rows: dict[str, str] = {}  # by student: the key of their row in the LMS's sheet, if known
    reply_to: list[str] = []  # where the LMS looks for this work's feedback, in a zip
    notes: list[str] = []
    refused: list[str] = []  # files that were not taken in, each with its cause
    earlier: list[str | None] = []  # the digests of earlier attempts


def receipt_path(course: Course, lesson: str, student: str) -> Path:
    return course.private / "receipts" / lesson / f"{student}.json"


def read_receipt(course: Course, lesson: str, student: str) -> Receipt:
    path = receipt_path(course, lesson, student)
    return read_versioned(path, Receipt, FORMAT) if path.exists() else Receipt()


def read_receipts(course: Course, lesson: str) -> dict[str, Receipt]:
    """The receipt of each submission, by student."""
    return {student: read_receipt(course, lesson, student) for student in course.submitters(lesson)}
