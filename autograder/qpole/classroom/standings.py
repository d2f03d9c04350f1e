"""Where each student stands in a lesson. Feedback, the report and the export all read this."""

import logging
from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any

from nbgrader.api import Grade, Student, SubmittedAssignment, SubmittedNotebook
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import select

from qpole.checks.verdict import Verdict
from qpole.classroom.course import Course
from qpole.classroom.receipt import Receipt
from qpole.classroom.submission import DRAFT, Submission

MISSING, UNGRADED, AWAITING, GRADED = (
    "not submitted",
    "not graded",
    "awaiting manual marks",
    "graded",
)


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


@dataclass
class Standing:
    student: Person
    status: str
    cause: str = ""  # of not being graded
    filed_under: str = ""  # whose folder holds the work: the student's own, or a teammate's
    receipt: Receipt = field(default_factory=Receipt)
    result: dict[str, Any] = field(default_factory=dict)
    notebook_id: str = ""
    scores: dict[str, float | None] = field(default_factory=dict)  # by cell; None until marked
    seconds_late: float = 0.0
    penalty: float = 0.0

    @property
    def verdicts(self) -> dict[str, Verdict]:
        return {name: Verdict(**v) for name, v in self.result.get("verdicts", {}).items()}

    @property
    def so_far(self) -> float:
        return sum(score or 0.0 for score in self.scores.values())

    @property
    def total(self) -> float | None:
        """The final score, once there is one."""
        return round(self.so_far - self.penalty, 6) if self.status == GRADED else None

    @property
    def lateness(self) -> str:
        if self.receipt.late and self.seconds_late == 1:
            return "late, says the LMS"
        return f"late by {timedelta(seconds=round(self.seconds_late))}" * (self.seconds_late > 0)

    def remarks(self) -> list[str]:
        """What the instructor should know about this submission."""
        if self.cause:
            return [f"NOT GRADED: {self.cause}"]
        remarks = [
            *self.receipt.notes,
            *self.result.get("notes", ()),
            *self.result.get("remarks", ()),
        ]
        remarks += [
            f"the answer changed, so this was cleared: {c}" for c in self.result.get("cleared", ())
        ]
        return remarks + [f"{self.lateness}; penalty {self.penalty:g}"] * bool(self.lateness)


def people(course: Course) -> dict[str, Person]:
    columns = [getattr(Student, name) for name in Person.__annotations__]
    return {row.id: Person(*row) for row in course.gradebook.db.execute(select(*columns))}


def worth(course: Course, lesson: str) -> dict[str, float]:
    notebook = course.gradebook.find_notebook(lesson, lesson)
    return {cell.name: cell.max_score for cell in notebook.grade_cells + notebook.task_cells}


def standings(course: Course, lesson: str) -> list[Standing]:
    """Everyone's standing. Late penalties are worked out afresh, since marks and dates change."""
    db, notebook = course.gradebook.db, course.gradebook.find_notebook(lesson, lesson)
    names = {cell.id: cell.name for cell in notebook.grade_cells + notebook.task_cells}
    scores: dict[str, dict[str, float | None]] = defaultdict(dict)
    columns = (Grade.notebook_id, Grade.cell_id, Grade.score, Grade.auto_score, Grade.manual_score)
    for owner, cell, score, *given in db.execute(select(*columns).where(Grade.cell_id.in_(names))):
        scores[owner][names[cell]] = None if given == [None, None] else score
    pairs = select(SubmittedAssignment, SubmittedNotebook).join(SubmittedNotebook)
    entered = {
        a.student_id: (a, n)
        for a, n in db.execute(pairs.where(SubmittedNotebook.notebook_id == notebook.id))
    }

    submitters, lateness, found = set(course.submitters(lesson)), _Lateness(course, lesson), []
    for name, person in sorted(({s: Person(s) for s in submitters} | people(course)).items()):
        if name not in submitters:
            found.append(Standing(person, MISSING))
            continue
        submission, result = Submission(course, lesson, name), course.record("result", lesson, name)
        standing = Standing(person, UNGRADED, filed_under=name, receipt=submission.receipt)
        if submission.receipt.draft:
            standing.cause = DRAFT
        elif result.get("work") != submission.digest() or not (
            name in entered or "cause" in result
        ):
            standing.cause = "this submission has not been through `qpole course grade` yet"
        elif "cause" in result:
            standing.cause = result["cause"]
        else:
            standing.result, standing.notebook_id = result, entered[name][1].id
            standing.scores = scores[standing.notebook_id]
            standing.status = AWAITING if None in standing.scores.values() else GRADED
            lateness.settle(standing, *entered[name])
        found.append(standing)
    db.commit()
    return _with_teammates(found)


def _with_teammates(found: list[Standing]) -> list[Standing]:
    """Give the team's standing to each member who has no submission of their own."""
    by_id = {one.student.id: one for one in found}
    for one in found:
        for name in one.receipt.teammates:
            mate = by_id.get(name) or Standing(Person(name), MISSING)
            if mate.status == MISSING:
                by_id[name] = replace(one, student=mate.student)
    return [by_id[name] for name in sorted(by_id)]


class _Lateness:
    def __init__(self, course: Course, lesson: str) -> None:
        self.course, self.lesson = course, lesson
        self.due: datetime | None = course.gradebook.find_assignment(lesson).duedate
        self.extended = course.settings.extensions.get(lesson, {})
        penalties = AssignLatePenalties(config=course.config)
        penalties.init_plugin()
        self.plugin = penalties.plugin_inst
        self.plugin.log = logging.getLogger("qpole.lateness")

    def settle(
        self, standing: Standing, submission: SubmittedAssignment, notebook: SubmittedNotebook
    ) -> None:
        student = standing.student.id
        # An extension given in formgrader stays; one from the settings goes when its line does.
        ours = self.course.record("extension", self.lesson, student).get("granted", False)
        if (granted := student in self.extended) or ours:
            extension = self.extended[student] - self.due if granted and self.due else None
            submission.extension = extension
            if granted != ours:
                self.course.keep("extension", self.lesson, student, {"granted": granted})
        team = [self.extended.get(name) for name in standing.receipt.teammates]
        later = [moment for moment in (*team, standing.receipt.extension) if moment]
        if submission.timestamp and self.due:
            deadline = max([self.due + (submission.extension or timedelta()), *later])
            standing.seconds_late = max(0.0, (submission.timestamp - deadline).total_seconds())
        elif standing.receipt.late and not (granted or later or submission.extension):
            standing.seconds_late = 1.0  # Canvas says that it was late, but not by how much
        penalty = None
        if standing.seconds_late:
            penalty = self.plugin.late_submission_penalty(
                student, standing.so_far, standing.seconds_late
            )
        if penalty is not None:
            standing.penalty = penalty = min(max(penalty, 0.0), standing.so_far)
        notebook.late_submission_penalty = penalty
