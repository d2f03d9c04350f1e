"""Random terms, against a small model of what each student's score should be.

For a long run: QPOLE_TERMS=300 pytest tests/test_any_term.py
"""

import csv
import os
import re
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from hypothesis import HealthCheck, event, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    rule,
    run_state_machine_as_test,
)
from nbgrader.api import MissingEntry

from tests.classes import LESSON, ClassRoom, as_bytes, cell_of, notebook, question_cell, wrong
from tests.interruptions import KILLED, interrupted, needs_fork

STUDENTS = ("ada", "bo")
DEFAULTS = {"bins": 2, "question-rows": 3}
students = st.sampled_from(STUDENTS)
days = st.sampled_from([None, 10, 20])


@dataclass(frozen=True)
class Work:
    bins_are_right: bool
    words: str  # blank if the question was not answered
    day: int
    is_damaged: bool


works = st.builds(
    Work,
    st.booleans(),
    st.sampled_from(["One", "Two", ""]),
    st.sampled_from([5, 15]),
    st.sampled_from([False, False, False, True]),
)


@dataclass
class Model:
    """The rules, as the manual states them. A mark is a share of its cell, given to an answer."""

    points: dict = field(default_factory=dict)  # the lines under [points]
    due_line: int | None = None
    applied_due_line: int | None = None
    due: int | None = None
    extensions: dict = field(default_factory=dict)
    has_new_question: bool = False
    applied_new_question: bool = False
    handed_in: dict = field(default_factory=dict)
    graded: dict = field(default_factory=dict)  # the work that `grade` last saw
    shown: dict = field(default_factory=dict)  # the work that formgrader shows
    revised: set = field(default_factory=set)  # not graded since a cell was added
    shares: dict = field(default_factory=dict)  # by student, cell and answer

    def apply(self):
        if self.due_line != self.applied_due_line:
            self.due = self.applied_due_line = self.due_line
        if self.has_new_question != self.applied_new_question:
            self.revised = set(STUDENTS) if self.has_new_question else set()
            self.applied_new_question = self.has_new_question

    def grade(self, student):
        self.graded[student] = work = self.handed_in[student]
        self.revised.discard(student)
        if not work.is_damaged:
            self.shown[student] = work

    def mark(self, student, cell, work):
        return student, cell, work.bins_are_right if cell == "bins" else work.words

    def outcome(self, student):
        """The final score, or the status that says why there is none."""
        work = self.handed_in[student]
        if work != self.graded.get(student) or work.is_damaged or student in self.revised:
            return "not graded"
        automatic = {"bins": float(work.bins_are_right), "question-rows": None if work.words else 0}
        total = 4
        for cell, points in (DEFAULTS | self.points).items():
            share = self.shares.get(self.mark(student, cell, work), automatic[cell])
            if share is None and points:
                return "awaiting manual marks"
            total += (share or 0) * points
        if self.due and work.day > max(self.due, self.extensions.get(student, 0)):
            return 0
        return total


