"""Sends `nbgrader autograde` and formgrader's button through qpole's grader.

nbgrader's preprocessors run too late for that: before them it has already skipped a renamed
notebook, or failed on a damaged one. So this wraps `Autograde.start`, which both of them call.
"""

import logging
from fnmatch import fnmatchcase
from pathlib import Path

from nbgrader.converters import Autograde, NbGraderException
from nbgrader.utils import temp_attrs

_stock_start = Autograde.start


def install() -> None:
    Autograde.start = _start


def _start(self: Autograde) -> None:
    from qpole.classroom import settings
    from qpole.classroom.grading import grade
    from qpole.classroom.setup import open_course
    from qpole.errors import Refusal
    from qpole.exercises import LESSONS

    layout = self.coursedir
    if not Path(layout.root, settings.FILE).exists():  # one server can hold several courses
        return _stock_start(self)
    try:
        with open_course(Path(layout.root), self.config) as course:
            names = [assignment.name for assignment in course.gradebook.assignments]
            asked = [name for name in names if fnmatchcase(name, layout.assignment_id)]
            excluded = layout.student_id_exclude.split(",")
            enrolled = {student.id for student in course.gradebook.students}

            def wanted(student: str) -> bool:
                allowed = student not in excluded and (self.create_student or student in enrolled)
                return allowed and fnmatchcase(student, layout.student_id)

            ours = [name for name in asked if name in LESSONS]
            summary = grade(course, ours, wanted, force=self.force)
    except Refusal as refusal:
        self.log.error("%s", refusal)
        raise NbGraderException(str(refusal)) from None
    if ours:
        self.log.log(logging.WARNING if summary.attention else logging.INFO, "%s", summary)
    for name in [name for name in asked if name not in ours] if asked else [layout.assignment_id]:
        self.log.warning("%s is not a qpole lesson, so nbgrader runs it, unconfined.", name)
        with temp_attrs(layout, assignment_id=name):
            _stock_start(self)
