"""`qpole course export`: grades as a CSV. Only a final score is ever written as a number."""

import re
from collections import Counter
from pathlib import Path

from qpole.classroom.course import Course
from qpole.classroom.lms import (
    CanvasSheet,
    GradeSheet,
    MoodleSheet,
    Target,
    number_in,
    read_lms_sheet,
)
from qpole.classroom.sheets import write_sheet
from qpole.classroom.standings import MISSING, Standing, standings, worth
from qpole.errors import Refusal, printable

COLUMNS = (
    *("assignment", "student_id", "last_name", "first_name", "email", "status", "score"),
    *("max_score", "points_so_far", "late_penalty", "note"),
)


def export_plain(course: Course, lessons: list[str], output: Path) -> str:
    rows, statuses = [list(COLUMNS)], Counter[str]()
    for lesson in lessons:
        maximum = sum(worth(course, lesson).values())
        for one in standings(course, lesson):
            person, marked = one.student, bool(one.scores)
            numbers = [
                one.total,
                maximum,
                one.so_far if marked else None,
                one.penalty if marked else None,
            ]
            who = [person.id, person.last_name or "", person.first_name or "", person.email or ""]
            rows.append(
                [lesson, *who, one.status, *map(_written, numbers), "; ".join(one.remarks())]
            )
            statuses[one.status] += 1
    write_sheet(output, rows)
    return f"Wrote {output}: {_tally(statuses)}."


def export_into(
    course: Course, lessons: list[str], path: Path, column: str | None, output: Path
) -> str:
    """Fill in the downloaded sheet. A cell with no final score is left as it is."""
    lms = read_lms_sheet(path)
    started = [lesson for lesson in lessons if course.submitters(lesson)] or lessons
    if len(started) > 1 and (column or isinstance(lms, MoodleSheet)):
        raise Refusal(f"Name the assignment that this sheet is for: {', '.join(started)}.")
    chosen = lms.column_called(column) if column else None
    targets = {lesson: lms.target(lesson, chosen) for lesson in started}
    if not any(targets.values()):
        raise Refusal(
            f"It is not clear which column of {path.name} is for {', '.join(started)}. "
            f"Name the assignment, and choose with --column from: {', '.join(lms.sheet.header)}."
        )
    lines = [f"Wrote {output}."]
    for lesson, target in targets.items():
        lines += (
            _fill(course, lesson, lms, target)
            if target
            else [f"{lesson}: the sheet has no column for it"]
        )
    write_sheet(output, [lms.sheet.header, *lms.sheet.rows], lms.sheet.separator)
    return "\n".join(map(printable, lines))


def _fill(course: Course, lesson: str, lms: GradeSheet, target: Target) -> list[str]:
    maximum, theirs = sum(worth(course, lesson).values()), number_in(target.maximum)
    title = lms.sheet.header[target.column]
    if target.maximum and theirs is None:
        raise Refusal(f"The maximum of the column {title} is {target.maximum!r}, not a number.")
    scale = theirs / maximum if theirs and maximum else 1.0
    comma = re.search(r",\d*$", target.maximum)
    lines, statuses = [], Counter[str]()
    if scale != 1:
        lines.append(f"  Scores are scaled from {maximum:g} points to the sheet's {theirs:g}.")
    elif not theirs:
        lines.append(f"  The sheet gives no maximum, so scores are out of {maximum:g}.")
    handed_in = [one for one in standings(course, lesson) if one.status != MISSING]
    rows = [_row_of(one, lms) for one in handed_in]
    if handed_in and not any(rows):
        raise Refusal(
            f"No row of {lms.sheet.path.name} matches a submission of {lesson}. Is it its sheet?"
        )
    claims = Counter(map(id, rows))
    for one, row in zip(handed_in, rows):
        if row is None or claims[id(row)] > 1:
            lines.append(
                f"  {one.student.id} has no row of their own in the sheet, so gets no grade."
            )
            continue
        statuses[one.status] += 1
        if one.total is not None and row[target.column].upper() != "EX":  # Canvas's "excused"
            score = _written(round(one.total * scale, 2))
            row[target.column] = score.replace(".", ",") if comma else score
        elif row[target.column]:
            lines.append(
                f"  {one.student.id} is {one.status}; the sheet's {row[target.column]} stays."
            )
    statuses[MISSING] = len(lms.students) - statuses.total()
    return [f'{lesson}, in the column "{title}": {_tally(statuses)}', *lines]


def _row_of(one: Standing, lms: GradeSheet) -> list[str] | None:
    person = one.student
    if one.receipt.source == lms.source:
        return lms.students.get(one.receipt.key)
    if isinstance(lms, CanvasSheet) and person.lms_user_id:
        return lms.students.get(person.lms_user_id)
    return lms.row_holding(person.email) or lms.row_holding(person.id)


def _written(number: float | None) -> str:
    return "" if number is None else f"{number:.10g}"


def _tally(statuses: Counter[str]) -> str:
    return (
        ", ".join(f"{n} {status}" for status, n in sorted(statuses.items()) if n) or "no students"
    )
