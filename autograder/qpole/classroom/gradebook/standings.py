"""Where each student stands in an assignment. Every score that we show or export is from here."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import datetime

from nbgrader.api import Comment, Grade, Student, SubmittedAssignment, SubmittedNotebook
from sqlalchemy import select

from qpole.classroom.collecting.names import id_key
from qpole.classroom.collecting.receipt import Receipt
from qpole.classroom.course import Course
from qpole.classroom.gradebook.lateness import (
    Lateness,
    LatePolicy,
    lateness_at,
    lateness_without_time,
)
from qpole.classroom.gradebook.ledger import Ledger
from qpole.classroom.gradebook.results import Finding, History, Result
from qpole.classroom.submission import Submission

MISSING = "not submitted"
UNGRADED = "not graded"
AWAITING = "awaiting manual marks"
UNTIMED = "lateness unknown"
GRADED = "graded"
DRAFT = (
    "held: the LMS lists this work as a draft that was never handed in. Once it is submitted "
    "there, by the student or for them, collect it again"
)
NOT_YET = "this submission has not been through `qpole course grade` yet"
REVISED = "the assignment was revised, and `qpole course grade` has not been run since"


@dataclass(frozen=True)
class Person:
    id: str
    first_name: str | None = None
    last_name: str | None = None
    email: str | None = None
    lms_user_id: str | None = None

    @property
    def name(self) -> str:
        return " ".join(filter(None, (self.first_name, self.last_name)))

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.name else self.id


@dataclass
class Standing:
    """Cells are named as by `Ledger.label`."""

    student: Person
    status: str
    cause: str = ""  # of not being graded
    filed_under: str = ""  # whose folder holds the work: the student's own, or a teammate's
    receipt: Receipt = field(default_factory=Receipt)
    result: Result = field(default_factory=Result)
    scores: dict[str, float | None] = field(default_factory=dict)  # by cell; None until marked
    comments: dict[str, str] = field(default_factory=dict)  # the marker's, by cell
    findings: dict[str, Finding] = field(default_factory=dict)  # by test cell
    cleared: list[str] = field(default_factory=list)  # marks set aside, and not yet given anew
    timestamp: datetime | None = None
    deadline: datetime | None = None  # for work that has not been handed in
    lateness: Lateness = Lateness()
    earned: dict[str, float] = field(default_factory=dict)  # so far, by notebook
    penalties: dict[str, float | None] = field(default_factory=dict)  # the same; None if unknown

    @property
    def is_graded(self) -> bool:
        """Whether the work has been through the grader, though its score may not be final."""
        return self.status not in (MISSING, UNGRADED)

    @property
    def so_far(self) -> float:
        return round(sum(self.earned.values()), 6)

    @property
    def penalty(self) -> float | None:
        """None if it depends on a time that is not known."""
        if None in self.penalties.values():
            return None
        return round(sum(filter(None, self.penalties.values()), 0.0), 6)

    def after_penalty(self, notebook: str = "") -> float:
        """The score so far, of the whole assignment or of one notebook."""
        names = [name for name in self.earned if notebook in ("", name)]
        return round(sum(self.earned[name] - (self.penalties[name] or 0.0) for name in names), 6)

    @property
    def total(self) -> float | None:
        """The final score, once there is one."""
        return self.after_penalty() if self.status == GRADED else None

    @property
    def is_blank(self) -> bool:
        """Whether every answer was left as it was handed out."""
        answers = [c for key, c in self.result.cells.items() if key == c.answer_key]
        written = [cell for cell in answers if cell.blank or cell.answer_digest]  # not the tasks
        return bool(written) and all(cell.blank for cell in written) and not self.so_far

    def remarks(self) -> list[str]:
        """What the instructor should know about this submission. Not for the student."""
        if self.cause:
            return [f"NOT GRADED: {self.cause}"]
        remarks = [*self.receipt.notes, *self.result.notes, *self.result.remarks]
        remarks += [f"the answer changed, so this was cleared: {mark}" for mark in self.cleared]
        if self.penalty is None:
            remarks.append(f"NO FINAL SCORE, as the late penalty is unknown: {self.lateness.doubt}")
        elif self.lateness.said:
            remarks.append(f"{self.lateness.said}; penalty {self.penalty:g}")
        return remarks


def people(course: Course) -> dict[str, Person]:
    columns = [getattr(Student, name) for name in Person.__annotations__]
    return {row.id: Person(*row) for row in course.db.execute(select(*columns))}


def extensions(course: Course, lesson: str) -> dict[str, datetime]:
    """The settings' extensions by student. A line may give an address, or an ID in any case."""
    lines, known = course.settings.extensions.get(lesson, {}), people(course)
    ids = {id_key(person.email): person.id for person in known.values() if person.email}
    ids |= {id_key(student): student for student in known}
    in_order = sorted(lines, key=lines.__getitem__)  # of two for one student, the later holds
    return {
        name if name in known else ids.get(id_key(name), name): lines[name] for name in in_order
    }


