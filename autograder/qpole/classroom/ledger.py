"""Writing one lesson's results into nbgrader's gradebook, by nbgrader's own rules."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from nbgrader.api import Comment, Grade, Student, SubmittedAssignment, SubmittedNotebook
from sqlalchemy import select

from qpole.classroom.course import Course
from qpole.grader.marking import Marks
from qpole.grader.work import Work


@dataclass
class Marked:
    work: Work
    marks: Marks
    timestamp: datetime | None
    notebook: dict[str, Any]


class Ledger:
    """One transaction per student. The Gradebook's own methods commit, and query, cell by cell."""

    def __init__(self, course: Course, lesson: str) -> None:
        self.course, self.lesson, self.db = course, lesson, course.gradebook.db
        notebook = course.gradebook.find_notebook(lesson, lesson)
        self.notebook_id, self.assignment_id = notebook.id, notebook.assignment_id
        self.graded = {cell.id: cell.name for cell in notebook.grade_cells + notebook.task_cells}
        self.commented = {c.id: c.name for c in notebook.solution_cells + notebook.task_cells}
        self.students = set(self.db.scalars(select(Student.id)))
        pairs = select(SubmittedAssignment.student_id, SubmittedNotebook.id).join(SubmittedNotebook)
        rows = self.db.execute(pairs.where(SubmittedNotebook.notebook_id == notebook.id))
        self.submitted: dict[str, str] = dict(rows.all())

    def enter(self, student: str, marked: Marked, changed: set[str]) -> list[str]:
        """Replace a student's results whole. Return the hand marks that changed answers lost."""
        self._enrol(student)
        notebook, grades, comments = self._rows(student)
        notebook.assignment.timestamp = marked.timestamp
        work, cleared = marked.work, []
        tests = {test.cell.grade_id: test for test in work.template.tests}
        answer = None  # a test cell belongs to the answer above it
        for cell in work.template.cells:
            name = cell.grade_id
            answer = cell if cell in work.answers else answer
            stale = (
                answer is not None and answer.grade_id in changed and not cell.nbgrader.get("task")
            )
            unanswered = cell is answer and not work.answers[cell] and not work.is_lost(cell)
            if grade := grades.get(name):
                if name in tests:
                    grade.auto_score = round(
                        marked.marks.verdicts[name].credit * tests[name].points, 6
                    )
                else:
                    grade.auto_score = 0.0 if unanswered else None
                if stale and (grade.manual_score is not None or grade.extra_credit is not None):
                    cleared.append(
                        f"{name}: mark {grade.manual_score}, extra {grade.extra_credit or 0}"
                    )
                    grade.manual_score = grade.extra_credit = None
                grade.needs_manual_grade = grade.auto_score is None and grade.manual_score is None
            if comment := comments.get(name):
                comment.auto_comment = "No response." if unanswered else None
                if stale and comment.manual_comment:
                    cleared.append(f"{name}: comment {comment.manual_comment!r}")
                    comment.manual_comment = None
        self.db.flush()
        self.submitted[student] = notebook.id
        self.db.commit()
        return cleared

    def withdraw(self, student: str) -> None:
        """For work that cannot be graded: points from an earlier attempt no longer stand."""
        self._enrol(student)
        if student in self.submitted:
            for grade in self._rows(student)[1].values():
                grade.auto_score, grade.needs_manual_grade = None, True
        self.db.commit()

    def _enrol(self, student: str) -> None:
        if student not in self.students:
            self.db.merge(Student(id=student))
            self.students.add(student)

    def _rows(self, student: str) -> tuple[SubmittedNotebook, dict[str, Grade], dict[str, Comment]]:
        if student in self.submitted:
            notebook = self.db.get(SubmittedNotebook, self.submitted[student])
        else:
            submission = SubmittedAssignment(assignment_id=self.assignment_id, student_id=student)
            notebook = SubmittedNotebook(notebook_id=self.notebook_id, assignment=submission)
            self.db.add(notebook)

        def rows(table: Any, names: dict[str, str]) -> dict[str, Any]:
            if student in self.submitted:
                # Naming the cells lets SQLite use its index, where it would read the whole table.
                found = select(table).where(
                    table.cell_id.in_(names), table.notebook_id == notebook.id
                )
                return {names[row.cell_id]: row for row in self.db.scalars(found)}
            made = {name: table(cell_id=cell, notebook=notebook) for cell, name in names.items()}
            self.db.add_all(made.values())
            return made

        return notebook, rows(Grade, self.graded), rows(Comment, self.commented)
