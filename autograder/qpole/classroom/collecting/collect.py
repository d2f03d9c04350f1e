"""`qpole course collect`: put a download into `submitted/`, and account for every file in it."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from nbgrader.api import Student, SubmittedAssignment
from sqlalchemy import delete, select

from qpole.classroom.collecting.delivery import ESCAPES, MAX_TOTAL, File, delivered
from qpole.classroom.collecting.enrolment import enrol, is_anonymous
from qpole.classroom.collecting.identify import Directory
from qpole.classroom.collecting.intake import Intake
from qpole.classroom.collecting.placing import Placement, Placer
from qpole.classroom.collecting.receipt import read_receipts
from qpole.classroom.collecting.unpacking import LITTER, unpack
from qpole.classroom.course import Course
from qpole.classroom.lms import FOLDER, SYSTEMS, layout_of, read_grade_sheet
from qpole.classroom.lms.base import Attempt, Context, Layout, refuse
from qpole.classroom.submission import is_litter, is_notebook
from qpole.errors import UserError, counted, printable
from qpole.grader.template import Template

_SAMPLE = 9  # of a download's notebooks show which assignment it is for


@dataclass
class Account:
    """What became of every file."""

    fates: list[tuple[str, str]] = field(default_factory=list)  # each after its file's path
    students: Counter[str] = field(default_factory=Counter)
    teammates: int = 0
    attention: list[str] = field(default_factory=list)
    refused: int = 0

    def enter(self, file: File, fate: str) -> None:
        """Note a file's fate, which is `fate` unless it was refused or ignored."""
        if file.refused:
            fate = f"REFUSED: {file.refused}"
            self.refused += 1
            self.attention.append(f"{file.path}: {fate}")
        elif file.ignored:
            fate = f"ignored: {file.ignored}"
        self.fates.append((file.path, fate))

    def __str__(self) -> str:
        tally = ", ".join(f"{number} {what}" for what, number in sorted(self.students.items()))
        senders = counted(self.students.total(), "student")
        lines = [f"{counted(len(self.fates), 'file')} from {senders} ({tally or 'none'})."]
        if self.teammates:
            lines.append(
                f"Group work also gives its mark to {counted(self.teammates, 'teammate')}."
            )
        if self.attention:
            lines += ["For your eye:", *(f"  {printable(line)}" for line in self.attention)]
        return "\n".join(lines)


def collect(course: Course, lesson: str, path: Path, sheet: Path | None = None) -> Account:
    _require_a_download(course, lesson, path.resolve())
    sheet_lms, grade_sheet = read_grade_sheet(sheet) if sheet else (None, None)
    account, directory = Account(), Directory(course)
    templates = course.templates(lesson)
    notebooks = [template.name for template in templates]
    context = Context(
        lesson=lesson,
        assignments={*course.kit.lessons, *course.lessons()},
        notebooks=notebooks,
        is_zip=path.is_file(),
        directory=directory,
        receipts=read_receipts(course, lesson),
        zone=course.settings.zone,
        has_due_date=course.gradebook.find_assignment(lesson).duedate is not None,
        sheet=grade_sheet,
    )
    with delivered(path) as files:
        # Whatever can refuse the whole download is read before anything is written.
        lms, attempts = _sort_out(path, files, context, sheet_lms)
        _require_this_assignment(path, lesson, attempts, templates)
        placer = Placer(lms, context, lambda attempt: unpack(attempt, lms, notebooks).digest)
        placements = placer.place(attempts)
        if lms.without_sheet and not sheet:
            account.attention.append(lms.without_sheet)
        _enrol(course, directory, placements, account)
        try:
            room, taken = MAX_TOTAL, set()
            for placement in placements:
                if room > 0:
                    room -= _take(Intake(course, lesson, notebooks, lms, placement), account)
                    taken.update(placement.files)
                else:  # the students' own zips have grown past the limit
                    cause = f"the unpacked files come to more than {MAX_TOTAL // 2**30} GB"
                    refuse(placement.files, cause)
            for file in files:
                if file not in taken:
                    _enter_unowned(file, account)
        finally:
            _log(course, lesson, path, account)
    _forget(course, directory, lesson, placements, account)
    return account


def _require_a_download(course: Course, lesson: str, path: Path) -> None:
    """Refuse the course's own files, which would replace what the students sent."""
    submitted = [course.folder("submitted", lesson, s) for s in (".", *course.submitters(lesson))]
    if any(folder.is_relative_to(path) for folder in submitted):
        raise UserError(
            "That folder holds the course's own submissions. Just run `qpole course grade`."
        )
    for step in ("source", "release", "autograded", "feedback"):
        folder = getattr(course.layout, f"{step}_directory")
        if path.is_relative_to(course.root / folder):
            raise UserError(
                f"What is in {folder}/ is the course's own. Collect the students' work."
            )


