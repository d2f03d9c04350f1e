"""Bringing a course from format 1, or from plain nbgrader, to today's format, in one transaction.

Format 1 kept results in files under .qpole/, and wrote the settings over the gradebook and the
source at every command. Its files are read and left in place.
"""

import ast
import hashlib
import json
import re
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from qpole.checks.verdict import Verdict
from qpole.classroom.course import Course
from qpole.classroom.dates import shown
from qpole.classroom.formgrader.stock import is_up_to_date, result_in_gradebook
from qpole.classroom.gradebook.backups import copies, gradebook_file, keep_copy
from qpole.classroom.gradebook.ledger import Entry, Ledger
from qpole.classroom.gradebook.records import FORMAT, Format
from qpole.classroom.gradebook.results import UNKNOWN, Finding, SetAside, Unusable, cell_key
from qpole.classroom.locations import SETTINGS_FILE
from qpole.classroom.releasing.planning import Applied
from qpole.classroom.releasing.points import Override, line_for, points_in
from qpole.classroom.releasing.releases import archive
from qpole.classroom.submission import TIMESTAMP, Submission, is_notebook
from qpole.errors import UserError
from qpole.grader.notebook import read_notebook, text_of

Stored = TypeVar("Stored", bound=msgspec.Struct)


class _Verdict(msgspec.Struct):
    exercise: str
    passed: bool
    unwritten: bool
    mistake: str | None
    diagnosis: str
    evidence: list[tuple[str, str]]
    picture: str
    replaced: list[str]
    credit: float
    card: str

    def finding(self) -> Finding:
        verdict = Verdict(
            exercise=self.exercise,
            passed=self.passed,
            unwritten=self.unwritten,
            mistake=self.mistake,
            diagnosis=self.diagnosis,
            evidence=self.evidence,
            picture=self.picture,
            replaced=self.replaced,
            card=self.card,
        )
        return Finding.of(verdict)


class _Result(msgspec.Struct):
    work: str = ""
    cause: str = ""
    verdicts: dict[str, _Verdict] = {}
    notes: list[str] = []
    cleared: list[str] = []


class _Extension(msgspec.Struct):
    granted: bool = False  # by the settings, which wrote it into the gradebook


def upgrade(course: Course) -> None:
    """Do nothing if the course is in today's format already."""
    settings_file, gradebook = course.root / SETTINGS_FILE, gradebook_file(course)
    # Opening the gradebook writes to it, so this comes first.
    settings_are_newer = not (
        gradebook
        and gradebook.exists()
        and gradebook.stat().st_mtime >= settings_file.stat().st_mtime
    )
    found = course.records.format()
    if found > FORMAT:
        raise UserError("A newer qpole has worked on this course. Upgrade qpole to open it.")
    if found == FORMAT:
        return
    said = []
    if course.assignments():
        said += [f"The gradebook is now in format {FORMAT}.", keep_copy(course, "upgrade")]
    elif copies(course):
        said.append("The gradebook is new and empty. `qpole course restore` lists earlier copies.")
    for lesson in course.assignments():
        applied = Applied(
            due=course.settings.due.get(lesson),
            extensions=course.settings.extensions.get(lesson, {}),
            overrides=_overrides(course, lesson),
        )
        due = course.gradebook.find_assignment(lesson).duedate
        # The two differ only if one was edited since the last command: the one written later.
        if applied.due and applied.due != due:
            if due is None or settings_are_newer:
                applied.due = None
            else:
                said.append(
                    f"{lesson}: the due date stays {shown(due, course.settings.zone)}, as set in "
                    f"formgrader. The line in {SETTINGS_FILE} applies when you next change it."
                )
        course.records.put(applied, lesson)
        if lesson in course.kit.lessons and applied.overrides:
            # Students may have the copy from before its points changed.
            archive(course, lesson, lesson, course.kit.lessons[lesson].notebook.read_bytes())
        ledger = Ledger(course, lesson)
        for student in sorted({*ledger.submitted, *course.submitters(lesson)}):
            _take_result(ledger, student)
    course.records.put(Format(FORMAT))
    course.db.commit()
    course.notices += said


