"""Helpers for tests that act as an instructor. Every student here is synthetic."""

import contextlib
import csv
import io
import json
import os
import subprocess
import sys
import sysconfig
import tarfile
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbgrader.api import Gradebook
from nbgrader.apps import NbGraderAPI
from traitlets.config.loader import PyFileConfigLoader

from qpole.classroom.locations import gradebook_url
from qpole.classroom.synthetic import answered
from qpole.cli import main
from tests.kit import find_mistake, quick_environment

LESSON = "02_discretize"
FULL = {"bins": 2, "digitize": 2, "state_index": 2}
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")


def wrong(mistake_id):
    exercise, mistake = find_mistake(mistake_id)
    return exercise.example_source(mistake.examples[0])


def notebook(lesson=LESSON, **answers):
    return answered(
        lesson, {name.replace("question_", "question-"): a for name, a in answers.items()}
    )


def cell_of(book, name):
    return next(cell for cell in book["cells"] if cell.get("id") == name)


def with_cell(book, source, before=None, kind="code"):
    at = book["cells"].index(cell_of(book, before)) if before else len(book["cells"])
    cell = {"cell_type": kind, "id": f"own-{len(book['cells'])}", "metadata": {}, "source": source}
    book["cells"].insert(
        at, cell | ({"outputs": [], "execution_count": None} if kind == "code" else {})
    )
    return book


def stripped(book):
    cells = [{k: v for k, v in c.items() if k != "id"} | {"metadata": {}} for c in book["cells"]]
    return book | {"cells": cells, "metadata": {}}


def nbgrader_cell(grade_id, source, role, points=None, kind="code"):
    """A cell as nbgrader's toolbar makes it. `role` is answer, test, written, task or locked."""
    make = nbformat.v4.new_code_cell if kind == "code" else nbformat.v4.new_markdown_cell
    marks = {
        "grade_id": grade_id,
        "solution": role in ("answer", "written"),
        "grade": role in ("test", "written"),
        "task": role == "task",
        "locked": role in ("test", "task", "locked"),
        "schema_version": 3,
    }
    if points is not None:
        marks["points"] = points
    return make(source, id=grade_id, metadata={"nbgrader": marks})


def exercise_cells(name, factor, points=1):
    """An instructor's own exercise: a function that multiplies, and a test with a hidden part."""
    answer = (
        f"def {name}(x):\n    ### BEGIN SOLUTION\n    return {factor} * x\n    ### END SOLUTION"
    )
    test = (
        f"assert {name}(0) == 0\n"
        f"### BEGIN HIDDEN TESTS\nassert {name}(77) == {77 * factor}\n### END HIDDEN TESTS"
    )
    return [
        nbgrader_cell(name, answer, "answer"),
        nbgrader_cell(f"check-{name}", test, "test", points),
    ]


def question_cell(grade_id, points):
    return nbgrader_cell(grade_id, "A model answer.", "written", points, "markdown")


def own_notebook(cells, language="python"):
    kernel = {"name": "python3", "display_name": language, "language": language}
    return nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})


def as_bytes(content):
    if isinstance(content, dict):
        content = json.dumps(content)
    return content.encode() if isinstance(content, str) else content


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return str(path)


def run(*command, cwd=None, check=True):
    """Run one of this environment's commands."""
    scripts = sysconfig.get_path("scripts")
    env = quick_environment() | {"PATH": scripts + os.pathsep + os.environ["PATH"]}
    command = [str(Path(scripts, command[0])), *map(str, command[1:])]
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert not check or done.returncode == 0, done.stdout + done.stderr
    return done


def unpacked_course(name, folder):
    """A course that an earlier release made, from tests/fixtures/."""
    with tarfile.open(Path(__file__).parent / "fixtures" / f"{name}.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(folder)
    return ClassRoom(folder / "course")


class ClassRoom:
    def __init__(self, root):
        self.root = root
        settings = (root / "qpole.toml").read_text(encoding="utf-8")
        if sys.platform != "linux" and "unconfined = false" in settings:
            self.edit("qpole.toml", "unconfined = false", "unconfined = true")

    def qpole(self, *arguments, status=0):
        printed = io.StringIO()
        with (
            contextlib.chdir(self.root),
            contextlib.redirect_stdout(printed),
            contextlib.redirect_stderr(printed),
        ):
            assert main(["course", *map(str, arguments)]) == status, printed.getvalue()
        return printed.getvalue()

    def edit(self, name, old, new):
        text = (self.root / name).read_text(encoding="utf-8")
        assert old in text
        (self.root / name).write_text(text.replace(old, new, 1), encoding="utf-8")

    def setting(self, table, line):
        self.edit("qpole.toml", f"[{table}]", f"[{table}]\n{line}")

    @contextlib.contextmanager
    def source(self, lesson=LESSON):
        """Edit a lesson's source notebook."""
        path = self.root / "source" / lesson / f"{lesson}.ipynb"
        book = nbformat.read(path, 4)
        yield book
        nbformat.write(book, path)

    def write_source(self, assignment, name, book):
        (self.root / "source" / assignment).mkdir(exist_ok=True)
        nbformat.write(book, self.root / "source" / assignment / f"{name}.ipynb")

    def filled_in(self, assignment=LESSON, name=None, **answers):
        """The notebook that is in release/ now, with `answers` in its cells."""
        path = self.root / "release" / assignment / f"{name or assignment}.ipynb"
        book = json.loads(path.read_bytes())
        for grade_id, text in answers.items():
            cell_of(book, grade_id)["source"] = text
        return book

    def formgrader(self):
        """The object behind formgrader's buttons, with the course's configuration loaded."""
        config = PyFileConfigLoader("nbgrader_config.py", str(self.root)).load_config()
        return NbGraderAPI(config=config)

    def set_due_in_formgrader(self, when, lesson=LESSON):
        with self.gradebook() as book:
            book.update_or_create_assignment(lesson, duedate=when)

    def late_is_zero(self):
        self.edit("nbgrader_config.py", "# c.LateSub", "c.LateSub")

    def submit(self, student, content, lesson=LESSON, name=None):
        folder = self.root / "submitted" / student / lesson
        folder.mkdir(parents=True, exist_ok=True)
        (folder / (name or f"{lesson}.ipynb")).write_bytes(as_bytes(content))

    def gradebook(self):
        return Gradebook(gradebook_url(self.root))

    def points(self, student, lesson=LESSON):
        with self.gradebook() as book:
            grades = book.find_submission_notebook(lesson, lesson, student).grades
            return {g.name[6:]: g.auto_score for g in grades if g.name.startswith("check-")}

    def mark_by_hand(self, student, cell, score, comment=None, lesson=LESSON, name=None):
        with self.gradebook() as book:
            grade = book.find_grade(cell, name or lesson, lesson, student)
            grade.manual_score, grade.needs_manual_grade = score, False
            if comment:
                answer = cell.removeprefix("check-")
                book.find_comment(answer, name or lesson, lesson, student).manual_comment = comment
            book.db.commit()

    def exported(self, lesson=LESSON):
        self.qpole("export", lesson)
        with (self.root / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
            return {row["student_id"]: row for row in csv.DictReader(file)}

    def scores(self, lesson=LESSON):
        return {student: row["score"] for student, row in self.exported(lesson).items()}

    def feedback(self, student, lesson=LESSON):
        page = self.root / "feedback" / student / lesson / f"{lesson}.html"
        return " ".join(page.read_text(encoding="utf-8").split())
