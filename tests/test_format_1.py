"""A course that format 1 made opens whole, and regrades alike.

The archive was made by commit 1ba0d19, with synthetic students, and must never be made again. Its
`grades.csv` is that commit's own export. It has changed points, a due date and an extension, marks
and comments, three resubmissions, and an assignment `ps1` that stock nbgrader graded.
"""

import csv
import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.classes import LESSON, ClassRoom, linux_only, notebook, run, unpacked_course
from tests.interruptions import KILLED, interrupted, needs_fork

COLUMNS = ("assignment", "student_id", "status", "score", "max_score", "late_penalty")


@pytest.fixture
def old(tmp_path):
    return unpacked_course("format_1", tmp_path)


def lesson_rows(room):
    with (room.root / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [[row[column] for column in COLUMNS] for row in csv.DictReader(file)]
    return [row for row in rows if row[0] != "ps1"]


def test_it_exports_alike_before_and_after_a_regrade(old):
    expected = lesson_rows(old)
    assert "format 2" in old.qpole("export") and lesson_rows(old) == expected
    assert old.scores("ps1")["ada"] == "3"
    old.qpole("feedback"), old.qpole("report")
    assert "A comment for ada." in old.feedback("ada") and "fewer" in old.feedback("ada")
    assert "digitize is not right yet" in old.feedback("bo")
    said = old.qpole("grade")
    assert "7 graded, 0 unchanged, 1 not graded" in said
    assert "waiting: the answer changed, so this was cleared: question-rows: mark 2 of 3" in said
    old.qpole("export")
    assert lesson_rows(old) == expected and old.scores("ps1")["ada"] == "3"


def test_its_marks_follow_their_answers(old):
    old.submit("damaged", notebook(question_rows="Sound words."))
    old.submit("ada", notebook(question_rows="More rows, <b>fewer</b> visits."))
    old.submit("ada", "A new file", name="notes.txt")
    old.submit("bo", notebook(question_rows="Other words."))
    assert old.scores()["ada"] == ""
    old.qpole("grade", "02")
    assert [old.scores()[student] for student in ("damaged", "ada", "bo")] == ["9.5", "10", ""]


def test_deleting_its_lines_brings_the_defaults_back(old):
    old.qpole("report")
    old.edit("qpole.toml", "bins = 4\nmy_recipe = 5", "")
    old.edit("qpole.toml", f"{LESSON}.excused = 2027-02-20", "")
    assert (old.scores()["ada"], old.scores()["excused"]) == ("8", "0")
    assert old.scores("10_capstone")["ada"] == "2"
    assert "out_of" not in (old.root / "release/10_capstone/10_capstone.ipynb").read_text("utf-8")


@pytest.mark.parametrize("later", ["gradebook.db", "qpole.toml"])
def test_an_edit_made_before_the_upgrade_holds(old, later):
    if later == "qpole.toml":
        old.edit("qpole.toml", f"\n{LESSON} = 2027-02-15\n", f"\n{LESSON} = 2027-02-18\n")
    else:
        old.set_due_in_formgrader("2027-02-18 12:00:00 +0000")
    for name in ("gradebook.db", "qpole.toml"):
        os.utime(old.root / name, (0, 2e9 if name == later else 1e9))
    assert old.scores()["late"] == "11"


def test_its_own_configuration_is_enough_for_nbgraders_commands(old):
    assert {row["student"]: row["score"] for row in old.formgrader().get_submissions(LESSON)}[
        "late"
    ] == 0
    run("nbgrader", "export", cwd=old.root)
    rows = (old.root / "grades.csv").read_text("utf-8")
    assert ",10.0,0.0,10.0,11.0,graded" in rows and ",,,11.0,not submitted" in rows


def test_a_release_that_format_1_deleted_is_made_again(old):
    shutil.rmtree(old.root / "release" / LESSON)
    assert old.scores()["ada"] == "10" and (old.root / "release" / LESSON).exists()


@linux_only
def test_a_gradebook_that_landed_outside_the_course_is_brought_in(old, tmp_path):
    (tmp_path / "why rl?").mkdir()
    (old.root / "gradebook.db").rename(tmp_path / "why rl")
    assert ClassRoom(old.root.rename(tmp_path / "why rl?" / "course")).scores()["ada"] == "10"


@needs_fork
def test_an_upgrade_that_is_killed_is_done_again(old):
    expected = lesson_rows(old)
    assert interrupted(old, 20, "kill", "report") == KILLED
    assert "format 2" in old.qpole("export") and lesson_rows(old) == expected


def test_a_newer_format_is_refused(marked):
    with closing(sqlite3.connect(marked.root / "gradebook.db")) as db, db:
        db.execute("""UPDATE qpole_record SET json = '{"number": 3}' WHERE kind = 'format'""")
    assert "Upgrade qpole" in marked.qpole("grade", status=2)