def _overrides(course: Course, lesson: str) -> dict[str, Override]:
    """Format 1 wrote a line's points into the source, so the kit's own are the default."""
    overrides = {}
    defaults = (
        points_in(lesson, read_notebook(course.kit.lessons[lesson].notebook))
        if lesson in course.kit.lessons
        else {}
    )
    written = {key: slot.points for key, slot in Ledger(course, lesson).graded.items()}
    with suppress(UserError, OSError):
        written |= points_in(lesson, read_notebook(course.notebook("source", lesson)))
    for key, points in written.items():
        if (line := line_for(lesson, key, course.settings.points)) is not None:
            # Lines applied to lessons alone, and one that differs there has yet to be applied.
            is_pending = lesson in course.kit.lessons and line != points
            default = defaults.get(key, points)
            overrides[key] = Override(points if is_pending else line, points, points, default)
    return overrides


def _take_result(ledger: Ledger, student: str) -> None:
    course, lesson = ledger.course, ledger.lesson
    submission = Submission(course, lesson, student)
    old = _read(_Result, course.private / "results" / lesson / f"{student}.json")
    is_same_work = old is not None and old.work == _format_1_digest(submission)
    unusable = None
    if old and old.cause:
        unusable = Unusable(submission.digest() if is_same_work else "", text_of(old.cause))
    if student not in ledger.submitted:
        if unusable:
            ledger.withdraw(student, unusable)
        return

    entry = Entry(ledger, student)
    entry.result = result = result_in_gradebook(entry)
    result.unusable = unusable
    if old is None:  # nbgrader graded it
        is_same_work = is_up_to_date(entry, submission)
    if is_same_work and not unusable:
        result.work = submission.digest()
    if old:
        result.notes = [text_of(note) for note in old.notes]
        for grade_id, verdict in old.verdicts.items():
            if cell := result.cells.get(cell_key(lesson, grade_id)):
                cell.credit, cell.finding = verdict.credit, verdict.finding()
        entry.history.set_aside = _cleared(ledger, old.cleared)
    extension = _read(_Extension, course.private / "extensions" / lesson / f"{student}.json")
    if extension and extension.granted:
        entry.submission.extension = None  # the settings are read directly now
    entry.save()


def _cleared(ledger: Ledger, notices: list[str]) -> list[SetAside]:
    """Format 1 kept a cleared mark only as a sentence, without its answer."""
    found: dict[str, SetAside] = {}
    for notice in notices:
        grade_id, _, what = notice.partition(": ")
        key = cell_key(ledger.lesson, grade_id)
        kept = found.setdefault(key, SetAside(key, UNKNOWN))
        if mark := re.fullmatch(r"mark (\S+), extra (\S+)", what):
            kept.given, kept.extra_credit = ast.literal_eval(mark[1]), float(mark[2]) or None
            kept.out_of = ledger.graded[key].points if key in ledger.graded else 0.0
        else:
            kept.comment = ast.literal_eval(what.removeprefix("comment "))
    return list(found.values())


def _read(kind: type[Stored], path: Path) -> Stored | None:
    if not path.exists():
        return None
    try:
        # Python's own parser, since format 1 could store text that is not valid Unicode.
        return msgspec.convert(json.loads(path.read_bytes()), kind)
    except (ValueError, msgspec.ValidationError):
        return kind()  # the work is graded again, and its marks by hand stay


def _format_1_digest(submission: Submission) -> str:
    digest = hashlib.sha256()
    for path in submission.files:
        digest.update(path.relative_to(submission.folder).as_posix().encode(errors="replace"))
        if is_notebook(path.name) or path.name == TIMESTAMP or path.suffix == ".py":
            with suppress(OSError):  # the work then counts as changed
                digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()
