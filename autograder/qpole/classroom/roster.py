"""`qpole course roster`: who is in the class."""

import re
import unicodedata
from dataclasses import asdict
from pathlib import Path

from nbgrader.api import Student

from qpole.classroom.course import Course
from qpole.classroom.lms import is_canvas_header
from qpole.classroom.sheets import plain_name, read_sheet
from qpole.classroom.standings import Person, people
from qpole.errors import Refusal

# Each in order of preference.
ID = (
    *("id", "student id", "username", "user id", "login", "login id", "sis login id", "net id"),
    *("id number", "student number", "student no", "sis user id"),
)
EMAIL = ("email", "email address", "mail")
FIRST = ("first name", "given name", "given names", "forename", "first")
LAST = ("last name", "surname", "family name", "last")
FULL = ("name", "full name", "student name", "student")
LMS = ("lms user id", "lms id", "canvas id", "canvas user id")
CANVAS_ONLY = {"pointspossible", "sisuserid", "sisloginid"}
_SAFE_ID = re.compile(r"(?!\.)[^\x00-\x1f/\\:*?\"<>|\[\]]{1,100}(?<![. ])")


def is_safe_id(student: str) -> bool:
    """Whether an id can be a folder's name on any system, and is no pattern to nbgrader."""
    return bool(_SAFE_ID.fullmatch(student)) and len(student.encode(errors="replace")) < 200


def read_roster(path: Path) -> list[Person]:
    keys = set(map(plain_name, (*ID, *EMAIL)))
    sheet = read_sheet(
        path, lambda row, _: not keys.isdisjoint(map(plain_name, row)), "an ID or an Email column"
    )
    # Many a roster has a Section column, but only Canvas's has these beside it.
    marks = map(plain_name, [*sheet.header, *(cell for row in sheet.rows[:3] for cell in row)])
    canvas = is_canvas_header(sheet.header) and not CANVAS_ONLY.isdisjoint(marks)
    columns = {
        names: [at for n in names if (at := sheet.column(n)) is not None]
        for names in (ID, EMAIL, FIRST, LAST, FULL, LMS)
    }
    # An LMS often leaves its ID column empty. Half-filled is a mistake, and is reported below.
    filled = [at for at in columns[ID] + columns[EMAIL] if any(row[at] for row in sheet.rows)]
    found: dict[str, Person] = {}
    for row, line in zip(sheet.rows, sheet.lines):
        row = [unicodedata.normalize("NFC", cell) for cell in row]
        value = {names: row[ats[0]] if ats else "" for names, ats in columns.items()}
        student, where = row[filled[0]] if filled else "", f"{path.name}, line {line}"
        if any("\n" in cell or "\r" in cell for cell in (student, *value.values())):
            raise Refusal(f"{where}: a name runs over several lines. Is a quote left open?")
        if canvas and not student and not found:
            continue  # Points Possible, Manual Posting
        if not student:
            raise Refusal(f"{where}: this row has no ID.")
        if re.fullmatch(r"\d[.,]\d+E\+\d+", student):
            raise Refusal(
                f"{where}: a spreadsheet has rounded the ID to {student}. Save IDs as text."
            )
        if not is_safe_id(student):
            raise Refusal(
                f"{where}: {student!r} cannot be an ID, which must serve as a folder's name."
            )
        first, last = split_name(value[FULL])
        if value[FIRST] or value[LAST]:
            first = value[FIRST] or (value[FULL] if value[LAST] not in value[FULL] else first)
            last = value[LAST]
        lms_id = student if canvas else value[LMS]
        person = Person(student, first or None, last or None, value[EMAIL] or None, lms_id or None)
        if found.setdefault(student.casefold(), person) != person:
            raise Refusal(
                f"{where}: the ID {student} is already on an earlier line, with other details."
            )
    if not found:
        raise Refusal(f"{path.name} has a header, but no students.")
    return list(found.values())


def split_name(name: str) -> tuple[str, str]:
    if "," in name:
        last, _, first = name.partition(",")
    else:
        first, _, last = name.rpartition(" ")
    return first.strip(), last.strip()


def enrol(course: Course, roster: list[Person]) -> None:
    """Add students, or update them. A blank never erases what the gradebook knows."""
    spelled = {student.casefold(): student for student in people(course)}
    known = {student.id: student for student in course.gradebook.students}
    for person in roster:
        name = spelled.get(person.id.casefold(), person.id)
        student = known.get(name) or Student(id=name)
        for field, value in asdict(person).items():
            if value and field != "id":
                setattr(student, field, value)
        course.gradebook.db.add(student)
    course.gradebook.db.commit()


def load_roster(course: Course, path: Path) -> str:
    roster = read_roster(path)
    enrol(course, roster)
    listed = {person.id.casefold() for person in roster}
    others = [student for student in people(course) if student.casefold() not in listed]
    kept = f"\nIn the gradebook but not on this roster, and kept: {', '.join(others)}"
    return f"{len(roster)} students loaded." + kept * bool(others)
