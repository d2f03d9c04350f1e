"""The class: students in the gradebook, and what the roster says that has no place there."""

import re
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

import msgspec
from nbgrader.api import Student

from qpole.classroom.course import Course, drafted
from qpole.classroom.gradebook.standings import MISSING, Person, Standing
from qpole.classroom.versioned import read_versioned

FORMAT = 1
ANONYMOUS = "anonymous-"  # starts the ID of a student whose name the LMS hides


class Listing(msgspec.Struct, kw_only=True):
    """A student's line on the roster."""

    id: str  # as the roster writes it
    logins: list[str] = []  # their other IDs and usernames
    groups: list[str] = []


class ClassList(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    listed: dict[str, Listing] = {}  # by the student's ID in the course
    added: set[str] = set()  # students whom `collect` met, and no roster has named

    def written_id(self, student: str) -> str:
        """A student's ID as the roster writes it."""
        return self.listed[student].id if student in self.listed else student


def _path(course: Course) -> Path:
    return course.private / "roster.json"


def read_class_list(course: Course) -> ClassList:
    path = _path(course)
    return read_versioned(path, ClassList, FORMAT) if path.exists() else ClassList()


def without_stand_ins(course: Course, everyone: list[Standing]) -> list[Standing]:
    """Leave out the anonymous IDs that stand for students in other assignments."""
    listed = read_class_list(course).listed
    return [
        one
        for one in everyone
        if one.status != MISSING or one.student.id in listed or not is_anonymous(one.student.id)
    ]


def is_anonymous(student: str) -> bool:
    # Courses of format 1 filed blind marking under Moodle's own word for it.
    return student.startswith(ANONYMOUS) or bool(re.fullmatch(r"participant(-\d+)?", student))


def enrol(course: Course, roster: Iterable[Person], class_list: ClassList) -> None:
    """Add students, or update them. A blank never erases what the gradebook knows."""
    known = {student.id: student for student in course.gradebook.students}
    for person in roster:
        student = known.get(person.id) or Student(id=person.id)
        for field, value in asdict(person).items():
            if value:
                setattr(student, field, value)
        course.db.add(student)
    with drafted(_path(course), msgspec.json.encode(class_list, order="deterministic")):
        course.db.commit()
