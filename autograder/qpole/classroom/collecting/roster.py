"""`qpole course roster`: who is in the class."""

import re
import unicodedata
from dataclasses import dataclass, replace
from pathlib import Path

from qpole.classroom.collecting.enrolment import Listing, enrol, is_anonymous
from qpole.classroom.collecting.identify import Directory, Identity, Index, may_be_called
from qpole.classroom.collecting.names import course_id, is_safe_id, plain_name, split_name
from qpole.classroom.course import Course
from qpole.classroom.gradebook.standings import Person
from qpole.classroom.lms import moodle_words, sheet_kind
from qpole.classroom.lms.base import GradeSheet
from qpole.classroom.lms.canvas import CanvasSheet
from qpole.classroom.sheets import Sheet, id_in, read_sheet, require_one_line
from qpole.errors import UserError, counted, printable

# Each in order of preference.
ID = (
    *("id", "student id", "username", "user id", "login", "login id", "sis login id", "net id"),
    *("id number", "student number", "student no", "sis user id", "orgdefinedid"),
    *moodle_words.LOGINS,
)
EMAIL = (
    *("email", "email address", "mail", "E-Mail-Adresse", "adresse de courriel", "courriel"),
    *("dirección de correo", "correo electrónico", "endereço de email", "indirizzo email"),
    "e-mailadres",
)
FIRST = (
    *("first name", "given name", "given names", "forename", "first"),
    *("Vorname", "prénom", "nombre", "nome", "voornaam"),
)
LAST = (
    *("last name", "surname", "family name", "last", "Nachname", "nom de famille", "nom"),
    *("apellido(s)", "apellido", "sobrenome", "cognome", "achternaam"),
)
FULL = ("name", "student name", "student", *moodle_words.FULL_NAME)
LMS = ("lms user id", "lms id", "canvas id", "canvas user id")
GROUPS = (*moodle_words.GROUP, "group name", "team", "team name", "project group")
GROUP_LISTS = ("groups", "Gruppen", "groupes", "grupos", "gruppi", "groepen")  # with commas
CANVAS_ONLY = {"pointspossible", "sisuserid", "sisloginid"}


@dataclass
class Line:
    """A student, as one line of the roster gives them."""

    person: Person
    listing: Listing
    lists_groups: bool  # if not, the groups from an earlier roster stay


def read_roster(path: Path) -> list[Line]:
    keys = set(map(plain_name, (*ID, *EMAIL)))

    def is_header(row: list[str], following: list[str]) -> bool:
        return not keys.isdisjoint(map(plain_name, row)) or bool(sheet_kind(row, following))

    sheet = read_sheet(path, is_header, "an ID or an Email column")
    sheet.rows = [[unicodedata.normalize("NFC", cell) for cell in row] for row in sheet.rows]
    grade_sheet, table = _as_grade_sheet(sheet), _Table(sheet)
    found: dict[str, Line] = {}
    for cells, number in zip(sheet.rows, sheet.lines):
        where = f"{path.name}, line {number}"
        who = table.identity(cells) if grade_sheet is None else _known(grade_sheet, cells, where)
        if who is None:
            continue
        line = table.line(who, cells, where)
        earlier = found.setdefault(line.person.id.casefold(), line)
        if (earlier.person, earlier.listing.id) != (line.person, line.listing.id):
            raise UserError(
                f"{where}: the ID {who.new_id} is already on an earlier line, with other details."
            )
        # A student may have one line for each of their groups.
        earlier.listing.groups = list(dict.fromkeys(earlier.listing.groups + line.listing.groups))
    if not found:
        raise UserError(f"{path.name} has a header, but no students.")
    return list(found.values())


def _as_grade_sheet(sheet: Sheet) -> GradeSheet | None:
    kind = sheet_kind(sheet.header, sheet.rows[0] if sheet.rows else [])
    # Many a roster has a Section column, but only Canvas's has these beside it.
    marks = map(plain_name, [*sheet.header, *(cell for row in sheet.rows[:3] for cell in row)])
    if kind is None or (kind is CanvasSheet and CANVAS_ONLY.isdisjoint(marks)):
        return None
    grade_sheet = kind(sheet)
    return None if grade_sheet.one_assignment and not grade_sheet.targets() else grade_sheet


def _known(grade_sheet: GradeSheet, cells: list[str], where: str) -> Identity | None:
    row = grade_sheet.student_in(cells, where)
    if row is None:
        return None
    who = row.who
    return replace(who, new_id=who.new_id or next(iter(who.logins), who.email))


