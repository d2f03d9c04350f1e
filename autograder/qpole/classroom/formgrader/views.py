"""What formgrader lists in a qpole course: the same scores as everywhere else.

Each function gets nbgrader's API object, the call that stock nbgrader would have made, and its
arguments. Looking at a page applies no settings and waits for no other command.
"""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from statistics import mean

from qpole.classroom.course import Course
from qpole.classroom.formgrader.buttons import Caller
from qpole.classroom.gradebook.records import FORMAT
from qpole.classroom.gradebook.standings import AWAITING, Standing, standings
from qpole.classroom.gradebook.upgrade import upgrade
from qpole.classroom.submission import Submission
from qpole.errors import UserError

Row = dict[str, object]
Rows = Callable[[], list[Row]]
OneRow = Callable[[], Row | None]
Graded = dict[str, Standing]  # by student, for those whose work has been graded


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
    graded = _graded(api, assignment_id).get(assignment_id)
    return stock() if graded is None else {one.filed_under for one in graded.values()}


def assignment(
    api: Caller, stock: OneRow, assignment_id: str, *_: object, **__: object
) -> Row | None:
    row = stock()
    if row and row["num_submissions"]:
        _set_average(row, _graded(api, assignment_id).get(assignment_id))
    return row


def notebooks(api: Caller, stock: Rows, assignment_id: str) -> list[Row]:
    rows, graded = stock(), _graded(api, assignment_id).get(assignment_id)
    for row in rows:
        _set_average(row, graded, str(row["name"]))
    return rows


def submissions(api: Caller, stock: Rows, assignment_id: str) -> list[Row]:
    graded = _graded(api, assignment_id).get(assignment_id, {})
    return [_with_score(row, graded) for row in stock()]


def submission(
    api: Caller, stock: OneRow, assignment_id: str, *_: object, **__: object
) -> Row | None:
    row = stock()
    if row and (row["autograded"] or not row["submitted"]):  # a teammate may have sent it
        return _with_score(row, _graded(api, assignment_id).get(assignment_id, {}))
    return row


def notebook_submissions(
    api: Caller, stock: Rows, assignment_id: str, notebook_id: str
) -> list[Row]:
    """Work that is not graded is left out, since the gradebook has an earlier attempt's scores."""
    graded = _graded(api, assignment_id).get(assignment_id)
    if graded is None:
        return stock()
    return [_with_score(row, graded, notebook_id) for row in stock() if row["student"] in graded]


def student_notebooks(api: Caller, stock: Rows, student_id: str, assignment_id: str) -> list[Row]:
    graded = _graded(api, assignment_id).get(assignment_id, {})
    return [_with_score(row, graded, str(row["name"])) for row in stock()]


def students(api: Caller, stock: Rows) -> list[Row]:
    return _with_totals(api, stock())


def student(api: Caller, stock: OneRow, *_: object, **__: object) -> Row | None:
    row = stock()
    return _with_totals(api, [row])[0] if row else None


def _with_score(row: Row, graded: Graded, notebook: str = "") -> Row:
    if one := graded.get(str(row["student"])):
        row["score"] = one.after_penalty(notebook)
        if not notebook:
            row["needs_manual_grade"] = one.status == AWAITING
    return row


def _set_average(row: Row, graded: Graded | None, notebook: str = "") -> None:
    if graded is not None:
        row["average_score"] = mean([one.after_penalty(notebook) for one in graded.values()] or [0])


def _with_totals(api: Caller, rows: list[Row]) -> list[Row]:
    if lessons := _graded(api).values():
        for row in rows:
            theirs = (graded.get(str(row["id"])) for graded in lessons)
            row["score"] = round(sum(one.after_penalty() for one in theirs if one), 6)
    return rows


def _graded(api: Caller, only: str = "") -> dict[str, Graded]:
    """By assignment. Empty if it cannot be worked out; the next command or button says why."""
    try:
        course = Course(Path(api.coursedir.root), api.config)
        with course.connected():
            if course.records.format() != FORMAT:
                with Course.opened(course.root, api.config) as held:
                    upgrade(held)
                    for notice in held.notices:
                        api.log.warning("%s", notice)
            return {
                lesson: {one.student.id: one for one in standings(course, lesson) if one.is_graded}
                for lesson in course.assignments()
                if only in ("", lesson)
            }
    except (UserError, OSError) as cause:
        api.log.warning("%s", cause)
        return {}
