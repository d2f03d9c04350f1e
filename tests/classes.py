"""Helpers for tests that act as an instructor. Every student here is synthetic."""

import contextlib
import csv
import io
import json
import os
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest
from nbgrader.api import Gradebook

from qpole.classroom.synthetic import answered
from qpole.cli import main
from qpole.exercises import find_mistake

LESSON = "02_discretize"
FULL = {"bins": 2, "digitize": 2, "state_index": 2}
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")


def wrong(mistake_id):
    exercise, mistake = find_mistake(mistake_id)
    return exercise.specimen_source(mistake.specimens[0])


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
    env = os.environ | {"PATH": scripts + os.pathsep + os.environ["PATH"]}
    command = [str(Path(scripts, command[0])), *map(str, command[1:])]
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert not check or done.returncode == 0, done.stdout + done.stderr
    return done


class ClassRoom:
    def __init__(self, root):
        self.root = root
        if sys.platform != "linux":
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

    def submit(self, student, content, lesson=LESSON, name=None):
        folder = self.root / "submitted" / student / lesson
        folder.mkdir(parents=True, exist_ok=True)
        (folder / (name or f"{lesson}.ipynb")).write_bytes(as_bytes(content))

    def gradebook(self):
        return Gradebook(f"sqlite:///{self.root / 'gradebook.db'}")

    def points(self, student, lesson=LESSON):
        with self.gradebook() as book:
            grades = book.find_submission_notebook(lesson, lesson, student).grades
            return {g.name[6:]: g.auto_score for g in grades if g.name.startswith("check-")}

    def mark_by_hand(self, student, cell, score, comment=None, lesson=LESSON):
        with self.gradebook() as book:
            grade = book.find_grade(cell, lesson, lesson, student)
            grade.manual_score, grade.needs_manual_grade = score, False
            if comment:
                answer = cell.removeprefix("check-")
                book.find_comment(answer, lesson, lesson, student).manual_comment = comment
            book.db.commit()

    def exported(self, lesson=LESSON):
        self.qpole("export", lesson)
        with (self.root / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
            return {row["student_id"]: row for row in csv.DictReader(file)}

    def feedback(self, student, lesson=LESSON):
        page = self.root / "feedback" / student / lesson / f"{lesson}.html"
        return " ".join(page.read_text(encoding="utf-8").split())