class _Table:
    """The columns of a roster."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        # An LMS often leaves its ID column empty. Half-filled is a mistake, and is reported.
        columns = (at for title in (*ID, *EMAIL) if (at := sheet.column(title)) is not None)
        self.ids = [at for at in dict.fromkeys(columns) if any(row[at] for row in sheet.rows)]
        self.lists_groups = sheet.column(*GROUPS, *GROUP_LISTS) is not None

    def identity(self, cells: list[str]) -> Identity:
        ids = [cells[at].removeprefix("#") for at in self.ids] or [""]
        return Identity(logins=tuple(filter(None, ids[1:])), new_id=ids[0])

    def line(self, who: Identity, cells: list[str], where: str) -> Line:
        first, last, full, email, user_id = (
            self.sheet.cell(cells, *titles) for titles in (FIRST, LAST, FULL, EMAIL, LMS)
        )
        require_one_line((who.new_id, first, last, full, email, user_id), where)
        if not who.new_id:
            raise UserError(f"{where}: this row has no ID.")
        who = replace(who, new_id=id_in(who.new_id, where))
        student, email = course_id(who.new_id), email or who.email
        if not is_safe_id(student):
            raise UserError(
                f"{where}: {who.new_id!r} cannot be an ID, which must serve as a folder's name."
            )
        if not first and not last:
            first, last = split_name(full or who.name)
        elif not first:
            first = split_name(full)[0] if last in full else full
        elif not last and first not in full:
            last = full  # in German, "Name" is the last name
        user_id = who.user_id or id_in(user_id, where)
        person = Person(student, first or None, last or None, email or None, user_id or None)
        logins = [login for login in who.logins if login != email]
        if "\\" in who.new_id:  # a Windows domain, which an LMS may leave out
            logins.append(who.new_id.rpartition("\\")[2])
        listing = Listing(id=who.new_id, logins=logins, groups=self._groups(cells))
        return Line(person, listing, self.lists_groups)

    def _groups(self, cells: list[str]) -> list[str]:
        names = [self.sheet.cell(cells, title) for title in GROUPS]
        for title in GROUP_LISTS:
            names += re.split("[,;]", self.sheet.cell(cells, title))
        return [name.strip() for name in names if name.strip()]


def load_roster(course: Course, path: Path) -> str:
    roster, directory = read_roster(path), Directory(course)
    class_list, lines = directory.class_list, [f"{counted(len(roster), 'student')} loaded."]
    spelled = {student.casefold(): student for student in directory.people}
    on_roster = {spelled.get(line.person.id.casefold(), line.person.id) for line in roster}
    _require_same_ids(course, roster, directory, path)
    people, renamed = [], []
    for line in roster:
        listing, student = line.listing, spelled.get(line.person.id.casefold())
        if student and student in directory.added:
            _require_same_person(line.person, directory.people[student], path)
        if student is None and (same := _under_another_id(line, directory, on_roster)):
            student = same
            on_roster.add(student)
            listing.logins.append(listing.id)
            renamed.append(f"{listing.id} is {student}")
            listing.id = student
        elif student is None and line.person.id != listing.id:
            lines.append(f"{listing.id} is {line.person.id} in folders and in qpole.toml.")
        student = student or line.person.id
        if before := class_list.listed.get(student):
            listing.id = before.id
            listing.logins = list(dict.fromkeys(listing.logins + before.logins))
            if not line.lists_groups:
                listing.groups = before.groups
        class_list.listed[student] = listing
        class_list.added.discard(student)
        people.append(replace(line.person, id=student))
    enrol(course, people, class_list)
    if groups := {name for line in roster for name in line.listing.groups}:
        lines.append(f"They are in {counted(len(groups), 'group')}.")
    if renamed:
        lines.append(f"In the course already, and keeping that ID: {', '.join(renamed)}")
    if others := [s for s in directory.people if s not in on_roster and not is_anonymous(s)]:
        lines.append(f"In the gradebook but not on this roster, and kept: {', '.join(others)}")
    return "\n".join(map(printable, lines))


def _require_same_ids(course: Course, roster: list[Line], directory: Directory, path: Path) -> None:
    """Refuse a roster that would give one student's work to another, as renumbered rows do."""
    has_work = {student for lesson in course.assignments() for student in course.submitters(lesson)}
    listed = Index((line.person for line in roster), {})
    for student in sorted(has_work & directory.roster.members.keys() & listed.members.keys()):
        before, now = directory.people[student], listed.members[student]
        if not may_be_called(before, now.name) and (moved := listed.named(before.name)):
            raise UserError(
                f"{path.name} gives the ID {student} to {now.name}, and {min(p.id for p in moved)} "
                f"to {before.name}, whose work is filed under {student}. Keep each student's ID. "
                "If the name here is wrong, change it in formgrader's Manage Students."
            )


def _require_same_person(listed: Person, added: Person, path: Path) -> None:
    """Refuse to give a student the work that an LMS sent under the same number."""
    if added.lms_user_id != added.id or listed.lms_user_id == added.id:
        return
    if listed.lms_user_id or not may_be_called(listed, added.name):
        raise UserError(
            f"{path.name} gives the ID {listed.id} to {listed.name}, but work from the LMS's user "
            f"{added.id} ({added.name}) is filed under it. Load the roster without that line, "
            "collect that work again, and then load the whole roster."
        )


def _under_another_id(line: Line, directory: Directory, on_roster: set[str]) -> str | None:
    """The ID of a student whom an earlier roster listed, with the same address or login."""
    person, logins = line.person, (line.listing.id, *line.listing.logins)
    who = Identity("", person.name, person.lms_user_id or "", logins, person.email or "")
    same = directory.roster.certain(who)
    if same and same.id not in on_roster and may_be_called(same, person.name):
        return same.id
    return None