def _sort_out(
    path: Path, files: list[File], context: Context, sheet_lms: Layout | None
) -> tuple[Layout, list[Attempt]]:
    """The download's layout, and its files by sender."""
    for file in files:
        if is_litter(file.parts) and not file.refused:
            file.ignored = LITTER
    real = [file for file in files if not is_litter(file.parts) and file.refused != ESCAPES]
    if not real:
        raise UserError(f"{path.name} holds no files that could be anyone's work.")
    lms = layout_of(real, context)
    if sheet_lms and sheet_lms is not lms:
        raise UserError(
            f"--sheet is a sheet of {sheet_lms.name}'s, but the files in {path.name} are not "
            f"named as {sheet_lms.name} names them: {sheet_lms.example}"
        )
    attempts = lms.attempts(real, context)
    if lms is FOLDER and not attempts:
        odd = next((file for file in real if is_notebook(file.path)), real[0])
        cause = odd.refused or odd.ignored or "its name does not show whose it is"
        layouts = "".join(f"\n  {one.name}: {one.example}" for one in (*SYSTEMS, FOLDER))
        raise UserError(
            f"Nothing was collected from {path.name}. For example, {printable(odd.path)}: "
            f"{printable(cause)}. The layouts that qpole knows are:{layouts}"
        )
    names = [file.name.lower() for attempt in attempts for file in attempt.files]
    has_work = any(is_notebook(name) or name.endswith(".zip") for name in names)
    if not has_work and (lms is FOLDER or len(attempts) > 1):
        raise UserError(f"{path.name} holds no notebook. Is it the right download?")
    return lms, attempts


def _require_this_assignment(
    path: Path, lesson: str, attempts: list[Attempt], templates: list[Template]
) -> None:
    """Refuse another assignment's download, which would replace everyone's work."""
    editions = [book for one in templates for book in (one.notebook, *one.earlier)]
    cells = [cell for book in editions for cell in book.cells]
    ours = {c.grade_id for c in cells if c.nbgrader.get("solution") or c.nbgrader.get("grade")}
    firsts = (next((f for f in one.files if is_notebook(f.name)), None) for one in attempts)
    sample, foreign = [file for file in firsts if file and not file.refused][:_SAMPLE], []
    for file in sample:
        with suppress(OSError):
            ids = re.findall(r'"grade_id":\s*"([^"]+)"', file.read().decode(errors="replace"))
            if ours and ids and ours.isdisjoint(ids):
                foreign.append(file)
    if len(foreign) > max(1, len(sample) / 2):
        raise UserError(
            f"{path.name} looks like another assignment's: its notebooks, such as "
            f"{printable(foreign[0].path)}, have none of the cells of {lesson}. Nothing was "
            "collected."
        )


def _enrol(
    course: Course, directory: Directory, placements: list[Placement], account: Account
) -> None:
    everyone = {person.id: person for placement in placements for person in placement.team}
    new = [person for person in everyone.values() if person.id not in directory.people]
    directory.class_list.added.update(person.id for person in new)
    enrol(course, everyone.values(), directory.class_list)
    named = [person for person in new if not is_anonymous(person.id)]
    if directory.people:
        for person in named:
            name = f" ({person.name})" if person.name else ""
            account.attention.append(f"{person.id}{name} was not on the roster; added")
    elif named and not any(placement.attempts[0].group for placement in placements):
        account.attention.append(
            "There is no roster, so each sender was taken for one student. If this is group work, "
            "load a roster with the groups, and collect again"
        )


def _take(intake: Intake, account: Account) -> int:
    """File one student's work, and return its size."""
    state, student = intake.take(), intake.student
    account.students[state] += 1
    account.teammates += len(intake.placement.team) - 1
    account.attention += [f"{student}: {note}" for note in intake.attention]
    for file in intake.graded.files:
        account.enter(file, f"{student}: {state}")
    for file in (file for parcel in intake.others for file in parcel.files):
        account.enter(file, f"{student}: another attempt is graded; this is kept in attempts/")
    return sum(map(len, intake.graded.contents.values()))


def _enter_unowned(file: File, account: Account) -> None:
    cause = "its name does not show whose it is"
    fate = f"not taken: {cause}"
    if is_notebook(file.path) and not file.ignored:
        refuse([file], cause)
    if not file.refused and not file.ignored:
        account.attention.append(f"{file.path}: {fate}")
    account.enter(file, fate)


def _forget(
    course: Course, directory: Directory, lesson: str, placements: list[Placement], account: Account
) -> None:
    """Remove the stand-ins whose work is now with the real students, and name those who remain."""
    hidden = {student for student in directory.added if is_anonymous(student)}
    spare = hidden | (directory.added & {one for p in placements for one in p.formerly})
    spare -= set(course.db.scalars(select(SubmittedAssignment.student_id)))
    for assignment in course.assignments() if spare else ():
        for student, receipt in read_receipts(course, assignment).items():
            spare -= {student, *receipt.teammates}
    if spare:
        course.db.execute(delete(Student).where(Student.id.in_(spare)))
        course.db.commit()
    for student in spare:
        for step in ("submitted", "autograded", "feedback"):
            with suppress(OSError):  # it is not there, or holds something of the instructor's
                course.folder(step, lesson, student).parent.rmdir()
    teams = [is_anonymous(placement.team[0].id) for placement in placements]
    if any(teams):
        account.attention.append(
            f"{counted(sum(teams), 'submission')} came without a name. When the LMS shows the "
            "names, download and collect again: the marks then move to the students"
        )
    elif left := sorted(hidden.intersection(course.submitters(lesson))):
        account.attention.append(
            "This download does not show whose these are, so their marks count for nobody: "
            f"{', '.join(left)}"
        )


def _log(course: Course, lesson: str, source: Path, account: Account) -> None:
    lines = [f"# {datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC, {lesson}, from {source.name}"]
    lines += [f"{path} -> {fate}" for path, fate in account.fates]
    with (course.root / "collected.log").open("a", encoding="utf-8") as log:
        log.writelines(f"{printable(line)}\n" for line in lines)