class Term(RuleBasedStateMachine):
    def __init__(self, blank_course):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp(dir=blank_course.parent))
        self.room = ClassRoom(shutil.copytree(blank_course, self.folder / "course"))
        self.room.late_is_zero()
        self.blank_settings = (self.room.root / "qpole.toml").read_text()
        self.model, self.deliveries = Model(), 0

    def qpole(self, *arguments):
        self.model.apply()
        return self.room.qpole(*arguments)

    def write_settings(self):
        model = self.model
        tables = {
            "points": [f"{cell} = {points}" for cell, points in model.points.items()],
            "due": [f"{LESSON} = 2027-02-{day}" for day in [model.due_line] if day],
            "extensions": [f"{LESSON}.{s} = 2027-02-{day}" for s, day in model.extensions.items()],
        }
        text = self.blank_settings
        for table, lines in tables.items():
            text = text.replace(f"[{table}]", "\n".join([f"[{table}]", *lines]))
        (self.room.root / "qpole.toml").write_text(text)

    @initialize(first=works, second=works)
    def begin(self, first, second):
        self.collect("ada", first), self.collect("bo", second), self.grade(None)

    @rule(student=students, work=works)
    def collect(self, student, work):
        """Each delivery is a moment later than the last, or else is put in place by hand."""
        answers = {"question_rows": work.words} if work.words else {}
        if not work.bins_are_right:
            answers["bins"] = wrong("bins.ends-kept")
        content = as_bytes(notebook(**answers))
        before, self.deliveries = self.model.handed_in.get(student), self.deliveries + 1
        if work == before:
            return
        files = {
            f"{LESSON}.ipynb": content[:-9] if work.is_damaged else content,
            "timestamp.txt": f"2027-02-{work.day:02} 12:00:{self.deliveries:09.6f} UTC".encode(),
        }
        by_hand = before and work.day < before.day  # `collect` would take it for an old download
        delivery = self.folder / str(self.deliveries)
        folder = self.room.root / "submitted" / student / LESSON if by_hand else delivery / student
        folder.mkdir(parents=True, exist_ok=True)
        for name, data in files.items():
            (folder / name).write_bytes(data)
        if not by_hand:
            (folder / "notes.txt").write_text(f"Delivery {self.deliveries}")
            self.qpole("collect", LESSON, delivery)
        self.model.handed_in[student] = work
        self.model.graded.pop(student, None)

    @rule(button=st.none() | students)
    def grade(self, button):
        if button:
            self.model.apply()
            outcome = self.room.formgrader().autograde(LESSON, button)
            assert outcome["success"] != self.model.handed_in[button].is_damaged
        else:
            self.qpole("grade")
        for student in [button] if button else STUDENTS:
            self.model.grade(student)
        self.compare()

    @rule(
        student=students, cell=st.sampled_from(list(DEFAULTS)), share=st.sampled_from([0, 0.25, 1])
    )
    def mark(self, student, cell, share):
        """Out of the points that formgrader shows, which a new line may not have changed yet."""
        grade_id = "check-bins" if cell == "bins" else cell
        with self.room.gradebook() as book:
            try:
                points = book.find_grade(grade_id, LESSON, LESSON, student).max_score
            except MissingEntry:
                return
        if points:
            self.room.mark_by_hand(student, grade_id, share * points)
            self.model.shares[self.model.mark(student, cell, self.model.shown[student])] = share

    @rule(cell=st.sampled_from(list(DEFAULTS)), points=st.sampled_from([None, 0, 0, 1, 7]))
    def change_points(self, cell, points):
        self.model.points.pop(cell, None)
        if points is not None:
            self.model.points[cell] = points
        self.write_settings()

    @rule(day=days, student=students, extension=days)
    def change_dates(self, day, student, extension):
        self.model.due_line = day
        self.model.extensions.pop(student, None)
        if extension:
            self.model.extensions[student] = extension
        self.write_settings()

    @rule(day=days)
    def move_the_due_date_in_formgrader(self, day):
        self.qpole("report")  # as the Save button applies the settings first
        self.room.set_due_in_formgrader(day and f"2027-02-{day} 23:59:59 +0000")
        self.model.due = day

    @rule(button=st.booleans())
    def add_or_remove_a_question(self, button):
        with self.room.source() as book:
            if self.model.has_new_question:
                book.cells.remove(cell_of(book, "question-new"))
            else:
                book.cells.append(question_cell("question-new", 1))
        self.model.has_new_question = not self.model.has_new_question
        if button:
            assert self.room.formgrader().generate_assignment(LESSON)["success"]
            self.model.apply()

    @rule(
        command=st.sampled_from(["grade", "feedback"]),
        step=st.integers(0, 80),
        how=st.sampled_from(["kill", "full"]),
    )
    def interrupt(self, command, step, how):
        """Each student is then either as before, or as if the command had finished."""
        status = interrupted(self.room, step, how, command)
        assert status in (0, KILLED if how == "kill" else 2)
        event(f"{command} ended with {status}")
        self.model.apply()
        rows = self.room.exported()
        for student in STUDENTS if command == "grade" else ():
            if not re.search("has not been through|was revised", rows[student]["note"]):
                self.model.grade(student)
        self.compare()

    @rule()
    def compare(self):
        self.qpole("export", LESSON)
        with (self.room.root / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
            rows = {row["student_id"]: row for row in csv.DictReader(file)}
        assert self.room.formgrader().generate_feedback(LESSON)["success"]
        for student in STUDENTS:
            expected, row = self.model.outcome(student), rows[student]
            event(expected if isinstance(expected, str) else "a final score")
            if isinstance(expected, str):
                assert (row["status"], row["score"]) == (expected, "")
            else:
                assert float(row["score"]) == pytest.approx(expected)
                assert f"<strong> {expected:g} of " in self.room.feedback(student)

    def teardown(self):
        if len(self.model.handed_in) == len(STUDENTS):
            self.grade(None)
        shutil.rmtree(self.folder)


@needs_fork
def test_every_score_is_the_models_whatever_happens_in_a_term(blank_course):
    terms = int(os.environ.get("QPOLE_TERMS", 4))
    run_state_machine_as_test(
        lambda: Term(blank_course),
        settings=settings(
            max_examples=terms, stateful_step_count=20, suppress_health_check=list(HealthCheck)
        ),
    )
