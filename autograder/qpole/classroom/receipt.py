"""What collecting learned about a submission, beyond its files."""

from datetime import datetime

import msgspec

from qpole.classroom.course import Course, write_whole


class Receipt(msgspec.Struct, kw_only=True):
    """Work that was put into `submitted/` by other means has an empty receipt."""

    format: int = 1
    source: str = ""  # the LMS, or "folder"
    key: str = ""  # what the source calls the sender
    digest: str = ""  # of the files
    order: int = 0  # the LMS's number for the upload, if it has one
    late: bool = False  # the LMS says so, but not by how much
    extension: datetime | None = None  # a later deadline that the LMS granted, in UTC
    draft: bool = False  # uploaded, but never handed in
    teammates: list[str] = []  # the other students who get this submission's mark
    notes: list[str] = []
    refused: list[str] = []  # files that were not taken in, each with its cause
    earlier: list[str | None] = []  # the digests of earlier attempts


def read_receipt(course: Course, lesson: str, student: str) -> Receipt:
    path = course.root / ".qpole" / "receipts" / lesson / f"{student}.json"
    return msgspec.json.decode(path.read_bytes(), type=Receipt) if path.exists() else Receipt()


def write_receipt(course: Course, lesson: str, student: str, receipt: Receipt) -> None:
    path = course.root / ".qpole" / "receipts" / lesson / f"{student}.json"
    write_whole(path, msgspec.json.encode(receipt).decode())
