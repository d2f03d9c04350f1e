"""One assignment's rows in nbgrader's gradebook. Nothing here commits, or drops a mark by hand."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import TypeVar

from nbgrader.api import Comment, Grade, Student, SubmittedAssignment, SubmittedNotebook, new_uuid
from sqlalchemy import select

from qpole.classroom.course import Course
from qpole.classroom.gradebook.results import (
    UNKNOWN,
    CellResult,
    History,
    Result,
    Scaled,
    SetAside,
    Unusable,
    cell_key,
    digest_of_test,
)

NO_RESPONSE = "No response."  # nbgrader's own words
Row = TypeVar("Row", Grade, Comment)


@dataclass(frozen=True)
class Slot:
    """A cell that takes a mark or a comment."""

    cell_id: str
    notebook_id: str
    points: float = 0.0


class Ledger:
    """The Gradebook's own methods commit, and query, cell by cell, so they are not used."""

    def __init__(self, course: Course, lesson: str) -> None:
        self.course, self.lesson, self.db = course, lesson, course.db
        assignment = course.gradebook.find_assignment(lesson)
        self.assignment_id: str = assignment.id
        self.notebooks: dict[str, str] = {one.name: one.id for one in assignment.notebooks}
        self.graded: dict[str, Slot] = {}
        self.commented: dict[str, Slot] = {}
        self.tests: dict[str, str] = {}  # the digest of each
        for notebook in assignment.notebooks:
            for cell in notebook.grade_cells + notebook.task_cells:
                slot = Slot(cell.id, notebook.id, cell.max_score)
                self.graded[cell_key(notebook.name, cell.name)] = slot
            for cell in notebook.solution_cells + notebook.task_cells:
                self.commented[cell_key(notebook.name, cell.name)] = Slot(cell.id, notebook.id)
            for cell in notebook.source_cells:
                key = cell_key(notebook.name, cell.name)
                if key in self.graded and key not in self.commented and cell.cell_type == "code":
                    self.tests[key] = digest_of_test(cell.source)
        entered = select(SubmittedAssignment.student_id, SubmittedAssignment.id)
        rows = self.db.execute(entered.filter_by(assignment_id=assignment.id))
        self.submitted: dict[str, str] = dict(rows.all())

    @property
    def maximum(self) -> float:
        return float(sum(slot.points for slot in self.graded.values()))

    @cached_property
    def _enrolled(self) -> set[str]:
        return set(self.db.scalars(select(Student.id)))

    def enrol(self, student: str) -> None:
        if student not in self._enrolled:
            self.db.merge(Student(id=student))

    def label(self, key: str) -> str:
        """What a cell is called: its id, after its notebook's name if there are several."""
        return key if len(self.notebooks) > 1 else key.partition("/")[2]

    def covers(self, result: Result) -> bool:
        """Whether a result has every cell that the assignment has now, with the same tests."""
        return all(
            key in result.cells and result.cells[key].test_digest == self.tests.get(key, "")
            for key in self.graded
        )

    def enter(self, student: str, result: Result, timestamp: datetime | None) -> None:
        """Replace a student's result. Marks by hand follow their answers."""
        entry = Entry(self, student)
        entry.submission.timestamp = timestamp
        before, entry.result = entry.result, result
        for key, cell in result.cells.items():
            earlier = before.cells.get(key)
            now, then = cell.finding, earlier.finding if earlier else None
            if now and then and now.mistake and now.mistake == then.mistake:
                now.attempts = then.attempts if before.work == result.work else then.attempts + 1
            if earlier and earlier.answer_digest in (cell.answer_digest, UNKNOWN):
                continue
            # With the same files, only our reading of them can have changed.
            if earlier and before.work != result.work:
                entry.set_aside(key, earlier)
            entry.bring_back(key, cell)
        entry.stage()

    def withdraw(self, student: str, unusable: Unusable) -> None:
        """For work that cannot be graded: points from an earlier attempt no longer stand."""
        if student in self.submitted:
            entry = Entry(self, student)
            entry.result.unusable = unusable
            entry.save()
        else:
            self.enrol(student)
            self.course.records.put(Result(unusable=unusable), self.lesson, student)


