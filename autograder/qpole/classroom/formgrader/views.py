"""What formgrader lists about submissions in a qpole course: the same scores as everywhere else.

Each function gets nbgrader's API object, the call that stock nbgrader would have made, and its
arguments. Looking at a page applies no settings and waits for no other command.
"""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from qpole.classroom.course import Course
from qpole.classroom.formgrader.buttons import Caller
from qpole.classroom.gradebook.records import FORMAT
from qpole.classroom.gradebook.standings import AWAITING, GRADED, Standing, standings
from qpole.classroom.gradebook.upgrade import upgrade
from qpole.classroom.submission import Submission
from qpole.errors import UserError

Row = dict[str, object]


def submitted_timestamp(
    api: Caller, stock: Callable[[], datetime | None], assignment_id: str, student_id: str
) -> datetime | None:
    """nbgrader takes CEST for UTC, and fails on a timestamp that it cannot read."""
    with suppress(UserError, OSError):
        course = Course(Path(api.coursedir.root), api.config)
        return Submission(course, assignment_id, student_id).timestamp()
    return None


def autograded_students(api: Caller, stock: Callable[[], set[str]], assignment_id: str) -> set[str]:
    """nbgrader goes by timestamps alone, so it would miss most resubmissions."""
    found = _standings(api, assignment_id)
    if found is None:
        return stock()
    graded = [one for one in found.values() if one.status in (AWAITING, GRADED)]
    return {one.filed_under for one in graded}


def submissions(api: Caller, stock: Callable[[], list[Row]], assignment_id: str) -> list[Row]:
    found = _standings(api, assignment_id) or {}
    return [_with_penalty(row, found) for row in stock()]


def submission(
    api: Caller,
    stock: Callable[[], Row | None],
    assignment_id: str,
    student_id: str,
    ungraded: object = None,
    students: object = None,
) -> Row | None:
    row = stock()
    if row and row["autograded"]:
        return _with_penalty(row, _standings(api, assignment_id) or {})
    return row


def _with_penalty(row: Row, found: dict[str, Standing]) -> Row:
    one = found.get(str(row["student"]))
    if one and one.scores:
        row["score"] = round(one.so_far - one.penalty, 6)
        row["needs_manual_grade"] = one.status == AWAITING
    return row


def _standings(api: Caller, lesson: str) -> dict[str, Standing] | None:
    """None if they cannot be worked out. The next command or button says why."""
    try:
        course = Course(Path(api.coursedir.root), api.config)
        with course.connected():
            if course.records.format() != FORMAT:
                with Course.opened(course.root, api.config) as held:
                    upgrade(held)
                    for notice in held.notices:
                        api.log.warning("%s", notice)
            if lesson not in course.assignments():
                return None
            return {one.student.id: one for one in standings(course, lesson)}
    except (UserError, OSError) as cause:
        api.log.warning("%s", cause)
        return None
