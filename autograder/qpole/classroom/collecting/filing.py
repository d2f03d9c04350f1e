"""Changing one student's submission whole, or not at all.

New files are written aside first. A journal then lists the moves that put them in place, and is
deleted after the last. A journal that is still there belongs to a change that was cut short, and
that change is undone.
"""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import msgspec
from nbgrader.api import Assignment, SubmittedAssignment
from sqlalchemy import select

from qpole.classroom.course import Course, write_whole
from qpole.classroom.gradebook.log import MarkLog
from qpole.classroom.gradebook.results import History, Result


class _Journal(msgspec.Struct):
    lesson: str
    moves: list[tuple[str, str]] = []  # relative to the course; no destination exists beforehand
    marks: tuple[str, str] | None = None  # the students whom the marks go from and to


class Filing:
    """The steps of one change. None is taken until the block of `filing` ends."""

    def __init__(self, course: Course, lesson: str) -> None:
        self.course, self.journal = course, _Journal(lesson)
        self._aside = (_staging(course) / str(number) for number in count())

    def put_file(self, target: Path, content: bytes) -> None:
        staged = next(self._aside)
        staged.write_bytes(content)
        self.discard(target)
        self.move(staged, target)

    def put_folder(self, target: Path, contents: Mapping[str, bytes]) -> None:
        staged = next(self._aside)
        staged.mkdir()
        for name, content in contents.items():
            (staged / name).parent.mkdir(parents=True, exist_ok=True)
            (staged / name).write_bytes(content)
        self.move(staged, target)

    def discard(self, path: Path) -> None:
        self.move(path, next(self._aside))

    def move(self, source: Path, target: Path) -> None:
        """Move a file or a folder, if it is there."""
        if source.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            root = self.course.root
            self.journal.moves.append(
                (os.path.relpath(source, root), os.path.relpath(target, root))
            )

    def move_marks(self, source: str, target: str) -> None:
        self.journal.marks = (source, target)


@contextmanager
def filing(course: Course, lesson: str) -> Iterator[Filing]:
    _staging(course).mkdir()
    try:
        change = Filing(course, lesson)
        yield change
        if change.journal.moves:
            write_whole(_journal(course), msgspec.json.encode(change.journal))
            for source, target in change.journal.moves:
                shutil.move(course.root / source, course.root / target)
            if change.journal.marks:
                _move_marks(course, lesson, *change.journal.marks)
            _journal(course).unlink()
    finally:
        undo_unfinished(course)


def undo_unfinished(course: Course) -> None:
    """Undo a change that was cut short, if there is one, and clear what was written aside."""
    if _journal(course).exists():
        journal = msgspec.json.decode(_journal(course).read_bytes(), type=_Journal)
        if journal.marks:
            course.db.rollback()
            _move_marks(course, journal.lesson, journal.marks[1], journal.marks[0])
        for source, target in reversed(journal.moves):
            if (course.root / target).exists() and not (course.root / source).exists():
                shutil.move(course.root / target, course.root / source)
        _journal(course).unlink()
    if _staging(course).exists():
        shutil.rmtree(_staging(course))


def graded_submission(course: Course, lesson: str, student: str) -> SubmittedAssignment | None:
    rows = select(SubmittedAssignment).join(Assignment).where(Assignment.name == lesson)
    return course.db.scalar(rows.where(SubmittedAssignment.student_id == student))


def _move_marks(course: Course, lesson: str, source: str, target: str) -> None:
    submission = graded_submission(course, lesson, source)
    if submission is None or graded_submission(course, lesson, target):
        return
    submission.student_id = target
    for kind in (Result, History, MarkLog):
        course.records.put(course.records.get(kind, lesson, source) or kind(), lesson, target)
        course.records.put(kind(), lesson, source)
    course.db.commit()


def _staging(course: Course) -> Path:
    return course.private / "collecting"


def _journal(course: Course) -> Path:
    return course.private / "collecting.json"