class Entry:
    """One student's rows. Those that the gradebook lacks are added."""

    def __init__(self, ledger: Ledger, student: str) -> None:
        self.ledger, self.student, self.db = ledger, student, ledger.db
        records = ledger.course.records
        self.is_new = student not in ledger.submitted
        if self.is_new:
            self.result, self.history = Result(), History()
            ledger.enrol(student)
            self.submission = SubmittedAssignment(
                id=new_uuid(), assignment_id=ledger.assignment_id, student_id=student
            )
            self.db.add(self.submission)
        else:
            self.result = records.get(Result, ledger.lesson, student) or Result()
            self.history = records.get(History, ledger.lesson, student) or History()
            self.submission = self.db.get_one(SubmittedAssignment, ledger.submitted[student])
        self.notebooks = {one.notebook_id: one for one in self.submission.notebooks}
        for notebook_id in set(ledger.notebooks.values()) - self.notebooks.keys():
            self.notebooks[notebook_id] = SubmittedNotebook(notebook_id=notebook_id)
            self.submission.notebooks.append(self.notebooks[notebook_id])
        self.grades = self._rows(Grade, ledger.graded)
        self.comments = self._rows(Comment, ledger.commented)

    def save(self) -> None:
        """Store the result, and the automatic scores that follow from it."""
        self.stage()
        self.db.flush()

    def stage(self) -> None:
        """The same, but nbgrader's rows wait for the next flush. One flush can serve many."""
        ledger, records = self.ledger, self.ledger.course.records
        for key, grade in self.grades.items():
            cell, points = self.result.cells.get(key), ledger.graded[key].points
            if cell is None or self.result.unusable:
                grade.auto_score = None
            elif cell.credit is None:
                grade.auto_score = None if points else 0.0  # no points, so nothing to wait for
            else:
                grade.auto_score = round(cell.credit * points, 6)
            grade.needs_manual_grade = grade.auto_score is None and grade.manual_score is None
        for key, comment in self.comments.items():
            cell = self.result.cells.get(key)
            comment.auto_comment = NO_RESPONSE if cell and cell.blank else None
        ledger.submitted[self.student] = self.submission.id
        records.put(self.result, ledger.lesson, self.student)
        records.put(self.history, ledger.lesson, self.student)

    def set_aside(self, key: str, cell: CellResult) -> None:
        """Move a cell's mark and comment out of the gradebook, and into the history."""
        kept = SetAside(key, cell.answer_digest)
        if grade := self.grades.get(key):
            kept.given, kept.out_of = self._as_given(key) or (None, 0.0)
            kept.extra_credit = grade.extra_credit
            grade.manual_score = grade.extra_credit = None
            self.history.scaled.pop(key, None)
        if comment := self.comments.get(key):
            kept.comment, comment.manual_comment = comment.manual_comment or None, None
        if kept != SetAside(key, cell.answer_digest):
            self.history.set_aside.append(kept)

    def bring_back(self, key: str, cell: CellResult) -> None:
        """Return the mark and comment that this very answer had before, if there were any."""
        wanted = (key, cell.answer_digest)
        found = [one for one in self.history.set_aside if (one.key, one.answer_digest) == wanted]
        if not found:
            return
        kept = found[-1]
        self.history.set_aside = [one for one in self.history.set_aside if one not in found]
        if (grade := self.grades.get(key)) and grade.manual_score is None:
            grade.extra_credit = kept.extra_credit
            if kept.given is not None:
                self.give(key, kept.given, kept.out_of, self.ledger.graded[key].points)
        if (comment := self.comments.get(key)) and not comment.manual_comment:
            comment.manual_comment = kept.comment

    def rescale(self, key: str, points: float) -> None:
        """Let a mark keep its share of its cell, which is about to be worth `points`."""
        if mark := self._as_given(key):
            self.give(key, *mark, points)

    def _as_given(self, key: str) -> tuple[float, float] | None:
        """A mark by hand and the points that it was out of, before any scaling."""
        score, scaled = self.grades[key].manual_score, self.history.scaled.get(key)
        if score is None:
            return None
        if scaled and scaled.shown == score:
            return scaled.given, scaled.out_of
        return score, self.ledger.graded[key].points

    def give(self, key: str, given: float, out_of: float, points: float) -> None:
        """Set a mark by hand, as the same share of `points`."""
        self.history.scaled.pop(key, None)
        if out_of == points:
            self.grades[key].manual_score = given
        elif out_of:
            self.grades[key].manual_score = shown = round(given * points / out_of, 6)
            self.history.scaled[key] = Scaled(given, out_of, shown)
        elif given:  # a bonus on a cell with no points has no share to keep
            self.grades[key].manual_score = given
            self.history.scaled[key] = Scaled(given, out_of, given)
        else:  # 0 out of 0 says nothing about the answer
            self.grades[key].manual_score = None

    def _rows(self, table: type[Row], slots: dict[str, Slot]) -> dict[str, Row]:
        found = {}
        if not self.is_new:
            self.db.flush()
            # Naming the cells lets SQLite use its index, where it would read the whole table.
            query = select(table).where(
                table.cell_id.in_([slot.cell_id for slot in slots.values()]),
                table.notebook_id.in_([one.id for one in self.notebooks.values()]),
            )
            found = {row.cell_id: row for row in self.db.scalars(query)}
        for slot in slots.values():
            if slot.cell_id not in found:
                found[slot.cell_id] = table(
                    cell_id=slot.cell_id, notebook=self.notebooks[slot.notebook_id]
                )
                self.db.add(found[slot.cell_id])
        return {key: found[slot.cell_id] for key, slot in slots.items()}