def standings(course: Course, lesson: str) -> list[Standing]:
    """Everyone's standing. Late penalties are worked out afresh, since marks and dates change."""
    book, known = _Book(course, lesson), people(course)
    found = {name: book.absent(person) for name, person in known.items()}
    submitted = [book.standing(known.get(s, Person(s))) for s in course.submitters(lesson)]
    found |= {one.student.id: one for one in submitted}
    for one in submitted:
        for name in one.receipt.teammates:
            if name not in found or found[name].status == MISSING:
                found[name] = replace(one, student=known.get(name, Person(name)))
    course.db.commit()
    return [found[name] for name in sorted(found)]


def handed_in(course: Course, lesson: str) -> list[Standing]:
    """One standing for each submission. A team's is under the member who handed it in."""
    return [one for one in standings(course, lesson) if one.filed_under == one.student.id]


class _Book:
    """What the gradebook holds on one assignment, read in a few queries."""

    def __init__(self, course: Course, lesson: str) -> None:
        self.course, self.lesson = course, lesson
        self.ledger = ledger = Ledger(course, lesson)
        self.due: datetime | None = course.gradebook.find_assignment(lesson).duedate
        self.results = course.records.by_student(Result, lesson)
        self.histories = course.records.by_student(History, lesson)
        self.granted = extensions(course, lesson)
        self.policy = LatePolicy(course.config)

        self.submissions: dict[str, SubmittedAssignment] = {}
        self.notebooks: dict[str, dict[str, SubmittedNotebook]] = defaultdict(dict)
        owners = {}
        pairs = select(SubmittedAssignment, SubmittedNotebook).join(SubmittedNotebook)
        pairs = pairs.where(SubmittedAssignment.assignment_id == ledger.assignment_id)
        for submission, notebook in course.db.execute(pairs):
            owners[notebook.id] = student = submission.student_id
            self.submissions[student] = submission
            self.notebooks[student][notebook.notebook_id] = notebook

        self.scores: dict[str, dict[str, float | None]] = defaultdict(dict)
        self.marked: set[tuple[str, str]] = set()  # by hand: the student and the cell's key
        keys = {slot.cell_id: key for key, slot in ledger.graded.items()}
        grades = select(
            Grade.notebook_id, Grade.cell_id, Grade.score, Grade.auto_score, Grade.manual_score
        )
        for owner, cell, score, auto, manual in course.db.execute(
            grades.where(Grade.cell_id.in_(keys), Grade.notebook_id.in_(owners))
        ):
            is_open = auto is None and manual is None
            self.scores[owners[owner]][keys[cell]] = None if is_open else score
            if manual is not None:
                self.marked.add((owners[owner], keys[cell]))

        self.comments: dict[str, dict[str, str]] = defaultdict(dict)
        keys = {slot.cell_id: key for key, slot in ledger.commented.items()}
        comments = select(Comment.notebook_id, Comment.cell_id, Comment.manual_comment)
        for owner, cell, text in course.db.execute(comments.where(Comment.cell_id.in_(keys))):
            if text and owner in owners:
                self.comments[owners[owner]][keys[cell]] = text

    def absent(self, person: Person) -> Standing:
        deadlines = filter(None, [self.due, self.granted.get(person.id)])
        return Standing(person, MISSING, deadline=max(deadlines, default=None))

    def standing(self, person: Person) -> Standing:
        student, label = person.id, self.ledger.label
        submission = Submission(self.course, self.lesson, student)
        result = self.results.get(student, Result())
        one = Standing(person, UNGRADED, filed_under=student, receipt=submission.receipt)
        one.cause = self._cause(submission, result)
        if one.cause:
            return one
        one.result = result
        one.scores = {label(key): self.scores[student].get(key) for key in self.ledger.graded}
        one.comments = {label(key): text for key, text in self.comments[student].items()}
        one.findings = {label(key): c.finding for key, c in result.cells.items() if c.finding}
        one.cleared = self._cleared(student, result)
        one.timestamp = self.submissions[student].timestamp
        one.lateness = self._lateness(one, submission)
        self._penalise(one)
        if None in one.scores.values():
            one.status = AWAITING
        else:
            one.status = UNTIMED if one.penalty is None else GRADED
        return one

    def _cause(self, submission: Submission, result: Result) -> str:
        """Why the stored result does not give this submission a score, if it does not."""
        if submission.receipt.draft:
            return DRAFT
        work = submission.digest()
        if result.unusable:
            return result.unusable.cause if result.unusable.work == work else NOT_YET
        if result.work != work or submission.student not in self.submissions:
            return NOT_YET
        return "" if self.ledger.covers(result) else REVISED

    def _cleared(self, student: str, result: Result) -> list[str]:
        """The marks that changed answers lost, until those answers are marked or commented on."""
        latest = {one.key: one for one in self.histories.get(student, History()).set_aside}
        cleared = []
        for key, cell in result.cells.items():
            alike = [k for k, c in result.cells.items() if c.answer_key == cell.answer_key]
            is_marked = any((student, other) in self.marked for other in alike)
            if key not in self.ledger.graded:
                is_marked = is_marked or key in self.comments[student]
            if key in latest and not is_marked:
                cleared.append(f"{self.ledger.label(key)}: {latest[key]}")
        return cleared

    def _lateness(self, one: Standing, submission: Submission) -> Lateness:
        """The latest deadline holds, whether the settings, the LMS or nbgrader granted it."""
        receipt = one.receipt
        later = [receipt.extension, *map(self.granted.get, [one.student.id, *receipt.teammates])]
        extension = self.submissions[one.student.id].extension
        if self.due and extension:
            later.append(self.due + extension)
        is_marked_late = receipt.late and one.result.work not in receipt.on_time
        if not self.due and not is_marked_late:
            return Lateness()
        deadline = max(filter(None, [self.due, *later]), default=None)
        if one.timestamp and deadline:
            return lateness_at(submission, one.timestamp, deadline)
        return lateness_without_time(submission, deadline, any([extension, *later]), is_marked_late)

    def _penalise(self, one: Standing) -> None:
        """Work out each notebook's penalty, as nbgrader does, and store it for its exporters."""
        student, graded = one.student.id, self.ledger.graded
        for name, notebook_id in self.ledger.notebooks.items():
            keys = [key for key, slot in graded.items() if slot.notebook_id == notebook_id]
            one.earned[name] = sum(self.scores[student].get(key) or 0.0 for key in keys)
            one.penalties[name] = self.policy.penalty(student, one.earned[name], one.lateness)
            if row := self.notebooks[student].get(notebook_id):
                row.late_submission_penalty = one.penalties[name] or None
