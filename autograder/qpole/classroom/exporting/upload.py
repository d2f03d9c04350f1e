"""One assignment's final scores, matched to the rows of an LMS's sheet."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import tzinfo

from qpole.classroom.collecting.enrolment import is_anonymous
from qpole.classroom.collecting.identify import Directory
from qpole.classroom.collecting.names import plain_name, resembles
from qpole.classroom.course import Course
from qpole.classroom.gradebook.ledger import Ledger
from qpole.classroom.gradebook.standings import MISSING, Standing, standings
from qpole.classroom.lms.base import GradeSheet, Layout, Row, Target, ask_for_group
from qpole.classroom.lms.times import order_of
from qpole.classroom.sheets import number_in, written
from qpole.errors import UserError

LEFT_OUT = "graded but left out"
_AGAIN = "Download the submissions, and collect again with --sheet"


@dataclass
class Column:
    lesson: str
    target: Target
    grades: dict[Row, str] = field(default_factory=dict)  # as they are to be written
    statuses: Counter[str] = field(default_factory=Counter)
    remarks: list[str] = field(default_factory=list)


def fill(course: Course, lesson: str, lms: Layout, sheet: GradeSheet, target: Target) -> Column:
    """The grades that can go into a column, and why each of the others cannot."""
    column = Column(lesson, target)
    scale = _scale(sheet, column, Ledger(course, lesson).maximum)
    handed_in = [one for one in standings(course, lesson) if one.status != MISSING]
    rows = _rows(handed_in, lms, sheet, Directory(course))
    if handed_in and not rows:
        advice = _why_no_row(handed_in[0], sheet) or "Is it the right sheet?"
        raise UserError(
            f"No row of {sheet.sheet.path.name} matches a submission of {lesson}. {advice}"
        )
    cautions: dict[str, list[str]] = {}
    for one in handed_in:
        student, row = one.student.id, rows.get(one.student.id)
        status = one.status if one.total is None else LEFT_OUT
        if row is None:
            remark = f"{student} has no row of their own in the sheet, so gets no grade."
            column.remarks.append(f"{remark} {_why_no_row(one, sheet)}".strip())
        elif one.total is None:
            if one.penalty is None:
                column.remarks.append(f"{student} has no final score: {one.lateness.doubt}.")
            if old := row.cells[target.column]:
                column.remarks.append(f"{student}: {one.status}, so the sheet's {old} stays.")
        else:
            score = round(one.total * scale, 2)
            zone = course.settings.zone
            if cause := sheet.obstacle(row, target, score) or _outdated(one, row, lms, sheet, zone):
                column.remarks.append(f"{student} is graded; {cause}.")
            else:
                status, text = one.status, written(score)
                comma = sheet.has_decimal_comma(target)
                column.grades[row] = text.replace(".", ",") if comma else text
                if caution := sheet.caution(row, target, score):
                    cautions.setdefault(caution, []).append(student)
        column.statuses[status] += 1
        column.remarks += [f"{student}: {doubt}." for doubt in _doubts_about_group(one, row)]
    column.statuses[MISSING] = len(sheet.rows) - len(rows)
    column.remarks += [f"{caution}: {', '.join(who)}." for caution, who in cautions.items()]
    return column


def _doubts_about_group(one: Standing, row: Row | None) -> list[str]:
    """Why this may be a group's work whose other members get no grade."""
    receipt = one.receipt
    if receipt.group:
        return [] if receipt.teammates else receipt.notes
    if row and receipt.sender and not resembles(row.who.name, receipt.sender):
        return [f"the work has another name. If it is a group's, {ask_for_group(receipt.sender)}"]
    return []


def _scale(sheet: GradeSheet, column: Column, ours: float) -> float:
    """What one of our points is worth in the sheet."""
    target, title = column.target, sheet.sheet.header[column.target.column]
    if target.problem:
        raise UserError(f'The column "{title}" cannot take points: {target.problem}.')
    theirs = number_in(target.maximum)
    if target.maximum and theirs is None:
        raise UserError(
            f'The maximum of the column "{title}" is {target.maximum!r}, which is no clear number. '
            "Write it plainly, as in 1000 or 12.5."
        )
    if not theirs or not ours:
        column.remarks.append(f"Scores are out of {ours:g}: there is no maximum to scale them to.")
        return 1.0
    if theirs != ours:
        column.remarks.append(f"Scores are scaled from {ours:g} points to the sheet's {theirs:g}.")
    return theirs / ours


def _rows(
    handed_in: list[Standing], lms: Layout, sheet: GradeSheet, directory: Directory
) -> dict[str, Row]:
    """By student, the row that is surely theirs, and nobody else's."""
    matched = _by_identity(sheet, directory)
    groups = {plain_name(row.group) for row in sheet.rows.values()} - {""}
    rows = {}
    for one in handed_in:
        student, receipt = one.student.id, one.receipt
        key = receipt.rows.get(student) or ("" if receipt.group else receipt.key)
        row = matched.get(student)
        if key and receipt.source == lms.source and lms.keys_name_rows:
            row = sheet.rows.get(key)
        if row and sheet.one_assignment and receipt.source == lms.source:
            row = row if _is_the_senders(one, row, groups) else None
        if row:
            rows[student] = row
    claims = Counter(rows.values())
    return {student: row for student, row in rows.items() if claims[row] == 1}


def _by_identity(sheet: GradeSheet, directory: Directory) -> dict[str, Row]:
    """By student, the row that has their number, login, address or name."""
    matches = directory.match([row.who for row in sheet.rows.values()], {})
    matched = {matches[row.who].id: row for row in sheet.rows.values() if row.who in matches}
    if not any(directory.with_login(login) for who in matches for login in who.logins):
        # The course's IDs are no logins, so one that has no name beside it is the LMS's number.
        for row in sheet.rows.values():
            person = directory.people.get(row.who.user_id)
            if person and not person.name and not person.lms_user_id and row.who not in matches:
                matched.setdefault(person.id, row)
    return matched


def _is_the_senders(one: Standing, row: Row, groups: set[str]) -> bool:
    """Whether a row bears out the number in a folder's name, which could have been a group's."""
    receipt = one.receipt
    if receipt.group:
        return plain_name(row.group) in ("", plain_name(receipt.group))
    if plain_name(receipt.sender or one.student.name) in groups:
        return False
    if is_anonymous(one.student.id) or (row.who.email and row.who.email == one.student.email):
        return True
    return resembles(row.who.name, receipt.sender or one.student.name)


def _why_no_row(one: Standing, sheet: GradeSheet) -> str:
    if is_anonymous(one.student.id) and not sheet.one_assignment:
        return "The work is anonymous. When the LMS shows the names, download and collect it again."
    if any(row.group for row in sheet.rows.values()) and not one.receipt.group:
        return f"The sheet is for group work. {_AGAIN}."
    return ""


def _outdated(one: Standing, row: Row, lms: Layout, sheet: GradeSheet, zone: tzinfo) -> str:
    """What the sheet says about this work that our score does not yet allow for, if anything."""
    if sheet.is_draft(row):
        return "the sheet lists the work as a draft that was never handed in"
    with suppress(UserError):  # a date that cannot be read says nothing
        extension, known = sheet.extension(row, zone), one.receipt.extension
        if one.penalty and extension and (known is None or extension > known):
            return f"the sheet grants an extension that is not yet counted. {_AGAIN}"
        time = sheet.submitted_at(row, zone)
        if (
            time
            and one.receipt.source == lms.source
            and 0 < one.receipt.order < order_of(time, zone)
        ):
            return f"the sheet shows a later submission. {_AGAIN}"
    return ""
