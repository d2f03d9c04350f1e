"""`qpole course export`: grades as a CSV. Only a final score is ever written as a number."""

from collections import Counter
from pathlib import Path

from qpole.classroom.collecting.enrolment import read_class_list, without_stand_ins
from qpole.classroom.course import Course, write_whole
from qpole.classroom.exporting.targets import choose_targets
from qpole.classroom.exporting.upload import Column, fill
from qpole.classroom.gradebook.ledger import Ledger
from qpole.classroom.gradebook.standings import standings
from qpole.classroom.lms import read_grade_sheet
from qpole.classroom.lms.base import GradeSheet, Row
from qpole.classroom.sheets import write_sheet, written
from qpole.errors import UserError, counted, printable

COLUMNS = (
    *("assignment", "student_id", "last_name", "first_name", "email", "status", "score"),
    *("max_score", "points_so_far", "late_penalty", "note"),
)


def export_plain(course: Course, lessons: list[str], output: Path) -> str:
    rows, statuses = [list(COLUMNS)], Counter[str]()
    class_list = read_class_list(course)
    for lesson in lessons:
        maximum = Ledger(course, lesson).maximum
        for one in without_stand_ins(course, standings(course, lesson)):
            person = one.student
            student = class_list.written_id(person.id)
            who = [student, person.last_name or "", person.first_name or "", person.email or ""]
            so_far, penalty = (one.so_far, one.penalty) if one.is_graded else (None, None)
            numbers = map(written, (one.total, maximum, so_far, penalty))
            rows.append([lesson, *who, one.status, *numbers, "; ".join(one.remarks())])
            statuses[one.status] += 1
    write_sheet(output, rows)
    return f"Wrote {output}: {_tally(statuses)}."


def export_into(
    course: Course, lessons: list[str], path: Path, column: str | None, output: Path
) -> str:
    """Write what to upload to the LMS whose sheet is at `path`: our final scores, and no more."""
    lms, sheet = read_grade_sheet(path)
    if output.exists() and output.samefile(path):
        raise UserError(f"The upload would replace {path.name}. Choose another name with -o.")
    started = [lesson for lesson in lessons if course.submitters(lesson)] or lessons
    targets = choose_targets(sheet, started, column)
    columns, lines = [], []
    for lesson in started:
        target = targets.get(lesson)
        if target is None:
            lines.append(f"{lesson}: no column is clearly its own. Choose one with --column.")
            continue
        try:
            filled = fill(course, lesson, lms, sheet, target)
        except UserError as cause:
            if len(targets) == 1:
                raise
            lines.append(f"{lesson}: left out. {cause}")
            continue
        columns.append(filled)
        title = sheet.sheet.header[target.column]
        lines.append(f'{lesson}, in the column "{title}": {_tally(filled.statuses)}')
        lines += [f"  {remark}" for remark in filled.remarks]
    if not columns:
        raise UserError("\n".join(map(printable, ["Nothing was written.", *lines])))
    wrote = _write_uploads(sheet, columns, output, course.lessons())
    return "\n".join(map(printable, [*wrote, *lines, sheet.steps]))


def _write_uploads(
    sheet: GradeSheet, columns: list[Column], output: Path, lessons: list[str]
) -> list[str]:
    """Write one file for each set of students, so that no grade cell is blank or stale.

    An importer takes every cell for a grade: a blank would erase one, and an old one undo a change.
    """
    alike: dict[frozenset[Row], list[Column]] = {}
    for column in [column for column in columns if column.grades] or columns:
        alike.setdefault(frozenset(column.grades), []).append(column)
    extra = {lesson: output.with_stem(f"{output.stem}-{lesson}") for lesson in lessons}
    for path in extra.values():  # from an earlier export, and easily uploaded by mistake
        if path.exists() and not path.samefile(sheet.sheet.path):
            path.unlink()
    lines: list[str] = []
    for students, together in alike.items():
        path = extra[together[0].lesson] if lines else output
        rows = []
        for row in sheet.rows.values():
            if row in students:
                grades = {column.target.column: column.grades[row] for column in together}
                rows.append([grades.get(at, cell) for at, cell in enumerate(row.cells)])
        kept = sheet.upload_columns([column.target.column for column in together])
        write_whole(path, sheet.upload(kept, rows))
        names = ", ".join(column.lesson for column in together)
        lines.append(f"Wrote {path}: {names} for {counted(len(rows), 'student')}.")
    if len(lines) > 1:
        lines.append("Upload each of them. In one file, a blank cell could erase a grade.")
    return lines


def _tally(statuses: Counter[str]) -> str:
    counts = [f"{number} {status}" for status, number in sorted(statuses.items()) if number]
    return ", ".join(counts) or "no students"
